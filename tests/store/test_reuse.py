"""A run that keeps games must equal one that plays them all."""

import json
import os
import shutil
from contextlib import chdir
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from simtiles.builtin import find_game
from tests.support import command, quick_run, write

GAMES = 30
PLUGIN = """files = ()
def nth(seen):
    return (seen["legal"].cumsum(axis=1) >= {}).argmax(axis=1)
"""
BOARD = ". . . . .\n. . . . .\n. vase . vase .\n. . . . .\n. . . . ."


def project():
    return {
        "scenario": {
            "game": "match3",
            "games": GAMES,
            "levels": "levels/*.toml",
            "rules": {"colors": 4, "move_limit": 6, "gravity": "flow"},
            "bots": {"greedy": {"mistakes": 0.2}, "nth": {}},
        },
        "levels": {
            "b": {"rows": 5, "columns": 5, "goals": {"score": 2000}},
            "c": {
                "board": BOARD,
                "goals": {"clear": {"vase": "all"}},
                "elements": {"vase": {"slot": "piece", "layers": 2}},
            },
        },
        "plugin": PLUGIN.format(1),
    }


def play(files, out, **options):
    shutil.rmtree("levels", ignore_errors=True)
    for name, rules in files["levels"].items():
        write(f"levels/{name}.toml", tomlkit.dumps(rules))
    write("p.py", files["plugin"])
    scenario = write("s.toml", tomlkit.dumps(files["scenario"]))
    return quick_run(scenario, plugins=["p.py"], out=out, **options)


def setting(*path):
    def edit(files, value):
        for key in path[:-1]:
            files = files[key]
        files[path[-1]] = value

    return edit


def rename(files, name):
    files["levels"][name] = files["levels"].pop("b")


def copy_level(files, name):
    files["levels"][name] = files["levels"]["c"]


# Each edit, its values, and how many setups' games it leaves as they were.
EDITS = {
    "a level's rule": (setting("levels", "b", "tile_score"), st.integers(31, 99), 2),
    "a shared rule": (setting("scenario", "rules", "move_limit"), st.integers(7, 9), 0),
    "an element": (setting("levels", "c", "elements", "vase", "layers"), st.integers(3, 5), 2),
    "a bot": (setting("scenario", "bots", "greedy", "mistakes"), st.floats(0.3, 1), 2),
    "a plugin's text": (setting("plugin"), st.just(PLUGIN.format(2)), 2),
    "the seed": (setting("scenario", "seed"), st.integers(2, 2**40), 0),
    "max_moves": (setting("scenario", "max_moves"), st.integers(1, 8), 0),
    "heat": (setting("scenario", "heat"), st.just(False), 0),
    "more games": (setting("scenario", "games"), st.integers(GAMES + 1, 70), 4),
    "the title": (setting("scenario", "title"), st.just("Another"), 4),
    "a level's name": (rename, st.sampled_from("ad"), 4),
    "a copied level": (copy_level, st.sampled_from("ad"), 6),
}


def assert_same(run, fresh):
    assert run.digest == fresh.digest
    assert run.games.collect().equals(fresh.games.collect())
    tables = [{p.name: p.read_bytes() for p in each.path.glob("*.csv")} for each in (run, fresh)]
    assert tables[0] == tables[1]


def kept(run):
    return run.manifest["timing"]["kept_games"]


@pytest.fixture
def untested_plugins(monkeypatch):
    """Each test of a plugin starts processes, and this bot is known to be sound."""
    monkeypatch.setattr("simtiles.play.repeats._chosen", lambda _: [])


@pytest.fixture(scope="module")
def unedited(tmp_path_factory):
    """Gives the run before any edit, in parts of this size."""

    @cache
    def folder(chunk):
        with chdir(tmp_path_factory.mktemp("unedited")):
            return play(project(), "out", chunk=chunk).path.absolute()

    return folder


@pytest.mark.slow
@pytest.mark.usefixtures("untested_plugins")
@pytest.mark.parametrize("name", EDITS)
@settings(max_examples=3)
@given(data=st.data())
def test_after_any_one_edit_a_run_equals_a_fresh_one(name, unedited, data):
    (edit, values, unchanged), files = EDITS[name], project()
    shutil.rmtree("out", ignore_errors=True)
    shutil.copytree(unedited(data.draw(st.sampled_from([7, GAMES]))), "out")
    edit(files, data.draw(values))
    run, fresh = play(files, "out"), play(files, "fresh", fresh=True)
    assert_same(run, fresh)
    assert (kept(run), kept(fresh)) == (unchanged * GAMES, 0)


def test_nothing_is_kept_from_another_rules_version_or_other_source(monkeypatch):
    scenario = {"game": "minesweeper", "games": GAMES}
    quick_run(scenario, out="out")
    assert kept(quick_run(scenario, out="out")) == GAMES
    game = replace(find_game("minesweeper"), rules_version=99)
    with mock.patch("simtiles.builtin.minesweeper.GAME", game):
        assert kept(quick_run(scenario, out="out")) == 0
    quick_run(scenario, out="out")
    monkeypatch.setattr("simtiles.scenario.fingerprint.build_name", lambda: "other")
    assert kept(quick_run(scenario, out="out")) == 0


def test_fewer_games_keep_the_parts_that_fit_and_precision_stops_where_it_would():
    scenario = {"game": "tapmerge", "games": 4000}
    quick_run(scenario, out="out", chunk=700)
    precise = {"precision": ["moves=0.2"]}
    run = quick_run(scenario, out="out", **precise)
    assert_same(run, quick_run(scenario, out="fresh", **precise))
    assert 700 <= kept(run) < run.scenario.games < 4000


def test_the_command_says_what_it_kept_and_plays_a_damaged_part_again(monkeypatch):
    write("s.toml", "game = 'tapmerge'")
    line = "run s.toml --games 100 --chunk 50 --out out --json"
    digest = json.loads(command(line).out)["digest"]
    damaged = max(Path("out/games").iterdir())
    damaged.write_bytes(b"PAR1")
    monkeypatch.setattr(os, "link", mock.Mock(side_effect=OSError))
    _, out, err = command(line)
    assert "Kept 50 of 100 games" in err and f"{damaged} is damaged" in err
    assert (json.loads(out)["kept_games"], json.loads(out)["digest"]) == (50, digest)
    assert "Kept" not in command(line, "--fresh").err


@pytest.mark.parametrize(
    "reading",
    [
        "int(open('tap.txt').read())",
        "__import__('pathlib').Path('tap.txt').read_bytes()[0] - 48",
        "int(np.loadtxt('tap.txt'))",
    ],
)
def test_a_plugin_that_reads_a_file_is_played_again_after_an_edit(reading):
    write("p.py", f"import numpy as np\ndef bot(seen):\n    return seen['moves'] * 0 + {reading}")
    write("s.toml", "game = 'tapmerge'\n[bots.bot]")
    line = "run s.toml --games 9 --plugin p.py --json"
    answers = []
    for tap in "19":
        write("tap.txt", tap)
        answers.append(command(line))
    assert len({json.loads(answer.out)["digest"] for answer in answers}) == 2
    assert "tap.txt has changed" in answers[1].err


def test_a_plugin_that_lists_its_files_is_kept_until_one_of_them_changes():
    reading = "files = ['*.txt']\nTAP = int(open('tap.txt').read())\n"
    write("p.py", f"{reading}def bot(seen):\n    return seen['moves'] * 0 + TAP")
    write("s.toml", "game = 'tapmerge'\n[bots.bot]")
    found = []
    for tap in "119":
        write("tap.txt", tap)
        found.append(json.loads(command("run s.toml --games 9 --plugin p.py --json").out))
    assert [each["kept_games"] for each in found] == [0, 9, 0]
    assert found[0]["digest"] == found[1]["digest"] != found[2]["digest"]

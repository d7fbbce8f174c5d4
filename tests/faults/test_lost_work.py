"""No command loses another's games or targets, and `tune --write` changes only what it says."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simtiles
from simtiles.play.watcher import Watcher
from tests.support import ROOT, command, quick_run, write

PACK = 'game = "match3"\ngames = 40\nlevels = "levels/*.toml"\n[bots.greedy]\n[bots.random]\n'
PACK += '[variants.five]\ncolors = 5\n[[checks]]\nmetric = "moves"\nmin = 1\n'
GOAL = "goals.collect = { a = 15 }"
TUNE = "tune pack.toml --vary move_limit=5..40 --targets t.csv --write --games 300"
OTHERS = [
    "run pack.toml --level a",
    "run pack.toml --bot random --variant five",
    "run pack.toml --games 10",
    "run pack.toml --games 25 --chunk 7 --fresh",
    "run pack.toml --games 60",
    "run pack.toml --seed 2",
    "run pack.toml --set colors=4 --level b",
    "run pack.toml --level b --targets other.csv",
    "check pack.toml --level a --games 10",
    "check pack.toml --games 10 --save-baseline b.json",
    "check pack.toml --games 10 --baseline b.json",
    "compare pack.toml --games 10",
    "sweep pack.toml --vary colors=4,5 --games 10",
    "tune pack.toml --vary move_limit=5..9 --targets other.csv --games 10",
    "run elsewhere/pack.toml --games 10",
]


def make_pack():
    shutil.rmtree("levels", ignore_errors=True)
    for name, limit in (("a", 10), ("b", 12)):
        write(f"levels/{name}.toml", f"move_limit = {limit}\n{GOAL}\n")
    write("pack.toml", PACK)
    write("elsewhere/pack.toml", 'game = "tapmerge"')
    write("t.csv", "level,win_rate\na,50%\nb,60%")
    write("other.csv", "level,win_rate\nb,10%")


@pytest.fixture(autouse=True)
def with_a_pack(with_the_inputs):
    make_pack()


def kept(run):
    return run.manifest["timing"]["kept_games"]


def targets(run):
    return run.table("levels").filter(variant="base", bot="greedy")["target"].to_list()


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.sampled_from(OTHERS), min_size=1, max_size=6))
def test_after_any_commands_the_full_run_has_its_games_and_targets(lines):
    shutil.rmtree("reports", ignore_errors=True)
    first = quick_run("pack.toml", targets="t.csv")
    tables = first.summary, first.table("levels")
    for line in lines:
        assert command(line).code != 4
    again = quick_run("pack.toml")
    assert kept(again) == 8 * 40 and again.digest == first.digest
    assert again.summary.equals(tables[0]) and again.table("levels").equals(tables[1])


@pytest.mark.slow
def test_each_command_in_turn_even_when_the_shelf_is_full(monkeypatch):
    monkeypatch.setattr("simtiles.store.shelf.MOST_PARTS", 3)
    quick_run("pack.toml", targets="t.csv")
    assert [command(line).code for line in OTHERS].count(2) == 1
    again = quick_run("pack.toml")
    assert kept(again) == 8 * 40 and targets(again) == ["win_rate 0.5", "win_rate 0.6"]


def test_what_is_kept_is_bounded_and_the_newest_stay(monkeypatch):
    monkeypatch.setattr("simtiles.store.shelf.MOST_PARTS", 2)
    one = {"levels": ["a"], "bots": ["random"], "variants": ["base"]}
    for seed in range(2, 8):
        quick_run("pack.toml", seed=seed, **one)
    assert len(list(Path("reports/pack/.kept/games").iterdir())) == 2
    assert [kept(quick_run("pack.toml", seed=seed, **one)) for seed in (6, 2)] == [40, 0]


@pytest.mark.slow
def test_studies_have_their_own_folders_and_borrow_games():
    simtiles.run("pack.toml", workers=1)
    page = Path("reports/pack/report.html").read_bytes()
    swept = simtiles.sweep("pack.toml", ["colors=4,5"], workers=1, report=False)
    assert (swept.path, kept(swept)) == (Path("reports/pack-sweep"), 4 * 40)
    assert command(TUNE).code == 0 and Path("reports/pack-tune/tune.csv").exists()
    assert Path("reports/pack/report.html").read_bytes() == page
    data = ROOT / "scenarios/saga-synthetic-players.csv"
    options = {"games": 100, "bots": ["random"], "variants": ["base"], "report": False}
    found = simtiles.calibrate(ROOT / "scenarios/saga.toml", data, workers=1, **options)
    assert found.run.path == Path("reports/saga-calibrate")


def test_another_scenarios_folder_is_refused_unless_it_is_named():
    digest = quick_run("pack.toml", targets="t.csv").digest
    for verb in ("run", "check --save-baseline b.json"):
        code, _, err = command(f"{verb} elsewhere/pack.toml --games 5")
        assert code == 2 and "it holds a run of pack.toml" in err
    assert simtiles.open_run("reports/pack").digest == digest
    assert command(f"run {Path('pack.toml').absolute()}").code == 0
    assert command("run elsewhere/pack.toml --games 5 --out reports/pack").code == 0


def test_a_project_that_has_moved_keeps_its_games_and_targets(monkeypatch):
    quick_run(Path("pack.toml").absolute(), targets=Path("t.csv").absolute())
    moved = Path.cwd().rename(Path.cwd().with_name(f"{Path.cwd().name}-moved"))
    monkeypatch.chdir(moved)
    write("t.csv", "level,win_rate\na,20%\nb,60%")
    run = quick_run("pack.toml")
    assert kept(run) == 8 * 40 and targets(run) == ["win_rate 0.2", "win_rate 0.6"]
    assert targets(quick_run("pack.toml", targets="none")) == [None, None]
    assert targets(quick_run("pack.toml")) == [None, None]


def test_a_scenario_can_name_its_targets():
    write("in/pack.toml", 'targets = "../t.csv"\n' + PACK.replace('"levels/', '"../levels/'))
    assert targets(quick_run("in/pack.toml")) == ["win_rate 0.5", "win_rate 0.6"]
    assert targets(quick_run("in/pack.toml", targets="other.csv")) == [None, "win_rate 0.1"]
    assert targets(quick_run("in/pack.toml", levels=["b"])) == ["win_rate 0.6"]
    found = simtiles.tune("in/pack.toml", ["move_limit=5..40"], workers=1, report=False)
    assert [outcome["target"] for outcome in found.outcomes] == ["0.5", "0.6"]


def test_a_baseline_that_is_saved_meanwhile_keeps_its_entries():
    class Meanwhile(Watcher):
        def played(self, games):
            if not Path("b.json").exists():
                assert command("check pack.toml --level b --save-baseline b.json --out b").code == 0

    options = {"levels": ["a"], "workers": 1, "report": False, "watcher": Meanwhile()}
    simtiles.check("pack.toml", save_baseline="b.json", **options)
    entries = json.loads(Path("b.json").read_text())["entries"]
    assert [entry["level"] for entry in entries] == ["a"] * 4 + ["b"] * 4


def confirmed_and_loaded():
    tuned = simtiles.open_run("reports/pack-tune").scenario.setups
    loaded = simtiles.load("pack.toml", variants=["base"], bots=["greedy"]).setups
    return [s.rules for s in tuned if s.variant == "tuned"], [s.rules for s in loaded]


@pytest.mark.parametrize(
    "text",
    [
        f"add = {{ move_limit = 5 }}\n{GOAL}",
        f"{GOAL}\n[add]\nMove_Limit = 5\ntile_score = 1",
        f"add.move_limit = 5\nmove_limit = 30\n{GOAL}",
    ],
)
def test_what_is_written_is_what_was_confirmed(text):
    write("pack.toml", PACK.replace("[bots.greedy]", "[rules]\nmove_limit = 30\n[bots.greedy]"))
    write("levels/a.toml", text)
    assert command(TUNE).code == 0
    confirmed, loaded = confirmed_and_loaded()
    assert [r.model_dump() for r in confirmed] == [r.model_dump() for r in loaded]
    assert loaded[0].move_limit < 20


def test_a_first_move_limit_is_written_with_the_clock_that_it_was_confirmed_under():
    write("levels/a.toml", "colors = 6")
    write("t.csv", "level,mean moves\na,5")
    assert command(TUNE).code == 0
    rules = simtiles.load("pack.toml").setups[0].rules
    assert (rules.move_limit, rules.time_limit) == (5, 60)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("endings", [("\r", "\r"), ("\r\n", "\n"), ("\n", "")])
def test_only_the_value_changes(endings, encoding):
    text = (
        "Move_Limit  =  {}  # café"
        + endings[0]
        + GOAL.replace("{", "{{").replace("}", "}}")
        + endings[1]
    )
    write("levels/b.toml", text.format(39).encode(encoding))
    os.chmod("levels/b.toml", 0o640)
    write("levels/b.toml.tmp", "mine")
    assert command(TUNE).code == 0
    limit = confirmed_and_loaded()[0][1].move_limit
    assert limit < 39 and Path("levels/b.toml").read_bytes() == text.format(limit).encode(encoding)
    assert stat.S_IMODE(os.stat("levels/b.toml").st_mode) == 0o640
    assert Path("levels/b.toml.tmp").read_text() == "mine" and len(os.listdir("levels")) == 3


def test_all_files_change_or_none(monkeypatch):
    before = {name: write(f"levels/{name}.toml", f"move_limit = 39\n{GOAL}") for name in "ab"}
    before = {name: Path(name).read_text() for name in before.values()}
    os.chmod("levels/b.toml", 0o444)
    code, _, err = command(TUNE)
    assert code == 2 and "b.toml: it is read-only" in err
    os.chmod("levels/b.toml", 0o644)
    replace = os.replace

    def fail_at_b(source, target):
        if Path(target).name == "b.toml":
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_at_b)
    assert command(TUNE).code == 4
    assert {name: Path(name).read_text() for name in before} == before

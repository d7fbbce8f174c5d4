"""A baseline answers for unchanged setups, just as playing them would."""

import json
import shutil
from pathlib import Path

import pytest

import simtiles
from tests.support import cli, command, quick_run, write

SCENARIO = """
game = "tapmerge"
games = 300
max_moves = 14
levels = "levels/*.toml"
[variants.cheap]
tile_score = 9
[bots.random]
[bots.scripted]
[[checks]]
metric = "moves"
min = 6.5
[[checks]]
metric = "p90(score)"
against = "baseline"
max_drop = "5%"
[[checks]]
metric = "score"
against = "base"
max_drop = "9%"
"""


@pytest.fixture(autouse=True)
def saved():
    for energy in (3, 5, 7):
        write(f"levels/e{energy}.toml", f"energy = {energy}")
    write("s.toml", SCENARIO)
    command("check s.toml --save-baseline b.json --out elsewhere")


def checked(*flags):
    code, out, _ = command("check s.toml --baseline b.json --json --out out", *flags)
    return code, json.loads(out)


def assert_as_if_fresh(answered, *flags):
    shutil.rmtree("out", ignore_errors=True)
    code, found = checked(*flags)
    played = len(json.loads(Path("out/run.json").read_text())["scenario"]["setups"])
    fresh_code, fresh = checked(*flags, "--fresh")
    assert (found["answered"], played, fresh["answered"]) == (answered, 12 - answered, 0)
    assert code == fresh_code and len(found["checks"]) == len(fresh["checks"]) > 12
    for one, other in zip(found["checks"], fresh["checks"], strict=True):
        # A baseline holds eight digits.
        assert one == {k: pytest.approx(v) if type(v) is float else v for k, v in other.items()}
    return found


def test_with_nothing_changed_nothing_is_played_and_failures_still_fail():
    statuses = {check["status"] for check in assert_as_if_fresh(12)["checks"]}
    assert statuses == {"pass", "fail", "undecided"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "answered"),
    [
        ("levels/e5.toml", "5", "4", 8),
        ("s.toml", "[bots.scripted]", "[bots.scripted]\nmistakes = 0.5", 6),
        ("s.toml", "tile_score = 9", "tile_score = 8", 0),  # base is needed for the pairs
        ("s.toml", "min = 6.5", "min = 3", 0),
        ("s.toml", '"moves"', '"median(moves)"', 0),
        ("s.toml", '"9%"', '"12%"', 0),
        ("s.toml", "games = 300", "games = 301", 0),
        ("s.toml", "max_moves = 14", "max_moves = 15", 0),
        ("s.toml", "games = 300", "games = 300\nseed = 5", 0),
    ],
)
def test_only_what_an_edit_touches_is_played(file, old, new, answered):
    write(file, Path(file).read_text().replace(old, new))
    assert_as_if_fresh(answered)


def test_saving_after_an_edit_gives_the_file_that_playing_everything_would():
    write("levels/e5.toml", "energy = 4")
    checked("--save-baseline", "new.json")
    command("check s.toml --save-baseline whole.json --out other")
    assert Path("new.json").read_text() == Path("whole.json").read_text()


def test_a_check_keeps_the_games_in_its_folder_and_python_can_ask_for_all():
    digest = simtiles.open_run("elsewhere").digest
    assert "Kept" in command("check s.toml --baseline b.json --out elsewhere").err
    again = simtiles.open_run("elsewhere")
    assert (again.digest, again.manifest["timing"]["played_games"]) == (digest, 0)
    found = simtiles.check("s.toml", baseline="b.json", out="out", workers=1, report=False)
    assert (found.played, found.answered) == (None, 12)
    assert "played no games" in cli("report", "out").err
    assert found.run.digest == quick_run("s.toml", out="plain").digest


@pytest.mark.slow
@pytest.mark.parametrize(("energy", "answered"), [(5, 12), (4, 8)])
def test_the_report_holds_every_verdict_and_says_what_was_not_played(energy, answered):
    write("levels/e5.toml", f"energy = {energy}")
    out = cli("check", "s.toml", "--baseline", "b.json", "--out", "out", "--workers", 1).out
    for text in (out, Path("out/report.html").read_text(), Path("out/report.md").read_text()):
        assert f"{answered} of 12 setups are unchanged" in text and "e3 / base / random" in text

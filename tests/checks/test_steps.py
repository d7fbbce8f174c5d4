"""A check plays each setup until it is decided, and no longer."""

import json
import shutil
from pathlib import Path

import pytest

import simtiles
from tests.support import ROOT, cli, command, quick_run, write

# The mean moves at these energies are about 3.7, 7.23 and 12.
SCENARIO = """
game = "tapmerge"
games = 1600
levels = "levels/*.toml"
[[checks]]
metric = "moves"
min = 7.1
"""
QUICK = {"workers": 1, "report": False}


@pytest.fixture(autouse=True)
def pack():
    for energy in (3, 5, 7):
        write(f"levels/e{energy}.toml", f"energy = {energy}")
    write("s.toml", SCENARIO)


def played(found):
    return found.played.manifest["timing"]["played_games"]


def verdicts(found):
    return [(result.status, result.games) for result in found.results]


def test_clear_cases_stop_at_the_first_look_and_a_close_one_plays_on():
    found = simtiles.check("s.toml", **QUICK)
    (low, close, high) = verdicts(found)
    assert (low, high) == (("fail", 200), ("pass", 200))
    assert close[0] == "pass" and 1600 < close[1] <= 32_000
    assert played(found) == 400 + close[1] == len(found.run.games.collect())
    counts = simtiles.open_run("reports/s").summary.filter(metric="moves")["n"]
    assert list(counts) == [200, close[1], 200]


@pytest.mark.parametrize(
    ("top", "flags", "games"),
    [
        ("", "--games 300", [300] * 3),
        ("", "--max-games 500", [200, 500, 200]),
        ("max_games = 500", "", [200, 500, 200]),
        ("max_games = 500", "--games 600", [600] * 3),
        ("", "--games 250 --max-games 700", [250, 700, 250]),
    ],
)
def test_where_it_gives_up(top, flags, games):
    write("s.toml", top + SCENARIO)
    found = json.loads(command(f"check s.toml --json {flags}").out)["checks"]
    assert [row["games"] for row in found] == games
    assert [row["status"] for row in found] == ["fail", "undecided", "pass"]


@pytest.mark.slow
def test_workers_chunks_and_kept_games_change_no_verdict():
    command("check s.toml --save-baseline b.json --out saved")
    write("levels/e7.toml", "energy = 6")
    write(
        "s.toml", SCENARIO + "[[checks]]\nmetric = 'score'\nagainst = 'baseline'\nmax_drop = '30%'"
    )
    one = simtiles.check("s.toml", baseline="b.json", out="one", **QUICK)
    two = simtiles.check("s.toml", baseline="b.json", out="two", workers=2, chunk=70, report=False)
    assert repr(one.results) == repr(two.results) and played(one) == played(two)
    assert one.played.digest == two.played.digest
    quick_run("s.toml", games=5000, out="kept")
    kept = simtiles.check("s.toml", baseline="b.json", out="kept", **QUICK)
    assert repr(kept.results) == repr(one.results) and played(kept) < played(one)


def test_a_check_loses_none_of_a_runs_games():
    digest = quick_run("s.toml").digest
    found = simtiles.check("s.toml", **QUICK)
    assert played(found) == found.results[1].games - 1600
    again = quick_run("s.toml")
    assert (again.digest, again.manifest["timing"]["played_games"]) == (digest, 0)
    assert played(simtiles.check("s.toml", **QUICK)) == 0


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_a_run_of_uneven_setups_is_reported_and_compared():
    shutil.rmtree("levels")
    shutil.copytree(ROOT / "scenarios/tutorial", ".", dirs_exist_ok=True)
    more = "[variants.longer]\nadd.move_limit = 1\n[[checks]]\nmetric = 'win_rate'\nmin = 0.6"
    write("pack.toml", Path("pack.toml").read_text() + more)
    run = simtiles.check("pack.toml", max_games=2000, workers=1).run
    games = run.summary.filter(metric="win_rate")["n"]
    assert games.n_unique() > 1 and games.sum() == len(run.games.collect())
    before = (run.path / "compare.csv").read_bytes()
    (run.path / "compare.csv").unlink()
    assert cli("report", run.path).code == 0
    assert (run.path / "compare.csv").read_bytes() == before
    assert set(simtiles.compare(run.path, run.path, workers=1).table["verdict"]) == {"same"}

"""Filters, stars and the flag for stalls, against polars on the stored games."""

from math import ceil

import polars as pl
import pytest

import simtiles
from simtiles.core.errors import InputError
from simtiles.sheets.headings import read_heading
from tests.support import ROOT, cli, write

LEVEL = {"move_limit": 8, "goals": {"collect": {"a": 16}}}
WON, LOST = pl.col("end") == "won", pl.col("end") != "won"


def run_of(out, metrics=(), report=False, **top):
    scenario = {"game": "match3", "rules": LEVEL, "bots": {"greedy": {}}, "games": 333, **top}
    return simtiles.run(scenario, out=out, metrics=metrics, report=report)


def percentile(values, rank):
    return values.sort()[max(ceil(rank * len(values) - 1e-9), 1) - 1]


def test_filters_agree_with_polars(tmp_path):
    typed = [
        "P70( score  IF won )",
        "mean(score if lost)",
        "share(moves_left>=2 if won)",
        "share(score in 1000..2000 if lost)",
        "median(longest_stall if lost)",
        "mean(moves)",
        "mean(nearly_met if lost)",
    ]
    run = run_of(tmp_path, typed)
    games = run.games.collect()
    won, lost = games.filter(WON), games.filter(LOST)
    assert min(len(won), len(lost)) > 50
    expected = {
        "p70(score if won)": (percentile(won["score"], 0.7), len(won)),
        "mean(score if lost)": (lost["score"].mean(), len(lost)),
        "share(moves_left >= 2 if won)": ((won["moves_left"] >= 2).mean(), len(won)),
        "share(score in 1000..2000 if lost)": (
            lost["score"].is_between(1000, 2000).mean(),
            len(lost),
        ),
        "median(longest_stall if lost)": (percentile(lost["longest_stall"], 0.5), len(lost)),
        "mean(moves)": (games["moves"].mean(), len(games)),
        "mean(nearly_met if lost)": (lost["nearly_met"].mean(), len(lost)),
    }
    for name, (value, count) in expected.items():
        row = run.summary.row(by_predicate=pl.col("metric") == name, named=True)
        assert (row["mean"], row["n"]) == (pytest.approx(value), count)
        assert row["low"] <= value <= row["high"]


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ("p70(score if moves > 3)", "after `if`, write won or lost"),
        ("p70(score if)", "cannot read the metric"),
        ("moves if lost", "cannot read the metric"),
        ("mean(score > 3)", "cannot read the metric"),
        ("share(score if won)", "cannot read the metric"),
    ],
)
def test_a_filter_that_cannot_be_read_is_refused(tmp_path, metric, words):
    with pytest.raises(InputError, match=words):
        run_of(tmp_path, [metric])


def test_a_filter_needs_a_game_that_can_be_won(tmp_path):
    with pytest.raises(InputError, match="these rules have no"):
        run_of(tmp_path, ["mean(score if won)"], rules={"move_limit": 8})


def test_a_check_over_no_games_does_not_pass(tmp_path):
    checks = [{"metric": "mean(score if won)", "max": 1e9}]
    rules = {"move_limit": 2, "goals": {"collect": {"a": 900}}}
    scenario = {"game": "match3", "rules": rules, "bots": {"random": {}}, "checks": checks}
    assert simtiles.check(scenario, games=100, out=tmp_path, report=False).status != "pass"


@pytest.mark.parametrize(
    ("metric", "least"),
    [("median(moves if won)", 19), ("share(moves >= 19 if won)", 0.7), ("mean(moves if won)", 18)],
)
@pytest.mark.parametrize("wanted", [60, 900])
def test_capped_games_that_may_never_be_won_pass_no_check_of_wins(tmp_path, metric, least, wanted):
    rules = {"move_limit": 20, "colors": 5, "goals": {"collect": {"a": wanted}}}
    scenario = {"game": "match3", "rules": rules, "bots": {"greedy": {}}, "max_moves": 19}
    scenario["checks"] = [{"metric": metric, "min": least}]
    options = {"games": 300, "out": tmp_path, "workers": 1, "report": False}
    assert simtiles.check(scenario, **options).status != "pass"


@pytest.mark.parametrize("heading", ["Target mean(score)", "greedy: mean( score )", "MEAN(score)"])
def test_a_mean_is_read_however_its_heading_is_typed(heading):
    assert read_heading(0, heading).name.replace(" ", "") == "mean(score)"
    assert read_heading(0, "Score mean (points)").without_mean == "score"


def test_a_filter_can_be_a_target_in_a_flag_or_in_a_sheet(tmp_path):
    (tmp_path / "levels").mkdir()
    write(tmp_path / "levels/one.toml", "move_limit = 8\ngoals.collect = { a = 16 }")
    path = write(tmp_path / "s.toml", 'game = "match3"\nlevels = "levels/*"\n[bots.greedy]')
    sheet = write(tmp_path / "t.csv", "Level,Mean(moves_left if won)\none,>=30")
    run = simtiles.run(path, games=200, targets=sheet, out=tmp_path / "run", report=False)
    assert run.table("levels")["target", "flag"].row(0) == (
        "mean(moves_left if won) at least 30",
        "off target",
    )
    aim = "share(moves_left >= 5 if won)>=0.5"
    tuned = simtiles.tune(
        path, "move_limit=4..20", aim, games=200, out=tmp_path / "t", report=False
    )
    assert tuned.status == "reached"


@pytest.mark.parametrize("shares", [None, [0.9, 0.6, 0.3]])
def test_stars_are_reached_by_their_shares_of_wins(tmp_path, shares):
    run = run_of(tmp_path, **({"stars": shares} if shares else {"heat": True}))
    scores, row = run.games.filter(WON).collect()["score"], run.table("levels").row(0, named=True)
    for count, share in enumerate(shares or [1, 0.5, 0.1], 1):
        star = row[f"stars_{count}"]
        assert (scores >= star).mean() >= share >= (scores > star).mean()
        assert row[f"stars_{count}_low"] <= star <= row[f"stars_{count}_high"]
    (tmp_path / "levels.csv").unlink()
    assert cli("report", tmp_path).code == 0
    assert simtiles.open_run(tmp_path).table("levels").row(0, named=True) == row
    words = "90 / 60 / 30% of wins" if shares else "100 / 50 / 10% of wins"
    assert words in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("shares", "words"),
    [
        ([100, 60, 30], "up to 1"),
        ([1, 0.5], "three shares"),
        ([0.1, 0.5, 1], "largest share first"),
    ],
)
def test_stars_that_are_not_three_falling_shares_are_refused(tmp_path, shares, words):
    with pytest.raises(InputError, match=f"stars: .*{words}"):
        run_of(tmp_path, stars=shares)


def test_a_level_stalls_only_if_its_whole_interval_is_over_half_its_limit(tmp_path):
    options = {"bots": "greedy", "variants": "base", "targets": "none", "out": tmp_path}
    levels = ["01-boxes", "11-hat"]
    run = simtiles.run(ROOT / "scenarios/episode.toml", games=400, levels=levels, **options)
    table, games = run.table("levels"), run.games.collect()
    assert table["flag"].to_list() == [None, "stalls"]
    for row in table.iter_rows(named=True):
        stalls = games.filter(level=row["level"])["longest_stall"]
        assert row["longest_stall"] == percentile(stalls, 0.5)
    assert "11-hat stalls: a typical game" in (tmp_path / "report.md").read_text()

    few = simtiles.run(ROOT / "scenarios/episode.toml", games=12, seed=2, levels=levels, **options)
    hat = few.table("levels").row(1, named=True)
    assert hat["longest_stall_low"] <= 11 < hat["longest_stall"]
    assert hat["flag"] != "stalls"

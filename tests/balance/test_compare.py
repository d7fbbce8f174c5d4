import json

import polars as pl
import pytest
from scipy import stats

import simtiles
from simtiles.stats.comparison import verdict
from simtiles.stats.difference import Difference
from simtiles.stats.intervals import Estimate
from tests.support import cli, quick_run, write

SCENARIO = {
    "game": "match3",
    "games": 2000,
    "variants": {"twin": {"colors": 6}, "five": {"colors": 5}},
}


def test_a_twin_is_exactly_the_same_and_five_colors_cascade_more():
    table = quick_run(SCENARIO, metrics=["p90(score)"]).table("compare")
    twin = table.filter(variant="twin").select("diff", "low", "high", "verdict").unique()
    assert twin.rows() == [(0, 0, 0, "same")]
    assert table.filter(variant="five", metric="rounds_per_move")["verdict"].item() == "higher"
    assert table.filter(variant="five", metric="p90(score)")["verdict"].item() == "higher"
    clear = table.filter(pl.col("verdict").is_in(["higher", "lower"]))
    assert table.head(len(clear)).equals(clear)
    assert clear["relative"].abs().is_sorted(descending=True)


def test_the_interval_is_that_of_per_game_differences_corrected_for_their_number():
    run = quick_run(SCENARIO, games=50_000)  # so many that skew no longer widens it
    table, games = run.table("compare"), run.games.collect()
    test = stats.ttest_rel(
        games.filter(variant="five")["score"], games.filter(variant="base")["score"]
    )
    row = table.filter(variant="five", metric="score").select("low", "high").row(0)
    assert row == pytest.approx(test.confidence_interval(1 - 0.05 / len(table)))


@pytest.mark.parametrize(
    ("value", "half", "word"),
    [
        (100.5, 0.1, "same"),
        (103, 1, "higher"),
        (97, 1, "lower"),
        (100.8, 0.5, "unclear"),
        (105, 6, "unclear"),
    ],
)
def test_size_decides(value, half, word):
    found = Difference(Estimate(100, 100, 100), Estimate(value, value - half, value + half))
    assert verdict(found, 0.01) == word


def test_saved_runs_compare_without_playing_and_say_how(monkeypatch):
    plain = {"game": "tapmerge", "games": 500}
    quick_run(plain, out="a")
    quick_run(plain | {"variants": {"new": {}}}, out="longer", games=800)
    quick_run(plain, out="reseeded", seed=2, overrides={"energy": 9})
    monkeypatch.setattr("simtiles.play.pool.Pool.play", None)
    paired = simtiles.compare("a", "longer")
    assert paired.paired and set(paired.table["verdict"]) == {"same"}
    assert "first 500 games" in paired.notes[0] and "Only in B: variant new" in paired.notes[1]
    assert "Compared unpaired" in cli("compare", "a", "reseeded").out
    found = json.loads(cli("compare", "a", "reseeded", "--json", "--metric", "median(moves)").out)
    assert [(row["metric"], row["verdict"]) for row in found["compare"]] == [
        ("median(moves)", "higher")
    ]


def test_two_scenarios_with_one_name_do_not_replace_each_other():
    write("old/s.toml", "game = 'tapmerge'\ngames = 300")
    write("new/s.toml", "game = 'tapmerge'\ngames = 300\nrules.energy = 9")
    found = simtiles.compare("old/s.toml", "new/s.toml", workers=1, report=False)
    assert found.table.filter(metric="moves")["verdict"].item() == "higher"
    assert cli("compare", "old/s.toml").code == 2


@pytest.mark.slow
def test_precision_stops_at_the_same_count_whatever_the_workers():
    plain = {"game": "tapmerge", "games": 100_000}
    one, two = (quick_run(plain, precision=["moves=0.09"], workers=n, out=f"r{n}") for n in (1, 2))
    moves = one.summary.filter(metric="moves").row(0, named=True)
    # With an sd of 2.5, 3,000 games give 0.0895 or so, and 2,000 give 0.11.
    assert moves["n"] in (3000, 4000) and moves["high"] - moves["mean"] <= 0.09
    assert one.digest == two.digest == quick_run(plain, games=moves["n"]).digest
    code, _, err = cli(
        "run",
        write("s.toml", "game = 'tapmerge'"),
        "--precision",
        "share(moves > 5)=0.0001",
        "--no-report",
    )
    assert code == 0 and "did not reach the precision" in err

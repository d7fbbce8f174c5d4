from math import inf

import numpy as np
import pytest
from scipy import stats

from simtiles.builtin import find_game
from simtiles.core.batch import CAPPED, FIRST_LOSS, WON
from simtiles.scenario.metrics import parse_metric
from simtiles.stats.difference import difference
from simtiles.stats.estimate import estimate, with_capped
from simtiles.stats.intervals import Estimate, of_share
from simtiles.stats.survival import Survival
from tests.support import quick_run

GAME = find_game("match3")


def metric(text):
    return parse_metric(text, GAME)


def draw_games(rng, moves, luck, boost=0):
    """Lucky games clear more on every move, so the moves of a game are not independent."""
    cleared = rng.poisson(moves * (luck + boost))
    return {
        "moves": moves,
        "cleared": cleared,
        "score": 10 * luck,
        "end": np.full(len(moves), FIRST_LOSS),
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "paired", "truth", "most"),
    [
        ("moves", False, 11, 0.97),
        ("share(score > 50)", False, 0.25, 0.97),
        ("cleared_per_move", False, 4, 0.97),
        ("cleared", True, 11 * 0.5, 0.97),
        ("cleared_per_move", True, 0.5, 0.97),
        ("share(cleared > 40)", True, None, 0.97),
        ("p90(score)", False, 56, 1),
        ("median(score)", False, 40, 1),
        ("median(cleared)", True, None, 1),
    ],
)
def test_intervals_cover_the_truth(text, paired, truth, most):
    rng, covered = np.random.default_rng(1), 0

    def samples(n):
        moves, luck = 1 + rng.poisson(10, n), rng.uniform(2, 6, n)
        return draw_games(rng, moves, luck), draw_games(rng, moves, luck, 0.5)

    if truth is None:  # no closed form, so from a sample far larger than those tested
        base, value = (s["cleared"] for s in samples(4_000_000))
        truth = (
            np.median(value) - np.median(base)
            if "median" in text
            else (value > 40).mean() - (base > 40).mean()
        )
    for _ in range(2000):
        base, value = samples(80)
        found = estimate(metric(text), base)
        low, high = (
            difference(metric(text), base, value, True).interval()
            if paired
            else (found.low, found.high)
        )
        covered += low <= truth <= high
    assert 0.93 <= covered / 2000 <= most


def test_wilson_and_student_agree_with_scipy():
    for hits in (0, 11, 50, 100):
        expected = stats.binomtest(hits, 100).proportion_ci(method="wilson")
        assert (of_share(hits, 100).low, of_share(hits, 100).high) == pytest.approx(tuple(expected))
    # Garwood's tabled lower limit for a Poisson count of 3 is 0.6187.
    assert of_share(3, 100).low == pytest.approx(0.006187, abs=1e-6)
    assert of_share(97, 100).high == pytest.approx(1 - 0.006187, abs=1e-6)
    rng = np.random.default_rng(2)
    base = rng.integers(10**9, 10**9 + 100, 20_000)
    value = base + rng.integers(0, 3, 20_000)
    found = difference(metric("score"), {"score": base}, {"score": value}, paired=True)
    assert found.interval() == pytest.approx(
        stats.ttest_rel(value, base).confidence_interval(), abs=1e-6
    )
    assert (found.base.low, found.base.high) == pytest.approx(
        stats.ttest_1samp(base, 0).confidence_interval(), abs=1e-6
    )


def test_a_percentiles_bounds_are_the_tabled_order_statistics():
    found = estimate(metric("median(score)"), {"score": np.arange(100, 0, -1)})
    assert (found.mean, found.low, found.high) == (50, 40, 61)
    assert estimate(metric("p99(score)"), {"score": np.arange(10)}).high == inf


def test_what_was_never_seen_is_not_called_impossible():
    assert estimate(metric("pairs"), {"pairs": np.zeros(100, int)}).high == inf
    share = estimate(metric("share(pairs > 0)"), {"pairs": np.zeros(100, int)})
    assert share.high == pytest.approx(0.037, abs=0.001)
    attempts = estimate(metric("attempts_per_win"), {"won": np.zeros(100, bool)})
    assert (attempts.mean, attempts.high) == (inf, inf) and 27 < attempts.low < 28


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("share(score>2)", 0.4),
        ("SHARE( score >= 2 )", 0.6),
        ("share(score in 1..3)", 0.6),
        ("share(score != 0)", 0.8),
        ("share(score<0.5)", 0.2),
    ],
)
def test_shares(text, share):
    assert estimate(metric(text), {"score": np.arange(5, dtype=np.int8)}).mean == share


def test_kaplan_meier_on_a_censored_example_worked_by_hand():
    # Ends at 1, 2, 4 and 5; cut off at 2 and 3. At risk: 6, 5, 3, 2 and 1.
    moves, capped = np.array([1, 2, 2, 3, 4, 5]), np.array([0, 0, 1, 1, 0, 0], bool)
    survival = Survival.of(moves, capped)
    assert survival.hazard == pytest.approx([0, 1 / 6, 1 / 5, 0, 1 / 2, 1])
    assert survival.curve == pytest.approx([1, 5 / 6, 2 / 3, 2 / 3, 1 / 3, 0])
    assert survival.median().mean == 4
    mean = survival.restricted_mean()
    assert mean.mean == pytest.approx(1 + 5 / 6 + 2 / 3 + 2 / 3 + 1 / 3)
    assert mean.sd**2 / 6 == pytest.approx(2.5**2 / 30 + (5 / 3) ** 2 / 20 + (1 / 3) ** 2 / 2)
    low, high = survival.band()
    assert (low[2], high[2]) == pytest.approx((of_share(4, 6).low, of_share(4, 6).high))
    assert (low <= survival.curve).all() and (survival.curve <= high).all() and high[-1] > 0


def test_capped_games_widen_only_what_they_could_change():
    end = np.array([WON] * 40 + [FIRST_LOSS] * 40 + [CAPPED] * 20)
    sample = {
        "end": end,
        "won": end == WON,
        "moves": np.where(end == CAPPED, 50, 10),
        "cleared": np.arange(100),
    }

    def widened(text):
        found = with_capped(metric(text), sample, GAME, estimate(metric(text), sample))
        return (
            None if found == estimate(metric(text), sample) else Estimate(0, found.low, found.high)
        )

    def between(least, most):
        return Estimate(0, of_share(least, 100).low, of_share(most, 100).high)

    assert widened("moves").high == widened("p90(moves)").high == inf
    assert widened("win_rate") == between(40, 60)
    assert widened("share(moves > 99)") == widened("share(moves in 20..60)") == between(0, 20)
    for safe in ("share(moves > 20)", "median(moves)", "cleared_per_move", "end_capped"):
        assert widened(safe) is None


def test_the_clocks_fan_is_the_percentiles_of_the_games_that_played_each_move():
    run = quick_run(
        {
            "game": "match3",
            "games": 500,
            "max_moves": 3,
            "rules": {"time_limit": 20, "specials": []},
        }
    )
    left = (20 - run.games.collect()["seconds"].to_numpy()).clip(0)[
        run.games.collect()["moves"].to_numpy() == 3
    ]
    for percent in (10, 50, 90):
        row = run.curves.filter(name=f"seconds_left_p{percent}", x=3).row(0, named=True)
        assert row["y"] == pytest.approx(np.percentile(left, percent, method="inverted_cdf"))
        assert row["low"] <= row["y"] <= row["high"]

"""How often each kind of interval holds the truth in the hard corners, on synthetic games.

`python -m tests.stats.coverage` prints the lowest figure for each kind. Truths are closed forms,
or come from a population so large that its own error does not matter.
"""

from functools import cache

import numpy as np
from scipy import stats

from simtiles.builtin import find_game
from simtiles.core.batch import FIRST_LOSS, WON
from simtiles.core.measures import Gauge
from simtiles.scenario.metrics import parse_metric
from simtiles.stats.curves import _fan
from simtiles.stats.difference import difference, differences
from simtiles.stats.estimate import estimate, estimates
from simtiles.stats.intervals import CONFIDENCE, wilson
from simtiles.stats.survival import Survival
from tests.stats.deals import beta, coverage, logit_normal, mixture

GAMES, TRIALS, POPULATION = 100, 1500, 1_000_000
EVENTS = (0.2, 1, 2, 3, 4, 5, 7, 12, 25)  # expected in a sample
PAIRED = ("win_rate", "attempts_per_win", "moves", "score", "pairs_per_move", "median(score)")
UNPAIRED = ("win_rate", "pairs")
OF_RARE = ("attempts_per_win", "pairs", "pairs_per_move", "moves_left_on_wins", "fired")
OF_CONSTANT = ("moves", "restricted_mean_survival")
PERCENTILES = tuple(f"p{p}(score)" for p in (1, 50, 90, 99))


@cache
def metric(text):
    return parse_metric(text, find_game("match3"))


def games(won, **columns):
    return {"won": won, "end": np.where(won, WON, FIRST_LOSS)} | columns


def rare(rng, n, share):
    """Few games are won, and those end early. Pairs come singly, and specials fire in clumps."""
    won, moves = rng.random(n) < share, 5 + rng.poisson(10, n)
    return games(
        won,
        moves=moves,
        pairs=rng.poisson(share * moves / 15),
        fired=won * rng.geometric(1 / 3, n),
        score=np.round(rng.lognormal(7, 0.6, n)).astype(int),
        moves_left=won * rng.geometric(1 / 2, n),
    )


def nearly_constant(rng, n, share):
    won = rng.random(n) < share
    return games(won, moves=15 - won * np.minimum(rng.geometric(1 / 2, n), 14))


def twins(rng, n, share, upward):
    """Two samples in which only a share of the games differ."""
    base = rare(rng, n, 0.5)
    changed, up = rng.random(n) < share, rng.random(n) < upward
    # Half of the games are won, so twice as many are set as are to change.
    won = np.where(rng.random(n) < 2 * share, up, base["won"])
    step = changed * np.where(up, 1, -1)
    value = base | games(won, moves=base["moves"] + step * rng.integers(1, 5, n))
    value |= {"pairs": base["pairs"] + (changed & up), "score": base["score"] * (2 + step) // 2}
    return base, value


@cache
def single(texts, draw, events):
    """For each of these metrics, all from the same samples."""
    rng, share = np.random.default_rng(1), events / GAMES
    population, covered = draw(rng, POPULATION, share), {}
    samples = [draw(rng, GAMES, share) for _ in range(TRIALS)]
    for text in texts:
        truth = estimate(metric(text), population).mean
        found = (estimate(metric(text), sample) for sample in samples)
        covered[text] = np.mean([each.low <= truth <= each.high for each in found if each.n])
    return covered


@cache
def paired(events, upward):
    """For each of PAIRED, all from the same samples."""
    rng, share = np.random.default_rng(1), events / GAMES
    metrics = [metric(text) for text in PAIRED]
    base, value = (estimates(metrics, each) for each in twins(rng, POPULATION, share, upward))
    covered = dict.fromkeys(PAIRED, 0)
    for _ in range(TRIALS):
        found = differences(metrics, *twins(rng, GAMES, share, upward), True, CONFIDENCE)
        for text, each in zip(PAIRED, found, strict=True):
            (low, high), name = each.interval(), metric(text).name
            covered[text] += low <= value[name].mean - base[name].mean <= high
    return {text: count / TRIALS for text, count in covered.items()}


@cache
def unpaired(events):
    """For each of UNPAIRED, all from the same samples."""
    rng, shares = np.random.default_rng(1), (events / GAMES, events / GAMES / 3)
    populations, covered = [rare(rng, POPULATION, share) for share in shares], {}
    samples = [[rare(rng, GAMES, share) for share in shares] for _ in range(TRIALS)]
    for text in UNPAIRED:
        base, value = (estimate(metric(text), each).mean for each in populations)
        found = (difference(metric(text), *pair, False).interval() for pair in samples)
        covered[text] = np.mean([low <= value - base <= high for low, high in found])
    return covered


def shares(n):
    """Exactly, from the binomial, on a fine grid. Hazards and win curves are shares too."""
    hits, truths = np.arange(n + 1), np.geomspace(0.01 / n, 0.5, 1500)[:, None]
    low, high = wilson(hits / n, n)
    return (stats.binom.pmf(hits, n, truths) * ((low <= truths) & (truths <= high))).sum(1).min()


def survival_band(hazard):
    """At each of the first 20 moves, with one game in ten cut off at random."""
    rng, truth, covered = np.random.default_rng(1), (1 - hazard) ** np.arange(1, 21), 0
    for _ in range(2 * TRIALS):
        ends = rng.geometric(hazard, GAMES)
        cuts = np.where(rng.random(GAMES) < 0.1, rng.integers(1, 20, GAMES), 20)
        low, high = Survival.of(np.minimum(ends, cuts), ends > cuts).band()
        covered = covered + ((low[1:] <= truth) & (truth <= high[1:]))
    return covered.min() / (2 * TRIALS)


def gauge_percentiles():
    rng, covered = np.random.default_rng(1), 0
    truths = np.array([20, 50, 100, 150, 180])
    for _ in range(TRIALS):
        counts = np.unique(rng.integers(1, 201, GAMES), return_counts=True)
        curves = _fan(Gauge("g", "", "", ""), np.array(counts), GAMES)
        low, high = np.array([(curve[3][0], curve[4][0]) for curve in curves]).T
        covered = covered + ((low <= truths) & (truths <= high))
    return covered.min() / TRIALS


@cache
def deals():
    """For each figure of luck.csv: at the default size, and on mixtures at the far sizes."""
    corners = [(rate, share) for rate in (0.002, 0.01, 0.2, 0.5, 0.97) for share in (0.03, 0.6)]
    levels = [make(*corner) for make in (beta, mixture) for corner in corners]
    levels += [mixture(0.01, 0), mixture(0.9, 0.9), logit_normal(-5, 1), logit_normal(6, 3)]
    found = [coverage(level, 200, 50, TRIALS) for level in levels]
    for size in ((20, 5), (20, 200), (1000, 5)):
        found += [coverage(mixture(rate, 0.3), *size, TRIALS) for rate in (0.2, 0.995)]
    return {name: min(each[name] for each in found) for name in found[0]}


def _each(text, measure, *arguments):
    return lambda: min(measure(*arguments, events)[text] for events in EVENTS)


def _lowest(texts, draw, events):
    return min(single(texts, draw, events).values())


def _pairs(text):
    return lambda: min(paired(events, up)[text] for events in (1, 2, 4, 7) for up in (1, 0.75))


KINDS = {
    "share, 100 games": lambda: shares(100),
    "share, 1,000 games": lambda: shares(1000),
    "attempts per win": _each("attempts_per_win", single, OF_RARE, rare),
    "mean of a rare count": _each("pairs", single, OF_RARE, rare),
    "mean of rare clumps": _each("fired", single, OF_RARE, rare),
    "rate of a rare count": _each("pairs_per_move", single, OF_RARE, rare),
    "mean of a nearly constant column": _each("moves", single, OF_CONSTANT, nearly_constant),
    "restricted mean survival": _each(
        "restricted_mean_survival", single, OF_CONSTANT, nearly_constant
    ),
    "mean of a skewed column": lambda: _lowest(("score",), rare, 1),
    "mean over a few wins": _each("moves_left_on_wins", single, OF_RARE, rare),
    "percentile": lambda: _lowest(PERCENTILES, rare, 1),
    "median survival": lambda: min(
        _lowest(("median_survival",), rare, 1), _lowest(("median_survival",), nearly_constant, 50)
    ),
    "survival band": lambda: min(map(survival_band, (0.0005, 0.003, 0.03))),
    "gauge percentiles": gauge_percentiles,
    "paired shares": _pairs("win_rate"),
    "paired attempts": _pairs("attempts_per_win"),
    "paired means": _pairs("moves"),
    "paired skewed means": _pairs("score"),
    "paired rates": _pairs("pairs_per_move"),
    "paired percentiles": _pairs("median(score)"),
    "unpaired shares": _each("win_rate", unpaired),
    "unpaired means": _each("pairs", unpaired),
    "a deal's share": lambda: deals()["deal_share"],
    "win rate over deals": lambda: deals()["win_rate"],
    "kind and harsh deals": lambda: min(deals()["kind"], deals()["harsh"]),
}

if __name__ == "__main__":
    for kind, lowest in KINDS.items():
        print(f"{kind:<36}{lowest():.1%}", flush=True)

"""An estimate, and intervals for shares, percentiles and slopes."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import inf, isfinite, nan, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from simtiles.core.batch import Array

CONFIDENCE = 0.95
PERCENTS = np.arange(1, 100)
ROUNDING = 1e-12
_FEW_HITS = 10  # up to here, Wilson's bound on the rare side is too bold


class Ends(TypedDict):
    """An estimate, as a run stores it."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    sd: float = nan
    n: int = 0
    reach: float | None = None  # below the mean, before `low` was raised to 0, the least possible

    @property
    def ends(self) -> Ends:
        return Ends(mean=self.mean, low=self.low, high=self.high)

    @property
    def below(self) -> float:
        return self.mean - self.low if self.reach is None else self.reach

    @property
    def above(self) -> float:
        return self.high - self.mean

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


UNDEFINED = Estimate(nan, nan, nan)


def dot(one: Array, other: Array) -> Any:
    """Along the last axis. The last digits of numpy's own would depend on its number of threads."""
    return np.einsum("...n,...n->...", one, other)


@cache
def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


@lru_cache(maxsize=4096)
def t_value(n: int, confidence: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(n - 1, (1 + confidence) / 2))


@cache
def _poisson_floors(confidence: float) -> Array:
    """The exact lower bound on an expected count, by the count that was seen."""
    from scipy.special import gammaincinv

    return np.array([0, *gammaincinv(np.arange(1, _FEW_HITS + 1), (1 - confidence) / 2), inf])


def wilson(share: Any, n: Any, confidence: float = CONFIDENCE) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays.

    With few hits, or few misses, that side takes Poisson's exact bound instead, much as Brown, Cai
    and DasGupta (2001) advise. Otherwise some rare shares are missed 16% of the time.
    """
    pull = z_value(confidence) ** 2 / n
    center = (share + pull / 2) / (1 + pull)
    half = np.sqrt(share * (1 - share) * pull + pull * pull / 4) / (1 + pull)
    hits, misses = (
        _poisson_floors(confidence)[np.minimum(part * n + 0.5, _FEW_HITS + 1).astype(np.int64)]
        for part in (share, 1 - share)
    )
    return np.minimum(np.maximum(center - half, 0), hits / n), np.maximum(
        np.minimum(center + half, 1), 1 - misses / n
    )


def unseen(n: int, confidence: float) -> float:
    """The largest share of games that could be of a kind that `n` games never showed."""
    return float(z_value(confidence) ** 2 / (n + z_value(confidence) ** 2))


@lru_cache(maxsize=16_384)
def of_share(hits: int, n: int, confidence: float = CONFIDENCE) -> Estimate:
    """Wilson's interval. Its far tails are too thin, so a stricter one is Clopper and Pearson's."""
    share = hits / n
    if confidence > CONFIDENCE:
        from scipy.special import betaincinv

        tail = (1 - confidence) / 2
        low = betaincinv(hits, n - hits + 1, tail) if hits else 0
        high = 1 - betaincinv(n - hits, hits + 1, tail) if hits < n else 1
    else:
        low, high = wilson(share, n, confidence)
    return Estimate(share, float(low), float(high), sqrt(share * (1 - share)), n)


@lru_cache(maxsize=4096)
def percentile_ranks(n: int, rank: float, confidence: float) -> tuple[int, int, int]:
    """Places in a sorted sample, from 1, of a percentile and of its exact binomial bounds.

    0 and n + 1 mean that the sample is too small to give that bound.
    """
    from scipy.special import betainc

    def at_most(count: int) -> float:
        return float(betainc(n - count, count + 1, 1 - rank))

    tail = (1 - confidence) / 2
    low, high = (bisect_left(range(n), share, key=at_most) for share in (tail, 1 - tail))
    return max(int(np.ceil(rank * n - 1e-9)), 1), low, high + 1


def of_slope(x: Array, y: Array) -> Estimate:
    """The least-squares slope, with MacKinnon and White's HC3 error, as spreads may be unequal."""
    n = len(x)
    if n < _FEW_HITS or x.min() == x.max():
        return UNDEFINED
    across, up = x - x.mean(), y - y.mean()
    spread = dot(across, across)
    slope = float(dot(across, up) / spread)
    room = np.maximum(1 - 1 / n - across**2 / spread, ROUNDING)
    pulls = across * (up - slope * across) / room
    error = sqrt(dot(pulls, pulls)) / spread
    half = float(t_value(n - 1, CONFIDENCE) * error)
    return Estimate(slope, slope - half, slope + half, nan, n)


def of_percentile(ordered: Array, rank: float, confidence: float = CONFIDENCE) -> Estimate:
    n = len(ordered)
    mean, low, high = (
        0.0 if place == 0 else inf if place > n else float(ordered[place - 1])
        for place in percentile_ranks(n, rank, confidence)
    )
    return Estimate(mean, low, high, nan, n)


def of_percentiles(ordered: Array) -> Array:
    """Rows of all the `PERCENTS`, of their lower bounds, and of their upper."""
    n, places = len(ordered), _all_ranks(len(ordered))
    return np.where(places == 0, 0, np.where(places > n, inf, ordered[np.clip(places, 1, n) - 1]))


@lru_cache(maxsize=64)
def _all_ranks(n: int) -> Array:
    return np.array([percentile_ranks(n, p / 100, CONFIDENCE) for p in PERCENTS.tolist()]).T


def stretched(found: Estimate, confidence: float, most: float = inf, least: float = 0) -> Estimate:
    """A 95% interval at another confidence, for where its games are not at hand."""
    if confidence == CONFIDENCE or not isfinite(found.mean):
        return found
    times = z_value(confidence) / z_value(CONFIDENCE)
    below, above = times * found.below, times * found.above
    low = max(found.mean - below, least)
    return replace(found, low=low, high=min(found.mean + above, most), reach=below)


def corrected(comparisons: int) -> float:
    """Bonferroni: the confidence at which all the intervals together hold 95% of the time."""
    return 1 - (1 - CONFIDENCE) / max(comparisons, 1)

"""Intervals for shares, means and percentiles."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf, nan, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from simtiles.core.batch import Array

CONFIDENCE = 0.95
_BLOCK = 32_768


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    sd: float = nan
    n: int = 0
    symmetric: bool = False  # if so, `low` may have been raised to 0, below which no metric goes

    @property
    def below(self) -> float:
        return self.above if self.symmetric else self.mean - self.low

    @property
    def above(self) -> float:
        return self.high - self.mean

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


UNDEFINED = Estimate(nan, nan, nan)


def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(share: Any, n: Any, confidence: float = CONFIDENCE) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays."""
    pull = z_value(confidence) ** 2 / n
    center = (share + pull / 2) / (1 + pull)
    half = np.sqrt(share * (1 - share) * pull + pull * pull / 4) / (1 + pull)
    return np.where(share <= 0, 0.0, center - half), np.where(share >= 1, 1.0, center + half)


def of_share(hits: int, n: int, confidence: float = CONFIDENCE) -> Estimate:
    share = hits / n
    low, high = wilson(share, n, confidence)
    return Estimate(share, float(low), float(high), sqrt(share * (1 - share)), n)


def moments(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Means and covariances, in blocks that stay in the processor's cache."""
    n, width = len(columns[0]), len(columns)
    # Large values are taken from the first, or their squares would swamp the variance.
    origin = np.array([float(column[0]) * (column.itemsize > 2) for column in columns])
    sums, products = np.zeros(width), np.zeros((width, width))
    buffer = np.ones((width + 1, min(n, _BLOCK)))
    for start in range(0, n, _BLOCK):
        *rows, ones = buffer[:, : n - start]
        for one, row in enumerate(rows):
            row[:] = columns[one][start : start + _BLOCK]
            if origin[one]:
                row -= origin[one]
            sums[one] += row.dot(ones)
            for other in range(one + 1):
                products[one, other] += row.dot(rows[other])
    products += np.tril(products, -1).T
    return (sums + origin * n) / n, (products - np.outer(sums, sums) / n) / max(n - 1, 1)


def ratio_slopes(means: Array) -> Array:
    """How a mean, or a ratio of two means, moves with each of them: the delta method."""
    if len(means) == 1:
        return np.ones(1)
    return np.array([1 / means[1], -means[0] / means[1] ** 2])


def of_mean(columns: Sequence[Array], confidence: float = CONFIDENCE) -> Estimate:
    """Student's interval for the mean of one column, or for the ratio of the means of two.

    A rate per move is such a ratio over games, since the moves of one game are not independent.
    """
    from scipy.special import stdtrit

    n, (means, covariance) = len(columns[0]), moments(columns)
    divisor = means[1] if len(means) == 2 else 1
    if divisor == 0:
        return UNDEFINED
    mean, slopes = float(means[0] / divisor), ratio_slopes(means)
    if n < 2:
        return Estimate(mean, 0, inf, nan, n)
    if mean == 0:  # never seen is not impossible: allow one event in as many games as Wilson does
        return Estimate(0.0, 0.0, float(wilson(0, n, confidence)[1] / divisor), 0.0, n)
    sd = sqrt(max(slopes @ covariance @ slopes, 0))
    half = float(stdtrit(n - 1, (1 + confidence) / 2)) * sd / sqrt(n)
    return Estimate(mean, max(mean - half, 0), mean + half, sd, n, symmetric=True)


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


def of_percentile(ordered: Array, rank: float, confidence: float = CONFIDENCE) -> Estimate:
    n = len(ordered)
    mean, low, high = (
        0.0 if place == 0 else inf if place > n else float(ordered[place - 1])
        for place in percentile_ranks(n, rank, confidence)
    )
    return Estimate(mean, low, high, nan, n)

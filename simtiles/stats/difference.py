"""The difference between two estimates, paired by game where it can be.

One formula serves every metric: MOVER (Zou and Donner, 2008), which joins the two intervals through
the correlation of the estimates. For means and ratios that is exactly Student's interval on
per-game differences; for shares it is Newcombe's; unpaired, the correlation is 0.
"""

from dataclasses import dataclass, replace
from math import inf, isfinite, isnan, nan, sqrt

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.metrics import Metric
from simtiles.stats.estimate import Sample, chosen_games, estimate, per_game
from simtiles.stats.intervals import CONFIDENCE, Estimate, moments, ratio_slopes


@dataclass(frozen=True)
class Difference:
    base: Estimate
    value: Estimate
    correlation: float = 0.0
    identical: bool = False  # every game gave the same in both

    @property
    def diff(self) -> float:
        return 0.0 if self.identical else self.value.mean - self.base.mean

    @property
    def relative(self) -> float:
        if self.diff == 0:
            return 0.0
        return self.diff / self.base.mean if self.base.mean else nan

    def interval(self, factor: float = 1.0) -> tuple[float, float]:
        """For value - factor * base. A factor of 0.95 tests a drop of 5%."""
        base, value = self.base, self.value
        if self.identical and (factor == 1 or not isfinite(base.mean) or base.mean == 0):
            return 0.0, 0.0
        if self.identical:
            ends = sorted((1 - factor) * end for end in (base.low, base.high))
            return ends[0], ends[1]
        if factor <= 0:
            return value.low - factor * base.low, value.high - (factor * base.high if factor else 0)
        if not (isfinite(value.mean) and isfinite(base.mean)):
            return value.low - factor * base.high, value.high - factor * base.low
        center = value.mean - factor * base.mean
        return (
            center - self._join(value.below, factor * base.above),
            center + self._join(value.above, factor * base.below),
        )

    def _join(self, one: float, other: float) -> float:
        if inf in (one, other):
            return inf
        return sqrt(max(one * one + other * other - 2 * self.correlation * one * other, 0))


def difference(
    metric: Metric, base: Sample, value: Sample, paired: bool, confidence: float = CONFIDENCE
) -> Difference:
    found = Difference(estimate(metric, base, confidence), estimate(metric, value, confidence))
    if not paired:
        return found
    one, other = _terms(metric, base, found.base), _terms(metric, value, found.value)
    same = found.base.mean == found.value.mean or isnan(found.base.mean)
    if same and not _is_smooth(metric):
        same = np.array_equal(base[metric.column], value[metric.column])
    if same and all(np.array_equal(*pair) for pair in zip(one, other, strict=True)):
        return replace(found, identical=True)
    if not (isfinite(found.base.mean) and isfinite(found.value.mean)):
        return found
    means, covariance = moments([*one, *other])
    slopes = np.zeros((2, len(means)))
    slopes[0, : len(one)] = ratio_slopes(means[: len(one)])
    slopes[1, len(one) :] = ratio_slopes(means[len(one) :])
    (first, both), (_, second) = slopes @ covariance @ slopes.T
    correlation = both / sqrt(first * second) if min(first, second) > 0 else 0.0
    return replace(found, correlation=float(min(correlation, 1)))


def _is_smooth(metric: Metric) -> bool:
    return metric.kind not in ("percentile", "median_survival")


def _terms(metric: Metric, sample: Sample, found: Estimate) -> list[Array]:
    """Per-game columns whose mean, or ratio of means, the estimate moves with."""
    values, chosen = per_game(metric, sample), chosen_games(metric.among, sample)
    if not _is_smooth(metric):
        values = values > found.mean
    if chosen is not None:
        return [values * chosen, chosen]
    return [values, sample["moves"]] if metric.per_move else [values]

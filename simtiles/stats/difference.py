"""The difference between two estimates, paired by game where it can be.

One formula serves every metric: MOVER (Zou and Donner, 2008), which joins the two intervals through
the correlation of the estimates. For means and ratios that is exactly Student's interval on
per-game differences; for shares it is Newcombe's; unpaired, the correlation is 0. Where only a few
pairs differ, that correlation is too hopeful, and the interval is widened.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf, isfinite, nan, sqrt

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.metrics import Metric
from simtiles.stats.estimate import Sample, chosen_games, estimates, per_game
from simtiles.stats.intervals import CONFIDENCE, ROUNDING, Estimate, unseen
from simtiles.stats.means import arms, moments, ratio_slopes
from simtiles.stats.players import features_of
from simtiles.store.sample import PlayersSample, SetupSample


@dataclass(frozen=True)
class Difference:
    base: Estimate
    value: Estimate
    correlation: float = 0.0
    identical: bool = False  # the two are known to play the same games
    # The least that the interval reaches below and above, given the factor.
    least_arms: Callable[[float], tuple[float, float]] = lambda _: (0, 0)

    @property
    def diff(self) -> float:
        same = self.identical or self.value.mean == self.base.mean
        return 0.0 if same else self.value.mean - self.base.mean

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
        center, (below, above) = value.mean - factor * base.mean, self.least_arms(factor)
        return (
            center - max(self._join(value.below, factor * base.above), below),
            center + max(self._join(value.above, factor * base.below), above),
        )

    def _join(self, one: float, other: float) -> float:
        if inf in (one, other):
            return inf
        return sqrt(max(one * one + other * other - 2 * self.correlation * one * other, 0))


def difference(
    metric: Metric, base: Sample, value: Sample, paired: bool, confidence: float = CONFIDENCE
) -> Difference:
    return next(differences([metric], base, value, paired, confidence))


def differences(
    metrics: Sequence[Metric], base: Sample, value: Sample, paired: bool, confidence: float
) -> Iterator[Difference]:
    """One at a time, since each holds on to the columns that it was made from."""
    before, after = (estimates(metrics, sample, confidence) for sample in (base, value))
    for metric in metrics:
        found = Difference(before[metric.name], after[metric.name])
        yield _paired(metric, found, base, value, confidence) if paired else found


def _paired(
    metric: Metric, found: Difference, base: Sample, value: Sample, confidence: float
) -> Difference:
    if isinstance(base, PlayersSample) and isinstance(value, PlayersSample):
        # How far players depart from the model may itself change with the rules.
        same = np.array_equal(features_of(base.sources), features_of(value.sources))
        return replace(found, identical=same and base.setup.plays_as(value.setup))
    if isinstance(base, SetupSample) and isinstance(value, SetupSample):
        equal = np.array_equal(base[metric.column], value[metric.column])
        if equal and base.setup.plays_as(value.setup):
            return replace(found, identical=True)
    if not (isfinite(found.base.mean) and isfinite(found.value.mean)):
        return found
    if found.base.half_width == found.value.half_width == 0 or min(found.base.n, found.value.n) < 2:
        return found

    one, other = _terms(metric, base, found.base), _terms(metric, value, found.value)
    means, covariance = moments([*one, *other])
    slopes = np.zeros((2, len(means)))
    slopes[0, : len(one)] = ratio_slopes(means[: len(one)])
    slopes[1, len(one) :] = ratio_slopes(means[len(one) :])
    (first, both), (_, second) = slopes @ covariance @ slopes.T
    correlation = float(min(both / sqrt(first * second), 1)) if min(first, second) > 0 else 0.0
    odd = unseen(found.base.n, confidence)
    if not _is_smooth(metric):
        # As if that share of the games had been seen to cross the percentile.
        crossing = odd / (2 * metric.rank * (1 - metric.rank))
        return replace(found, correlation=max(correlation - crossing, min(correlation, 0)))

    @cache
    def least_arms(factor: float) -> tuple[float, float]:
        variance = float(second - 2 * factor * both + factor**2 * first)
        if variance <= ROUNDING * (first + second):
            reach = odd * _one_game(metric, found.base, means)
            return reach, reach
        return arms([*one, *other], slopes[1] - factor * slopes[0], means, variance, confidence)

    return replace(found, correlation=correlation, least_arms=least_arms)


def _one_game(metric: Metric, base: Estimate, means: Array) -> float:
    """What a game might change by, where none was seen to."""
    if metric.kind in ("share", "inverse"):
        return 1 if metric.kind == "share" else base.mean**2
    return max(base.mean, 1 / float(means[1]) if metric.per_move else 1)


def _is_smooth(metric: Metric) -> bool:
    return metric.kind not in ("percentile", "median_survival")


def _terms(metric: Metric, sample: Sample, found: Estimate) -> list[Array]:
    """Per-game columns whose mean, or ratio of means, the estimate moves with."""
    values, chosen = per_game(metric, sample), chosen_games(metric.among, sample)
    if metric.kind == "inverse":
        return [np.ones_like(values), values]
    if not _is_smooth(metric):
        values = values > found.mean
    if chosen is not None:
        return [values * chosen, chosen]
    return [values, sample["moves"]] if metric.per_move else [values]

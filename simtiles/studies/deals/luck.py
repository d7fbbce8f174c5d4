"""How much of winning is the deal, from each deal's wins in the same number of tries.

A few deals can hold most of a level's wins, or of its losses, and a sample may have none of them.
Its spread then shows nothing, so every interval over deals also allows for some that it missed.
"""

from collections.abc import Callable
from functools import lru_cache
from math import hypot, nan, sqrt

import numpy as np

from simtiles.core.batch import Array
from simtiles.stats.intervals import (
    CONFIDENCE,
    Estimate,
    of_share,
    percentile_ranks,
    t_value,
    z_value,
)
from simtiles.stats.means import arms

_MISSED = 3  # the rule of three: 5% of samples have no deal of a kind that is due 3 times


def deal_share(wins: Array, tries: int) -> Estimate:
    """The share of the variance of winning that lies between deals: the intraclass correlation.

    The variance within a deal is estimated without bias, so few tries do not pass for luck.
    Each side of the interval joins the jackknife's error with the most that missed deals would do.
    """

    def parts_of(rates: Array) -> Array:
        return np.array([rates, rates**2, rates * (1 - rates) * tries / (tries - 1)])

    def share(sums: Array, count: int) -> Array:
        mean, square, inner = sums / count
        between = (square - mean**2) * count / (count - 1) - inner / tries
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(between / (between + inner))

    parts, deals = parts_of(wins / tries), len(wins)
    sums = parts.sum(axis=1, keepdims=True)
    raw = share(sums, deals).item()
    # An estimate below 0 is noise, and must not narrow what is possible above it.
    found = float(np.clip(raw, 0, 1))
    if min(np.count_nonzero(wins), np.count_nonzero(tries - wins)) < 2:
        return Estimate(found, 0, 1, nan, deals)  # at most one deal ever had another outcome
    error = t_value(deals, CONFIDENCE) * sqrt((deals - 1) * share(sums - parts, deals - 1).var())
    # Sure wins or sure losses raise the share most. Deals of this rate lower it most.
    middle = (1 - found) * parts[0].mean() + found / 2
    shifts = share(sums + _MISSED * parts_of(np.array([0, middle, 1])), deals + _MISSED) - raw
    below, above = hypot(error, min(shifts.min(), 0)), hypot(error, max(shifts.max(), 0))
    return Estimate(found, max(found - below, 0), min(found + above, 1), nan, deals)


def mean_rate(wins: Array, capped: Array, tries: int) -> Estimate:
    """Over all deals: Student's error, joined with missed deals that are sure wins, or losses."""
    deals = len(wins)

    def reaches(rates: Array) -> tuple[float, float]:
        error = t_value(deals, CONFIDENCE) * rates.std(ddof=1) / sqrt(deals)
        mean, missed = rates.mean(), _MISSED / (deals + _MISSED)
        return hypot(error, missed * mean), hypot(error, missed * (1 - mean))

    return _rate(wins, capped, tries, reaches)


def extreme_rate(first: Array, wins: Array, capped: Array, tries: int, kind: bool) -> Estimate:
    """The rate of the level's kindest deals, or its harshest, from fresh tries of the sample's.

    `first` has the wins that all deals were ranked by. The others are for the deals that were
    picked, the most extreme first. Another sample would draw its line at another place, so the
    error of that is joined to theirs, as for any trimmed mean.
    """
    picked, part = len(wins), len(wins) / len(first)
    # Harsh deals are the kind ones for losing.
    ranked = np.sort(first if kind else tries - first)[::-1] / tries
    last = min(percentile_ranks(len(first), part, CONFIDENCE)[2], len(first))  # that may belong
    first_gap = ranked[:picked].mean() - ranked[last - 1]

    def reaches(rates: Array) -> tuple[float, float]:
        if picked < 2:
            return 1, 1
        rates = rates if kind else 1 - rates
        mean, variance = rates.mean(), rates.var(ddof=1)
        # With few tries, deals near the line are there by luck, which only fresh tries show.
        gap = max(first_gap, mean - rates[picked * 3 // 4 :].mean())
        line = z_value(CONFIDENCE) * gap * sqrt((1 - part) / picked)
        errors = arms([rates], np.ones(1), np.array([mean]), variance, CONFIDENCE)
        # A missed deal takes a picked one's place: an ordinary deal that was lucky, or a sure win.
        missed = min(_MISSED / picked, 1)
        inward = hypot(errors[0], line, missed * max(mean - ranked.mean(), 0))
        outward = hypot(errors[1], line, missed * (1 - mean))
        return (inward, outward) if kind else (outward, inward)

    return _rate(wins, capped, tries, reaches)


def _rate(
    wins: Array, capped: Array, tries: int, reaches: Callable[[Array], tuple[float, float]]
) -> Estimate:
    """A capped game may go either way. It is never surer than if all tries were separate games."""
    least, most = (of_share(int(each.sum()), tries * len(wins)) for each in (wins, wins + capped))
    below, above = reaches(wins / tries)
    if capped.any():
        above = reaches((wins + capped) / tries)[1]
    low, high = min(least.mean - below, least.low), max(most.mean + above, most.high)
    return Estimate(least.mean, max(low, 0), min(high, 1), nan, len(wins))


@lru_cache(maxsize=1)
def deal_bounds(tries: int) -> tuple[Array, Array]:
    """Clopper and Pearson's bounds on one deal's rate, by its wins.

    On a few dozen tries, Wilson's would hold some rates less than 93% of the time.
    """
    from scipy.special import betaincinv

    wins = np.arange(1, tries + 1)
    low = np.append(0, betaincinv(wins, tries - wins + 1, (1 - CONFIDENCE) / 2))
    return low, 1 - low[::-1]

"""How much of winning is the deal, from each deal's wins in the same number of tries."""

from math import nan

import numpy as np

from simtiles.core.batch import Array
from simtiles.stats.intervals import CONFIDENCE, Estimate, of_share, t_value, unseen


def deal_share(wins: Array, tries: int) -> Estimate:
    """The share of the variance of winning that lies between deals: the intraclass correlation.

    The variance within a deal is estimated without bias, so few tries do not pass for luck.
    The interval is the jackknife's, over deals.
    """
    rates, deals = wins / tries, len(wins)
    within = rates * (1 - rates) * tries / (tries - 1)
    parts = np.array([rates, rates**2, within])

    def share(sums: Array, count: int) -> Array:
        mean, square, inner = sums / count
        between = (square - mean**2) * count / (count - 1) - inner / tries
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(between / (between + inner))

    found = float(share(parts.sum(axis=1), deals))
    others = share(parts.sum(axis=1)[:, None] - parts, deals - 1)
    if not np.isfinite([found, *others]).all():  # at most one deal ever had another outcome
        return Estimate(min(max(found, 0), 1) if np.isfinite(found) else nan, 0, 1, nan, deals)
    reach = t_value(deals, CONFIDENCE) * np.sqrt((deals - 1) * others.var())
    below = reach if within.any() else unseen(deals, CONFIDENCE)
    # An estimate below 0 is noise, and must not narrow what is possible above it.
    found = min(max(found, 0), 1)
    return Estimate(found, max(found - below, 0), min(found + reach, 1), nan, deals)


def mean_rate(wins: Array, capped: Array, tries: int) -> Estimate:
    """Over deals. It is never surer than if all tries were separate games."""
    rates, pooled = wins / tries, of_share(int(wins.sum()), tries * len(wins))
    hopeful = of_share(int(wins.sum() + capped.sum()), tries * len(wins))
    spread = rates.std(ddof=1) / np.sqrt(len(wins)) if len(wins) > 1 else 0
    reach = t_value(len(wins), CONFIDENCE) * spread if spread else 0
    low, high = min(pooled.mean - reach, pooled.low), max(hopeful.mean + reach, hopeful.high)
    return Estimate(pooled.mean, max(low, 0), min(high, 1), nan, len(wins))

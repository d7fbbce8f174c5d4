"""Where along a grid a metric tips."""

from collections.abc import Sequence

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.metrics import Metric
from simtiles.store.tables import Row

_TIP, _LEAST_STEP = 3, 0.03  # a tip is this many usual steps, and a flat sweep has none
_ENDLESS = 1e9


def tipping_point(
    rows: Sequence[Row | None], shape: Sequence[int], metric: Metric
) -> tuple[Row, Row] | None:
    """The two neighbors on the grid between which a metric surely jumps, far more than it steps.

    Shares are compared by their difference, and other figures by their ratio.
    """

    def scaled(key: str) -> Array:
        values = np.array([row[key] if row else None for row in rows], float)
        return values if metric.unit == "share" else np.log1p(np.minimum(values, _ENDLESS))

    mean, low, high = map(scaled, ("mean", "low", "high"))
    places = np.arange(len(rows)).reshape(shape)
    one, other = (
        np.concatenate([np.delete(places, end, axis).ravel() for axis in range(len(shape))])
        for end in (-1, 0)
    )
    if len(one) < 2:
        return None
    sure = np.nan_to_num(np.maximum(low[other] - high[one], low[one] - high[other]))
    best, steps = sure.argmax(), np.nan_to_num(abs(mean[other] - mean[one]))
    before, after = rows[one[best]], rows[other[best]]
    usual = max(float(np.median(np.delete(steps, best))), _LEAST_STEP)
    return (before, after) if before and after and sure[best] > _TIP * usual else None

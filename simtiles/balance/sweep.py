"""A grid of variants, as a scenario and as a tidy table."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
import polars as pl

from simtiles.balance.grid import Grid, Point, show_value
from simtiles.core.batch import Array
from simtiles.core.errors import InputError
from simtiles.scenario.load import with_variants
from simtiles.scenario.metrics import Metric
from simtiles.scenario.model import KEYS, Scenario

MAX_POINTS = 1000


def _points(grid: Grid) -> list[Point]:
    sizes = [len(axis.values) for axis in grid.axes]
    if prod(sizes) > MAX_POINTS:
        raise InputError(
            f"--vary: the grid has {prod(sizes):,} points ({' x '.join(map(str, sizes))}), over "
            f"the limit of {MAX_POINTS:,}; use wider steps, or `simtiles tune` to search it"
        )
    return list(product(*map(range, sizes)))


_TIP, _LEAST_STEP = 3, 0.03  # a tip is this many usual steps, and a flat sweep has none
_ENDLESS = 1e9

Row = Mapping[str, Any]


def sweep_scenario(scenario: Scenario, grid: Grid) -> Scenario:
    layers = {grid.name(point): grid.layer(grid.values(point)) for point in _points(grid)}
    return with_variants(scenario, layers)


def sweep_table(summary: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    """The summary, with a column for each axis."""
    points = _points(grid)
    places = pl.DataFrame({"variant": [grid.name(point) for point in points]})
    for number, axis in enumerate(grid.axes):
        values = [axis.values[point[number]] for point in points]
        if not all(type(value) in (int, float) for value in values):
            values = [show_value(value) for value in values]
        places = places.with_columns(pl.Series(axis.key, values, strict=False))
    joined = summary.join(places, on="variant", maintain_order="left")
    return joined.select(*KEYS, *places.columns[1:], *summary.columns[len(KEYS) :])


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

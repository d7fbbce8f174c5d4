"""A grid of variants, as a scenario and as a tidy table."""

from itertools import product
from math import prod

import polars as pl

from simtiles.balance.grid import Grid, Point, show_value
from simtiles.core.errors import InputError
from simtiles.scenario.load import with_variants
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

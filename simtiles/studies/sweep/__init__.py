"""Playing a grid of variants."""

from math import prod
from typing import Unpack

import polars as pl

from simtiles.core.errors import InputError
from simtiles.runner.options import Options, flags_of, prepare
from simtiles.runner.runner import Runner
from simtiles.scenario.derived import with_variants
from simtiles.scenario.model import KEYS
from simtiles.scenario.reader import ScenarioLike
from simtiles.search.grid import ParameterGrid, Vary, show_value
from simtiles.store.run import Run
from simtiles.studies.sweep.presenter import Sweep, SweepPresenter

MAX_POINTS = 1000


def sweep(scenario: ScenarioLike, vary: Vary, **options: Unpack[Options]) -> Run:
    """Play a grid of variants, such as ["colors=4..7"]. The tidy table is `run.table("sweep")`."""
    loaded = prepare(scenario, options)
    grid = ParameterGrid(vary, loaded)
    if prod(grid.sizes) > MAX_POINTS:
        shape = " x ".join(map(str, grid.sizes))
        raise InputError(
            f"--vary: the grid has {prod(grid.sizes):,} points ({shape}), "
            f"over the limit of {MAX_POINTS:,}; use wider steps, or `simtiles tune` to search it"
        )
    swept = with_variants(loaded, grid.variants())
    with Runner(swept, options, "sweep") as runner:
        runner.flags = flags_of(loaded, options)
        grid.refuse_idle(loaded, runner.watcher.say)
        run = runner.play(swept)
        run.add_table("sweep", _table(run.summary, grid))
        axes = {axis.key: [show_value(value) for value in axis.values] for axis in grid.axes}
        return runner.finish_study(SweepPresenter, Sweep(axes=axes))


def _table(summary: pl.DataFrame, grid: ParameterGrid) -> pl.DataFrame:
    """The summary, with a column for each axis."""
    points = grid.points()
    places = pl.DataFrame({"variant": [grid.name(point) for point in points]})
    for number, axis in enumerate(grid.axes):
        values = [axis.values[point[number]] for point in points]
        if not all(type(value) in (int, float) for value in values):
            values = [show_value(value) for value in values]
        places = places.with_columns(pl.Series(axis.key, values, strict=False))
    joined = summary.join(places, on="variant", maintain_order="left")
    return joined.select(*KEYS, *places.columns[1:], *summary.columns[len(KEYS) :])

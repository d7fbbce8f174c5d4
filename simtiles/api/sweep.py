"""Playing a grid of variants."""

from typing import Unpack

from simtiles.api.options import Options, open_pool, prepare
from simtiles.api.producing import produce_run
from simtiles.api.tabulating import add_table
from simtiles.balance.grid import Grid, Vary, show_value
from simtiles.balance.sweep import sweep_scenario, sweep_table
from simtiles.core.batch import Json
from simtiles.scenario.source import ScenarioLike
from simtiles.store.run import Run


def sweep(scenario: ScenarioLike, vary: Vary, **options: Unpack[Options]) -> Run:
    """Play a grid of variants, such as ["colors=4..7"]. The tidy table is `run.table("sweep")`."""
    loaded = prepare(scenario, options)
    grid = Grid(vary, loaded)
    swept = sweep_scenario(loaded, grid)

    def study(run: Run) -> Json:
        add_table(run, "sweep", sweep_table(run.summary, grid))
        axes = {axis.key: [show_value(value) for value in axis.values] for axis in grid.axes}
        return {"kind": "sweep", "axes": axes}

    with open_pool(options, swept) as pool:
        grid.refuse_idle(loaded, pool.watcher.say)
        return produce_run(swept, pool, options, study=study, command="sweep").run

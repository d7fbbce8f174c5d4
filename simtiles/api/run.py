"""Playing a scenario."""

from typing import Unpack

from simtiles.api.options import Options, open_pool, prepare
from simtiles.api.producing import produce_run
from simtiles.scenario.source import ScenarioLike
from simtiles.store.destinations import PathLike
from simtiles.store.run import Run


def run(
    scenario: ScenarioLike, *, targets: PathLike | None = None, **options: Unpack[Options]
) -> Run:
    """Play every level, variant and bot of a scenario, and write its run folder.

    `targets` is a sheet with a row for each level, to judge the levels against. The folder
    remembers it, until it is given another or "none".
    """
    loaded = prepare(scenario, options)
    with open_pool(options) as pool:
        return produce_run(loaded, pool, options, targets=targets).run

"""Playing a scenario."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from simtiles.api.options import Options, open_pool, out_folder, prepare
from simtiles.api.producing import produce_run
from simtiles.api.replay import with_plugin
from simtiles.core.errors import InputError
from simtiles.scenario.plugins import gather
from simtiles.scenario.source import ScenarioLike
from simtiles.store.destinations import PathLike
from simtiles.store.run import Run, is_run, open_run


def run(
    scenario: ScenarioLike | Run, *, targets: PathLike | None = None, **options: Unpack[Options]
) -> Run:
    """Play every level, variant and bot of a scenario, and write its run folder.

    Given a run, it plays the same games again.

    `targets` is a sheet with a row for each level, to judge the levels against. The folder
    remembers it, until it is given another or "none".
    """
    if is_run(scenario):
        stored, plugins = open_run(scenario), gather(options.pop("plugins", ()))
        stored.refuse_replay()
        setups = tuple(with_plugin(setup, plugins) for setup in stored.scenario.setups)
        scenario = replace(stored.scenario, setups=setups)
        if Path(options.get("out") or stored.path).resolve() == stored.path.resolve():
            raise InputError(f"{stored.path}: to play a run again, give another folder with --out")
    loaded = prepare(scenario, options)  # type: ignore[arg-type]
    out_folder(loaded, options)
    with open_pool(options, loaded) as pool:
        return produce_run(loaded, pool, options, targets=targets).run

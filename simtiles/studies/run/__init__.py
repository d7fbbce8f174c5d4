"""Playing a scenario."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from simtiles.core.errors import InputError
from simtiles.runner.options import Options, prepare, with_plugin
from simtiles.runner.runner import Runner
from simtiles.scenario.plugins import gather
from simtiles.scenario.reader import ScenarioLike
from simtiles.store.files import PathLike
from simtiles.store.folder import is_run, open_run
from simtiles.store.run import Run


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
    with Runner(loaded, options) as runner:
        runner.play(loaded, targets=targets)
        return runner.finish()

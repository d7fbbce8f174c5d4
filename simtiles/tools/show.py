"""Showing one level as our own file would hold it, whatever format it came from."""

from collections.abc import Collection, Mapping
from typing import Any

from simtiles.core.errors import InputError
from simtiles.report.boards.pictures import level_picture, png_of
from simtiles.scenario.derived import level_rules
from simtiles.scenario.load import load
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import write_whole_level
from simtiles.store.destinations import PNG, Destination, check_destinations, destination
from simtiles.store.files import PathLike
from simtiles.store.folder import is_run, open_run
from simtiles.store.run import Run
from simtiles.tools.replay import pick_setup


def show(
    scenario: ScenarioLike | Run,
    level: str | None = None,
    *,
    png: PathLike | None = None,
    variant: str = BASE,
    overrides: Mapping[str, Any] | None = None,
    plugins: Plugins = (),
) -> str:
    """A level as TOML, with all the rules that it is played under. `png` also draws it.

    From a run, it is the level as it was played: a draft, or with `variant` a suggestion.
    """
    picture = destination("--png", png, PNG)
    if is_run(scenario):
        return _as_played(open_run(scenario).scenario, level, variant, overrides, picture)
    assert not isinstance(scenario, Run)
    loaded = load(
        scenario,
        levels=[level] if level else [],
        variants=[variant],
        overrides=overrides,
        plugins=plugins,
        skip_bad_levels=level is None,
        players=False,
    )
    check_destinations([picture], loaded)
    setup, source = loaded.setups[0], source_of(loaded)
    _refuse_several(loaded, source.levels, level)
    if picture:
        picture.write(png_of(level_picture(loaded, setup)))
    return write_whole_level(level_rules(loaded, setup), source.levels[setup.level].layer.bots)


def _as_played(
    scenario: Scenario,
    level: str | None,
    variant: str,
    overrides: Mapping[str, Any] | None,
    picture: Destination | None,
) -> str:
    if overrides:
        raise InputError("--set: a stored run's rules cannot change; give the scenario file")
    check_destinations([picture], scenario)
    _refuse_several(scenario, scenario.names("level"), level)
    setup = pick_setup(scenario, (level, variant, None))
    if picture:
        picture.write(png_of(level_picture(scenario, setup)))
    return write_whole_level(setup.rules, {})


def _refuse_several(scenario: Scenario, levels: Collection[str], chosen: str | None) -> None:
    if len(levels) > 1 and chosen is None:
        first = scenario.setups[0].level
        raise InputError(f"{scenario.where}: it has several levels; choose one: --level {first}")

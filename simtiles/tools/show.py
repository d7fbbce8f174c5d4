"""Showing one level as our own file would hold it, whatever format it came from."""

from collections.abc import Mapping
from typing import Any

from simtiles.core.errors import InputError
from simtiles.report.boards.pictures import level_picture, png_of
from simtiles.scenario.derived import level_rules
from simtiles.scenario.load import load
from simtiles.scenario.model import source_of
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import write_whole_level
from simtiles.store.destinations import PNG, check_destinations, destination
from simtiles.store.files import PathLike


def show(
    scenario: ScenarioLike,
    level: str | None = None,
    *,
    png: PathLike | None = None,
    variant: str = BASE,
    overrides: Mapping[str, Any] | None = None,
    plugins: Plugins = (),
) -> str:
    """A level as TOML, with all the rules that it is played under. `png` also draws it."""
    loaded = load(
        scenario,
        levels=[level] if level else [],
        variants=[variant],
        overrides=overrides,
        plugins=plugins,
        skip_bad_levels=level is None,
        players=False,
    )
    picture = destination("--png", png, PNG)
    check_destinations([picture], loaded)
    setup, source = loaded.setups[0], source_of(loaded)
    if len(source.levels) > 1 and level is None:
        raise InputError(
            f"{loaded.where}: it has several levels; choose one: --level {setup.level}"
        )
    if picture:
        picture.write(png_of(level_picture(loaded, setup)))
    return write_whole_level(level_rules(loaded, setup), source.levels[setup.level].layer.bots)

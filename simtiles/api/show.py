"""Showing one level as our own file would hold it, whatever format it came from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.report.boards.pictures import level_picture, png_of
from simtiles.scenario.layers import Layer, nest, resolve_rules, with_variant
from simtiles.scenario.load import load
from simtiles.scenario.model import BASE
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.source import ScenarioLike, source_of
from simtiles.scenario.values import write_level
from simtiles.store.destinations import PathLike, check_destinations
from simtiles.store.files import write_file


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
    check_destinations({"--png": png}, loaded)
    setup, source = loaded.setups[0], source_of(loaded)
    if len(source.levels) > 1 and level is None:
        raise InputError(
            f"{loaded.where}: it has several levels; choose one: --level {setup.level}"
        )
    last = Layer.of(nest(source.overrides), "--set ")
    variant_layer = source.variants[setup.variant]
    layers = [*with_variant(loaded.game, source.layers_of(setup.level), variant_layer, last), last]
    rules = resolve_rules(loaded.game, layers).model_dump(exclude_unset=True)
    for key in loaded.game.rules.SET_BY_BOARD if rules.get("board") else ():
        rules.pop(key, None)
    if png:
        write_file(Path(png), png_of(level_picture(loaded, setup)))
    return write_level({**rules, "bots": source.levels[setup.level].layer.bots})

"""Reading a scenario from its file or its dict."""

import os
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.files import fold_keys, parse_toml, read_text
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.layers import Layer
from simtiles.scenario.level_reader import Level
from simtiles.scenario.levels import read_levels
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.own_games import declared_game, find_own_game
from simtiles.scenario.plugins import Offered, Plugins, gather
from simtiles.scenario.schema import BASE, MAIN, MAX_NAME, ScenarioFile, validate
from simtiles.scenario.source import Source, is_of_a_journey, read_checks

ScenarioLike: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Scenario


def read_source(
    scenario: ScenarioLike, overrides: Mapping[str, Any] | None, plugins: Plugins
) -> Source:
    offered = gather(plugins)
    source = _source(scenario, offered)
    if not isinstance(overrides or {}, Mapping):
        raise InputError('overrides: give a dict, like {"colors": 5}')
    overrides = {**source.overrides, **(overrides or {})}
    source = replace(source, overrides=overrides, plugins={**source.plugins, **offered.functions})
    if not source.own:
        return source
    own = replace(source.own, scenario=source.file, plugin_files=tuple(source.plugin_files))
    return replace(source, own=own)


def _source(scenario: ScenarioLike, offered: Offered) -> Source:
    if isinstance(scenario, Scenario):
        return source_of(scenario)
    if isinstance(scenario, Mapping):
        return _parse(dict(scenario), None, offered)
    if not isinstance(scenario, str | os.PathLike):
        raise InputError(f"a scenario is a path or a dict, not {type(scenario).__name__}")
    file = os.fspath(scenario)
    return _parse(parse_toml(read_text(Path(file)), file), file, offered)


def _parse(table: dict[str, Any], file: str | None, offered: Offered) -> Source:
    where = file or "scenario"
    table = fold_keys(table, where, deep=False)
    if table and "game" not in table and not table.keys() & ScenarioFile.model_fields.keys():
        raise InputError(
            f"{where}: game: this key is required; add it, or if this is a level file, "
            "name it in a scenario's `levels`"
        )
    if isinstance(table.get("checks"), dict):
        raise InputError(f"{where}: checks: write [[checks]], with two brackets, above each check")
    own = None
    if isinstance(name := table.get("game"), str):
        try:
            own = find_own_game(name, offered.games)
        except InputError as error:
            raise InputError(f"{where}: game: {error}") from None
        known = declared_game(name, own).rules.model_fields.keys()
        if strays := (table.keys() & known) - ScenarioFile.model_fields.keys():
            raise InputError(f"{where}: {min(strays)}: this is a rule; move it under [rules]")
    top = validate(ScenarioFile, table, lambda key: f"{where}: {key}")
    game = declared_game(top.game, own)
    if _unprintable("".join(top.title.split())):
        raise InputError(f"{where}: title: it holds a control character; remove that")

    rules = Layer.of(top.rules, f"{where}: rules.")
    source = Source(file, top, rules, {}, {}, {}, (), plugins=offered.functions, own=own)
    levels, reader = {MAIN: Level(Layer(""))}, source.level_reader()
    if top.level_format is not None and top.levels is None:
        raise InputError(f'{where}: level_format: there are no levels; add levels = "levels/*"')
    if top.levels is not None:
        levels = read_levels(top.levels, Path(file).parent if file else Path(), reader, where)
        _check_names(levels, f"{where}: levels")
    if BASE in (str(name).strip().lower() for name in top.variants):
        raise InputError(f"{where}: variants.base: [rules] is the variant named base; rename this")
    _check_names(top.variants, f"{where}: variants")
    _check_names(top.bots, f"{where}: bots")
    variants = {BASE: Layer("")} | {
        name.strip(): Layer.of(rules, f"{where}: variants.{name}.")
        for name, rules in top.variants.items()
    }
    bots = {
        name.strip(): Layer(f"{where}: bots.{name}.", fold_keys(given, f"{where}: bots.{name}"))
        for name, given in (top.bots or {game.default_bot: {}}).items()
    }
    checks = tuple(
        check for _, check in read_checks(top, where, levels) if not is_of_a_journey(check)
    )
    for layer in (rules, *(level.layer for level in levels.values())):
        if layer.journey:
            raise InputError(
                f"{layer.prefix}{JOURNEY}: this is no rule; write [journey] in the scenario"
            )
    return replace(source, levels=levels, variants=variants, bots=bots, checks=checks)


def _unprintable(text: str) -> bool:
    """Such text could steer a terminal, and cannot stand in XML."""
    return any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in text)


def _check_names(names: Iterable[str], where: str) -> None:
    seen = set()
    for name in map(str.strip, names):
        if not 0 < len(name) <= MAX_NAME or _unprintable(name):
            raise InputError(
                f"{where}: {name[:40]!r} will not do as a name; "
                f"use 1 to {MAX_NAME} printable characters"
            )
        if fold_name(name) in seen:
            raise InputError(f"{where}: {name!r} is given twice, in different case; rename one")
        seen.add(fold_name(name))


def read_again(source: Source) -> Source:
    """As its files now stand, with the same plugins."""
    if source.file is None:
        return source
    games = {source.top.game: source.own.plugin} if source.own and source.own.plugin else {}
    now = _source(source.file, Offered(dict(source.plugins), games))
    return replace(now, plugins=source.plugins, own=source.own, only=source.only)

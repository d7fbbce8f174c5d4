"""A scenario as it is written, before it is made into setups."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.core.game import Game
from simtiles.core.text import fold_name
from simtiles.scenario.files import fold_keys, parse_toml, read_text
from simtiles.scenario.journey import JOURNEY, Journey
from simtiles.scenario.layers import Layer, nest, overlay
from simtiles.scenario.level_names import LevelFinder
from simtiles.scenario.levels import Level, find_format, read_levels
from simtiles.scenario.model import BASE, MAIN, Scenario
from simtiles.scenario.own_games import OwnGame, declared_game, find_own_game
from simtiles.scenario.players import PlayersModel, read_model
from simtiles.scenario.plugins import Offered, Plugin, Plugins, evidence_of, gather
from simtiles.scenario.schema import (
    MAX_NAME,
    Check,
    ScenarioFile,
    validate,
)

ScenarioLike: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Scenario


@dataclass(frozen=True)
class Source:
    """A scenario as written, with its options: what `build` turns into setups."""

    file: str | None
    top: ScenarioFile
    rules: Layer
    levels: Mapping[str, Level]
    variants: Mapping[str, Layer]
    bots: Mapping[str, Layer]
    checks: tuple[Check, ...]
    overrides: Mapping[str, Any] = field(default_factory=dict)
    plugins: Mapping[str, Plugin] = field(default_factory=dict)
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    skip_bad_levels: bool = False
    skipped: Mapping[str, str] = field(default_factory=dict)  # levels already found to be bad
    players: PlayersModel | None = None
    is_reseeded: bool = False
    own: OwnGame | None = None

    @property
    def game(self) -> Game:
        return declared_game(self.top.game, self.own)

    @property
    def plugin_files(self) -> list[str]:
        plugins = (*self.plugins.values(), self.own and self.own.plugin)
        return sorted({plugin.file for plugin in plugins if plugin and plugin.file})

    @property
    def journey_checks(self) -> list[tuple[str, Check]]:
        """Each with its place in the file. They are not among `checks`."""
        checks = _checks(self.top, self.where, self.levels)
        return [each for each in checks if _is_of_a_journey(each[1])]

    def journey_under(self, variant: Layer) -> Journey:
        own = Layer.of({JOURNEY: self.top.journey or {}}, f"{self.where}: ")
        layers = [own, variant, Layer.of(nest(self.overrides), "--set ")]
        values: dict[str, Any] = {}
        for layer in layers:  # a mix is one whole, since its shares add up to 1
            values = overlay(values, layer.journey) | {
                k: v for k, v in layer.journey.items() if k == "mix"
            }
        values = {key: value for key, value in values.items() if value is not False}
        places = {key: layer.prefix for layer in layers for key in layer.journey}
        return validate(Journey, values, lambda k: f"{places.get(k, own.prefix)}{JOURNEY}.{k}")

    @property
    def where(self) -> str:
        return self.file or "scenario"

    @property
    def targets(self) -> Path | None:
        sheet = self.top.targets
        return None if sheet is None else self.beside(sheet)

    def beside(self, name: str) -> Path:
        """A file that the scenario names."""
        return Path(self.file or "").parent / name.strip().replace("\\", "/")

    @property
    def players_file(self) -> Path | None:
        return None if self.top.players is None else self.beside(self.top.players)

    @property
    def weights_files(self) -> set[Path]:
        levels = (level.layer for level in self.levels.values())
        tables = [own.rules for own in self.bots.values()]
        for layer in (self.rules, *levels, *self.variants.values()):
            tables += layer.bots.values()
        named = {self.beside(name) for name in _weights_in(tables)}
        return named | set(map(Path, _weights_in(Layer.of(nest(self.overrides), "").bots.values())))

    @property
    def files(self) -> set[Path]:
        """All that it reads, or would read if they were there."""
        named = [self.file, self.targets, self.players_file, *self.weights_files]
        for level in self.levels.values():
            named += [level.file, *level.beside]
        plugins = [*self.plugins.values(), *(self.own.plugins if self.own else ())]
        named += [*self.plugin_files, *evidence_of(plugins).paths]
        named += [path for plugin in plugins for path in plugin.listed]
        return {Path(name) for name in named if name}

    def takes_for_a_level(self, path: Path) -> bool:
        """Whether its `levels` would match a file there."""
        if self.top.levels is None:
            return False
        pattern, path = self.beside(self.top.levels).resolve(), path.resolve()
        if "**" not in pattern.parts:
            return path.match(str(pattern))
        return fnmatch(str(path), str(pattern).replace(f"**{os.sep}", "*"))

    def read_again(self) -> "Source":
        """As its files now stand, with the same plugins."""
        if self.file is None:
            return self
        games = {self.top.game: self.own.plugin} if self.own and self.own.plugin else {}
        now = _source(self.file, Offered(dict(self.plugins), games))
        return replace(now, plugins=self.plugins, own=self.own, only=self.only)

    def read_players(self) -> PlayersModel | None:
        if self.players or self.players_file is None:
            return self.players
        return read_model(self.players_file, f"{self.where}: players")

    def layers_of(self, name: str) -> list[Layer]:
        """What makes one level's rules, before any variant."""
        level = self.levels[name]
        return [*([level.defaults] if level.defaults else []), self.rules, level.layer]


def _weights_in(tables: Iterable[Mapping[str, Any]]) -> list[str]:
    return [table["weights"] for table in tables if isinstance(table.get("weights"), str)]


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


def source_of(scenario: Scenario) -> Source:
    if scenario.source is None:
        raise InputError("a stored run's scenario cannot be changed; load the scenario file")
    return scenario.source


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

    levels = {MAIN: Level(Layer(""))}
    named = find_format(top.level_format, game, offered.functions, where)
    if named and top.levels is None:
        raise InputError(f'{where}: level_format: there are no levels; add levels = "levels/*"')
    if top.levels is not None:
        levels = read_levels(top.levels, Path(file).parent if file else Path(), game, named, where)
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
    checks = tuple(check for _, check in _checks(top, where, levels) if not _is_of_a_journey(check))
    rules = Layer.of(top.rules, f"{where}: rules.")
    for layer in (rules, *(level.layer for level in levels.values())):
        if layer.journey:
            raise InputError(
                f"{layer.prefix}{JOURNEY}: this is no rule; write [journey] in the scenario"
            )
    return Source(file, top, rules, levels, variants, bots, checks, own=own)


def _checks(top: ScenarioFile, file: str, levels: Iterable[str]) -> Iterator[tuple[str, Check]]:
    finder = LevelFinder(levels if top.checks else ())
    for number, table in enumerate(top.checks, 1):
        where = f"{file}: checks[{number}]"
        check = _check(table, where)
        if len(fitting := finder.fitting(check.level)) == 1 and "*" not in check.level:
            check = check.model_copy(update={"level": fitting[0]})
        yield where, check


def _check(table: Any, where: str) -> Check:
    return validate(Check, fold_keys(table, where), lambda key: f"{where}.{key}")


def _is_of_a_journey(check: Check) -> bool:
    return check.metric.partition(":")[0].strip().lower() == JOURNEY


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

"""A scenario as it is written, before it is made into setups."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from simtiles.core.game import Declaration
from simtiles.scenario.files import fold_keys
from simtiles.scenario.journey import JOURNEY, Journey
from simtiles.scenario.layers import Layer, nest, overlay
from simtiles.scenario.level_names import LevelFinder
from simtiles.scenario.level_reader import Level, LevelReader
from simtiles.scenario.own_games import OwnGame, declared_game
from simtiles.scenario.players import PlayersModel, read_model
from simtiles.scenario.plugins import Plugin, evidence_of
from simtiles.scenario.schema import (
    Check,
    ScenarioFile,
    validate,
)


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
    has_exact_games: bool = False  # --games was given, and no --max-games
    own: OwnGame | None = None

    @property
    def game(self) -> Declaration:
        return declared_game(self.top.game, self.own)

    @property
    def plugin_files(self) -> list[str]:
        plugins = (*self.plugins.values(), self.own and self.own.plugin)
        return sorted({plugin.file for plugin in plugins if plugin and plugin.file})

    @property
    def journey_checks(self) -> list[tuple[str, Check]]:
        """Each with its place in the file. They are not among `checks`."""
        checks = read_checks(self.top, self.where, self.levels)
        return [each for each in checks if is_of_a_journey(each[1])]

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

    def level_reader(self) -> LevelReader:
        given, pattern = self.top.level_format, self.beside(self.top.levels or "").as_posix()
        return LevelReader(given, self.game, self.plugins, self.rules, self.where, pattern)

    def takes_for_a_level(self, path: Path) -> bool:
        """Whether its `levels` would match a file there."""
        if self.top.levels is None:
            return False
        pattern, path = self.beside(self.top.levels).resolve(), path.resolve()
        if "**" not in pattern.parts:
            return path.match(str(pattern))
        return fnmatch(str(path), str(pattern).replace(f"**{os.sep}", "*"))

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


def read_checks(top: ScenarioFile, file: str, levels: Iterable[str]) -> Iterator[tuple[str, Check]]:
    finder = LevelFinder(levels if top.checks else ())
    for number, table in enumerate(top.checks, 1):
        where = f"{file}: checks[{number}]"
        check = _check(table, where)
        if len(fitting := finder.fitting(check.level)) == 1 and "*" not in check.level:
            check = check.model_copy(update={"level": fitting[0]})
        yield where, check


def _check(table: Any, where: str) -> Check:
    return validate(Check, fold_keys(table, where), lambda key: f"{where}.{key}")


def is_of_a_journey(check: Check) -> bool:
    return check.metric.partition(":")[0].strip().lower() == JOURNEY

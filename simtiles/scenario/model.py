"""A validated scenario."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import groupby
from typing import Any, TypeAlias

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.game import Declaration
from simtiles.core.settings import BaseRules, Bot, player_rules
from simtiles.core.text import fold_name
from simtiles.scenario.own_games import OwnGame, declared_game
from simtiles.scenario.players import PLAYERS, PlayersModel
from simtiles.scenario.plugins import Plugin, running
from simtiles.scenario.schema import BASE, MAIN, MAX_GAMES, STARS, Check
from simtiles.scenario.source import Source

KEYS = ("level", "variant", "bot")
SetupKey: TypeAlias = tuple[str, str, str]  # its names, in that order
_TIMES_THE_GAMES = 20


def _fields_of(instance: Any) -> dict[str, Any]:
    """What is pickled: no cached property, since a game's declaration is mostly functions."""
    return {each.name: getattr(instance, each.name) for each in fields(instance)}


@dataclass(frozen=True, eq=False)
class Setup:
    """One level under one variant, played by one bot."""

    game_name: str
    level: str
    variant: str
    bot: str
    kind: str
    rules: BaseRules
    settings: Bot
    plugin: Plugin | None = None
    columns: frozenset[str] | None = None  # the counters that a stored run has
    own: OwnGame | None = None  # unless the game is built in

    @property
    def declared(self) -> Declaration:
        """Without what follows from its rules."""
        return declared_game(self.game_name, self.own)

    @property
    def plugins(self) -> list[Plugin]:
        """All of a user's code that plays it."""
        return [*(self.own.plugins if self.own else ()), *([self.plugin] if self.plugin else ())]

    @cached_property
    def game(self) -> Declaration:
        return game_of([self])

    @cached_property
    def written_rules(self) -> Json:
        """Every rule, as a run stores it."""
        return self.rules.model_dump()

    def __getstate__(self) -> dict[str, Any]:
        """A worker has the classes of a user's rules only once it has loaded their game."""
        state = _fields_of(self)
        if self.own:
            state["rules"] = self.rules.model_dump(exclude_unset=True)
            state["settings"] = self.settings.model_dump(exclude_unset=True)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["own"]:
            game = declared_game(state["game_name"], state["own"])
            with running(state["own"].plugins):  # its rules may have validators
                state["rules"] = game.rules.model_validate(state["rules"])
            state["settings"] = game.bots.get(state["kind"], Bot).model_validate(state["settings"])
        vars(self).update(state)

    def with_own(self, own: OwnGame) -> "Setup":
        """A stored run's, with the code of its game."""
        setup = object.__new__(Setup)
        setup.__setstate__(self.__getstate__() | {"own": own})
        return setup

    @property
    def kernels(self) -> tuple[str, ...]:
        """Setups that are equal in this need the same compiled code."""
        return self.game_name, self.rules.kernels, self.kind, str(self.limit_to_win > 0)

    @property
    def lacks_code(self) -> bool:
        """A stored run names its plugins, but does not hold them."""
        lacks_bot = self.kind not in self.game.bots and not self.plugin
        return lacks_bot or bool(self.own and not self.own.plugin)

    @property
    def is_users(self) -> bool:
        """Whether playing it runs a user's code, which may crash or hang."""
        return bool(self.plugins)

    @property
    def can_win(self) -> bool:
        return "won" in self.game.ends and self.game.can_win(self.rules)

    @property
    def limit_to_win(self) -> int:
        """The move limit of a game that can be won; otherwise 0."""
        return self.game.move_limit(self.rules) if self.can_win else 0

    def plays_as(self, other: "Setup") -> bool:
        """Whether all that decides their games is the same, but for the scenario's own keys."""
        ours, theirs = (
            (s.kind, [p.fingerprint for p in s.plugins], s.written_rules, s.settings.model_dump())
            for s in (self, other)
        )
        return ours == theirs

    @property
    def rests_on(self) -> tuple["Setup", ...]:
        """The setups whose games give its figures."""
        return (self,)

    @property
    def key(self) -> SetupKey:
        return self.level, self.variant, self.bot

    @property
    def names(self) -> dict[str, str]:
        return dict(zip(KEYS, self.key, strict=True))

    def __str__(self) -> str:
        level = "" if self.level == MAIN else f"level {self.level}, "
        return f"{level}variant {self.variant}, bot {self.bot}"


@dataclass(frozen=True, eq=False, kw_only=True)
class PlayersSetup(Setup):
    """One level under one variant, for players. It is not played, but predicted from bots."""

    sources: tuple[Setup, ...]
    model: PlayersModel

    @classmethod
    def of(cls, sources: Sequence[Setup], model: PlayersModel) -> "PlayersSetup":
        first = sources[0]
        names = (first.game_name, first.level, first.variant, PLAYERS, PLAYERS)
        return cls(
            *names,
            first.rules,
            Bot(),
            None,
            first.columns,
            first.own,
            sources=tuple(sources),
            model=model,
        )

    @property
    def rests_on(self) -> tuple[Setup, ...]:
        return self.sources

    def plays_as(self, other: Setup) -> bool:
        return (
            isinstance(other, PlayersSetup)
            and self.model.checksum == other.model.checksum
            and all(map(Setup.plays_as, self.sources, other.sources))
        )


def bot_settings(setup: Setup) -> Json:
    if isinstance(setup, PlayersSetup):
        return {"kind": setup.kind, "model": setup.model.checksum}
    plugin = {"plugin": setup.plugin.fingerprint} if setup.plugin else {}
    return {"kind": setup.kind, **setup.settings.model_dump(), **plugin}


def bot_description(setup: Setup) -> Json:
    """Its settings, and the rules that describe the player."""
    rules = setup.rules
    return bot_settings(setup) | {key: getattr(rules, key) for key in player_rules(type(rules))}


def game_of(setups: Sequence[Setup]) -> Declaration:
    """The game's declaration, with all that follows from the rules of any of these setups."""
    game = setups[0].declared.under([setup.rules for setup in setups])
    return game if setups[0].columns is None else game.keeping(setups[0].columns)


@dataclass(frozen=True, eq=False)
class Scenario:
    game_name: str
    title: str
    games: int
    seed: int
    max_moves: int
    setups: tuple[Setup, ...]
    checks: tuple[Check, ...] = ()
    file: str | None = None
    # What it was made from, so that options can be applied to it later. Runs do not store this.
    source: Source | None = None
    skipped: Mapping[str, str] = field(default_factory=dict)  # bad levels, and why
    heat: bool = False  # it measures heat maps and extra moves
    players: PlayersModel | None = None
    offered_moves: int = 0  # with heat, each game says how many of these it would need to win
    max_games: int | None = None  # as it was written
    stars: tuple[float, ...] = STARS

    @cached_property
    def game(self) -> Declaration:
        return game_of(self.setups)

    def __getstate__(self) -> dict[str, Any]:
        return _fields_of(self)

    @property
    def most_games(self) -> int:
        """Where a setup whose checks or targets are undecided is given up."""
        return self.max_games or min(_TIMES_THE_GAMES * self.games, MAX_GAMES)

    @property
    def where(self) -> str:
        return self.file or "scenario"

    @cached_property
    def has_pages(self) -> bool:
        """Whether each level has a row in `levels.csv`, and a page in the report."""
        return self.heat or self.setups[0].level != MAIN or len(self.names("level")) > 1

    def names(self, key: str) -> list[str]:
        """The levels, variants or bots, in order."""
        return list(self._names[key])

    @cached_property
    def _names(self) -> dict[str, dict[str, None]]:
        return {key: dict.fromkeys(getattr(setup, key) for setup in self.setups) for key in KEYS}

    @cached_property
    def _groups(self) -> dict[tuple[str, str], tuple[Setup, ...]]:
        groups = groupby(self.setups, lambda setup: (setup.level, setup.variant))
        return {key: tuple(setups) for key, setups in groups}

    @cached_property
    def winnable(self) -> dict[tuple[str, str], tuple[Setup, ...]]:
        """Each bot's setup, for each level and variant that can be won."""
        return {key: setups for key, setups in self._groups.items() if setups[0].can_win}

    @cached_property
    def measured(self) -> tuple[Setup, ...]:
        """All that the tables have rows for: the setups, and with a model the players."""
        if not self.players:
            return self.setups
        measured: list[Setup] = []
        for key, setups in self._groups.items():
            measured += setups
            by_bot = {fold_name(setup.bot): setup for setup in setups}
            if key in self.winnable:
                sources = [by_bot[fold_name(name)] for name in self.players.bots]
                measured.append(PlayersSetup.of(sources, self.players))
        return tuple(measured)

    @cached_property
    def measured_bots(self) -> list[str]:
        return list(dict.fromkeys(setup.bot for setup in self.measured))

    @cached_property
    def by_key(self) -> Mapping[SetupKey, Setup]:
        return {setup.key: setup for setup in self.measured}

    @cached_property
    def by_level(self) -> Mapping[str, Sequence[Setup]]:
        """The measured setups, by their level's folded name."""
        groups = groupby(self.measured, lambda setup: setup.level)
        return {fold_name(level): list(setups) for level, setups in groups}

    def keeping(self, setups: Iterable[Setup]) -> "Scenario":
        """With only these, and what they rest on. Players stay only if they are among them."""
        kept = set(setups)
        needed = {played for setup in kept for played in setup.rests_on}
        played = tuple(setup for setup in self.setups if setup in needed)
        return replace(self, setups=played, players=self.players if needed != kept else None)

    def base_of(self, setup: Setup) -> Setup | None:
        return self.by_key.get((setup.level, BASE, setup.bot))


def source_of(scenario: Scenario) -> Source:
    if scenario.source is None:
        raise InputError("a stored run's scenario cannot be changed; load the scenario file")
    return scenario.source

"""The declared half of the game contract. Help and starter files follow from it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from simtiles.core.errors import InputError
from simtiles.core.measures import Measures, Spread, always
from simtiles.core.notation import Notation
from simtiles.core.presentation import Presentation
from simtiles.core.settings import BaseRules, Bot

if TYPE_CHECKING:
    from simtiles.core.batch import Batch
    from simtiles.core.editor import Drafter, Editor
    from simtiles.core.follower import Follower


RANDOM_BOT = "random"  # every game has it: it is the default bot, and makes all bots' mistakes


@dataclass(frozen=True)
class LevelFile:
    name: str  # without its folder or suffix
    text: str
    read_beside: Callable[[str], str | None]  # another file, by its path from this one's folder


@dataclass(frozen=True)
class LevelFormat:
    """How to read level files that do not hold our own keys."""

    # To one level's rules; or, for a file of several, to (first line, rules) for each.
    read: Callable[[LevelFile], dict[str, Any] | list[tuple[int, dict[str, Any]]]]
    defaults: Mapping[str, Any]  # what the format's own game plays with; [rules] overrides them
    assumed: bool = False  # it reads files that are not .toml or .json, if no format is named
    marks: tuple[str, ...] = ()  # words that all its files hold, by which `init --from` knows them
    # Further defaults, from a file of the game's settings that lies beside its levels.
    read_defaults: Callable[[LevelFile], Mapping[str, Any]] = lambda _: {}


@dataclass(frozen=True)
class Training:
    """A bot whose setting `weights` can be fitted by play."""

    kind: str
    shipped: Callable[[], Mapping[str, float]]  # its weights, where that setting gives none
    steps: Mapping[str, float]  # for each weight, a change that matters


@dataclass(frozen=True, eq=False, kw_only=True)
class Declaration(Measures, Presentation):
    """Its own fields are about its rules and bots."""

    name: str
    summary: str
    rules_version: int  # raised whenever the same scenario and seed would give other rows
    rules: type[BaseRules]
    bots: Mapping[str, type[Bot]]
    ends: Mapping[str, str]  # reason: meaning, but for `capped`, which every game has
    batch: "str | type[Batch]"  # "module:class", so that reading rules imports no kernel
    follower: str = ""  # likewise, what makes a batch follow a log; without one, no `verify`
    editor: str = ""  # likewise, its `Editor`; without one, no `suggest`
    drafter: str = ""  # likewise, its `Drafter`; without one, no `generate`
    has_moves: bool = True  # False for an engine that only plays whole games
    # Rules to switch off while a deal is written down, since they would act on it again.
    after_the_deal: Mapping[str, Any] = field(default_factory=dict)
    usual_bot: str = "greedy"  # the one that a starter file plays beside the random bot
    training: Training | None = None
    can_win: Callable[[Any], bool] = always
    # The column with the least move limit under which a game would have gone the same way.
    needed_limit: Callable[[Any], str] = lambda _: "moves"
    # What is legal in some rules, but probably a mistake.
    concerns: Callable[[Any], list[str]] = lambda _: []
    # Why these rules cannot meet a goal, and why a dotted key can have no effect under them.
    out_of_reach: Callable[[Any], list[str]] = lambda _: []
    why_idle: Callable[[Any, str], str | None] = lambda *_: None
    level_formats: Mapping[str, LevelFormat] = field(default_factory=dict)
    notation: Notation = field(default_factory=Notation)
    # Named things that these rules can use, by kind, for `describe` and the schema.
    catalog: Callable[[Sequence[Any]], Mapping[str, Mapping[str, Any]]] = lambda _: {}
    # This declaration with the counters, metrics and charts that follow from these rules.
    specialize: Callable[[Sequence[Any]], "Declaration"] | None = None

    def __post_init__(self) -> None:
        if missing := sorted({self.default_bot, self.usual_bot} - self.bots.keys()):
            raise TypeError(f"the game {self.name} must declare a bot named {missing[0]}")

    @property
    def default_bot(self) -> str:
        return RANDOM_BOT if self.has_moves else self.usual_bot

    def move_limit(self, rules: BaseRules) -> int:
        """0 for none. A rule of this name ends a game after so many moves, unseen by its bots."""
        return int(getattr(rules, "move_limit", 0))

    def under(self, rules: Sequence[Any]) -> "Declaration":
        return self.specialize(rules) if self.specialize else self

    def keeping(self, columns: Collection[str]) -> "Declaration":
        """For a stored run, which lacks any counter that is newer than it."""
        lost = {counter.name for counter in self.counters}.difference(columns)
        if not lost:
            return self
        return replace(
            self,
            counters=tuple(counter for counter in self.counters if counter.name not in lost),
            derived=tuple(
                d for d in self.derived if lost.isdisjoint(re.findall(r"\w+", d.expression))
            ),
            charts=tuple(
                c for c in self.charts if not (isinstance(c, Spread) and c.column in lost)
            ),
        )

    @cached_property
    def end_names(self) -> tuple[str, ...]:
        """Indexed by the record's `end`."""
        shared = ("", "won", "moves", "capped")
        return (*shared, *(reason for reason in self.ends if reason not in shared))

    def batch_type(self) -> "type[Batch]":
        is_named = isinstance(self.batch, str)
        return cast("type[Batch]", _imported(str(self.batch)) if is_named else self.batch)

    def follower_type(self) -> "type[Follower[Any]]":
        if not self.follower:
            raise InputError(f"{self.name} has no logs to verify or export; choose another game")
        return cast("type[Follower[Any]]", _imported(self.follower))

    def editor_type(self) -> "type[Editor]":
        if not self.editor:
            raise InputError(f"{self.name} declares no edits; use `simtiles tune` on its numbers")
        return cast("type[Editor]", _imported(self.editor))

    def drafter_type(self) -> "type[Drafter]":
        if not self.drafter:
            raise InputError(f"levels of {self.name} cannot be generated; those of match3 can")
        return cast("type[Drafter]", _imported(self.drafter))


def _imported(name: str) -> object:
    module, attribute = name.split(":")
    return getattr(import_module(module), attribute)

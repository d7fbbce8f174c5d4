"""The declared half of the game contract. Tables, charts, help and starter files follow from it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, cast

from simtiles.core.diagnosis import Diagnosis
from simtiles.core.errors import InputError
from simtiles.core.scene import Painter
from simtiles.core.settings import Bot, Rules

if TYPE_CHECKING:
    from simtiles.core.batch import Batch
    from simtiles.core.editing import Drafter, Editor
    from simtiles.core.follower import Follower


RANDOM_BOT = "random"  # every game has it: it is the default bot, and makes all bots' mistakes


def always(_: Any) -> bool:
    return True


@dataclass(frozen=True)
class Measure:
    """A figure as a reader meets it."""

    name: str
    label: str
    unit: str
    meaning: str


@dataclass(frozen=True)
class Counter(Measure):
    """A per-game column: a whole number in the record's field of that name, never negative."""

    per_move: bool = False
    scale: int = 1  # the record holds the value times this
    flag: bool = False  # only ever 0 or 1, so its mean is a share
    # Which way it could still have gone in a game that was capped.
    trend: Literal["rises", "fixed", "varies"] = "rises"
    applies: Callable[[Any], bool] = always  # given the rules


@dataclass(frozen=True)
class Derived(Measure):
    """A metric expression with a name, taken over all games or only those won or lost."""

    expression: str
    among: Literal["all", "won", "lost"] = "all"
    applies: Callable[[Any], bool] = always


@dataclass(frozen=True)
class Gauge(Measure):
    """What runs out. The record's `gauge` holds it times `scale`."""

    scale: int = 1
    levels: int = 0  # if it takes only the values 0 to this, and they are few enough to stack


@dataclass(frozen=True)
class Bars:
    """A chart of some metrics with one unit, side by side."""

    name: str
    title: str
    caption: str
    metrics: tuple[str, ...]


@dataclass(frozen=True)
class Spread:
    """A chart of how one per-game column is distributed."""

    name: str
    title: str
    column: str
    among: Literal["all", "won", "lost"] = "all"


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
    # Further defaults, from a file of the game's settings that lies beside its levels.
    read_defaults: Callable[[LevelFile], Mapping[str, Any]] = lambda _: {}


@dataclass(frozen=True)
class Training:
    """A bot whose setting `weights` can be fitted by play."""

    kind: str
    shipped: Callable[[], Mapping[str, float]]  # its weights, where that setting gives none
    steps: Mapping[str, float]  # for each weight, a change that matters


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    summary: str
    rules_version: int  # raised whenever the same scenario and seed would give other rows
    rules: type[Rules]
    bots: Mapping[str, type[Bot]]
    ends: Mapping[str, str]  # reason: meaning, but for `capped`, which every game has
    counters: tuple[Counter, ...]
    combo: Measure
    gauge: Callable[[Any], Gauge | None]  # given the rules
    headline: tuple[str, ...]  # the metrics of the one-screen summary
    charts: tuple[Bars | Spread, ...]
    move_example: str
    painter: Callable[[Any], Painter]  # given the rules
    # The board that a move's first round acts on, given the one before and the trace's move.
    first_round_board: Callable[[list[list[str]], Mapping[str, Any]], list[list[str]]]
    batch: str  # "module:class", named so that reading a scenario does not import the kernels
    follower: str = ""  # likewise, what makes a batch follow a log; without one, no `verify`
    editor: str = ""  # likewise, its `Editor`; without one, no `suggest`
    drafter: str = ""  # likewise, its `Drafter`; without one, no `generate`
    has_moves: bool = True  # False for an engine that only plays whole games
    # Rules to switch off while a deal is written down, since they would act on it again.
    after_the_deal: Mapping[str, Any] = field(default_factory=dict)
    usual_bot: str = "greedy"  # the one that a starter file plays beside the random bot
    training: Training | None = None
    staggered: bool = False  # a hexagonal grid, whose short rows are centered
    can_win: Callable[[Any], bool] = always
    derived: tuple[Derived, ...] = ()
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    # What fills and drains the gauge, in words. Given the rules, and any rate in 100 moves as text.
    gauge_story: Callable[[Any, Callable[[str], str]], str] | None = None
    # Warnings for the report. Given the rules: {metric: (least, most, what beyond them means)}.
    usual: Callable[[Any], Mapping[str, tuple[float, float, str]]] = lambda _: {}
    # The per-game columns that these rules make the same in every game.
    fixed: Callable[[Any], Collection[str]] = lambda _: ()
    # The column with the least move limit under which a game would have gone the same way.
    needed_limit: Callable[[Any], str] = lambda _: "moves"
    # What is legal in some rules, but probably a mistake.
    concerns: Callable[[Any], list[str]] = lambda _: []
    # Why these rules cannot meet a goal, and why a dotted key can have no effect under them.
    out_of_reach: Callable[[Any], list[str]] = lambda _: []
    why_idle: Callable[[Any, str], str | None] = lambda *_: None
    level_formats: Mapping[str, LevelFormat] = field(default_factory=dict)
    grids: tuple[str, ...] = ("board",)  # the keys of a trace that hold a position
    removals: tuple[str, ...] = ("cleared",)  # the keys of a round that list cells that it emptied
    # The keys of a round that list a `cell` and an `element`. The first one's cells are marked.
    element_events: tuple[str, ...] = ()
    # Given a trace's move: whether what changed after its last round was the doing of elements,
    # and how many of each thing a win still needs.
    may_have_acted: Callable[[Mapping[str, Any]], bool] = lambda _: False
    still_needed: Callable[[Mapping[str, Any]], Mapping[str, int]] = lambda _: {}
    tile_name: Callable[[str], str] = str  # in words, for a tile that a round made
    cell_notation: str = ""  # how a cell of several layers reads as text
    # The position that some rules declare, before any deal. Without it, one is dealt to show.
    sketch: Callable[[Any], Mapping[str, Any]] | None = None
    # Named things that these rules can use, by kind, for `describe` and the schema.
    catalog: Callable[[Sequence[Any]], Mapping[str, Mapping[str, Any]]] = lambda _: {}
    # Other names that metrics, columns and curves answer to. Stored runs may have them.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # What stored runs of format 1 leave unsaid: the counters that they have, if not all of
    # today's; and the rules that they were played under, where a default has changed since.
    format_1_counters: tuple[str, ...] = ()
    format_1_rules: Mapping[str, Any] = field(default_factory=dict)
    # This declaration with the counters, metrics and charts that follow from these rules.
    specialize: Callable[[Sequence[Any]], "Game"] | None = None

    def __post_init__(self) -> None:
        if missing := sorted({RANDOM_BOT, self.usual_bot} - self.bots.keys()):
            raise TypeError(f"the game {self.name} must declare a bot named {missing[0]}")

    def move_limit(self, rules: Rules) -> int:
        """0 for none. A rule of this name ends a game after so many moves, unseen by its bots."""
        return int(getattr(rules, "move_limit", 0))

    def under(self, rules: Sequence[Any]) -> "Game":
        return self.specialize(rules) if self.specialize else self

    def keeping(self, columns: Collection[str]) -> "Game":
        """For a stored run, which lacks any counter that is newer than it."""
        stored = {self.aliases.get(name, name) for name in columns}
        lost = {counter.name for counter in self.counters} - stored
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
        return cast("type[Batch]", _imported(self.batch))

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

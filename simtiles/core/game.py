"""The declared half of the game contract. Tables, charts, help and starter files follow from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from simtiles.core.settings import Bot, Rules

if TYPE_CHECKING:
    from simtiles.core.batch import Batch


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
class Look:
    """How to draw one token of a board."""

    color: int | None = None  # picks a color and a shape; None is gray
    mark: str = ""  # written on top
    solid: bool = True  # False leaves the background showing


@dataclass(frozen=True)
class LevelFormat:
    """How to read level files that are not TOML."""

    read: Callable[[str], list[tuple[int, dict[str, Any]]]]  # to (first line, rules) for each level
    defaults: Mapping[str, Any]  # what the format's own game plays with; [rules] overrides them


@dataclass(frozen=True)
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
    look: Callable[[str], Look]
    # The board that a move's first round acts on, given the one before and the trace's move.
    first_round_board: Callable[[list[list[str]], Mapping[str, Any]], list[list[str]]]
    batch: str  # "module:class", named so that reading a scenario does not import numba
    staggered: bool = False  # a hexagonal grid, whose short rows are centered
    can_win: Callable[[Any], bool] = always
    derived: tuple[Derived, ...] = ()
    # Warnings for the report. Given the rules: {metric: (least, most, what beyond them means)}.
    usual: Callable[[Any], Mapping[str, tuple[float, float, str]]] = lambda _: {}
    level_format: LevelFormat | None = None

    @cached_property
    def end_names(self) -> tuple[str, ...]:
        """Indexed by the record's `end`."""
        shared = ("", "won", "moves", "capped")
        return (*shared, *(reason for reason in self.ends if reason not in shared))

    def batch_type(self) -> "type[Batch]":
        module, name = self.batch.split(":")
        found: type[Batch] = getattr(import_module(module), name)
        return found

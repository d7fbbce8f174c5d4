"""What a game measures. Tables and charts follow from it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from simtiles.core.diagnosis import Diagnosis

Among = Literal["all", "won", "lost"]  # the games that a figure is taken over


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
    # Baselines know games by their digest, so a counter that is new to a rules version stays out.
    in_digest: bool = True


def counter(label: str, unit: str, meaning: str, **details: Any) -> Any:
    """A field of a `Counters` class, which gives it its name. `details` are as in `Counter`."""
    return Counter("", label, unit, meaning, **details)


def rate(label: str, unit: str, meaning: str, **details: Any) -> Any:
    """A counter that is also given per move."""
    return counter(label, unit, meaning, per_move=True, **details)


class Counters:
    """A game's counters, as `merges: int = counter(...)`. Its record has this among its bases."""

    @classmethod
    def declared(cls) -> tuple[Counter, ...]:
        fields = vars(cls).items()
        return tuple(replace(each, name=name) for name, each in fields if isinstance(each, Counter))


@dataclass(frozen=True)
class Derived(Measure):
    """A metric expression with a name, taken over all games or only those won or lost."""

    expression: str
    among: Among = "all"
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
    among: Among = "all"


@dataclass(frozen=True, eq=False, kw_only=True)
class Measures:
    counters: tuple[Counter, ...]
    combo: Measure
    gauge: Callable[[Any], Gauge | None]  # given the rules
    headline: tuple[str, ...]  # the metrics of the one-screen summary
    charts: tuple[Bars | Spread, ...]
    derived: tuple[Derived, ...] = ()
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    has_combos: bool = True
    # What fills and drains the gauge, in words. Given the rules, and any rate in 100 moves as text.
    gauge_story: Callable[[Any, Callable[[str], str]], str] | None = None
    # Warnings for the report. Given the rules: {metric: (least, most, what beyond them means)}.
    usual: Callable[[Any], Mapping[str, tuple[float, float, str]]] = lambda _: {}
    # The per-game columns that these rules make the same in every game.
    fixed: Callable[[Any], Collection[str]] = lambda _: ()

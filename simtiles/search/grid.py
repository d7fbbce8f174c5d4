"""--vary: the axes of a sweep or a search, and the variants at their points."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice, product
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.core.settings import plain
from simtiles.scenario.derived import with_variants
from simtiles.scenario.layers import Layer, nest, rule_of
from simtiles.scenario.model import Scenario, Setup, source_of
from simtiles.scenario.schema import BASE, MAIN
from simtiles.scenario.values import NUMBER, read_value, split_assignment, split_list, write_value

_MAX_VALUES, _MAX_AXES = 100_000, 20
Vary: TypeAlias = Sequence[str] | Mapping[str, Iterable[Any]]
Point = tuple[int, ...]  # a place on each axis


@dataclass(frozen=True)
class Axis:
    key: str
    values: list[Any]


def show_value(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else write_value(value)


class ParameterGrid:
    """Points are laid over base, or over the one variant that --variant names."""

    def __init__(self, vary: Vary, scenario: Scenario) -> None:
        if not vary:
            raise InputError("--vary: give at least one, like --vary colors=4..7")
        if not isinstance(vary, str) and len(vary) > _MAX_AXES:
            raise InputError(f"--vary: {len(vary)} keys are over the limit of {_MAX_AXES}")
        source = source_of(scenario)
        if isinstance(vary, Mapping):
            vary = [f"{key}={_as_typed(values)}" for key, values in vary.items()]
        self.typed = [vary] if isinstance(vary, str) else list(vary)
        self.axes = list(map(_axis, self.typed))
        self.sizes = [len(axis.values) for axis in self.axes]
        keys = [axis.key for axis in self.axes]
        for key in keys:
            if keys.count(key) > 1 or key in map(str.lower, source.overrides):
                raise InputError(f"--vary {key}: it is varied twice, or also --set; give it once")
        named = scenario.names("variant") if source.only.get("variant") else [BASE]
        if len(named) > 1:
            raise InputError("--variant: give at most one, as the rules to start from")
        self.start: Layer = source.variants[named[0]]

    def refuse_idle(self, scenario: Scenario, say: Callable[[str], None]) -> None:
        """Refuse an axis that can change nothing, or that asks for a goal which is out of reach."""
        bots = scenario.names("bot")
        start = with_variants(scenario, {BASE: self.start}, bot=bots[:1]).setups
        tried: list[Setup] = []
        for number, axis in enumerate(self.axes):
            own = [bot for bot in bots if axis.key in source_of(scenario).bots[bot].rules]
            for bot in own:
                kept = f"The bot {bot} keeps its own {axis.key}; "
                kept += f"to vary that, use bots.{bot}.{axis.key}."
                if own == bots:
                    raise InputError(f"--vary {axis.key}: {kept}")
                say(kept)
            layers = self.variants(self.along(number, _ends(axis)))
            varied = [with_variants(scenario, {n: layers[n]}, bot=bots[:1]).setups for n in layers]
            tried += chain(*varied)
            if rule_of(axis.key).startswith("goals"):
                for setups in varied:
                    _refuse_out_of_reach(start, setups)
        for axis in self.axes:
            if why := why_idle(tried, axis.key):
                raise InputError(f"--vary {axis.key} would change no game: {why}")

    def points(self) -> list[Point]:
        return list(product(*map(range, self.sizes)))

    def along(self, axis: int, places: Iterable[int]) -> list[Point]:
        """The points at these places of one axis, and at the first of each other."""
        return [tuple(place * (n == axis) for n in range(len(self.axes))) for place in places]

    def variants(self, points: Iterable[Point] = ()) -> dict[str, Layer]:
        """Those at these points, or at all."""
        return {self.name(p): self.layer(self.values(p)) for p in points or self.points()}

    def values(self, point: Point) -> dict[str, Any]:
        return {axis.key: axis.values[place] for axis, place in zip(self.axes, point, strict=True)}

    def name(self, point: Point) -> str:
        return " ".join(f"{key}={show_value(value)}" for key, value in self.values(point).items())

    def layer(self, values: Mapping[str, Any]) -> Layer:
        return self.start.under(Layer.of(nest(values), "--vary "))


def why_idle(setups: Sequence[Setup], key: str) -> str | None:
    """Why a dotted key can have no effect on any of these setups, if it cannot."""
    game, first = setups[0].declared, None
    for setup in setups:
        if not (why := game.why_idle(setup.rules, rule_of(key))):
            return None
        first = first or why
    return first


def _ends(axis: Axis) -> list[int]:
    """The places of its extreme values, or of a few where it has no order."""
    places = range(len(axis.values))
    if all(type(value) in (int, float) for value in axis.values):
        return [end(places, key=axis.values.__getitem__) for end in (min, max)]
    return list(places[:_MAX_AXES])


def _refuse_out_of_reach(start: Sequence[Setup], varied: Sequence[Setup]) -> None:
    game = start[0].declared
    for before, after in zip(start, varied, strict=True):
        for problem in game.out_of_reach(after.rules):
            if problem not in game.out_of_reach(before.rules):
                where = "" if after.level == MAIN else f" on level {after.level}"
                raise InputError(f"--vary: with {after.variant}{where}, {problem}")


def _as_typed(values: Iterable[Any]) -> str:
    if isinstance(values, str):
        return values
    return ",".join(write_value(plain(value)) for value in islice(values, _MAX_VALUES + 1))


def _axis(text: str) -> Axis:
    key, listed = split_assignment(text, "--vary", "colors=4..7")
    values: list[Any] = []
    for item in split_list(listed):
        span = re.fullmatch(rf"\s*({NUMBER})\s*\.\.\s*({NUMBER})\s*(?::\s*({NUMBER})\s*)?", item)
        if re.fullmatch(r"\s*[0-9]+\s*-\s*[0-9]+\s*", item):
            raise InputError(f"--vary {text[:60]}: write a range with two dots, like 4..7")
        values += _range(span, text[:60]) if span else [read_value(item)]
        if len(values) > _MAX_VALUES:
            raise InputError(f"--vary {text[:60]}: it is over the limit of {_MAX_VALUES:,} values")
    if not values:
        raise InputError(f"--vary {text[:60]}: it has no values; write 4..7, 0..0.5:0.1 or 1,2")
    return Axis(key.lower(), list({repr(value): value for value in values}.values()))


def _range(span: re.Match[str], text: str) -> list[Any]:
    first, last, step = (Decimal((part or "1").replace("_", "")) for part in span.groups())
    whole = all(re.fullmatch(r"[-+0-9_]+", part or "1") for part in span.groups())
    if not whole and span[3] is None:
        raise InputError(f"--vary {text}: a range of fractions needs a step, like 0..0.5:0.1")
    if step <= 0 or last < first:
        raise InputError(f"--vary {text}: a range runs upward, by a step above 0")
    count = int((last - first) / step) + 1
    if count > _MAX_VALUES:
        raise InputError(
            f"--vary {text}: {count:,} values are over the limit of {_MAX_VALUES:,}; widen the step"
        )
    return [(int if whole else float)(first + place * step) for place in range(count)]

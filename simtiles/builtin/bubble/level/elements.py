"""Elements and their properties. Kernels get each cause and each switch as a mask of cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from simtiles.builtin.common.catalog import BaseCatalog
from simtiles.builtin.common.elements import (
    Inheriting,
    defaults_of,
    layers_property,
    property_of,
    score_property,
    tint_property,
    worth_property,
)
from simtiles.builtin.common.words import table_of, word, words_of
from simtiles.core.errors import RuleError
from simtiles.core.settings import setting

MAX_RADIUS = 9
Slot = Literal["piece", "rider"]
Cause = Literal["touch", "match", "blast", "neighbor"]
Blast = Literal["ring", "row", "color"]
SLOTS: tuple[Slot, ...] = get_args(Slot)
BLASTS: tuple[Blast | None, ...] = (None, *get_args(Blast))


@dataclass(frozen=True)
class Effects:
    blast: Blast | None = word(None, "the cells around it, its row, or the shot's color")
    radius: int = word(1, "the steps that a ring reaches", least=1, most=MAX_RADIUS)
    place: Literal["popped"] | None = word(None, "a bubble like one that popped beside it")


class BreakTable(table_of(Effects)):  # type: ignore[misc]
    """What an element does when it breaks."""


@dataclass(frozen=True)
class Element:
    name: str
    slot: Slot
    layers: int = layers_property(SLOTS)
    hit_by: tuple[Cause, ...] = property_of(SLOTS, (), "what takes a layer", typed=list[Cause])
    shields: bool = property_of(["rider"], False, "its bubble matches, but does not pop")
    hides: bool = property_of(["rider"], False, "bots do not see its bubble's color")
    anchors: bool = property_of(["piece"], False, "what is connected to it does not drop")
    takes_shot: bool = property_of(SLOTS, False, "a shot that lands beside it vanishes")
    on_break: Effects = property_of(
        SLOTS, None, "when it loses its last layer, or its bubble pops", typed=BreakTable
    )
    score: int = score_property(SLOTS)
    worth: float | None = worth_property(SLOTS)
    tint: str = tint_property(SLOTS)

    def __hash__(self) -> int:
        return hash(self.name)  # much quicker than that of every field


SWITCHES = [each.name for each in words_of(Element) if each.type is bool]


class _Origin(Inheriting):
    slot: Slot | None = setting(None, "a piece fills a cell, and a rider is on a bubble")


class ElementTable(table_of(Element, _Origin)):  # type: ignore[misc]
    """An element. What is left out comes from `like`, or from the built-in one."""


class Catalog(BaseCatalog[Element]):
    TABLE, DEFAULTS, TAKEN = ElementTable, defaults_of(Element, SLOTS), "top"

    def make(self, name: str, slot: Any, values: dict[str, Any], own: Mapping[str, Any]) -> Element:
        values["on_break"] = Effects(**values["on_break"] or {})
        element = Element(name, slot, **values)
        for key, problem in _contradictions(element, own):
            raise RuleError(f"elements.{name}.{key}", problem)
        return element


def _contradictions(element: Element, own: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if element.takes_shot and "touch" not in element.hit_by:
        yield "takes_shot", 'it would take shots for ever; add "touch" to hit_by'
    if element.slot == "piece" and "match" in element.hit_by:
        yield "hit_by", 'a piece is in no group, so "match" never hits it; use "neighbor"'
    if element.slot == "rider" and element.on_break.place:
        yield "on_break.place", "only a piece leaves a cell to fill; remove this"
    if "radius" in own.get("on_break", {}) and element.on_break.blast != "ring":
        yield "on_break.radius", 'only blast = "ring" has one; remove this'

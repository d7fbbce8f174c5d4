"""Elements and their properties.

A property that is a switch or a whole number reaches kernels as `element.NAME`. A switch is also
the set `level.having.NAME`, and the set `level.lacking.NAME`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from simtiles.builtin.common.elements import (
    Inheriting,
    defaults_of,
    layers_property,
    property_of,
    score_property,
    tint_property,
    worth_property,
)
from simtiles.builtin.common.goals import LETTERS, Letter
from simtiles.builtin.common.words import table_of, words_of
from simtiles.builtin.match3.level.effects import OCCASIONS, Effects, Trigger, TriggerTables
from simtiles.core.errors import RuleError
from simtiles.core.settings import setting

Slot = Literal["buried", "floor", "piece", "rider", "cover"]  # from the bottom
Cause = Literal[
    "match", "neighbor", "blast", "splash", "rainbow_splash", "swap", "collect", "removal"
]
SLOTS: tuple[Slot, ...] = get_args(Slot)
CAUSES: tuple[Cause, ...] = get_args(Cause)
_ABOVE_GROUND = SLOTS[1:]


def _letter(color: Any) -> Any:
    if color not in (*LETTERS, "any"):
        raise ValueError('give a letter from a to h, or "any"; any letter may stand for it')
    return color


def _property(default: Any, meaning: str, slots: Any = _ABOVE_GROUND, **about: Any) -> Any:
    return property_of(slots, default, meaning, **about)


def _trigger(meaning: str, slots: Any = _ABOVE_GROUND) -> Any:
    return _property(None, meaning, slots, typed=TriggerTables)


@dataclass(frozen=True)
class Element:
    name: str
    slot: Slot
    layers: int = layers_property(_ABOVE_GROUND)
    hit_by: tuple[Cause, ...] = _property(
        (),
        "what takes a layer; [] is unbreakable",
        dict.fromkeys(_ABOVE_GROUND, ("match", "blast")) | {"piece": ("neighbor", "blast")},
        typed=list[Cause],
    )
    color: str = _property(
        "any",
        "only matches, splashes and collected tiles of this color count",
        typed=Annotated[Literal[Letter, "any"], BeforeValidator(_letter)],
    )
    needs: tuple[str, ...] = _property(
        (),
        "a layer for each of these colors, which a match of it takes",
        ["piece"],
        typed=list[Letter],
    )
    shields: bool = _property(
        False, "nothing beneath it is hit", {"piece": True, "rider": False, "cover": True}
    )
    falls: bool = _property(
        True,
        "whether it, or the piece that it is on, falls",
        {"piece": False, "rider": True, "cover": False},
    )
    swaps: bool = _property(
        True,
        "whether it, or the piece that it is on, swaps",
        {"piece": False, "rider": True, "cover": False},
    )
    hides: bool = _property(False, "the tile beneath has no color", ["rider", "cover"])
    stops_lines: bool = _property(False, "a line's blast goes no further", ["piece"])
    exits: bool = _property(False, "it leaves the board at an exit", ["piece"])
    score: int = score_property(SLOTS)
    fuse: bool = _property(False, "its number is moves, and the game is lost at 0", ["rider"])
    endless: bool = _property(
        False, "it never runs out; each hit counts as one broken", ["floor", "piece"]
    )
    renews: bool = _property(False, "when it breaks it stays, with all its layers again")
    size: tuple[int, ...] = _property(
        (1, 1),
        "its [rows, columns]",
        ["buried", "piece"],
        typed=list[Annotated[int, Field(ge=1, le=16)]],
    )
    paints: bool = _property(False, "matches and specials on it spread it", ["floor"])
    paints_under: bool = _property(False, "it also spreads to cells that are shielded", ["floor"])
    spares_floor: bool = _property(False, "the floor beneath it is not hit", ["cover"])
    hits_floor: bool = _property(False, "what hits it also hits an unshielded floor", ["piece"])
    calm_after_blast: bool = _property(False, "only a match beside it stops on_calm, not a blast")
    on_hit: Trigger | None = _trigger("when it loses a layer")
    on_break: Trigger | None = _trigger("when it loses its last, or goes with its tile", SLOTS)
    on_move: Trigger | None = _trigger("after a move, for each that is not shielded")
    on_calm: Trigger | None = _trigger("once, after a move in which none lost a layer")
    on_expire: Trigger | None = _trigger("when a fuse runs out, in place of losing", ["rider"])
    worth: float | None = worth_property(SLOTS)
    tint: str = tint_property(SLOTS)

    def __hash__(self) -> int:
        return hash(self.name)  # much quicker than that of every field

    @property
    def is_large(self) -> bool:
        return self.size != (1, 1)

    @property
    def goes_in_one_hit(self) -> bool:
        """Whether one hit counts it as broken, whatever its layers."""
        return self.endless or self.fuse or (self.slot == "rider" and not self.shields)

    @property
    def triggers(self) -> dict[str, Trigger]:
        return {when: trigger for when in OCCASIONS if (trigger := getattr(self, when))}

    @property
    def effects(self) -> Iterator[Effects]:
        """The tables of all its triggers."""
        return (table for trigger in self.triggers.values() for table in trigger)


PROPERTIES = {each.name: each for each in words_of(Element)}
SWITCHES = [name for name, each in PROPERTIES.items() if each.type is bool]
NUMBERS = [name for name, each in PROPERTIES.items() if each.type is int]
DEFAULTS = defaults_of(Element, SLOTS)


class _Origin(Inheriting):
    slot: Slot | None = setting(None, "where in a cell it lies")


class ElementTable(table_of(Element, _Origin)):  # type: ignore[misc]
    """An element. What is left out comes from `like`, or from the built-in one, or its slot."""


def refuse_contradictions(element: Element) -> None:
    for key, problem in _contradictions(element):
        raise RuleError(f"elements.{element.name}.{key}", problem)


def _contradictions(element: Element) -> Iterator[tuple[str, str]]:
    lies_on_tile = element.slot in ("rider", "cover")
    any_match = "match" in element.hit_by and element.color == "any"
    if lies_on_tile and element.shields and not element.hides:
        standing = "a match beneath it could stand for ever"
        if not any_match:
            remedy = 'add "match" to hit_by with no `color`, or set hides = true or shields = false'
            yield "shields", f"{standing}; {remedy}"
        if element.renews:
            yield "renews", f"{standing}; set hides = true or shields = false"
    if len(element.size) != 2:
        yield "size", "give its rows and columns, like [2, 2]"
    moves = element.falls or element.swaps or element.exits
    if element.is_large and element.slot == "piece" and moves:
        yield "size", "a piece of several cells cannot fall, swap or exit; turn those off"
    if element.is_large and any(table.move for table in element.effects):
        yield "on_move.move", "a piece of several cells cannot move; remove this"
    if "swap" in element.hit_by and not (element.slot == "piece" and element.swaps):
        yield "hit_by", 'only a piece with swaps = true can be hit by "swap"'
    if "removal" in element.hit_by and element.slot == "piece":
        yield "hit_by", 'a piece has no tile in its cell, so "removal" never hits it; remove that'
    if element.needs and (element.endless or "collect" in element.hit_by):
        yield "needs", 'it cannot also be endless, or be hit by "collect"; remove one'
    if element.renews and (element.endless or element.fuse):
        yield "renews", "what is endless, or a fuse, never loses its last layer; remove one"
    if element.on_expire and not element.fuse:
        yield "on_expire", "only a fuse runs out; set fuse = true"

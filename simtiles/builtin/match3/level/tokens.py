"""Tokens: what one cell of a grid, or a spawn rule, puts on the board."""

import re
from dataclasses import dataclass, replace

from simtiles.builtin.common.elements import read_layers
from simtiles.builtin.match3.level.catalog import Catalog
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.specials import COLORED_MARKS, MARKS, RAINBOW_MARK
from simtiles.builtin.match3.level.vocabulary import long_name, short_name
from simtiles.core.errors import RuleError

BOARD_TOKENS = (
    f"a to h, {' '.join('a' + mark for mark in COLORED_MARKS)} for specials, @ a rainbow, "
    ". any tile, # a hole, X2 a crate, an element such as rock3, a+ice for a rider, "
    "_ an empty cell, ~ a gap"
)
ON_A_COLOR, ANY_MARK = (f"[{re.escape(''.join(marks))}]" for marks in (COLORED_MARKS, MARKS))
_TILE = re.compile(rf"(?:([a-h.])({ON_A_COLOR}?)|({ANY_MARK}))(?:\+(.*))?")
_ELEMENT = re.compile(r"([a-z_]+)(?:([0-9]{0,9})|=([a-h]+))")
WANTED = "?"
_GRIDS = {
    "buried": "put it in the `buried` grid, or in `bury`",
    "floor": "put it in the `floor` grid",
    "cover": "put it in the `cover` grid",
    "piece": "give it a cell of `board`",
    "rider": "write it after a tile of `board`, like .+{name}",
}


@dataclass(frozen=True)
class Token:
    tile: bool = False
    color: str = ""  # a tile without one gets it when it is dealt
    special: str = ""  # its mark
    element: Element | None = None
    layers: int = 0
    needs: str = ""  # the colors that are left, for an element that has `needs`
    wanted: bool = False  # a tile of a color or a kind that a goal needs when it is put

    @property
    def kind(self) -> str | None:
        """The name of its special."""
        return MARKS[self.special].name if self.special else None

    @property
    def occupies(self) -> bool:
        """Whether it is a piece, and so fills its cell."""
        return self.tile or (self.element is not None and self.element.slot == "piece")


def read_in_grid(text: str, grid: str, catalog: Catalog, where: str = "") -> Token:
    """As a cell of one of the four grids. `where` starts any message."""
    if grid == "board":
        return read_piece(text.lower(), catalog, grid, where)
    return read_element(text, grid, catalog, grid, where)


def read_played(text: str, grid: str, catalog: Catalog) -> Token:
    """As a trace has it. No level can start with a fuse at 0, but a game can end with one."""
    if re.search("[a-z_]0$", text):
        return replace(read_in_grid(text[:-1] + "1", grid, catalog), layers=0)
    return read_in_grid(text, grid, catalog)


def read_piece(text: str, catalog: Catalog, key: str, where: str = "") -> Token:
    """A tile, with or without a rider, or a piece."""
    if not (found := _TILE.fullmatch(text)):
        if not _ELEMENT.fullmatch(text):
            raise RuleError(key, f"{where}{text[:20]!r} is no token; use {BOARD_TOKENS}")
        return read_element(text, "piece", catalog, key, where)
    color, special = (found[1] or "").strip("."), found[2] or found[3] or ""
    colorless = special == RAINBOW_MARK or (special and not catalog.special_colors)
    if found[4] is None:
        return Token(True, "" if colorless else color, special)
    if colorless:
        raise RuleError(key, f"{where}a rider needs a tile with a color; take it off the special")
    rider = read_element(found[4], "rider", catalog, key, where)
    return Token(True, color, special, rider.element, rider.layers)


def read_element(text: str, slot: str, catalog: Catalog, key: str, where: str = "") -> Token:
    if not (found := _ELEMENT.fullmatch(text)):
        raise RuleError(key, f"{where}{text[:20]!r} is no element; write its name, then any layers")
    element = catalog.find(long_name(found[1]), key, where)
    if element.slot != slot:
        remedy = _GRIDS[element.slot].format(name=element.name)
        raise RuleError(
            key, f"{where}{element.name} is {_a(element.slot)}, not {_a(slot)}; {remedy}"
        )
    if element.needs or found[3]:
        return _needing(element, text, found[3] or "", key, where)
    if slot == "buried" and int(found[2] or 1) != 1:
        raise RuleError(key, f"{where}what is buried has one layer; write {element.name}")
    return Token(element=element, layers=read_layers(found[2], element.layers, text, key, where))


def _needing(element: Element, text: str, colors: str, key: str, where: str) -> Token:
    name, declared = element.name, "".join(element.needs)
    if not declared:
        raise RuleError(key, f"{where}{name} has no `needs`, so it lists no colors; write {name}")
    if text[-1].isdigit() or not set(colors) <= set(declared):
        remedy = f"write {name}, or some of those colors, like {name}={declared[0]}"
        raise RuleError(key, f"{where}{text!r} will not do: it needs {declared}; {remedy}")
    left = "".join(sorted(set(colors or declared)))
    return Token(element=element, layers=len(left), needs=left)


def whole(element: Element) -> Token:
    """With all that it declares."""
    return Token(element=element, layers=element.layers, needs="".join(element.needs))


def read_any(text: str, catalog: Catalog, key: str) -> Token:
    """A token that an effect can put. A rider by itself is for a tile that is there already."""
    if text == WANTED:
        return Token(tile=True, wanted=True)
    if _TILE.fullmatch(text) or not (found := _ELEMENT.fullmatch(text)):
        return read_piece(text, catalog, key)
    slot = catalog.find(long_name(found[1]), key).slot
    return read_element(text, slot, catalog, key)


def write_element(name: str, layers: int, needs: str = "") -> str:
    return f"{name}={needs}" if needs else f"{short_name(name)}{layers}"


def _a(slot: str) -> str:
    return slot if slot == "buried" else f"a {slot}"

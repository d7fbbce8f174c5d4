"""Tokens: what one cell of a grid, or a spawn rule, puts on the board."""

import re
from dataclasses import dataclass

from simtiles.builtin.match3.level.elements import MAX_LAYERS, Catalog, Element
from simtiles.builtin.match3.level.shorthands import long_name, short_name
from simtiles.core.errors import RuleError

BOARD_TOKENS = (
    "a to h, a- a| a* a^ for specials, @ a rainbow, . any tile, # a hole, X2 a crate, an element "
    "such as rock3, a+ice for a rider, _ an empty cell, ~ a gap"
)
_TILE = re.compile(r"(?:([a-h.])([-|*^]?)|([-|*^@]))(?:\+(.*))?")
_ELEMENT = re.compile(r"([a-z_]+)([0-9]{0,9})")
_GRIDS = {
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


def read_piece(text: str, catalog: Catalog, key: str, where: str = "") -> Token:
    """A tile, with or without a rider, or a piece. `where` starts any message."""
    if not (found := _TILE.fullmatch(text)):
        if not _ELEMENT.fullmatch(text):
            raise RuleError(key, f"{where}{text[:20]!r} is no token; use {BOARD_TOKENS}")
        return read_element(text, "piece", catalog, key, where)
    color, special = (found[1] or "").strip("."), found[2] or found[3] or ""
    colorless = special == "@" or (special and not catalog.special_colors)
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
        raise RuleError(key, f"{where}{element.name} is a {element.slot}, not a {slot}; {remedy}")
    layers = int(found[2] or element.layers)
    if not 1 <= layers <= MAX_LAYERS:
        raise RuleError(key, f"{where}{text!r} has {layers} layers; give 1 to {MAX_LAYERS}")
    return Token(element=element, layers=layers)


def read_any(text: str, catalog: Catalog, key: str) -> Token:
    """A token of any slot. A rider by itself is for a tile that is there already."""
    if _TILE.fullmatch(text) or not (found := _ELEMENT.fullmatch(text)):
        return read_piece(text, catalog, key)
    slot = catalog.find(long_name(found[1]), key).slot
    return read_element(text, slot, catalog, key)


def write_element(name: str, layers: int) -> str:
    return f"{short_name(name)}{layers}"

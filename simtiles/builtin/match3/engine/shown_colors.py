"""The colors as a grid of words, for rules that draw one tile at a time by what lies around it.

A word has the bit of its tile's color, or is 0. The grid has a margin of two cells on every side.
"""

from simtiles.builtin.match3.constants import COLORED, HIGH, LOW, MID, SHOWN_PLACES, SHOWN_WIDTH
from simtiles.builtin.match3.engine.marks import Bits
from simtiles.builtin.match3.records import PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline
from simtiles.compile.plane import (
    Plane,
    cell,
    lanes_in,
    minimum,
    nowhere,
    shift,
    whole_columns,
    whole_rows,
)

_read_row, _write_row = lanes_in(SHOWN_PLACES)


@inline
def place_of(row: int, column: int) -> int:
    return SHOWN_WIDTH * (row + 3) + column


@inline
def _raised(words: Plane, flags: Plane, by: int) -> Plane:
    """Each lane's word, moved up so many bits where its flag is 1."""
    return words + ((shift(words, by, 0) - words) & (nowhere() - flags))


@inline
def show_colors(rules: PackedRules, scratch: Scratch, colors: Bits, cells: Plane) -> None:
    """Fill the grid with the colors of these cells, a whole row at a time."""
    low, mid, high = colors
    one = whole_rows(cell(0))
    for row in range(rules.rows):
        words = _raised(_raised(_raised(cells & one, low & one, 1), mid & one, 2), high & one, 4)
        _write_row(scratch.shown, place_of(row, 0), words)
        low, mid, high = shift(low, -1, 0), shift(mid, -1, 0), shift(high, -1, 0)
        cells = shift(cells, -1, 0)


@inline
def measure_stacks(rules: PackedRules, scratch: Scratch, cells: Plane) -> None:
    """For each of these cells: its depth, from 1, in its stack of them, and the stack's length."""
    one, depths, lengths = whole_rows(cell(0)), nowhere(), nowhere()
    for row in range(rules.rows):
        depths = (depths + one) & (nowhere() - (cells & one))
        _write_row(scratch.depths, place_of(row, 0), depths)
        cells = shift(cells, -1, 0)
    for row in range(rules.rows - 1, -1, -1):
        depths = _read_row(scratch.depths, place_of(row, 0))
        lengths = ~minimum(~lengths, ~depths) & whole_columns(depths)
        _write_row(scratch.lengths, place_of(row, 0), lengths)


@inline
def color_one(game: State, scratch: Scratch, row: int, column: int, color: int) -> None:
    """For a tile that has no color."""
    scratch.shown[place_of(row, column)] = 1 << color
    planes = game.planes
    planes[LOW, column] |= (color & 1) << row
    planes[MID, column] |= ((color >> 1) & 1) << row
    planes[HIGH, column] |= (color >> 2) << row
    planes[COLORED, column] |= 1 << row

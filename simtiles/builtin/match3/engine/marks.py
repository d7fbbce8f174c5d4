"""Colors and the marks of specials. Each is a three-bit number in every cell, held in three planes.

    board      special    low      mid      high     marks: 0 -, 1 |, 2 *, 3 @
    a| b  @    1 0 1      1 0 1    0 0 1    0 0 0
    c  d* a-   0 1 1      0 0 0    0 1 0    0 0 0

So a board has as many planes to swap and drop whatever specials there are.
"""

from typing import NamedTuple

from simtiles.builtin.match3.constants import (
    COLORED,
    FIRST_MARK,
    HIGH,
    KINDS,
    LOW,
    MARK_HIGH,
    MARK_LOW,
    MARK_MID,
    MID,
    RAINBOW,
    SPECIAL,
    TURNS,
    USUAL_KINDS,
)
from simtiles.builtin.match3.engine.planes import add, exchanged
from simtiles.builtin.match3.records import MaybeLevel
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import Plane, everywhere_if, get_plane, nowhere
from simtiles.core.batch import Array
from simtiles.core.streams import below


class Bits(NamedTuple):
    low: Plane
    mid: Plane
    high: Plane


@inline
def zeros() -> Bits:
    return Bits(nowhere(), nowhere(), nowhere())


@inline
def value_at(bits: Bits, place: Plane) -> int:
    return bool(bits.low & place) + 2 * bool(bits.mid & place) + 4 * bool(bits.high & place)


@inline
def with_value(bits: Bits, cells: Plane, value: int) -> Plane:
    """Those of these cells that have this number."""
    low = bits.low ^ everywhere_if(value)
    mid = bits.mid ^ everywhere_if(value >> 1)
    high = bits.high ^ everywhere_if(value >> 2)
    return cells & ~(low | mid | high)


@inline
def written(bits: Bits, cells: Plane, value: int) -> Bits:
    """The numbers, with this one in these cells."""
    low = (bits.low & ~cells) | (cells & everywhere_if(value))
    mid = (bits.mid & ~cells) | (cells & everywhere_if(value >> 1))
    return Bits(low, mid, (bits.high & ~cells) | (cells & everywhere_if(value >> 2)))


@inline
def exchanged_bits(bits: Bits, one: Plane, other: Plane) -> Bits:
    low, mid = exchanged(bits.low, one, other), exchanged(bits.mid, one, other)
    return Bits(low, mid, exchanged(bits.high, one, other))


@inline
def add_bits(game: State, first_plane: int, bits: Bits) -> None:
    add(game, first_plane, bits.low)
    add(game, first_plane + 1, bits.mid)
    add(game, first_plane + 2, bits.high)


@inline
def add_colors(game: State, cells: Plane, colors: Bits) -> None:
    add_bits(game, LOW, colors)
    add(game, COLORED, cells)


@inline
def give_color(game: State, cells: Plane, color: int) -> None:
    add_colors(game, cells, written(zeros(), cells, color))


@inline
def give_mark(game: State, cells: Plane, mark: int) -> None:
    add_bits(game, MARK_LOW, written(zeros(), cells, mark))
    add(game, SPECIAL, cells)


@inline
def colors_on(game: State) -> Bits:
    return Bits(get_plane(game, LOW), get_plane(game, MID), get_plane(game, HIGH))


@inline
def marks_on(game: State, level: MaybeLevel) -> Bits:
    high = nowhere()
    if level is not None:
        high = get_plane(game, MARK_HIGH)
    return Bits(get_plane(game, MARK_LOW), get_plane(game, MARK_MID), high)


@inline
def kind_count(level: MaybeLevel) -> int:
    return USUAL_KINDS if level is None else KINDS


@inline
def of_kind(marks: Bits, specials: Plane, kind: int) -> Plane:
    flat = with_value(marks, specials, FIRST_MARK[kind])
    return flat | with_value(marks, specials, FIRST_MARK[kind] + TURNS[kind])


@inline
def of_marks(marks: Bits, specials: Plane, chosen: int) -> Plane:
    """Those of these specials whose marks have their bits set in `chosen`."""
    cells = nowhere()
    while chosen:
        cells |= with_value(marks, specials, lowest_bit(chosen))
        chosen &= chosen - 1
    return cells


@inline
def colorless_specials(game: State, level: MaybeLevel) -> Plane:
    """The specials, shielded or not, that have no color."""
    if level is not None:
        if level.colorless:
            return get_plane(game, SPECIAL)
    return with_value(marks_on(game, level), get_plane(game, SPECIAL), RAINBOW)


@routine
def draw_mark(streams: Array, stream: int, kind: int) -> int:
    """The mark of a special of this kind. If it has a direction, that is drawn."""
    flat: int = FIRST_MARK[kind]
    return flat + below(streams, stream, 2) if TURNS[kind] else flat

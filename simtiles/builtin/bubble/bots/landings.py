"""Every cell that a shot can reach, with the middle of the widest range of angles that does."""

from typing import Annotated

import numpy as np

from simtiles.builtin.bubble.engine import flight
from simtiles.builtin.bubble.engine.flight import (
    BLOCK,
    BLOCKED,
    CEILING,
    HALVES,
    RankBlock,
    rank_place,
)
from simtiles.builtin.bubble.engine.grid import nearest_to_shooter
from simtiles.builtin.bubble.level.keys import MAX_COLUMNS
from simtiles.builtin.bubble.records import LINES, Lines, PackedRules, State
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import SIDE, column_bits, get_plane, lanes_in, minimum, nowhere
from simtiles.core.batch import Array
from simtiles.core.cells import pop_bit
from simtiles.core.records import Record, Records

_MAX_CELLS = LINES * MAX_COLUMNS
MAX_OPTIONS = 2 * _MAX_CELLS  # with a swap, and without
_LAST = 2**16 - 1
_ROOM = 32 * BLOCK  # for the most angles, and a block beyond
_read, _write = lanes_in(_ROOM)


class Option(Record):
    """A cell that a shot can land in."""

    line: int
    half: int
    action: int  # for the middle of the widest range of angles that reaches it
    width: int  # of that range
    worth: float
    risk: float  # what aim error can be expected to take off that


class Scratch(Record):
    may_be_blocked: int
    exposed: Annotated[Array, np.uint16, _MAX_CELLS]
    first_ranks: Annotated[Array, np.uint16, _ROOM]  # of the bubble that each angle meets first
    cells: Annotated[Array, np.uint16, _ROOM]  # where each lands, with 0 after the last
    same: Lines  # the bubbles that have the shot's color
    paired: Lines  # those of them that have such a neighbor
    standing: float  # with the goals, before the shot that is being rated
    way: Lines  # the cells between the shooter and what a goal needs
    layer_worth: Annotated[Array, np.float64, MAX_ELEMENTS]
    worth_at: Annotated[Array, np.float64, 2, LINES * HALVES]  # without a swap and with, by cell
    widest: Annotated[Array, np.int32, LINES * HALVES]  # by cell, and 0 between moves
    reached: Annotated[Array, np.uint16, _MAX_CELLS + 1]


Flights = tuple[Array, Array, Array, Records[Scratch]]  # the tables of `flight.ranks`


def flights_of(rules: BubbleRules) -> Flights:
    box, (ranks, first_stops, landings) = Scratch.boxed(), flight.ranks(rules)
    box[0].may_be_blocked = BLOCKED in landings
    return ranks, first_stops, landings, box


@inline
def _list_exposed(game: State, rules: PackedRules, cells: Array) -> int:
    """The bubbles with an empty neighbor, since no other can be met first. Gives their number."""
    count, beyond_wall, above = 0, -1 << rules.halves, -1
    for line in range(1, game.height + 1):
        filled = game.filled[line] | beyond_wall
        near = (above & game.filled[line + 1]) | beyond_wall
        enclosed = ((filled << 2) | 3) & (filled >> 2) & ((near << 1) | 1) & (near >> 1)
        exposed, above = game.filled[line] & ~enclosed, filled
        first = rank_place(rules.columns, line + game.shift, 0)
        while exposed:
            cells[count] = first + (lowest_bit(exposed) >> 1)
            exposed &= exposed - 1
            count += 1
    return count


@inline
def _find_first_ranks(game: State, rules: PackedRules, ranks: Array, scratch: Scratch) -> None:
    exposed = _list_exposed(game, rules, scratch.exposed)
    for block in range(len(ranks)):
        cells: Records[RankBlock] = ranks[block]
        top = cells[rank_place(rules.columns, game.shift, CEILING)]
        a, b, c, d = get_plane(top, 0), get_plane(top, 1), get_plane(top, 2), get_plane(top, 3)
        for index in range(exposed):
            own = cells[scratch.exposed[index]]
            a, b = minimum(a, get_plane(own, 0)), minimum(b, get_plane(own, 1))
            c, d = minimum(c, get_plane(own, 2)), minimum(d, get_plane(own, 3))
        for part, least in enumerate((a, b, c, d)):
            _write(scratch.first_ranks, BLOCK * block + SIDE * part, least)


@inline
def _find_cells(game: State, rules: PackedRules, flights: Flights, scratch: Scratch) -> None:
    _find_first_ranks(game, rules, flights[0][game.table], scratch)
    first_stops, landings = flights[1][game.table], flights[2]
    for at in range(0, rules.angle_count, SIDE):
        first = first_stops[at // SIDE]
        for angle in range(at, at + SIDE):  # a loop of known length is unrolled
            scratch.cells[angle] = landings[first + scratch.first_ranks[angle]]
    _write(scratch.cells, rules.angle_count, nowhere())
    if scratch.may_be_blocked:
        line, half = nearest_to_shooter(game, rules)
        for angle in range(rules.angle_count):
            if scratch.cells[angle] == BLOCKED:
                scratch.cells[angle] = (line + game.shift) * HALVES + half


@inline
def _range_ends(scratch: Scratch, first: int) -> int:
    """A bit for each angle of this block whose landing is not the next angle's."""
    ends = 0
    for part in range(0, BLOCK, SIDE):
        differs = _read(scratch.cells, first + part) ^ _read(scratch.cells, first + part + 1)
        ends |= column_bits(differs) << part
    return ends


@routine
def list_landings(
    game: State, rules: PackedRules, flights: Flights, options: Records[Option]
) -> int:
    """In the order of their first angles. Gives their number."""
    scratch, count, start = flights[3][0], 0, 0
    _find_cells(game, rules, flights, scratch)
    for first in range(0, rules.angle_count, BLOCK):
        ends = _range_ends(scratch, first)
        while ends:
            last, ends = pop_bit(ends)
            stop, cell = first + last + 1, scratch.cells[start]
            # Of two ranges that are as wide, the first is taken.
            before, own = scratch.widest[cell], ((stop - start) << 16) | (_LAST - start)
            scratch.widest[cell], scratch.reached[count] = max(before, own), cell
            count, start = count + (before == 0), stop
    for index in range(count):
        cell, option = int(scratch.reached[index]), options[index]
        option.line, option.half = cell // HALVES - game.shift, cell % HALVES
        width, start = scratch.widest[cell] >> 16, _LAST - (scratch.widest[cell] & _LAST)
        option.action, option.width, scratch.widest[cell] = start + (width - 1) // 2, width, 0
    return count

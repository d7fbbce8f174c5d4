"""Every cell that a shot can reach, with the middle of the widest range of angles that does."""

from typing import Annotated

import numpy as np

from simtiles.builtin.bubble import flight
from simtiles.builtin.bubble.flight import RankBlock, Stop
from simtiles.builtin.bubble.grid import landing_at
from simtiles.builtin.bubble.records import LINES, PackedRules, State
from simtiles.builtin.bubble.rules import MAX_SIDE, BubbleRules
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import SIDE, StoredPlane, load, minimum, store
from simtiles.core.batch import Array
from simtiles.core.records import Record, Records

MAX_OPTIONS = LINES * MAX_SIDE
_MAX_ANGLES = 1800
_HALVES = 64  # more than any line has


class Option(Record):
    """A cell that a shot can land in."""

    line: int
    half: int
    angle: int  # the middle of the widest range that reaches it
    width: int  # of that range
    worth: float


class Scratch(Record):
    exposed: Annotated[Array, np.uint16, MAX_OPTIONS]
    first_ranks: StoredPlane  # of the first bubble that each of 16 angles meets
    # Where each range of angles with one landing starts, and that landing's cell.
    range_starts: Annotated[Array, np.uint16, _MAX_ANGLES + 1]
    range_cells: Annotated[Array, np.uint16, _MAX_ANGLES + 1]
    places: Annotated[
        Array, np.uint16, LINES * _HALVES
    ]  # of a cell among the options, if it is one


Flights = tuple[Records[Stop], Array, Array, Records[Scratch]]  # stops, starts and ranks


def flights_of(rules: BubbleRules) -> Flights:
    return *flight.paths(rules), flight.ranks(rules), Scratch.boxed()


@inline
def _list_exposed(game: State, rules: PackedRules, cells: Array) -> int:
    """The bubbles with an empty neighbor, since no other can be met first. Gives their number."""
    count, beyond_wall = 0, -1 << (2 * rules.columns - 1)
    for line in range(1, game.height + 1):
        filled = game.filled[line] | beyond_wall
        near = (game.filled[line - 1] & game.filled[line + 1]) | beyond_wall
        enclosed = ((filled << 2) | 3) & (filled >> 2) & ((near << 1) | 1) & (near >> 1)
        exposed = game.filled[line] & ~enclosed
        while exposed:
            cells[count] = line * rules.columns + (lowest_bit(exposed) >> 1)
            exposed &= exposed - 1
            count += 1
    return count


@inline
def _list_ranges(game: State, rules: PackedRules, flights: Flights, scratch: Scratch) -> int:
    """The ranges of neighboring angles that land in one cell. Gives their number."""
    stops, ranks, first_stops = (
        flights[0],
        flights[2][game.state],
        flights[1][game.state, :, rules.rows + 1],
    )
    exposed, ranges, before = _list_exposed(game, rules, scratch.exposed), 0, -1
    for block in range(len(ranks)):
        cells: Records[RankBlock] = ranks[block]
        first_ranks = load(cells[0].ranks)  # the ceiling's
        for index in range(exposed):
            first_ranks = minimum(first_ranks, load(cells[scratch.exposed[index]].ranks))
        store(scratch.first_ranks, first_ranks)
        for lane in range(min(SIDE, rules.angle_count - SIDE * block)):
            angle = SIDE * block + lane
            stop = stops[first_stops[angle] + scratch.first_ranks[lane]]
            line, half, _ = landing_at(game, rules, stop)
            cell = line * _HALVES + half
            scratch.range_starts[ranges], scratch.range_cells[ranges] = angle, cell
            ranges, before = ranges + (cell != before), cell
    scratch.range_starts[ranges] = rules.angle_count
    return ranges


@routine
def list_landings(
    game: State, rules: PackedRules, flights: Flights, options: Records[Option]
) -> int:
    """In the order of their first angles. Gives their number."""
    scratch = flights[3][0]
    ranges = _list_ranges(game, rules, flights, scratch)
    count = 0
    for index in range(ranges):
        cell, start = np.int64(scratch.range_cells[index]), np.int64(scratch.range_starts[index])
        line, half = int(cell // _HALVES), int(cell % _HALVES)
        width = scratch.range_starts[index + 1] - start
        # It is left from another move, unless that option is this cell's.
        place = np.int64(scratch.places[cell])
        if not ((place < count) & (options[place].line == line) & (options[place].half == half)):
            place = scratch.places[cell] = np.int64(count)
            options[place].line, options[place].half, options[place].width = line, half, 0
            count += 1
        if width > options[place].width:
            options[place].angle, options[place].width = start + (width - 1) // 2, width
    return count

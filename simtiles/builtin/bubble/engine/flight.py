"""Exact flight, solved once: for each angle, the cells that a shot would touch, in order.

Where a shot stops on touching a cell is fixed, and so is where it lands. The cell nearest to any
point is within 0.58 of it, and a shot keeps at least 0.6 from every bubble, so that cell is empty;
and it is nearer than the next ring to the bubble touched, so it lies beside it. Only a shot that
is touching as it starts has to search for its cell.

A lowered ceiling, a board that scrolls and a bot's view all shift the board against the shooter by
whole lines. So a table of paths can have a ceiling at every line, of which only the real one stops
a shot, and two tables serve for all shifts: one for each parity.
"""

from functools import lru_cache
from math import ceil, cos, floor, hypot, inf, prod, radians, sin, sqrt
from typing import Annotated, NamedTuple

import numpy as np

from simtiles.builtin.bubble.level.keys import ROW_HEIGHT, BubbleKeys
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array
from simtiles.core.records import Record, Records

SLACK = 1e-9
NEVER = 2**16 - 1  # the rank of a cell that a shot does not touch
BLOCK = 4 * SIDE  # angles, whose ranks are compared at once
HALVES = 64  # more than any line has
BLOCKED = 0  # in place of a landing
CEILING = 62  # the half at which a line has its ceiling, beyond all cells
NEAR_TABLE = 2  # with scrolling, that of a shooter at `shooter_depth`


class _Geometry(NamedTuple):
    rows: int
    halves: int
    collision: float
    angles: tuple[float, ...]
    shifts: bool
    tables: tuple[tuple[int, int, float], ...]  # the lines, parity and shooter's depth of each


class Touch(Record):
    """Lines count from the ceiling, which is line 0, and `half` counts half cells from the left."""

    distance: float
    line: int
    half: int


class Stop(Record):
    """A cell that a shot would touch, and where it lands if that holds a bubble."""

    line: Annotated[int, np.int8]
    half: Annotated[int, np.int8]
    landing_line: Annotated[int, np.int8]
    landing_half: Annotated[int, np.int8]
    banked: Annotated[int, np.int8]  # it has met a wall
    blocked: Annotated[int, np.int8]  # it is touching as it starts


class RankBlock(Record):
    planes: Annotated[Array, np.uint16, 4, SIDE]  # one cell's ranks, for `BLOCK` angles


class Arena(Record):
    """What the shots of one table fly through."""

    lines: int
    halves: int
    flipped: int  # the top row stands half a cell in
    shifts: int  # every line has a ceiling
    reach: float  # the distance at which bubbles touch
    depth: float  # of the shooter


def near_lines(rules: BubbleKeys) -> int:
    """With scrolling: the most that a board can have, and leave the shooter at `shooter_depth`."""
    lines = floor((rules.shooter_depth - rules.scroll_gap - 0.5) / ROW_HEIGHT) + 1
    return min(max(lines, 0), rules.rows)


def _geometry(rules: BubbleKeys) -> _Geometry:
    rows, depth = rules.rows, rules.shooter_depth
    tables = [(rows, flipped, depth) for flipped in range(1 + (rules.pressure != "none"))]
    if rules.scroll_gap:
        below_last = 0.5 + (rows - 1) * ROW_HEIGHT + rules.scroll_gap
        tables = [(rows, 0, below_last), (rows, 1, below_last), (near_lines(rules), 0, depth)]
    shifts = bool(rules.scroll_gap or rules.visible_rows or rules.pressure == "ceiling")
    return _Geometry(rows, rules.halves, rules.collision, rules.angles, shifts, tuple(tables))


def paths(rules: BubbleKeys) -> tuple[Array, Array]:
    """All stops, and `starts[table, angle, line]`: the first stop on that line or above it."""
    return _paths(_geometry(rules))


def ranks(rules: BubbleKeys) -> tuple[Array, Array, Array]:
    """Three tables that give every angle's landing at once:

    - a cell's rank for an angle, at [table, angle // BLOCK, `rank_place`], which is its stop's
      place among those of `SIDE` angles; so few have fewer stops than `NEVER`;
    - the first stop of those angles, at [table, angle // SIDE];
    - each stop's landing, as `line * HALVES + half`.
    """
    return _ranks(_geometry(rules))


@inline
def rank_place(columns: int, line: int, half: int) -> int:
    return line * (columns + 1) + min(half >> 1, columns)


@lru_cache(maxsize=16)
def _paths(geometry: _Geometry) -> tuple[Array, Array]:
    rows, halves, collision, angles, shifts, tables = geometry
    starts = np.zeros((len(tables), len(angles), rows + 2), np.int32)
    directions = np.array([(cos(radians(angle)), sin(radians(angle))) for angle in angles])
    touches = Touch.zeros((rows + 1) * (halves // 2 + 2))
    room = Stop.zeros(len(angles) * len(touches))
    stops, total, box = [], 0, Arena.boxed()
    arena = box[0]
    arena.halves, arena.shifts, arena.reach = halves, shifts, collision - SLACK
    for table, (arena.lines, arena.flipped, arena.depth) in enumerate(tables):
        count = _trace_paths(box, directions, touches, room, starts[table])
        stops.append(room[:count].view(np.int8).copy())
        starts[table] += total
        total += count
    return np.concatenate(stops).view(Stop.DTYPE), starts


@lru_cache(maxsize=4)
def _ranks(geometry: _Geometry) -> tuple[Array, Array, Array]:
    (stops, starts), columns = _paths(geometry), (geometry.halves + 1) // 2
    shape = (len(starts), ceil(len(geometry.angles) / BLOCK), (geometry.rows + 1) * (columns + 1))
    blocks = RankBlock.zeros(prod(shape))
    found = blocks.view(np.uint16).reshape(*shape, BLOCK)
    found[:] = NEVER
    found[:, :, columns :: columns + 1] = 0  # every angle reaches the ceiling, even a spare one
    _rank_stops(stops, starts, columns, found)
    cells = stops["landing_line"].astype(np.int16) * HALVES + stops["landing_half"]
    cells[stops["blocked"] > 0] = BLOCKED
    return blocks.reshape(shape), starts[:, ::SIDE, -1].copy(), cells


@kernel
def _rank_stops(stops: Records[Stop], starts: Array, columns: int, found: Array) -> None:
    for table in range(len(starts)):
        for angle in range(starts.shape[1]):
            bottom = starts.shape[2] - 1
            first = starts[table, angle - angle % SIDE, bottom]
            for at in range(starts[table, angle, bottom], starts[table, angle, 0] + 1):
                cell = rank_place(columns, stops[at].line, stops[at].half)
                found[table, angle // BLOCK, cell, angle % BLOCK] = at - first


@inline
def _distance_to(arena: Arena, right: float, up: float, line: int, half: int) -> float:
    """Mirrors at the walls unfold the flight into a straight line, past images of the cell."""
    width, rise = (arena.halves - 1) / 2, arena.depth - (0.5 + (line - 1) * ROW_HEIGHT)
    level_with = width / 2 + right * rise / up  # the shot's unfolded x, from the left wall
    middle, span, least = floor(level_with / width), ceil(arena.reach / up / width) + 1, inf
    for image in range(middle - span, middle + span + 1):
        across = image * width + (width - half / 2 if image & 1 else half / 2) - width / 2
        along, aside = across * right + rise * up, across * up - rise * right
        if abs(aside) < arena.reach:
            chord = sqrt(max(arena.reach**2 - aside**2, 0))
            if along + chord > 0:
                least = min(least, max(along - chord, 0))
    return least


@routine
def _nearest_cell(arena: Arena, x: float, y: float) -> tuple[int, int]:
    """A tie goes to the upper, then the left. A shot can land one line below the loss line."""
    middle = min(max(round((y - 0.5) / ROW_HEIGHT) + 1, 1), arena.lines + 1)
    near, best, least = round(2 * x - 1), (0, 0), inf
    for line in range(max(middle - 1, 1), min(middle + 1, arena.lines + 1) + 1):
        for half in range(max(near - 3, 0), min(near + 4, arena.halves)):
            if (line + half + arena.flipped) & 1:
                gap = hypot(x - (0.5 + half / 2), y - (0.5 + (line - 1) * ROW_HEIGHT))
                if gap < least - SLACK:
                    best, least = (line, half), gap
    return best


@inline
def _insert(touches: Records[Touch], count: int, distance: float, line: int, half: int) -> int:
    """Keep them in order of distance. Gives their new count."""
    place = count
    while place and touches[place - 1].distance > distance:
        touches[place] = touches[place - 1]
        place -= 1
    touch = touches[place]
    touch.distance, touch.line, touch.half = distance, line, half
    return count + 1


@routine
def _list_touches(arena: Arena, right: float, up: float, touches: Records[Touch]) -> int:
    """The cells and the ceilings that a shot would touch, nearest first. Gives their count."""
    to_top, count = (arena.depth - 0.5) / up, 0
    # From the bottom, which is nearly their order, so that sorting has little to do.
    for line in range(arena.lines, 0, -1):
        to_ceiling = to_top - line * ROW_HEIGHT / up
        if arena.shifts and to_ceiling > 0:
            count = _insert(touches, count, to_ceiling, line, CEILING)
        for half in range((line + arena.flipped + 1) & 1, arena.halves, 2):
            distance = _distance_to(arena, right, up, line, half)
            if distance < to_top:
                count = _insert(touches, count, distance, line, half)
    return _insert(touches, count, to_top, 0, CEILING)


@kernel
def _trace_paths(
    boxed_arena: Records[Arena],
    directions: Array,
    touches: Records[Touch],
    stops: Records[Stop],
    starts: Array,
) -> int:
    """Fill in one table's stops and starts. Gives the number of stops."""
    arena, count = boxed_arena[0], 0
    width = (arena.halves - 1) / 2
    for angle in range(len(directions)):
        right, up, highest = directions[angle, 0], directions[angle, 1], starts.shape[1]
        for place in range(_list_touches(arena, right, up, touches)):
            touch, stop = touches[place], stops[count]
            unfolded = width / 2 + right * touch.distance
            x = 0.5 + width - abs(unfolded % (2 * width) - width)
            y = arena.depth - up * touch.distance
            stop.line, stop.half = touch.line, touch.half
            stop.landing_line, stop.landing_half = _nearest_cell(arena, x, y)
            stop.banked, stop.blocked = not 0 <= unfolded <= width, touch.distance == 0
            while highest > touch.line:
                highest -= 1
                starts[angle, highest] = count
            count += 1
    return count

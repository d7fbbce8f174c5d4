"""Exact flight, solved once: for each angle, the cells that a shot would touch, in order.

Where a shot stops on touching a cell is fixed, and so is where it lands. The cell nearest to any
point is within 0.58 of it, and a shot keeps at least 0.6 from every bubble, so that cell is empty;
and it is nearer than the next ring to the bubble touched, so it lies beside it. Only a shot that
is touching as it starts has to search for its cell.
"""

from functools import lru_cache
from math import ceil, cos, floor, hypot, inf, prod, radians, sin, sqrt
from typing import Annotated

import numpy as np

from simtiles.builtin.bubble.rules import ROW_HEIGHT, BubbleRules
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array
from simtiles.core.records import Record, Records

SLACK = 1e-9
NEVER = 2**16 - 1  # the rank of a cell that a shot does not touch
BLOCK = 4 * SIDE  # angles, whose ranks are compared at once. Their stops number less than NEVER
HALVES = 64  # more than any line has
BLOCKED = 0  # in place of a landing
_Geometry = tuple[int, int, float, float, str, tuple[float, ...]]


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
    """What a shot flies through, in one state."""

    lines: int
    columns: int
    flipped: int  # the top row is a short one
    reach: float  # the distance at which bubbles touch
    depth: float  # of the shooter


def _geometry(rules: BubbleRules) -> _Geometry:
    shape = (rules.rows, rules.columns, rules.collision, rules.shooter_depth)
    return *shape, rules.pressure, rules.angles


def paths(rules: BubbleRules) -> tuple[Array, Array]:
    """All stops, and `starts[state, angle, line]`: the first stop on that line or above it.

    A state is the rows lost to the ceiling, or else 1 while the top row is a short one.
    """
    return _paths(_geometry(rules))


def ranks(rules: BubbleRules) -> tuple[Array, Array, Array]:
    """Three tables that give every angle's landing at once:

    - a cell's rank for an angle, at [state, angle // BLOCK, line * columns + column], which is its
      stop's place among those of the block;
    - a block's first stop, at [state, angle // BLOCK];
    - each stop's landing, as `line * HALVES + half`.
    """
    return _ranks(_geometry(rules))


@lru_cache(maxsize=16)
def _paths(geometry: _Geometry) -> tuple[Array, Array]:
    rows, columns, collision, depth, pressure, angles = geometry
    states = {"none": [(0, 0)], "row": [(0, 0), (0, 1)], "ceiling": [(n, 0) for n in range(rows)]}
    starts = np.zeros((len(states[pressure]), len(angles), rows + 2), np.int32)
    directions = np.array([(cos(radians(angle)), sin(radians(angle))) for angle in angles])
    touches = Touch.zeros(rows * columns + 1)
    room = Stop.zeros(len(angles) * len(touches))
    stops, total = [], 0
    for state, (lowered, flipped) in enumerate(states[pressure]):
        box = Arena.boxed()
        arena = box[0]
        arena.lines, arena.columns, arena.flipped = rows - lowered, columns, flipped
        arena.reach, arena.depth = collision - SLACK, depth - lowered * ROW_HEIGHT
        count = _trace_paths(box, directions, touches, room, starts[state])
        stops.append(room[:count].view(np.int8).copy())
        starts[state] += total
        total += count
    return np.concatenate(stops).view(Stop.DTYPE), starts


@lru_cache(maxsize=4)
def _ranks(geometry: _Geometry) -> tuple[Array, Array, Array]:
    (stops, starts), (rows, columns, *_, angles) = _paths(geometry), geometry
    shape = (len(starts), ceil(len(angles) / BLOCK), (rows + 1) * columns, BLOCK)
    blocks = RankBlock.zeros(prod(shape[:3]))
    found = blocks.view(np.uint16).reshape(shape)
    found[:, :, 1:] = NEVER  # every angle reaches the ceiling, and spare ones keep rank 0
    _rank_stops(stops, starts, columns, found)
    cells = stops["landing_line"].astype(np.int16) * HALVES + stops["landing_half"]
    cells[stops["blocked"] > 0] = BLOCKED
    return blocks.reshape(shape[:3]), starts[:, ::BLOCK, -1].copy(), cells


@kernel
def _rank_stops(stops: Records[Stop], starts: Array, columns: int, found: Array) -> None:
    for state in range(len(starts)):
        for angle in range(starts.shape[1]):
            bottom = starts.shape[2] - 1
            first = starts[state, angle - angle % BLOCK, bottom]
            for at in range(starts[state, angle, bottom], starts[state, angle, 0] + 1):
                cell = stops[at].line * columns + (stops[at].half >> 1)
                found[state, angle // BLOCK, cell, angle % BLOCK] = at - first


@inline
def _distance_to(arena: Arena, right: float, up: float, line: int, half: int) -> float:
    """Mirrors at the walls unfold the flight into a straight line, past images of the cell."""
    width, rise = arena.columns - 1, arena.depth - (0.5 + (line - 1) * ROW_HEIGHT)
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
        for half in range(max(near - 3, 0), min(near + 4, 2 * arena.columns - 1)):
            if (line + half + arena.flipped) & 1:
                gap = hypot(x - (0.5 + half / 2), y - (0.5 + (line - 1) * ROW_HEIGHT))
                if gap < least - SLACK:
                    best, least = (line, half), gap
    return best


@routine
def _list_touches(arena: Arena, right: float, up: float, touches: Records[Touch]) -> int:
    """The cells that a shot would touch, nearest first, and then the ceiling. Gives their count."""
    to_ceiling, count = (arena.depth - 0.5) / up, 0
    # From the bottom, which is nearly their order, so that sorting has little to do.
    for line in range(arena.lines, 0, -1):
        for half in range((line + arena.flipped + 1) & 1, 2 * arena.columns - 1, 2):
            distance, place = _distance_to(arena, right, up, line, half), count
            if distance < to_ceiling:
                while place and touches[place - 1].distance > distance:
                    touches[place] = touches[place - 1]
                    place -= 1
                touch = touches[place]
                touch.distance, touch.line, touch.half = distance, line, half
                count += 1
    touches[count].distance, touches[count].line, touches[count].half = to_ceiling, 0, 0
    return count + 1


@kernel
def _trace_paths(
    boxed_arena: Records[Arena],
    directions: Array,
    touches: Records[Touch],
    stops: Records[Stop],
    starts: Array,
) -> int:
    """Fill in one state's stops and starts. Gives the number of stops."""
    arena, count = boxed_arena[0], 0
    width = arena.columns - 1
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

"""Exact flight, solved once: for each angle, the cells that a shot would touch, in order.

Where a shot stops on touching a cell is fixed, and so is where it lands. The cell nearest to any
point is within 0.58 of it, and a shot keeps at least 0.6 from every bubble, so that cell is empty;
and it is nearer than the next ring to the bubble touched, so it lies beside it. Only a shot that
is touching as it starts has to search for its cell.
"""

from functools import lru_cache
from math import ceil, cos, floor, hypot, inf, radians, sin, sqrt

import numpy as np

from simtiles.builtin.bubble.rules import ROW_HEIGHT, BubbleRules
from simtiles.compile.jit import inline, kernel, routine
from simtiles.core.batch import Array, Record, boxed, record_of
from simtiles.core.plane import SIDE, STORED

SLACK = 1e-9
# Lines count from the ceiling, which is line 0, and `half` counts half cells from the left wall.
STOP = np.dtype(
    [
        (name, np.int8)
        for name in ("line", "half", "landing_line", "landing_half", "banked", "blocked")
    ]
)
NEVER = 2**16 - 1  # the rank of a cell that a shot does not touch
_BLOCK = np.dtype([("ranks", *STORED)])  # those of 16 angles, which are compared all at once
_SHAPE = np.dtype(
    [
        *((name, np.int64) for name in ("lines", "columns", "flipped")),
        *((name, np.float64) for name in ("reach", "depth")),
    ]
)
_TOUCH = np.dtype([("distance", np.float64), ("line", np.int64), ("half", np.int64)])
_Geometry = tuple[int, int, float, float, str, tuple[float, ...]]


def _geometry(rules: BubbleRules) -> _Geometry:
    shape = (rules.rows, rules.columns, rules.collision, rules.shooter_depth)
    return *shape, rules.pressure, rules.angles


def paths(rules: BubbleRules) -> tuple[Array, Array]:
    """All stops, and `starts[state, angle, line]`: the first stop on that line or above it.

    A state is the rows lost to the ceiling, or else 1 while the top row is a short one.
    """
    return _paths(*_geometry(rules))


def ranks(rules: BubbleRules) -> Array:
    """A cell's place among an angle's stops, at [state, angle // 16, line * columns + column]."""
    return _ranks(_geometry(rules))


@lru_cache(maxsize=16)
def _paths(
    rows: int,
    columns: int,
    collision: float,
    depth: float,
    pressure: str,
    angles: tuple[float, ...],
) -> tuple[Array, Array]:
    states = {"none": [(0, 0)], "row": [(0, 0), (0, 1)], "ceiling": [(n, 0) for n in range(rows)]}
    starts = np.zeros((len(states[pressure]), len(angles), rows + 2), np.int32)
    directions = np.array([(cos(radians(angle)), sin(radians(angle))) for angle in angles])
    touches = np.zeros(rows * columns + 1, _TOUCH)
    room = np.zeros(len(angles) * len(touches), STOP)
    stops, total = [], 0
    for state, (lowered, flipped) in enumerate(states[pressure]):
        shape = record_of(_SHAPE, lines=rows - lowered, columns=columns, flipped=flipped)
        shape["reach"], shape["depth"] = collision - SLACK, depth - lowered * ROW_HEIGHT
        count = _trace_paths(boxed(shape), directions, touches, room, starts[state])
        stops.append(room[:count].view(np.int8).copy())
        starts[state] += total
        total += count
    return np.concatenate(stops).view(STOP), starts


@lru_cache(maxsize=4)
def _ranks(geometry: _Geometry) -> Array:
    (stops, starts), (rows, columns, *_, angles) = _paths(*geometry), geometry
    shape = (len(starts), ceil(len(angles) / SIDE), (rows + 1) * columns, SIDE)
    found = np.full(shape, NEVER, np.uint16)
    _rank_stops(stops, starts, columns, found)
    return found.view(_BLOCK)[..., 0]


@kernel
def _rank_stops(stops: Array, starts: Array, columns: int, found: Array) -> None:
    for state in range(len(starts)):
        for angle in range(starts.shape[1]):
            first = starts[state, angle, -1]
            for at in range(first, starts[state, angle, 0] + 1):
                cell = stops[at].line * columns + (stops[at].half >> 1)
                found[state, angle // SIDE, cell, angle % SIDE] = at - first


@inline
def _distance_to(shape: Record, right: float, up: float, line: int, half: int) -> float:
    """Mirrors at the walls unfold the flight into a straight line, past images of the cell."""
    width, rise = shape.columns - 1, shape.depth - (0.5 + (line - 1) * ROW_HEIGHT)
    level_with = width / 2 + right * rise / up  # the shot's unfolded x, from the left wall
    middle, span, least = floor(level_with / width), ceil(shape.reach / up / width) + 1, inf
    for image in range(middle - span, middle + span + 1):
        across = image * width + (width - half / 2 if image & 1 else half / 2) - width / 2
        along, aside = across * right + rise * up, across * up - rise * right
        if abs(aside) < shape.reach:
            chord = sqrt(max(shape.reach**2 - aside**2, 0))
            if along + chord > 0:
                least = min(least, max(along - chord, 0))
    return least


@routine
def _nearest_cell(shape: Record, x: float, y: float) -> tuple[int, int]:
    """A tie goes to the upper, then the left. A shot can land one line below the loss line."""
    middle = min(max(round((y - 0.5) / ROW_HEIGHT) + 1, 1), shape.lines + 1)
    near, best, least = round(2 * x - 1), (0, 0), inf
    for line in range(max(middle - 1, 1), min(middle + 1, shape.lines + 1) + 1):
        for half in range(max(near - 3, 0), min(near + 4, 2 * shape.columns - 1)):
            if (line + half + shape.flipped) & 1:
                gap = hypot(x - (0.5 + half / 2), y - (0.5 + (line - 1) * ROW_HEIGHT))
                if gap < least - SLACK:
                    best, least = (line, half), gap
    return best


@routine
def _list_touches(shape: Record, right: float, up: float, touches: Array) -> int:
    """The cells that a shot would touch, nearest first, and then the ceiling. Gives their count."""
    to_ceiling, count = (shape.depth - 0.5) / up, 0
    # From the bottom, which is nearly their order, so that sorting has little to do.
    for line in range(shape.lines, 0, -1):
        for half in range((line + shape.flipped + 1) & 1, 2 * shape.columns - 1, 2):
            distance, place = _distance_to(shape, right, up, line, half), count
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
    boxed_shape: Array, directions: Array, touches: Array, stops: Array, starts: Array
) -> int:
    """Fill in one state's stops and starts. Gives the number of stops."""
    shape, count = boxed_shape[0], 0
    width = shape.columns - 1
    for angle in range(len(directions)):
        right, up, highest = directions[angle, 0], directions[angle, 1], starts.shape[1]
        for place in range(_list_touches(shape, right, up, touches)):
            touch, stop = touches[place], stops[count]
            unfolded = width / 2 + right * touch.distance
            x, y = (
                0.5 + width - abs(unfolded % (2 * width) - width),
                shape.depth - up * touch.distance,
            )
            stop.line, stop.half = touch.line, touch.half
            stop.landing_line, stop.landing_half = _nearest_cell(shape, x, y)
            stop.banked, stop.blocked = not 0 <= unfolded <= width, touch.distance == 0
            while highest > touch.line:
                highest -= 1
                starts[angle, highest] = count
            count += 1
    return count

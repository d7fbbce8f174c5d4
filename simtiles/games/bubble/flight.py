"""Exact flight, solved once: for each angle, the cells that a shot would touch, in order.

Where a shot stops on touching a cell is fixed, and so is where it lands. The cell nearest to any
point is within 0.58 of it, and a shot keeps at least 0.6 from every bubble, so that cell is empty;
and it is nearer than the next ring to the bubble touched, so it lies beside it. Only a shot that
is touching as it starts has to search for its cell.
"""

from functools import lru_cache
from math import cos, radians, sin

import numpy as np

from simtiles.core.batch import Array
from simtiles.games.bubble.rules import ROW_HEIGHT, BubbleRules

SLACK = 1e-9
# Lines count from the ceiling, which is line 0, and `half` counts half cells from the left wall.
STOP = np.dtype(
    [
        (name, np.int8)
        for name in ("line", "half", "landing_line", "landing_half", "banked", "blocked")
    ]
)


def paths(rules: BubbleRules) -> tuple[Array, Array]:
    """All stops, and `starts[state, angle, line]`: the first stop on that line or above it.

    A state is the rows lost to the ceiling, or else 1 while the top row is a short one.
    """
    shape = (rules.rows, rules.columns, rules.collision, rules.shooter_depth)
    return _paths(*shape, rules.pressure, rules.angles)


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
    starts = np.zeros((len(states[pressure]), len(angles), rows + 1), np.int32)
    stops, count = [], 0
    for state, (lowered, flipped) in enumerate(states[pressure]):
        lines, halves = np.mgrid[1 : rows - lowered + 2, : 2 * columns - 1].reshape(2, -1)
        cells = np.stack([lines, halves])[:, (lines + halves + flipped) % 2 == 1]
        for number, angle in enumerate(angles):
            path = _path(cells, columns, collision - SLACK, depth - lowered * ROW_HEIGHT, angle)
            highest = np.minimum.accumulate(path["line"])
            starts[state, number] = count + np.searchsorted(-highest, -np.arange(rows + 1))
            stops.append(path.view(np.int8))
            count += len(path)
    return np.concatenate(stops).view(STOP), starts


def _path(cells: Array, columns: int, reach: float, depth: float, angle: float) -> Array:
    """Mirrors at the walls unfold the flight into a straight line, past images of the cells."""
    x, y = 0.5 + cells[1] / 2, 0.5 + (cells[0] - 1) * ROW_HEIGHT
    right, up, width = cos(radians(angle)), sin(radians(angle)), columns - 1
    to_ceiling = (depth - 0.5) / up

    # The last line of cells lies below the loss line: a shot can land there, but never meets it.
    holds = np.flatnonzero(cells[0] < cells[0].max())
    rise = depth - y[holds, None]
    level_with = width / 2 + right * rise / up  # the shot's unfolded x, from the left wall
    span = int(np.ceil(reach / up / width)) + 1
    image = np.floor(level_with / width) + np.arange(-span, span + 1)
    across = x[holds, None] - 0.5
    across = image * width + np.where(image % 2, width - across, across) - width / 2
    along, aside = across * right + rise * up, across * up - rise * right
    chord = np.sqrt(np.maximum(reach**2 - aside**2, 0))
    meets = (np.abs(aside) < reach) & (along + chord > 0)
    distance = np.where(meets, np.maximum(along - chord, 0), np.inf).min(axis=1)

    order = np.argsort(distance, kind="stable")[: np.count_nonzero(distance < to_ceiling)]
    distance = np.append(distance[order], to_ceiling)
    unfolded = width / 2 + right * distance
    at_x = 0.5 + width - np.abs(unfolded % (2 * width) - width)
    gaps = np.hypot(at_x[:, None] - x, (depth - up * distance)[:, None] - y)
    landing = (gaps <= gaps.min(axis=1, keepdims=True) + SLACK).argmax(axis=1)

    path = np.zeros(len(distance), STOP)
    path["line"][:-1], path["half"][:-1] = cells[:, holds[order]]
    path["landing_line"], path["landing_half"] = cells[:, landing]
    path["banked"], path["blocked"] = (unfolded < 0) | (unfolded > width), distance == 0
    return path

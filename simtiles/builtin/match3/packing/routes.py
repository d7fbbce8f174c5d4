"""Falls, slides and belts as the routes that kernels follow, and the ways to exits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.paths import SIDES, STEPS, Paths
from simtiles.builtin.match3.level.reach import ways_out
from simtiles.builtin.match3.records import PackedLevel, Route
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array
from simtiles.core.cells import pack_cells
from simtiles.core.text import Cell


def pack_routes(level: PackedLevel, paths: Paths) -> None:
    values, routes = _packed(paths)
    for name, value in values.items():
        level[name] = value
    level["routes"][: len(routes)] = routes


def pack_ways_out(level: PackedLevel, layout: Layout) -> None:
    lengths, cells, nexts = level.way_length, level["ways"]["cells"], level["ways"]["next"]
    for (row, column), (length, way) in ways_out(layout).items():
        lengths[SIDE * column + row], cells[SIDE * column + row] = length, pack_cells(way)
    for (row, column), target in layout.paths.nexts.items():
        nexts[SIDE * column + row] = pack_cells([target])
    level.longest_way = lengths.max() + 1


@lru_cache(maxsize=64)
def _packed(paths: Paths) -> tuple[dict[str, Any], Array]:
    nexts = paths.nexts
    straight = {cell for cell, target in nexts.items() if target == (cell[0] + 1, cell[1])}
    trains = straight if len(set(nexts.values())) == len(nexts) else set()
    routed = {cell: target for cell, target in nexts.items() if cell not in trains}
    all_ways = (routed, *(paths.slides[side] for side in SIDES), paths.belts)
    falls, left, right, belts = (list(_routes(ways, paths)) for ways in all_ways)
    routes = falls + left + right + belts
    values = {
        "straight": pack_cells(straight),
        "trains": pack_cells(trains),
        "routed": pack_cells(routed.values()),
        "fall_routes": len(falls),
        "left_routes": len(falls + left),
        "slide_routes": len(falls + left + right),
        "belt_routes": len(routes),
    }
    rows = [(*offset, pack_cells(targets)) for offset, targets in routes]
    return values, np.array(rows, Route.DTYPE)


def _routes(ways: Mapping[Cell, Cell], paths: Paths) -> Iterable[tuple[Cell, list[Cell]]]:
    """Ways that share a direction and an offset, with the directions in the order of ties."""
    order, targets = list(STEPS), defaultdict(list)
    for cell, target in ways.items():
        offset = target[0] - cell[0], target[1] - cell[1]
        targets[order.index(paths.directions[cell]), offset].append(target)
    return ((offset, targets[rank, offset]) for rank, offset in sorted(targets))

"""Where pieces can get to, once all that can break has broken."""

import heapq
from collections import defaultdict
from functools import lru_cache

from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.paths import STEPS, Paths
from simtiles.core.text import Cell

# A piece falls as soon as there is room. It slides only if no other falls there first, and a swap
# needs a match to be made, so those count as several steps.
_FALL, _SLIDE, _SWAP = 1, 3, 5
Ways = dict[Cell, tuple[int, list[Cell]]]


def is_damaged(layout: Layout, element: Element) -> bool:
    """Whether some trigger takes its layers."""
    return any(table.damage == element.name for table in layout.effects)


def lasts(layout: Layout, element: Element) -> bool:
    """Whether it stays where it is for good."""
    if element.slot == "buried" or any(table.become or table.move for table in element.effects):
        return False
    can_break = element.hit_by or element.exits or is_damaged(layout, element)
    return element.endless or element.renews or not can_break


def blocked_cells(layout: Layout) -> set[Cell]:
    """The cells that nothing will ever pass through."""
    return {
        cell
        for name, element in layout.elements.items()
        if lasts(layout, element) and not element.falls and element.slot != "rider"
        if element.slot == "cover" or not element.swaps
        for cell in layout.placed(name).keys() - layout.paths.belts.keys()
    }


def downstream(layout: Layout, starts: set[Cell], blocked: set[Cell]) -> set[Cell]:
    reached = fresh = starts - blocked
    paths = layout.paths
    while fresh:
        onward = {ways[cell] for ways in paths.all_ways for cell in ways.keys() & fresh}
        fresh = onward - blocked - reached
        reached = reached | fresh
    return reached


def ways_out(layout: Layout) -> Ways:
    """From each cell: the steps to an exit, and the cells that a piece would fall through first."""
    return _ways_out(layout.paths, frozenset(blocked_cells(layout)))


@lru_cache(maxsize=16)
def _ways_out(paths: Paths, blocked: frozenset[Cell]) -> Ways:
    cells = paths.directions.keys() - blocked
    sources: dict[Cell, list[tuple[Cell, int]]] = defaultdict(list)
    for cell in cells:
        for target in paths.onward(cell):
            sources[target].append((cell, _FALL if paths.nexts.get(cell) == target else _SLIDE))
        for down, right in STEPS.values():
            target = cell[0] + down, cell[1] + right
            if frozenset((cell, target)) not in paths.walls:
                sources[target].append((cell, _SWAP))
    ways: Ways = {}
    waiting: list[tuple[int, Cell, list[Cell]]] = sorted(
        (0, cell, []) for cell in paths.exits & cells
    )
    while waiting:  # Dijkstra's, backward from the exits
        length, cell, way = heapq.heappop(waiting)
        if cell not in ways:
            ways[cell] = length, way
            for source, cost in sources[cell]:
                if source not in ways:
                    heapq.heappush(
                        waiting, (length + cost, source, [] if cost == _SWAP else [cell, *way])
                    )
    stranded = max((length for length, _ in ways.values()), default=0) + _SWAP
    return {cell: ways.get(cell, (stranded, [])) for cell in paths.directions} or {(0, 0): (0, [])}

"""Things beneath the floor. The plane of each kind has only their top left cells."""

from simtiles.builtin.match3.engine.layers import is_needed, shape_at, touching
from simtiles.builtin.match3.engine.planes import add, draw_cell, drop, pop_spot, union
from simtiles.builtin.match3.records import PackedElement, PackedLevel
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, cell, get_plane, load, nowhere, shift
from simtiles.core.batch import Array
from simtiles.core.cells import first

_TRIES = 100


@inline
def hiding_ground(game: State, level: PackedLevel) -> Plane:
    """The cells that are not bare."""
    return union(game, level.in_slot.floor & level.lacking.paints)


@routine
def fitting(element: PackedElement, cells: Plane) -> Plane:
    """The top lefts from which all of this element lies within these cells."""
    corners, waiting = cells, load(element.shape)
    while waiting:
        spot, waiting = pop_spot(waiting)
        corners &= shift(cells, -(spot & 15), -(spot >> 4))
    return corners


@inline
def uncovered(game: State, level: PackedLevel, element: PackedElement) -> Plane:
    """Those whose cells are all bare."""
    return get_plane(game, element.plane) & fitting(element, ~hiding_ground(game, level))


@routine
def any_uncovered(game: State, level: PackedLevel) -> bool:
    for index in range(level.element_count):
        if (level.buried >> index) & 1 and uncovered(game, level, level.elements[index]):
            return True
    return False


@routine
def worth_digging(game: State, level: PackedLevel) -> Plane:
    """The cells whose floor a player who wants buried things would clear, by what shows."""
    ground, cells = hiding_ground(game, level), nowhere()
    for index in range(level.element_count):
        element = level.elements[index]
        if (level.buried >> index) & 1 and is_needed(game, element, index):
            if get_plane(game, element.plane) & fitting(element, ground):  # one is unseen
                return ground
            cells |= touching(game, element, ~nowhere())
    return cells & ground


@routine
def bury(
    game: State, level: PackedLevel, counts: Array, ground: Plane, streams: Array, stream: int
) -> None:
    """So many of each element, in this ground. The last try takes places in fill order."""
    for attempt in range(_TRIES + 1):
        free, has_room = ground, True
        for index in range(level.element_count):
            element = level.elements[index]
            if counts[index]:
                drop(game, element.plane, ground)
            for _ in range(counts[index] if has_room else 0):
                corners = fitting(element, free)
                if not corners:
                    has_room = False
                    break
                corner = draw_cell(streams, stream, corners) if attempt < _TRIES else corners
                add(game, element.plane, cell(first(corner)))
                free &= ~shape_at(element, first(corner))
        if has_room:
            return

"""The elements on a board, and their layers.

A cell's number is its layers less one, so elements of one layer need no planes for it. A fuse's
number is its moves. That of an element with `needs` has a bit for each color that is left.
"""

from simtiles.builtin.match3.constants import CLEAR_GOALS, HITS_GOALS, OCCUPIED
from simtiles.builtin.match3.engine.marks import give_color, give_mark
from simtiles.builtin.match3.engine.planes import add, drop, pop_spot, union
from simtiles.builtin.match3.records import PackedElement, PackedLevel, PackedToken
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, everywhere_if, get_plane, load, nowhere, set_plane, shift
from simtiles.core.cells import count


@inline
def nonzero(game: State, element: PackedElement) -> Plane:
    """The cells whose number is not 0, whichever element of its group is there."""
    cells = nowhere()
    for bit in range(element.layers_bits):
        cells |= get_plane(game, element.layers_plane + bit)
    return cells


@routine
def on_last_layer(game: State, element: PackedElement) -> Plane:
    """For a fuse, these are the cells where it has run out."""
    once = twice = nowhere()
    for bit in range(element.layers_bits):
        twice |= once & get_plane(game, element.layers_plane + bit)
        once |= get_plane(game, element.layers_plane + bit)
    return get_plane(game, element.plane) & ~(twice if element.has_needs else once)


@inline
def count_down(game: State, element: PackedElement, cells: Plane) -> None:
    """Subtract one in all these cells at once, borrowing from plane to plane."""
    for index in range(element.layers_plane, element.layers_plane + element.layers_bits):
        cells &= set_plane(game, index, get_plane(game, index) ^ cells)


@inline
def needing(game: State, element: PackedElement, color: int) -> Plane:
    """Where an element with `needs` still has this color."""
    if color >= element.layers_bits:
        return nowhere()
    return get_plane(game, element.plane) & get_plane(game, element.layers_plane + color)


@inline
def unshielded(game: State, element: PackedElement) -> Plane:
    return get_plane(game, element.plane) & ~union(game, element.shielded_by)


@inline
def pieces_of(game: State, element: PackedElement) -> Plane:
    """Its cells; for a large one, only the top left."""
    return get_plane(game, element.plane) & load(element.top_lefts)


@routine
def shape_at(element: PackedElement, spot: int) -> Plane:
    """The cells of one of this element, given its top left."""
    return shift(load(element.shape), spot & 15, spot >> 4)


@routine
def touching(game: State, element: PackedElement, cells: Plane) -> Plane:
    """All the cells of each one that has a cell among these."""
    found, waiting = nowhere(), pieces_of(game, element)
    while waiting:
        spot, waiting = pop_spot(waiting)
        shape = shape_at(element, spot)
        found |= shape & everywhere_if(bool(shape & cells))
    return found


@inline
def count_layers(game: State, element: PackedElement, cells: Plane) -> int:
    """Its layers in these cells. A fuse counts as one."""
    cells &= pieces_of(game, element)
    layers = 0 if element.has_needs else count(cells)
    for bit in range(0 if element.fuse else element.layers_bits):
        worth = 0 if element.has_needs else bit
        layers += count(cells & get_plane(game, element.layers_plane + bit)) << worth
    return layers


@routine
def number_at(game: State, element: PackedElement, place: Plane) -> int:
    number = 0
    for bit in range(element.layers_bits):
        number |= bool(place & get_plane(game, element.layers_plane + bit)) << bit
    return number


@inline
def is_needed(game: State, element: PackedElement, index: int) -> bool:
    """Whether a goal wants those of an element that are on the board hit."""
    return bool(element.clear_all | game.left[CLEAR_GOALS + index] | game.left[HITS_GOALS + index])


@inline
def remove_element(game: State, element: PackedElement, cells: Plane) -> None:
    drop(game, element.plane, cells)
    drop(game, OCCUPIED, cells & everywhere_if(element.in_slot.piece))
    for bit in range(element.layers_bits):
        drop(game, element.layers_plane + bit, cells)


@routine
def put_element(game: State, element: PackedElement, number: int, cells: Plane) -> None:
    add(game, element.plane, cells)
    add(game, OCCUPIED, cells & everywhere_if(element.in_slot.piece))
    for bit in range(element.layers_bits):
        add(game, element.layers_plane + bit, cells & everywhere_if(number >> bit))


@routine
def put_token(game: State, level: PackedLevel, token: PackedToken, cells: Plane) -> None:
    """Into slots that are free. A tile of no given color gets one when the board is at rest."""
    add(game, OCCUPIED, cells & everywhere_if(token.occupies))
    if token.color >= 0:
        give_color(game, cells, token.color)
    if token.mark >= 0:
        give_mark(game, cells, token.mark)
    if token.element >= 0:
        put_element(game, level.elements[token.element], token.number, cells)


@inline
def tile_cells(game: State, level: PackedLevel) -> Plane:
    return get_plane(game, OCCUPIED) & ~union(game, level.in_slot.piece)


@inline
def bare_tiles(game: State, level: PackedLevel) -> Plane:
    return tile_cells(game, level) & ~union(game, level.in_slot.cover | level.in_slot.rider)

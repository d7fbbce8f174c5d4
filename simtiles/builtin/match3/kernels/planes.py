"""A game's numbered planes: changing them, moving what they hold, and the elements' layers."""

from simtiles.builtin.match3.kernels.records import (
    COLORED,
    HIGH,
    JOURNAL_LENGTH,
    LOW,
    MID,
    OCCUPIED,
    PROPELLER,
    TILE_PLANES,
)
from simtiles.core.batch import Record
from simtiles.core.cells import count
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit
from simtiles.core.plane import (
    Plane,
    cell,
    everywhere_if,
    get_plane,
    load,
    nowhere,
    set_plane,
    shift,
    store,
)


@inline
def add(game: Record, index: int, cells: Plane) -> None:
    set_plane(game, index, get_plane(game, index) | cells)


@inline
def drop(game: Record, index: int, cells: Plane) -> None:
    set_plane(game, index, get_plane(game, index) & ~cells)


@inline
def union(game: Record, chosen: int) -> Plane:
    """The cells of the planes whose bits are set in `chosen`."""
    cells = nowhere()
    while chosen:
        cells |= get_plane(game, lowest_bit(chosen))
        chosen &= chosen - 1
    return cells


@inline
def traveling_planes(level: Record) -> int:
    if level is not None:
        return int(level.traveling_planes)
    return TILE_PLANES


@inline
def tile_planes(level: Record) -> int:
    if level is not None:
        return PROPELLER + 1
    return TILE_PLANES


@inline
def wipe(game: Record, planes: int, cells: Plane) -> None:
    """Empty these cells in the first so many planes."""
    for index in range(planes):
        drop(game, index, cells)


@inline
def exchanged(plane: Plane, one: Plane, other: Plane) -> Plane:
    differ = bool(plane & one) ^ bool(plane & other)
    return plane ^ ((one | other) & everywhere_if(differ))


@inline
def exchange(game: Record, planes: int, one: Plane, other: Plane) -> None:
    """Swap two cells in the first so many planes."""
    for index in range(planes):
        set_plane(game, index, exchanged(get_plane(game, index), one, other))


@inline
def add_colors(game: Record, cells: Plane, low: Plane, mid: Plane, high: Plane) -> None:
    add(game, LOW, low)
    add(game, MID, mid)
    add(game, HIGH, high)
    add(game, COLORED, cells)


@inline
def give_color(game: Record, cells: Plane, color: int) -> None:
    low, mid = cells & everywhere_if(color), cells & everywhere_if(color >> 1)
    add_colors(game, cells, low, mid, cells & everywhere_if(color >> 2))


@inline
def on_last_layer(game: Record, element: Record) -> Plane:
    """A cell's number is its layers less one, so elements of one layer need no planes for it.

    A fuse's number is its moves, so for a fuse these are the cells where it has run out.
    """
    more = union(game, ((1 << element.layers_bits) - 1) << element.layers_plane)
    return get_plane(game, element.plane) & ~more


@inline
def count_down(game: Record, element: Record, cells: Plane) -> None:
    """Subtract one in all these cells at once, borrowing from plane to plane."""
    for index in range(element.layers_plane, element.layers_plane + element.layers_bits):
        cells &= set_plane(game, index, get_plane(game, index) ^ cells)


@inline
def pieces_of(game: Record, element: Record) -> Plane:
    """Its cells; for a large piece, only the top left."""
    return get_plane(game, element.plane) & load(element.top_lefts)


@inline
def shape_at(element: Record, spot: int) -> Plane:
    """The cells of one of this element, given its top left."""
    return shift(load(element.shape), spot & 15, spot >> 4) if element.large else cell(spot)


@inline
def count_layers(game: Record, element: Record, cells: Plane) -> int:
    """Its layers in these cells. A fuse counts as one."""
    cells &= pieces_of(game, element)
    layers = count(cells)
    for bit in range(0 if element.fuse else element.layers_bits):
        layers += count(cells & get_plane(game, element.layers_plane + bit)) << bit
    return layers


@inline
def remove_element(game: Record, element: Record, cells: Plane) -> None:
    drop(game, element.plane, cells)
    drop(game, OCCUPIED, cells & everywhere_if(element.is_piece))
    for bit in range(element.layers_bits):
        drop(game, element.layers_plane + bit, cells)


@routine
def put_token(game: Record, level: Record, token: Record, cells: Plane) -> None:
    """Into slots that are free. A tile of no given color gets one when the board is at rest."""
    add(game, OCCUPIED, cells & everywhere_if(token.occupies))
    if token.color >= 0:
        give_color(game, cells, token.color)
    if token.special:
        add(game, token.special, cells)
    if token.element >= 0:
        element = level.elements[token.element]
        add(game, element.plane, cells)
        for bit in range(element.layers_bits):
            add(game, element.layers_plane + bit, cells & everywhere_if(token.number >> bit))


@inline
def note(game: Record, rules: Record, event: int, subject: int, cells: Plane) -> None:
    """Write in the journal, if this game is being replayed."""
    if game.tracing and rules.journal_length < JOURNAL_LENGTH:
        entry = rules.journal[rules.journal_length]
        entry.event, entry.subject = event, subject
        store(entry.cells, cells)
        rules.journal_length += 1

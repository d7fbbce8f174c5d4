"""A game's numbered planes: changing them, moving what they hold, and the elements' layers."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit
from simtiles.core.plane import (
    Plane,
    count,
    everywhere_if,
    get_plane,
    nowhere,
    set_plane,
    store,
)
from simtiles.games.match3.kernels.records import (
    COLORED,
    HIGH,
    JOURNAL_LENGTH,
    LOW,
    MID,
    OCCUPIED,
    TILE_PLANES,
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
    if level is None:
        return TILE_PLANES
    return int(level.traveling_planes)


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
def vacate(game: Record, level: Record, cells: Plane) -> None:
    """Remove all that travels from these cells."""
    for index in range(traveling_planes(level)):
        drop(game, index, cells)


@inline
def add_colors(game: Record, cells: Plane, low: Plane, mid: Plane, high: Plane) -> None:
    add(game, LOW, low)
    add(game, MID, mid)
    add(game, HIGH, high)
    add(game, COLORED, cells)


@inline
def on_last_layer(game: Record, element: Record) -> Plane:
    """A cell's number is its layers less one, so elements of one layer need no planes for it."""
    more = union(game, ((1 << element.layers_bits) - 1) << element.layers_plane)
    return get_plane(game, element.plane) & ~more


@inline
def count_down(game: Record, element: Record, cells: Plane) -> None:
    """Subtract one in all these cells at once, borrowing from plane to plane."""
    for index in range(element.layers_plane, element.layers_plane + element.layers_bits):
        cells &= set_plane(game, index, get_plane(game, index) ^ cells)


@inline
def count_layers(game: Record, element: Record) -> int:
    cells = get_plane(game, element.plane)
    layers = count(cells)
    for bit in range(element.layers_bits):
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
        for bit in range(3):
            add(game, LOW + bit, cells & everywhere_if(token.color >> bit))
        add(game, COLORED, cells)
    if token.special:
        add(game, token.special, cells)
    if token.element >= 0:
        element = level.elements[token.element]
        add(game, element.plane, cells)
        for bit in range(element.layers_bits):
            add(game, element.layers_plane + bit, cells & everywhere_if((token.layers - 1) >> bit))


@inline
def note(game: Record, rules: Record, event: int, subject: int, cells: Plane) -> None:
    """Write in the journal, if this game is being replayed."""
    if game.tracing and rules.journal_length < JOURNAL_LENGTH:
        entry = rules.journal[rules.journal_length]
        entry.event, entry.subject = event, subject
        store(entry.cells, cells)
        rules.journal_length += 1

"""A game's numbered planes: changing them, moving what they hold, and drawing from them."""

from simtiles.builtin.match3.constants import JOURNAL_LENGTH, OCCUPIED, PLAIN_PLANES
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit, popcount
from simtiles.compile.plane import Plane, cell, everywhere_if, get_plane, nowhere, set_plane, store
from simtiles.core.batch import Array
from simtiles.core.cells import count, first, nth
from simtiles.core.streams import below


@inline
def pop_spot(cells: Plane) -> tuple[int, Plane]:
    """The first spot in fill order, and the other cells."""
    spot = first(cells)
    return spot, cells ^ cell(spot)


@inline
def pop_cell(cells: Plane) -> tuple[Plane, Plane]:
    place = cell(first(cells))
    return place, cells ^ place


@inline
def add(game: State, index: int, cells: Plane) -> None:
    set_plane(game, index, get_plane(game, index) | cells)


@inline
def drop(game: State, index: int, cells: Plane) -> None:
    set_plane(game, index, get_plane(game, index) & ~cells)


@inline
def union(game: State, chosen: int) -> Plane:
    """The cells of the planes whose bits are set in `chosen`."""
    cells = nowhere()
    while chosen:
        cells |= get_plane(game, lowest_bit(chosen))
        chosen &= chosen - 1
    return cells


@inline
def traveling_planes(level: MaybeLevel) -> int:
    return PLAIN_PLANES if level is None else level.traveling_planes


@inline
def tile_planes(level: MaybeLevel) -> int:
    return PLAIN_PLANES if level is None else OCCUPIED


@inline
def wipe(game: State, planes: int, cells: Plane) -> None:
    """Empty these cells in the first so many planes."""
    for index in range(planes):
        drop(game, index, cells)


@inline
def remove_pieces(game: State, level: PackedLevel, cells: Plane) -> None:
    wipe(game, OCCUPIED + 1, cells)  # a loop of known length is unrolled
    for index in range(OCCUPIED + 1, level.traveling_planes):
        drop(game, index, cells)


@inline
def exchanged(plane: Plane, one: Plane, other: Plane) -> Plane:
    differ = bool(plane & one) ^ bool(plane & other)
    return plane ^ ((one | other) & everywhere_if(differ))


@inline
def exchange(game: State, planes: int, one: Plane, other: Plane) -> None:
    """Swap two cells in the first so many planes."""
    for index in range(planes):
        set_plane(game, index, exchanged(get_plane(game, index), one, other))


@inline
def note(game: State, scratch: Scratch, event: int, subject: int, cells: Plane) -> None:
    """Write in the journal, if this game is being replayed."""
    if game.tracing:
        _write(scratch, event, subject, cells)


@routine
def _write(scratch: Scratch, event: int, subject: int, cells: Plane) -> None:
    if cells and scratch.journal_length < JOURNAL_LENGTH:
        entry = scratch.journal[scratch.journal_length]
        entry.event, entry.subject = event, subject
        store(entry.cells, cells)
        scratch.journal_length += 1


@inline
def draw_cell(streams: Array, stream: int, cells: Plane) -> Plane:
    """One of these cells, or none if there are none."""
    return cell(_draw_spot(streams, stream, cells)) if cells else cells


@routine
def _draw_spot(streams: Array, stream: int, cells: Plane) -> int:
    return nth(cells, below(streams, stream, count(cells)))


@routine
def draw_bit(game: State, stream: int, bits: int) -> int:
    """The place of one of these bits."""
    for _ in range(below(game.streams, stream, popcount(bits))):
        bits &= bits - 1
    return lowest_bit(bits)

"""New tiles: refills, deals, and reviving a dead board."""

from simtiles.builtin.match3.kernels.coloring import color_tiles, color_without_runs
from simtiles.builtin.match3.kernels.legal import find_moves, swappable
from simtiles.builtin.match3.kernels.planes import (
    add,
    exchange,
    note,
    tile_planes,
    traveling_planes,
    union,
    wipe,
)
from simtiles.builtin.match3.kernels.records import (
    ARRIVED,
    COLORED,
    END_GAME,
    OCCUPIED,
    RAINBOW,
    ROW,
    SHUFFLE,
    SPECIAL_PLANES,
)
from simtiles.builtin.match3.kernels.settling import fall_past, flow
from simtiles.builtin.match3.kernels.tiles import (
    runs,
    square_corners,
    squares,
    view,
)
from simtiles.builtin.match3.kernels.triggers import bare_tiles
from simtiles.core.batch import Record
from simtiles.core.cells import count, nth
from simtiles.core.jit import inline, routine
from simtiles.core.plane import (
    Plane,
    cell,
    get_plane,
    load,
    nowhere,
    set_plane,
)
from simtiles.core.streams import EFFECTS, MISTAKES, absorb, below

TRIES = 100
_BOOSTERS = 4  # follows the four streams that every game has


@inline
def _tile_cells(game: Record, rules: Record, level: Record) -> Plane:
    """The cells that hold a tile, once the board is at rest."""
    if level is None:
        return load(rules.cells)
    held = get_plane(game, OCCUPIED) if level.flows else load(rules.cells)
    return held & ~union(game, level.pieces)


@inline
def _uncolored(game: Record, rules: Record, level: Record) -> Plane:
    cells = _tile_cells(game, rules, level) & ~(get_plane(game, COLORED) | get_plane(game, RAINBOW))
    if level is not None:
        if level.colorless:
            cells &= ~union(game, SPECIAL_PLANES)
    return cells


@inline
def _close_gaps(game: Record, rules: Record, level: Record, emptied: Plane) -> None:
    free = load(rules.cells)
    if level is not None:
        if level.flows:
            wipe(game, level.traveling_planes, emptied)
            flow(game, rules, level)
            return
        emptied |= free & ~get_plane(game, OCCUPIED)  # where pieces broke
        set_plane(game, OCCUPIED, free)
        free &= ~union(game, level.pieces)
    fall_past(game, tile_planes(level), emptied, free)


@inline
def settle(game: Record, rules: Record, level: Record, emptied: Plane) -> None:
    """Remove these tiles, bring the board to rest, and color the new ones."""
    effects = game.streams[EFFECTS]  # tells chance in a round from chance in its settling
    _close_gaps(game, rules, level, emptied)
    arrived = _uncolored(game, rules, level)
    note(game, rules, ARRIVED, effects, arrived)
    color_tiles(game, rules, arrived, rules.queue_length)


@inline
def _in_runs(game: Record, level: Record) -> Plane:
    if level is not None:
        if level.tapping:
            return nowhere()
    tiles = view(game, level)
    across, down = runs(tiles)
    return across | down | squares(square_corners(tiles, level))


@inline
def deal_opening(game: Record, rules: Record, level: Record) -> None:
    for index in range(rules.plane_count):
        set_plane(game, index, get_plane(rules, index))
    if not rules.clean:
        color_tiles(game, rules, _uncolored(game, rules, level), 0)
    if level is not None:
        _close_gaps(game, rules, level, nowhere())
    cells = _uncolored(game, rules, level)
    if not rules.clean:
        if level is not None:
            color_tiles(game, rules, cells, rules.queue_length)
        return
    for _ in range(TRIES):
        wipe(game, COLORED + 1, cells)
        color_without_runs(game, rules, level, cells)
        if not _in_runs(game, level):
            return


@routine
def add_boosters(game: Record, level: Record) -> None:
    """From a stream of their own, so that a game with boosters is dealt as one without."""
    game.booster_stream[0] = absorb(game.streams[MISTAKES], _BOOSTERS)
    for special in level.boosters[: level.booster_count]:
        cells = bare_tiles(game, level) & ~union(game, SPECIAL_PLANES)
        if cells:
            place = cell(nth(cells, below(game.booster_stream, 0, count(cells))))
            add(game, special + (below(game.booster_stream, 0, 2) if special == ROW else 0), place)
            if level.colorless or special == RAINBOW:
                wipe(game, COLORED + 1, place)


@inline
def _shuffle(game: Record, level: Record, cells: Plane) -> None:
    """Fisher-Yates."""
    for left in range(count(cells), 1, -1):
        last = cell(nth(cells, left - 1))
        drawn = cell(nth(cells, below(game.streams, EFFECTS, left)))
        exchange(game, traveling_planes(level), last, drawn)
        cells ^= last


@routine
def revive(game: Record, rules: Record, level: Record) -> bool:
    if rules.dead_board == END_GAME:
        return False
    cells = swappable(game, rules, level) & _tile_cells(game, rules, level)
    for attempt in range(0 if rules.dead_board == SHUFFLE else TRIES, 2 * TRIES):
        if attempt < TRIES:
            _shuffle(game, level, cells)
        else:
            wipe(game, tile_planes(level), cells)
            color_without_runs(game, rules, level, cells)
        if not _in_runs(game, level) & cells and find_moves(game, rules, level):
            return True
    return False

"""New tiles: refills, deals, and reviving a dead board."""

from simtiles.builtin.match3.constants import (
    ARRIVED,
    COLORED,
    END_GAME,
    OCCUPIED,
    REDEAL_PLAIN,
    SHUFFLE,
    SPECIAL,
)
from simtiles.builtin.match3.engine.buried import bury
from simtiles.builtin.match3.engine.layers import bare_tiles
from simtiles.builtin.match3.engine.legal import find_moves, swappable
from simtiles.builtin.match3.engine.marks import colorless_specials, draw_mark, give_mark
from simtiles.builtin.match3.engine.new_colors import color_tiles, color_without_matches
from simtiles.builtin.match3.engine.planes import (
    draw_cell,
    exchange,
    note,
    remove_pieces,
    tile_planes,
    traveling_planes,
    union,
    wipe,
)
from simtiles.builtin.match3.engine.refill_rules import refill_avoiding
from simtiles.builtin.match3.engine.settling import fall_past, flow
from simtiles.builtin.match3.engine.spawners import deal_pieces
from simtiles.builtin.match3.engine.tiles import in_matches
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, cell, get_plane, load, nowhere, set_plane, store
from simtiles.core.cells import count, nth
from simtiles.core.streams import EFFECTS, MISTAKES, absorb, below

TRIES = 100
_BOOSTERS, _BURYING = 4, 5  # these follow the four streams that every game has


@inline
def _tile_cells(game: State, rules: PackedRules, level: MaybeLevel) -> Plane:
    """The cells that hold a tile, once the board is at rest."""
    if level is None:
        return load(rules.cells)
    held = get_plane(game, OCCUPIED) if level.flows else load(rules.cells)
    return held & ~union(game, level.in_slot.piece)


@inline
def _uncolored(game: State, rules: PackedRules, level: MaybeLevel) -> Plane:
    settled = get_plane(game, COLORED) | colorless_specials(game, level)
    return _tile_cells(game, rules, level) & ~settled


@inline
def _close_gaps(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, emptied: Plane
) -> None:
    free = load(rules.cells)
    if level is not None:
        if level.flows:
            remove_pieces(game, level, emptied)
            flow(game, level, scratch)
            return
        emptied |= free & ~get_plane(game, OCCUPIED)  # where pieces broke
        set_plane(game, OCCUPIED, free)
        free &= ~union(game, level.in_slot.piece)
    fall_past(game, tile_planes(level), emptied, free)


@inline
def settle(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, emptied: Plane
) -> None:
    """Remove these tiles, bring the board to rest, and color the new ones."""
    scratch.effects_before_settling = game.streams[EFFECTS]
    _close_gaps(game, rules, level, scratch, emptied)
    arrived = _uncolored(game, rules, level)
    note(game, scratch, ARRIVED, 0, arrived)
    if level is not None:
        if level.fired_plane:
            store(game.carried, load(game.carried) | get_plane(game, level.fired_plane))
            set_plane(game, level.fired_plane, nowhere())
    if not game.leaves_blank:
        _refill(game, rules, level, scratch, arrived)


@inline
def _refill(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, arrived: Plane
) -> None:
    if level is not None:
        if level.refill_avoids and not level.tapping:
            refill_avoiding(game, rules, level, scratch, arrived)
            return
    color_tiles(game, rules, arrived, rules.queue_length)


@inline
def deal_opening(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> None:
    for index in range(rules.plane_count):
        set_plane(game, index, get_plane(rules, index))
    if level is not None:
        if level.buried:
            game.side_stream[0] = absorb(game.streams[MISTAKES], _BURYING)
            bury(game, level, level.bury, load(level.free_ground), game.side_stream, 0)
        deal_pieces(game, level)
    if not rules.clean:
        color_tiles(game, rules, _uncolored(game, rules, level), 0)
    if level is not None:
        _close_gaps(game, rules, level, scratch, nowhere())
    cells = _uncolored(game, rules, level)
    if not rules.clean:
        if level is not None:
            _refill(game, rules, level, scratch, cells)
        return
    for _ in range(TRIES):
        wipe(game, COLORED + 1, cells)
        color_without_matches(game, rules, level, scratch, cells)
        if not in_matches(game, level):
            return


@routine
def add_boosters(game: State, level: PackedLevel) -> None:
    """From a stream of their own, so that a game with boosters is dealt as one without."""
    game.side_stream[0] = absorb(game.streams[MISTAKES], _BOOSTERS)
    for kind in level.boosters[: level.booster_count]:
        cells = bare_tiles(game, level) & ~get_plane(game, SPECIAL)
        if cells:
            place = draw_cell(game.side_stream, 0, cells)
            give_mark(game, place, draw_mark(game.side_stream, 0, kind))
            wipe(game, COLORED + 1, place & colorless_specials(game, level))


@inline
def _shuffle(game: State, level: MaybeLevel, cells: Plane) -> None:
    """Fisher-Yates."""
    for left in range(count(cells), 1, -1):
        last = cell(nth(cells, left - 1))
        drawn = cell(nth(cells, below(game.streams, EFFECTS, left)))
        exchange(game, traveling_planes(level), last, drawn)
        cells ^= last


@routine
def revive(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> bool:
    if rules.dead_board == END_GAME:
        return False
    cells = swappable(game, rules, level) & _tile_cells(game, rules, level)
    if rules.dead_board == REDEAL_PLAIN:
        cells &= ~get_plane(game, SPECIAL)
    for attempt in range(0 if rules.dead_board == SHUFFLE else TRIES, 2 * TRIES):
        if attempt < TRIES:
            _shuffle(game, level, cells)
        else:
            wipe(game, tile_planes(level), cells)
            color_without_matches(game, rules, level, scratch, cells)
        if not in_matches(game, level) & cells and find_moves(game, rules, level):
            return True
    return False

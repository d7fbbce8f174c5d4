"""New tiles: refills, deals, and reviving a dead board."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import wrapping_add
from simtiles.core.plane import (
    Plane,
    cell,
    count,
    everywhere_if,
    first,
    from_word,
    get_plane,
    load,
    nowhere,
    nth,
    set_plane,
    shift,
    upside_down,
    word_of,
)
from simtiles.core.streams import EFFECTS, MISTAKES, TILES, absorb, below
from simtiles.games.match3.kernels.legal import find_moves, swappable
from simtiles.games.match3.kernels.planes import (
    add,
    add_colors,
    exchange,
    give_color,
    note,
    tile_planes,
    traveling_planes,
    union,
    wipe,
)
from simtiles.games.match3.kernels.records import (
    ARRIVED,
    COLORED,
    END_GAME,
    OCCUPIED,
    RAINBOW,
    ROW,
    SHUFFLE,
    SPECIAL_PLANES,
    WEIGHT_TOTAL,
)
from simtiles.games.match3.kernels.settling import fall_past, flow
from simtiles.games.match3.kernels.tiles import (
    Tiles,
    alike,
    color_at,
    runs,
    square_corners,
    squares,
    view,
)
from simtiles.games.match3.kernels.triggers import bare_tiles

TRIES = 100
_BOOSTERS = 4  # follows the four streams that every game has


@inline
def _draw_color(game: Record, rules: Record) -> int:
    if not rules.weighted:
        return below(game.streams, TILES, rules.colors)
    ticket, color = below(game.streams, TILES, WEIGHT_TOTAL), 0
    for passed in range(7):
        ticket -= rules.weights[passed]
        color += ticket >= 0
    return color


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
def color_tiles(game: Record, rules: Record, cells: Plane, queue_length: int) -> None:
    # Upside down, fill order is the order of the bits, so each tile costs a few scalar steps.
    gaps = upside_down(cells)
    low = mid = high = nowhere()
    for index in range((rules.columns + 3) >> 2):
        waiting, lows, mids, highs = word_of(gaps, index), 0, 0, 0
        while waiting:
            place = waiting & wrapping_add(~waiting, 1)
            waiting ^= place
            if game.queued < queue_length:
                color = int(rules.queue[game.queued])
                game.queued += 1
            else:
                color = _draw_color(game, rules)
            lows |= place & -(color & 1)
            mids |= place & -((color >> 1) & 1)
            highs |= place & -(color >> 2)
        low |= from_word(lows, index)
        mid |= from_word(mids, index)
        high |= from_word(highs, index)
    add_colors(game, cells, upside_down(low), upside_down(mid), upside_down(high))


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
def _completing(tiles: Tiles, place: Plane, down: int, right: int) -> int:
    """A bit for each color that would complete a run at `place`, along one axis."""
    before, after = shift(place, -down, -right), shift(place, down, right)
    twos = alike(tiles, down, right)
    colors = 0
    if before & (shift(twos, down, right) | alike(tiles, 2 * down, 2 * right)):
        colors |= 1 << color_at(tiles, before)
    if after & twos:
        colors |= 1 << color_at(tiles, after)
    return colors


@inline
def _draw_allowed(game: Record, rules: Record, banned: int) -> int:
    total = WEIGHT_TOTAL
    for color in range(8):
        total -= rules.weights[color] * ((banned >> color) & 1)
    if total == 0 or total == WEIGHT_TOTAL:
        return _draw_color(game, rules)
    ticket, color = below(game.streams, TILES, total), -1
    while ticket >= 0:
        color += 1
        ticket -= rules.weights[color] * ((~banned >> color) & 1)
    return color


@inline
def _in_runs(game: Record, level: Record) -> Plane:
    if level is not None:
        if level.tapping:
            return nowhere()
    tiles = view(game, level)
    across, down = runs(tiles)
    return across | down | squares(square_corners(tiles, level))


@routine
def _completing_squares(tiles: Tiles, place: Plane) -> int:
    colors = 0
    for down in (-1, 1):
        for right in (-1, 1):
            if shift(place, down, right) & alike(tiles, -down, 0) & alike(tiles, 0, -right):
                colors |= 1 << color_at(tiles, shift(place, down, right))
    return colors


@routine
def _deal_clean(game: Record, rules: Record, level: Record, cells: Plane) -> None:
    """Color these tiles, each from the colors that complete no run, if there are any."""
    hidden = nowhere()
    if level is not None:
        hidden = union(game, level.hiding) | everywhere_if(level.tapping)
    while cells:
        place = cell(first(cells))
        cells ^= place
        tiles, shown = view(game, level), place & ~hidden
        banned = 0
        if shown:
            banned = _completing(tiles, place, 0, 1) | _completing(tiles, place, 1, 0)
            if level is not None:
                if level.propellers:
                    banned |= _completing_squares(tiles, place)
        give_color(game, place, _draw_allowed(game, rules, banned))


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
        _deal_clean(game, rules, level, cells)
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
            _deal_clean(game, rules, level, cells)
        if not _in_runs(game, level) & cells and find_moves(game, rules, level):
            return True
    return False

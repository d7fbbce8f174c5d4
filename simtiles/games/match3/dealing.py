"""New tiles: refills, deals, and reviving a dead board."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import wrapping_add
from simtiles.core.plane import (
    Plane,
    cell,
    count,
    first,
    from_word,
    load,
    nowhere,
    nth,
    shift,
    upside_down,
    word_of,
)
from simtiles.core.streams import EFFECTS, TILES, below
from simtiles.games.match3.records import END_GAME, PAIRS_OFF, SHUFFLE, WEIGHT_TOTAL
from simtiles.games.match3.tiles import (
    Tiles,
    alike,
    color_at,
    find_swaps,
    no_tiles,
    read,
    runs,
    swapped,
    with_tile,
    write,
)

TRIES = 100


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
def _empty(game: Record, tiles: Tiles) -> Plane:
    return load(game.ground.free) & ~(tiles.colored | tiles.rainbow)


@inline
def refill(game: Record, rules: Record, tiles: Tiles, queue_length: int) -> Tiles:
    empty = _empty(game, tiles)
    # Upside down, fill order is the order of the bits, so each tile costs a few scalar steps.
    gaps = upside_down(empty)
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
            mids |= place & -(color >> 1 & 1)
            highs |= place & -(color >> 2)
        low |= from_word(lows, index)
        mid |= from_word(mids, index)
        high |= from_word(highs, index)
    return Tiles(
        tiles.low | upside_down(low),
        tiles.mid | upside_down(mid),
        tiles.high | upside_down(high),
        tiles.colored | empty,
        tiles.row,
        tiles.column,
        tiles.bomb,
        tiles.rainbow,
    )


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
        total -= rules.weights[color] * (banned >> color & 1)
    if total == 0 or total == WEIGHT_TOTAL:
        return _draw_color(game, rules)
    ticket, color = below(game.streams, TILES, total), -1
    while ticket >= 0:
        color += 1
        ticket -= rules.weights[color] * (~banned >> color & 1)
    return color


@inline
def _has_run(tiles: Tiles) -> bool:
    across, down = runs(tiles)
    return bool(across | down)


@routine
def _deal_clean(game: Record, rules: Record, tiles: Tiles) -> bool:
    """Fill round the given tiles. False if they left some cell no color that makes no run."""
    empty = _empty(game, tiles)
    while empty:
        place = cell(first(empty))
        empty ^= place
        banned = _completing(tiles, place, 0, 1) | _completing(tiles, place, 1, 0)
        tiles = with_tile(tiles, place, _draw_allowed(game, rules, banned))
    write(game.tiles, tiles)
    return not _has_run(tiles)


@inline
def deal_opening(game: Record, rules: Record) -> None:
    if not rules.clean:
        write(game.tiles, refill(game, rules, read(rules.tiles), 0))
        return
    for _ in range(TRIES):
        if _deal_clean(game, rules, read(rules.tiles)):
            return


@inline
def _shuffle(game: Record) -> bool:
    """Fisher-Yates over the free cells. True if that leaves no run."""
    tiles, waiting = read(game.tiles), load(game.ground.free)
    for left in range(count(waiting), 1, -1):
        last = cell(nth(waiting, left - 1))
        tiles = swapped(tiles, last, cell(nth(waiting, below(game.streams, EFFECTS, left))))
        waiting ^= last
    write(game.tiles, tiles)
    return not _has_run(tiles)


@routine
def revive(game: Record, rules: Record) -> bool:
    if rules.dead_board == END_GAME:
        return False
    for attempt in range(0 if rules.dead_board == SHUFFLE else TRIES, 2 * TRIES):
        at_rest = _shuffle(game) if attempt < TRIES else _deal_clean(game, rules, no_tiles())
        if at_rest and find_swaps(game, rules.pairs != PAIRS_OFF):
            return True
    return False

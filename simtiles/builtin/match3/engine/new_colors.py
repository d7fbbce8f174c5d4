"""Giving new tiles their colors, in fill order: columns left to right, and bottom up."""

from simtiles.builtin.match3.constants import SHOWN_WIDTH
from simtiles.builtin.match3.engine.marks import Bits, add_colors
from simtiles.builtin.match3.engine.planes import union
from simtiles.builtin.match3.engine.shown_colors import color_one, place_of, show_colors
from simtiles.builtin.match3.engine.tiles import view
from simtiles.builtin.match3.records import MaybeLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import (
    QUICK_DEPOSIT,
    deposit,
    highest_bit,
    popcount,
    shift_right,
    wrapping_add,
)
from simtiles.compile.plane import (
    Plane,
    column_bits,
    from_word,
    from_words,
    lane,
    mirrored,
    nowhere,
    upside_down,
    word_of,
)
from simtiles.core.batch import Array
from simtiles.core.cells import count, pop_bit
from simtiles.core.streams import TILES, peek_eight, skip, weighted


@inline
def draw_allowed(game: State, rules: PackedRules, banned: int) -> int:
    """`banned` has a bit for each color."""
    return weighted(game.streams, TILES, rules.color_draws[banned])


@inline
def color_tiles(game: State, rules: PackedRules, cells: Plane, queue_length: int) -> None:
    tiles = count(cells)
    if QUICK_DEPOSIT and tiles <= 64 and game.queued >= queue_length:
        _color_all_at_once(game, rules, cells, tiles)
    else:
        _color_one_by_one(game, rules, cells, queue_length)


@inline
def _color_all_at_once(game: State, rules: PackedRules, cells: Plane, tiles: int) -> None:
    """The colors' bits are gathered in three words, with the last tile's lowest."""
    lows = mids = highs = drawn = 0
    while drawn < tiles:
        bits = peek_eight(game.streams, TILES, drawn, rules.color_draws[0])
        lows, mids = (lows << 8) | (bits & 255), (mids << 8) | ((bits >> 8) & 255)
        highs, drawn = (highs << 8) | (bits >> 16), drawn + 8
    skip(game.streams, TILES, tiles)
    spare = drawn - tiles
    low = _spread(shift_right(lows, spare), cells)
    mid = _spread(shift_right(mids, spare), cells)
    add_colors(game, cells, Bits(low, mid, _spread(shift_right(highs, spare), cells)))


@inline
def _spread(bits: int, cells: Plane) -> Plane:
    """In a mirror, fill order matches from the highest bit of a plane to the lowest."""
    places = mirrored(cells)
    a, b, c, d = word_of(places, 0), word_of(places, 1), word_of(places, 2), word_of(places, 3)
    after_a = shift_right(bits, popcount(a) & 63)
    after_b = shift_right(after_a, popcount(b) & 63)
    after_c = shift_right(after_b, popcount(c) & 63)
    return mirrored(
        from_words(deposit(bits, a), deposit(after_a, b), deposit(after_b, c), deposit(after_c, d))
    )


@inline
def _color_one_by_one(game: State, rules: PackedRules, cells: Plane, queue_length: int) -> None:
    # Upside down, fill order is the order of the bits, so each tile costs a few scalar steps.
    gaps = upside_down(cells)
    low = mid = high = nowhere()
    for index in range((rules.columns + 3) >> 2):
        waiting, lows, mids, highs = word_of(gaps, index), 0, 0, 0
        while waiting:
            place = waiting & wrapping_add(~waiting, 1)
            waiting ^= place
            if game.queued < queue_length:
                color: int = rules.queue[game.queued]
                game.queued += 1
            else:
                color = draw_allowed(game, rules, 0)
            lows |= place & -(color & 1)
            mids |= place & -((color >> 1) & 1)
            highs |= place & -(color >> 2)
        low |= from_word(lows, index)
        mid |= from_word(mids, index)
        high |= from_word(highs, index)
    add_colors(game, cells, Bits(upside_down(low), upside_down(mid), upside_down(high)))


@inline
def _completing_matches(shown: Array, place: int, step: int) -> int:
    """A bit for each color that would complete a match at `place`, along one axis."""
    before, after = shown[place - step], shown[place + step]
    colors: int = (before & (shown[place - 2 * step] | after)) | (after & shown[place + 2 * step])
    return colors


@inline
def _completing_squares(shown: Array, place: int) -> int:
    colors = 0
    for down in (-SHOWN_WIDTH, SHOWN_WIDTH):
        for right in (-1, 1):
            colors |= shown[place + down] & shown[place + right] & shown[place + down + right]
    return colors


@routine
def color_without_matches(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, cells: Plane
) -> None:
    """Color these tiles, each from the colors that complete no match, if there are any."""
    tiles, hidden, squares = view(game, level), nowhere(), False
    if level is not None:
        hidden = ~nowhere() if level.tapping else union(game, level.having.hides)
        squares = bool(level.squares)
    show_colors(rules, scratch, tiles.color, tiles.colored)
    shown, columns = scratch.shown, column_bits(cells)
    while columns:
        column, columns = pop_bit(columns)
        rows, visible = lane(cells, column), lane(~hidden, column)
        while rows:
            row = highest_bit(rows)
            rows ^= 1 << row
            place, shows = place_of(row, column), (visible >> row) & 1
            banned = _completing_matches(shown, place, 1)
            banned |= _completing_matches(shown, place, SHOWN_WIDTH)
            banned |= _completing_squares(shown, place) if squares else 0
            color = draw_allowed(game, rules, banned * shows)
            color_one(game, scratch, row, column, color)
            shown[place] = shows << color

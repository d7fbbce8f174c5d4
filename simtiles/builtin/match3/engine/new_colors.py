"""Giving new tiles their colors, in fill order: columns left to right, and bottom up."""

from simtiles.builtin.match3.constants import SHOWN_SIDE
from simtiles.builtin.match3.engine.marks import Bits, add_colors, value_at
from simtiles.builtin.match3.engine.planes import pop_bit, pop_spot, union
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
    SIDE,
    Plane,
    cell,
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
from simtiles.core.cells import count
from simtiles.core.streams import TILES, below, draw, peek_below, skip


@inline
def draw_allowed(game: State, rules: PackedRules, banned: int) -> int:
    """`banned` has a bit for each color."""
    drawn, color = shift_right(draw(game.streams, TILES), 32), 0
    for passed in range(8):
        color += drawn >= rules.color_draws[banned, passed]
    return color


@inline
def color_tiles(game: State, rules: PackedRules, cells: Plane, queue_length: int) -> None:
    tiles = count(cells)
    if QUICK_DEPOSIT and tiles <= 64 and game.queued >= queue_length and not rules.weighted:
        _color_all_at_once(game, rules, cells, tiles)
    else:
        _color_one_by_one(game, rules, cells, queue_length)


@inline
def _color_all_at_once(game: State, rules: PackedRules, cells: Plane, tiles: int) -> None:
    """The colors' bits are gathered in three words, with the last tile's lowest."""
    lows = mids = highs = drawn = 0
    while drawn < tiles:
        for _ in range(4):  # most rounds need no more, so the branch is seldom mispredicted
            color = peek_below(game.streams, TILES, drawn, rules.colors)
            lows, mids = (lows << 1) | (color & 1), (mids << 1) | ((color >> 1) & 1)
            highs, drawn = (highs << 1) | (color >> 2), drawn + 1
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
            elif rules.weighted:
                color = draw_allowed(game, rules, 0)
            else:
                color = below(game.streams, TILES, rules.colors)
            lows |= place & -(color & 1)
            mids |= place & -((color >> 1) & 1)
            highs |= place & -(color >> 2)
        low |= from_word(lows, index)
        mid |= from_word(mids, index)
        high |= from_word(highs, index)
    add_colors(game, cells, Bits(upside_down(low), upside_down(mid), upside_down(high)))


@inline
def _shown_place(column: int, row: int) -> int:
    return SHOWN_SIDE * (column + 2) + row + 2


@inline
def _completing_matches(shown: Array, place: int, step: int) -> int:
    """A bit for each color that would complete a match at `place`, along one axis."""
    before, after = shown[place - step], shown[place + step]
    colors: int = (before & (shown[place - 2 * step] | after)) | (after & shown[place + 2 * step])
    return colors


@inline
def _completing_squares(shown: Array, place: int) -> int:
    colors = 0
    for down in (-1, 1):
        for right in (-SHOWN_SIDE, SHOWN_SIDE):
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
    shown, waiting = scratch.shown, tiles.colored  # `shown` has a bit for each visible tile's color
    for place in range(len(shown)):
        shown[place] = 0
    while waiting:
        spot, waiting = pop_spot(waiting)
        shown[_shown_place(spot >> 4, spot & 15)] = 1 << value_at(tiles.color, cell(spot))

    low = mid = high = nowhere()
    columns = column_bits(cells)
    while columns:
        column, columns = pop_bit(columns)
        rows, visible, lows, mids, highs = lane(cells, column), lane(~hidden, column), 0, 0, 0
        while rows:
            row = highest_bit(rows)
            rows ^= 1 << row
            place, shows = _shown_place(column, row), (visible >> row) & 1
            banned = _completing_matches(shown, place, 1) | _completing_matches(
                shown, place, SHOWN_SIDE
            )
            banned |= _completing_squares(shown, place) if squares else 0
            color = draw_allowed(game, rules, banned * shows)
            shown[place] = shows << color
            lows, mids = lows | ((color & 1) << row), mids | (((color >> 1) & 1) << row)
            highs |= (color >> 2) << row
        word, offset = column >> 2, SIDE * (column & 3)
        low |= from_word(lows << offset, word)
        mid |= from_word(mids << offset, word)
        high |= from_word(highs << offset, word)
    add_colors(game, cells, Bits(low, mid, high))

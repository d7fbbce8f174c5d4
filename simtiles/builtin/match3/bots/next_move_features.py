"""The features that say what a position offers the next move."""

from simtiles.builtin.match3.bots.features import FEATURE
from simtiles.builtin.match3.bots.goal_progress import SPECIAL_GOALS
from simtiles.builtin.match3.engine.legal import groups, makes_square, match_shapes
from simtiles.builtin.match3.engine.tiles import Tiles, joined, specials
from simtiles.builtin.match3.level.vocabulary import PAIRS, SPECIALS
from simtiles.builtin.match3.packing.records import BOMB, FIRE_GOALS, PAIR_GOALS, ROW
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Array, Record
from simtiles.core.cells import beside, count, first
from simtiles.core.plane import (
    Plane,
    cell,
    load,
    nowhere,
    shift,
    stamp_at,
    whole_columns,
    whole_rows,
)

_LINE, _RAINBOW = SPECIALS.index("line"), SPECIALS.index("rainbow")
_PAIR_COUNT = len(PAIRS)
_MOST_HITS = 4  # one move seldom takes more


@inline
def _step(tiles: Tiles, level: Record, down: int, right: int) -> tuple[Plane, Plane, Plane]:
    """Where a tile lands, by a step this way, to make any match, a special and a rainbow."""
    ahead, left, between, other = match_shapes(tiles, down, right)
    movers = tiles.colored & shift(tiles.exposed, -down, -right) & tiles.exposed
    more = (ahead & (left | between | other)) | (between & (left | other))
    if level is not None:
        if level.propellers:
            more |= makes_square(tiles, down, right)
    matches = ahead | left | between | other | more
    return shift(matches & movers, down, right), more & movers, left & other & between & movers


@inline
def _next_moves(tiles: Tiles, level: Record) -> tuple[Plane, Plane, Plane]:
    """The cells where the next move could make a match; a special; a rainbow."""
    if level is not None:
        if level.tapping:
            large = (
                groups(tiles, level.tap_specials[_LINE]) if level.tap_specials[_LINE] else nowhere()
            )
            huge = nowhere()
            if level.tap_specials[_RAINBOW] and count(large) >= level.tap_specials[_RAINBOW]:
                huge = groups(tiles, level.tap_specials[_RAINBOW])
            return groups(tiles, 2), large, huge
    a, b = _step(tiles, level, 0, 1), _step(tiles, level, 0, -1)
    c, d = _step(tiles, level, 1, 0), _step(tiles, level, -1, 0)
    return a[0] | b[0] | c[0] | d[0], a[1] | b[1] | c[1] | d[1], a[2] | b[2] | c[2] | d[2]


@routine
def measure_prospects(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    wanted: Plane,
    behind: float,
    found: Array,
) -> None:
    """`behind` is the share left of the slowest goal."""
    landings, making, fives = _next_moves(tiles, level)
    found[FEATURE.next_special] = bool(making) and bool(rules.lines | rules.bombs)
    found[FEATURE.next_rainbow] = bool(fives) and bool(rules.rainbows)
    found[FEATURE.next_hits] = min(count((landings | beside(landings)) & wanted), _MOST_HITS)
    found[FEATURE.like_neighbors] = count(joined(tiles, 0, 1)) + count(joined(tiles, 1, 0))
    special = specials(tiles)
    if not special:
        return
    lines = tiles.row | tiles.column
    found[FEATURE.lines], found[FEATURE.bombs] = count(lines), count(tiles.bomb)
    found[FEATURE.rainbows], found[FEATURE.propellers] = (
        count(tiles.rainbow),
        count(tiles.propeller),
    )
    found[FEATURE.specials_early] = behind * count(special)
    found[FEATURE.specials_at_hand] = bool(special & (~tiles.colored | landings | beside(landings)))
    others, near = special & ~tiles.rainbow, beside(special)
    found[FEATURE.pair] = bool(others & beside(others)) and bool(rules.pairs)
    found[FEATURE.rainbow_pair] = bool(tiles.rainbow & near)
    apart = (
        shift(special, 1, 1) | shift(special, 1, -1) | shift(special, 2, 0) | shift(special, 0, 2)
    )
    found[FEATURE.near_pair] = bool(special & apart)
    reach, bombs = whole_rows(tiles.row) | whole_columns(tiles.column), tiles.bomb
    while bombs:
        reach |= stamp_at(rules.areas[BOMB - ROW].whole, first(bombs))
        bombs ^= cell(first(bombs))
    found[FEATURE.aimed] = count(reach & wanted & load(rules.cells))
    if level is not None:
        if rules.goals_in_use & SPECIAL_GOALS:
            _measure_special_goals(game, level, tiles, found)


@inline
def _measure_special_goals(game: Record, level: Record, tiles: Tiles, found: Array) -> None:
    kinds = (tiles.row | tiles.column, tiles.bomb, tiles.rainbow, tiles.propeller)
    useful = nowhere()
    for kind in range(len(kinds)):
        useful |= kinds[kind] if game.left[FIRE_GOALS + kind] else nowhere()
    for pair in range(_PAIR_COUNT):
        if game.left[PAIR_GOALS + pair]:
            one = other = nowhere()
            for kind in range(len(kinds)):
                if (level.pair_specials[pair] >> kind) & 1:
                    one, other = kinds[kind], one
            is_alike = not level.pair_specials[pair] & (level.pair_specials[pair] - 1)
            useful |= one | other
            if one & beside(one if is_alike else other):
                found[FEATURE.wanted_pair] = 1.0
    found[FEATURE.wanted_specials] = count(useful)

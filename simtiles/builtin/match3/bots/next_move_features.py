"""The features that say what a position offers the next move."""

from simtiles.builtin.match3.bots.features import FEATURE
from simtiles.builtin.match3.bots.goal_progress import SPECIAL_GOALS
from simtiles.builtin.match3.constants import (
    FIRE_GOALS,
    KIND_NAMED,
    KINDS,
    MARK_NUMBERS,
    PAIR_GOALS,
)
from simtiles.builtin.match3.engine.legal import groups, makes_square, match_shapes
from simtiles.builtin.match3.engine.marks import kind_count, of_kind, of_marks, value_at, with_value
from simtiles.builtin.match3.engine.planes import pop_spot
from simtiles.builtin.match3.engine.tiles import Tiles, joined, rainbows
from simtiles.builtin.match3.level.specials import BLASTING, PAIRS, SPECIALS
from simtiles.builtin.match3.packing.numbering import marks_of
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import (
    Plane,
    cell,
    load,
    nowhere,
    shift,
    stamp_at,
    whole_columns,
    whole_rows,
)
from simtiles.core.batch import Array
from simtiles.core.cells import beside, count

_LINE, _RAINBOW = KIND_NAMED["line"], KIND_NAMED["rainbow"]
_ROW, _COLUMN = MARK_NUMBERS["-"], MARK_NUMBERS["|"]
# The other specials whose area says what they will hit.
_STAMPED = marks_of([kind for kind in BLASTING if kind != "line" and not SPECIALS[kind].carries])
_PAIR_COUNT = len(PAIRS)
_MOST_HITS = 4  # one move seldom takes more


@inline
def _step(tiles: Tiles, level: MaybeLevel, down: int, right: int) -> tuple[Plane, Plane, Plane]:
    """Where a tile lands, by a step this way, to make any match, a special and a rainbow."""
    ahead, left, between, other = match_shapes(tiles, down, right)
    movers = tiles.colored & shift(tiles.exposed, -down, -right) & tiles.exposed
    more = (ahead & (left | between | other)) | (between & (left | other))
    if level is not None:
        if level.squares:
            more |= makes_square(tiles, down, right)
    matches = ahead | left | between | other | more
    return shift(matches & movers, down, right), more & movers, left & other & between & movers


@inline
def _next_moves(tiles: Tiles, level: MaybeLevel) -> tuple[Plane, Plane, Plane]:
    """The cells where the next move could make a match; a special; a rainbow."""
    if level is not None:
        if level.tapping:
            for_line, for_rainbow = level.tap_specials[_LINE], level.tap_specials[_RAINBOW]
            large = groups(tiles, for_line) if for_line else nowhere()
            huge = groups(tiles, for_rainbow) if 0 < for_rainbow <= count(large) else nowhere()
            return groups(tiles, 2), large, huge
    a, b = _step(tiles, level, 0, 1), _step(tiles, level, 0, -1)
    c, d = _step(tiles, level, 1, 0), _step(tiles, level, -1, 0)
    return a[0] | b[0] | c[0] | d[0], a[1] | b[1] | c[1] | d[1], a[2] | b[2] | c[2] | d[2]


@routine
def measure_prospects(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    tiles: Tiles,
    wanted: Plane,
    behind: float,
    found: Array,
) -> None:
    """`behind` is the share left of the slowest goal."""
    landings, making, fives = _next_moves(tiles, level)
    found[FEATURE.next_special] = bool(making) and max(rules.of_four, rules.of_crossing) >= 0
    found[FEATURE.next_rainbow] = bool(fives) and rules.of_five >= 0
    found[FEATURE.next_hits] = min(count((landings | beside(landings)) & wanted), _MOST_HITS)
    found[FEATURE.like_neighbors] = count(joined(tiles, 0, 1)) + count(joined(tiles, 1, 0))
    special = tiles.special
    if not special:
        return
    for kind in range(kind_count(level)):
        found[FEATURE.lines + kind] = count(of_kind(tiles.mark, special, kind))
    found[FEATURE.specials_early] = behind * count(special)
    found[FEATURE.specials_at_hand] = bool(special & (~tiles.colored | landings | beside(landings)))
    others, near = special & ~rainbows(tiles), beside(special)
    found[FEATURE.pair] = bool(others & beside(others)) and bool(rules.pairs)
    found[FEATURE.rainbow_pair] = bool(rainbows(tiles) & near)
    apart = shift(special, 1, 1) | shift(special, 1, -1)
    apart |= shift(special, 2, 0) | shift(special, 0, 2)
    found[FEATURE.near_pair] = bool(special & apart)
    reach = whole_rows(with_value(tiles.mark, special, _ROW))
    reach |= whole_columns(with_value(tiles.mark, special, _COLUMN))
    waiting = of_marks(tiles.mark, special, _STAMPED)
    while waiting:
        spot, waiting = pop_spot(waiting)
        reach |= stamp_at(rules.areas[value_at(tiles.mark, cell(spot))].whole, spot)
    found[FEATURE.aimed] = count(reach & wanted & load(rules.cells))
    if level is not None:
        if rules.goals_in_use & SPECIAL_GOALS:
            _measure_special_goals(game, level, tiles, found)


@inline
def _measure_special_goals(game: State, level: PackedLevel, tiles: Tiles, found: Array) -> None:
    useful = nowhere()
    for kind in range(KINDS):
        useful |= (
            of_kind(tiles.mark, tiles.special, kind) if game.left[FIRE_GOALS + kind] else nowhere()
        )
    for pair in range(_PAIR_COUNT):
        if game.left[PAIR_GOALS + pair]:
            one = other = nowhere()
            for kind in range(KINDS):
                if (level.pair_specials[pair] >> kind) & 1:
                    one, other = of_kind(tiles.mark, tiles.special, kind), one
            is_alike = not level.pair_specials[pair] & (level.pair_specials[pair] - 1)
            useful |= one | other
            if one & beside(one if is_alike else other):
                found[FEATURE.wanted_pair] = 1.0
    found[FEATURE.wanted_specials] = count(useful)

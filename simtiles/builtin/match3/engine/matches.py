"""What a round hits and makes. Nothing here changes a board."""

from typing import NamedTuple

from simtiles.builtin.match3.constants import FIRST_MARK, STRONGEST_KINDS, TURNS
from simtiles.builtin.match3.engine.blasts import paintable
from simtiles.builtin.match3.engine.firing import fire, is_pair, pair_of
from simtiles.builtin.match3.engine.marks import Bits, draw_mark, written, zeros
from simtiles.builtin.match3.engine.planes import union
from simtiles.builtin.match3.engine.tiles import (
    Tiles,
    group_of,
    joined,
    matches,
    square_corners,
    squares,
)
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Firing, Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import SIDE, Plane, cell, everywhere_if, get_plane, load, nowhere, shift
from simtiles.core.cells import count, first, flood, lowest

NewSpecials = tuple[Plane, Bits]  # where specials are made, and their marks


class Round(NamedTuple):
    matches: Plane
    blast: Plane  # may reach beyond the tiles, to elements and off the board
    fired: Plane
    painted: Plane
    by_color: Plane  # the tiles that a rainbow hit for their color
    swapped: Plane
    pushing: Plane  # the matches that hit their neighbors
    counted: Plane  # the tiles that score and are collected
    kept: Plane  # where specials are made
    made: Bits  # their marks
    pair: int  # for a level's goals: the place in `PAIRS` of what was swapped, or -1


@inline
def hit_tiles(tiles: Tiles, found: Round) -> Plane:
    return (found.matches | found.blast) & tiles.exposed


@inline
def plan_round(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    tiles: Tiles,
    origin: Plane,
    target: Plane,
    stream: int,
) -> Round:
    """`origin` and `target` are the cells of the move: one for a tap, and none after round 1."""
    none, pair, swapping = nowhere(), is_pair(tiles, rules, origin, target), True
    hit = blast = fired = painted = by_color = swapped = set_off = kept = none
    made, aiming = zeros(), False
    if level is not None:
        blast, swapping = load(game.carried), not level.tapping
        swapped, aiming = (origin ^ target) & everywhere_if(swapping), game.carried_targets > 0
        set_off = (origin | target) & everywhere_if(level.colorless)
        if level.tapping and target & tiles.colored:
            hit = group_of(tiles, target)
            kept, made = _make_by_tap(game, level, tiles, hit, target, stream)
    if swapping and not pair:
        (across, down), corners = matches(tiles), square_corners(tiles, level)
        hit = across | down | squares(corners)
        if corners | (across & down) | _starts(tiles, 0, 1, 4) | _starts(tiles, 1, 0, 4):
            kept, made = _make_specials(game, rules, level, tiles, origin | target)
    if pair or aiming or (hit | blast | set_off) & tiles.special:
        blast, fired, by_color = fire(
            game, rules, level, scratch, tiles, hit, origin, target, stream
        )
    pushing, counts_made, kind = hit, none, -1
    if level is not None:
        kind = pair_of(rules, tiles, origin, target).kind if pair else -1
        counts_made = everywhere_if(level.count_made)
        if level.having.paints and game.dealt:
            painted = _painted(game, level, tiles, hit, bool(origin))
            painted |= load(scratch.firing.painted) if fired else none
            painted &= paintable(game, level)
        if fired and load(scratch.firing.converted):
            kept, made = _converted(scratch.firing)
        if fired and level.run_with_special:
            pushing &= ~_groups_at(level, tiles, hit, tiles.special)
    counted = (hit | blast) & tiles.exposed & ~(kept & ~counts_made)
    return Round(hit, blast, fired, painted, by_color, swapped, pushing, counted, kept, made, kind)


@inline
def _converted(firing: Firing) -> NewSpecials:
    marks = Bits(get_plane(firing, 0), get_plane(firing, 1), get_plane(firing, 2))
    return load(firing.converted), marks


@routine
def _groups_at(level: PackedLevel, tiles: Tiles, hit: Plane, cells: Plane) -> Plane:
    """The groups of this round that have one of these cells."""
    if not hit & cells or level.tapping:
        return hit & everywhere_if(bool(hit & cells))
    across, down = matches(tiles)
    joins_right, joins_below = _joins(tiles, across, down, square_corners(tiles, level))
    return flood(hit & cells, joins_right, joins_below)


@inline
def _starts(tiles: Tiles, down: int, right: int, length: int) -> Plane:
    """Where four, or five, tiles of one color start."""
    twos = joined(tiles, down, right)
    fours = twos & shift(twos, -down, -right) & shift(twos, -2 * down, -2 * right)
    return fours if length == 4 else fours & shift(fours, -down, -right)


@inline
def _joins(tiles: Tiles, across: Plane, down: Plane, corners: Plane) -> tuple[Plane, Plane]:
    """The cells that share a match with the cell to their right, and with the one below."""
    joins_right = (joined(tiles, 0, 1) & across) | corners | shift(corners, 1, 0)
    return joins_right, (joined(tiles, 1, 0) & down) | corners | shift(corners, 0, 1)


@inline
def _kind_made(
    rules: PackedRules, fives: Plane, crossings: Plane, fours: Plane, corners: Plane
) -> int:
    """The special that a group makes, given the shapes that it holds; or -1."""
    if rules.of_five >= 0 and fives:
        return rules.of_five
    if rules.of_crossing >= 0 and crossings:
        return rules.of_crossing
    if rules.of_four >= 0 and fours:
        return rules.of_four
    return rules.of_square if corners else -1


@inline
def _stands_upright(game: State, rules: PackedRules, is_wide: bool, swap: Plane) -> bool:
    """Whether a line that is made clears a column."""
    if rules.swipe and game.dealt and not swap and game.origin != game.target:
        return abs(game.origin - game.target) != SIDE
    return is_wide != bool(rules.along)


@routine
def _make_specials(
    game: State, rules: PackedRules, level: MaybeLevel, tiles: Tiles, swap: Plane
) -> NewSpecials:
    (across, down), corners = matches(tiles), square_corners(tiles, level)
    joins_right, joins_below = _joins(tiles, across, down, corners)
    wide_fours = _starts(tiles, 0, 1, 4)
    fours = wide_fours | _starts(tiles, 1, 0, 4)
    fives = _starts(tiles, 0, 1, 5) | _starts(tiles, 1, 0, 5)
    kept, made = nowhere(), zeros()
    seeds = fours | (across & down) | corners
    while seeds:
        group = flood(cell(first(seeds)), joins_right, joins_below)
        seeds &= ~group
        crossings, free = group & across & down, group & tiles.exposed
        if not game.dealt and group ^ free:
            continue  # nothing breaks in the opening, so this group would make specials for ever
        if level is not None:
            is_full = 0 < level.specials_per_round <= count(kept)
            if is_full or (level.run_with_special and group & tiles.special):
                continue
        place = free & swap
        if free and not place:
            place = cell(lowest(free & crossings if free & crossings else free))
        kind = _kind_made(rules, group & fives, crossings, group & fours, group & corners)
        if kind >= 0:
            upright = _stands_upright(game, rules, bool(group & wide_fours), swap)
            kept |= place
            made = written(made, place, FIRST_MARK[kind] + TURNS[kind] * upright)
    return kept, made


@routine
def _make_by_tap(
    game: State, level: PackedLevel, tiles: Tiles, group: Plane, tapped: Plane, stream: int
) -> NewSpecials:
    free, size = group & tiles.exposed, count(group)
    kind, reached = -1, 0
    for each in STRONGEST_KINDS:
        if free and reached < level.tap_specials[each] <= size:
            kind, reached = each, level.tap_specials[each]
    if kind < 0:
        return nowhere(), zeros()
    place = tapped if tapped & free else cell(lowest(free))
    return place, written(zeros(), place, draw_mark(game.streams, stream, kind))


@routine
def _painted(game: State, level: PackedLevel, tiles: Tiles, hit: Plane, is_move: bool) -> Plane:
    """The groups that paint: those that touch paint, or by a house rule all of such a move's."""
    paint = union(game, level.having.paints)
    if level.paints_every_run and is_move and hit & paint:
        return hit
    return _groups_at(level, tiles, hit, paint)

"""What a round hits and makes. Nothing here changes a board."""

from typing import NamedTuple

from simtiles.builtin.match3.engine.firing import fire, is_pair
from simtiles.builtin.match3.engine.planes import union
from simtiles.builtin.match3.engine.targets import paintable
from simtiles.builtin.match3.engine.tiles import (
    Tiles,
    group_of,
    joined,
    matches,
    specials,
    square_corners,
    squares,
)
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Record
from simtiles.core.cells import count, first, flood, lowest
from simtiles.core.plane import SIDE, Plane, cell, everywhere_if, load, nowhere, shift
from simtiles.core.streams import below

_LINE, _BOMB, _RAINBOW, _PROPELLER = range(4)  # as in `SPECIALS`


class Made(NamedTuple):
    row: Plane
    column: Plane
    bomb: Plane
    rainbow: Plane
    propeller: Plane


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
    made: Made


@inline
def hit_tiles(tiles: Tiles, found: Round) -> Plane:
    return (found.matches | found.blast) & tiles.exposed


@inline
def plan_round(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    tiles: Tiles,
    origin: Plane,
    target: Plane,
    stream: int,
) -> Round:
    """`origin` and `target` are the cells of the move: one for a tap, and none after round 1."""
    none, pair, swapping = nowhere(), is_pair(tiles, rules, origin, target), True
    made = Made(none, none, none, none, none)
    hit = blast = fired = painted = by_color = swapped = set_off = none
    aiming = False
    if level is not None:
        blast, swapping = load(game.carried), not level.tapping
        swapped, aiming = (origin ^ target) & everywhere_if(swapping), game.carried_targets > 0
        set_off = (origin | target) & everywhere_if(level.colorless)
        if level.tapping and target & tiles.colored:
            hit = group_of(tiles, target)
            made = _make_by_tap(game, level, tiles, hit, target, stream)
    if swapping and not pair:
        (across, down), corners = matches(tiles), square_corners(tiles, level)
        hit = across | down | squares(corners)
        if corners | (across & down) | _starts(tiles, 0, 1, 4) | _starts(tiles, 1, 0, 4):
            made = _make_specials(game, rules, level, tiles, origin | target)
    if pair or aiming or (hit | blast | set_off) & specials(tiles):
        blast, fired, by_color = fire(
            game, rules, level, scratch, tiles, hit, origin, target, stream
        )
    pushing, counts_made = hit, none
    if level is not None:
        counts_made = everywhere_if(level.count_made)
        if level.having.paints and game.dealt:
            painted = _painted(game, rules, level, scratch, tiles, hit, bool(fired))
            if level.paints_every_run and origin and hit & union(game, level.having.paints):
                painted |= hit & paintable(game, rules, level)
        if fired and level.rainbow_only_makes:
            made = _with_converted(made, scratch.firing)
        if fired and level.run_with_special:
            pushing &= ~_groups_at(level, tiles, hit, specials(tiles))
    kept = made.row | made.column | made.bomb | made.rainbow | made.propeller
    counted = (hit | blast) & tiles.exposed & ~(kept & ~counts_made)
    return Round(hit, blast, fired, painted, by_color, swapped, pushing, counted, kept, made)


@inline
def _with_converted(made: Made, firing: Record) -> Made:
    row, column = made.row | load(firing.rows_made), made.column | load(firing.columns_made)
    bomb, propeller = made.bomb | load(firing.bombs_made), load(firing.propellers_made)
    return Made(row, column, bomb, made.rainbow, made.propeller | propeller)


@routine
def _groups_at(level: Record, tiles: Tiles, hit: Plane, cells: Plane) -> Plane:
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


@routine
def _make_specials(game: Record, rules: Record, level: Record, tiles: Tiles, swap: Plane) -> Made:
    (across, down), corners = matches(tiles), square_corners(tiles, level)
    joins_right, joins_below = _joins(tiles, across, down, corners)
    wide_fours = _starts(tiles, 0, 1, 4)
    fours = wide_fours | _starts(tiles, 1, 0, 4)
    fives = _starts(tiles, 0, 1, 5) | _starts(tiles, 1, 0, 5)
    row = column = bomb = rainbow = propeller = nowhere()
    seeds = fours | (across & down) | corners
    while seeds:
        group = flood(cell(first(seeds)), joins_right, joins_below)
        seeds &= ~group
        crossings, free = group & across & down, group & tiles.exposed
        if not game.dealt and group ^ free:
            continue  # nothing breaks in the opening, so this group would make specials for ever
        if level is not None:
            is_full = (
                0 < level.specials_per_round <= count(row | column | bomb | rainbow | propeller)
            )
            if is_full or (level.run_with_special and group & specials(tiles)):
                continue
        place = free & swap
        if free and not place:
            place = cell(lowest(free & crossings if free & crossings else free))
        if rules.rainbows and group & fives:
            rainbow |= place
        elif rules.bombs and crossings:
            bomb |= place
        elif rules.lines and group & fours:
            clears_row = bool(group & wide_fours) == bool(rules.along)
            if rules.swipe and game.dealt and not swap and game.origin != game.target:
                clears_row = abs(game.origin - game.target) == SIDE
            if clears_row:
                row |= place
            else:
                column |= place
        elif group & corners:
            propeller |= place
    return Made(row, column, bomb, rainbow, propeller)


@routine
def _make_by_tap(
    game: Record, level: Record, tiles: Tiles, group: Plane, tapped: Plane, stream: int
) -> Made:
    free, size = group & tiles.exposed, count(group)
    kind, reached = -1, 0
    for each in (_RAINBOW, _BOMB, _LINE, _PROPELLER):
        if free and reached < level.tap_specials[each] <= size:
            kind, reached = each, level.tap_specials[each]
    place = tapped if tapped & free or not free else cell(lowest(free))
    line, upright = place & everywhere_if(kind == _LINE), nowhere()
    if line:
        upright = everywhere_if(below(game.streams, stream, 2))
    return Made(
        line & ~upright,
        line & upright,
        place & everywhere_if(kind == _BOMB),
        place & everywhere_if(kind == _RAINBOW),
        place & everywhere_if(kind == _PROPELLER),
    )


@routine
def _painted(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    tiles: Tiles,
    hit: Plane,
    fired: bool,
) -> Plane:
    """The groups that touch paint and the blasts that start on it, where the floor can take it."""
    cells = _groups_at(level, tiles, hit, union(game, level.having.paints))
    if fired:
        cells |= load(scratch.firing.painted)
    return cells & paintable(game, rules, level)

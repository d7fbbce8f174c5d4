"""What a round hits and makes. Nothing here changes a board."""

from typing import NamedTuple

from simtiles.builtin.match3.kernels.firing import fire, is_pair
from simtiles.builtin.match3.kernels.planes import union
from simtiles.builtin.match3.kernels.tiles import (
    Tiles,
    alike,
    group_of,
    runs,
    specials,
    square_corners,
    squares,
)
from simtiles.core.batch import Record
from simtiles.core.cells import count, first, flood, lowest
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, cell, everywhere_if, load, nowhere, shift
from simtiles.core.streams import below

_LINE, _BOMB, _RAINBOW, _PROPELLER = range(4)  # as in `SPECIALS`


class Made(NamedTuple):
    row: Plane
    column: Plane
    bomb: Plane
    rainbow: Plane
    propeller: Plane


class Round(NamedTuple):
    runs: Plane
    blast: Plane  # may reach beyond the tiles, to elements and off the board
    fired: Plane
    painted: Plane
    kept: Plane  # where specials are made
    made: Made


@inline
def hit_tiles(tiles: Tiles, found: Round) -> Plane:
    return (found.runs | found.blast) & tiles.exposed


@inline
def plan_round(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    origin: Plane,
    target: Plane,
    stream: int,
) -> Round:
    """`origin` and `target` are the cells of the move: one for a tap, and none after round 1."""
    none, pair, swapping = nowhere(), is_pair(tiles, rules, origin, target), True
    made = Made(none, none, none, none, none)
    hit = blast = fired = painted = set_off = none
    if level is not None:
        blast, swapping = load(game.carried), not level.tapping
        set_off = (origin | target) & everywhere_if(level.colorless)
        if level.tapping and target & tiles.colored:
            hit = group_of(tiles, target)
            made = _make_by_tap(game, level, tiles, hit, target, stream)
    if swapping and not pair:
        (across, down), corners = runs(tiles), square_corners(tiles, level)
        hit = across | down | squares(corners)
        if corners | (across & down) | _starts(tiles, 0, 1, 4) | _starts(tiles, 1, 0, 4):
            made = _make_specials(game, rules, level, tiles, origin | target)
    if pair or (hit | blast | set_off) & specials(tiles):
        blast, fired = fire(game, rules, level, tiles, hit, blast, origin, target, stream)
    if level is not None:
        if level.painting and game.dealt:
            painted = _painted(game, rules, level, tiles, hit, bool(fired))
    kept = made.row | made.column | made.bomb | made.rainbow | made.propeller
    return Round(hit, blast, fired, painted, kept, made)


@inline
def _starts(tiles: Tiles, down: int, right: int, length: int) -> Plane:
    """Where four, or five, tiles of one color start."""
    twos = alike(tiles, down, right)
    fours = twos & shift(twos, -down, -right) & shift(twos, -2 * down, -2 * right)
    return fours if length == 4 else fours & shift(fours, -down, -right)


@inline
def _joins(tiles: Tiles, across: Plane, down: Plane, corners: Plane) -> tuple[Plane, Plane]:
    """The cells that share a run with the cell to their right, and with the one below."""
    joins_right = (alike(tiles, 0, 1) & across) | corners | shift(corners, 1, 0)
    return joins_right, (alike(tiles, 1, 0) & down) | corners | shift(corners, 0, 1)


@routine
def _make_specials(game: Record, rules: Record, level: Record, tiles: Tiles, swap: Plane) -> Made:
    (across, down), corners = runs(tiles), square_corners(tiles, level)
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
        place = free & swap
        if free and not place:
            place = cell(lowest(free & crossings if free & crossings else free))
        if rules.rainbows and group & fives:
            rainbow |= place
        elif rules.bombs and crossings:
            bomb |= place
        elif rules.lines and group & fours:
            if bool(group & wide_fours) == bool(rules.along):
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
    game: Record, rules: Record, level: Record, tiles: Tiles, hit: Plane, fired: bool
) -> Plane:
    """The groups that touch paint and the blasts that start on it, where the floor can take it."""
    cells = hit & union(game, level.painting)
    if cells and level.tapping:
        cells = hit
    elif cells:
        across, down = runs(tiles)
        joins_right, joins_below = _joins(tiles, across, down, square_corners(tiles, level))
        cells = flood(cells, joins_right, joins_below)
    if fired:
        cells |= load(level.firing.painted)
    return cells & load(rules.cells) & ~union(game, level.floors | level.shielding)

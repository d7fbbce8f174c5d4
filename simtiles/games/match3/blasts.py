"""What a round hits and makes: groups, pairs and chain reactions. Nothing here changes a game."""

from typing import NamedTuple

from simtiles.core.batch import Array, Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit, popcount
from simtiles.core.plane import (
    Plane,
    beside,
    cell,
    count,
    everywhere_if,
    first,
    flood,
    lowest,
    nowhere,
    shift,
    whole_columns,
    whole_rows,
)
from simtiles.core.streams import below
from simtiles.games.match3.records import MODERN, PAIRS_OFF
from simtiles.games.match3.tiles import Tiles, alike, color_at, of_color, runs, specials


class Made(NamedTuple):
    row: Plane
    column: Plane
    bomb: Plane
    rainbow: Plane


class Round(NamedTuple):
    runs: Plane
    blast: Plane  # may reach beyond the tiles, to crates and off the board
    fired: Plane
    kept: Plane  # where specials are made
    made: Made


@inline
def is_pair(tiles: Tiles, rules: Record, both: Plane) -> bool:
    if tiles.rainbow & both:
        return True
    return bool(rules.pairs != PAIRS_OFF) and not both & ~specials(tiles)


@inline
def hit_tiles(tiles: Tiles, found: Round) -> Plane:
    return (found.runs | found.blast) & (tiles.colored | tiles.rainbow)


@inline
def plan_round(
    tiles: Tiles, rules: Record, origin: Plane, target: Plane, streams: Array, purpose: int
) -> Round:
    """`origin` and `target` are the cells just swapped, and empty after the first round."""
    none = nowhere()
    made = Made(none, none, none, none)
    if target and is_pair(tiles, rules, origin | target):
        blast, fired = _pair(tiles, rules, origin, target, streams, purpose)
        return Round(none, blast, fired, none, made)
    across, down = runs(tiles)
    hit, blast, fired = across | down, none, none
    if across & down | _starts(tiles, 0, 1, 4) | _starts(tiles, 1, 0, 4):
        made = _make_specials(tiles, rules, across, down, origin | target)
    if hit & specials(tiles):
        blast, fired = _chain(tiles, rules, hit, none, streams, purpose)
    return Round(hit, blast, fired, made.row | made.column | made.bomb | made.rainbow, made)


@inline
def _starts(tiles: Tiles, down: int, right: int, length: int) -> Plane:
    """Where four, or five, tiles of one color start."""
    twos = alike(tiles, down, right)
    fours = twos & shift(twos, -down, -right) & shift(twos, -2 * down, -2 * right)
    return fours if length == 4 else fours & shift(fours, -down, -right)


@routine
def _make_specials(tiles: Tiles, rules: Record, across: Plane, down: Plane, swap: Plane) -> Made:
    joins_right, joins_below = alike(tiles, 0, 1) & across, alike(tiles, 1, 0) & down
    wide_fours = _starts(tiles, 0, 1, 4)
    fours = wide_fours | _starts(tiles, 1, 0, 4)
    fives = _starts(tiles, 0, 1, 5) | _starts(tiles, 1, 0, 5)
    row = column = bomb = rainbow = nowhere()
    seeds = fours | across & down
    while seeds:
        group = flood(cell(first(seeds)), joins_right, joins_below)
        seeds &= ~group
        crossings = group & across & down
        place = group & swap
        if not place:
            place = cell(lowest(crossings if crossings else group))
        if rules.rainbows and group & fives:
            rainbow |= place
        elif rules.bombs and crossings:
            bomb |= place
        elif rules.lines and group & fours:
            if bool(group & wide_fours) == bool(rules.along):
                row |= place
            else:
                column |= place
    return Made(row, column, bomb, rainbow)


@inline
def _widen(cells: Plane) -> Plane:
    cells |= shift(cells, 0, 1) | shift(cells, 0, -1)
    return cells | shift(cells, 1, 0) | shift(cells, -1, 0)


@inline
def _bomb_blast(bombs: Plane, rules: Record, radius: int) -> Plane:
    for _ in range(radius):
        bombs = _widen(bombs) if rules.square else bombs | beside(bombs)
    return bombs


@inline
def _random_color(tiles: Tiles, streams: Array, purpose: int) -> Plane:
    present = 0
    for color in range(8):
        present |= bool(of_color(tiles, color)) << color
    if not present:
        return nowhere()
    for _ in range(below(streams, purpose, popcount(present))):
        present &= present - 1
    return of_color(tiles, lowest_bit(present))


@routine
def _chain(
    tiles: Tiles, rules: Record, hit: Plane, fired: Plane, streams: Array, purpose: int
) -> tuple[Plane, Plane]:
    """Fire every special that is hit and has not fired, until none is. Gives (blast, fired)."""
    blast = nowhere()
    firing = hit & specials(tiles) & ~fired
    while firing:
        fired |= firing
        blast |= whole_rows(firing & tiles.row) | whole_columns(firing & tiles.column)
        blast |= _bomb_blast(firing & tiles.bomb, rules, rules.bomb_radius)
        for _ in range(count(firing & tiles.rainbow)):
            blast |= _random_color(tiles, streams, purpose)
        firing = blast & specials(tiles) & ~fired
    return blast, fired


@inline
def _rainbow_pair(
    tiles: Tiles, rules: Record, partner: Plane, streams: Array, purpose: int
) -> tuple[Plane, Plane]:
    """Gives (blast, the tiles that were converted and have fired)."""
    if not partner:
        return ~nowhere(), nowhere()
    chosen = of_color(tiles, color_at(tiles, partner))
    if partner & tiles.bomb:
        return _bomb_blast(chosen, rules, rules.bomb_radius), chosen
    if not partner & specials(tiles):
        return chosen, nowhere()
    upright, waiting = nowhere(), chosen
    while waiting:
        place = cell(first(waiting))
        upright |= place & everywhere_if(below(streams, purpose, 2))
        waiting ^= place
    return whole_rows(chosen & ~upright) | whole_columns(upright), chosen


@routine
def _pair(
    tiles: Tiles, rules: Record, origin: Plane, target: Plane, streams: Array, purpose: int
) -> tuple[Plane, Plane]:
    both = origin | target
    bombs, spent = count(both & tiles.bomb), both & specials(tiles)
    if both & tiles.rainbow:
        blast, converted = _rainbow_pair(tiles, rules, both & tiles.colored, streams, purpose)
        spent |= converted
    elif rules.pairs == MODERN and bombs == 2:
        blast = _bomb_blast(target, rules, rules.bomb_radius + 1)
    elif rules.pairs == MODERN:
        center = _widen(target) if bombs else target
        blast = whole_rows(center) | whole_columns(center)
    elif bombs == 1:
        blast = whole_rows(_widen(both & tiles.row)) | whole_columns(_widen(both & tiles.column))
    else:
        blast = spent = nowhere()  # each fires as itself
    blast |= both
    further, fired = _chain(tiles, rules, blast, spent, streams, purpose)
    return blast | further, fired

"""What a round hits and makes: groups, pairs and chain reactions. Nothing here changes a board."""

from typing import NamedTuple

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit, popcount
from simtiles.core.plane import (
    Plane,
    beside,
    cell,
    count,
    everywhere_if,
    extend,
    first,
    flood,
    lowest,
    nowhere,
    shift,
    whole_columns,
    whole_rows,
)
from simtiles.core.streams import below
from simtiles.games.match3.kernels.records import MODERN, PAIRS_OFF
from simtiles.games.match3.kernels.tiles import Tiles, alike, color_at, of_color, runs, specials


class Made(NamedTuple):
    row: Plane
    column: Plane
    bomb: Plane
    rainbow: Plane


class Round(NamedTuple):
    runs: Plane
    blast: Plane  # may reach beyond the tiles, to elements and off the board
    fired: Plane
    converted: Plane  # the tiles that a rainbow turned into specials, and its partner
    kept: Plane  # where specials are made
    made: Made


@inline
def is_pair(tiles: Tiles, rules: Record, both: Plane) -> bool:
    if not both & specials(tiles) or both & ~tiles.exposed:
        return False
    return bool(tiles.rainbow & both) or (rules.pairs != PAIRS_OFF and not both & ~specials(tiles))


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
    """`origin` and `target` are the cells just swapped, and empty after the first round."""
    none = nowhere()
    made = Made(none, none, none, none)
    hit = blast = fired = converted = none
    if is_pair(tiles, rules, origin | target):
        blast, fired, converted = _pair(game, rules, level, tiles, origin, target, stream)
    else:
        across, down = runs(tiles)
        hit = across | down
        if (across & down) | _starts(tiles, 0, 1, 4) | _starts(tiles, 1, 0, 4):
            made = _make_specials(game, rules, tiles, across, down, origin | target)
    if (hit | blast) & specials(tiles) & ~fired:
        further, fired = _chain(game, rules, level, tiles, hit | blast, fired, stream)
        blast |= further
    kept = made.row | made.column | made.bomb | made.rainbow
    return Round(hit, blast, fired, converted, kept, made)


@inline
def _starts(tiles: Tiles, down: int, right: int, length: int) -> Plane:
    """Where four, or five, tiles of one color start."""
    twos = alike(tiles, down, right)
    fours = twos & shift(twos, -down, -right) & shift(twos, -2 * down, -2 * right)
    return fours if length == 4 else fours & shift(fours, -down, -right)


@routine
def _make_specials(
    game: Record, rules: Record, tiles: Tiles, across: Plane, down: Plane, swap: Plane
) -> Made:
    joins_right, joins_below = alike(tiles, 0, 1) & across, alike(tiles, 1, 0) & down
    wide_fours = _starts(tiles, 0, 1, 4)
    fours = wide_fours | _starts(tiles, 1, 0, 4)
    fives = _starts(tiles, 0, 1, 5) | _starts(tiles, 1, 0, 5)
    row = column = bomb = rainbow = nowhere()
    seeds = fours | (across & down)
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
    return Made(row, column, bomb, rainbow)


@inline
def _ray(starts: Plane, stops: Plane, down: int, right: int) -> Plane:
    return extend(shift(starts, down, right), ~shift(stops, down, right), down, right)


@routine
def _stopped_lines(rows: Plane, columns: Plane, stops: Plane) -> Plane:
    across = _ray(rows, stops, 0, 1) | _ray(rows, stops, 0, -1)
    return rows | across | columns | _ray(columns, stops, 1, 0) | _ray(columns, stops, -1, 0)


@inline
def line_blast(tiles: Tiles, level: Record, rows: Plane, columns: Plane) -> Plane:
    """What the lines that start in these cells hit."""
    if level is not None:  # noqa: SIM102 (numba drops only a test that stands alone)
        if tiles.stops:
            return _stopped_lines(rows, columns, tiles.stops)
    return whole_rows(rows) | whole_columns(columns)


@inline
def _three_high(cells: Plane) -> Plane:
    return cells | shift(cells, 1, 0) | shift(cells, -1, 0)


@inline
def _three_wide(cells: Plane) -> Plane:
    return cells | shift(cells, 0, 1) | shift(cells, 0, -1)


@inline
def bomb_blast(bombs: Plane, rules: Record, radius: int) -> Plane:
    for _ in range(radius):
        bombs = _three_high(_three_wide(bombs)) if rules.square else bombs | beside(bombs)
    return bombs


@inline
def _random_color(game: Record, tiles: Tiles, stream: int) -> Plane:
    present = 0
    for color in range(8):
        present |= bool(of_color(tiles, color)) << color
    if not present:
        return nowhere()
    for _ in range(below(game.streams, stream, popcount(present))):
        present &= present - 1
    return of_color(tiles, lowest_bit(present))


@routine
def _chain(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    hit: Plane,
    fired: Plane,
    stream: int,
) -> tuple[Plane, Plane]:
    """Fire every special that is hit and has not fired, until none is. Gives (blast, fired)."""
    blast = nowhere()
    firing = hit & specials(tiles) & ~fired
    while firing:
        fired |= firing
        blast |= line_blast(tiles, level, firing & tiles.row, firing & tiles.column)
        blast |= bomb_blast(firing & tiles.bomb, rules, rules.bomb_radius)
        for _ in range(count(firing & tiles.rainbow)):
            blast |= _random_color(game, tiles, stream)
        firing = blast & specials(tiles) & ~fired
    return blast, fired


@inline
def _coin_tosses(game: Record, cells: Plane, stream: int) -> Plane:
    """The cells, in fill order, for which a coin comes up 1."""
    chosen = nowhere()
    while cells:
        place = cell(first(cells))
        chosen |= place & everywhere_if(below(game.streams, stream, 2))
        cells ^= place
    return chosen


@routine
def _pair(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    origin: Plane,
    target: Plane,
    stream: int,
) -> tuple[Plane, Plane, Plane]:
    """Gives (blast, the specials that are spent, the tiles that were converted)."""
    both = blast = origin | target
    spent, bombs = both & specials(tiles), count(both & tiles.bomb)
    rows = columns = converted = nowhere()
    if not both & ~tiles.rainbow:
        blast = ~nowhere()
    elif both & tiles.rainbow and not both & tiles.colored:
        spent &= tiles.rainbow  # a hidden partner gives it no color
    elif both & tiles.rainbow:
        partner = both & tiles.colored
        chosen = of_color(tiles, color_at(tiles, partner))
        blast |= chosen
        if partner & specials(tiles):
            converted = chosen & tiles.exposed
            if bombs:
                blast |= bomb_blast(converted, rules, rules.bomb_radius)
            else:
                columns = _coin_tosses(game, converted, stream)
                rows = converted & ~columns
    elif rules.pairs == MODERN and bombs == 2:
        blast |= bomb_blast(target, rules, rules.bomb_radius + 1)
    elif rules.pairs == MODERN:
        rows, columns = (_three_high(target), _three_wide(target)) if bombs else (target, target)
    elif bombs == 1:
        rows, columns = _three_high(both & tiles.row), _three_wide(both & tiles.column)
    else:
        spent = nowhere()  # each fires as itself
    return blast | line_blast(tiles, level, rows, columns), spent | converted, converted

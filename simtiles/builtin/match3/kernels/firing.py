"""Specials firing: a pair, then wave after wave, and a propeller whenever the waves run out.

What only some levels need to know of it is left in `level.firing`.
"""

from simtiles.builtin.match3.kernels.blasts import (
    bomb_blast,
    commonest_color,
    line_blast,
    propeller_target,
    random_color,
    three_high,
    three_wide,
)
from simtiles.builtin.match3.kernels.planes import union
from simtiles.builtin.match3.kernels.records import BOMB, COLUMN, MODERN, OCCUPIED, PAIRS_OFF, ROW
from simtiles.builtin.match3.kernels.tiles import Tiles, color_at, of_color, specials
from simtiles.core.batch import Record
from simtiles.core.cells import count, first
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, store
from simtiles.core.streams import below


@inline
def is_pair(tiles: Tiles, rules: Record, origin: Plane, target: Plane) -> bool:
    both = origin ^ target  # none for a tap by itself
    if not both & specials(tiles) or both & ~tiles.exposed:
        return False
    return bool(tiles.rainbow & both) or (rules.pairs != PAIRS_OFF and not both & ~specials(tiles))


@inline
def pair_kind(tiles: Tiles, both: Plane) -> int:
    """Its place in `PAIRS`."""
    lines = count(both & (tiles.row | tiles.column))
    bombs, rainbows = count(both & tiles.bomb), count(both & tiles.rainbow)
    if both & tiles.propeller:
        return 9 - 2 * lines - bombs + rainbows
    if rainbows:
        return 3 + lines + 2 * bombs + 3 * (rainbows - 1)
    return bombs


@inline
def _paint(level: Record, sources: Plane, blast: Plane) -> Plane:
    """Gives the blast, and notes it as painted if it comes from a special on paint."""
    if level is not None:
        if sources & load(level.firing.painters):
            store(level.firing.painted, load(level.firing.painted) | blast)
    return blast


@inline
def _explode(rules: Record, level: Record, bombs: Plane, radius: int) -> Plane:
    blast = bomb_blast(bombs, rules, radius)
    if level is not None:
        again = blast & load(rules.cells) & everywhere_if(level.bomb_twice)
        store(level.firing.again, load(level.firing.again) | again)
    return blast


@inline
def _convert(game: Record, tiles: Tiles, cells: Plane, partner: Plane, stream: int) -> Tiles:
    """The tiles, with those in `cells` turned into the partner's kind of special."""
    lines = waiting = cells & everywhere_if(bool(partner & (tiles.row | tiles.column)))
    upright = nowhere()
    while waiting:
        place = cell(first(waiting))
        upright |= place & everywhere_if(below(game.streams, stream, 2))
        waiting ^= place
    bombs = cells & everywhere_if(bool(partner & tiles.bomb))
    return Tiles(
        tiles.low,
        tiles.mid,
        tiles.high,
        tiles.colored,
        (tiles.row & ~cells) | (lines & ~upright),
        (tiles.column & ~cells) | upright,
        (tiles.bomb & ~cells) | bombs,
        tiles.rainbow,
        (tiles.propeller & ~cells) | (cells & ~(lines | bombs)),
        tiles.exposed,
        tiles.stops,
    )


@inline
def _rainbows_color(level: Record, tiles: Tiles, partner: Plane) -> Plane:
    """A hidden partner gives it none."""
    if level is not None:
        if level.colorless and partner & specials(tiles):
            return commonest_color(tiles)
    return of_color(tiles, color_at(tiles, partner)) if partner & tiles.colored else nowhere()


@inline
def _launch_pair(level: Record, tiles: Tiles, both: Plane) -> None:
    if level is not None:
        firing, passenger = level.firing, both & ~tiles.propeller
        paints = bool(both & load(firing.painters))
        if passenger:
            firing.load = (
                ROW if passenger & tiles.row else BOMB if passenger & tiles.bomb else COLUMN
            )
            firing.loaded_flights, firing.load_paints = level.propeller_targets, paints
        elif paints:
            firing.painting_flights = 3 * level.propeller_targets
        else:
            firing.flights = 3 * level.propeller_targets


@inline
def _pair(
    rules: Record, level: Record, tiles: Tiles, both: Plane, target: Plane
) -> tuple[Plane, Plane]:
    """For a pair with no rainbow. Gives its blast, and the specials that it spends."""
    bombs, rows, columns = count(both & tiles.bomb), target, target
    if both & tiles.propeller:
        _launch_pair(level, tiles, both)
        return both, both
    if rules.pairs != MODERN and bombs != 1:
        return both, nowhere()  # each fires as itself
    if bombs == 2:
        return both | _explode(rules, level, target, rules.bomb_radius + 1), both
    if rules.pairs != MODERN:
        rows, columns = both & tiles.row, both & tiles.column
    if bombs:
        rows, columns = three_high(rows), three_wide(columns)
    return both | line_blast(tiles, level, rows, columns), both


@inline
def _wave(
    game: Record, rules: Record, level: Record, tiles: Tiles, firing: Plane, stream: int
) -> Plane:
    blast = line_blast(tiles, level, firing & tiles.row, firing & tiles.column)
    blast |= _explode(rules, level, firing & tiles.bomb, rules.bomb_radius)
    rainbows = firing & tiles.rainbow
    while rainbows:
        place = cell(first(rainbows))
        rainbows ^= place
        blast |= _paint(level, place, random_color(game, tiles, stream))
    if level is not None:
        painters, propellers = firing & load(level.firing.painters), firing & tiles.propeller
        if painters:
            lines = line_blast(tiles, level, painters & tiles.row, painters & tiles.column)
            _paint(
                level, painters, lines | bomb_blast(painters & tiles.bomb, rules, rules.bomb_radius)
            )
        if propellers:
            level.firing.painting_flights += count(propellers & painters) * level.propeller_targets
            level.firing.flights += count(propellers & ~painters) * level.propeller_targets
    return blast


@inline
def _fly(
    game: Record, rules: Record, level: Record, tiles: Tiles, hit: Plane, stream: int
) -> Plane:
    """What the next propeller hits; nothing, once none is owed a target or no target is left."""
    if level is not None:
        firing = level.firing
        if firing.loaded_flights or firing.painting_flights or firing.flights:
            blast = propeller_target(game, rules, level, tiles, hit, stream)
            if firing.loaded_flights:
                firing.loaded_flights, paints = firing.loaded_flights - 1, bool(firing.load_paints)
                if firing.load == BOMB:
                    blast = _explode(rules, level, blast, rules.bomb_radius)
                else:
                    rows = blast & everywhere_if(firing.load == ROW)
                    blast = line_blast(tiles, level, rows, blast ^ rows)
            else:
                paints = firing.painting_flights > 0
                firing.painting_flights -= paints
                firing.flights -= not paints
            return _paint(level, everywhere_if(paints), blast)
    return nowhere()


@routine
def fire(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    hit: Plane,
    blast: Plane,
    origin: Plane,
    target: Plane,
    stream: int,
) -> tuple[Plane, Plane]:
    """Given the runs and any blast from before, gives the whole blast and the specials fired."""
    both, fired, pair = origin | target, nowhere(), is_pair(tiles, rules, origin, target)
    if level is not None:
        _begin(game, level, both & everywhere_if(pair))
        if level.colorless and not pair and not both & ~get_plane(game, OCCUPIED):
            blast |= both & specials(tiles)
            fired = both & tiles.rainbow
            if fired:
                blast |= _paint(level, fired, commonest_color(tiles))
    if pair:
        partner, fired = both & ~tiles.rainbow, both & tiles.rainbow
        if not partner:
            cells = ~nowhere()
        elif fired:
            cells = _rainbows_color(level, tiles, partner)
            if partner & specials(tiles):
                tiles = _convert(game, tiles, cells & tiles.exposed, partner, stream)
        else:
            cells, fired = _pair(rules, level, tiles, both, target)
        blast |= _paint(level, both, both | cells)
    while True:
        firing = (hit | blast) & specials(tiles) & ~fired
        fired |= firing
        if firing:
            blast |= _wave(game, rules, level, tiles, firing, stream)
            continue
        further = _fly(game, rules, level, tiles, hit | blast, stream)
        if not further:
            break
        blast |= further
    if level is not None:
        kinds = (tiles.row | tiles.column, tiles.bomb, tiles.rainbow, tiles.propeller)
        for kind in range(len(kinds)):
            level.firing.fired[kind] = count(fired & kinds[kind])
    return blast, fired


@inline
def _begin(game: Record, level: Record, pair: Plane) -> None:
    firing, painters = level.firing, union(game, level.painting)
    store(firing.painters, painters | pair if pair & painters else painters)
    store(firing.painted, nowhere())
    store(firing.again, nowhere())
    firing.flights = firing.painting_flights = firing.loaded_flights = 0

"""Specials firing: a pair, then wave after wave, and targets whenever the waves run out.

What only some levels need to know of it is left in `scratch.firing`.
"""

from simtiles.builtin.match3.engine.blasts import area_at, commonest_color, random_color
from simtiles.builtin.match3.engine.planes import union
from simtiles.builtin.match3.engine.targets import draw_targets, target_classes
from simtiles.builtin.match3.engine.tiles import Tiles, color_at, mark_at, of_color, specials
from simtiles.builtin.match3.packing.records import (
    FIRES,
    FROM_BOTH,
    FROM_LINE,
    OCCUPIED,
    PARALLEL_LINES,
    PROPELLER,
    ROW,
    STAYS,
    TWO_PROPELLERS,
)
from simtiles.compile.jit import inline, shared
from simtiles.core.batch import Record
from simtiles.core.cells import count, first
from simtiles.core.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, store
from simtiles.core.streams import below


@inline
def is_pair(tiles: Tiles, rules: Record, origin: Plane, target: Plane) -> bool:
    both = origin ^ target  # none for a tap by itself
    if not both & specials(tiles) or both & ~tiles.exposed:
        return False
    return bool(tiles.rainbow & both) or (bool(rules.pairs) and not both & ~specials(tiles))


@inline
def pair_kind(rules: Record, tiles: Tiles, origin: Plane, target: Plane) -> int:
    """Its place in `PAIRS`."""
    return int(rules.pair_kinds[mark_at(tiles, origin), mark_at(tiles, target)])


@inline
def _on_paint(level: Record, scratch: Record, cells: Plane) -> bool:
    if level is not None:
        return bool(cells & load(scratch.firing.painters))
    return False


@inline
def _paint(level: Record, scratch: Record, paints: bool, blast: Plane) -> Plane:
    """Gives the blast, and notes it if it paints."""
    if level is not None:
        if paints:
            store(scratch.firing.painted, load(scratch.firing.painted) | blast)
    return blast


@inline
def _go_off(level: Record, scratch: Record, area: Record, blast: Plane, paints: bool) -> Plane:
    """Gives the blast of this area, and notes what else comes of it."""
    if level is not None:
        firing = scratch.firing
        store(firing.again, load(firing.again) | (blast & everywhere_if(area.twice)))
        firing.painting_targets += area.targets * paints
        firing.targets += area.targets * (not paints)
    return _paint(level, scratch, paints, blast)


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
    row, column = (tiles.row & ~cells) | (lines & ~upright), (tiles.column & ~cells) | upright
    bomb = (tiles.bomb & ~cells) | bombs
    propeller = (tiles.propeller & ~cells) | (cells & ~(lines | bombs))
    low, mid, high, colored = tiles[:4]
    exposed, stops, countable, across, down = tiles[9:]
    return Tiles(
        low,
        mid,
        high,
        colored,
        row,
        column,
        bomb,
        tiles.rainbow,
        propeller,
        exposed,
        stops,
        countable,
        across,
        down,
    )


@inline
def _rainbows_color(level: Record, tiles: Tiles, partner: Plane) -> Plane:
    """A hidden partner gives it none."""
    if level is not None:
        if level.colorless and partner & specials(tiles):
            return commonest_color(tiles)
    return of_color(tiles, color_at(tiles, partner)) if partner & tiles.colored else nowhere()


@inline
def _carry_off(
    rules: Record, level: Record, scratch: Record, tiles: Tiles, both: Plane, target: Plane
) -> Plane:
    """A propeller with a line or a bomb, which it will drop at each of its targets."""
    firing, area = scratch.firing, rules.areas[PROPELLER - ROW]
    blast = both | area_at(area, level, tiles.stops, first(target))
    store(firing.again, blast & everywhere_if(area.twice))
    firing.load, firing.loaded_targets = mark_at(tiles, both & ~tiles.propeller) - 1, area.targets
    firing.load_paints = _on_paint(level, scratch, both)
    return blast


@inline
def _pair(
    rules: Record, level: Record, scratch: Record, tiles: Tiles, origin: Plane, target: Plane
) -> tuple[Plane, Plane]:
    """For a pair with no rainbow. Gives its blast, and the specials that it spends."""
    both, kind = origin | target, pair_kind(rules, tiles, origin, target)
    if level is not None:
        if not both & ~tiles.propeller:
            kind = TWO_PROPELLERS
        elif both & tiles.propeller:
            spent = both & tiles.propeller if level.carried_special_fires else both
            return _carry_off(rules, level, scratch, tiles, both, target), spent
    if not (both & ~tiles.row and both & ~tiles.column):
        kind = PARALLEL_LINES
    lines = both & (tiles.row | tiles.column)
    line = target if target & lines else lines
    upright = bool(line & tiles.column)
    area = rules.pair_areas[2 * kind + upright]
    if not area.is_given:
        return both, nowhere()  # each fires as itself
    blast = both
    origins = both if area.origin == FROM_BOTH else line if area.origin == FROM_LINE else target
    while origins:
        spot = first(origins)
        origins ^= cell(spot)
        blast |= area_at(area, level, tiles.stops, spot)
    return _go_off(level, scratch, area, blast, _on_paint(level, scratch, both)), both


@inline
def _hit_targets(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    tiles: Tiles,
    hit: Plane,
    stream: int,
) -> Plane:
    """Draw all the targets that wait. Gives what they hit, with the blasts of what they drop."""
    firing, classes = scratch.firing, target_classes(game, level, tiles)
    paints = bool(firing.load_paints)
    drops = draw_targets(game, rules, level, classes, hit, firing.loaded_targets, paints, stream)
    hit |= drops
    painted = draw_targets(game, rules, level, classes, hit, firing.painting_targets, True, stream)
    blast = draw_targets(game, rules, level, classes, hit | painted, firing.targets, False, stream)
    blast |= _paint(level, scratch, True, painted)
    firing.targets = firing.painting_targets = firing.loaded_targets = 0
    while drops:
        spot, area = first(drops), rules.areas[firing.load]
        drops ^= cell(spot)
        cells = cell(spot) | area_at(area, level, tiles.stops, spot)
        blast |= _go_off(level, scratch, area, cells, paints)
    return blast


@shared
def fire(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    tiles: Tiles,
    hit: Plane,
    origin: Plane,
    target: Plane,
    stream: int,
) -> tuple[Plane, Plane, Plane]:
    """Gives the blast, the specials fired, and what rainbows took for its color."""
    both, pair = origin | target, is_pair(tiles, rules, origin, target)
    blast = fired = by_color = spared = nowhere()
    able = ~nowhere()  # the specials that fire when they are hit
    if level is not None:
        blast = load(game.carried)
        _begin(game, level, scratch, tiles, both & everywhere_if(pair))
        if level.blasted_rainbow != FIRES:
            able = ~tiles.rainbow
            spared = tiles.rainbow & everywhere_if(level.blasted_rainbow == STAYS)
        if level.colorless and not pair and not both & ~get_plane(game, OCCUPIED):
            blast |= both & specials(tiles)
            fired = both & tiles.rainbow
            if fired:
                by_color = commonest_color(tiles)
                blast |= _paint(level, scratch, _on_paint(level, scratch, fired), by_color)
    if pair:
        partner, fired = both & ~tiles.rainbow, both & tiles.rainbow
        if not partner:
            cells, spared = ~nowhere(), nowhere()
        elif fired:
            cells = by_color = _rainbows_color(level, tiles, partner)
            if partner & specials(tiles):
                tiles = _convert(game, tiles, cells & tiles.exposed, partner, stream)
                if level is not None:
                    if (level.rainbow_only_makes >> (ROW - 1 + mark_at(tiles, partner))) & 1:
                        if level.colorless:  # a rider needs a tile with a color
                            cells &= ~union(game, level.in_slot.rider)
                        _leave_converted(scratch.firing, tiles, cells)
                        both = cells = fired
                        by_color = nowhere()
                    elif level.colorless:
                        fired |= partner  # it is only spent
        else:
            cells, fired = _pair(rules, level, scratch, tiles, origin, target)
        blast |= _paint(level, scratch, _on_paint(level, scratch, both), both | cells)
        if level is not None:
            if not level.pairs_chain and not (both & tiles.rainbow and partner & specials(tiles)):
                able &= both
    while True:
        wave = (hit | blast) & specials(tiles) & able & ~fired
        fired |= wave
        if not wave:
            if level is not None:
                firing = scratch.firing
                if firing.targets | firing.painting_targets | firing.loaded_targets:
                    blast |= _hit_targets(game, rules, level, scratch, tiles, hit | blast, stream)
                    continue
            break
        while wave:
            spot = first(wave)
            place = cell(spot)
            wave ^= place
            area = rules.areas[mark_at(tiles, place) - 1]
            cells = area_at(area, level, tiles.stops, spot)
            if place & tiles.rainbow:
                cells = random_color(game, tiles, stream)
                by_color |= cells
            blast |= _go_off(level, scratch, area, place | cells, _on_paint(level, scratch, place))
    spared &= ~fired
    if level is not None:
        store(scratch.firing.painted, load(scratch.firing.painted) & ~spared)
        store(scratch.firing.again, load(scratch.firing.again) & ~spared)
        kinds = (tiles.row | tiles.column, tiles.bomb, tiles.rainbow, tiles.propeller)
        for kind in range(len(kinds)):
            scratch.firing.fired[kind] = count(fired & kinds[kind])
    return blast & ~spared, fired, by_color


@inline
def _leave_converted(firing: Record, tiles: Tiles, cells: Plane) -> None:
    store(firing.rows_made, tiles.row & cells)
    store(firing.columns_made, tiles.column & cells)
    store(firing.bombs_made, tiles.bomb & cells)
    store(firing.propellers_made, tiles.propeller & cells)


@inline
def _begin(game: Record, level: Record, scratch: Record, tiles: Tiles, pair: Plane) -> None:
    firing, painters = scratch.firing, union(game, level.having.paints)
    store(firing.painters, painters | pair if pair & painters else painters)
    store(firing.painted, nowhere())
    store(firing.again, nowhere())
    _leave_converted(firing, tiles, nowhere())
    firing.targets, firing.painting_targets, firing.loaded_targets = game.carried_targets, 0, 0

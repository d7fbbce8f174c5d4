"""Specials firing: the move's own first, then wave after wave, and targets when the waves run out.

    . . . . .      A match sets off the row clearer. That is the first wave, and hits the bomb.
    a a a- . b*    The bomb is the second wave, and hits the propeller. That is the third, and hits
    . . . . c^     nothing new, so its target is drawn. A special there would start a fourth.

No board changes here. What only some levels need to know is left in `scratch.firing`.
"""

from typing import NamedTuple

from simtiles.builtin.match3.constants import (
    FIRES,
    KIND_OF_MARK,
    KINDS,
    NO_MARK,
    OCCUPIED,
    RAINBOW,
    STAYS,
)
from simtiles.builtin.match3.engine.blasts import (
    area_at,
    commonest_color,
    draw_targets,
    random_color,
    target_classes,
)
from simtiles.builtin.match3.engine.marks import draw_mark, of_kind, value_at, with_value, written
from simtiles.builtin.match3.engine.planes import pop_cell, pop_spot, union
from simtiles.builtin.match3.engine.tiles import Tiles, changed, mark_at, of_color, rainbows
from simtiles.builtin.match3.records import (
    MaybeLevel,
    PackedArea,
    PackedLevel,
    PackedPair,
    PackedRules,
)
from simtiles.builtin.match3.state import Firing, Scratch, State
from simtiles.compile.jit import inline, shared
from simtiles.compile.plane import (
    Plane,
    cell,
    everywhere_if,
    get_plane,
    load,
    nowhere,
    set_plane,
    store,
)
from simtiles.core.cells import count


class Fired(NamedTuple):
    """What the specials of a round have done so far."""

    blast: Plane
    fired: Plane
    by_color: Plane  # the tiles that rainbows took for their color


@inline
def is_pair(tiles: Tiles, rules: PackedRules, origin: Plane, target: Plane) -> bool:
    both = origin ^ target  # none for a tap by itself
    if not both & tiles.special or both & ~tiles.exposed:
        return False
    return bool(rainbows(tiles) & both) or (bool(rules.pairs) and not both & ~tiles.special)


@inline
def pair_of(rules: PackedRules, tiles: Tiles, origin: Plane, target: Plane) -> PackedPair:
    return rules.pair_table[(NO_MARK + 1) * mark_at(tiles, origin) + mark_at(tiles, target)]


@shared
def fire(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    tiles: Tiles,
    hit: Plane,
    origin: Plane,
    target: Plane,
    stream: int,
) -> Fired:
    """All that follows from the matches `hit`, the move's two cells, and what is carried over."""
    move, firing = origin | target, scratch.firing
    pair = move & everywhere_if(is_pair(tiles, rules, origin, target))
    blast = fired = by_color = nowhere()
    firing.stream, able = stream, ~nowhere()
    if level is not None:
        _begin(game, level, firing, pair)
        able = _able_to_fire(level, tiles, pair)
    if pair & rainbows(tiles):
        tiles, (blast, fired, by_color) = _rainbow_pair(game, level, firing, tiles, pair)
    elif pair:
        blast, fired = _blasting_pair(rules, level, firing, tiles, origin, target)
    elif level is not None:
        blast, fired, by_color = _set_off(game, level, firing, tiles, move)
    if level is not None:
        blast = _paint(level, firing, _on_paint(level, firing, pair), blast) | load(game.carried)
    while True:
        wave = (hit | blast) & tiles.special & able & ~fired
        if wave:
            cells, colors = _fire_wave(game, rules, level, firing, tiles, wave)
            blast, fired, by_color = blast | cells, fired | wave, by_color | colors
        elif level is not None and firing.targets | firing.painting_targets | firing.loaded_targets:
            blast |= _hit_targets(game, rules, level, firing, tiles, hit | blast)
        else:
            break
    if level is not None:
        blast &= ~_finish(level, firing, tiles, pair, fired)
    return Fired(blast, fired, by_color)


@inline
def _begin(game: State, level: PackedLevel, firing: Firing, pair: Plane) -> None:
    painters = union(game, level.having.paints)
    store(firing.painters, painters | pair if pair & painters else painters)
    store(firing.painted, nowhere())
    store(firing.again, nowhere())
    store(firing.converted, nowhere())
    firing.targets, firing.painting_targets, firing.loaded_targets = game.carried_targets, 0, 0


@inline
def _able_to_fire(level: PackedLevel, tiles: Tiles, pair: Plane) -> Plane:
    """The cells whose specials fire when they are hit. Two house rules hold some back."""
    able = ~nowhere() if level.blasted_rainbow == FIRES else ~rainbows(tiles)
    converts = pair & rainbows(tiles) and pair & tiles.special & ~rainbows(tiles)
    return able & pair if pair and not (level.pairs_chain or converts) else able


@inline
def _set_off(game: State, level: PackedLevel, firing: Firing, tiles: Tiles, move: Plane) -> Fired:
    """A colorless special is hit by being tapped, or swapped with any piece."""
    if not level.colorless or move & ~get_plane(game, OCCUPIED):
        return Fired(nowhere(), nowhere(), nowhere())
    rainbow = move & rainbows(tiles)
    by_color = commonest_color(tiles) if rainbow else nowhere()
    _paint(level, firing, _on_paint(level, firing, rainbow), by_color)
    return Fired((move & tiles.special) | by_color, rainbow, by_color)


@inline
def _rainbow_pair(
    game: State, level: MaybeLevel, firing: Firing, tiles: Tiles, pair: Plane
) -> tuple[Tiles, Fired]:
    """Two rainbows take all. One takes its partner's color, turned into the partner's kind."""
    rainbow, partner = pair & rainbows(tiles), pair & ~rainbows(tiles)
    if not partner:
        return tiles, Fired(~nowhere(), rainbow, nowhere())
    cells = _rainbows_color(level, tiles, partner)
    if not partner & tiles.special:
        return tiles, Fired(pair | cells, rainbow, cells)
    mark = value_at(tiles.mark, partner)
    tiles = _convert(game, firing, tiles, cells & tiles.exposed, KIND_OF_MARK[mark])
    if level is not None:
        if (level.rainbow_only_makes >> mark) & 1:
            _leave_unfired(game, level, firing, tiles, cells & tiles.exposed)
            return tiles, Fired(rainbow, rainbow, nowhere())
        if level.colorless:  # the partner is not among that color, and is only spent
            return tiles, Fired(pair | cells, pair, cells)
    return tiles, Fired(pair | cells, rainbow, cells)


@inline
def _rainbows_color(level: MaybeLevel, tiles: Tiles, partner: Plane) -> Plane:
    """A hidden partner gives it none."""
    if level is not None:
        if level.colorless and partner & tiles.special:
            return commonest_color(tiles)
    return of_color(tiles, value_at(tiles.color, partner)) if partner & tiles.colored else nowhere()


@inline
def _convert(game: State, firing: Firing, tiles: Tiles, cells: Plane, kind: int) -> Tiles:
    """The tiles, with those in `cells` turned into specials of this kind."""
    mark, special = tiles.mark, tiles.special | cells
    while cells:
        place, cells = pop_cell(cells)
        mark = written(mark, place, draw_mark(game.streams, firing.stream, kind))
    return changed(tiles, tiles.color, tiles.colored, mark, special, tiles.countable)


@inline
def _leave_unfired(
    game: State, level: PackedLevel, firing: Firing, tiles: Tiles, cells: Plane
) -> None:
    if level.colorless:  # a rider needs a tile with a color
        cells &= ~union(game, level.in_slot.rider)
    store(firing.converted, cells)
    for bit in range(3):
        set_plane(firing, bit, tiles.mark[bit] & cells)


@inline
def _blasting_pair(
    rules: PackedRules,
    level: MaybeLevel,
    firing: Firing,
    tiles: Tiles,
    origin: Plane,
    target: Plane,
) -> tuple[Plane, Plane]:
    """For a pair with no rainbow. Gives its blast, and the specials that it spends."""
    both, pair = origin | target, pair_of(rules, tiles, origin, target)
    starts = (origin & everywhere_if(pair.from_origin)) | (target & everywhere_if(pair.from_target))
    if not starts:
        return both, nowhere()  # so each fires as itself, in the first wave
    blast, paints = both, _on_paint(level, firing, both)
    while starts:
        spot, starts = pop_spot(starts)
        blast |= area_at(pair.area, level, tiles.stops, spot)
    if level is not None:
        if pair.load >= 0:
            store(firing.again, blast & everywhere_if(pair.area.twice))
            firing.load, firing.load_paints = pair.load, paints
            firing.loaded_targets = pair.area.targets
            carried = with_value(tiles.mark, both, pair.load)
            return blast, both ^ carried if level.carried_special_fires else both
    return _go_off(level, firing, pair.area, blast, paints), both


@inline
def _fire_wave(
    game: State, rules: PackedRules, level: MaybeLevel, firing: Firing, tiles: Tiles, wave: Plane
) -> tuple[Plane, Plane]:
    """Each special hits its area, and a rainbow a random color. Gives all, and those colors."""
    blast = by_color = nowhere()
    while wave:
        spot, wave = pop_spot(wave)
        place, mark = cell(spot), value_at(tiles.mark, cell(spot))
        area = rules.areas[mark]
        cells = area_at(area, level, tiles.stops, spot)
        if mark == RAINBOW:
            cells = random_color(game, tiles, firing.stream)
            by_color |= cells
        blast |= _go_off(level, firing, area, place | cells, _on_paint(level, firing, place))
    return blast, by_color


@inline
def _hit_targets(
    game: State, rules: PackedRules, level: PackedLevel, firing: Firing, tiles: Tiles, hit: Plane
) -> Plane:
    """Draw all the targets that wait. Gives what they hit, with the blasts of what they drop."""
    classes = target_classes(game, level, tiles)
    paints, stream = bool(firing.load_paints), firing.stream
    drops = draw_targets(game, rules, level, classes, hit, firing.loaded_targets, paints, stream)
    hit |= drops
    painted = draw_targets(game, rules, level, classes, hit, firing.painting_targets, True, stream)
    blast = draw_targets(game, rules, level, classes, hit | painted, firing.targets, False, stream)
    blast |= _paint(level, firing, True, painted)
    firing.targets = firing.painting_targets = firing.loaded_targets = 0
    while drops:
        spot, drops = pop_spot(drops)
        area = rules.areas[firing.load]
        cells = cell(spot) | area_at(area, level, tiles.stops, spot)
        blast |= _go_off(level, firing, area, cells, paints)
    return blast


@inline
def _finish(level: PackedLevel, firing: Firing, tiles: Tiles, pair: Plane, fired: Plane) -> Plane:
    """Count what fired. Gives the rainbows that a house rule spares, unless two made the blast."""
    for kind in range(KINDS):
        firing.fired[kind] = count(of_kind(tiles.mark, fired, kind))
    if level.blasted_rainbow != STAYS or (pair and not pair & ~rainbows(tiles)):
        return nowhere()
    spared = rainbows(tiles) & ~fired
    store(firing.painted, load(firing.painted) & ~spared)
    store(firing.again, load(firing.again) & ~spared)
    return spared


@inline
def _go_off(
    level: MaybeLevel, firing: Firing, area: PackedArea, blast: Plane, paints: bool
) -> Plane:
    """Gives the blast of this area, and notes what else comes of it."""
    if level is not None:
        store(firing.again, load(firing.again) | (blast & everywhere_if(area.twice)))
        firing.painting_targets += area.targets * paints
        firing.targets += area.targets * (not paints)
    return _paint(level, firing, paints, blast)


@inline
def _on_paint(level: MaybeLevel, firing: Firing, cells: Plane) -> bool:
    return level is not None and bool(cells & load(firing.painters))


@inline
def _paint(level: MaybeLevel, firing: Firing, paints: bool, blast: Plane) -> Plane:
    """Gives the blast, and notes it if it paints."""
    if level is not None and paints:
        store(firing.painted, load(firing.painted) | blast)
    return blast

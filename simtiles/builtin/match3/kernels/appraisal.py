"""What a round, or a whole position, does for the goals. It goes by declared properties alone.

The unit is one layer that a goal needs.
"""

from simtiles.builtin.match3.kernels.damage import carried_off, struck
from simtiles.builtin.match3.kernels.firing import is_pair, pair_kind
from simtiles.builtin.match3.kernels.goals import collected, total_left
from simtiles.builtin.match3.kernels.matching import Round, hit_tiles
from simtiles.builtin.match3.kernels.planes import count_layers, on_last_layer, pieces_of, union
from simtiles.builtin.match3.kernels.records import (
    CLEAR_GOALS,
    COLLECT_GOAL,
    FIRE_GOALS,
    ON_BREAK,
    ON_HIT,
    PAINT_GOAL,
    PAIR_GOALS,
    SCORE_GOAL,
)
from simtiles.builtin.match3.kernels.tiles import Tiles, specials
from simtiles.core.batch import Record
from simtiles.core.cells import beside, count, extend, first
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, shift, store

_OVER = 0.8  # a layer that shields a needed one must go too, though it wins nothing itself
_UPSTREAM = 0.3  # one that holds back the pieces which would reach a needed cell
_IN_THE_WAY = 0.25  # any other that takes up room, or pins a tile
_STIRRING = 0.1  # a tile cleared near a needed cell brings it new neighbors
_CALM = 1.0  # hitting a spreader at all stops it growing for a move
_STEP = 1.0  # an exiting piece comes one cell nearer its exit
_BLAST = 1.5  # a trigger's blast: about what a line takes
_TIME = 0.25  # a trigger that earns time helps, but meets no goal
_SPECIAL = 2.0  # a special that a goal wants fired is scarcer than a layer
_PAIR = 6.0  # and a pair, which takes two of them side by side, is scarcer still
_LAST_MOVE = 40.0  # a fuse at 1 loses the game, which outweighs any ordinary round
_MOST_OPENED = 6  # keys beyond this many chests add little to the choice of a move


@inline
def _urgency(game: Record, element: Record, cells: Plane) -> float:
    """Of the fuses in these cells."""
    total = 0.0
    while cells:
        place = cell(first(cells))
        cells ^= place
        moves = 0
        for bit in range(element.layers_bits):
            moves += bool(place & get_plane(game, element.layers_plane + bit)) << bit
        total += _IN_THE_WAY + _LAST_MOVE / max(moves, 1) ** 1.5
    return total


@inline
def _own_value(game: Record, level: Record, index: int) -> float:
    element = level.elements[index]
    if element.has_worth:
        return float(element.worth)
    needed = 1.0 if game.left[CLEAR_GOALS + index] else 0.0
    return needed + _IN_THE_WAY * int(element.in_the_way + element.spreads)


@inline
def _effects_value(game: Record, level: Record, trigger: Record) -> float:
    value = _BLAST * bool(trigger.blast) + _TIME * bool(trigger.add_milliseconds)
    if trigger.damaged_element >= 0:
        victims = pieces_of(game, level.elements[trigger.damaged_element])
        value += _own_value(game, level, trigger.damaged_element) * min(
            count(victims), _MOST_OPENED
        )
        value += _OVER * min(count(victims & load(level.needed)), _MOST_OPENED)
    for token in trigger.tokens[: trigger.token_count]:
        if token.element >= 0 and not level.elements[token.element].clear_all:
            value += (game.left[CLEAR_GOALS + token.element] > 0) / trigger.token_count
    if (
        trigger.token_count
        and game.left[PAINT_GOAL]
        and trigger.tokens[0].element == level.paint.element
    ):
        value += trigger.count
    return float(value)


@inline
def _way_out(game: Record, level: Record, removed: Plane) -> tuple[int, Plane]:
    """For the exiting pieces that goals need: the steps still to go once `removed` cells have
    emptied, and the cells on their ways. One that has yet to spawn has the longest way."""
    steps, cells = 0, nowhere()
    for index in range(level.element_count if level.exiting else 0):
        element, wanted = level.elements[index], game.left[CLEAR_GOALS + index]
        if element.exits and wanted and not element.has_worth:
            pieces = get_plane(game, element.plane)
            steps += max(wanted - count(pieces), 0) * level.longest_way * (not element.clear_all)
            while pieces:
                spot = first(pieces)
                pieces ^= cell(spot)
                way = load(level.ways[spot].cells)
                steps += level.way_length[spot] - count(way & removed)
                cells |= way
    return steps, cells


@routine
def appraise(game: Record, rules: Record, level: Record) -> int:
    """Work out what matters on this move, in the level's scratch. Gives the steps to the exits."""
    needed = (
        load(rules.cells) & ~union(game, level.painting) & everywhere_if(game.left[PAINT_GOAL] > 0)
    )
    pressing = nowhere()
    for index in range(level.element_count):
        element = level.elements[index]
        element.value = _own_value(game, level, index)
        if game.left[CLEAR_GOALS + index] or element.fuse:
            needed |= get_plane(game, element.plane)
    steps, ways = _way_out(game, level, nowhere())
    store(level.needed, needed | ways)
    for index in range(level.element_count if level.with_hit_triggers else 0):
        element = level.elements[index]
        if (level.with_hit_triggers >> index) & 1 and not element.has_worth:
            # Each layer brings its breaking nearer.
            layers = count_layers(game, element, ~nowhere()) / max(
                count(pieces_of(game, element)), 1
            )
            gain = _effects_value(game, level, element.triggers[ON_HIT])
            gain += _effects_value(game, level, element.triggers[ON_BREAK]) / max(layers, 1)
            element.value += gain
            pressing |= get_plane(game, element.plane) & everywhere_if(gain >= 1)
    upstream = extend(needed, load(level.straight), -1, 0)
    for route in level.routes[: level.fall_routes]:
        upstream |= shift(upstream & load(route.targets), -route.down, -route.right)
    store(level.upstream, extend(upstream, load(level.straight), -1, 0) & ~needed)
    pressing |= needed & ~union(game, level.exiting)
    store(level.nearby, extend(pressing | beside(pressing), load(rules.cells), 1, 0))
    return steps


@inline
def progress(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    found: Round,
    origin: Plane,
    target: Plane,
    steps: int,
) -> float:
    """What this round would do for the goals. `steps` is what `appraise` gave."""
    emptied, taken = hit_tiles(tiles, found) & ~found.kept, 0.0
    if game.left[COLLECT_GOAL]:
        for color in range(8):
            taken += collected(game, tiles, emptied & tiles.colored, color)
    if level is not None:
        opened = nowhere()
        for index in range(level.element_count):
            element = level.elements[index]
            cells = struck(game, element, tiles, found) | carried_off(game, element, tiles, found)
            taken += element.value * count(cells)
            if not element.has_worth and cells:
                taken += _beyond_the_layers(game, level, element, cells)
                opened |= cells & on_last_layer(game, element) & everywhere_if(element.is_piece)
        taken += _STIRRING * count(emptied & load(level.nearby))
        taken += count(found.painted) * (game.left[PAINT_GOAL] > 0)
        if steps:
            taken += _STEP * (steps - _way_out(game, level, emptied | opened)[0])
        if found.kept | found.fired:
            taken += _special_goals(game, rules, level, tiles, found, origin, target)
    return taken


@inline
def _beyond_the_layers(game: Record, level: Record, element: Record, cells: Plane) -> float:
    value = _CALM * element.spreads
    if element.fuse:
        value += _urgency(game, element, cells)
    if element.shields or element.in_the_way:
        value += _OVER * count(cells & load(level.needed) & _beneath(game, level, element))
        value += _UPSTREAM * count(cells & load(level.upstream))
    return float(value)


@inline
def _beneath(game: Record, level: Record, element: Record) -> Plane:
    """Where it could be over something: an element's own cells are not needed on that account."""
    others = (level.floors | level.pieces | level.riders) & ~(1 << element.plane)
    return union(game, others) | everywhere_if(element.value < 1)


@routine
def _special_goals(
    game: Record,
    rules: Record,
    level: Record,
    tiles: Tiles,
    found: Round,
    origin: Plane,
    target: Plane,
) -> float:
    made, value = found.made, 0.0
    kinds = (made.row | made.column, made.bomb, made.rainbow, made.propeller)
    for kind in range(len(kinds)):
        fired = level.firing.fired[kind] if found.fired else 0
        value += _SPECIAL * min(fired + count(kinds[kind]), game.left[FIRE_GOALS + kind])
    pairs = ((1 << (PAINT_GOAL - PAIR_GOALS)) - 1) << PAIR_GOALS
    if total_left(game, rules.goals_in_use & pairs):
        both = origin | target
        if is_pair(tiles, rules, origin, target) and game.left[PAIR_GOALS + pair_kind(tiles, both)]:
            return value + _PAIR * _SPECIAL
        # Specials are worth keeping until they lie side by side.
        value += _SPECIAL * (count(found.kept) - count(found.fired))
        value += _PAIR * bool(beside(found.kept) & specials(tiles) & ~found.fired)
    return value


@inline
def burden(game: Record, rules: Record, level: Record) -> float:
    """All that stands between a position and the win, apart from a score."""
    total = float(total_left(game, rules.goals_in_use & ~(1 << SCORE_GOAL)))
    if level is not None:
        total += _burden_of_elements(game, rules, level)
    return total


@routine
def _burden_of_elements(game: Record, rules: Record, level: Record) -> float:
    total = _STEP * appraise(game, rules, level)
    for index in range(level.element_count):
        element = level.elements[index]
        if element.has_worth:
            total -= element.worth * game.hits[index] + game.left[CLEAR_GOALS + index]
        elif element.fuse:
            total += _urgency(game, element, get_plane(game, element.plane))
        elif (element.in_the_way or element.shields) and not element.endless:
            over = load(level.needed) & _beneath(game, level, element)
            total += _IN_THE_WAY * (1 + element.spreads) * count_layers(game, element, ~nowhere())
            total += _OVER * count_layers(game, element, over)
    scarce = ((1 << (PAINT_GOAL - FIRE_GOALS)) - 1) << FIRE_GOALS
    total += _SPECIAL * total_left(game, rules.goals_in_use & scarce)
    return total

"""What a move's first round does for the goals. It goes by declared properties alone.

The unit is one layer that a goal needs.
"""

from simtiles.builtin.common.goal_kernels import total_left
from simtiles.builtin.common.goals import COLLECT_GOAL
from simtiles.builtin.match3.constants import (
    CLEAR_GOALS,
    EFFECT,
    FIRE_GOALS,
    HITS_GOALS,
    KINDS,
    ON_BREAK,
    ON_HIT,
    PAINT_GOAL,
    PAIR_GOALS,
)
from simtiles.builtin.match3.engine.buried import worth_digging
from simtiles.builtin.match3.engine.damage import carried_off, causes, tiles_counted
from simtiles.builtin.match3.engine.goals import collected
from simtiles.builtin.match3.engine.layers import (
    count_layers,
    number_at,
    on_last_layer,
    pieces_of,
    unshielded,
)
from simtiles.builtin.match3.engine.marks import of_kind
from simtiles.builtin.match3.engine.matches import Round, hit_tiles
from simtiles.builtin.match3.engine.planes import pop_cell, pop_spot, union
from simtiles.builtin.match3.engine.tiles import Tiles
from simtiles.builtin.match3.records import (
    MaybeLevel,
    PackedElement,
    PackedLevel,
    PackedRules,
    PackedToken,
    PackedTrigger,
)
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, everywhere_if, get_plane, load, nowhere, shift, store
from simtiles.core.cells import beside, count, extend

SPECIAL_GOALS = (1 << PAINT_GOAL) - (1 << FIRE_GOALS)
_OVER = 0.8  # a layer that shields a needed one must go too, though it wins nothing itself
_UPSTREAM = 0.3  # one that holds back the pieces which would reach a needed cell
_IN_THE_WAY = 0.25  # any other that takes up room, or pins a tile
_STIRRING = 0.1  # a tile cleared near a needed cell brings it new neighbors
_CALM = 1.0  # hitting a spreader at all stops it growing for a move
_STEP = 1.0  # an exiting piece comes one cell nearer its exit
_GIFT = 1.0  # a special that a trigger leaves
_SEARCHING = 0.5  # a layer of floor that may hide something
_SPECIAL = 2.0  # a special that a goal wants fired is scarcer than a layer
_PAIR = 6.0  # and a pair, which takes two of them side by side, is scarcer still
_LAST_MOVE = 40.0  # a fuse at 1 loses the game, which outweighs any ordinary round
_MOST_OPENED = 6  # keys beyond this many chests add little to the choice of a move


@routine
def urgency(game: State, element: PackedElement, cells: Plane) -> float:
    """Of the fuses in these cells."""
    total = 0.0
    while cells:
        place, cells = pop_cell(cells)
        total += _IN_THE_WAY + _LAST_MOVE / max(number_at(game, element, place), 1) ** 1.5
    return total


@inline
def _is_wanted(game: State, index: int) -> bool:
    return bool(game.left[CLEAR_GOALS + index] | game.left[HITS_GOALS + index])


@inline
def _own_value(game: State, level: PackedLevel, index: int) -> float:
    element = level.elements[index]
    if element.has_worth:
        return element.given_worth
    return _is_wanted(game, index) + _IN_THE_WAY * (element.in_the_way + element.spreads)


@inline
def _token_value(game: State, level: PackedLevel, token: PackedToken) -> float:
    if token.wanted or (token.color >= 0 and game.to_collect[token.color]):
        return 1.0
    if token.element < 0:
        return _GIFT * (token.mark >= 0)
    if token.element == level.paint.element:
        return 1.0 if game.left[PAINT_GOAL] else 0.0
    is_supply = _is_wanted(game, token.element) and not level.elements[token.element].clear_all
    return 1.0 if is_supply else 0.0


@routine
def effects_value(
    game: State, level: PackedLevel, scratch: Scratch, trigger: PackedTrigger
) -> float:
    value = 0.0
    for row in range(trigger.start, trigger.stop):
        effect = level.effects[row]
        value += effect.worth
        if effect.kind == EFFECT.damage and effect.amount >= 0:
            victims = pieces_of(game, level.elements[effect.amount])
            value += _own_value(game, level, effect.amount) * min(count(victims), _MOST_OPENED)
            value += _OVER * min(count(victims & load(scratch.needed)), _MOST_OPENED)
        placed = min(effect.count, _MOST_OPENED) if effect.count > 0 else _MOST_OPENED
        for choice in range(effect.token_count):
            value += _token_value(game, level, effect.tokens[choice]) * placed / effect.token_count
    return value


@inline
def acts_when_hit(level: PackedLevel, index: int) -> bool:
    return bool(((level.with_hit_triggers & ~level.buried) >> index) & 1)


@routine
def mean_layers(game: State, element: PackedElement) -> float:
    pieces = max(count(pieces_of(game, element)), 1)
    return max(count_layers(game, element, ~nowhere()) / pieces, 1)


@inline
def hit_value(
    game: State, level: PackedLevel, scratch: Scratch, element: PackedElement, layers: float
) -> float:
    """Of what one hit sets off. Each of its layers brings its breaking nearer."""
    value = effects_value(game, level, scratch, element.acts[ON_HIT])
    return value + effects_value(game, level, scratch, element.acts[ON_BREAK]) / layers


@routine
def way_out(game: State, level: PackedLevel, removed: Plane) -> tuple[int, Plane]:
    """For the exiting pieces that goals need: the steps still to go once `removed` cells have
    emptied, and the cells on their ways. One that has yet to spawn has the longest way."""
    steps, cells = 0, nowhere()
    for index in range(level.element_count if level.having.exits else 0):
        element, wanted = level.elements[index], game.left[CLEAR_GOALS + index]
        if element.exits and wanted and not element.has_worth:
            pieces = get_plane(game, element.plane)
            steps += max(wanted - count(pieces), 0) * level.longest_way * (not element.clear_all)
            while pieces:
                spot, pieces = pop_spot(pieces)
                way = load(level.ways[spot].cells)
                steps += level.way_length[spot] - count(way & removed)
                cells |= way
    return steps, cells


@routine
def appraise(game: State, rules: PackedRules, level: PackedLevel, scratch: Scratch) -> None:
    """Work out what matters on this move, in the scratch."""
    unpainted = load(rules.cells) & ~union(game, level.having.paints)
    needed = store(scratch.digging, worth_digging(game, level) if level.buried else nowhere())
    needed |= unpainted & everywhere_if(game.left[PAINT_GOAL] > 0)
    pressing, scratch.unmet = nowhere(), 0
    for index in range(level.element_count):
        element = level.elements[index]
        scratch.elements[index].value = _own_value(game, level, index)
        scratch.unmet |= _is_wanted(game, index) << index
        if (_is_wanted(game, index) or element.fuse) and not element.in_slot.buried:
            needed |= get_plane(game, element.plane)
    scratch.steps_out, ways = (
        way_out(game, level, nowhere()) if level.having.exits else (0, nowhere())
    )
    store(scratch.needed, needed | ways)
    for index in range(level.element_count if level.with_hit_triggers else 0):
        element = level.elements[index]
        if acts_when_hit(level, index) and not element.has_worth:
            gain = hit_value(game, level, scratch, element, mean_layers(game, element))
            scratch.elements[index].value += gain
            pressing |= get_plane(game, element.plane) & everywhere_if(gain >= 1)
    upstream = extend(needed, load(level.straight), -1, 0)
    for number in range(level.fall_routes):
        route = level.routes[number]
        upstream |= shift(upstream & load(route.targets), -route.down, -route.right)
    store(scratch.upstream, extend(upstream, load(level.straight), -1, 0) & ~needed)
    pressing |= needed & ~union(game, level.having.exits)
    store(scratch.nearby, extend(pressing | beside(pressing), load(rules.cells), 1, 0))


@inline
def progress(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, tiles: Tiles, found: Round
) -> float:
    """What this round would do for the goals. `appraise` must have filled the scratch.

    It leaves in each element's `struck` where the round would hit it.
    """
    taken = 0.0
    if game.left[COLLECT_GOAL]:
        for color in range(8):
            taken += collected(game, tiles, found.counted & tiles.colored, color)
    if level is not None:
        emptied, opened = hit_tiles(tiles, found) & ~found.kept, nowhere()
        for index in range(level.element_count):
            element, state = level.elements[index], scratch.elements[index]
            cells = unshielded(game, element) & causes(game, element, tiles, found)
            cells = store(state.struck, cells | carried_off(game, element, tiles, found))
            if element.is_hit_by.collect:
                taken += _counting_value(game, level, scratch, index, tiles, found)
            if cells:
                taken += state.value * count(cells)
                if not element.has_worth:
                    taken += _beyond_the_layers(game, level, scratch, index, cells)
                    if scratch.steps_out and element.in_slot.piece:
                        opened |= cells & on_last_layer(game, element)
        taken += _STIRRING * count(emptied & load(scratch.nearby))
        if found.painted and game.left[PAINT_GOAL]:
            taken += count(found.painted)
        if scratch.steps_out:
            taken += _STEP * (scratch.steps_out - way_out(game, level, emptied | opened)[0])
        if rules.goals_in_use & SPECIAL_GOALS and found.kept | found.fired:
            taken += _special_goals(game, rules, scratch, tiles, found)
    return taken


@routine
def _counting_value(
    game: State, level: PackedLevel, scratch: Scratch, index: int, tiles: Tiles, found: Round
) -> float:
    """All its cells count the same tiles, so they are worth as much as one."""
    element, state = level.elements[index], scratch.elements[index]
    cells = unshielded(game, element)
    over = _OVER if cells & load(scratch.needed) and not element.has_worth else 0.0
    return (state.value + over) * tiles_counted(element, tiles, found) * bool(cells)


@inline
def _beyond_the_layers(
    game: State, level: PackedLevel, scratch: Scratch, index: int, cells: Plane
) -> float:
    element, state = level.elements[index], scratch.elements[index]
    value = _CALM * element.spreads
    if element.fuse:
        value += urgency(game, element, cells)
    if element.shields or element.in_the_way:
        # An element's own cells are not needed on account of what lies beneath.
        over = other_elements(game, level, element) | everywhere_if(state.value < 1)
        value += _OVER * count(cells & load(scratch.needed) & over)
        value += _UPSTREAM * count(cells & load(scratch.upstream))
    elif level.buried and element.in_slot.floor:
        value += _SEARCHING * count(cells & load(scratch.digging))
    return value


@inline
def other_elements(game: State, level: PackedLevel, element: PackedElement) -> Plane:
    """The cells where this one could be over another."""
    slots = level.in_slot
    return union(game, (slots.floor | slots.piece | slots.rider) & ~(1 << element.plane))


@routine
def _special_goals(
    game: State, rules: PackedRules, scratch: Scratch, tiles: Tiles, found: Round
) -> float:
    value = 0.0
    for kind in range(KINDS):
        made = count(of_kind(found.made, found.kept, kind))
        fired = scratch.firing.fired[kind] if found.fired else 0
        value += _SPECIAL * min(fired + made, game.left[FIRE_GOALS + kind])
    pairs = ((1 << (PAINT_GOAL - PAIR_GOALS)) - 1) << PAIR_GOALS
    if total_left(game, rules.goals_in_use & pairs):
        if found.pair >= 0 and game.left[PAIR_GOALS + found.pair]:
            return value + _PAIR * _SPECIAL
        # Specials are worth keeping until they lie side by side.
        value += _SPECIAL * (count(found.kept) - count(found.fired))
        value += _PAIR * bool(beside(found.kept) & tiles.special & ~found.fired)
    return value

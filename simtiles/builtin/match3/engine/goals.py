"""What match-3's board adds to the goals of a level, and the work that it leaves."""

from simtiles.builtin.common.goal_kernels import add_collected, are_near, measure_stall
from simtiles.builtin.match3.constants import CLEAR_GOALS, HITS_GOALS, PAINT_GOAL
from simtiles.builtin.match3.engine.buried import hiding_ground
from simtiles.builtin.match3.engine.layers import count_layers, pieces_of, shape_at
from simtiles.builtin.match3.engine.marks import with_value
from simtiles.builtin.match3.engine.planes import pop_spot, union
from simtiles.builtin.match3.engine.tiles import Tiles
from simtiles.builtin.match3.records import MaybeLevel, PackedElement, PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, cell, get_plane, load, nowhere
from simtiles.core.cells import count, first, pop_bit

_CAN_RISE = (1 << HITS_GOALS) - (1 << PAINT_GOAL)  # painting, and then clearing each element


@inline
def collected(game: State, tiles: Tiles, emptied: Plane, color: int) -> int:
    """How many of the tiles of this color that are still wanted lie in `emptied`."""
    wanted: int = game.to_collect[color]
    return min(wanted, count(with_value(tiles.color, emptied, color))) if wanted else 0


@routine
def collect(game: State, tiles: Tiles, emptied: Plane) -> None:
    for color in range(8):
        add_collected(game, color, collected(game, tiles, emptied, color))


@inline
def count_remaining(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    """What is left of a goal of "all", or of painting, is read off the board."""
    if level is not None:
        elements = level.cleared
        while elements:
            index, elements = pop_bit(elements)
            game.left[CLEAR_GOALS + index] = count_layers(game, level.elements[index], ~nowhere())
        if rules.goal_totals[PAINT_GOAL]:
            game.left[PAINT_GOAL] = count(load(rules.cells) & ~union(game, level.having.paints))


@inline
def _fewest_layers(game: State, element: PackedElement, pieces: Plane, wanted: int) -> int:
    """Those of the `wanted` thinnest pieces, which a radix select finds from the top bit down."""
    taken = nowhere()
    for bit in range(element.layers_bits - 1, -1, -1):
        thinner = pieces & ~get_plane(game, element.layers_plane + bit)
        if count(thinner) >= wanted:
            pieces = thinner
        else:
            taken, pieces, wanted = taken | thinner, pieces ^ thinner, wanted - count(thinner)
    each = count_layers(game, element, cell(first(pieces)))
    return count_layers(game, element, taken) + wanted * each


@inline
def _work_at(game: State, level: PackedLevel, element: PackedElement, spot: int) -> int:
    if element.exits:
        return int(level.way_length[spot])
    if element.in_slot.buried:
        return count(shape_at(element, spot) & hiding_ground(game, level))
    return count_layers(game, element, cell(spot))


@routine
def _least_work(
    game: State, level: PackedLevel, element: PackedElement, pieces: Plane, wanted: int
) -> int:
    """That of all the pieces, once the hardest that are not wanted are left out."""
    while True:
        work, most, hardest, waiting = 0, -1, 0, pieces
        while waiting:
            spot, waiting = pop_spot(waiting)
            own = _work_at(game, level, element, spot)
            work, most, hardest = work + own, max(most, own), spot if own > most else hardest
        if count(pieces) == wanted:
            return work
        pieces ^= cell(hardest)


@inline
def _work_left(game: State, level: PackedLevel, index: int) -> int:
    """For the easiest pieces that would meet this element's goal."""
    element, left = level.elements[index], int(game.left[CLEAR_GOALS + index])
    is_by_layers = not (element.exits | element.in_slot.buried | element.one_hit)
    if not left or (is_by_layers and element.clear_all):
        return left
    pieces = pieces_of(game, element)
    wanted = count(pieces) if element.clear_all else min(count(pieces), left)
    unseen: int = 0 if element.clear_all else (left - wanted) * element.work_unseen
    if element.exits | element.in_slot.buried | (is_by_layers and element.has_needs):
        return unseen + _least_work(game, level, element, pieces, wanted)
    if wanted and is_by_layers and element.layers_bits:
        return unseen + _fewest_layers(game, element, pieces, wanted)
    return unseen + wanted


@inline
def measure_work(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    """Elements can spread and paint can go, so each of those goals is followed by itself."""
    is_nearer = False
    if level is not None:
        goals = (rules.goals_in_use & _CAN_RISE) >> PAINT_GOAL
        while goals:
            place, goals = pop_bit(goals)
            work = _work_left(game, level, place - 1) if place else game.left[PAINT_GOAL]
            is_nearer |= work < game.work[place]
            game.work[place] = work
    measure_stall(game, rules.goals_in_use & ~_CAN_RISE, is_nearer)


@routine
def nearly_met(game: State, rules: PackedRules, level: MaybeLevel) -> bool:
    if level is not None:
        for goal in range(PAINT_GOAL, HITS_GOALS):
            if game.work[goal - PAINT_GOAL] > rules.near_miss[goal]:
                return False
    return are_near(game, rules, rules.goals_in_use & ~_CAN_RISE)

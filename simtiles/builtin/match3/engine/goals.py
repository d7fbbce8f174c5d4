"""What match-3's board adds to the goals of a level, and the work that it leaves."""

from simtiles.builtin.common.goal_kernels import add_collected, are_near
from simtiles.builtin.match3.constants import CLEAR_GOALS, HITS_GOALS, PAINT_GOAL
from simtiles.builtin.match3.engine.buried import hiding_ground
from simtiles.builtin.match3.engine.layers import count_layers, pieces_of, shape_at
from simtiles.builtin.match3.engine.marks import with_value
from simtiles.builtin.match3.engine.planes import pop_spot, union
from simtiles.builtin.match3.engine.tiles import Tiles
from simtiles.builtin.match3.records import MaybeLevel, PackedElement, PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, cell, load, nowhere
from simtiles.core.cells import count, first, pop_bit

_OF_CLEARING = (1 << HITS_GOALS) - (1 << CLEAR_GOALS)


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


@routine
def _work_at(game: State, level: PackedLevel, element: PackedElement, spot: int) -> int:
    if element.exits:
        return int(level.way_length[spot])
    if element.in_slot.buried:
        return count(shape_at(element, spot) & hiding_ground(game, level))
    return 1 if element.one_hit else count_layers(game, element, cell(spot))


@inline
def _work_left(game: State, level: PackedLevel, index: int, enough: int) -> int:
    """For the easiest pieces that would meet this element's goal. It stops counting at `enough`."""
    element = level.elements[index]
    pieces, work = pieces_of(game, element), 0
    wanted = count(pieces) if element.clear_all else game.left[CLEAR_GOALS + index]
    while wanted and pieces and work < enough:
        least, easiest, waiting = enough, first(pieces), pieces
        while waiting:
            spot, waiting = pop_spot(waiting)
            if _work_at(game, level, element, spot) < least:
                least, easiest = _work_at(game, level, element, spot), spot
        work, wanted, pieces = work + least, wanted - 1, pieces ^ cell(easiest)
    return int(work + wanted * element.work_unseen)


@routine
def nearly_met(game: State, rules: PackedRules, level: MaybeLevel) -> bool:
    if not are_near(game, rules, rules.goals_in_use & ~_OF_CLEARING):
        return False
    if level is not None:
        goals = rules.goals_in_use & _OF_CLEARING
        while goals:
            goal, goals = pop_bit(goals)
            most = rules.near_miss[goal]
            if game.left[goal] and _work_left(game, level, goal - CLEAR_GOALS, most + 1) > most:
                return False
    return True

"""The goals of a level: what a round adds to them, and what is left."""

from simtiles.builtin.match3.constants import (
    CLEAR_GOALS,
    COLLECT_GOAL,
    HITS_GOALS,
    PAINT_GOAL,
    SCORE_GOAL,
)
from simtiles.builtin.match3.engine.buried import hiding_ground
from simtiles.builtin.match3.engine.layers import count_layers, pieces_of, shape_at
from simtiles.builtin.match3.engine.marks import with_value
from simtiles.builtin.match3.engine.planes import pop_spot, union
from simtiles.builtin.match3.engine.tiles import Tiles
from simtiles.builtin.match3.records import MaybeLevel, PackedElement, PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import Plane, cell, load, nowhere
from simtiles.core.cells import count, first, pop_bit
from simtiles.core.diagnosis import GOAL_PARTS


@inline
def advance_goal(game: State, goal: int, by: int) -> None:
    game.left[goal] = max(game.left[goal] - by, 0)


@inline
def add_points(game: State, points: int) -> None:
    game.score += points
    advance_goal(game, SCORE_GOAL, points)


@inline
def collected(game: State, tiles: Tiles, emptied: Plane, color: int) -> int:
    """How many of the tiles of this color that are still wanted lie in `emptied`."""
    wanted: int = game.to_collect[color]
    return min(wanted, count(with_value(tiles.color, emptied, color))) if wanted else 0


@routine
def collect(game: State, tiles: Tiles, emptied: Plane) -> None:
    for color in range(8):
        taken = collected(game, tiles, emptied, color)
        game.to_collect[color] -= taken
        advance_goal(game, COLLECT_GOAL, taken)


@inline
def count_remaining(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    """What is left of a goal of "all", or of painting, is read off the board."""
    if level is not None:
        elements = level.cleared
        while elements:
            index, elements = pop_bit(elements)
            game.left[CLEAR_GOALS + index] = count_layers(game, level.elements[index], ~nowhere())
        if rules.goals[PAINT_GOAL]:
            game.left[PAINT_GOAL] = count(load(rules.cells) & ~union(game, level.having.paints))


@inline
def total_left(game: State, goals: int) -> int:
    """The sum over the goals whose bits are set."""
    total = 0
    while goals:
        total += game.left[lowest_bit(goals)]
        goals &= goals - 1
    return total


@inline
def goals_met(game: State, rules: PackedRules) -> bool:
    return bool(rules.goals_in_use) and total_left(game, rules.goals_in_use) == 0


@inline
def moves_allowed(game: State, rules: PackedRules) -> int:
    """0 for no limit."""
    return rules.move_limit + game.moves_added if rules.move_limit else 0


@inline
def measure_goals(game: State, rules: PackedRules) -> None:
    behind, goals = 0, rules.goals_in_use
    while goals:
        goal, goals = pop_bit(goals)
        game.unmet[goal] = game.left[goal] > 0
        # Rounded up, so that only a met goal reads 0.
        share = (game.left[goal] * GOAL_PARTS + rules.goals[goal] - 1) // rules.goals[goal]
        game.share_left[goal] = share
        behind = max(behind, share)
    game.goal_left = min(behind, GOAL_PARTS)  # more can spawn than there were
    game.moves_left = max(moves_allowed(game, rules) - game.moves, 0)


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
    goals = rules.goals_in_use
    while goals:
        goal, goals = pop_bit(goals)
        work = game.left[goal]
        if level is not None:
            if work and CLEAR_GOALS <= goal < HITS_GOALS:
                work = _work_left(game, level, goal - CLEAR_GOALS, rules.near_miss[goal] + 1)
        if work > rules.near_miss[goal]:
            return False
    return True

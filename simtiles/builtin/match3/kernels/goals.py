"""The goals of a level: what a round adds to them, and what is left."""

from simtiles.builtin.match3.kernels.planes import count_layers, pieces_of, union
from simtiles.builtin.match3.kernels.records import (
    CLEAR_GOALS,
    COLLECT_GOAL,
    PAINT_GOAL,
    SCORE_GOAL,
)
from simtiles.builtin.match3.kernels.tiles import Tiles, with_color
from simtiles.builtin.match3.measures import GOAL_SCALE
from simtiles.core.batch import Record
from simtiles.core.cells import count
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit
from simtiles.core.plane import Plane, load, nowhere


@inline
def advance_goal(game: Record, goal: int, by: int) -> None:
    game.left[goal] = max(game.left[goal] - by, 0)


@inline
def add_points(game: Record, points: int) -> None:
    game.score += points
    advance_goal(game, SCORE_GOAL, points)


@inline
def collected(game: Record, tiles: Tiles, emptied: Plane, color: int) -> int:
    """How many of the tiles of this color that are still wanted lie in `emptied`."""
    wanted = int(game.to_collect[color])
    return min(wanted, count(with_color(tiles, emptied, color))) if wanted else 0


@routine
def collect(game: Record, tiles: Tiles, emptied: Plane) -> None:
    for color in range(8):
        taken = collected(game, tiles, emptied, color)
        game.to_collect[color] -= taken
        advance_goal(game, COLLECT_GOAL, taken)


@inline
def count_remaining(game: Record, rules: Record, level: Record) -> None:
    """What is left of a goal of "all", or of painting, is read off the board."""
    if level is not None:
        elements = level.cleared
        while elements:
            index = lowest_bit(elements)
            elements &= elements - 1
            game.left[CLEAR_GOALS + index] = count_layers(game, level.elements[index], ~nowhere())
        if rules.goals[PAINT_GOAL]:
            game.left[PAINT_GOAL] = count(load(rules.cells) & ~union(game, level.painting))


@inline
def total_left(game: Record, goals: int) -> int:
    """The sum over the goals whose bits are set."""
    total = 0
    while goals:
        total += game.left[lowest_bit(goals)]
        goals &= goals - 1
    return total


@inline
def goals_met(game: Record, rules: Record) -> bool:
    return bool(rules.goals_in_use) and total_left(game, rules.goals_in_use) == 0


@inline
def _pieces_left(game: Record, level: Record, goal: int) -> int:
    if level is not None:
        if goal >= CLEAR_GOALS and level.elements[goal - CLEAR_GOALS].clear_all:
            return count(pieces_of(game, level.elements[goal - CLEAR_GOALS]))
    return int(game.left[goal])


@inline
def measure_goals(game: Record, rules: Record, level: Record) -> None:
    behind, goals = 0, rules.goals_in_use
    game.nearly_met = True
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        game.unmet[goal] = game.left[goal] > 0
        # Rounded up, so that only a met goal reads 0.
        share = (game.left[goal] * GOAL_SCALE + rules.goals[goal] - 1) // rules.goals[goal]
        behind = max(behind, share)
        game.nearly_met &= (share <= GOAL_SCALE // 10) | (_pieces_left(game, level, goal) <= 1)
    game.goal_left = min(behind, GOAL_SCALE)  # more can spawn than there were
    game.moves_left = max(rules.move_limit - game.moves, 0)

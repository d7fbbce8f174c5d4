"""The goals of a level: what a round adds to them, and what is left."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit
from simtiles.core.plane import Plane, count, everywhere_if, get_plane
from simtiles.games.match3.kernels.blasts import Round
from simtiles.games.match3.kernels.planes import count_layers
from simtiles.games.match3.kernels.records import CLEAR_GOALS, COLLECT_GOAL, FIRE_GOALS
from simtiles.games.match3.kernels.tiles import Tiles, with_color
from simtiles.games.match3.measures import GOAL_SCALE


@inline
def advance_goal(game: Record, goal: int, by: int) -> None:
    game.left[goal] = max(game.left[goal] - by, 0)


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
def fired_kinds(tiles: Tiles, found: Round, swap: Plane) -> tuple[int, int, int]:
    """Lines, bombs and rainbows. A converted tile counts as the rainbow's partner does."""
    own, as_bombs = found.fired & ~found.converted, everywhere_if(bool(swap & tiles.bomb))
    lines = (own & (tiles.row | tiles.column)) | (found.converted & ~as_bombs)
    bombs = (own & tiles.bomb) | (found.converted & as_bombs)
    return count(lines), count(bombs), count(own & tiles.rainbow)


@inline
def count_fired(game: Record, tiles: Tiles, found: Round, swap: Plane) -> None:
    kinds = fired_kinds(tiles, found, swap)
    for kind in range(len(kinds)):
        advance_goal(game, FIRE_GOALS + kind, kinds[kind])


@inline
def count_remaining(game: Record, level: Record) -> None:
    """What is left of a goal of "all" is what is on the board."""
    if level is not None:
        for index in range(level.element_count):
            if level.elements[index].clear_all:
                game.left[CLEAR_GOALS + index] = count_layers(game, level.elements[index])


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
    if level is not None:  # noqa: SIM102 (numba drops only a test that stands alone)
        if goal >= CLEAR_GOALS and level.elements[goal - CLEAR_GOALS].clear_all:
            return count(get_plane(game, level.elements[goal - CLEAR_GOALS].plane))
    return int(game.left[goal])


@inline
def measure_goals(game: Record, rules: Record, level: Record) -> None:
    behind, goals = 0, rules.goals_in_use
    game.nearly_met = True
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        game.unmet[goal] = game.left[goal] > 0
        if game.left[goal]:
            # Rounded up, so that only a met goal reads 0.
            share = (game.left[goal] * GOAL_SCALE - 1) // rules.goals[goal] + 1
            behind = max(behind, share)
            if share > GOAL_SCALE // 10 and _pieces_left(game, level, goal) > 1:
                game.nearly_met = False
    game.goal_left = min(behind, GOAL_SCALE)  # more can spawn than there were
    game.moves_left = max(rules.move_limit - game.moves, 0)

"""Goals in play: what a move adds to them, what is left, and whether a game is won."""

from typing import Protocol

from simtiles.builtin.common.goals import COLLECT_GOAL, SCORE_GOAL
from simtiles.compile.jit import inline
from simtiles.compile.native import lowest_bit
from simtiles.core.batch import WON, Array
from simtiles.core.cells import pop_bit
from simtiles.core.diagnosis import GOAL_PARTS


class Progress(Protocol):
    """What a game's record has. The arrays have a place for each goal."""

    left: Array
    unmet: Array
    share_left: Array
    goal_left: int
    longest_stall: int
    last_total: int
    last_progress: int
    moves: int
    moves_left: int
    moves_added: int
    score: int
    end: int


class Collecting(Progress, Protocol):
    to_collect: Array  # by color


class Aims(Protocol):
    """What the record of its rules has."""

    goal_totals: Array
    near_miss: Array  # the most work that a near miss leaves
    goals_in_use: int  # a bit for each goal that is on
    move_limit: int
    leftover_score: int


@inline
def start_goals(game: Progress, rules: Aims) -> None:
    for goal in range(len(game.left)):
        game.left[goal] = rules.goal_totals[goal]


@inline
def advance_goal(game: Progress, goal: int, by: int) -> None:
    game.left[goal] = max(game.left[goal] - by, 0)


@inline
def add_points(game: Progress, points: int) -> None:
    game.score += points
    advance_goal(game, SCORE_GOAL, points)


@inline
def add_collected(game: Collecting, color: int, count: int) -> None:
    """`count` is no more than is still wanted of the color."""
    game.to_collect[color] -= count
    advance_goal(game, COLLECT_GOAL, count)


@inline
def total_left(game: Progress, goals: int) -> int:
    """The sum over the goals whose bits are set."""
    total = 0
    while goals:
        total += game.left[lowest_bit(goals)]
        goals &= goals - 1
    return total


@inline
def goals_met(game: Progress, rules: Aims) -> bool:
    return bool(rules.goals_in_use) and total_left(game, rules.goals_in_use) == 0


@inline
def moves_to_spare(game: Progress, rules: Aims) -> int:
    """0 without a limit."""
    return max(rules.move_limit + game.moves_added - game.moves, 0) if rules.move_limit else 0


@inline
def is_out_of_moves(game: Progress, rules: Aims) -> bool:
    return bool(rules.move_limit and game.moves >= rules.move_limit + game.moves_added)


@inline
def measure_goals(game: Progress, rules: Aims) -> None:
    behind, goals = 0, rules.goals_in_use
    while goals:
        goal, goals = pop_bit(goals)
        game.unmet[goal] = game.left[goal] > 0
        # Rounded up, so that only a met goal reads 0.
        share = (game.left[goal] * GOAL_PARTS + rules.goal_totals[goal] - 1) // rules.goal_totals[
            goal
        ]
        game.share_left[goal] = share
        behind = max(behind, share)
    game.goal_left = min(behind, GOAL_PARTS)  # more can spawn than there were
    game.moves_left = moves_to_spare(game, rules)


@inline
def measure_stall(game: Progress, goals: int, has_other_progress: bool) -> None:
    """These goals never rise, so their sum falls whenever one of them does."""
    total = total_left(game, goals)
    is_nearer = has_other_progress | (total < game.last_total)
    game.last_total, game.last_progress = total, game.moves if is_nearer else game.last_progress
    game.longest_stall = max(game.longest_stall, game.moves - game.last_progress)


@inline
def goal_gauge(game: Progress) -> int:
    """`goal_left` in the 200 parts of `GOAL_GAUGE`, rounded up."""
    return (game.goal_left + 49) // 50


@inline
def win(game: Progress, rules: Aims) -> None:
    game.end = WON
    game.score += rules.leftover_score * moves_to_spare(game, rules)


@inline
def are_near(game: Progress, rules: Aims, goals: int) -> bool:
    """Whether these goals are nearly met, if their counts are the work that they need."""
    while goals:
        goal, goals = pop_bit(goals)
        if game.left[goal] > rules.near_miss[goal]:
            return False
    return True

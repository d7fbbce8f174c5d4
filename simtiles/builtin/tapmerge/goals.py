"""What a level adds to the end of a move: goals, revives and the move limit."""

from simtiles.builtin.common.goal_kernels import (
    are_near,
    goals_met,
    is_out_of_moves,
    measure_goals,
    measure_stall,
    win,
)
from simtiles.builtin.common.goals import SCORE_GOAL
from simtiles.builtin.tapmerge.moves import OUT_OF_ENERGY, end_with_energy
from simtiles.builtin.tapmerge.records import TILE_GOAL, LevelState, PackedRules, State
from simtiles.compile.jit import inline, kernel
from simtiles.core.batch import OUT_OF_MOVES, PLAYING, Array
from simtiles.core.records import Records


@inline
def still_wanted(game: State, rules: PackedRules) -> tuple[int, int]:
    """Points, and steps from the highest tile that a merge has made."""
    points = max(rules.goal_totals[SCORE_GOAL] - game.score, 0)
    return points, max(rules.goal_totals[TILE_GOAL] - game.highest_made, 0)


@kernel
def judge(games: Records[LevelState], boxed_rules: Records[PackedRules], live: Array) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        if game.resolving:
            continue
        game.left[SCORE_GOAL], game.left[TILE_GOAL] = still_wanted(game, rules)
        measure_goals(game, rules)
        if rules.goals_in_use:
            measure_stall(game, rules.goals_in_use, False)
        if goals_met(game, rules):
            win(game, rules)
        elif game.end != OUT_OF_ENERGY or game.revives_used < rules.revives:
            if game.end == OUT_OF_ENERGY:
                game.revives_used += 1
                game.energy = game.gauge = rules.revived_energy
            game.end = OUT_OF_MOVES if is_out_of_moves(game, rules) else end_with_energy(game)
        game.nearly_met = game.end != PLAYING and are_near(game, rules, rules.goals_in_use)


@kernel
def play_on(games: Records[LevelState], live: Array) -> None:
    """For games that ran out of moves."""
    for index in live:
        games[index].end = end_with_energy(games[index])

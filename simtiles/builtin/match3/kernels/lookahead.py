"""The bot that plays moves out, through the same phases as a game, against imagined refills."""

from simtiles.builtin.match3.kernels.appraisal import burden
from simtiles.builtin.match3.kernels.bots import best_move, rate_moves
from simtiles.builtin.match3.kernels.goals import count_remaining, goals_met
from simtiles.builtin.match3.kernels.legal import find_moves
from simtiles.builtin.match3.kernels.moves import begin_move
from simtiles.builtin.match3.kernels.records import SCORE_GOAL
from simtiles.builtin.match3.kernels.rounds import advance
from simtiles.builtin.match3.kernels.triggers import fuse_ran_out
from simtiles.builtin.match3.kernels.winning import IMAGINED_ROUNDS, favor_sure_wins, imagine
from simtiles.core.batch import Array, Record
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.streams import BOT, draw

_STIRRING = 0.25  # cells that no goal needs only stir the board
_WINNING = 1000.0  # more than any move that does not win
_DISCOUNT = 0.9  # later moves are less sure


@inline
def _earned(
    game: Record, rules: Record, level: Record, weights: Record, cell_weight: float
) -> float:
    """Greedy's weights, applied to a whole game so far."""
    cells = game.cleared * cell_weight
    made = game.made_line * weights.line_weight + game.made_bomb * weights.bomb_weight
    made += game.made_rainbow * weights.rainbow_weight
    made += game.made_propeller * weights.propeller_weight
    return float(cells + made - weights.goal_weight * burden(game, rules, level))


@routine
def _play_out(
    rollout: Record, rules: Record, level: Record, weights: Record, rated: Array, action: int
) -> float:
    """The worth of a move and its greedy sequels. The clock and the move limit play no part."""
    scoring = not rules.goals_in_use or rollout.left[SCORE_GOAL] > 0
    worth, cell_weight = 0.0, weights.cell_weight * (1.0 if scoring else _STIRRING)
    before = _earned(rollout, rules, level, weights, cell_weight)
    for ply in range(weights.depth):
        if ply:
            if not find_moves(rollout, rules, level):
                break
            listed = rate_moves(rollout, rules, level, weights, rated)
            action = rated[best_move(rollout, rated, 0, listed)].action
        begin_move(rollout, rules, level, action)
        while rollout.combo < IMAGINED_ROUNDS and advance(rollout, rules, level):
            pass
        count_remaining(rollout, rules, level)
        if goals_met(rollout, rules):
            return worth + _WINNING * int(weights.depth - ply)
        if fuse_ran_out(rollout, level):
            return worth - _WINNING * int(weights.depth - ply)
        after = _earned(rollout, rules, level, weights, cell_weight)
        worth += (after - before) * _DISCOUNT**ply
        before = after
        if rollout.combo == IMAGINED_ROUNDS:
            break
    return worth


@kernel
def choose_by_sampling(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    boxed_weights: Array,
    rated: Array,
    sequels: Array,
    rollouts: Array,
    live: Array,
    actions: Array,
) -> None:
    rules, level, weights = boxed_rules[0], unboxed(boxed_level), boxed_weights[0]
    for index in live:
        game = games[index]
        listed = rate_moves(game, rules, level, weights, rated)
        if weights.seeks_goals and favor_sure_wins(game, rules, level, rollouts, rated, listed):
            actions[index] = rated[best_move(game, rated, 0, listed)].action
            continue
        tried = min(listed, weights.width)
        # Every move meets the same refills, so that luck cancels when they are compared.
        luck = draw(game.streams, BOT)
        for place in range(tried):
            best = best_move(game, rated, place, listed)
            action = rated[best].action
            rated[best] = rated[place]
            rated[place].action, rated[place].worth = action, 0.0
            for sample in range(weights.samples):
                rollouts[0] = game
                rollout = rollouts[0]
                imagine(rollout, rules, level, luck ^ sample)
                rated[place].worth += _play_out(rollout, rules, level, weights, sequels, action)
        actions[index] = rated[best_move(game, rated, 0, tried)].action

"""The bot that plays moves out, through the same phases as a game, against imagined refills."""

from simtiles.builtin.match3.kernels.appraisal import burden
from simtiles.builtin.match3.kernels.bots import best_move, rate_moves
from simtiles.builtin.match3.kernels.coloring import color_tiles
from simtiles.builtin.match3.kernels.goals import count_remaining, goals_met
from simtiles.builtin.match3.kernels.legal import find_moves
from simtiles.builtin.match3.kernels.moves import begin_move
from simtiles.builtin.match3.kernels.planes import union, wipe
from simtiles.builtin.match3.kernels.records import COLORED, SCORE_GOAL
from simtiles.builtin.match3.kernels.rounds import advance
from simtiles.builtin.match3.kernels.triggers import fuse_ran_out
from simtiles.core.batch import Array, Record
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.plane import get_plane
from simtiles.core.streams import BOT, EFFECTS, TILES, draw

_IMAGINED_ROUNDS = 20  # bounds the work on rules whose cascades never end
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


@inline
def _imagine(rollout: Record, rules: Record, level: Record, luck: int) -> None:
    """Replace all that a player could not know."""
    rollout.tracing, rollout.queued = False, rules.queue_length
    rollout.streams[BOT] = luck
    rollout.streams[TILES] = draw(rollout.streams, BOT)
    rollout.streams[EFFECTS] = draw(rollout.streams, BOT)
    if level is not None:
        hidden = union(rollout, level.hiding) & get_plane(rollout, COLORED)
        if hidden:
            wipe(rollout, COLORED, hidden)
            color_tiles(rollout, rules, hidden, 0)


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
        while rollout.combo < _IMAGINED_ROUNDS and advance(rollout, rules, level):
            pass
        count_remaining(rollout, rules, level)
        if goals_met(rollout, rules):
            return worth + _WINNING * int(weights.depth - ply)
        if fuse_ran_out(rollout, level):
            return worth - _WINNING * int(weights.depth - ply)
        after = _earned(rollout, rules, level, weights, cell_weight)
        worth += (after - before) * _DISCOUNT**ply
        before = after
        if rollout.combo == _IMAGINED_ROUNDS:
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
                _imagine(rollout, rules, level, luck ^ sample)
                rated[place].worth += _play_out(rollout, rules, level, weights, sequels, action)
        actions[index] = rated[best_move(game, rated, 0, tried)].action

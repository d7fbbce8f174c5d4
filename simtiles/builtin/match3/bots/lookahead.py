"""The bot that plays moves out, through the same phases as a game, against imagined refills."""

from simtiles.builtin.match3.bots.choosing import best_move, rate_moves
from simtiles.builtin.match3.bots.imagining import IMAGINED_ROUNDS, imagine
from simtiles.builtin.match3.bots.trained import weigh_best
from simtiles.builtin.match3.bots.valuing import add_ending, add_worth, play_imagined
from simtiles.builtin.match3.engine.legal import find_moves
from simtiles.core.batch import Array, Record
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.streams import BOT, draw

_DISCOUNT = 0.7  # later moves are less sure
_HOPELESS = 12.0  # so far behind after one trial, a move seldom catches up


@routine
def _play_out(
    rollout: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    outlook: Record,
    weights: Record,
    rated: Array,
    move: Record,
) -> None:
    """One more trial of a move, with its likeliest sequels."""
    action, share = move.action, 1.0
    move.trials += 1
    for ply in range(weights.depth):
        ending = play_imagined(rollout, rules, level, scratch, action)
        goes_on = ply + 1 < weights.depth and not ending and rollout.combo < IMAGINED_ROUNDS
        goes_on = goes_on and find_moves(rollout, rules, level)
        add_ending(move, weights, ending, share)
        later = share * _DISCOUNT if goes_on else 0.0
        add_worth(rollout, rules, level, outlook, weights, move, share - later)
        if not goes_on:
            return
        listed = rate_moves(rollout, rules, level, scratch, weights, rated)
        action, share = rated[best_move(rollout, rated, 0, listed)].action, later


@inline
def _mean(move: Record) -> float:
    return float(move.worth / move.trials)


@inline
def _keep_contenders(weighed: Array, tried: int, most: int) -> int:
    """Sort the best first, and give how many are still close to it. The last place is spare."""
    for place in range(1, tried):
        while place and _mean(weighed[place]) > _mean(weighed[place - 1]):
            weighed[-1] = weighed[place]
            weighed[place] = weighed[place - 1]
            weighed[place - 1] = weighed[-1]
            place -= 1
    kept, margin = 1, _HOPELESS / weighed[0].trials ** 0.5
    while kept < min(tried, most) and _mean(weighed[0]) - _mean(weighed[kept]) < margin:
        kept += 1
    return kept


@kernel
def choose_by_sampling(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    boxed_scratch: Array,
    boxed_weights: Array,
    rated: Array,
    boxed_outlook: Array,
    weighed: Array,
    rollouts: Array,
    live: Array,
    actions: Array,
) -> None:
    """Sequential halving: each pass drops the worse moves, so that close ones get the samples."""
    rules, level, scratch = boxed_rules[0], unboxed(boxed_level), boxed_scratch[0]
    weights, outlook = boxed_weights[0], boxed_outlook[0]
    for index in live:
        game = games[index]
        tried = weigh_best(game, rules, level, scratch, outlook, weights, rated, weighed, rollouts)
        # Every move meets the same refills, so that luck cancels when they are compared.
        luck, samples, passes = draw(game.streams, BOT), weights.samples * weights.width, 0
        tried = _keep_contenders(weighed, tried, tried)
        while 1 < tried <= samples:
            for place in range(tried):
                rollouts[0] = game
                imagine(rollouts[0], rules, level, scratch, luck ^ passes)
                _play_out(
                    rollouts[0], rules, level, scratch, outlook, weights, rated, weighed[place]
                )
            samples, passes = samples - tried, passes + 1
            halves = passes % max(weights.samples // 2, 1) == 0
            tried = _keep_contenders(weighed, tried, max((tried + 1) // 2, 2) if halves else tried)
        actions[index] = weighed[0].action

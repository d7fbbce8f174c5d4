"""The trained bot: it ranks moves by their first round, and plays the best few without refills."""

import numpy as np

from simtiles.builtin.match3.bots.greedy import rate_moves, take_best
from simtiles.builtin.match3.bots.move_values import (
    add_ending,
    add_worth,
    play_imagined,
    start_weighing,
)
from simtiles.builtin.match3.bots.position_features import look_out
from simtiles.builtin.match3.bots.rollouts import imagine_without_refills
from simtiles.builtin.match3.bots.sure_wins import favor_sure_wins
from simtiles.compile.jit import inline, kernel, shared, unboxed
from simtiles.core.batch import Array, Record
from simtiles.core.streams import BOT, draw, uniform

WIDTH = 6


@inline
def _add_whims(game: Record, weights: Record, rated: Array, listed: int) -> None:
    """Gumbel noise, under which a move's chance falls off exponentially with what it gives away."""
    for place in range(listed):
        whim = 0.0
        if weights.temperature:
            whim = -weights.temperature * np.log(-np.log(max(uniform(game.streams, BOT), 1e-300)))
        rated[place].whim = whim
        rated[place].worth += whim


@shared
def weigh_best(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    outlook: Record,
    weights: Record,
    rated: Array,
    weighed: Array,
    rollouts: Array,
) -> int:
    """Fill `weighed` with the moves worth a closer look, and count them: 1 for a sure win."""
    listed = rate_moves(game, rules, level, scratch, weights, rated)
    look_out(game, rules, level, scratch, outlook)
    _add_whims(game, weights, rated, listed)
    tried, luck = min(listed, weights.width), draw(game.streams, BOT)
    if weights.seeks_goals and favor_sure_wins(
        game, rules, level, scratch, rollouts, rated, listed
    ):
        tried = 1
    for place in range(tried):
        move, rollout = weighed[place], rollouts[0]
        best = take_best(game, rated, place, listed)
        start_weighing(move, best.action, best.whim)
        rollouts[0] = game
        imagine_without_refills(rollout, rules, level, scratch, luck)
        add_ending(move, weights, play_imagined(rollout, rules, level, scratch, move.action), 1.0)
        add_worth(rollout, rules, level, outlook, weights, move, 1.0)
        move.trials = 1
    if tried < len(weighed):
        weighed[tried].trials = 0
    return int(tried)


@kernel
def choose_by_features(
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
    rules, level, scratch = boxed_rules[0], unboxed(boxed_level), boxed_scratch[0]
    weights, outlook = boxed_weights[0], boxed_outlook[0]
    for index in live:
        game, best = games[index], 0
        tried = weigh_best(game, rules, level, scratch, outlook, weights, rated, weighed, rollouts)
        for place in range(1, tried):
            if (
                weighed[place].worth + weighed[place].whim
                > weighed[best].worth + weighed[best].whim
            ):
                best = place
        actions[index] = weighed[best].action

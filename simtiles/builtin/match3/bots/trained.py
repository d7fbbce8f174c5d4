"""The trained bot: it ranks moves by their first round, and plays the best few without refills."""

import numpy as np

from simtiles.builtin.match3.bots.greedy import rate_moves, take_best
from simtiles.builtin.match3.bots.position_features import look_out
from simtiles.builtin.match3.bots.records import Mind
from simtiles.builtin.match3.bots.rollouts import (
    add_ending,
    add_worth,
    imagine_without_refills,
    play_imagined,
    start_weighing,
)
from simtiles.builtin.match3.bots.sure_wins import favor_sure_wins
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, kernel, shared
from simtiles.compile.native import unboxed
from simtiles.core.batch import Array
from simtiles.core.records import Records
from simtiles.core.streams import BOT, draw, uniform

WIDTH = 6


@inline
def _add_whims(game: State, mind: Mind) -> None:
    """Gumbel noise, under which a move's chance falls off exponentially with what it gives away."""
    for place in range(mind.listed):
        move, whim = mind.rated[place], 0.0
        if mind.temperature:
            whim = -mind.temperature * np.log(-np.log(max(uniform(game.streams, BOT), 1e-300)))
        move.whim = whim
        move.worth += whim


@shared
def weigh_best(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    mind: Mind,
    rollouts: Records[State],
) -> int:
    """Fill `weighed` with the moves worth a closer look, and count them: 1 for a sure win."""
    rate_moves(game, rules, level, scratch, mind)
    look_out(game, rules, level, scratch, mind.outlook)
    _add_whims(game, mind)
    tried, luck = min(mind.listed, mind.width), draw(game.streams, BOT)
    if mind.seeks_goals and favor_sure_wins(game, rules, level, scratch, mind, rollouts):
        tried = 1
    for place in range(tried):
        move, rollout, best = mind.weighed[place], rollouts[0], take_best(game, mind, place)
        start_weighing(move, best.action, best.whim)
        rollouts[0] = game
        imagine_without_refills(rollout, rules, level, scratch, luck)
        add_ending(move, mind, play_imagined(rollout, rules, level, scratch, move.action), 1.0)
        add_worth(rollout, rules, level, mind, move, 1.0)
        move.trials = 1
    mind.weighed[tried].trials = 0
    return tried


@kernel
def choose_by_features(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: Records[PackedLevel] | None,
    boxed_scratch: Records[Scratch],
    boxed_mind: Records[Mind],
    rollouts: Records[State],
    live: Array,
    actions: Array,
) -> None:
    rules, level = boxed_rules[0], unboxed(boxed_level)
    scratch, mind = boxed_scratch[0], boxed_mind[0]
    for index in live:
        tried = weigh_best(games[index], rules, level, scratch, mind, rollouts)
        best = mind.weighed[0]
        for place in range(1, tried):
            move = mind.weighed[place]
            if move.worth + move.whim > best.worth + best.whim:
                best = move
        actions[index] = best.action

"""The bot that looks several moves ahead, through the same phases as a game.

It first plays with the tiles on the board alone. Where that leaves the choice close, it samples
imagined refills.
"""

from simtiles.builtin.match3.bots.greedy import rate_moves, take_best
from simtiles.builtin.match3.bots.records import SPARE, Mind, WeighedMove
from simtiles.builtin.match3.bots.rollouts import (
    IMAGINED_ROUNDS,
    add_ending,
    add_worth,
    imagine,
    imagine_without_refills,
    play_imagined,
    start_weighing,
)
from simtiles.builtin.match3.bots.trained import weigh_best
from simtiles.builtin.match3.engine.legal import find_moves
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import unboxed
from simtiles.core.batch import Array
from simtiles.core.records import Records
from simtiles.core.streams import BOT, draw

_REPLIES = 3
_KNOWN = 3  # a trial without refills has no noise, so it counts as this many
_CLOSE, _MOST_CLOSE = 1.5, 3  # only moves so near the best get samples, and only so many


@inline
def _best_reply(
    rules: PackedRules, level: MaybeLevel, scratch: Scratch, mind: Mind, rollouts: Records[State]
) -> WeighedMove:
    """Of the first rollout's best few moves, each played without refills, which only add noise."""
    position, rollout = rollouts[0], rollouts[1]
    best, reply = mind.weighed[SPARE], mind.weighed[SPARE + 1]
    rate_moves(position, rules, level, scratch, mind)
    for place in range(min(mind.listed, _REPLIES)):
        start_weighing(reply, take_best(position, mind, place).action, 0.0)
        rollouts[1] = position
        rollout.leaves_blank = True
        add_ending(reply, mind, play_imagined(rollout, rules, level, scratch, reply.action), 1.0)
        add_worth(rollout, rules, level, mind, reply, 1.0)
        if not place or reply.worth > best.worth:
            mind.weighed[SPARE] = reply
    return best


@routine
def _play_out(
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    mind: Mind,
    rollouts: Records[State],
    move: WeighedMove,
    trials: int,
) -> None:
    """Play a move in the first rollout, with its best sequels, and count that as so many trials."""
    rollout, action, share = rollouts[0], move.action, float(trials)
    move.trials += trials
    for ply in range(1, mind.depth + 1):
        ending = play_imagined(rollout, rules, level, scratch, action)
        goes_on = ply < mind.depth and not ending and rollout.combo < IMAGINED_ROUNDS
        if not (goes_on and find_moves(rollout, rules, level)):
            add_ending(move, mind, ending, share * (mind.depth + 1 - ply))  # sooner is surer
            add_worth(rollout, rules, level, mind, move, share)
            return
        reply = _best_reply(rules, level, scratch, mind, rollouts)
        if ply + 1 == mind.depth:
            move.worth += share * reply.worth
            move.ending += share * reply.ending
            for feature in range(len(move.parts)):
                move.parts[feature] += share * reply.parts[feature]
            return
        action = reply.action


@inline
def _mean(move: WeighedMove) -> float:
    return move.worth / move.trials


@routine
def _keep_close(weighed: Records[WeighedMove], tried: int, most: int, margin: float) -> int:
    """Sort the best first, and give how many are within the margin of it."""
    for place in range(1, tried):
        while place and _mean(weighed[place]) > _mean(weighed[place - 1]):
            weighed[SPARE] = weighed[place]
            weighed[place] = weighed[place - 1]
            weighed[place - 1] = weighed[SPARE]
            place -= 1
    kept = 1
    while kept < min(tried, most) and _mean(weighed[0]) - _mean(weighed[kept]) < margin:
        kept += 1
    return kept


@kernel
def choose_by_sampling(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: Records[PackedLevel] | None,
    boxed_scratch: Records[Scratch],
    boxed_mind: Records[Mind],
    rollouts: Records[State],
    live: Array,
    actions: Array,
) -> None:
    rules, level, scratch = boxed_rules[0], unboxed(boxed_level), boxed_scratch[0]
    mind, weighed = boxed_mind[0], boxed_mind[0].weighed
    for index in live:
        game = games[index]
        tried = weigh_best(game, rules, level, scratch, mind, rollouts)
        tried = _keep_close(weighed, tried, mind.width // 2, 8 * _CLOSE)
        weighed[tried].trials = 0
        # Every move meets the same refills, so that luck cancels when they are compared.
        luck = draw(game.streams, BOT)
        for sample in range(mind.samples + 1):
            for place in range(tried if tried > 1 else 0):
                rollouts[0], trials = game, 1 if sample else _KNOWN
                if sample:
                    imagine(rollouts[0], rules, level, scratch, luck ^ sample)
                else:
                    imagine_without_refills(rollouts[0], rules, level, scratch, luck)
                _play_out(rules, level, scratch, mind, rollouts, weighed[place], trials)
            tried = _keep_close(weighed, tried, _MOST_CLOSE, _CLOSE)
        actions[index] = weighed[0].action

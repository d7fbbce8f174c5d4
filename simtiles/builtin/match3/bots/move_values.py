"""Valuing a move by the features of the position that it leads to."""

import numpy as np

from simtiles.builtin.match3.bots.features import FEATURES, shipped_weights
from simtiles.builtin.match3.bots.position_features import FEATURE_COUNT, measure
from simtiles.builtin.match3.bots.rollouts import IMAGINED_ROUNDS
from simtiles.builtin.match3.bots.settings import FeatureBot, Greedy
from simtiles.builtin.match3.engine.goals import count_remaining, goals_met
from simtiles.builtin.match3.engine.moves import begin_move
from simtiles.builtin.match3.engine.rounds import advance, may_advance
from simtiles.builtin.match3.engine.triggers import fuse_ran_out
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Record

MOST_WEIGHED = 64
WINNING = 100.0  # more than most moves that do not win, and less than one that surely does
# A move that was looked into, and what it was worth for each feature, summed over its `trials`.
WEIGHED = np.dtype(
    [
        *((name, np.int64) for name in ("action", "trials")),
        *((name, np.float64) for name in ("worth", "ending", "whim")),
        ("parts", np.float64, (FEATURE_COUNT,)),
    ]
)


def feature_weights(bot: FeatureBot) -> list[float]:
    """A bot that has greedy's settings too has each weight scaled as its setting is."""
    weights = shipped_weights() | bot.weights
    for name, feature in FEATURES.items() if isinstance(bot, Greedy) else ():
        if setting := feature.answers_to:
            weights[name] *= getattr(bot, setting) / Greedy.model_fields[setting].default
    return list(weights.values())


@routine
def play_imagined(
    rollout: Record, rules: Record, level: Record, scratch: Record, action: int
) -> int:
    """A whole move. Gives 1 if it wins, -1 if it loses, and else 0. No limit plays a part."""
    begin_move(rollout, rules, level, action)
    while rollout.combo < IMAGINED_ROUNDS and advance(rollout, rules, level, scratch):
        if not may_advance(rollout, level):
            break
    count_remaining(rollout, rules, level)
    return 1 if goals_met(rollout, rules) else -int(fuse_ran_out(rollout, level))


@routine
def add_worth(
    rollout: Record,
    rules: Record,
    level: Record,
    outlook: Record,
    weights: Record,
    move: Record,
    share: float,
) -> None:
    """Add this share of what the position has gained to a move that was weighed."""
    measure(rollout, rules, level, outlook, outlook.after)
    worth = 0.0
    for place in range(FEATURE_COUNT):
        part = share * weights.features[place] * (outlook.after[place] - outlook.before[place])
        move.parts[place] += part
        worth += part
    move.worth += worth


@inline
def add_ending(move: Record, weights: Record, ending: int, share: float) -> None:
    worth = WINNING * ending * share * weights.seeks_goals
    move.ending += worth
    move.worth += worth


@inline
def start_weighing(move: Record, action: int, whim: float) -> None:
    move.action, move.trials, move.worth, move.ending, move.whim = action, 0, 0.0, 0.0, whim
    for place in range(FEATURE_COUNT):
        move.parts[place] = 0.0

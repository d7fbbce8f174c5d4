"""Valuing a move by the features of the position that it leads to."""

from simtiles.builtin.match3.bots.features import FEATURES, shipped_weights
from simtiles.builtin.match3.bots.position_features import measure
from simtiles.builtin.match3.bots.records import FEATURE_COUNT, Mind, WeighedMove
from simtiles.builtin.match3.bots.rollouts import IMAGINED_ROUNDS
from simtiles.builtin.match3.bots.settings import FeatureBot, Greedy
from simtiles.builtin.match3.engine.goals import count_remaining, goals_met
from simtiles.builtin.match3.engine.moves import begin_move
from simtiles.builtin.match3.engine.rounds import advance, may_advance
from simtiles.builtin.match3.engine.triggers import fuse_ran_out
from simtiles.builtin.match3.packing.records import MaybeLevel, PackedRules
from simtiles.builtin.match3.packing.state import Scratch, State
from simtiles.compile.jit import inline, routine

WINNING = 100.0  # more than most moves that do not win, and less than one that surely does


def feature_weights(bot: FeatureBot) -> dict[str, float]:
    """A bot that has greedy's settings too has each weight scaled as its setting is."""
    weights = shipped_weights() | bot.weights
    for name, feature in FEATURES.items() if isinstance(bot, Greedy) else ():
        if setting := feature.answers_to:
            weights[name] *= getattr(bot, setting) / Greedy.model_fields[setting].default
    return weights


@routine
def play_imagined(
    rollout: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, action: int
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
    rollout: State,
    rules: PackedRules,
    level: MaybeLevel,
    mind: Mind,
    move: WeighedMove,
    share: float,
) -> None:
    """Add this share of what the position has gained to a move that was weighed."""
    outlook = mind.outlook
    measure(rollout, rules, level, outlook, outlook.after)
    worth = 0.0
    for place in range(FEATURE_COUNT):
        part = share * mind.features[place] * (outlook.after[place] - outlook.before[place])
        move.parts[place] += part
        worth += part
    move.worth += worth


@inline
def add_ending(move: WeighedMove, mind: Mind, ending: int, share: float) -> None:
    worth = WINNING * ending * share * mind.seeks_goals
    move.ending += worth
    move.worth += worth


@inline
def start_weighing(move: WeighedMove, action: int, whim: float) -> None:
    move.action, move.trials, move.worth, move.ending, move.whim = action, 0, 0.0, 0.0, whim
    for place in range(FEATURE_COUNT):
        move.parts[place] = 0.0

"""Rollouts: copies of a game in which a bot tries a move, and values what it leads to.

All that a player could not know is drawn afresh in them.
"""

from simtiles.builtin.common.goal_kernels import goals_met
from simtiles.builtin.match3.bots.features import FEATURES, shipped_weights
from simtiles.builtin.match3.bots.position_features import measure
from simtiles.builtin.match3.bots.records import FEATURE_COUNT, Mind, WeighedMove
from simtiles.builtin.match3.bots.settings import FeatureBot, Greedy
from simtiles.builtin.match3.constants import COLORED
from simtiles.builtin.match3.engine.buried import bury, fitting, hiding_ground
from simtiles.builtin.match3.engine.goals import count_remaining
from simtiles.builtin.match3.engine.layers import touching
from simtiles.builtin.match3.engine.moves import begin_move
from simtiles.builtin.match3.engine.new_colors import color_tiles
from simtiles.builtin.match3.engine.planes import drop, union, wipe
from simtiles.builtin.match3.engine.rounds import advance, advance_to_round
from simtiles.builtin.match3.engine.triggers import fuse_ran_out
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import get_plane, load, nowhere
from simtiles.core.cells import count
from simtiles.core.streams import BOT, EFFECTS, TILES, draw

IMAGINED_ROUNDS = 20  # bounds the work on rules whose cascades never end
WINNING = 100.0  # more than most moves that do not win, and less than one that surely does


@routine
def imagine_without_refills(
    rollout: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, luck: int
) -> None:
    """New tiles and hidden ones get no color, so only those that show can make matches."""
    rollout.leaves_blank = True
    rollout.tracing, rollout.queued = False, rules.queue_length
    rollout.streams[BOT] = luck
    rollout.streams[TILES] = draw(rollout.streams, BOT)
    rollout.streams[EFFECTS] = draw(rollout.streams, BOT)
    if level is not None:
        if level.having.hides:
            wipe(rollout, COLORED + 1, union(rollout, level.having.hides))
        if level.buried:
            _bury_the_unseen(rollout, rules, level, scratch)


@routine
def imagine(
    rollout: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, luck: int
) -> None:
    colored = get_plane(rollout, COLORED)
    imagine_without_refills(rollout, rules, level, scratch, luck)
    rollout.leaves_blank = False
    if level is not None:
        if level.having.hides:
            color_tiles(rollout, rules, colored & ~get_plane(rollout, COLORED), 0)


@inline
def _bury_the_unseen(
    rollout: State, rules: PackedRules, level: PackedLevel, scratch: Scratch
) -> None:
    ground = free = hiding_ground(rollout, level) & load(rules.cells)
    for index in range(level.element_count):
        element, scratch.unseen[index] = level.elements[index], 0
        if element.in_slot.buried:
            unseen = get_plane(rollout, element.plane) & fitting(element, ground)
            scratch.unseen[index] = count(unseen)
            drop(rollout, element.plane, unseen)
            free &= ~touching(rollout, element, ~nowhere())
    bury(rollout, level, scratch.unseen, free, rollout.streams, BOT)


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
    while advance(rollout, rules, level, scratch) and rollout.combo < IMAGINED_ROUNDS:
        if not advance_to_round(rollout, rules, level, scratch):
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

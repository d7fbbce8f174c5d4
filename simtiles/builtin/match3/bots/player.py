"""One bot at a batch of games: its weights, its kernel, and its reasons."""

from collections.abc import Callable
from itertools import islice, takewhile
from typing import Any

from simtiles.builtin.match3.bots import greedy, lookahead, trained
from simtiles.builtin.match3.bots.features import FEATURES
from simtiles.builtin.match3.bots.records import Mind, RatedMove, WeighedMove
from simtiles.builtin.match3.bots.rollouts import feature_weights
from simtiles.builtin.match3.bots.settings import (
    FeatureBot,
    Greedy,
    Lookahead,
    Scripted,
    TrainedBot,
)
from simtiles.builtin.match3.bots.sure_wins import SURE
from simtiles.builtin.match3.level.specials import SPECIALS
from simtiles.core.batch import Array, Json
from simtiles.core.records import aligned_zeros
from simtiles.core.settings import Bot

_HOTTEST = 4.0  # at no skill, a move that gives away so much is taken 1/e as often as the best


class Player:
    def __init__(self, bot: Bot, shared: tuple[Any, ...]) -> None:
        """`shared` are the games, the rules, the level and the scratch."""
        self._bot, box = bot, Mind.boxed()
        self._mind = box[0]
        _set_weights(self._mind, bot)
        self._arguments = (*shared, box, aligned_zeros(2, shared[0].dtype))
        self._kernel: Callable[..., None] = greedy.choose_by_first_round
        if isinstance(bot, Lookahead):
            self._kernel = lookahead.choose_by_sampling
        elif isinstance(bot, TrainedBot):
            self._kernel = trained.choose_by_features

    def choose(self, live: Array, actions: Array) -> None:
        self._kernel(*self._arguments, live, actions)

    def reasons(self) -> list[tuple[int, Json]]:
        """The actions that it last weighed, each with the parts of its worth."""
        mind = self._mind
        if isinstance(self._bot, FeatureBot):
            weighed = takewhile(lambda move: move.trials > 0, mind.weighed)
            return [(int(move.action), _by_feature(move)) for move in weighed]
        rated = islice(mind.rated, 0 if mind.scripted else mind.listed)
        return [(int(move.action), _by_first_round(move)) for move in rated]


def _by_feature(move: WeighedMove) -> Json:
    parts = dict(zip(FEATURES, move.parts.tolist(), strict=True)) | {"win_or_loss": move.ending}
    return {name: part / move.trials for name, part in parts.items()} | {"whim": move.whim}


def _by_first_round(move: RatedMove) -> Json:
    sure = round(move.worth / SURE)
    parts = {"tiles": move.for_tiles, "goals": move.for_goals}
    specials = move.worth - sure * SURE - sum(parts.values())
    return parts | {"specials": specials, "sure_win": 1000.0 * sure}


def _set_weights(mind: Mind, bot: Bot) -> None:
    mind.seeks_goals = not isinstance(bot, Greedy) or bot.goal_weight > 0
    if isinstance(bot, Scripted):
        ranks = {wish: rank for rank, wish in enumerate(reversed(dict.fromkeys(bot.prefer)), 1)}
        mind.scripted = True
        mind.pair_rank, mind.lowest_rank = ranks.get("pair", 0), ranks.get("lowest", 0)
        mind.special_ranks[:] = [ranks.get(kind, 0) for kind in SPECIALS]
    elif isinstance(bot, FeatureBot):
        _set_by_features(mind, feature_weights(bot))
    elif isinstance(bot, Greedy):
        mind.cell_weight, mind.goal_weight = bot.cell_weight, bot.goal_weight
        mind.special_weights[:] = [getattr(bot, f"{kind}_weight") for kind in SPECIALS]
    if isinstance(bot, TrainedBot):
        mind.width, mind.temperature = trained.WIDTH, _HOTTEST * (1 - bot.skill)
    if isinstance(bot, Lookahead):
        mind.depth, mind.samples, mind.width = bot.depth, bot.samples, 2 * bot.width


def _set_by_features(mind: Mind, weights: dict[str, float]) -> None:
    """With what they come to in a first round, roughly. That ranks the moves to look into."""
    made = {kind: weights[f"{kind}s"] + weights["specials_early"] / 2 for kind in SPECIALS}
    mind.features[:] = list(weights.values())
    mind.cell_weight = weights["tiles"] + weights["score"] / 4
    mind.goal_weight = weights["layers"] + weights["share_of_goals"] / 20
    mind.special_weights[:] = list(made.values())
    mind.firing_cost = made["line"] / 2

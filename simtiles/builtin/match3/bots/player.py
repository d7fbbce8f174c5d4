"""One bot at a batch of games: its weights, its kernel, and its reasons."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from simtiles.builtin.match3.bots import greedy, lookahead, trained
from simtiles.builtin.match3.bots.features import FEATURES
from simtiles.builtin.match3.bots.move_values import MOST_WEIGHED, WEIGHED, feature_weights
from simtiles.builtin.match3.bots.position_features import OUTLOOK
from simtiles.builtin.match3.bots.settings import (
    FeatureBot,
    Greedy,
    Lookahead,
    Scripted,
    Trained,
    Wish,
)
from simtiles.builtin.match3.bots.sure_wins import SURE
from simtiles.builtin.match3.level.vocabulary import SPECIALS
from simtiles.core.batch import Array, Json, aligned_zeros, fill
from simtiles.core.settings import Bot

_FIRST_ROUND = [name for name in Greedy.model_fields if name.endswith("_weight")]
_WEIGHTS = np.dtype(
    [
        *((name, np.float64) for name in (*_FIRST_ROUND, "firing_cost", "temperature")),
        *((name, np.int64) for name in ("scripted", "seeks_goals", "depth", "samples", "width")),
        ("ranks", np.int64, (6,)),  # of each wish: higher is better, and 0 is not wished for
        ("features", np.float64, (len(FEATURES),)),
    ]
)
_HOTTEST = 4.0  # at no skill, a move that gives away so much is taken 1/e as often as the best


class Player:
    def __init__(self, bot: Bot, shared: tuple[Any, ...]) -> None:
        """`shared` are the games, the rules, the level and the scratch."""
        self._bot, self._scratch = bot, shared[3]
        self._rated = np.zeros(greedy.MAX_MOVES, greedy.RATED_MOVE)
        self._kernel: Callable[..., None] = greedy.choose_by_first_round
        own: tuple[Array, ...] = (_weights_of(bot), self._rated)
        if isinstance(bot, FeatureBot):
            self._weighed = np.zeros(MOST_WEIGHED + 3, WEIGHED)  # an end mark, and two spare
            own += (aligned_zeros(1, OUTLOOK), self._weighed)
            is_sampling = isinstance(bot, Lookahead)
            self._kernel = (
                lookahead.choose_by_sampling if is_sampling else trained.choose_by_features
            )
        self._arguments = (*shared, *own, aligned_zeros(2, shared[0].dtype))

    def choose(self, live: Array, actions: Array) -> None:
        self._kernel(*self._arguments, live, actions)

    def reasons(self) -> list[tuple[int, Json]]:
        """The actions that it last weighed, each with the parts of its worth."""
        if isinstance(self._bot, FeatureBot):
            weighed = self._weighed[: np.argmin(self._weighed["trials"] > 0)]
            return [(int(move["action"]), _by_feature(move)) for move in weighed]
        if isinstance(self._bot, Scripted):
            return []
        rated = self._rated[: self._scratch["listed"][0]]
        return [(int(move["action"]), _by_first_round(move)) for move in rated]


def _by_feature(move: Any) -> Json:
    parts = dict(zip(FEATURES, move["parts"].tolist(), strict=True)) | {
        "win_or_loss": move["ending"]
    }
    return {name: part / move["trials"] for name, part in parts.items()} | {"whim": move["whim"]}


def _by_first_round(move: Any) -> Json:
    sure = round(move["worth"] / SURE)
    parts = {"tiles": move["for_tiles"], "goals": move["for_goals"]}
    specials = move["worth"] - sure * SURE - sum(parts.values())
    return parts | {"specials": specials, "sure_win": 1000.0 * sure}


def _weights_of(bot: Bot) -> Array:
    box = np.zeros(1, _WEIGHTS)
    record = box[0]
    record["seeks_goals"] = not isinstance(bot, Greedy) or bot.goal_weight > 0
    if isinstance(bot, Scripted):
        wishes = [*reversed(dict.fromkeys(bot.prefer))]
        ranks = [wishes.index(wish) + 1 if wish in wishes else 0 for wish in get_args(Wish)]
        fill(record, scripted=True, ranks=ranks)
    elif isinstance(bot, FeatureBot):
        record["features"] = feature_weights(bot)
        fill(record, **_first_round_weights(dict(zip(FEATURES, record["features"], strict=True))))
    elif isinstance(bot, Greedy):
        fill(record, **{name: getattr(bot, name) for name in _FIRST_ROUND})
    if isinstance(bot, Trained):
        fill(record, width=trained.WIDTH, temperature=_HOTTEST * (1 - bot.skill))
    if isinstance(bot, Lookahead):
        fill(record, depth=bot.depth, samples=bot.samples, width=2 * bot.width)
    return box


def _first_round_weights(weights: dict[str, float]) -> dict[str, float]:
    """What the features come to in a first round, roughly. That ranks the moves to look into."""
    made = {kind: weights[f"{kind}s"] + weights["specials_early"] / 2 for kind in SPECIALS}
    return {
        "cell_weight": weights["tiles"] + weights["score"] / 4,
        "goal_weight": weights["layers"] + weights["share_of_goals"] / 20,
        "firing_cost": made["line"] / 2,
        **{f"{kind}_weight": worth for kind, worth in made.items()},
    }

"""What the bots' games say of a level, and the players' win rate that a model makes of that."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import nan
from statistics import fmean

import numpy as np

from simtiles.core.batch import WON, Array
from simtiles.scenario.model import Setup
from simtiles.scenario.players import Fit, PlayersModel
from simtiles.stats.intervals import CONFIDENCE, Estimate, t_value
from simtiles.stats.regression import is_beyond, predict
from simtiles.stats.scales import to_rates
from simtiles.store.sample import PlayersSample, SetupSample

BEYOND = "beyond the data"
HARDER_FOR_PLAYERS, EASIER_FOR_PLAYERS = "harder for players", "easier for players"
COLORS = "one more color"
_SMOOTHING = 0.005  # keeps log odds finite, and the same for any number of games
_BEST_SHARE = 0.2
_LEAST_DONE = 0.1  # of a goal, when judging how many moves a loss would have needed


def _bot_features(setup: Setup, games: Mapping[str, Array], chosen: slice) -> list[float]:
    """In the order of `FEATURES`. All but the first still vary if every game is won, or lost."""
    won = (games["end"] == WON)[chosen]
    left = np.where(won, 0, np.clip(setup.game.diagnosis.distance(games)[chosen], 0, 1))
    moves = np.maximum(games[setup.game.needed_limit(setup.rules)][chosen].astype(float), 1)
    # A lost game is taken to go on at the pace that it had.
    needed = moves / np.maximum(1 - left, _LEAST_DONE) + ~won
    margins = np.sort(np.log((setup.limit_to_win or moves) / needed))
    best = margins[-max(round(_BEST_SHARE * len(margins)), 1) :]
    log_odds = np.log((won.mean() + _SMOOTHING) / (1 - won.mean() + _SMOOTHING))
    return [log_odds, left.mean(), margins.mean(), best.mean(), np.log(needed).mean()]


def features_of(samples: Iterable[SetupSample], chosen: slice = slice(None)) -> Array:
    """Those of one level, given each bot's games on it."""
    return np.concatenate([_bot_features(sample.setup, sample, chosen) for sample in samples])


def makeup_of(setup: Setup) -> dict[str, int]:
    """A level's traits, by names that can follow "levels with"."""
    diagnosis, rules = setup.game.diagnosis, setup.rules
    goals = (f"a {kind} goal" for kind in sorted(diagnosis.goal_kinds(rules)))
    return dict.fromkeys([*sorted(mechanics_of(setup)), *goals], 1) | {
        COLORS: diagnosis.colors(rules)
    }


def varying_traits(setups: Sequence[Setup]) -> list[list[str]]:
    """Those that these levels only have together are one, as nothing could tell them apart."""
    makeups, alike = list(map(makeup_of, setups)), defaultdict(list)
    traits = {name for makeup in makeups for name in makeup}
    for name in sorted(traits, key=lambda name: (" " in name, name)):
        alike[tuple(makeup.get(name, 0) for makeup in makeups)].append(name)
    return [names for values, names in alike.items() if len(set(values)) > 1]


def traits_of(setup: Setup, traits: Sequence[Sequence[str]]) -> list[float]:
    makeup = makeup_of(setup)
    return [fmean(makeup.get(name, 0) for name in names) for names in traits]


def _level_of(sample: PlayersSample) -> Array:
    """As its model takes it."""
    return np.append(features_of(sample.sources), traits_of(sample.setup, sample.model.traits))[
        None
    ]


def win_rates(
    fit: Fit, levels: Array, more_variance: Array | float = 0, confidence: float = CONFIDENCE
) -> Array:
    """For each level, the prediction and the two ends of an interval for its true rate."""
    middle, variance = predict(fit, levels)
    half = t_value(round(fit.degrees) + 1, confidence) * np.sqrt(variance + more_variance)
    return to_rates(np.stack([middle, middle - half, middle + half], axis=1), fit.scale)


def predicted(sample: PlayersSample, confidence: float = CONFIDENCE) -> Estimate:
    model, games = sample.model, len(sample.sources[0]["end"])
    # The fit has already met as much of the bots' luck as its own games held.
    luck = model.game_variance * max(1 / games - 1 / model.games, 0)
    rates = win_rates(model.fit, _level_of(sample), luck, confidence)
    mean, low, high = rates[0].tolist()
    return Estimate(mean, low, high, nan, games)


def prediction_alone(sample: PlayersSample, confidence: float) -> Estimate:
    """With an interval for what the model would predict from endless games, right or wrong."""
    model, games = sample.model, len(sample.sources[0]["end"])
    middle = predict(model.fit, _level_of(sample))[0][0]
    half = t_value(games, confidence) * np.sqrt(model.game_variance / games)
    mean, low, high = to_rates(middle + np.array([0, -half, half]), model.fit.scale).tolist()
    return Estimate(mean, low, high, nan, games)


def mechanics_of(setup: Setup) -> set[str]:
    return set(setup.game.diagnosis.mechanics(setup.rules))


def doubt_of(fit: Fit, features: Array, new_mechanics: Iterable[str]) -> str | None:
    """Why one level's prediction lies beyond the data, if it does."""
    if new := sorted(new_mechanics):
        return f"{BEYOND}: no other level had {', '.join(new)}"
    unlike = f"{BEYOND}: the bots fare unlike on any other level"
    return unlike if is_beyond(fit, features[None])[0] else None


def doubt_under(model: PlayersModel, sample: PlayersSample) -> str | None:
    new = mechanics_of(sample.setup).difference(model.mechanics)
    return doubt_of(model.fit, features_of(sample.sources), new)

"""How well held-out predictions match players' results, beside some yardsticks."""

from collections.abc import Mapping
from typing import NotRequired

import numpy as np
from typing_extensions import TypedDict

from simtiles.core.batch import Array
from simtiles.stats.intervals import CONFIDENCE, Ends, Estimate, of_share, t_value
from simtiles.stats.means import of_mean

FOLDS = 20
_LEAST_GAIN = 0.1  # of the mean's error, which a model must save to be of use
_LEAST_RATE = 0.001


class Accuracy(TypedDict):
    """Each dict is by what predicts: "model", "order", and for `errors` "mean" and "bot" too."""

    rank_correlation: NotRequired[dict[str, Ends]]  # older runs have only the errors
    attempts_factor: NotRequired[dict[str, Ends]]
    coverage: NotRequired[Ends]
    errors: dict[str, Ends]
    bot: str  # the one whose own win rates are nearest
    predictive: bool


def folds_of(levels: int) -> list[Array]:
    """For each fold, a mask of the levels that its fit sees."""
    fold = np.arange(levels) % FOLDS
    return [fold != number for number in range(min(levels, FOLDS))]


def judge_accuracy(
    rates: Array, predicted: Array, inside: Array, bots: Mapping[str, Array]
) -> Accuracy:
    """Levels are in their order. `inside` says whether each one's interval held its result."""
    bot = min(bots, key=lambda name: float(np.abs(bots[name] - rates).mean()))
    order, logs = np.arange(len(rates)), np.log(rates.clip(_LEAST_RATE))
    means, by_order = np.zeros((2, len(rates)))
    for seen in folds_of(len(rates)):
        means[~seen] = rates[seen].mean()
        by_order[~seen] = np.exp(np.polyval(np.polyfit(order[seen], logs[seen], 1), order[~seen]))
    guesses = {"model": predicted, "order": by_order.clip(0, 1), "mean": means, "bot": bots[bot]}
    errors = {name: np.abs(guess - rates) for name, guess in guesses.items()}
    gains = errors["mean"] - errors["model"]
    doubt = t_value(len(gains), CONFIDENCE) * gains.std(ddof=1) / np.sqrt(len(gains))
    later_is_harder = np.polyfit(order, logs, 1)[0] <= 0
    ranked = {"model": predicted, "order": -order if later_is_harder else order}
    return {
        "rank_correlation": {name: rank_correlation(ranked[name], rates) for name in ranked},
        "attempts_factor": {name: _factor(guesses[name], logs) for name in ranked},
        "coverage": of_share(int(inside.sum()), len(inside)).ends,
        "errors": {name: of_mean([error]).ends for name, error in errors.items()},
        "bot": bot,
        "predictive": bool(gains.mean() > max(doubt, _LEAST_GAIN * errors["mean"].mean(), 1e-9)),
    }


def _factor(guesses: Array, logs: Array) -> Ends:
    """The geometric mean of the factors by which attempts are off."""
    found = of_mean([np.abs(np.log(guesses.clip(_LEAST_RATE)) - logs)])
    return Estimate(*np.exp([found.mean, found.low, found.high]).tolist()).ends


def rank_correlation(one: Array, other: Array) -> Ends:
    """Spearman's, with the interval of Bonett and Wright (2000)."""
    from scipy.stats import rankdata

    ranks = [rankdata(each) for each in (one, other)]
    found = float(np.corrcoef(ranks)[0, 1]) if all(map(np.ptp, ranks)) else 0.0
    half = t_value(10**6, CONFIDENCE) * np.sqrt((1 + found**2 / 2) / (len(one) - 3))
    middle = np.arctanh(np.clip(found, -0.9999, 0.9999))
    low, high = np.tanh([middle - half, middle + half]).tolist()
    return {"mean": found, "low": min(low, found), "high": max(high, found)}

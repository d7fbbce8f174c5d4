"""Choosing a model of players: a curve or a line on the bots, and which traits of levels matter."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.players import FEATURES, Fit
from simtiles.stats.intervals import Estimate, corrected, t_value
from simtiles.stats.regression import (
    Prior,
    Regression,
    curve_prior,
    line_prior,
    predict,
    regress,
    terms_of,
)
from simtiles.stats.scales import LOG_ODDS, LOG_RATE, Results, to_rates

# Standard deviations of a trait's effect. The first is as good as none.
_SHRUNK, _FREE = (0.001, 0.05, 0.12, 0.3, 0.7), 1.5
_LEAST_BELIEF = 0.98  # that traits have effects, or else they are left out
_FEWEST = 3  # levels with a trait, and without it: an odd level or two say nothing of the trait
_SLIGHT = 0.05  # of the attempts


@dataclass(frozen=True)
class Model:
    fit: Fit  # it has terms for the traits even where it leaves them out
    # By a trait's place: how many times the attempts it takes. The intervals hold together.
    effects: dict[int, Estimate]
    uses_traits: bool


class _Candidate(NamedTuple):
    model: Model
    errors: Array  # in each level's win rate, when it is left out


def is_sure(low: float, high: float) -> bool:
    """Whether an effect's whole interval shows one that is worth a word."""
    return low > 1 + _SLIGHT or high < 1 - _SLIGHT


def choose_model(levels: Array, results: Results, traits: int = 0) -> Model:
    """The curve through all features, unless a line on one bot's log odds is surely nearer.

    The last `traits` columns of `levels` are traits.
    """
    count = levels.shape[1] - traits
    priors = map(line_prior, range(0, count, len(FEATURES)))
    lines = (
        regress(levels, count, results, scale, prior)
        for scale, prior in product((LOG_RATE, LOG_ODDS), priors)
    )

    def curve_on(scale: str) -> _Candidate:
        return _with_traits(
            regress(levels, count, results, scale, curve_prior(count)), levels, results
        )

    curve = curve_on(LOG_ODDS)
    line = _with_traits(min(lines, key=lambda line: line.errors.mean()), levels, results)
    if curve.model.uses_traits or line.model.uses_traits:  # they may multiply attempts, not odds
        curve = min(curve, curve_on(LOG_RATE), key=lambda each: each.errors.mean())
    gains = curve.errors - line.errors
    return line.model if gains.mean() > gains.std() / np.sqrt(len(gains)) else curve.model


def _with_traits(plain: Regression, levels: Array, results: Results) -> _Candidate:
    """All effects are shrunk alike, but one that is sure is then set free.

    Otherwise what shrinking leaves of it would be put down to the traits that often come with it.
    """
    count, traits = len(plain.fit.centers), plain.fit.trait_count
    if not traits:
        return _Candidate(Model(plain.fit, {}, False), plain.errors)
    places = np.concatenate([plain.prior.places, 1 + 2 * count + np.arange(traits)])
    own, is_free = plain.beliefs @ plain.prior.variances, np.zeros(traits, bool)
    while True:
        rows = [[*own, *np.where(is_free, _FREE, size) ** 2] for size in _SHRUNK]
        found = regress(levels, count, results, plain.fit.scale, Prior(places, np.array(rows)))
        effects, strengths = _effects(found, levels)
        sure = [n for n, each in effects.items() if is_sure(each.low, each.high) and not is_free[n]]
        if not sure:
            is_of_use = is_free.any() or 1 - found.beliefs[0] > _LEAST_BELIEF
            kept = found if is_of_use else plain
            return _Candidate(Model(kept.fit, effects, bool(is_of_use)), kept.errors)
        is_free[max(sure, key=lambda n: strengths[n])] = True


def _effects(found: Regression, levels: Array) -> tuple[dict[int, Estimate], Array]:
    """Each trait's, as if it alone were not shrunk; and how many standard errors it is from none.

    These follow from the S and Q of Tipping and Faul (2003), with no further fit.
    """
    fit, priors = found.fit, found.beliefs @ found.prior.variances
    terms = terms_of(levels, fit.centers, fit.scales)[:, found.prior.places]
    weighted = terms.T / found.variances
    covariance = np.linalg.inv(weighted @ terms + np.diag(1 / priors))
    own = slice(-fit.trait_count, None)
    shrunk, doubt = (covariance @ weighted @ found.values)[own], np.diag(covariance)[own]
    errors = np.maximum(1 / doubt - 1 / priors[own], 1e-9) ** -0.5
    sizes = shrunk / doubt * errors**2

    traits, middles, effects = levels[:, own], predict(fit, levels)[0], {}
    has = traits > traits.min(axis=0)
    judged = np.flatnonzero(np.minimum(has.sum(axis=0), (~has).sum(axis=0)) >= _FEWEST)
    reach = t_value(max(round(fit.degrees), 2), corrected(len(judged)))
    for place in judged.tolist():
        without = middles[has[:, place]] - fit.coefficients[own][place]
        ends = sizes[place] + np.array([0, reach, -reach]) * errors[place]
        rates = to_rates(without + np.array([0, *ends])[:, None], fit.scale)
        mean, low, high = np.exp(np.log(rates[0] / rates[1:]).mean(axis=1)).tolist()
        effects[place] = Estimate(mean, low, high, n=int(has[:, place].sum()))
    # Rounded, so that a tie goes to the first on any machine.
    return effects, np.abs(sizes / errors).round(6)

"""A Bayesian regression of players' win rates on the bots' features, and on levels' traits.

How large the slopes, the bends and levels' departures are is not chosen but averaged over, by how
well each size explains the data. So few levels give a stiff model, and many a supple one.
A level is a row of its features, and then of its traits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.players import FEATURES, Fit
from simtiles.stats.scales import Results, spread, to_rates, to_scale

# Standard deviations: of a level's departure, of all slopes together, of all bends.
_DEPARTURES = np.geomspace(0.02, 3, 14)
_SLOPES, _BENDS = (0.05, 0.3, 1, 3, 8), (0.001, 0.3, 1)
_OTHERS = (0.1, 0.3, 1)  # the size of the other features' slopes, next to that of bots' log odds
_WIDENINGS = (0, 0.3, 1)
_CONSTANT_VARIANCE = 100
_BEND_WIDTH = 1.5  # standard deviations; further out a bend levels off, so it cannot run away
_MARGIN = 0.1  # of a feature's range: this far beyond it still counts as within the data
_COARSE = 0.1  # a rounding that spans more than this, on the scale, is fitted as a range
_PASSES = 4
_NEGLIGIBLE = 1e-4  # of the most likely sizes' belief


@dataclass(frozen=True)
class Prior:
    """A row for each size of the coefficients that is weighed. A term with no place is left out."""

    places: Array  # among a fit's terms
    variances: Array  # a column for each place


@dataclass(frozen=True)
class Regression:
    """A fit, with what it takes to compare it with another and to add terms to it."""

    fit: Fit
    prior: Prior
    beliefs: Array  # in each row of the prior
    errors: Array  # in each level's win rate, when it is left out
    values: Array  # each level's result, on the fit's scale
    variances: Array  # of each value about the fit


def terms_of(levels: Array, centers: Sequence[float], scales: Sequence[float]) -> Array:
    features, traits = np.hsplit(levels, [len(centers)])
    standard = (features - np.array(centers)) / np.where(np.array(scales) > 0, scales, np.inf)
    bends = np.tanh(standard / _BEND_WIDTH) ** 2
    return np.hstack([np.ones((len(levels), 1)), standard, bends, traits])


def _rounded(values: Array) -> Array:
    """To ten digits, so that a saved model does not depend on a machine's rounding."""
    return np.asarray(np.char.mod("%.10g", values), float)


def regress(levels: Array, count: int, results: Results, scale: str, prior: Prior) -> Regression:
    """`count` is the number of features."""
    values, variances = sites = results.on(scale)
    least, most = to_scale(results.least, scale), to_scale(results.most, scale)
    most = np.where(results.most < 1, most, 30)
    coarse = (most - least > _COARSE) & (results.least < results.most)
    guesses = values
    for _ in range(_PASSES if coarse.any() else 2):
        found, beliefs = _posterior(levels, count, sites, guesses, scale, prior)
        guesses, doubt = _predict(found, levels)
        departure = found.level_variance * spread(guesses, scale, found.widening)
        # As if each level had been left out of the fit.
        leverage = np.minimum(doubt / (departure + sites[1]), 0.95)
        alone = sites[0] - (sites[0] - guesses) / (1 - leverage)
        total = departure + doubt / (1 - leverage)
        ranged = _as_measurements(alone, total + variances, least, most)
        sites = np.where(coarse, ranged[0], values), variances + np.where(coarse, ranged[1], 0)
    errors = np.abs(to_rates(alone, scale) - results.middles)
    return Regression(found, prior, beliefs, errors, sites[0], sites[1] + departure)


def _as_measurements(
    means: Array, variances: Array, least: Array, most: Array
) -> tuple[Array, Array]:
    """The values and variances that tell as much as ranges do, given what was expected.

    This is a step of expectation propagation (Minka, 2001).
    """
    from scipy.special import log_ndtr

    sd = np.sqrt(variances)
    low, high = (least - means) / sd, (np.maximum(most, least + _COARSE) - means) / sd
    # The far tail is mirrored, so that its mass is not lost beside 1.
    near, far = np.where(low > 0, -high, low), np.where(low > 0, -low, high)
    log_mass = log_ndtr(far) + np.log1p(-np.exp(log_ndtr(near) - log_ndtr(far)))
    at_low, at_high = (np.exp(-(end**2) / 2 - log_mass) / np.sqrt(2 * np.pi) for end in (low, high))
    shift = at_low - at_high
    learned = (shift**2 + high * at_high - low * at_low).clip(1e-4, 1 - 1e-6)  # of the variance
    return means + sd * shift / learned, variances * (1 / learned - 1)


def line_prior(feature: int) -> Prior:
    rows = [[_CONSTANT_VARIANCE, slope**2] for slope in _SLOPES]
    return Prior(np.array([0, 1 + feature]), np.array(rows))


def curve_prior(count: int) -> Prior:
    """Of a slope and a bend for each of so many features."""
    is_other = np.arange(count) % len(FEATURES) > 0
    rows = [
        [_CONSTANT_VARIANCE, *(slopes * sizes) ** 2 / count, *(bends * sizes) ** 2 / count]
        for slopes, bends, others in product(_SLOPES, _BENDS, _OTHERS)
        for sizes in [np.where(is_other, others, 1)]
    ]
    return Prior(np.arange(1 + 2 * count), np.array(rows))


def _posterior(
    levels: Array, count: int, sites: tuple[Array, Array], guesses: Array, scale: str, prior: Prior
) -> tuple[Fit, Array]:
    """`sites` are the values and their noise. `guesses` say where levels depart most."""
    (values, variances), features = sites, levels[:, :count]
    centers = _rounded(features.mean(axis=0))
    scales = _rounded(features.std(axis=0) * (np.ptp(features, axis=0) > 0))
    used, priors = prior.places, prior.variances
    every_term = terms_of(levels, centers.tolist(), scales.tolist())
    terms = every_term[:, used]
    departures, widenings = np.array(list(product(_DEPARTURES, _WIDENINGS))).T

    # From here on, the first two axes are the departures' kind and the prior.
    weights = 1 / (
        variances + departures[:, None] ** 2 * spread(guesses, scale, widenings[:, None])
    )
    both, size = np.column_stack([terms, values]), len(used)
    moments = np.repeat(((both.T * weights[:, None, :]) @ both)[:, None], len(priors), axis=1)
    moments[..., range(size), range(size)] += 1 / priors
    # With the values as a last column, one factor gives both the determinant and the misfit.
    moments[..., size, size] += 1  # which a perfect fit needs, and all share
    roots = np.linalg.cholesky(moments).diagonal(axis1=2, axis2=3)
    log_evidence = (
        np.log(weights).sum(axis=1)[:, None] - np.log(priors).sum(axis=1) - roots[..., size] ** 2
    ) / 2 - np.log(roots[..., :size]).sum(axis=2)
    # Even in the departure's size, not in its logarithm, or a few levels would suggest none.
    belief = np.exp(log_evidence - log_evidence.max()) * departures[:, None]
    belief *= belief > _NEGLIGIBLE * belief.max()
    belief /= belief.sum()

    shares, likely = belief[belief > 0], moments[belief > 0]
    covariances = np.linalg.inv(likely[:, :size, :size])
    means = np.einsum("kij,kj->ki", covariances, likely[:, :size, size])
    coefficients, covariance = np.zeros(every_term.shape[1]), np.zeros((every_term.shape[1],) * 2)
    coefficients[used] = shares @ means
    gaps = means - coefficients[used]
    covariance[np.ix_(used, used)] = np.tensordot(shares, covariances, 1) + (gaps.T * shares) @ gaps
    kinds = belief.sum(axis=1)
    level_variance = kinds @ departures**2
    typical = departures**2 * spread(guesses, scale, widenings[:, None]).mean(axis=1)
    doubt = kinds @ (typical / (kinds @ typical) - 1) ** 2
    numbers = {
        "centers": centers,
        "scales": scales,
        "least": features.min(axis=0),
        "most": features.max(axis=0),
        "coefficients": coefficients,
        "covariance": covariance,
        "level_variance": level_variance,
        # Those of the inverse chi-squared with this mean and variance.
        "degrees": min(4 + 2 / max(doubt, 1e-300), len(features)),
        "widening": kinds @ (departures**2 * widenings) / level_variance,
    }
    stored = {key: _rounded(np.asarray(value)).tolist() for key, value in numbers.items()}
    return Fit.model_validate(stored | {"scale": scale}), belief.sum(axis=0)


def _predict(found: Fit, levels: Array) -> tuple[Array, Array]:
    terms = terms_of(levels, found.centers, found.scales)
    doubt = ((terms @ np.array(found.covariance)) * terms).sum(axis=1)
    return terms @ np.array(found.coefficients), doubt


def predict(found: Fit, levels: Array) -> tuple[Array, Array]:
    """Each level's prediction on the fit's scale, and the variance of its true value about that."""
    values, doubt = _predict(found, levels)
    return values, found.level_variance * spread(values, found.scale, found.widening) + doubt


def line_of(found: Fit) -> int | None:
    """For a straight line, the place of its bot among the features' bots."""
    slopes = np.flatnonzero(np.diag(found.covariance)[1 : 1 + len(found.centers)])
    return int(slopes[0]) // len(FEATURES) if len(slopes) == 1 else None


def is_beyond(found: Fit, levels: Array) -> Array:
    """Whether each level has a feature that is outside the range of those fitted."""
    least, most = np.array(found.least), np.array(found.most)
    features, margin = levels[:, : len(least)], _MARGIN * (most - least) + 1e-6
    return np.asarray(((features < least - margin) | (features > most + margin)).any(axis=1))

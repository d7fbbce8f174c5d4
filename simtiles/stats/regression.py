"""A Bayesian ridge regression of levels' log odds, which allows for levels that depart from it.

How large the slopes, the bends and those departures are is not chosen but averaged over, by how
well each size explains the data. So a few levels give a stiff model and many a supple one.
"""

from itertools import product

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.players import FEATURES, Fit

# Standard deviations in log odds: of a level's departure, of all slopes together, of all bends.
_DEPARTURES = np.geomspace(0.02, 3, 20)
_SLOPES, _BENDS = (0.05, 0.3, 1, 3, 8), (0.001, 0.3, 1)
_OTHERS = (0.1, 0.3, 1)  # the size of the other features' slopes, next to that of bots' log odds
_CONSTANT_VARIANCE = 100
_BEND_WIDTH = 1.5  # standard deviations; further out a bend levels off, so it cannot run away
_MARGIN = 0.1  # of a feature's range: this far beyond it still counts as within the data


def _terms(features: Array, centers: Array, scales: Array) -> Array:
    standard = (features - centers) / np.where(scales > 0, scales, np.inf)
    return np.hstack([np.ones((len(features), 1)), standard, np.tanh(standard / _BEND_WIDTH) ** 2])


def _widening(log_odds: Array) -> Array:
    """Near 0 and 1 a small change of rate is a large one of log odds, so levels depart further."""
    return 1 + (log_odds / 2) ** 2


def _rounded(values: Array) -> Array:
    """To ten digits, so that a saved model does not depend on a machine's rounding."""
    return np.asarray(np.char.mod("%.10g", values), float)


def fit(features: Array, log_odds: Array, variances: Array) -> Fit:
    """`features` has a row for each level. `variances` is the sampling noise of `log_odds`."""
    count = features.shape[1]
    centers = _rounded(features.mean(axis=0))
    scales = _rounded(features.std(axis=0) * (np.ptp(features, axis=0) > 0))
    terms = _terms(features, centers, scales)
    is_other = np.arange(count) % len(FEATURES) > 0
    priors = np.array(
        [
            [_CONSTANT_VARIANCE, *(slopes * sizes) ** 2 / count, *(bends * sizes) ** 2 / count]
            for slopes, bends, others in product(_SLOPES, _BENDS, _OTHERS)
            for sizes in [np.where(is_other, others, 1)]
        ]
    )

    # From here on, the first two axes are the departure's size and the prior.
    weights = 1 / (variances + _DEPARTURES[:, None] ** 2 * _widening(log_odds))
    weighted = terms.T * weights[:, None, :]
    precisions = (weighted @ terms)[:, None] + np.eye(len(terms.T)) / priors[:, None, :]
    covariances, pulls = np.linalg.inv(precisions), weighted @ log_odds
    means = np.einsum("dpij,dj->dpi", covariances, pulls)
    log_evidence = (
        (np.log(weights).sum(axis=1) - weights @ log_odds**2)[:, None]
        + np.einsum("dpi,di->dp", means, pulls)
        - np.log(priors).sum(axis=1)
        - np.linalg.slogdet(precisions)[1]
    ) / 2
    # Even in the departure's size, not in its logarithm, or a few levels would suggest none.
    belief = np.exp(log_evidence - log_evidence.max()) * _DEPARTURES[:, None]
    belief /= belief.sum()

    coefficients = np.einsum("dp,dpi->i", belief, means)
    gaps = means - coefficients
    spreads = covariances + gaps[..., :, None] * gaps[..., None, :]
    level_variance = belief.sum(axis=1) @ _DEPARTURES**2
    doubt = belief.sum(axis=1) @ (_DEPARTURES**2 - level_variance) ** 2
    numbers = {
        "centers": centers,
        "scales": scales,
        "least": features.min(axis=0),
        "most": features.max(axis=0),
        "coefficients": coefficients,
        "covariance": np.einsum("dp,dpij->ij", belief, spreads),
        "level_variance": level_variance,
        # Those of the inverse chi-squared with this mean and variance.
        "degrees": min(4 + 2 * level_variance**2 / max(doubt, 1e-300), len(features)),
    }
    return Fit(**{key: _rounded(np.asarray(value)).tolist() for key, value in numbers.items()})


def log_odds_of(found: Fit, features: Array) -> tuple[Array, Array]:
    """Each level's predicted log odds, and the variance of its true ones about that."""
    terms = _terms(features, np.array(found.centers), np.array(found.scales))
    unsure = np.einsum("li,ij,lj->l", terms, np.array(found.covariance), terms)
    log_odds = terms @ np.array(found.coefficients)
    return log_odds, found.level_variance * _widening(log_odds) + unsure


def is_beyond(found: Fit, features: Array) -> Array:
    """Whether each level has a feature that is outside the range of those fitted."""
    least, most = np.array(found.least), np.array(found.most)
    margin = _MARGIN * (most - least) + 1e-6
    return np.asarray(((features < least - margin) | (features > most + margin)).any(axis=1))

"""Models of players' win rates: a few Bayesian regressions, among which held-out error chooses.

Within one, how large the slopes, the bends and levels' departures are is not chosen but averaged
over, by how well each size explains the data. So few levels give a stiff model, many a supple one.
"""

from itertools import product

import numpy as np

from simtiles.core.batch import Array
from simtiles.scenario.players import FEATURES, Fit
from simtiles.stats.scales import LOG_ODDS, LOG_RATE, Results, spread, to_rates, to_scale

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


def _terms(features: Array, centers: Array, scales: Array) -> Array:
    standard = (features - centers) / np.where(scales > 0, scales, np.inf)
    return np.hstack([np.ones((len(features), 1)), standard, np.tanh(standard / _BEND_WIDTH) ** 2])


def _rounded(values: Array) -> Array:
    """To ten digits, so that a saved model does not depend on a machine's rounding."""
    return np.asarray(np.char.mod("%.10g", values), float)


def fit(features: Array, results: Results) -> Fit:
    """The curve through all features, unless a line on one bot's log odds is surely nearer."""
    bots = range(0, features.shape[1], len(FEATURES))
    curve, *lines = (
        _fit_one(features, results, scale, line)
        for scale, line in [(LOG_ODDS, None), *product((LOG_RATE, LOG_ODDS), bots)]
    )
    best = min(lines, key=lambda line: line[1].mean())
    gains = curve[1] - best[1]
    return best[0] if gains.mean() > gains.std() / np.sqrt(len(gains)) else curve[0]


def _fit_one(features: Array, results: Results, scale: str, line: int | None) -> tuple[Fit, Array]:
    """With each level's error when it is left out. `line` is the one feature of a straight line."""
    values, variances = sites = results.on(scale)
    least, most = to_scale(results.least, scale), to_scale(results.most, scale)
    most = np.where(results.most < 1, most, 30)
    coarse = (most - least > _COARSE) & (results.least < results.most)
    guesses = values
    for _ in range(_PASSES if coarse.any() else 2):
        found = _regress(features, *sites, guesses, scale, line)
        guesses, doubt = _predict(found, features)
        departure = found.level_variance * spread(guesses, scale, found.widening)
        # As if each level had been left out of the fit.
        leverage = np.minimum(doubt / (departure + sites[1]), 0.95)
        alone = sites[0] - (sites[0] - guesses) / (1 - leverage)
        total = departure + doubt / (1 - leverage)
        ranged = _as_measurements(alone, total + variances, least, most)
        sites = np.where(coarse, ranged[0], values), variances + np.where(coarse, ranged[1], 0)
    return found, np.abs(to_rates(alone, scale) - results.middles)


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


def _priors(count: int, line: int | None) -> tuple[Array, Array]:
    """The terms that a model has, and rows of variances for their coefficients."""
    if line is not None:
        return np.array([0, 1 + line]), np.array([[_CONSTANT_VARIANCE, s**2] for s in _SLOPES])
    is_other = np.arange(count) % len(FEATURES) > 0
    rows = [
        [_CONSTANT_VARIANCE, *(slopes * sizes) ** 2 / count, *(bends * sizes) ** 2 / count]
        for slopes, bends, others in product(_SLOPES, _BENDS, _OTHERS)
        for sizes in [np.where(is_other, others, 1)]
    ]
    return np.arange(1 + 2 * count), np.array(rows)


def _regress(
    features: Array, values: Array, variances: Array, guesses: Array, scale: str, line: int | None
) -> Fit:
    """`variances` are the noise of `values`. `guesses` say where levels depart most."""
    centers = _rounded(features.mean(axis=0))
    scales = _rounded(features.std(axis=0) * (np.ptp(features, axis=0) > 0))
    used, priors = _priors(features.shape[1], line)
    every_term = _terms(features, centers, scales)
    terms = every_term[:, used]
    departures, widenings = np.array(list(product(_DEPARTURES, _WIDENINGS))).T

    # From here on, the first two axes are the departures' kind and the prior.
    weights = 1 / (
        variances + departures[:, None] ** 2 * spread(guesses, scale, widenings[:, None])
    )
    weighted = terms.T * weights[:, None, :]
    precisions = (weighted @ terms)[:, None] + np.eye(len(used)) / priors[:, None, :]
    covariances, pulls = np.linalg.inv(precisions), weighted @ values
    means = np.einsum("dpij,dj->dpi", covariances, pulls)
    log_evidence = (
        (np.log(weights).sum(axis=1) - weights @ values**2)[:, None]
        + np.einsum("dpi,di->dp", means, pulls)
        - np.log(priors).sum(axis=1)
        - np.linalg.slogdet(precisions)[1]
    ) / 2
    # Even in the departure's size, not in its logarithm, or a few levels would suggest none.
    belief = np.exp(log_evidence - log_evidence.max()) * departures[:, None]
    belief /= belief.sum()

    coefficients, covariance = np.zeros(every_term.shape[1]), np.zeros((every_term.shape[1],) * 2)
    coefficients[used] = np.einsum("dp,dpi->i", belief, means)
    gaps = means - coefficients[used]
    covariance[np.ix_(used, used)] = np.tensordot(belief, covariances, 2) + np.einsum(
        "dp,dpi,dpj->ij", belief, gaps, gaps, optimize=True
    )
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
    return Fit.model_validate(stored | {"scale": scale})


def _predict(found: Fit, features: Array) -> tuple[Array, Array]:
    terms = _terms(features, np.array(found.centers), np.array(found.scales))
    doubt = ((terms @ np.array(found.covariance)) * terms).sum(axis=1)
    return terms @ np.array(found.coefficients), doubt


def predict(found: Fit, features: Array) -> tuple[Array, Array]:
    """Each level's prediction on the fit's scale, and the variance of its true value about that."""
    values, doubt = _predict(found, features)
    return values, found.level_variance * spread(values, found.scale, found.widening) + doubt


def line_of(found: Fit) -> int | None:
    """For a straight line, the place of its bot among the features' bots."""
    slopes = np.flatnonzero(np.diag(found.covariance)[1:])
    return int(slopes[0]) // len(FEATURES) if len(slopes) == 1 else None


def is_beyond(found: Fit, features: Array) -> Array:
    """Whether each level has a feature that is outside the range of those fitted."""
    least, most = np.array(found.least), np.array(found.most)
    margin = _MARGIN * (most - least) + 1e-6
    return np.asarray(((features < least - margin) | (features > most + margin)).any(axis=1))

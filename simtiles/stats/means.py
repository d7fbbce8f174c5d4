"""Intervals for means, and for ratios of means."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import inf, nan, sqrt

import numpy as np

from simtiles.core.batch import Array
from simtiles.stats.intervals import (
    CONFIDENCE,
    ROUNDING,
    UNDEFINED,
    Estimate,
    dot,
    t_value,
    unseen,
    z_value,
)

_BLOCK = 32_768
_STACKED_GAMES = 4096
_FEW_GAMES = 40  # a variance that rests on fewer games than this is too rough for Student alone


def _few_games(confidence: float) -> float:
    """Skew makes Student's tail wrong by about z**3 / sqrt(games), so a far tail needs more."""
    return _FEW_GAMES * max(z_value(confidence) / z_value(CONFIDENCE), 1) ** 6


def _blocks(games: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, games, _BLOCK))


def of_sums(sums: Array, squares: Array, n: int) -> tuple[Array, Array, Array]:
    """Means of values that are never negative, and their bounds, from sums over `n` games.

    It is a score interval, as in `arms`: a mean that few games make may be much higher.
    """
    mean = sums / n
    if n < 2:
        return mean, np.zeros_like(mean), np.full_like(mean, inf)
    t = t_value(n, CONFIDENCE)
    variance = np.maximum(squares - sums * mean, 0) / (n - 1)
    half = t * np.sqrt(variance / n)
    # The size of a typical game that adds anything; one unit where none did.
    size = np.divide(squares, sums, out=np.ones_like(mean), where=sums > 0)
    lean = t * t * size / (2 * n)
    return mean, np.maximum(mean - np.hypot(lean, half), 0), mean + lean + np.hypot(lean, half)


def moments(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Means and covariances, in blocks that stay in the processor's cache."""
    n, width = len(columns[0]), len(columns)
    # Large values are taken from the first, or their squares would swamp the variance.
    origin = np.array([float(column[0]) * (column.itemsize > 2) for column in columns])
    sums, products = np.zeros(width), np.zeros((width, width))
    buffer = np.empty((width, min(n, _BLOCK)))
    for block in _blocks(n):
        rows = buffer[:, : n - block.start]
        for row, column in zip(rows, columns, strict=True):
            row[:] = column[block]
        if origin.any():
            rows -= origin[:, None]
        sums += rows.sum(axis=1)
        for one, row in enumerate(rows):
            products[one, one:] += dot(row, rows[one:])
            products[one:, one] = products[one, one:]
    return (sums + origin * n) / n, (products - sums[:, None] * sums / n) / max(n - 1, 1)


def ratio_slopes(means: Array) -> Array:
    """How a mean, or a ratio of two means, moves with each of them: the delta method."""
    if len(means) == 1:
        return np.ones(1)
    return np.array([1 / means[1], -means[0] / means[1] ** 2])


def arms(
    columns: Sequence[Array], slopes: Array, means: Array, variance: float, confidence: float
) -> tuple[float, float]:
    """How far an interval reaches below and above the mean of `slopes @ columns`.

    It is Student's, unless the variance on one side comes from a few games. Then a higher mean
    would bring a higher variance too, so that side is a score interval, as Wilson's is.
    """
    n, t = len(columns[0]), t_value(len(columns[0]), confidence)
    half = t * sqrt(variance / n)
    ranges = [float(column.max()) - float(column.min()) for column in columns]
    if not variance or n * variance >= _few_games(confidence) * (np.abs(slopes) @ ranges) ** 2:
        return half, half
    side_sums = np.zeros((2, 2, 1))
    for block in _blocks(n):
        terms = zip(slopes, columns, means, strict=True)
        gaps = sum(slope * (column[block] - mean) for slope, column, mean in terms)
        side_sums += _side_sums(np.asarray(gaps)[None])
    below, above = _score_arms(side_sums, np.array([variance]), n, confidence)
    return float(below[0]), float(above[0])


def _side_sums(gaps: Array) -> Array:
    """For each row of gaps from a mean: [sums of squares, sums of cubes] by [below, above]."""
    sides = np.maximum([-gaps, gaps], 0)
    return np.array([dot(sides, sides), dot(sides * sides, sides)])


def _score_arms(side_sums: Array, variance: Array, n: int, confidence: float) -> Array:
    """The reaches below and above. One that many games make is Student's."""
    (squares, cubes), t = side_sums, t_value(n, confidence)
    inverse_games = cubes**2 / (n * variance) ** 3  # of those that make this side's variance
    # The size of a typical game that lies far out on this side.
    size = np.divide(
        cubes, squares, out=np.zeros(cubes.shape), where=inverse_games > 1 / _few_games(confidence)
    )
    # So few games give only a rough idea of that size.
    lean = size * (1 + 2 * inverse_games) * (t * t / (2 * n))
    return np.asarray(lean + np.hypot(lean, t * np.sqrt(variance / n)))


def of_mean(columns: Sequence[Array], confidence: float = CONFIDENCE) -> Estimate:
    """The mean of one column, or the ratio of the means of two."""
    return of_means(columns[:1], columns[1] if columns[1:] else None, confidence)[0]


def of_means(
    columns: Sequence[Array], per: Array | None = None, confidence: float = CONFIDENCE
) -> list[Estimate]:
    """The mean of each column, or its ratio to the mean of `per`, with intervals as in `arms`.

    A rate per move is such a ratio over games, since the moves of one game are not independent.
    """
    n = len(columns[0])
    if n > _STACKED_GAMES and columns[1:]:
        return [found for column in columns for found in of_means([column], per, confidence)]
    values = np.array(columns, float) if columns[1:] else columns[0][None]
    divisor = 1.0 if per is None else float(_sums(per)) / n
    if divisor == 0:
        return [UNDEFINED] * len(columns)
    means = _sums(values) / n / divisor
    if n < 2:
        return [Estimate(mean, 0, inf, nan, n) for mean in means.tolist()]

    def gaps(rows: Array | slice) -> Iterator[Array]:
        """Each game's part of the error, times `divisor`, in blocks that fit the cache."""
        for block in _blocks(n):
            expected = means[rows, None] if per is None else means[rows, None] * per[block]
            yield np.subtract(values[rows, block], expected)

    squares = reduce(np.add, (dot(gap, gap) for gap in gaps(slice(None))))
    variances = squares / (divisor**2 * (n - 1))
    variances[variances <= (ROUNDING * means) ** 2] = 0  # fractions can leave rounding errors
    ranges = values.max(axis=1).astype(float) - values.min(axis=1)
    if per is not None:
        ranges += means * (float(per.max()) - float(per.min()))
    t = t_value(n, confidence)
    reaches = np.array([t * np.sqrt(variances / n)] * 2)
    rough = (variances > 0) & (n * variances < _few_games(confidence) * (ranges / divisor) ** 2)
    if rough.any():
        side_sums = reduce(np.add, (_side_sums(gap / divisor) for gap in gaps(rough)))
        reaches[:, rough] = _score_arms(side_sums, variances[rough], n, confidence)
    return [
        Estimate(mean, max(mean - below, 0), mean + above, sqrt(variance), n, below)
        if variance
        else _of_constant(mean, 1 / divisor, n, confidence)
        for mean, variance, below, above in np.array([means, variances, *reaches]).T.tolist()
    ]


def _sums(values: Array) -> Array:
    """Along the last axis. Small integers add up exactly, and several times faster, as integers."""
    small_integers = values.itemsize <= 4 and not np.issubdtype(values.dtype, np.floating)
    return np.asarray(values.sum(axis=-1, dtype=np.int64 if small_integers else float))


def _of_constant(mean: float, unit: float, n: int, confidence: float) -> Estimate:
    """A constant sample proves no constant. A game of another kind could give 0, or far more."""
    if not mean:  # what was never seen has no known size: it may come in clumps
        return Estimate(0, 0, inf, 0.0, n)
    odd = unseen(n, confidence)
    return Estimate(mean, mean - odd * mean, mean + odd * max(mean / (1 - odd), unit), 0.0, n)


def of_changes(changes: Array) -> Estimate:
    """Student's interval for the mean of paired differences, which may be negative."""
    n, mean = len(changes), float(changes.mean())
    sd = float(changes.std(ddof=1)) if n > 1 else inf
    half = t_value(n, CONFIDENCE) * sd / sqrt(n) if n > 1 else inf
    return Estimate(mean, mean - half, mean + half, sd, n)

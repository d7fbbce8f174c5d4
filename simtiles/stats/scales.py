"""Players' results, and the scales on which a model may take them."""

from dataclasses import dataclass

import numpy as np

from simtiles.core.batch import Array

LOG_ODDS, LOG_RATE = "log_odds", "log_rate"
_LEAST_RATE = 0.001  # a bare rate of 0 or 1 has no log odds
_FAR = 30


@dataclass(frozen=True)
class Results:
    """Each has a place for every level."""

    rates: Array
    least: Array  # the range of rates that the sheet would have rounded to each
    most: Array
    attempts: Array  # 0 where they are not known

    def __getitem__(self, chosen: Array) -> "Results":
        return Results(*(each[chosen] for each in vars(self).values()))

    @property
    def middles(self) -> Array:
        return np.asarray((self.least + self.most) / 2)

    def on(self, scale: str) -> tuple[Array, Array]:
        """The middles, and their sampling variance. Without counts, it is in a level's own."""
        known = self.attempts > 0
        wins, losses = (share * self.attempts + 0.5 for share in (self.middles, 1 - self.middles))
        rates = np.where(
            known, wins / (wins + losses), self.middles.clip(_LEAST_RATE, 1 - _LEAST_RATE)
        )
        variances = (1 / wins + 1 / losses) * known
        return to_scale(rates, scale), variances * (
            1 - rates
        ) ** 2 if scale == LOG_RATE else variances


def to_scale(rates: Array, scale: str) -> Array:
    with np.errstate(divide="ignore"):
        logs = np.log(rates) - (np.log1p(-rates) if scale == LOG_ODDS else 0)
    return np.asarray(logs.clip(-_FAR, _FAR))


def to_rates(values: Array, scale: str) -> Array:
    values = values.clip(-_FAR, _FAR)
    return np.asarray(
        1 / (1 + np.exp(-values)) if scale == LOG_ODDS else np.exp(values.clip(None, 0))
    )


def spread(values: Array, scale: str, widening: Array | float) -> Array:
    """How far levels depart from a model at these values, as a multiple of its variance.

    Near rates of 0 and 1 a small change is a large one of log odds. Attempts vary more on hard
    levels, and cannot fall below one.
    """
    if scale == LOG_ODDS:
        return np.asarray(1 + widening * (values / 2) ** 2)
    return np.asarray(
        (1 + 4 * widening * (1 - to_rates(values, scale)) ** 2 * 8) / (1 + 8 * widening)
    )

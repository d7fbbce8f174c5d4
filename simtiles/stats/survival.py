"""Kaplan-Meier survival in whole moves. A capped game is censored: it survived its last move."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, nan, sqrt

import numpy as np

from simtiles.core.batch import Array
from simtiles.stats.intervals import CONFIDENCE, Estimate, wilson, z_value


@dataclass(frozen=True)
class Survival:
    """Each array is indexed by the move, from 0 to the longest game."""

    at_risk: Array
    ended: Array

    @classmethod
    def of(cls, moves: Array, capped: Array) -> "Survival":
        stopped = np.bincount(moves)
        censored = np.bincount(moves[capped], minlength=len(stopped))
        return cls(stopped[::-1].cumsum()[::-1], stopped - censored)

    @cached_property
    def hazard(self) -> Array:
        return np.asarray(self.ended / self.at_risk)

    @cached_property
    def curve(self) -> Array:
        """The chance of lasting more than each move."""
        return np.cumprod(1 - self.hazard)

    @cached_property
    def _greenwood(self) -> Array:
        return np.asarray(self.hazard / np.maximum(self.at_risk - self.ended, 1))

    def band(self, confidence: float = CONFIDENCE) -> tuple[Array, Array]:
        """Wilson's interval, on the number of uncensored games that has Greenwood's variance.

        Without censoring that is Wilson's own, and it stays honest where the curve is 0 or 1.
        """
        curve = self.curve
        variance = curve**2 * self._greenwood.cumsum()
        before = np.concatenate([[1], curve[:-1]])
        worth = np.divide(
            curve * (1 - curve), variance, out=self.at_risk / before, where=variance > 0
        )
        return wilson(curve, worth, confidence)

    def median(self, confidence: float = CONFIDENCE) -> Estimate:
        """Where the curve and its band reach a half. Infinite if more than half outlast the cap."""
        mean, low, high = (
            float(np.argmax(line <= 0.5 + 1e-12)) if line.min() <= 0.5 + 1e-12 else inf
            for line in (self.curve, *self.band(confidence))
        )
        return Estimate(mean, min(low, len(self.ended) - 1), high, nan, int(self.at_risk[0]))

    def restricted_mean(self, confidence: float = CONFIDENCE) -> Estimate:
        """The area under the curve up to the longest game."""
        area_after = np.append(self.curve[:-1][::-1].cumsum()[::-1], 0)
        mean, n = float(area_after[0]), int(self.at_risk[0])
        if n < 2:
            return Estimate(mean, 0, inf, nan, n)
        error = sqrt((area_after**2 * self._greenwood).sum())
        half = z_value(confidence) * error
        return Estimate(mean, max(mean - half, 0), mean + half, error * sqrt(n), n, half)

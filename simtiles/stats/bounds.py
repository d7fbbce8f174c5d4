"""Whether an estimate meets a bound. Checks, targets, precision and findings all decide it here."""

from dataclasses import dataclass
from math import ceil, inf, isfinite, log10
from typing import Literal

from simtiles.stats.intervals import Estimate

Standing = Literal["inside", "outside", "undecided"]


@dataclass(frozen=True)
class Bounds:
    least: float = -inf
    most: float = inf

    @classmethod
    def of(cls, least: float | None, most: float | None) -> "Bounds":
        return cls(-inf if least is None else least, inf if most is None else most)

    def standing(self, low: float, high: float) -> Standing:
        """Only a whole interval decides. One that is undefined decides nothing."""
        if high < self.least or low > self.most:
            return "outside"
        return "inside" if self.least <= low and high <= self.most else "undecided"

    def holds(self, found: Estimate) -> bool:
        return self.standing(found.low, found.high) == "inside"

    def excludes(self, found: Estimate) -> bool:
        return self.standing(found.low, found.high) == "outside"

    def games_needed(self, found: Estimate, games: int, lasting: float = 0) -> int | None:
        """About how many games would decide it four times in five; None if no count is sure to.

        `lasting` is the part of the interval's reach that more games would not shrink.
        """
        sides = [(found.mean - self.least, found.below, found.above)]
        sides.append((self.most - found.mean, found.above, found.below))
        # Beyond one bound, only that one matters. Within both, the harder does.
        missed = [(-room, inward) for room, _, inward in sides if room < 0]
        need = 2.0 * games
        for room, arm in missed or [(room, arm) for room, arm, _ in sides if room < inf]:
            # Half the variance that would just clear the bound lets the estimate move a little.
            spare = room**2 / 2 - lasting**2
            if not (spare > 0 and isfinite(arm)):
                return None
            need = max(need, games * (arm**2 - lasting**2) / spare)
        if not isfinite(need) or not isfinite(found.mean):
            return None
        step = 10 ** max(int(log10(need)) - 1, 0)
        return int(ceil(need / step) * step)


def is_precise(found: Estimate, half_width: float) -> bool:
    return (
        isfinite(found.half_width)
        and Bounds(0, half_width).standing(0, found.half_width) == "inside"
    )


def advice(games: int | None) -> str:
    if games is None:
        return "no count of games is sure to decide it; allow a margin"
    return f"about {games:,} games should decide it"


CAPPED_ADVICE = "capped games could overturn it; raise max_moves"
UNSEEN_ADVICE = "no game showed it, so its size is unknown; bound share({} > 0) instead"
PLAYERS_ADVICE = "the model's own error is the limit, not the games; allow a margin, or add data"

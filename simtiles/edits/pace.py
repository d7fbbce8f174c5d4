"""How long a level's games wait for progress, and what an edit does to that."""

from dataclasses import dataclass
from math import sqrt
from typing import Self

from simtiles.scenario.model import Setup
from simtiles.stats.estimate import Sample
from simtiles.stats.levels import is_stall, longest_stalls

_UNFELT = 0.5  # moves
_CELLS_OF_A_GAME = 400  # one move more, in a game of 25, weighs as much as sixteen cells


@dataclass(frozen=True)
class Pace:
    stall: float = 0  # the mean of the longest
    length: float = 1  # the move limit, or else the mean game
    stalled: float = 0  # the share of games whose longest is too long for the limit
    games: int = 1

    @classmethod
    def of(cls, setup: Setup, sample: Sample) -> Self:
        if (stalls := longest_stalls(setup, sample)) is None:
            return cls()
        limit = setup.limit_to_win
        stalled = float(is_stall(stalls, limit).mean()) if limit else 0
        length = limit or max(float(sample["moves"].mean()), 1)
        return cls(float(stalls.mean()), length, stalled, len(stalls))

    def cells_over(self, before: "Pace") -> float:
        return _CELLS_OF_A_GAME * max(self.stall - before.stall - _UNFELT, 0) / before.length

    def stalls(self, lean: float = 0, share: float = 0.5) -> bool:
        """`lean` takes the best (-1) or the worst (1) that so many games allow."""
        return self.stalled + lean / sqrt(self.games) > share

    def stalls_unlike(self, before: "Pace", lean: float, share: float) -> bool:
        """A level on the edge may stay there, but go no further."""
        return not before.stalls(-1) and self.stalls(lean, max(share, before.stalled))

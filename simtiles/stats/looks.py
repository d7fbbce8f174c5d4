"""When growing numbers of games are looked at, and how sure each look must be.

This is alpha spending, in the form of Fleming, Harrington and O'Brien (1984): the early looks share
half of the chance of an error equally, and the last has the other half. Each look is held to its
own share, so the promise needs no assumption about how the looks are correlated.
"""

from dataclasses import dataclass
from itertools import count, takewhile
from math import ceil

from simtiles.stats.intervals import CONFIDENCE

_FEWEST = 200  # games at the first look
_WORTH_A_LOOK = 0.75  # one that is nearer than this to the last would only thin the others' shares


@dataclass(frozen=True)
class Looks:
    steps: tuple[int, ...]  # games at each

    @classmethod
    def growing(cls, games: int, most: int, fewest: int = _FEWEST, times: int = 2) -> "Looks":
        """`games` is among them, so that what a run or a baseline holds is used whole."""
        fewer = takewhile(lambda n: n >= fewest, (ceil(games / times**k) for k in count(1)))
        more = takewhile(lambda n: n < most, (games * times**k for k in count(1)))
        steps = {n for n in (*fewer, *more) if n <= _WORTH_A_LOOK * most}
        return cls(tuple(sorted(steps | {min(games, most), most})))

    def confidence(self, games: int, bounds: int = 2) -> float:
        """For the look at so many games, where any of so many `bounds` could be judged wrongly.

        All looks and bounds together err at most 1 time in 20. An interval has two ends, so with
        two bounds these are the intervals that hold 95% of the time, however often they are seen.
        """
        early = len(self.steps) - 1
        share = 1 if not early else 0.5 if games == self.steps[-1] else 0.5 / early
        return 1 - (1 - CONFIDENCE) * share * 2 / bounds

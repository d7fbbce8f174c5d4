"""Candidates for some targets, such as the points of a grid or the edits of a level; and a race."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Generic, TypeVar

from simtiles.play.chunk import Played
from simtiles.scenario.model import Setup
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.search.verdicts import Measurement
from simtiles.stats.targets import Target

C = TypeVar("C")


class Candidates(ABC, Generic[C]):
    """All play the same games, so that luck favors none."""

    def __init__(self, targets: Sequence[Target], evaluator: MemoryEvaluator) -> None:
        self.targets, self.evaluator = targets, evaluator
        self._setups: dict[C, Sequence[Setup]] = {}

    @abstractmethod
    def build(self, candidate: C) -> Sequence[Setup]: ...

    @abstractmethod
    def cost(self, candidate: C, lean: int = 0) -> float:
        """The lower the better. `lean` takes the best (-1) or worst (1) that intervals allow."""

    def setups(self, candidate: C) -> Sequence[Setup]:
        if candidate not in self._setups:
            self._setups[candidate] = self.build(candidate)
        return self._setups[candidate]

    def aims(self, candidate: C) -> list[tuple[Target, Setup]]:
        pairs = product(self.targets, self.setups(candidate))
        return [(target, setup) for target, setup in pairs if target.covers(setup)]

    def play(self, field: Sequence[C], games: int, only: Target | None = None) -> list[Played]:
        """Bring each up to so many games, with the bots of all targets or of `only` one."""
        aimed = (s for each in field for target, s in self.aims(each) if only in (None, target))
        return self.evaluator.play(aimed, games, f"Trying {len(field)} candidates")

    def measure(self, candidate: C, games: int | None = None) -> list[Measurement]:
        """For each of its aims, on its first games or on all."""
        sample = self.evaluator.sample
        return [Measurement.of(t, setup, sample(setup, games)) for t, setup in self.aims(candidate)]

    def race(self, entrants: Iterable[C], games: int, most: int) -> C:
        """Each round doubles the games, and drops the worse half and any that are surely behind."""
        field = list(dict.fromkeys(entrants))
        while True:
            self.play(field, min(games, most))
            field.sort(key=self.cost)
            worst_case = self.cost(field[0], 1)
            close = [field[0], *(each for each in field[1:] if self.cost(each, -1) <= worst_case)]
            field = close[: max((len(field) + 1) // 2, 2)]
            if len(field) == 1 or games >= most:
                return field[0]
            self.narrowed_to(field)
            games *= 2

    def narrowed_to(self, field: Sequence[C]) -> None:
        """A race goes on with these alone, so the others' games may be let go."""

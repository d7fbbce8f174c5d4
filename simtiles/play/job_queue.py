"""Waiting jobs. Quick ones go out several at a time, since a trip costs more than they do."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

from simtiles.core.errors import RunError
from simtiles.play.job import Job

_LIVES, _MAX_BUNDLE = 3, 64


class JobQueue:
    def __init__(self, jobs: Iterable[Job], most_games: int) -> None:
        self._waiting, self._most_games = deque(jobs), most_games
        self._deaths: Counter[Job] = Counter()
        self._room, self._work = 1, self._work_waiting()

    def __len__(self) -> int:
        return len(self._waiting)

    def _work_waiting(self) -> int:
        return sum(job.games or 1 for job in self._waiting)

    @property
    def left_for_each_done(self) -> float:
        """The work that waits, over that which has gone out."""
        waiting = self._work_waiting()
        return waiting / max(self._work - waiting, 1)

    def next_bundle(self, workers: int) -> list[Job]:
        room = min(self._room, len(self._waiting) // (2 * workers))
        bundle = [self._waiting.popleft()]
        games = bundle[0].games
        while len(bundle) < room and self._may_share(bundle[0]):
            games += self._waiting[0].games
            if games > self._most_games or not self._may_share(self._waiting[0]):
                break
            bundle.append(self._waiting.popleft())
        return bundle

    def _may_share(self, job: Job) -> bool:
        """A crash must show which job caused it."""
        return not job.is_risky and job not in self._deaths

    def take_back(self, bundle: list[Job], results: list[Any]) -> None:
        done = zip(bundle, results, strict=False)
        left = [rest for job, result in done for rest in job.left_after(result)]
        self._waiting.extendleft(reversed(left + bundle[len(results) :]))
        self._room = min(2 * len(results), _MAX_BUNDLE)

    def retry(self, bundle: list[Job]) -> None:
        self._deaths.update(bundle)
        if self._deaths[bundle[0]] == _LIVES:
            raise RunError(f"{bundle[0]} killed {_LIVES} workers; replay them to find the cause")
        self._waiting.extendleft(reversed(bundle))

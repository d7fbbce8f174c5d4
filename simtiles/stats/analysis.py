"""Working on stored games, on the pool's workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.store.stored_games import StoredGames

T = TypeVar("T")
_MOST_GAMES_SENT = 5_000_000  # to a cluster, in one job; more are read where they lie


@dataclass(frozen=True, eq=False)
class _Analysis(Job):
    function: Callable[..., Any]
    stored: Sequence[StoredGames]

    def __str__(self) -> str:
        return f"summarizing {self.stored[-1].setup}"

    @property
    def games(self) -> int:
        return sum(each.games * len(each.setup.rests_on) for each in self.stored)

    def do(self, seconds: float) -> Any:
        return self.function(*self.stored)

    def for_another_machine(self) -> "_Analysis":
        return replace(self, stored=[each.with_content() for each in self.stored])


def analyze(pool: Pool, work: Sequence[tuple[Callable[..., T], Sequence[StoredGames]]]) -> list[T]:
    """Call each function, which must be one that pickles, with its stored games as arguments."""
    jobs = [_Analysis(function, stored) for function, stored in work]
    if pool.is_remote and any(job.games > _MOST_GAMES_SENT for job in jobs):
        with Pool(watcher=pool.watcher) as local:
            return local.results(jobs)
    return pool.results(jobs)

"""Sharing many levels' searches among workers, and keeping each as it ends, for a resume."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from pydantic import TypeAdapter

from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.targets import Target
from simtiles.store.shelf import Checkpoints

R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Search(Job, Generic[R]):
    """For one level, or for a scenario as a whole. Its result can be written as JSON."""

    RESULT: ClassVar[type]
    MANY: ClassVar[int]  # so many are shared out whole; of fewer, their games are

    scenario: Scenario
    targets: Sequence[Target]

    @abstractmethod
    def find(self, pool: Pool) -> R: ...

    @abstractmethod
    def terms(self) -> object:
        """All else that decides its result, as a value whose `repr` shows all of it."""

    def news(self, found: R) -> str:
        """What to tell, if anything, when it is one of several to end."""
        return ""

    @property
    def level(self) -> str:
        return self.scenario.setups[0].level

    def known_setups(self) -> Sequence[Setup]:
        """Between them, they have every plugin and every file's content that it may play with."""
        return self.scenario.measured

    def key(self, known: Sequence[Setup]) -> str:
        scenario = self.scenario
        setups = [(setup.key, fingerprint(scenario, setup)) for setup in known]
        targets = [(t.metric.name, t.bots, t.least, t.most) for t in self.targets]
        return repr(
            (self.RESULT, setups, targets, scenario.games, scenario.most_games, self.terms())
        )

    def __str__(self) -> str:
        return f"the search for level {self.level}"

    def do(self, seconds: float) -> tuple[R, int]:
        with Pool(workers=1) as pool:
            return self.find(pool), pool.played

    def played(self, result: tuple[R, int]) -> int:
        return result[1]


def search_all(searches: Sequence[Search[R]], pool: Pool, checkpoints: Checkpoints) -> list[R]:
    # Nothing here shows what a plugin read, so its searches are made again.
    known = {search: search.known_setups() for search in searches}
    has_plugins = any(setup.plugins for setups in known.values() for setup in setups)
    keys = {search: search.key(known[search]) for search in searches}
    pieces = {} if has_plugins else {search: checkpoints.get(key) for search, key in keys.items()}
    kept = {search: piece for search, piece in pieces.items() if piece}
    found: dict[Search[R], R] = {}
    if kept:
        reader = TypeAdapter[R](searches[0].RESULT)
        found = {search: reader.validate_python(piece) for search, piece in kept.items()}
        pool.watcher.say(f"Kept {len(kept):,} of {len(searches):,} searches; --fresh repeats them.")
    for search, result in _results([s for s in searches if s not in kept], pool, has_plugins):
        found[search] = result
        checkpoints.put(keys[search], result)
        if searches[1:] and (news := search.news(result)):
            pool.watcher.say(f"[{len(found)}/{len(searches)}] {news}")
    return [found[search] for search in searches]


def _results(
    searches: Sequence[Search[R]], pool: Pool, has_plugins: bool
) -> Iterator[tuple[Search[R], R]]:
    """A plugin's games are always shared, so that a crash or a hang is laid at its door."""
    if not searches:
        return
    games = sum(search.games for search in searches)
    pool.expect(len(searches), games, has_plugins)
    if has_plugins or len(searches) < max(searches[0].MANY, pool.size):
        yield from ((search, search.find(pool)) for search in searches)
        return
    pool.compile(setup for search in searches for setup in search.scenario.setups)
    pool.watcher.stage(f"Searching {len(searches):,} levels", games)
    for search, (result, _) in pool.each(searches):
        pool.watcher.played(search.games)
        yield search, result

"""Sharing levels' searches among workers, and keeping each as it ends, so that Ctrl-C loses few."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from simtiles.core.batch import Json
from simtiles.design.suggesting import Brief, suggestions_for
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.store.files import checksum, write_file
from simtiles.store.shelf import SHELF

_MANY_SEARCHES = 4


@dataclass(frozen=True, eq=False)
class _Search(Job):
    brief: Brief

    def __str__(self) -> str:
        return f"the search for level {self.brief.level}"

    @property
    def is_risky(self) -> bool:
        return True  # so that it travels alone

    def do(self, seconds: float) -> Json:
        with Pool(workers=1) as pool:
            return suggestions_for(self.brief, pool)


def search_all(
    briefs: Sequence[Brief], pool: Pool, folder: Path, fresh: bool, tell: Callable[[Json], str]
) -> list[Json]:
    """What `suggestions_for` gives for each. `tell` words the news that one is done."""
    kept = folder / SHELF / "searches"
    paths = {
        brief.level: kept / hashlib.sha256(brief.key.encode()).hexdigest()[:24] for brief in briefs
    }
    found: dict[str, Json] = {}
    for brief in () if fresh else briefs:
        with suppress(OSError, ValueError):
            seal, text = paths[brief.level].read_text("utf-8").split("\n")
            # Nothing here shows what a plugin read.
            if seal == checksum(text) and not any(s.plugins for s in brief.scenario.setups):
                found[brief.level] = json.loads(text)
    if found:
        pool.watcher.say(f"Kept the searches of {len(found):,} levels; --fresh repeats them.")
    for result in _searched([brief for brief in briefs if brief.level not in found], pool):
        text = json.dumps(result)
        write_file(paths[result["level"]], f"{checksum(text)}\n{text}")
        found[result["level"]] = json.loads(text)
        if briefs[1:]:
            pool.watcher.say(f"[{len(found)}/{len(briefs)}] {tell(result)}")
    return [found[brief.level] for brief in briefs]


def _searched(briefs: Sequence[Brief], pool: Pool) -> Iterator[Json]:
    """Many searches are shared out whole; of a few, their games are."""
    setups = [setup for brief in briefs for setup in brief.scenario.setups]
    if briefs:
        pool.expect(len(briefs), 100 * briefs[0].scenario.games * len(briefs))
    if len(briefs) < max(_MANY_SEARCHES, pool.size):
        yield from (suggestions_for(brief, pool) for brief in briefs)
        return
    pool.compile(setups)
    pool.watcher.stage(f"Searching {len(briefs):,} levels")
    yield from (result for _, result in pool.each([_Search(brief) for brief in briefs]))

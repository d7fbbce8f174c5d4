"""A chunk: a range of games of one setup, which any process can play."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simtiles.core.batch import MOVES, Array
from simtiles.core.errors import RunError
from simtiles.play.compiling import compile_kernels
from simtiles.play.job import JOB_SECONDS, Job
from simtiles.play.lockstep import Lockstep
from simtiles.play.survey import SurveyLockstep
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.plugins import evidence_of, running

_FIRST_BATCH, _FULL_BATCH = 16, 1024
_BATCH_SECONDS = 0.1
_STAGGER = 8  # keeps columns of 65,536 games from all meeting in one line of the cache


@dataclass(frozen=True)
class Chunk:
    setup: Setup
    seed: int
    max_moves: int
    start: int
    stop: int
    heat: bool = False  # whether to measure all that a level's page shows
    offered_moves: int = 0

    @classmethod
    def of(cls, scenario: Scenario, setup: Setup, start: int, stop: int) -> "Chunk":
        """With all that a run of the scenario measures."""
        extras = scenario.heat, scenario.offered_moves
        return cls(setup, scenario.seed, scenario.max_moves, start, stop, *extras)

    def __len__(self) -> int:
        return self.stop - self.start

    def __str__(self) -> str:
        return f"games {self.start} to {self.stop - 1} of {self.setup}"

    def split(self, size: int) -> list["Chunk"]:
        starts = range(self.start, self.stop, size)
        return [replace(self, start=start, stop=min(start + size, self.stop)) for start in starts]


@dataclass(frozen=True)
class Played:
    """The games at the start of a chunk, as many as there was time for."""

    columns: dict[str, Array]  # as the records hold them
    histograms: dict[str, Array]  # a row of (flat indexes) and a row of (counts) for each
    hashes: tuple[int, int]
    evidence: Evidence = field(default_factory=Evidence)  # of what its plugins had read by then

    def __len__(self) -> int:
        return len(self.columns["game"])


@dataclass(frozen=True, eq=False)
class Play(Job):
    """Its result is the count of games played, their evidence, and what `finish` makes of them."""

    chunk: Chunk
    finish: Callable[[Chunk, Played], Any]

    def __str__(self) -> str:
        return str(self.chunk)

    @property
    def games(self) -> int:
        return len(self.chunk)

    @property
    def is_risky(self) -> bool:
        return self.chunk.setup.is_users

    def do(self, seconds: float) -> tuple[int, Evidence, Any]:
        played = play_chunk(self.chunk, seconds)
        done = replace(self.chunk, stop=self.chunk.start + len(played))
        return len(played), played.evidence, self.finish(done, played)

    def played(self, result: tuple[int, Evidence, Any]) -> int:
        return result[0]

    def left_after(self, result: tuple[int, Evidence, Any]) -> list["Play"]:
        count = result[0]
        rest = replace(self.chunk, start=self.chunk.start + count)
        return [Play(piece, self.finish) for piece in rest.split(max(count, len(rest) // 32))]

    def stall_notice(self, seconds: float) -> tuple[str, str]:
        return slow_games_notice(self.chunk.setup, f"{self.chunk} after {seconds:.0f} s")


def slow_games_notice(setup: Setup, waited: str) -> tuple[str, str]:
    if not setup.plugins:
        return f"Still playing {waited}: they are very slow, or the machine is busy.", setup.bot
    plugin = " or ".join(map(str, setup.plugins))
    return f"The plugin {plugin} is very slow, or hangs: it is still on {waited}.", setup.bot


def play_chunk(chunk: Chunk, seconds: float = JOB_SECONDS) -> Played:
    """Play until the chunk is done or the time is up.

    Games differ in cost by a factor of a million, so batches grow only while they are quick, and
    what is left of a slow chunk goes back to be shared out. Neither changes any result.
    """
    compile_kernels([chunk.setup])
    with running(chunk.setup.plugins):
        played = _played(chunk, seconds)
    return replace(played, evidence=evidence_of(chunk.setup.plugins))


def _played(chunk: Chunk, seconds: float) -> Played:
    shape = (chunk.setup, chunk.seed, chunk.max_moves, min(len(chunk), _FULL_BATCH))
    loop = SurveyLockstep(*shape, chunk.offered_moves) if chunk.heat else Lockstep(*shape)
    names = loop.columns
    rows, hashes = np.empty((len(names), len(chunk) + _STAGGER), np.int64), np.zeros(2, np.int64)
    done, size, longest = 0, _FIRST_BATCH, 0
    began = now = time.monotonic()
    while done < len(chunk) and (not done or now - began < seconds):
        left = len(chunk) - done
        count = left if left <= min(4 * size, _FULL_BATCH) else size
        loop.deal(chunk.start + done, count)
        while len(loop.live):
            loop.move()
        longest = max(longest, int(loop.words[:count, MOVES].max()))
        loop.collect(count, rows, done, hashes)
        done += count
        before, now = now, time.monotonic()
        size = _next_size(count, now - before, longest)

    if negative := [names[place] for place in np.flatnonzero(rows[:, :done].min(axis=1) < 0)]:
        raise RunError(f"{chunk} left {negative[0]} below 0, which no game's column may be")
    return Played(
        dict(zip(names, narrowed(rows[:, :done]), strict=True)),
        {name: _sparse(counts) for name, counts in loop.histograms(longest).items()}
        | loop.by_game(),
        (int(hashes[0]), int(hashes[1])),
    )


def play_whole(loop: Lockstep, first: int) -> dict[str, Array]:
    """The columns of as many games as it holds."""
    count = len(loop.words)
    rows = np.empty((len(loop.columns), count), np.int64)
    loop.deal(first, count)
    while len(loop.live):
        loop.move()
    loop.collect(count, rows, 0, np.zeros(2, np.int64))
    return dict(zip(loop.columns, rows, strict=True))


def _next_size(size: int, seconds: float, moves: int) -> int:
    # Python's share of a move is the same for any size, so long games are no reason to stay small.
    room = (_BATCH_SECONDS + moves * 3e-5) / max(seconds, 1e-6)
    return min(max(int(size * min(room, 64)), _FIRST_BATCH), _FULL_BATCH)


def narrowed(columns: Array) -> list[Array]:
    """Each row of a table of counts, in the smallest signed type that holds it."""
    return [
        column.astype(np.min_scalar_type(-most - 1))
        for column, most in zip(columns, columns.max(axis=1).tolist(), strict=True)
    ]


def _sparse(histogram: Array) -> Array:
    counts = histogram.ravel()
    (indexes,) = (counts != 0).nonzero()
    return np.array([indexes, counts[indexes]])

"""Sharing chunks out, whichever back end plays them."""

import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol, Self

from simtiles.core.errors import InputError, RunError
from simtiles.play.chunk import Chunk, Played, compile_kernels, play_chunk
from simtiles.play.workers import Outcome, Workers, usable_cores

MAX_WORKERS = 512
CHUNK_GAMES = 65_536
_MAX_CHUNK_GAMES = 1_000_000
_LIVES = 3
_ALONE_SECONDS = 0.4


class Watcher:
    """Hears how a run is going. This one says nothing."""

    def stage(self, doing: str, games: int | None = None, done: int = 0) -> None: ...

    def played(self, games: int) -> None: ...

    def say(self, news: str) -> None: ...


class Backend(Protocol):
    size: int

    @property
    def free(self) -> int: ...
    def submit(self, chunk: Chunk) -> None: ...
    def collect(self) -> Outcome: ...
    def close(self) -> None: ...


class _ThisProcess:
    size = 1

    def __init__(self, seconds: float) -> None:
        self._chunks: list[Chunk] = []
        self._seconds = seconds

    @property
    def free(self) -> int:
        return 1 - len(self._chunks)

    def submit(self, chunk: Chunk) -> None:
        self._chunks.append(chunk)

    def collect(self) -> Outcome:
        chunk = self._chunks.pop()
        return chunk, play_chunk(chunk, self._seconds)

    def close(self) -> None: ...


class Pool:
    """Plays any number of lists of chunks, and starts its workers at most once.

    Unless `workers` is given it begins in this process, since a short run is over before workers
    could have started.
    """

    def __init__(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        chunk: int | None = None,
        watcher: Watcher | None = None,
    ) -> None:
        for flag, value, most in (
            ("workers", workers, MAX_WORKERS),
            ("chunk", chunk, _MAX_CHUNK_GAMES),
        ):
            if value is not None and not (isinstance(value, int) and 1 <= value <= most):
                raise InputError(f"--{flag}: {value!r} will not do; give 1 to {most:,}")
        self.watcher = watcher or Watcher()
        self._asked, self._scheduler, self._chunk = workers, scheduler, chunk or CHUNK_GAMES
        self._backend: Backend | None = None
        self._alone: float | None = None  # seconds played here, while workers may yet be started
        self._compiled: set[tuple[str, ...]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._backend:
            self._backend.close()

    @property
    def size(self) -> int:
        return self._backend.size if self._backend else 0

    def connect(self) -> None:
        """Reach the cluster, if there is one, so that a wrong address is refused early."""
        if self._scheduler is not None and self._backend is None:
            from simtiles.play.cluster import Cluster

            self._backend = Cluster(self._scheduler)

    def play(
        self, chunks: Sequence[Chunk], doing: str, done: int = 0
    ) -> Iterator[tuple[Chunk, Played]]:
        """Yields each stretch of games as it is played, in no fixed order."""
        if not chunks:
            return
        backend, total = self._prepare(chunks), sum(map(len, chunks))
        self.watcher.stage(doing, total + done, done)
        size = min(self._chunk, max(total // (4 * backend.size), 4096))
        waiting = deque(piece for chunk in chunks for piece in chunk.split(size))
        deaths: Counter[Chunk] = Counter()
        out = self._fill(backend, waiting)
        while out:
            began = time.monotonic()
            chunk, played = backend.collect()
            if played is None:
                deaths[chunk] += 1
                if deaths[chunk] == _LIVES:
                    raise RunError(
                        f"{chunk} killed {_LIVES} workers; replay them to find the cause"
                    )
                self.watcher.say(f"A worker died; playing {chunk} again.")
                waiting.appendleft(chunk)
            else:
                rest = replace(chunk, start=chunk.start + len(played))
                waiting.extendleft(reversed(rest.split(max(len(played), len(rest) // 32))))
            if self._alone is not None:
                self._alone += time.monotonic() - began
                if self._alone > _ALONE_SECONDS and len(waiting) > 1:
                    backend = self._backend = Workers(usable_cores())
                    self._alone = None
            out += self._fill(backend, waiting) - 1
            if played is not None:
                self.watcher.played(len(played))
                yield replace(chunk, stop=chunk.start + len(played)), played

    def _prepare(self, chunks: Sequence[Chunk]) -> Backend:
        setups = {chunk.setup.kernels: chunk.setup for chunk in chunks}
        self.connect()
        if self._backend is None:
            size = self._asked or usable_cores()
            # A user's bot may crash the process that it runs in.
            at_once = self._asked or any(setup.plugin for setup in setups.values())
            if self._asked == 1 or (size == 1 and not at_once):
                self._backend = _ThisProcess(2.0)
            elif at_once:
                self._backend = Workers(size)
            else:
                self._backend, self._alone = _ThisProcess(_ALONE_SECONDS), 0.0
        if self._scheduler is None and setups.keys() - self._compiled:
            self.watcher.stage("Compiling (slow only the first time)")
            compile_kernels(setups.values())
            self._compiled |= setups.keys()
        return self._backend

    @staticmethod
    def _fill(backend: Backend, waiting: deque[Chunk]) -> int:
        count = min(backend.free, len(waiting))
        for _ in range(count):
            backend.submit(waiting.popleft())
        return count

"""Sharing jobs out, whichever back end does them."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Protocol, Self

from simtiles.compile import kernel_cache
from simtiles.core.cleanup import close_all
from simtiles.core.garbage import OBJECTS_PER_COLLECTION, seldom_collecting
from simtiles.play.chunk import Chunk, Play, Played
from simtiles.play.compiling import compile_jobs, uncompiled
from simtiles.play.cores import usable_cores
from simtiles.play.forks import may_fork_workers, spare_copies
from simtiles.play.job import JOB_SECONDS, Job, Returned, do_some
from simtiles.play.job_queue import JobQueue
from simtiles.play.watcher import StallAlarm, Watcher
from simtiles.play.workers import HASH_SEED, Workers
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.model import Setup
from simtiles.scenario.values import check_whole_number

MAX_WORKERS = 512
CHUNK_GAMES = 65_536
_MAX_CHUNK_GAMES = 1_000_000
_ALONE_SECONDS = 0.2  # then it looks at how much is left
_WORTH_WORKERS = 1.6  # seconds of work; they take half as long as that to start
_MANY_GAMES, _MANY_JOBS = 500_000, 300  # either is sure to outlast the start of workers
_GAMES_TO_FORK, _JOBS_TO_FORK = 25_000, 8  # for each worker, where those start at once
_HELD = 64  # jobs for each worker
_STALL_SECONDS, _CLUSTER_STALL_SECONDS = 10, 90  # a cluster's worker may have to compile first


class Backend(Protocol):
    size: int

    @property
    def free(self) -> int: ...
    def submit(self, jobs: list[Job]) -> None: ...
    def collect(self) -> Returned: ...
    def close(self) -> None: ...


class _ThisProcess:
    size = 1

    def __init__(self, seconds: float) -> None:
        self._bundles: list[list[Job]] = []
        self._seconds = seconds

    @property
    def free(self) -> int:
        return 1 - len(self._bundles)

    def submit(self, jobs: list[Job]) -> None:
        self._bundles.append(jobs)

    def collect(self) -> Returned:
        jobs = self._bundles.pop()
        with seldom_collecting(OBJECTS_PER_COLLECTION):
            return jobs, do_some(jobs, self._seconds)

    def close(self) -> None:
        close_all()


class Pool:
    """Does any number of lists of jobs, and starts its workers at most once.

    Unless `workers` is given, a small run begins in this process, since it may be over before
    workers could have started.
    """

    def __init__(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        chunk: int | None = None,
        watcher: Watcher | None = None,
        hash_seed: int | None = None,
    ) -> None:
        """With a `hash_seed` for Python's `hash`, even a single worker is a process of its own."""
        check_whole_number("workers", 1 if workers is None else workers, 1, MAX_WORKERS)
        check_whole_number("chunk", 1 if chunk is None else chunk, 1, _MAX_CHUNK_GAMES)
        self.watcher = watcher or Watcher()
        self._asked, self._scheduler, self._chunk = workers, scheduler, chunk or CHUNK_GAMES
        self._hash_seed = hash_seed
        self.played = 0  # games, so far
        self.evidence = Evidence()  # all that plugins were seen to read, for the games so far
        # From `check_repeats`: what they read there, and those games by their setups' fingerprints.
        self.first_evidence, self.first_games = Evidence(), dict[str, str]()
        self._backend: Backend | None = None
        self._alone: float | None = None  # seconds worked here, while workers may yet be started
        self._compiled: set[tuple[str, ...]] = set()
        patience = _CLUSTER_STALL_SECONDS if self.is_remote else _STALL_SECONDS
        self._alarm = StallAlarm(self.watcher, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def anew(self) -> "Pool":
        return Pool(self._asked, self._scheduler, self._chunk, self.watcher)

    def close(self) -> None:
        self._alarm.stop()
        if self._backend:
            self._backend.close()

    @property
    def size(self) -> int:
        return self._backend.size if self._backend else 0

    @property
    def is_this_process(self) -> bool:
        """Whether it was asked to start no worker."""
        return self._asked == 1 and self._hash_seed is None and not self.is_remote

    @property
    def is_remote(self) -> bool:
        return self._scheduler is not None

    @property
    def spare_copies(self) -> int:
        """None beside a cluster's client, which has threads of its own."""
        cores = usable_cores()
        return 0 if self.is_remote else spare_copies(min(self._asked or cores, cores))

    @property
    def _has_copies(self) -> bool:
        return isinstance(self._backend, Workers) and self._backend.are_forked

    def connect(self) -> None:
        """Reach the cluster, if there is one, so that a wrong address is refused early."""
        if self._scheduler is not None and self._backend is None:
            from simtiles.play.cluster import Cluster

            self._backend = Cluster(self._scheduler)

    def expect(self, jobs: int, games: int, risky: bool = False) -> Backend:
        """Start the workers now, if this much work is worth them."""
        self.connect()
        if risky and self._backend and self._has_copies:
            self._backend.close()
            self._backend = None
        if self._backend is None or self._alone is not None:
            size = self._asked or usable_cores()
            forked = not (risky or self._hash_seed) and may_fork_workers()
            few = (_GAMES_TO_FORK * size, _JOBS_TO_FORK * size)
            least_games, least_jobs = few if forked else (_MANY_GAMES, _MANY_JOBS)
            large = size > 1 and (games >= least_games or jobs >= least_jobs)
            if self.is_this_process:
                self._backend = _ThisProcess(JOB_SECONDS)
            elif self._asked or risky or large:  # a user's bot may crash the process that it is in
                self._backend = Workers(size, self._hash_seed or HASH_SEED, forked)
                self._alone = None
            elif self._backend is None:
                self._backend, self._alone = _ThisProcess(_ALONE_SECONDS), 0.0
        return self._backend

    def compile(self, setups: Iterable[Setup]) -> None:
        """Fill the cache, with all workers at once."""
        new = {setup.kernels: setup for setup in setups if setup.kernels not in self._compiled}
        self._compiled |= new.keys()
        if self.is_remote or not kernel_cache.is_writable():
            return
        if jobs := compile_jobs(uncompiled(new.values()), set()):
            self.watcher.stage("Compiling (slow only the first time)")
            self.expect(_MANY_JOBS, 0)
            self.results(jobs)

    def play(
        self,
        chunks: Sequence[Chunk],
        doing: str,
        finish: Callable[[Chunk, Played], Any],
        done: int = 0,
    ) -> Iterator[tuple[Chunk, Any]]:
        """Yields each stretch of games, in no fixed order, as its worker's `finish` leaves it."""
        if not chunks:
            return
        total, risky = sum(map(len, chunks)), any(chunk.setup.is_users for chunk in chunks)
        if risky or not may_fork_workers():  # copies gain from all that is loaded before them
            self.expect(len(chunks), total, risky)
        self.compile(chunk.setup for chunk in chunks)
        backend = self.expect(len(chunks), total, risky)
        self.watcher.stage(doing, total + done, done)
        size = min(self._chunk, max(total // (4 * backend.size), 4096))
        jobs = [Play(piece, finish) for chunk in chunks for piece in chunk.split(size)]
        for job, (count, evidence, finished) in self.each(jobs):
            self.evidence |= evidence
            self.watcher.played(count)
            yield replace(job.chunk, stop=job.chunk.start + count), finished

    def results(self, jobs: Sequence[Job]) -> list[Any]:
        """In the order of the jobs."""
        found = dict(self.each(jobs))
        return [found[job] for job in jobs]

    def streamed(self, jobs: Iterable[Job]) -> Iterator[tuple[Any, Any]]:
        """Yields each job with its result, in order, for more than should be held at once."""
        waiting = iter(jobs)
        while some := list(islice(waiting, _HELD * (self._asked or usable_cores()))):
            yield from zip(some, self.results(some), strict=True)

    def each(self, jobs: Sequence[Job]) -> Iterator[tuple[Any, Any]]:
        """Yields each job with its result, in no fixed order."""
        if not jobs:
            return
        must_not_be_copies = self._has_copies and any(job.is_risky for job in jobs)
        backend = self.expect(len(jobs), 0, must_not_be_copies)
        queue = JobQueue(jobs, self._chunk)
        out, began = self._fill(backend, queue), time.monotonic()
        while out:
            bundle, results = backend.collect()
            self._alarm.returned(bundle)
            if results is None:
                queue.retry(bundle)
                self.watcher.say(f"A worker died; starting {bundle[0]} again.")
            else:
                queue.take_back(bundle, results)
                self.played += sum(job.played(r) for job, r in zip(bundle, results, strict=False))
            if self._alone is not None and self._needs_workers(queue, time.monotonic() - began):
                # Not copies, since the jobs so far may have started polars' threads.
                backend = self._backend = Workers(usable_cores(), self._hash_seed or HASH_SEED)
                self._alone = None
            out += self._fill(backend, queue) - 1
            yield from zip(bundle, results or (), strict=False)
        if self._alone is not None:
            self._alone += time.monotonic() - began

    def _needs_workers(self, queue: JobQueue, seconds: float) -> bool:
        """A search comes with list after list, so twice what was done may be yet to come."""
        ahead = seconds * queue.left_for_each_done + 2 * (self._alone or 0)
        is_known = seconds + (self._alone or 0) >= _ALONE_SECONDS
        return is_known and ahead > _WORTH_WORKERS and len(queue) > 1 and usable_cores() > 1

    def _fill(self, backend: Backend, queue: JobQueue) -> int:
        count = 0
        while backend.free and len(queue):
            bundle = queue.next_bundle(backend.size)
            self._alarm.sent(bundle)
            backend.submit(bundle)
            count += 1
        return count

"""Worker processes on this machine."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from types import ModuleType
from typing import Any

import multiprocess
from multiprocess.connection import wait

from simtiles.core.cleanup import CLOSING_SECONDS, close_all, close_for_good
from simtiles.core.containment import become_a_worker
from simtiles.core.garbage import OBJECTS_PER_COLLECTION
from simtiles.play.forks import leave_the_progress_bar
from simtiles.play.job import Job, Returned, attempt

HASH_SEED = 1  # of every worker, so that a set of words has one order in all of them
_GROUP = 30  # Windows waits on at most 63 handles at once, and a worker has two
_GROUP_SECONDS = 0.002
_starting = threading.Lock()  # a start changes what all threads see


@dataclass
class _Worker:
    process: Any
    pipe: Any
    lifeline: Any
    runs_users_code: bool = False
    jobs: list[Job] | None = None


class Workers:
    """Bare processes and pipes: `multiprocess.Pool` waits for ever when a worker dies."""

    def __init__(self, size: int, hash_seed: int = HASH_SEED, forked: bool = False) -> None:
        """`forked` ones have this process's hash seed, so they are not for a user's code."""
        self.size, self._hash_seed, self.are_forked = size, hash_seed, forked
        if forked:
            import scipy.special  # noqa: F401  (once for all of them)
        self._workers = [_start(_serve, hash_seed, forked=forked) for _ in range(size)]

    @property
    def free(self) -> int:
        return sum(worker.jobs is None for worker in self._workers)

    def submit(self, jobs: list[Job]) -> None:
        worker = next(worker for worker in self._workers if worker.jobs is None)
        worker.jobs = jobs
        worker.runs_users_code |= jobs[0].is_risky
        with suppress(OSError):  # a death shows in `collect`
            _send(worker.pipe, jobs)

    def collect(self) -> Returned:
        worker = _first_ready([worker for worker in self._workers if worker.jobs is not None])
        jobs, worker.jobs = worker.jobs, None
        assert jobs is not None
        # To the back of the line, so that a busy parent serves every worker in turn.
        self._workers.remove(worker)
        self._workers.append(worker)
        try:
            answer = _receive(worker.pipe) if worker.pipe.poll() else None
        except (EOFError, OSError):
            answer = None
        if isinstance(answer, Exception):
            raise answer
        if answer is None:
            _stop(worker)
            self._workers[-1] = _start(_serve, self._hash_seed)
        return jobs, answer

    def close(self) -> None:
        while self._workers:
            _stop(self._workers.pop())


class Errand:
    """One call at a time in a process of its own, which can be dropped, and may have workers."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None

    def __enter__(self) -> "Errand":
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def start(self, function: Callable[..., object], *arguments: object) -> None:
        self.cancel()
        self._worker = _start(_call, HASH_SEED, daemon=False)
        self._worker.pipe.send((function, arguments))

    def answer(self) -> Any:
        """None until it has returned, and after that was told once."""
        if not (self._worker and self._worker.pipe.poll()):
            return None
        try:
            return _receive(self._worker.pipe)
        except (EOFError, OSError):
            return None
        finally:
            self.cancel()

    def cancel(self) -> None:
        if self._worker:
            _stop(self._worker)
        self._worker = None


def _first_ready(busy: list[_Worker]) -> _Worker:
    """One that has answered or died."""
    groups = [busy[start : start + _GROUP] for start in range(0, len(busy), _GROUP)]
    for group in cycle(groups):
        handles = [handle for worker in group for handle in (worker.pipe, worker.process.sentinel)]
        ready = wait(handles, _GROUP_SECONDS if groups[1:] else None)
        for worker in group:
            if worker.pipe in ready or worker.process.sentinel in ready:
                return worker
    raise AssertionError("no worker is busy")


def _send(pipe: Any, message: object) -> None:
    # The pipe's own `send` pickles with dill, which is fifty times slower.
    pipe.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))


def _receive(pipe: Any) -> Any:
    return pickle.loads(pipe.recv_bytes())


def _start(
    serve: Callable[[Any, Any], None], hash_seed: int, daemon: bool = True, forked: bool = False
) -> _Worker:
    context = multiprocess.get_context("fork" if forked else "spawn")
    (ours, theirs), (held, lifeline) = context.Pipe(), context.Pipe()
    process = context.Process(target=serve, args=(theirs, held), daemon=daemon)
    with _starting, _main_hidden(), _interrupts_held(), _hashing_with(hash_seed):
        process.start()
    theirs.close()
    held.close()
    return _Worker(process, ours, lifeline)


def _stop(worker: _Worker) -> None:
    worker.lifeline.close()
    if worker.runs_users_code:  # it may have an engine to close
        worker.process.join(CLOSING_SECONDS)
    worker.process.kill()
    worker.process.join()
    worker.pipe.close()


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Spawn would import the caller's script again in each worker, and so run it again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _hashing_with(seed: int) -> Iterator[None]:
    before, os.environ["PYTHONHASHSEED"] = os.environ.get("PYTHONHASHSEED"), str(seed)
    try:
        yield
    finally:
        del os.environ["PYTHONHASHSEED"]
        os.environ |= {} if before is None else {"PYTHONHASHSEED": before}


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits the mask, so Ctrl-C cannot draw a traceback from it as it starts."""
    if sys.platform == "win32":
        yield
        return
    from multiprocess import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_the_parent(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(lifeline,), daemon=True).start()


def _call(pipe: Any, lifeline: Any) -> None:
    _follow_the_parent(lifeline)
    function, arguments = pipe.recv()
    with suppress(OSError):  # nobody may be waiting any more
        _send(pipe, function(*arguments))


def _serve(pipe: Any, lifeline: Any) -> None:
    _follow_the_parent(lifeline)
    become_a_worker()
    # Every core has a worker already, so threads would only get in each other's way.
    os.environ |= {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if polars := sys.modules.get("polars"):  # in a forked worker
        polars.Config.reload_env_vars()
        leave_the_progress_bar()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    import simtiles.play.chunk  # noqa: F401  (while the first job is on its way)

    gc.freeze()  # or each collection would search all that is imported
    with suppress(EOFError, OSError):
        while True:
            _send(pipe, attempt(pipe.recv_bytes()))
    close_all()


def _die_with(lifeline: Any) -> None:
    """The parent closes it to stop this worker, and so does the parent's own end."""
    wait([lifeline, multiprocess.parent_process().sentinel])
    close_for_good()
    os._exit(1)

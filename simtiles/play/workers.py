"""Worker processes on this machine."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import multiprocess
from multiprocess.connection import wait

from simtiles.core.errors import InputError, RunError
from simtiles.play.chunk import Chunk, Played, play_chunk

# A chunk with its games, or with None if its worker died.
Outcome = tuple[Chunk, Played | None]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass
class _Worker:
    process: Any
    pipe: Any
    chunk: Chunk | None = None


class Workers:
    """Bare processes and pipes: `multiprocess.Pool` waits for ever when a worker dies."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = [_start() for _ in range(size)]

    @property
    def free(self) -> int:
        return sum(worker.chunk is None for worker in self._workers)

    def submit(self, chunk: Chunk) -> None:
        worker = next(worker for worker in self._workers if worker.chunk is None)
        worker.chunk = chunk
        with suppress(OSError):  # a death shows in `collect`
            worker.pipe.send(chunk)

    def collect(self) -> Outcome:
        busy = [worker for worker in self._workers if worker.chunk is not None]
        ready = wait([end for worker in busy for end in (worker.pipe, worker.process.sentinel)])
        worker = next(w for w in busy if w.pipe in ready or w.process.sentinel in ready)
        chunk, worker.chunk = worker.chunk, None
        assert chunk is not None
        # To the back of the line, so that a busy parent serves every worker in turn.
        self._workers.remove(worker)
        self._workers.append(worker)
        try:
            answer = worker.pipe.recv() if worker.pipe.poll() else None
        except (EOFError, OSError):
            answer = None
        if isinstance(answer, Exception):
            raise answer
        if answer is None:
            _stop(worker)
            self._workers[-1] = _start()
        return chunk, answer

    def close(self) -> None:
        while self._workers:
            _stop(self._workers.pop())


def _start() -> _Worker:
    # Spawn, because a forked child hangs once its parent has used polars.
    context = multiprocess.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    with _main_hidden(), _interrupts_held():
        process.start()
    theirs.close()
    return _Worker(process, ours)


def _stop(worker: _Worker) -> None:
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


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    import simtiles.play.table  # noqa: F401  (numba loads while the parent compiles)

    with suppress(EOFError, OSError):
        while True:
            pipe.send(attempt(pipe.recv()))


def attempt(chunk: Chunk) -> Played | Exception:
    """The chunk's games, or an error that can travel to the parent."""
    try:
        return play_chunk(chunk)
    except InputError as error:
        return InputError(str(error))
    except Exception as error:
        return RunError(f"{chunk} broke with {type(error).__name__}: {error}")


def _die_with_parent() -> None:
    wait([multiprocess.parent_process().sentinel])
    os._exit(1)

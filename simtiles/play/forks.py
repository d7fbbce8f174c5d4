"""Copies of this process. One is ready in milliseconds, where a new process takes a second.

Only the command line makes them, only on Linux, and only until a user's code has run: a fork is not
safe elsewhere, nor beside threads that we know nothing of.
"""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import multiprocess
from multiprocess.connection import wait

from simtiles.core.containment import is_all_ours

T = TypeVar("T")
_MOST_COPIES = 7
_IDLE_THREADS = ("jemalloc_bg_thd", "polars-ooc-clea")  # which importing polars starts
_TICKET = 2  # bytes, which give a call's number


def _may_fork() -> bool:
    return sys.platform == "linux" and is_all_ours()


def may_fork_workers() -> bool:
    """Workers use polars, which hangs in a copy once it has started its threads here."""
    if not _may_fork():
        return False
    pythons = {str(thread.native_id) for thread in threading.enumerate()}
    try:
        others = [task for task in Path("/proc/self/task").iterdir() if task.name not in pythons]
        return all((task / "comm").read_text().strip() in _IDLE_THREADS for task in others)
    except OSError:
        return False


def spare_copies(processes: int) -> int:
    """How many to make for `Shared` calls, if so many processes may work at once."""
    return min(processes - 1, _MOST_COPIES) if _may_fork() else 0


def leave_the_progress_bar() -> None:
    """It stands in for these streams, and its thread may have held their lock at the fork."""
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


class Shared(Generic[T]):
    """Copies start on these calls at once. This process joins in when it asks for the result.

    The calls must not use polars.
    """

    def __init__(self, calls: Sequence[Callable[[], T]], copies: int) -> None:
        self._calls, self._copies = calls, list[tuple[Any, Any]]()
        if copies := min(copies, len(calls)):
            self._tickets, writing = os.pipe()
            os.write(writing, b"".join(n.to_bytes(_TICKET) for n in range(len(calls))))
            os.close(writing)
            with suppress(OSError):  # such as a limit on processes
                for _ in range(copies):
                    self._start()

    def result(self) -> list[T]:
        """In the order of the calls. One that failed in a copy is made again, and raises here."""
        found = self._take_calls() if self._copies else {}
        for process, pipe in self._copies:
            with pipe, suppress(EOFError, OSError):
                found |= pickle.loads(pipe.recv_bytes())
            process.join()
        if self._copies:
            os.close(self._tickets)
        return [found[n] if n in found else call() for n, call in enumerate(self._calls)]

    def _take_calls(self) -> dict[int, T]:
        numbers = map(int.from_bytes, iter(lambda: os.read(self._tickets, _TICKET), b""))
        return {number: self._calls[number]() for number in numbers}

    def _start(self) -> None:
        context = multiprocess.get_context("fork")
        ours, theirs = context.Pipe(duplex=False)
        with theirs:
            process = context.Process(target=self._serve, args=(theirs,), daemon=True)
            process.start()
        self._copies.append((process, ours))

    def _serve(self, pipe: Any) -> None:
        gc.disable()  # a collection would write to every page, and so copy it
        leave_the_progress_bar()
        threading.Thread(target=_die_with_the_parent, daemon=True).start()
        with suppress(Exception):
            pipe.send_bytes(pickle.dumps(self._take_calls()))


def _die_with_the_parent() -> None:
    """A copy holds the run folder's lock too."""
    wait([multiprocess.parent_process().sentinel])
    os._exit(1)

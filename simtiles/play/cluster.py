"""The same chunks on dask.distributed. Chunks carry all that they need, so no files are shared."""

import hashlib
import logging
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from simtiles.core.errors import InputError, RunError
from simtiles.core.version import __version__
from simtiles.play.chunk import Chunk, Played, compile_kernels
from simtiles.play.workers import Outcome, attempt

_CONNECT_SECONDS = 10
_EMPTY_SECONDS = 60
_compiled: set[tuple[str, ...]] = set()  # on a worker


@cache
def build_name() -> str:
    """The version and a hash of the source, since two checkouts can share a version."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix):
        digest.update(source.read_text(encoding="utf-8").encode())
    return f"{__version__}+{digest.hexdigest()[:12]}"


def _play(chunk: Chunk, expected: str) -> Played | Exception:
    # Checked for each chunk too, because workers can join at any time.
    if build_name() != expected:
        return InputError(_mismatch("a worker", build_name(), expected))
    if chunk.setup.kernels not in _compiled:
        compile_kernels([chunk.setup])
        _compiled.add(chunk.setup.kernels)
    return attempt(chunk)


def _mismatch(worker: str, found: str, expected: str) -> str:
    return f"--scheduler: {worker} has simtiles {found}, not {expected}; install the same there"


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                '--scheduler needs dask; install simtiles with its extra: pip install ".[cluster]"'
            ) from None
        self._dask = distributed
        self._running: dict[Any, Chunk] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report faults ourselves
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler: cannot reach {address} ({error}); start one with `dask scheduler`"
            ) from None
        try:
            self._admit_workers()
        except BaseException:
            self.close()
            raise

    def _admit_workers(self) -> None:
        self._await_workers()

        def ask() -> str:  # local, so that it travels by value to a worker without simtiles
            from simtiles.play.cluster import build_name

            return build_name()

        for worker, found in self._client.run(ask, on_error="return").items():
            if found != build_name():
                shown = found if isinstance(found, str) else "missing or broken"
                raise InputError(_mismatch(f"worker {worker}", shown, build_name()))

    def _await_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_EMPTY_SECONDS)
            self.size = max(sum(self._client.nthreads().values()), 1)
        except TimeoutError:
            raise RunError(
                f"the cluster had no worker for {_EMPTY_SECONDS} s; start one with `dask worker`"
            ) from None

    @property
    def free(self) -> int:
        # Two chunks a thread, so that none idles while its result travels.
        return max(2 * self.size - len(self._running), 0)

    def submit(self, chunk: Chunk) -> None:
        try:
            future = self._client.submit(_play, chunk, build_name(), pure=False)
            self._running[future] = chunk
            future.add_done_callback(self._done.put)
        except Exception as error:
            raise _lost(error) from None

    def collect(self) -> Outcome:
        try:
            future = self._next_done()
            chunk = self._running.pop(future)
            answer = future.result()
        except self._dask.KilledWorker:  # dask has already tried it on several workers
            raise RunError(f"{chunk} kept killing workers; replay them to find the cause") from None
        except RunError:
            raise
        except Exception as error:
            raise _lost(error) from None
        if isinstance(answer, Exception):
            raise answer
        return chunk, answer

    def _next_done(self) -> Any:
        while True:
            with suppress(Empty):
                return self._done.get(timeout=5)
            self._await_workers()

    def close(self) -> None:
        self._client.close()


def _lost(error: Exception) -> RunError:
    return RunError(
        f"the cluster failed ({type(error).__name__}: {error}); run the command again to resume"
    )

"""The same jobs on dask.distributed. They carry all that they need, so no files are shared."""

import logging
import pickle
import sys
import warnings
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from simtiles.core.cleanup import close_all, on_close
from simtiles.core.errors import InputError, RunError
from simtiles.core.version import build_name
from simtiles.play.job import Job, Outcome, attempt

_CONNECT_SECONDS = 10
_EMPTY_SECONDS = 60


def _do(pickled: bytes, expected: str) -> list[Any] | Exception:
    # Checked for each bundle too, because workers can join at any time.
    if build_name() != expected:
        return InputError(_mismatch("a worker", build_name(), expected))
    return attempt(pickled)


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
        self._dask, self._ran_users_code = distributed, False
        self._running: dict[Any, list[Job]] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()
        for name in ("distributed", "distributed.client"):  # we report faults ourselves
            logging.getLogger(name).setLevel(logging.CRITICAL)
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

        # First, since another Python could not even load the question below.
        ours = "{}.{}".format(*sys.version_info)
        for worker, about in self._client.get_versions()["workers"].items():
            if (theirs := about["host"]["python"].rsplit(".", 3)[0]) != ours:
                raise InputError(
                    f"--scheduler: worker {worker} has Python {theirs}, and this is {ours}; "
                    "dask needs the same on both"
                )

        def ask() -> str:  # local, so that it travels by value to a worker without simtiles
            from simtiles.core.version import build_name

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
        # Two bundles a thread, so that none idles while its result travels.
        return max(2 * self.size - len(self._running), 0)

    def submit(self, jobs: list[Job]) -> None:
        if jobs[0].is_risky and not self._ran_users_code:
            self._ran_users_code = True
            on_close(self.close)  # for Ctrl-C
        pickled = pickle.dumps([job.for_another_machine() for job in jobs])
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(_do, pickled, build_name(), pure=False)
            self._running[future] = jobs
            future.add_done_callback(self._done.put)
        except Exception as error:
            raise _lost(error) from None

    def collect(self) -> Outcome:
        try:
            future = self._next_done()
            jobs = self._running.pop(future)
            answer = future.result()
        except self._dask.KilledWorker:  # dask has already tried it on several workers
            raise RunError(
                f"{jobs[0]} kept killing workers; replay them to find the cause"
            ) from None
        except RunError:
            raise
        except Exception as error:
            raise _lost(error) from None
        if isinstance(answer, Exception):
            raise answer
        return jobs, answer

    def _next_done(self) -> Any:
        while True:
            with suppress(Empty):
                return self._done.get(timeout=5)
            self._await_workers()

    def close(self) -> None:
        if self._ran_users_code:
            self._ran_users_code = False
            with suppress(Exception):
                self._client.run(close_all)
        self._client.close()


def _lost(error: Exception) -> RunError:
    return RunError(
        f"the cluster failed ({type(error).__name__}: {error}); run the command again to resume"
    )

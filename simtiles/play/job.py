"""A piece of work that any process can do."""

import pickle
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from simtiles.core.errors import InputError, RunError


class Job(ABC):
    """It is pickled on its way to a worker. `str` gives it as the subject of a message."""

    @property
    def games(self) -> int:
        """How many it plays or reads. Small jobs travel together."""
        return 0

    @property
    def is_risky(self) -> bool:
        """Whether it runs a user's code, which may crash or hang."""
        return False

    @abstractmethod
    def do(self, seconds: float) -> Any:
        """`seconds` is a hint, for a job that can stop early and leave the rest to others."""

    def played(self, result: Any) -> int:
        """The games that it played to give this result."""
        return 0

    def left_after(self, result: Any) -> Sequence["Job"]:
        return ()

    def for_another_machine(self) -> "Job":
        """With any files that it reads inside it."""
        return self

    def stall_notice(self, seconds: float) -> tuple[str, str] | None:
        """What to say if it is taking long, and a topic on which to say it only once."""
        return None


# Some jobs, with the results of the first few of them, or with None if their worker died.
Returned = tuple[list[Job], list[Any] | None]
JOB_SECONDS = 2.0
_BUNDLE_SECONDS = 0.25


def do_some(jobs: Sequence[Job], seconds: float = JOB_SECONDS) -> list[Any]:
    """The results of as many as are quickly done. The others go back to be shared out."""
    results: list[Any] = []
    began = time.monotonic()
    for job in jobs:
        results.append(job.do(seconds))
        if time.monotonic() - began > _BUNDLE_SECONDS:
            break
    return results


def attempt(pickled: bytes) -> list[Any] | Exception:
    """As `do_some`, or an error that can travel to the parent. Unpickling may load a plugin."""
    jobs: list[Any] = ["loading a job"]
    try:
        return do_some(jobs := pickle.loads(pickled))
    except (InputError, RunError) as error:
        return (InputError if isinstance(error, InputError) else RunError)(str(error))
    except Exception as error:
        others = f", or one of {len(jobs) - 1} jobs after it," if jobs[1:] else ""
        return RunError(f"{jobs[0]}{others} broke with {type(error).__name__}: {error}")

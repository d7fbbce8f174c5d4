"""Telling the user how a run is going."""

import threading
import time

from simtiles.play.job import Job


class Watcher:
    """Hears how a run is going. This one says nothing."""

    def stage(self, doing: str, games: int | None = None, done: int = 0) -> None: ...

    def played(self, games: int) -> None: ...

    def say(self, news: str) -> None: ...


class StallAlarm:
    """Names a job that is taking long. It has a thread, as the job may be in this process."""

    def __init__(self, watcher: Watcher, seconds: float) -> None:
        self._watcher, self._seconds = watcher, seconds
        self._sent: dict[Job, float] = {}  # by the first job of each bundle
        self._topics: set[str] = set()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def sent(self, bundle: list[Job]) -> None:
        self._sent[bundle[0]] = time.monotonic()
        if self._thread.ident is None:
            self._thread.start()

    def returned(self, bundle: list[Job]) -> None:
        del self._sent[bundle[0]]

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        while not self._stopped.wait(self._seconds / 10):
            for job, sent in self._sent.copy().items():
                waited = time.monotonic() - sent
                notice = job.stall_notice(waited) if waited >= self._seconds else None
                if notice and notice[1] not in self._topics:
                    self._topics.add(notice[1])
                    self._watcher.say(notice[0])

"""Hearing that a file was saved.

Each is looked at by its path, again and again. A system's own notices follow a folder, and so miss
a file behind a link, in a folder that was replaced, or on a shared drive.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

_QUIET_SECONDS = 0.02  # an editor's save is several steps, a few milliseconds apart
_REST = 5  # so many times as long as looking took, so that a big pack keeps no core busy
FileState = tuple[int, ...] | None


class Saves:
    """Among the files that `find` gives at any moment."""

    def __init__(self, find: Callable[[], set[Path]]) -> None:
        self.find, self._saved, self._next = find, set[Path](), 0.0
        self._versions = {path: _state_of(path) for path in find()}

    @property
    def are_waiting(self) -> bool:
        if time.monotonic() >= self._next:
            self._look()
        return bool(self._saved)

    def take(self, seconds: float) -> set[Path]:
        deadline = time.monotonic() + seconds
        while not self.are_waiting and time.monotonic() < deadline:
            time.sleep(_QUIET_SECONDS)
        for _ in range(10 if self._saved else 0):
            time.sleep(_QUIET_SECONDS)
            if not self._look():
                break
        saved, self._saved = self._saved, set()
        return saved

    def _look(self) -> bool:
        began, before = time.monotonic(), self._versions
        now = {path: _state_of(path) for path in self.find()}
        saved = {path for path in now if now[path] != before.get(path)}
        self._versions = before | now
        self._saved |= saved
        self._next = began + max(_REST * (time.monotonic() - began), _QUIET_SECONDS)
        return bool(saved)


def _state_of(path: Path) -> FileState:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

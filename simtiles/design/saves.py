"""Hearing that a file was saved."""

import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from simtiles.scenario.files import is_litter

_QUIET_MS = 30  # an editor's save is several events, a few milliseconds apart


class Saves:
    """The files that change in some folders. A thread listens, so that none is missed."""

    def __init__(self, folders: set[Path], ours: Path) -> None:
        self._ours, self._saved = ours.resolve(), SimpleQueue[set[Path]]()
        self._folders: set[Path] = set()
        self._threads: list[threading.Thread] = []
        self._stop = threading.Event()
        self.watch(folders)

    def __enter__(self) -> "Saves":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def watch(self, folders: set[Path]) -> None:
        if new := folders - self._folders:
            self._folders |= new
            ready = threading.Event()
            self._threads.append(
                threading.Thread(target=self._listen, args=(new, ready), daemon=True)
            )
            self._threads[-1].start()
            ready.wait(5)

    def _listen(self, folders: set[Path], ready: threading.Event) -> None:
        import watchfiles

        timing: dict[str, Any] = {"step": _QUIET_MS, "rust_timeout": 100, "yield_on_timeout": True}
        for changes in watchfiles.watch(*folders, recursive=False, stop_event=self._stop, **timing):
            ready.set()
            paths = {Path(path) for _, path in changes if not is_litter(Path(path).name)}
            if paths := {path for path in paths if not self._ours.is_relative_to(path)}:
                self._saved.put(paths)

    @property
    def are_waiting(self) -> bool:
        return not self._saved.empty()

    def take(self, seconds: float) -> set[Path]:
        paths: set[Path] = set()
        with suppress(Empty):
            paths |= self._saved.get(timeout=seconds)
            while True:
                paths |= self._saved.get_nowait()
        return paths

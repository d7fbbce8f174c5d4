"""Progress on stderr. The bar shows only on a terminal; news is always told."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn
from rich.text import Text

from simtiles.play.watcher import Watcher
from simtiles.runner.options import Options


class _Bar(Watcher):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("Starting", total=None, pace="")
        self._began, self._left, self._played = 0.0, 0, 0

    def stage(self, doing: str, games: int | None = None, done: int = 0) -> None:
        self._progress.remove_task(self._task)
        self._task = self._progress.add_task(doing, total=games, completed=done, pace="")
        self._began, self._left, self._played = time.monotonic(), (games or 0) - done, 0

    def played(self, games: int) -> None:
        self._played += games
        rate = self._played / max(time.monotonic() - self._began, 1e-3)
        minutes, seconds = divmod(round((self._left - self._played) / rate), 60)
        pace = f"{rate:,.0f} games/s, {minutes}:{seconds:02} left"
        self._progress.update(self._task, advance=games, pace=pace)

    def say(self, news: str) -> None:
        self._progress.console.print(Text(news), soft_wrap=True)


@contextmanager
def watched(options: Options) -> Iterator[Options]:
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[pace]}"),
    )
    progress = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    if sys.stderr.isatty():
        progress.start()
    try:
        yield {**options, "watcher": _Bar(progress)}
    finally:
        if sys.stderr.isatty():
            progress.stop()

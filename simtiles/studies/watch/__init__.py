"""Staying with a designer: each save is played, told, and brought into the report."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.play.pool import Pool
from simtiles.play.workers import Errand
from simtiles.runner.options import Options, named_metrics, open_pool, prepare
from simtiles.runner.runner import Runner
from simtiles.scenario.files import noting_reads
from simtiles.scenario.levels import level_paths
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, source_of
from simtiles.sheets.sheet import file_and_tab
from simtiles.store.files import PathLike
from simtiles.studies.watch.saves import Saves
from simtiles.studies.watch.tracker import Change, Tracker

_WAIT_SECONDS = 0.1


@dataclass(frozen=True)
class News:
    kind: str  # "watching", "change", "error" or "report"
    text: str = ""
    change: Change | None = None

    def figures(self) -> Json:
        return {
            "kind": self.kind,
            "text": self.text,
            **(self.change.figures if self.change else {}),
        }

    def lines(self) -> Iterator[str]:
        yield {"error": "error: ", "report": "Report: "}.get(self.kind, "") + self.text
        for concern in self.change.concerns if self.change else ():
            yield f"  Look: {concern}."


def watch(
    scenario: PathLike,
    *,
    targets: PathLike | None = None,
    stop: threading.Event | None = None,
    **options: Unpack[Options],
) -> Iterator[News]:
    """Yields news of each save to the scenario's files, until `stop` is set or the loop is left.

    An edited level is played on ever more games. Then the run folder is brought up to date.
    """
    if not isinstance(scenario, str | os.PathLike):
        raise InputError("watch needs a scenario's file, since that is what it watches")
    loaded, stop = prepare(scenario, options), stop or threading.Event()
    with Runner(loaded, options, "watch") as runner:  # which refuses a folder that will not do
        options = {**options, "out": runner.folder.path}
    with (
        open_pool({**options, "watcher": None}, loaded) as pool,
        Errand() as reporting,
    ):
        saves = Saves(_finder(loaded, targets, pool))
        tracker = Tracker(loaded, pool, named_metrics(loaded, options.get("metrics")))
        tracker.warm_up()
        yield News("watching", f"Watching {scenario}. Save a level to see what changed.")
        is_stale, complaint, attempted = True, "", set[Path]()
        while not stop.is_set():
            paths = saves.take(0 if is_stale else _WAIT_SECONDS)
            try:
                if paths:
                    # A file that was broken may be any of them, so then all are read again.
                    with noting_reads() as attempted:
                        alone = None if complaint else _levels_alone(loaded, paths)
                        now = alone or prepare(scenario, options)
                    if not alone and any(setup.plugins for setup in now.setups):
                        tracker.take_in_plugins(now)
                    if complaint:
                        yield News("watching", "It loads again.")
                    complaint, loaded = "", _with_levels(loaded, now) if alone else now
                    saves.find = _finder(loaded, targets, pool)
                    tracker.update(now, is_whole=not alone)
                    is_stale = True
                    reporting.cancel()
                if not complaint:
                    for change in tracker.changes(lambda: saves.are_waiting or stop.is_set()):
                        yield News("change", change.words, change)
            except (InputError, RunError) as error:
                saves.find = _finder(loaded, targets, pool, attempted)
                if complaint != (complaint := str(error)):
                    yield News("error", complaint)
            if is_stale and not saves.are_waiting:
                is_stale = False
                if not complaint:
                    reporting.start(_run, scenario, targets, {**options, "watcher": None})
            if (answer := reporting.answer()) is not None:
                yield answer


def _run(scenario: PathLike, targets: PathLike | None, options: Options) -> News:
    try:
        with Runner(loaded := prepare(scenario, options), options) as runner:
            runner.play(loaded, targets=targets)
            path = runner.finish().path
    except (InputError, RunError) as error:
        return News("error", str(error))
    return News("report", str(path / "report.html" if options.get("report", True) else path))


def _levels_alone(scenario: Scenario, paths: set[Path]) -> Scenario | None:
    """If only levels' own files were saved, those levels: a big pack takes seconds to read."""
    source = source_of(scenario)
    played = {name: source.levels[name] for name in scenario.names("level")}
    if not paths <= {level.file for level in played.values() if level.origin}:
        return None
    reader = source.level_reader()
    levels = {name: level for path in paths if path.exists() for name, level in reader.read(path)}
    if levels.keys() != {name for name, level in played.items() if level.file in paths}:
        return None
    only = {**source.only, "level": ()}
    return build(replace(source, levels=levels, only=only, checks=(), skip_bad_levels=False))


def _with_levels(scenario: Scenario, saved: Scenario) -> Scenario:
    source = source_of(scenario)
    levels = {**source.levels, **source_of(saved).levels}
    return replace(scenario, source=replace(source, levels=levels))


def _finder(
    scenario: Scenario, targets: PathLike | None, pool: Pool, more: Iterable[Path] = ()
) -> Callable[[], set[Path]]:
    """What to listen to at any moment. New levels appear, and plugins read more as they play."""
    source = source_of(scenario)
    sheets = (file_and_tab(Path(sheet))[0] for sheet in (targets, source.targets) if sheet)
    read, pattern = {*source.files, *sheets, *more}, source.top.levels
    folder = Path(source.file or "").parent
    return lambda: {*read, *pool.evidence.paths, *(level_paths(pattern, folder) if pattern else ())}

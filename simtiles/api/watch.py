"""Staying with a designer: each save is played, told, and brought into the report."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from simtiles.api.options import Options, open_pool, out_folder, prepare
from simtiles.core.errors import InputError, RunError
from simtiles.design.saves import Saves
from simtiles.design.watching import Change, Tracker
from simtiles.play.workers import Errand
from simtiles.scenario.levels import read_level_file
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario
from simtiles.scenario.source import source_of
from simtiles.store.destinations import PathLike

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class News:
    kind: str  # "watching", "change", "error" or "report"
    text: str = ""
    change: Change | None = None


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
    folder = out_folder(loaded, options, "watch")
    options = {**options, "out": folder}
    with (
        open_pool({**options, "watcher": None}) as pool,
        Saves(_folders(loaded, targets), folder) as saves,
        Errand() as reporting,
    ):
        tracker = Tracker(loaded, pool)
        tracker.warm_up()
        yield News("watching", f"Watching {scenario}. Save a level to see what changed.")
        is_stale, complaint = True, ""
        while not stop.is_set():
            if paths := saves.take(0 if is_stale else _POLL_SECONDS):
                try:
                    # A file that was broken may be any of them, so then all are read again.
                    alone = None if complaint else _levels_alone(loaded, paths)
                    now = alone or prepare(scenario, options)
                except InputError as error:
                    if complaint != (complaint := str(error)):
                        yield News("error", complaint)
                    continue
                if complaint:
                    yield News("watching", "It loads again.")
                complaint, loaded = "", _with_levels(loaded, now) if alone else now
                saves.watch(_folders(loaded, targets))
                if tracker.update(now, is_whole=not alone) or _are_inputs(paths, loaded, targets):
                    is_stale = True
                    reporting.cancel()
            for change in tracker.changes(lambda: saves.are_waiting or stop.is_set()):
                yield News("change", change=change)
            if is_stale and not saves.are_waiting:
                is_stale = False
                if not complaint:
                    reporting.start(_run, scenario, targets, {**options, "watcher": None})
            if (answer := reporting.answer()) is not None:
                yield answer


def _run(scenario: PathLike, targets: PathLike | None, options: Options) -> News:
    from simtiles.api.run import run

    try:
        path = run(scenario, targets=targets, **options).path
    except (InputError, RunError) as error:
        return News("error", str(error))
    return News("report", str(path / "report.html" if options.get("report", True) else path))


def _levels_alone(scenario: Scenario, paths: set[Path]) -> Scenario | None:
    """If only levels' own files were saved, those levels: a big pack takes seconds to read."""
    source = source_of(scenario)
    played = (source.levels[name] for name in scenario.names("level"))
    files = {level.toml.resolve(): level.toml for level in played if level.toml}
    saved = [path for path in paths if path.exists()]  # editors leave and remove scratch files
    if not saved or not files.keys() >= set(saved) or files.keys() & (paths - set(saved)):
        return None
    levels = {
        k: v for path in saved for k, v in read_level_file(files[path], scenario.game).items()
    }
    only = {**source.only, "level": ()}
    return build(replace(source, levels=levels, only=only, checks=(), skip_bad_levels=False))


def _with_levels(scenario: Scenario, saved: Scenario) -> Scenario:
    source = source_of(scenario)
    levels = {**source.levels, **source_of(saved).levels}
    return replace(scenario, source=replace(source, levels=levels))


def _inputs(scenario: Scenario, targets: PathLike | None) -> list[Path]:
    source = source_of(scenario)
    named = (source.beside(name) for name in (source.top.targets, source.top.players) if name)
    files = [scenario.file, targets, *named, *source.plugin_files]
    return [
        Path(file) for file in (*files, *(each.file for each in source.levels.values())) if file
    ]


def _are_inputs(paths: set[Path], scenario: Scenario, targets: PathLike | None) -> bool:
    is_gone = any(not path.exists() and path.suffix == ".toml" for path in paths)
    return is_gone or any(path.resolve() in paths for path in _inputs(scenario, targets))


def _folders(scenario: Scenario, targets: PathLike | None) -> set[Path]:
    parents = {path.parent for path in _inputs(scenario, targets)}
    return {folder.resolve() for folder in parents if folder.is_dir()}

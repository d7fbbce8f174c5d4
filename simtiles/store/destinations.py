"""Refusing a file that cannot or should not be written, before any time is spent on it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from simtiles.core.errors import InputError
from simtiles.scenario.model import Scenario
from simtiles.store.files import is_held_open, is_read_only
from simtiles.store.folder import is_ours

PathLike: TypeAlias = str | os.PathLike[str]


def check_destinations(
    wanted: Mapping[str, PathLike | None],
    scenario: Scenario | None,
    run_folder: Path | None = None,
    *inputs: PathLike | None,
) -> None:
    """`wanted` gives each flag's file. None may be an input, a run's own file, or another's."""
    read = [*inputs]
    if scenario:
        levels = scenario.source.levels.values() if scenario.source else ()
        read += [scenario.file, *(level.file for level in levels)]
    taken: dict[str, str] = {}
    for flag, name in wanted.items():
        if name is None:
            continue
        path, where = Path(name), f"{flag} {name}"
        _check_writable(path, where)
        if os.path.isfile(path) and _is_input(path, read):
            raise InputError(f"{where}: that would overwrite an input file; choose another name")
        if is_ours(path, run_folder):
            raise InputError(f"{where}: a run keeps its own results there; choose another name")
        # Letter case may not tell two files apart. /dev/stdout can take both.
        other = taken.setdefault(os.path.realpath(path).lower(), flag)
        if other != flag and (os.path.isfile(path) or not os.path.exists(path)):
            raise InputError(f"{where}: {other} writes this file too; choose another name")


def _check_writable(path: Path, where: str) -> None:
    if os.path.isdir(path):
        raise InputError(f"{where}: this is a folder; give a file's name")
    if os.path.isfile(path) and is_held_open(path):
        raise InputError(
            f"{where}: it is open in another program; close it, or choose another name"
        )
    if os.path.isfile(path) and is_read_only(path):
        raise InputError(f"{where}: it is read-only; make it writable, or choose another name")
    if not os.path.exists(path):
        folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{where}: cannot write in {folder}; choose another path")


def _is_input(path: Path, read: list[PathLike | None]) -> bool:
    if path.suffix.lower() in (".toml", ".py", ".csv"):
        return True
    return any(name and os.path.exists(name) and path.samefile(name) for name in read)

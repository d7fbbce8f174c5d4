"""A run folder, opened once: what it holds, its lock, and the run that is written into it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self, TypeGuard

from filelock import FileLock, Timeout

from simtiles.core.errors import InputError
from simtiles.core.version import build_name
from simtiles.scenario.files import is_litter
from simtiles.store.files import TEMPORARY, PathLike, writing
from simtiles.store.layout import HELD, LOCK, NEXT, held_open, move_up, remove_results
from simtiles.store.manifest import (
    NAME,
    Manifest,
    damaged_manifest,
    fault_of,
    is_sealed,
    read_manifest,
    write_draft,
    write_manifest,
)
from simtiles.store.migrations import migrated_manifest, needs_seal
from simtiles.store.parts import FOLDER, Part, checksum_of_parts, find_parts
from simtiles.store.run import Run
from simtiles.store.shelf import SHELF, Keeping, shelve, shelved_parts, tidy_shelf
from simtiles.store.tables import TABLES


class RunFolder:
    """One that is opened by `locked` or `claimed` is ours alone, so what was read stays true."""

    def __init__(self, path: Path) -> None:
        self.path, self._own_tables = path, list[str]()
        self._read()

    def _read(self) -> None:
        """Either may be unfinished, damaged or of an earlier format."""
        self._stored, self._next = read_manifest(self.path), read_manifest(self.path / NEXT)

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator[Self]:
        """It finishes a replacement that a crash cut short. A new folder goes if it stays empty."""
        made, lock = [each for each in (path, *path.parents) if not each.exists()], _lock(path)
        try:
            folder = cls(path)
            if _is_finished(folder._next):
                folder._move_up()
                folder._read()
            yield folder
        finally:
            lock.release()
            with suppress(OSError):
                if set(os.listdir(path)) <= {LOCK}:
                    (path / LOCK).unlink(missing_ok=True)
                    for each in made:
                        each.rmdir()

    @classmethod
    @contextmanager
    def claimed(cls, path: Path, command: str = "") -> Iterator[Self]:
        """For a new run. Raises InputError if that would lose anything but an earlier run.

        A command may write a table of its own name, beside those that `tables.py` lists.
        """
        used = _used_names(path)
        # No lock is left in a folder that is not ours.
        if used and not (path / LOCK).exists() and cls(path)._holds_no_run:
            raise _not_a_run(path, used)
        if held := held_open(path):
            raise InputError(f"{held} {HELD}; close it, or choose another --out")
        with cls.locked(path) as folder:
            if used and folder._holds_no_run:
                raise _not_a_run(path, used)
            folder._own_tables = [command] if command else []
            for name in folder._strays():
                raise InputError(
                    f"{path / name}: no run wrote this file, and one may need its name; "
                    "rename or move it"
                )
            yield folder

    @property
    def _holds_no_run(self) -> bool:
        return not (self._stored or self._next)

    def _strays(self) -> list[str]:
        """A user's files that have the names of tables."""
        if not (self._stored and _is_finished(self._stored) and "tables" in self._stored):
            return []
        names = {*TABLES, *self._own_tables} - {"summary", *_tables_of(self._stored)}
        return [f"{name}.csv" for name in sorted(names) if (self.path / f"{name}.csv").exists()]

    @cached_property
    def manifest(self) -> Manifest:
        """That of its finished run, in today's format."""
        path, stored = self.path, self._stored
        if stored is None and (path / NAME).exists() and (path / FOLDER).exists():
            raise damaged_manifest(path, "it cannot be read")
        if stored is None:
            raise InputError(
                f"{path}: not a run folder (it has no readable {NAME}); check the path"
            )
        if stored.get("complete") is False:
            raise InputError(f"{path}: this run is unfinished; run its command again to resume it")
        is_sound = not needs_seal(stored) or is_sealed(stored)
        with suppress(KeyError, TypeError, AttributeError, ValueError):  # which is named below
            stored = migrated_manifest(stored, path)
        if fault := fault_of(stored) or ("" if is_sound else "its checksum is wrong"):
            raise damaged_manifest(path, fault)
        return stored

    def run(self) -> Run:
        if not self.manifest["scenario"]["setups"]:
            raise InputError(
                f"{self.path}: this check played no games, since its baseline answered for all of "
                "them; repeat it with --fresh"
            )
        return Run(self.path, self.manifest)

    @property
    def is_of_another_build(self) -> bool:
        return self._stored is not None and self._stored.get("build") != build_name()

    @cached_property
    def _finished_parts(self) -> list[Part]:
        """None, unless the manifest vouches for them and this very simtiles played them."""
        stored = self._stored if _is_finished(self._stored) else None
        is_usable = stored and not self.is_of_another_build and is_sealed(stored)
        return find_parts(self.path) if is_usable else []

    def earlier_parts(self) -> list[Part]:
        """Those of its finished run, and of the runs before that."""
        return self._finished_parts + shelved_parts(self.path)

    def other_scenario(self, file: str | None) -> str | None:
        """The name of the scenario whose run it holds, unless that is this file's."""
        manifest = self._stored or self._next
        try:
            theirs = manifest["scenario"]["file"] if manifest else file
            if manifest and theirs and file:
                origin = self.path / (manifest.get("origin") or os.path.abspath(theirs))
                return None if origin.exists() and origin.samefile(file) else theirs
        except (KeyError, TypeError, ValueError, OSError):  # damaged, so nothing there can be lost
            return None
        return None if theirs == file else theirs or "a scenario from Python"

    def begin(self, manifest: Manifest) -> Path:
        """Gives where to write. Any parts there are those of an interrupted run."""
        place, before = self.path, self._stored
        if _is_finished(before):
            place, before = self.path / NEXT, self._next
        # A run that plays everything again resumes only one that did so too.
        resumes = before is not None and (before.get("fresh") or not manifest["fresh"])
        with writing(self.path):
            shelve(self.path, () if resumes else find_parts(place))
            remove_results(place, _tables_of(before), games=not resumes)
        write_draft(place, manifest | {"tables": dict.fromkeys(self._own_tables)})
        return place

    def publish(self, place: Path, manifest: Manifest, keeping: Keeping) -> Manifest:
        """Make the run that was begun the folder's own. Gives its manifest as it is stored."""
        parts = find_parts(place)
        used = {part.stretch for part in parts}
        with writing(self.path):
            shelve(self.path, (part for part in self._finished_parts if part.stretch not in used))
        manifest["complete"], manifest["parts"] = True, checksum_of_parts(parts)
        stored = write_manifest(place, manifest)
        if place != self.path:
            self._move_up()
        with writing(self.path):
            tidy_shelf(self.path, parts, keeping)
        return stored

    def _move_up(self) -> None:
        with writing(self.path):
            move_up(self.path, _tables_of(self._stored))


def _is_finished(manifest: Manifest | None) -> bool:
    return manifest is not None and bool(manifest.get("complete"))


def _tables_of(manifest: Manifest | None) -> list[str]:
    tables = manifest.get("tables") if manifest else None
    return list(tables) if isinstance(tables, dict) else []


def _lock(folder: Path) -> FileLock:
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder}: another simtiles is writing here; wait for it, or choose another --out"
        ) from None
    except OSError as error:
        raise InputError(
            f"{folder}: cannot write here ({error.strerror}); choose another --out"
        ) from None
    return lock


def _used_names(folder: Path) -> set[str]:
    try:
        names = os.listdir(folder) if folder.exists() else []
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(
            f"{folder}: cannot use this folder ({reason}); choose another --out"
        ) from None
    return {name for name in names if not (is_litter(name) or name.endswith(TEMPORARY))} - {
        LOCK,
        SHELF,
    }


def _not_a_run(folder: Path, names: set[str]) -> InputError:
    if {NAME, FOLDER} <= names:
        return InputError(
            f"{folder}: its {NAME} is damaged; delete it all, or choose another --out"
        )
    return InputError(
        f"{folder}: this folder is not empty and is not a simtiles run; choose another --out"
    )


def is_run(path: object) -> TypeGuard[PathLike | Run]:
    """Whether an argument that takes a scenario or a run names a run."""
    if isinstance(path, str | os.PathLike):
        return os.path.isdir(path) or Path(path).name == NAME
    return isinstance(path, Run)


def folder_of(path: PathLike) -> Path:
    return Path(path).parent if Path(path).name == NAME else Path(path)


def open_run(path: PathLike | Run) -> Run:
    """Open a finished run folder."""
    if isinstance(path, Run):
        return path
    folder = RunFolder(folder_of(path))
    if not _is_finished(folder._next):
        return folder.run()
    with RunFolder.locked(folder.path) as settled:
        return settled.run()

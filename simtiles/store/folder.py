"""Claiming a run folder, resuming what it holds, and replacing a finished run safely.

A run is written in place, unless a finished one is there: then it grows in `.next/` and is moved
up once complete. Each step of the move can be done again, so a crash during it loses nothing.
"""

import os
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from simtiles.core.errors import InputError, RunError
from simtiles.core.version import build_name
from simtiles.scenario.files import is_litter
from simtiles.store import manifest as manifests
from simtiles.store.files import TEMPORARY, is_held_open, writing
from simtiles.store.keepsakes import LIST
from simtiles.store.parts import FOLDER, Part, checksum_of_parts, find_parts
from simtiles.store.shelf import SHELF, Keeping, shelve, shelved_parts, tidy_shelf

_NEXT, _LOCK = ".next", ".lock"
_HELD = "is open in another program, such as Excel"
_TABLES = (
    *("summary", "distributions", "curves", "heat", "levels", "players"),
    *("compare", "difficulty", "skill", "sweep", "tune", "episode"),
    *("suggestions", "generated", "journey", "journey_days", "deals", "luck"),
)
CHARTS = "charts"
CHANGES, SUGGESTIONS, DRAFTS = "changes.csv", "suggestions", "drafts"  # these outlive their run
# All that a run writes, and the next one replaces. Anything else in its folder stays.
_OURS = (
    FOLDER,
    CHARTS,
    *(f"{table}.csv" for table in _TABLES),
    "report.html",
    "report.md",
    manifests.NAME,  # last, so that it never vouches for files that are not there yet
)


def is_ours(path: Path, coming: Path | None) -> bool:
    """Whether a run writes this path: one that is there already, or one `coming` to a folder."""
    path = Path(os.path.realpath(path))
    coming = coming and Path(os.path.realpath(coming))
    if coming and coming.is_relative_to(path):
        return True
    for inner in (path, *path.parents):
        is_run = inner.parent == coming or os.path.isfile(inner.parent / manifests.NAME)
        if is_run and inner.name.lower() in (
            *_OURS,
            CHANGES,
            SUGGESTIONS,
            DRAFTS,
            LIST,
            _NEXT,
            _LOCK,
            SHELF,
        ):
            return True
    return False


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / _LOCK, timeout=0)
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
    try:
        yield
    finally:
        lock.release()


def _held_open(folder: Path) -> Path | None:
    paths = [*(folder / name for name in _OURS), *charts_in(folder)]
    return next(filter(is_held_open, paths), None)


def check_claimable(folder: Path) -> None:
    try:
        if not folder.exists():
            return
        names = {entry.name for entry in folder.iterdir() if not is_litter(entry.name)}
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(
            f"{folder}: cannot use this folder ({reason}); choose another --out"
        ) from None
    if held := _held_open(folder):
        raise InputError(f"{held} {_HELD}; close it, or choose another --out")
    if _LOCK in names:
        with locked(folder):
            pass
    used = {name for name in names - {_LOCK, SHELF} if not name.endswith(TEMPORARY)}
    if used and not (manifests.read_manifest(folder) or manifests.read_manifest(folder / _NEXT)):
        if {manifests.NAME, FOLDER} <= used:
            raise InputError(
                f"{folder}: its {manifests.NAME} is damaged; delete it all, or choose another --out"
            )
        raise InputError(
            f"{folder}: this folder is not empty and is not a simtiles run; choose another --out"
        )
    manifest = manifests.read_manifest(folder)
    if manifest and manifest.get("complete") and not _is_finished(folder / _NEXT):
        listed = {"summary", *manifest.get("tables", _TABLES)}
        for name in sorted(used & {f"{table}.csv" for table in _TABLES if table not in listed}):
            raise InputError(
                f"{folder / name}: no run wrote this file, and one may need its name; "
                "rename or move it"
            )


def charts_in(folder: Path) -> list[Path]:
    """Those that the report in a folder drew, which it holds too."""
    try:
        page = (folder / "report.html").read_bytes()
        pictures = {path: path.read_bytes() for path in (folder / CHARTS).glob("*.png")}
    except OSError:
        return []
    return [path for path, picture in pictures.items() if b64encode(picture) in page]


def earlier_parts(folder: Path) -> list[Part]:
    """Those of the finished run in a folder, and of the runs before it."""
    return _finished_parts(folder) + shelved_parts(folder)


def _finished_parts(folder: Path) -> list[Part]:
    """None, unless the manifest vouches for them and this very simtiles played them."""
    manifest = manifests.read_manifest(folder)
    usable = manifest and manifest.get("complete") and manifest.get("build") == build_name()
    return find_parts(folder) if manifest and usable and manifests.is_sealed(manifest) else []


def is_of_another_build(folder: Path) -> bool:
    manifest = manifests.read_manifest(folder)
    return manifest is not None and manifest.get("build") != build_name()


def path_from(folder: Path, path: str | os.PathLike[str]) -> str:
    """A way to the file that still holds when the whole project has moved."""
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    except ValueError:  # on another drive
        return os.path.realpath(path)


def other_scenario_in(folder: Path, file: str | None) -> str | None:
    """The name of the scenario whose run the folder holds, unless it is this file's."""
    manifest = manifests.read_manifest(folder) or manifests.read_manifest(folder / _NEXT)
    try:
        theirs = manifest["scenario"]["file"] if manifest else file
        if manifest and theirs and file:
            # Earlier formats have the path only as it was typed.
            origin = folder / (manifest.get("origin") or os.path.abspath(theirs))
            return None if origin.exists() and origin.samefile(file) else theirs
    except (KeyError, TypeError, ValueError, OSError):  # damaged, so nothing there can be lost
        return None
    return None if theirs == file else theirs or "a scenario from Python"


@contextmanager
def claim(folder: Path, manifest: manifests.Manifest, keeping: Keeping) -> Iterator[Path]:
    """Gives where to write. On a clean exit, `manifest` is published.

    Any parts already there are those of an interrupted run, and say themselves whose they are.
    """
    check_claimable(folder)
    with locked(folder):
        with writing(folder):
            _move_up(folder)
            place = folder / _NEXT if _is_finished(folder) else folder
            before = manifests.read_manifest(place)
            # A run that plays everything again resumes only one that did so too.
            resumes = before is not None and (before.get("fresh") or not manifest["fresh"])
            shelve(folder, () if resumes else find_parts(place))
            _remove(place, _OURS[1:-1] if resumes else _OURS[:-1])
        manifests.write_draft(place, manifest)
        yield place
        parts = find_parts(place)
        used = {part.stretch for part in parts}
        with writing(folder):
            shelve(folder, (part for part in _finished_parts(folder) if part.stretch not in used))
        manifest["complete"], manifest["parts"] = True, checksum_of_parts(parts)
        manifests.write_manifest(place, manifest)
        with writing(folder):
            _move_up(folder)
            tidy_shelf(folder, parts, keeping)


def _is_finished(folder: Path) -> bool:
    manifest = manifests.read_manifest(folder)
    return manifest is not None and bool(manifest.get("complete"))


def settle(folder: Path) -> None:
    """Finish a replacement that a crash cut short."""
    if _is_finished(folder / _NEXT):
        with locked(folder), writing(folder):
            _move_up(folder)


def _move_up(folder: Path) -> None:
    draft = folder / _NEXT
    if not _is_finished(draft):
        return
    if held := _held_open(folder):  # opened since the run began
        raise RunError(f"{held} {_HELD}; close it, and run the command again. No game is lost")
    if (folder / manifests.NAME).exists():
        _remove(folder, _OURS)
    for name in _OURS:
        if (draft / name).is_dir() and (folder / name).is_dir():  # which holds a user's files
            for path in (draft / name).iterdir():
                path.replace(folder / name / path.name)
        elif (draft / name).exists():
            (draft / name).rename(folder / name)
    shutil.rmtree(draft)


def _remove(folder: Path, names: tuple[str, ...]) -> None:
    inside = {CHARTS: charts_in(folder), FOLDER: [part.path for part in find_parts(folder)]}
    for name in names:
        for path in inside.get(name, [folder / name]):
            path.unlink(missing_ok=True)
        if name in inside:
            with suppress(OSError):
                (folder / name).rmdir()

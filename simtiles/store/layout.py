"""Which files in a folder are a run's, and how one run's take the place of another's.

A run is written in place, unless a finished one is there: then it grows in `.next/` and is moved
up once complete. Each step of the move can be done again, so a crash during it loses nothing.
"""

import os
import shutil
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from simtiles.core.errors import RunError
from simtiles.scenario.files import is_litter
from simtiles.store.files import is_held_open
from simtiles.store.keepsakes import LIST
from simtiles.store.manifest import NAME
from simtiles.store.parts import FOLDER, find_parts
from simtiles.store.shelf import SHELF
from simtiles.store.tables import TABLES

NEXT, LOCK = ".next", ".lock"
HELD = "is open in another program, such as Excel"
CHARTS = "charts"
CHANGES, SUGGESTIONS, DRAFTS = "changes.csv", "suggestions", "drafts"  # these outlive their run
# What a run writes, and the next one replaces, beside its games and its manifest.
_RESULTS = (CHARTS, *(f"{table}.csv" for table in TABLES), "report.html", "report.md")
_OURS = (FOLDER, *_RESULTS, NAME, CHANGES, SUGGESTIONS, DRAFTS, LIST, NEXT, LOCK, SHELF)


def is_ours(path: Path, coming: Path | None) -> bool:
    """Whether a run writes this path: one that is there already, or one `coming` to a folder."""
    path = Path(os.path.realpath(path))
    coming = coming and Path(os.path.realpath(coming))
    if coming and coming.is_relative_to(path):
        return True
    return any(
        inner.name.lower() in _OURS
        and (inner.parent == coming or os.path.isfile(inner.parent / NAME))
        for inner in (path, *path.parents)
    )


def charts_in(folder: Path) -> list[Path]:
    """Those that the report in a folder drew, which it holds too."""
    try:
        page = (folder / "report.html").read_bytes()
        pictures = {path: path.read_bytes() for path in (folder / CHARTS).glob("*.png")}
    except OSError:
        return []
    return [path for path, picture in pictures.items() if b64encode(picture) in page]


def held_open(folder: Path) -> Path | None:
    paths = [*(folder / name for name in (FOLDER, *_RESULTS, NAME)), *charts_in(folder)]
    return next(filter(is_held_open, paths), None)


def remove_results(folder: Path, tables: Iterable[str], games: bool) -> None:
    """All of a run but its manifest. `tables` are those that it lists. A user's files stay."""
    paths = [*charts_in(folder), *(part.path for part in find_parts(folder) if games)]
    listed = (f"{table}.csv" for table in tables if table.isidentifier())
    for path in (*paths, *(folder / name for name in (*_RESULTS[1:], *listed))):
        path.unlink(missing_ok=True)
    for name in (CHARTS, FOLDER):
        with suppress(OSError):
            (folder / name).rmdir()


def move_up(folder: Path, tables: Iterable[str]) -> None:
    """Put the finished run in `.next/` in place of the one that has these tables."""
    draft = folder / NEXT
    if held := held_open(folder):  # opened since the run began
        raise RunError(f"{held} {HELD}; close it, and run the command again. No game is lost")
    moving = [path for path in draft.iterdir() if not is_litter(path.name)]
    replaced = {FOLDER, NAME, *_RESULTS, *(f"{table}.csv" for table in tables)}
    for path in (folder / path.name for path in moving if path.name not in replaced):
        if path.exists():
            raise RunError(f"{path}: no run wrote this file; move it, and run the command again")
    if (folder / NAME).exists():
        remove_results(folder, tables, games=True)
        (folder / NAME).unlink()
    # The manifest goes last, so that it never vouches for files that are not there yet.
    for path in sorted(moving, key=lambda path: path.name == NAME):
        target = folder / path.name
        if target.is_dir():  # which holds a user's files
            for inner in path.iterdir():
                inner.replace(target / inner.name)
        else:
            path.rename(target)
    shutil.rmtree(draft)

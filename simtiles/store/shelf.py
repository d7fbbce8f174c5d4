"""Games that a folder's present run has no use for, kept so that a later run need not play them.

The latest games of each setup as its scenario writes it always stay. Others, such as those of a
`--set` or of a level before an edit, stay within the bounds below, the newest first.
"""

import hashlib
import json
import os
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simtiles.core.errors import RunError
from simtiles.store.files import checksum, write_file
from simtiles.store.parts import FOLDER, Part, find_parts

SHELF = ".kept"
MOST_BYTES, MOST_PARTS, MOST_DAYS = 500_000_000, 20_000, 30
_OWN, _SEARCHES = "own.json", "searches"


def shelved_parts(folder: Path) -> list[Part]:
    return find_parts(folder / SHELF)


def shelve(folder: Path, parts: Iterable[Part]) -> None:
    for part in parts:
        path = part.placed(folder / SHELF, 0).path
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(RunError):  # it was damaged, and its games will be played again
            part.link(path)
            os.utime(path)


@dataclass(frozen=True)
class Keeping:
    """What a run tells the shelf, by fingerprints."""

    own: Mapping[str, str] = field(default_factory=dict)  # setups as they are written, by name
    is_whole: bool = False  # those are all of the scenario's
    outdated: Collection[str] = ()  # whose earlier games may be wrong by now


def tidy_shelf(folder: Path, used: Iterable[Part], keeping: Keeping) -> None:
    listing, before = folder / SHELF / _OWN, {}
    with suppress(OSError, ValueError, TypeError):
        before = dict(json.loads(listing.read_bytes()))
    if (own := dict(keeping.own) if keeping.is_whole else {**before, **keeping.own}) != before:
        write_file(listing, json.dumps(own))
    held, staying = {part.stretch for part in used}, set(own.values())
    statuses = {part: part.path.stat() for part in shelved_parts(folder)}
    size, count, oldest = 0, 0, time.time() - MOST_DAYS * 86_400
    for part in sorted(statuses, key=lambda part: -statuses[part].st_mtime):
        is_wanted = part.stretch not in held and part.fingerprint not in keeping.outdated
        held.add(part.stretch)
        if is_wanted and part.fingerprint not in staying:
            size, count = size + statuses[part].st_size, count + 1
            is_wanted = size <= MOST_BYTES and count <= MOST_PARTS
            is_wanted &= statuses[part].st_mtime >= oldest
        if not is_wanted:
            part.path.unlink()
    for path in (folder / SHELF / _SEARCHES).glob("*"):
        if path.stat().st_mtime < oldest:
            path.unlink()
    with suppress(OSError):
        (folder / SHELF / FOLDER).rmdir()


class Checkpoints:
    """The finished pieces of a command's search, so that the same command resumes it.

    The report keeps its charts and films here too.
    """

    def __init__(self, folder: Path, fresh: bool) -> None:
        self._folder, self._fresh = folder / SHELF / _SEARCHES, fresh

    def get(self, key: str) -> Any:
        """None unless it is there, and whole. A key holds all that decides its piece."""
        with suppress(OSError, ValueError):
            seal, text = self._path(key).read_text("utf-8").split("\n")
            return json.loads(text) if seal == checksum(text) and not self._fresh else None
        return None

    def put(self, key: str, piece: object) -> None:
        text = json.dumps(piece, default=vars)
        write_file(self._path(key), f"{checksum(text)}\n{text}")

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()[:24]

"""What a plugin was seen to read, and whether all of that is still as it was."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from simtiles.core.errors import RunError

# A read is named KIND:NAME. A path is from the current folder, so that a project can move.
FILE, FOLDER, EXISTS, PACKAGE, VARIABLE = "file", "folder", "exists", "package", "variable"
CHANGED = "changed"  # in place of a state, for a file that was read in two
_ABSENT, NATIVE = "absent", "runs native code"


@dataclass(frozen=True)
class Evidence:
    reads: Mapping[str, str] = field(default_factory=dict)  # each with the state that it had
    unseen: str = ""  # what the plugin does that could read anything, such as "starts a process"

    def __or__(self, other: "Evidence") -> "Evidence":
        """Both. Games that were played on two versions of a file must never be mixed."""
        unseen = max(self.unseen, other.unseen, key=weight_of)
        # One that does more than run native code may itself be what changes a file.
        for read, state in other.reads.items() if unseen in ("", NATIVE) else ():
            kind, _, name = read.partition(":")
            if kind in (FILE, PACKAGE) and (
                state == CHANGED or self.reads.get(read, state) != state
            ):
                raise RunError(
                    f"{name} changed while a plugin that reads it was playing; "
                    "run the command again"
                )
        return Evidence({**other.reads, **self.reads}, unseen)

    @property
    def files(self) -> dict[str, str]:
        named = ((read.partition(":"), state) for read, state in self.reads.items())
        return {name: state for (kind, _, name), state in named if kind == FILE}

    def changed(self) -> list[str]:
        """The reads of files that would now give something else."""
        files = (read for read in self.reads if read.startswith((f"{FILE}:", f"{EXISTS}:")))
        return [read for read in files if state_of(read) != self.reads[read]]

    @property
    def paths(self) -> list[Path]:
        """The files that it read, and those that it looked for in vain."""
        named = ((read.partition(":"), state) for read, state in self.reads.items())
        return [
            Path(name)
            for (kind, _, name), state in named
            if kind == FILE or (kind, state) == (EXISTS, _ABSENT)
        ]


def weight_of(unseen: str) -> int:
    return {"": 0, NATIVE: 1}.get(unseen, 2)


def state_of(read: str) -> str:
    """A hash of what a read would give now."""
    kind, _, name = read.partition(":")
    try:
        if kind == FILE:
            return _hash_of_file(name)
        if kind == FOLDER:
            return hash_of(sorted(os.listdir(name)))
        if kind == PACKAGE:
            return hash_of(map(_hash_of_file, _files_of_package(name)))
        if kind == VARIABLE:
            return hash_of([os.environ[name]])
        return "there" if os.path.exists(name) else _ABSENT
    except (OSError, KeyError, ValueError):
        return _ABSENT


def hash_of(texts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(texts)).encode()).hexdigest()[:16]


def _hash_of_file(path: str | Path) -> str:
    if not os.path.isfile(path):  # a pipe would never end
        return _ABSENT
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _files_of_package(name: str) -> list[Path]:
    if not (spec := find_spec(name)):
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin or "")]
    paths = (path for folder in spec.submodule_search_locations for path in Path(folder).rglob("*"))
    return sorted(path for path in paths if path.is_file() and path.suffix != ".pyc")

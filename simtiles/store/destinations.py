"""The one place that decides whether a flag may write a path. Commands ask before they play."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from simtiles.core.errors import InputError
from simtiles.scenario.model import Scenario
from simtiles.store.files import PathLike, is_held_open, is_read_only, write_file
from simtiles.store.layout import is_ours

_HEAD_BYTES = 1_000_000


@dataclass(frozen=True)
class FileKind:
    """What a flag writes. It replaces only a file of its own kind, or an empty one."""

    words: str
    marks: tuple[bytes, ...] = ()  # patterns that all such files hold, even damaged ones
    of_one_game: bool = False

    def describes(self, head: bytes) -> bool:
        return bool(self.marks) and all(re.search(mark, head) for mark in self.marks)


BASELINE = FileKind("a baseline", (rb'"entries"\s*:', rb'"rules_version"\s*:'), True)
MODEL = FileKind(
    "a model of players", (rb'"held_out_error"\s*:', rb'(?s)\A(?!.*"setups"\s*:)'), True
)
WEIGHTS = FileKind(
    "a bot's weights",
    (rb'"format"\s*:', rb'"weights"\s*:', rb'(?s)\A(?!.*"(rules_version|setups)"\s*:)'),
    True,
)
JUNIT = FileKind(
    "a JUnit report of simtiles", (rb'<testsuites tests="\d+" failures="\d+" errors=',)
)
SUMMARY = FileKind("a summary of checks", (rb"\A## .*\s+Checks: ",))
DEALS = FileKind("an export of deals", (rb'\A\{"level": .*"deal": \d+, "is": ',))
LOGS = FileKind("an export of games", (rb'\A\{"game":\d+,.*"free_of_chance":',))
PNG = FileKind("a PNG picture", (rb"\A\x89PNG",))
GIF = FileKind("a GIF animation", (rb"\AGIF8",))
NEW = FileKind("a new file")
LEVEL = FileKind("a level")  # edited in place: the one kind that may be an input


@dataclass(frozen=True)
class Destination:
    flag: str
    path: Path
    kind: FileKind

    def __str__(self) -> str:
        return f"{self.flag} {self.path}"

    def write(self, content: str | bytes | Iterable[bytes]) -> None:
        """It looks again, since a file may have appeared while games were played."""
        _refuse_other_kind(self, None)
        write_file(self.path, content)


def destination(flag: str, path: PathLike | None, kind: FileKind) -> Destination | None:
    return None if path is None else Destination(flag, Path(path), kind)


def check_destinations(
    wanted: Iterable[Destination | None],
    scenario: Scenario | None = None,
    run_folder: Path | None = None,
    inputs: Mapping[PathLike, FileKind | None] | None = None,
) -> None:
    """`inputs` are what the command reads beyond its scenario, each with any kind that it has."""
    read = {_identity(path): kind for path, kind in _inputs(scenario, inputs or {})}
    taken: dict[str, str] = {}
    for each in filter(None, wanted):
        if os.path.isdir(each.path):
            raise InputError(f"{each}: this is a folder, not a file; choose another name")
        if each.kind != LEVEL and is_ours(each.path, run_folder):
            raise InputError(f"{each}: a run keeps its own results there; choose another name")
        _refuse_unwritable(each)
        if each.kind == LEVEL:
            continue
        if read.get(_identity(each.path), each.kind) != each.kind:
            raise InputError(f"{each}: that would overwrite an input file; choose another name")
        _refuse_other_kind(each, scenario)
        source = scenario and scenario.source
        if each.kind != NEW and source and source.takes_for_a_level(each.path):
            raise InputError(f"{each}: the scenario would read it as a level; choose another name")
        other = taken.setdefault(_identity(each.path), each.flag)
        if other != each.flag and not _is_a_stream(each.path):
            raise InputError(f"{each}: {other} writes this file too; choose another name")


def _inputs(
    scenario: Scenario | None, more: Mapping[PathLike, FileKind | None]
) -> Iterable[tuple[PathLike, FileKind | None]]:
    if scenario and (source := scenario.source):
        yield from ((path, None) for path in source.files)
        yield from ((path, WEIGHTS) for path in source.weights_files)
        yield from [(source.players_file, MODEL)] if source.players_file else ()
    yield from more.items()


def _identity(path: PathLike) -> str:
    """Letter case may not tell two files apart."""
    return os.path.realpath(path).lower()


def _is_a_stream(path: Path) -> bool:
    """Such as /dev/stdout, which loses nothing, even where it leads to a file."""
    is_device = re.match(r"/dev/(std|fd/)", path.as_posix())
    return bool(is_device) or (os.path.exists(path) and not os.path.isfile(path))


def _refuse_unwritable(each: Destination) -> None:
    path = each.path
    remedy = "" if each.kind == LEVEL else ", or choose another name"
    if _is_a_stream(path):
        return
    if os.path.isfile(path) and is_held_open(path):
        raise InputError(f"{each}: it is open in another program; close it{remedy}")
    if os.path.isfile(path) and is_read_only(path):
        raise InputError(f"{each}: it is read-only; make it writable{remedy}")
    # A file is replaced by renaming another, so its folder must take one too.
    parents = Path(os.path.realpath(path)).parents
    folder = next(parent for parent in parents if os.path.exists(parent))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{each}: cannot write in {folder}; make it writable{remedy}")


def _refuse_other_kind(each: Destination, scenario: Scenario | None) -> None:
    if _is_a_stream(each.path) or not os.path.lexists(each.path):
        return
    if each.kind == NEW:
        raise InputError(f"{each}: it is there already; choose another name, or remove it")
    head = b"?"
    with suppress(OSError), each.path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")  # an editor may have saved it as UTF-16
    if os.path.exists(each.path) and head.strip() and not each.kind.describes(head):
        raise InputError(
            f"{each}: it would overwrite a file that is not {each.kind.words}; "
            "choose another name, or remove it"
        )
    named = re.search(rb'"game"\s*:\s*"([^"]*)"', head)
    game = named[1].decode(errors="replace") if named and each.kind.of_one_game else None
    if scenario and game not in (None, json.dumps(scenario.game_name)[1:-1]):
        raise InputError(f"{each}: it is {each.kind.words} of {game!s:.40}; choose another name")

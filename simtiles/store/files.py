"""Writing files whole or not at all, and tables that a spreadsheet can open safely."""

import codecs
import io
import json
import math
import os
import re
import secrets
import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from simtiles.core.cleanup import uninterrupted
from simtiles.core.errors import InputError, RunError

_UNSAFE = re.compile(
    r"""(?i)[\x00-\x1f<>:"/\\|?*]|^[.-]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)"""
)
TEMPORARY = ".simtiles-draft"
# A spreadsheet takes a cell that starts with one of these as a formula. The apostrophe that
# prevents this is listed too, so that reading can undo it.
_FORMULA = r"^([=+\-@\t\r'])"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot write {path}: {error.strerror or error}; "
            "make room, fix the permissions or close any program that has it open, then run the "
            "command again to resume"
        ) from None


def is_held_open(path: Path) -> bool:
    """Windows will not replace a file that Excel has open, nor even rename it to itself."""
    try:
        os.rename(path, path)
    except PermissionError:
        return path.is_file() and os.access(path.parent, os.W_OK)
    except OSError:
        pass
    return False


def write_file(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with writing(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            _write_pieces(path, data)
            return
        with _drafted(path, data) as (draft, target):
            draft.replace(target)


def create_files(texts: Mapping[Path, str]) -> None:
    """All of these files or none, and never over one that has appeared since the command began."""
    with uninterrupted(), ExitStack() as undo:
        for path, text in texts.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    file = path.open("xb")
                except FileExistsError:
                    raise InputError(
                        f"{path} has appeared meanwhile; move it, and run the command again. "
                        "Nothing was written"
                    ) from None
                undo.callback(path.unlink)
                with file:
                    file.write(text.encode())
        undo.pop_all()


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replace all of these files, or none."""
    before, replaced = {path: path.read_bytes() for path in contents}, []
    with uninterrupted(), ExitStack() as drafts:
        moves = {}
        for path, content in contents.items():
            with writing(path):
                moves[path] = drafts.enter_context(_drafted(path, content))
        try:
            for path, (draft, target) in moves.items():
                with writing(path):
                    replaced.append(path)
                    draft.replace(target)
        except BaseException:
            for path in replaced:
                if path.read_bytes() != before[path]:
                    write_file(path, before[path])
            raise


@contextmanager
def _drafted(path: Path, data: bytes | Iterable[bytes]) -> Iterator[tuple[Path, Path]]:
    """Gives a new file with this content and the old one's mode, and the file to replace."""
    target = path.resolve() if path.is_symlink() else path
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}{TEMPORARY}")
    try:
        _write_pieces(draft, data)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        yield draft, target
    finally:
        with suppress(OSError):
            draft.unlink()


def is_read_only(path: Path) -> bool:
    """By its mode too: root may write anything, but version control marks files so for a reason."""
    return not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR)


def _write_pieces(path: Path, data: bytes | Iterable[bytes]) -> None:
    if isinstance(data, bytes):
        path.write_bytes(data)
        return
    with path.open("wb") as file:
        file.writelines(data)


def is_safe_stem(name: str) -> bool:
    """Whether every system takes it as a file's name, and as nothing more."""
    return len(name.encode()) <= 200 and not _UNSAFE.search(name)


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A safe one for each name, unlike all others whatever their letter case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = _UNSAFE.sub("_", name[:48])
        stems[name] = name if is_safe_stem(name) else f"{stem}-{checksum(name)}"
    return stems


def to_json(value: Any, indent: int | None = 2) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    try:
        return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
    except ValueError:  # most values have no such number, and looking for one is slow
        return json.dumps(_finite(value), indent=indent, ensure_ascii=False, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def checksum(content: str | bytes) -> str:
    """Enough to notice an accident; no proof against forgery."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return f"{zlib.crc32(data):08x}"


def table_text(
    table: pl.DataFrame | Iterable[pl.DataFrame], accents: bool = False
) -> Iterator[bytes]:
    """A large table may come in pieces, of which `accents` then tells.

    Excel takes a file for UTF-8 only if it starts with a BOM. Some other readers trip on one, so
    plain ASCII goes without.
    """
    for number, piece in enumerate([table] if isinstance(table, pl.DataFrame) else table):
        buffer = io.BytesIO()
        safe = piece.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
        safe.write_csv(buffer, include_header=number == 0)
        content = buffer.getvalue()
        yield codecs.BOM_UTF8 * (number == 0 and (accents or not content.isascii())) + content


def write_table(
    path: Path, table: pl.DataFrame | Iterable[pl.DataFrame], accents: bool = False
) -> str:
    """Gives the file's checksum."""
    crc = 0

    def lines() -> Iterator[bytes]:
        nonlocal crc
        for content in table_text(table, accents):
            crc = zlib.crc32(content, crc)
            yield content

    write_file(path, lines())
    return f"{crc:08x}"


def damaged_table(path: Path) -> RunError:
    return RunError(
        f"{path} is missing, damaged or edited; `simtiles report` on its folder rebuilds it"
    )


def read_table(path: Path, types: Mapping[str, Any], expected: str | None) -> pl.DataFrame:
    try:
        content = path.read_bytes()
        # git may have changed the line endings.
        if expected not in (None, checksum(content), checksum(content.replace(b"\r\n", b"\n"))):
            raise damaged_table(path)
        table = pl.read_csv(content, schema_overrides=dict(types))
        table.select(*types)
    except (OSError, pl.exceptions.PolarsError):
        raise damaged_table(path) from None
    return table.with_columns(pl.col(pl.String).str.strip_prefix("'"))

"""Writing files whole or not at all, and tables that a spreadsheet can open safely."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from simtiles.core.errors import InputError, RunError

TEMPORARY = ".tmp"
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
            "make room or fix the permissions, then run the command again to resume"
        ) from None


def check_destination(path: Path | None, flag: str, *inputs: object) -> None:
    """Refuse a file that cannot or should not be written, before any time is spent on it."""
    if path is not None and not os.path.exists(path):
        folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{flag} {path}: cannot write in {folder}; choose another path")
    elif path is not None and path.is_dir():
        raise InputError(f"{flag} {path}: this is a folder; give a file's name")
    elif path is not None and _is_input(path, inputs):
        raise InputError(f"{flag} {path}: that would overwrite an input file; choose another name")


def _is_input(path: Path, inputs: tuple[object, ...]) -> bool:
    named = {os.path.realpath(name) for name in inputs if isinstance(name, str | os.PathLike)}
    return path.suffix.lower() in (".toml", ".py", ".csv") or os.path.realpath(path) in named


def write_file(path: Path, content: str | bytes) -> None:
    draft = path.with_name(path.name + TEMPORARY)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode(errors="replace") if isinstance(content, str) else content
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            path.write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            os.replace(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


def to_json(value: Any, indent: int | None = 2) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    return json.dumps(_finite(value), indent=indent, ensure_ascii=False, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_table(path: Path, table: pl.DataFrame) -> None:
    write_file(path, table.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1")).write_csv())


def read_table(path: Path, types: Mapping[str, Any]) -> pl.DataFrame:
    try:
        table = pl.read_csv(path.read_bytes(), schema_overrides=dict(types))
        table.select(*types)
    except (OSError, pl.exceptions.PolarsError):
        raise RunError(
            f"{path} is missing or damaged; `simtiles report` on its folder rebuilds it"
        ) from None
    return table.with_columns(pl.col(pl.String).str.strip_prefix("'"))

"""The contents of level files once some rules change. No other byte moves."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.text import split_rows
from simtiles.documents.document import read_document
from simtiles.scenario import toml_edits
from simtiles.scenario.files import decode, encode, read_bytes
from simtiles.scenario.level_reader import JSON, MAX_FORMAT_BYTES, KitNumbers
from simtiles.scenario.mapping.level_mapping import LevelMapping
from simtiles.scenario.mapping.paths import FieldPath, find, key_in, with_field
from simtiles.scenario.mapping.rows import RowForm


def with_own_keys(path: Path, values: Mapping[str, Any]) -> bytes:
    """`values` are by dotted key, and None removes one."""
    content = read_bytes(path)
    if path.suffix.lower() != JSON:
        return toml_edits.edited(content, values, str(path))
    document = read_document(decode(content, str(path))[0], JSON)
    fields = document.fields
    for key, value in values.items():
        fields = _with_key(fields, tuple(key.split(".")), value)
    try:
        return encode(document.with_fields(fields), content, str(path))
    except InputError as error:
        raise InputError(f"--write: {path}: {error}. Nothing was changed") from None


def _with_key(table: Any, path: FieldPath, value: Any) -> Any:
    if key_in(table, ".".join(path)):  # a key may hold its dots
        path = (".".join(path),)
    if path[1:]:
        return with_field(table, path[:1], _with_key(find(table, path[:1]) or {}, path[1:], value))
    if value is None:
        return {key: item for key, item in table.items() if key != key_in(table, path[0])}
    if isinstance(value, str) and "\n" in value:
        value = _grid_like(find(table, path), value)
    return with_field(table, path, value)


def _grid_like(old: Any, text: str) -> Any:
    if not old:
        return text.split("\n")
    form, rows = RowForm(None, None), split_rows(text)
    had = form.read(old)
    for row, cells in zip(rows, had, strict=False):
        pairs = zip(row, cells, strict=False)
        row[: len(cells)] = [own if str(own).lower() == new.lower() else new for new, own in pairs]
    kept = form.written(old, rows)
    # Rows of one character for each cell cannot take a longer token.
    return kept if form.read(kept) == rows else text.split("\n")


def with_kit_numbers(
    path: Path, origin: KitNumbers, values: Mapping[str, Any]
) -> dict[Path, bytes] | None:
    """None, unless each of these rules is one number in the level's files."""
    if not all(key in origin.places and type(value) is int for key, value in values.items()):
        return None
    contents: dict[Path, bytes] = {}
    for key in sorted(values, key=origin.places.__getitem__, reverse=True):
        name, span = origin.places[key]
        file = path.parent / name if name else path
        content = contents.get(file) or read_bytes(file, MAX_FORMAT_BYTES)
        text = decode(content, str(file))[0]
        start, end = (_with_own_endings(text, index) for index in span)
        contents[file] = encode(f"{text[:start]}{values[key]}{text[end:]}", content, str(file))
    return contents


def _with_own_endings(text: str, index: int) -> int:
    """A kit's reader saw one character at the end of each line."""
    for found in re.finditer("\r\n", text):
        index += found.start() < index
    return index


def with_mapped_fields(path: Path, mapping: LevelMapping, levels: Mapping[FieldPath, Any]) -> bytes:
    """`levels` are the new fields of each, by its place in the file."""
    content = read_bytes(path, MAX_FORMAT_BYTES)
    document = mapping.document(content, path)
    fields = document.fields
    for place, level in levels.items():
        fields = with_field(fields, place, level)
    return encode(document.with_fields(fields), content, str(path))

"""Changing values in a level's file, and nothing else in it."""

import codecs
import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.items import String

from simtiles.scenario.files import decode
from simtiles.scenario.grid_text import regridded

_ENDING = re.compile(r"\r\n|\r|\n")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def edited(content: bytes, values: Mapping[str, Any], where: str) -> tuple[bytes, str]:
    """The file with these dotted keys set outright, and its new text.

    None removes a key. Comments, key case, the columns of grids, each line's ending and the
    encoding stay as they are.
    """
    text, encoding = decode(content, where)
    lines, endings = _ENDING.split(text), [*_ENDING.findall(text), ""]
    document = tomlkit.parse("\n".join(lines))
    for key, value in values.items():
        if value is None:
            _remove(document, key.split("."))
            continue
        _set(document, key.split("."), value)
        _remove(document, ["add", *key.split(".")])  # or it would be added to the new value
        _remove(document, ["add", key])
    after = document.as_string()
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    if mark and mark != codecs.BOM_UTF8:
        encoding = "utf-16-le" if mark == codecs.BOM_UTF16_LE else "utf-16-be"
    whole = _with_endings(after.split("\n"), lines, endings)
    return mark + whole.encode("utf-8" if mark == codecs.BOM_UTF8 else encoding), after


def _with_endings(lines: list[str], before: list[str], endings: list[str]) -> str:
    """A line that stands where an old one stood ends as that did; a new one, as the first."""
    usual = endings[0] or "\n"
    chosen = [usual] * len(lines)
    for _, start, stop, first, last in SequenceMatcher(None, before, lines, False).get_opcodes():
        for old, new in zip(range(start, stop), range(first, last), strict=False):
            chosen[new] = endings[old] or usual
    return "".join(map(str.__add__, lines, [*chosen[:-1], ""]))


def _set(table: Any, path: list[str], value: Any) -> None:
    for key in path[:-1]:
        table = table.setdefault(_spelled(key, table), tomlkit.inline_table())
    key = _spelled(path[-1], table)
    if isinstance(value, str) and "\n" in value:
        old = table.get(key)
        typed = old.as_string() if isinstance(old, String) else ""
        value = tomlkit.value(regridded(typed, value))
    table[key] = value


def _remove(table: Any, path: list[str]) -> None:
    """With any table that this leaves empty."""
    if not isinstance(table, Mapping) or (key := _spelled(path[0], table)) not in table:
        return
    if path[1:]:
        _remove(table[key], path[1:])
    if not path[1:] or table[key] == {}:
        del table[key]  # type: ignore[attr-defined]


def _spelled(key: str, table: Mapping[str, Any]) -> str:
    return next((name for name in table if name.strip().lower() == key), key)

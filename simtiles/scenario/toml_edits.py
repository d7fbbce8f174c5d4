"""Changing values in a level's file, and nothing else in it."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Any

import tomlkit
from tomlkit.items import String

from simtiles.scenario.files import decode, encode
from simtiles.scenario.grid_text import regridded

_ENDING = re.compile(r"\r\n|\r|\n")
_HEADING = re.compile(r"\s*\[\[?\s*[A-Za-z][^,]*\]\s*(#.*)?")


def edited(content: bytes, values: Mapping[str, Any], where: str) -> bytes:
    """The file with these dotted keys set outright.

    None removes a key. Comments, key case, the columns of grids, each line's ending and the
    encoding stay as they are.
    """
    text = decode(content, where)[0]
    lines, endings = _ENDING.split(text), [*_ENDING.findall(text), ""]
    for key, value in values.items():
        before, lines = lines, _with_value(lines, key.split("."), value)
        endings = _endings_of(lines, before, endings)
    return encode("".join(map(str.__add__, lines, endings)), content, where)


def _with_value(lines: list[str], path: list[str], value: Any) -> list[str]:
    document = tomlkit.parse("\n".join(lines))
    if value is None:
        _remove(document, path)
    elif (
        _spelled(path[0], document) not in document and (end := _end_of_the_top(lines)) is not None
    ):
        # tomlkit would put a new key between a table and the comment above it.
        document, rest = tomlkit.parse("\n".join([*lines[:end], ""])), lines[end:]
        _set(document, path, value)
        return [*document.as_string().removesuffix("\n").split("\n"), *rest]
    else:
        _set(document, path, value)
    return document.as_string().split("\n")


def _end_of_the_top(lines: list[str]) -> int | None:
    """The line after the last value that stands above any [table]; None if there is no table."""
    for number in (n for n, line in enumerate(lines) if _HEADING.fullmatch(line)):
        with suppress(tomllib.TOMLDecodeError):  # it is in a list or a string
            tomllib.loads("\n".join(lines[:number]))
            while number and lines[number - 1].lstrip()[:1] in ("", "#"):
                number -= 1
            tomllib.loads("\n".join(lines[:number]))
            return number
    return None


def _endings_of(lines: list[str], before: list[str], endings: list[str]) -> list[str]:
    """After one change. A line in an old one's place ends as that did; a new one, as the first."""
    usual = endings[0] or "\n"
    same = len(list(takewhile(bool, map(eq, lines[::-1], before[::-1]))))  # lines after it
    changed = [*endings[: len(before) - same], *[usual] * len(lines)][: len(lines) - same]
    chosen = [*changed, *endings[len(before) - same :]]
    return [*(ending or usual for ending in chosen[:-1]), ""]


def _set(table: Any, path: list[str], value: Any) -> None:
    while path[1:] and _spelled(".".join(path), table) not in table:  # a key may hold its dots
        table, path = table.setdefault(_spelled(path[0], table), tomlkit.inline_table()), path[1:]
    key = _spelled(".".join(path), table)
    if isinstance(value, str) and "\n" in value:
        old = table.get(key)
        typed = old.as_string() if isinstance(old, String) else ""
        value = tomlkit.value(regridded(typed, value))
    table[key] = value


def _remove(table: Any, path: list[str]) -> None:
    if not isinstance(table, Mapping) or (key := _spelled(path[0], table)) not in table:
        return
    if path[1:]:
        _remove(table[key], path[1:])
    else:
        del table[key]  # type: ignore[attr-defined]


def _spelled(key: str, table: Mapping[str, Any]) -> str:
    return next((name for name in table if name.strip().lower() == key), key)

"""Finding and changing a field by its path, among plain dicts and lists."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

from simtiles.core.errors import InputError, suggest

FieldPath: TypeAlias = tuple[str, ...]
_NULLS = ("null", "~")  # in YAML, where all values are read as text
_LITERAL = re.compile(r"0|-?[1-9][0-9]{0,17}|true|false|null")
_WHOLE = re.compile(r"\s*([-+]?[0-9]{1,18})(\.0*)?\s*")


@cache
def path_of(field: str) -> FieldPath:
    return tuple(part for part in map(str.strip, field.split(".")) if part)


def key_in(holder: Any, part: str) -> str | int | None:
    """A name may be in another letter case."""
    if isinstance(holder, dict):
        if part in holder:
            return part
        alike = [key for key in holder if key.strip().lower() == part.lower()]
        if alike[1:]:
            raise InputError(f"{alike[0]} and {alike[1]} differ only in case; name one exactly")
        return alike[0] if alike else None
    is_there = isinstance(holder, list) and part.isdecimal() and int(part) < len(holder)
    return int(part) if is_there else None


def find(holder: Any, path: FieldPath) -> Any:
    """None if it is missing or null."""
    for part in path:
        key = part if type(holder) is dict and part in holder else key_in(holder, part)
        if key is None:
            return None
        holder = holder[key]
    return None if holder in _NULLS else holder


def required(holder: Any, field: str) -> Any:
    if (value := find(holder, path := path_of(field))) is not None and value != "":
        return value
    beside = find(holder, path[:-1])
    if path and key_in(beside, path[-1]) is None:
        others = list(beside) if isinstance(beside, dict) else []
        remedy = suggest(path[-1], others) if others else "check its path"
        raise InputError(f"{field}: there is no such field, but level_format names it; {remedy}")
    raise InputError(f"{field}: it is empty; give it a value")


def whole_number(value: Any, field: str) -> int:
    if type(value) is int:
        return value
    if not (isinstance(value, str) and (found := _WHOLE.fullmatch(value))):
        raise InputError(f"{field}: {as_text(value)[:20]!r} will not do; write a whole number")
    return int(found[1])


def with_field(holder: Any, path: FieldPath, value: Any) -> Any:
    """A copy that shares all else. What leads to the field is made if it is missing."""
    if not path:
        return value
    key = key_in(holder, path[0])
    if key is None and path[0].isdecimal() and not isinstance(holder, dict):
        key, holder = int(path[0]), list(holder or ())
        holder += [0] * (key + 1 - len(holder))
    if isinstance(key, int):
        return [*holder[:key], with_field(holder[key], path[1:], value), *holder[key + 1 :]]
    table = holder if isinstance(holder, dict) else {}
    return table | {key or path[0]: with_field(table.get(key), path[1:], value)}


def with_value(holder: Any, path: FieldPath, value: Any) -> Any:
    return with_field(holder, path, like(find(holder, path), value))


def like(old: Any, new: Any) -> Any:
    """The new value, as the file would have it: text for text, and 1 for true where it had 0."""
    if isinstance(new, list):
        olds: Sequence[Any] = old if isinstance(old, list) and old else [None]
        return [like(olds[min(place, len(olds) - 1)], item) for place, item in enumerate(new)]
    if isinstance(new, dict):
        return new
    if isinstance(new, bool) and as_text(old) in ("0", "1"):
        new = int(new)
    if isinstance(old, dict | list) and isinstance(new, str):  # a code that is a whole list
        with suppress(ValueError):
            return json.loads(new)
    if isinstance(old, str):
        return old if _says(old, new) else as_text(new)
    return json.loads(new) if isinstance(new, str) and _LITERAL.fullmatch(new) else new


def _says(text: str, value: Any) -> bool:
    return bool(type(value) is int and (found := _WHOLE.fullmatch(text)) and int(found[1]) == value)


def as_text(value: Any) -> str:
    if type(value) in (str, int):
        return str(value)
    try:
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    except RecursionError:
        raise InputError("a value is too deeply nested; flatten it") from None

"""What was edited, in a few words."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from simtiles.core.batch import Json
from simtiles.scenario.values import write_value

_MOST_EDITS, _LONGEST_VALUE = 3, 24
_WHOLE = {"weights": "other weights", "model": "another model"}  # too many numbers to list


def edit_words(*tables: tuple[Json, Json], bot: tuple[str, Json, Json] | None = None) -> str:
    """Such as "move_limit 60 → 50", for tables as they were and are. Empty if all are equal."""
    edits = [each for then, now in tables for each in _edits(then, now, "")]
    if bot:
        name, then, now = bot
        edits += [f"{name}: {each}" for each in _edits(then, now, "", _WHOLE)]
    more = [f"and {len(edits) - _MOST_EDITS} more"] if edits[_MOST_EDITS:] else []
    return ", ".join(edits[:_MOST_EDITS] + more)


def _edits(then: Json, now: Json, prefix: str, whole: Json | None = None) -> Iterator[str]:
    for key in dict.fromkeys([*now, *then]):
        old, new, name = then.get(key), now.get(key), prefix + key
        if old == new and (key in then) == (key in now):
            continue
        if whole and key in whole:
            yield whole[key]
        elif old == new:
            yield f"{name} {'added' if key in now else 'removed'}"
        elif all(isinstance(each, dict | None) for each in (old, new)) and (old or new):
            yield from _edits(old or {}, new or {}, f"{name}.")
        elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
            yield _cells(name, old, new)
        else:
            before, after = _shown(old), _shown(new)
            is_short = max(len(before), len(after)) <= _LONGEST_VALUE
            yield f"{name} {before} → {after}" if is_short else f"other {name}"


def _shown(value: Any) -> str:
    return "none" if value is None else write_value(value)


def _cells(name: str, old: str, new: str) -> str:
    rows = zip_longest(old.strip().splitlines(), new.strip().splitlines(), fillvalue="")
    pairs = (pair for one, other in rows for pair in zip_longest(one.split(), other.split()))
    count = sum(one != other for one, other in pairs)
    return f"{count} cell{'s' * (count != 1)} of {name}"

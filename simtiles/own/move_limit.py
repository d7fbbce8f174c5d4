"""Noticing that a user's game reads its move limit.

Figures for other limits are read off games under one, which holds only for a game that does not.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from simtiles.own.bases import Rules

_TELL = "_tell_of_the_limit"
_READ_EVERY_RULE = ("model_dump", "model_dump_json", "__iter__")


def watched(rules: Rules, tell: Callable[[], None]) -> Rules:
    """A copy of the rules, which calls `tell` when its limit is read."""
    if _derives_from_the_limit(rules):
        tell()
    copy = rules.model_copy()
    object.__setattr__(copy, "__class__", _watching(type(rules)))
    vars(copy)[_TELL] = tell
    return copy


def _derives_from_the_limit(rules: Rules) -> bool:
    """As a validator may, before any game begins."""
    given = rules.model_dump(exclude_unset=True) | {"move_limit": rules.move_limit + 1}
    try:
        other = type(rules).model_validate(given)
    except ValueError:
        return False
    return other.model_dump(exclude={"move_limit"}) != rules.model_dump(exclude={"move_limit"})


@lru_cache(maxsize=16)
def _watching(own: type[Rules]) -> type[Rules]:
    def telling(read: Callable[..., Any]) -> Callable[..., Any]:
        def told(rules: Rules, *more: Any, **options: Any) -> Any:
            vars(rules)[_TELL]()
            return read(rules, *more, **options)

        return told

    readers: dict[str, Any] = {name: telling(getattr(own, name)) for name in _READ_EVERY_RULE}
    readers["move_limit"] = property(telling(lambda rules: vars(rules)["move_limit"]))
    watching = type(own.__name__, (own,), {"__module__": own.__module__})
    for name, reader in readers.items():
        setattr(watching, name, reader)
    return watching

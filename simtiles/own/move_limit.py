"""Noticing that a user's game reads its move limit.

Figures for other limits are read off games under one, which holds only for a game that does not.
"""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from simtiles.own.bases import Rules

_READ_EVERY_RULE = ("model_dump", "model_dump_json", "__iter__")


class LimitWatch:
    """`rules` is a copy to give to games. They may cache what they read, so a read is for good."""

    def __init__(self, rules: Rules) -> None:
        own, self.was_read = type(rules), _derives_from_the_limit(rules)
        members: dict[str, Any] = {n: self._noting(getattr(own, n)) for n in _READ_EVERY_RULE}
        members["move_limit"] = property(self._noting(lambda rules: vars(rules)["move_limit"]))
        members["__reduce_ex__"] = lambda *_: (_unpickled, (id(self),))  # a game may copy itself so
        watching = type(own.__name__, (own,), {"__module__": own.__module__})
        for name, member in members.items():
            setattr(watching, name, member)
        self.rules = rules.model_copy()
        object.__setattr__(self.rules, "__class__", watching)
        _watches[id(self)] = self

    def _noting(self, read: Callable[..., Any]) -> Callable[..., Any]:
        def noted(*arguments: Any, **options: Any) -> Any:
            self.was_read = True
            return read(*arguments, **options)

        return noted


_watches = WeakValueDictionary[int, LimitWatch]()


def _unpickled(watch: int) -> Rules:
    return _watches[watch].rules


@lru_cache(maxsize=256)
def _watch_of(own: type[Rules], given: str, bot: str) -> LimitWatch:
    return LimitWatch(own.model_validate(json.loads(given)))


def watch_over(rules: Rules, bot: str) -> LimitWatch:
    """The same one for all of a setup's batches."""
    return _watch_of(type(rules), json.dumps(rules.model_dump(exclude_unset=True)), bot)


def _derives_from_the_limit(rules: Rules) -> bool:
    """As a validator may, before any game begins."""

    def others_under(limit: int) -> str:
        made = type(rules).model_validate(
            rules.model_dump(exclude_unset=True) | {"move_limit": limit}
        )
        held = vars(made) | {"move_limit": made.__pydantic_private__}
        return re.sub("0x[0-9a-fA-F]+", "", repr(held))

    try:
        return others_under(rules.move_limit) != others_under(rules.move_limit + 1)
    except ValueError:
        return False

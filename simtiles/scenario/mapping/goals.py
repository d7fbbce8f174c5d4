"""A studio's lists of goals."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.documents.unmapped import the_code
from simtiles.scenario.mapping.cell_lists import items_of
from simtiles.scenario.mapping.grids import EACH
from simtiles.scenario.mapping.keys import GoalKeys
from simtiles.scenario.mapping.legend import Kind, Legend, Usage
from simtiles.scenario.mapping.paths import (
    FieldPath,
    as_text,
    find,
    path_of,
    whole_number,
    with_field,
    with_value,
)

ALL, GOALS = "all", "goals."
Count: TypeAlias = int | str  # a number, or ALL
_WORDS: Mapping[str, Count] = {"": 0, "null": 0, "false": 0, "true": ALL, ALL: ALL}


@dataclass(frozen=True)
class StoredGoal:
    path: FieldPath  # of its item
    code: str
    key: str  # ours, as "goals.score"; "" if the legend lacks the code, or the count is 0
    count: Count


class GoalList:
    def __init__(self, keys: GoalKeys, where: str) -> None:
        self.keys, self.name = keys, keys.from_ or keys.kind
        self._path, self.kind = path_of(keys.from_ or ""), Kind(keys.kind)
        self.legend = Legend.read(keys.legend, ["goal"], f"{where}.legend")
        self._count = path_of(keys.count) if isinstance(keys.count, str) else None
        # As { "red": 20, "blue": 5 }, where each name is a code.
        self._is_by_name = keys.from_ is not None and not keys.kind and keys.count is None

    def fields(self) -> Iterator[FieldPath]:
        if self._is_by_name:
            yield self._path
        for path in (*self.kind.paths, *([] if self._count is None else [self._count])):
            yield (*self._path, *path)
            if self.keys.from_ is not None:
                yield (*self._path, EACH, *path)

    def key_of(self, code: str) -> str:
        tokens = self.legend.tokens(code)
        return goal_key(tokens["goal"]) if tokens else ""

    def stored(self, level: Any) -> Iterator[StoredGoal]:
        for path, code, count in self._items(level):
            yield StoredGoal(path, code, self.key_of(code) if count else "", count)

    def _items(self, level: Any) -> Iterator[tuple[FieldPath, str, Count]]:
        if self._is_by_name:
            if not isinstance(table := find(level, self._path) or {}, dict):
                raise InputError(f"{self.name}: it is a list; give its goals' `kind` and `count`")
            for code, value in table.items():
                yield (*self._path, code), code, self._as_count(value, (*self._path, code))
            return
        paths = [self._path]
        if self._is_a_list(level):
            paths = [(*self._path, str(n)) for n in range(len(items_of(level, self.name)))]
        for path in paths:
            item = find(level, path)
            if self._count is None:
                count: Count = ALL if self.keys.count is None else self.keys.count
            else:
                count = self._as_count(find(item, self._count), (*path, *self._count))
            yield path, self.kind.code(item), count

    def _as_count(self, value: Any, path: FieldPath) -> Count:
        if (word := as_text(value).strip().lower()) in _WORDS:
            return _WORDS[word]
        if (count := whole_number(value, ".".join(path))) == self.keys.all:
            return ALL
        if count < 0:
            raise InputError(
                f"{'.'.join(path)}: {count} will not do; a count is 0 or more. If it means all of "
                f"them, put all = {count} in [[level_format.goals]]"
            )
        return count

    def learn(self, level: Any, usage: Usage) -> None:
        for goal in self.stored(level):
            if goal.count or not self._is_a_list(level):
                usage.add(goal.code, find(level, goal.path))

    def with_count(self, level: Any, goal: StoredGoal, count: Count) -> Any:
        if self._count is None and not self._is_by_name:
            return level
        is_coded = count == ALL and self.keys.all is not None
        path = (*goal.path, *(self._count or ()))
        return with_value(level, path, self.keys.all if is_coded else count)

    def without(self, level: Any, goal: StoredGoal) -> Any:
        if self._is_by_name:
            others = {k: v for k, v in find(level, self._path).items() if k != goal.code}
            return with_field(level, self._path, others)
        if not self._is_a_list(level):
            return self.with_count(level, goal, 0)
        items, place = items_of(level, self.name), int(goal.path[-1])
        return with_field(level, self._path, items[:place] + items[place + 1 :])

    def with_goal(self, level: Any, key: str, count: Count, usage: Usage) -> Any:
        """The level as it is, if this list cannot take another goal, or not this one."""
        is_list, stored = self._is_a_list(level), list(self.stored(level))
        old = [] if is_list else [goal.code for goal in stored]
        offered = (*old, *self.legend.codes(old, re.findall(r"\w+", key), usage), self.keys.kind)
        codes = [code for code in offered if self.key_of(code) == key]
        if self._is_by_name:
            named = (StoredGoal((*self._path, code), code, key, 0) for code in codes)
            return next((self.with_count(level, goal, count) for goal in named), level)
        code = next((code for code in codes if self.kind.can_write(code, usage)), None)
        if code is None or (not is_list and stored[0].count):
            return level
        path, item = self._path, find(level, self._path)
        if is_list:
            path = (*path, str(len(stored)))
            item = usage.usual_item(code)
            level = with_field(level, self._path, [*items_of(level, self.name), item])
        level = with_field(level, path, self.kind.with_code(item, None, code, usage)[0])
        return self.with_count(level, StoredGoal(path, code, key, 0), count)

    def _is_a_list(self, level: Any) -> bool:
        return self.keys.from_ is not None and not isinstance(find(level, self._path), dict)


def goal_key(typed: str) -> str:
    """As "goals.score", whether or not it was typed with its table."""
    return GOALS + typed.strip().lower().removeprefix(GOALS)


def goals_in(lists: Iterable[GoalList], level: Any, unmapped: dict[str, str]) -> dict[str, Count]:
    """Goals of one code read the same count. Those of several that we cannot tell apart add up."""
    counts: dict[str, dict[tuple[GoalList, str], Count]] = {}
    for each in lists:
        for goal in (goal for goal in each.stored(level) if goal.count):
            if not goal.key:
                unmapped.setdefault(the_code(goal.code, each.name), "")
                continue
            own = counts.setdefault(goal.key, {})
            both = own.get((each, goal.code), goal.count), goal.count
            own[each, goal.code] = ALL if ALL in both else max(both)
    return {
        key: ALL if ALL in own.values() else sum(map(int, own.values()))
        for key, own in counts.items()
    }

"""Writing a level back into a studio's fields, through the mapping that read it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.notation import BOARD
from simtiles.core.text import split_rows
from simtiles.scenario.mapping.board_writer import BoardWriter
from simtiles.scenario.mapping.goals import ALL, GOALS, Count, GoalList, StoredGoal
from simtiles.scenario.mapping.legend import Usage
from simtiles.scenario.mapping.level_mapping import CLEAR, LevelMapping
from simtiles.scenario.mapping.paths import path_of, with_value


@dataclass(frozen=True, eq=False)
class LevelWriter:
    mapping: LevelMapping
    of_cells: list[Usage]  # by part of the board
    of_goals: list[Usage]
    level: Any = None  # the fields that it starts from

    @classmethod
    def of(cls, mapping: LevelMapping, pack: Iterable[Any]) -> "LevelWriter":
        """It learns from the fields of all these levels which codes to prefer."""
        parts = mapping.parts
        writer = cls(mapping, [Usage() for _ in parts], [Usage() for _ in mapping.goals])
        usages = [*writer.of_cells, *writer.of_goals]
        for level in pack:
            for part, usage in zip([*parts, *mapping.goals], usages, strict=True):
                part.learn(level, usage)
        return writer

    def at(self, level: Any) -> "LevelWriter":
        return replace(self, level=level)

    def __repr__(self) -> str:
        """All that decides what it can write."""
        codes = [sorted(usage.counts) for usage in (*self.of_cells, *self.of_goals)]
        return repr((self.mapping.table, codes))

    def can_write(self, token: str, rules: Any) -> bool:
        board = self.mapping.board
        return bool(board and BoardWriter(board, self.of_cells, rules).can_write(token))

    def with_values(self, values: Mapping[str, Any], rules: Any) -> Any:
        """The fields with these rules changed, or None if they cannot say just that.

        `rules` are the level's, once they are changed.
        """
        mapping, wanted = self.mapping, self.mapping.rules_of(self.level) | dict(values)
        try:
            found = mapping.rules_of(level := self.nearest(wanted, rules))
        except InputError:
            return None
        meaning = mapping.notation.meaning
        return level if meaning(rules, found) == meaning(rules, wanted) else None

    def nearest(self, wanted: Mapping[str, Any], rules: Any) -> Any:
        """The fields with as much as they can say of a whole level, given by dotted key."""
        mapping, level, had = self.mapping, self.level, self.mapping.rules_of(self.level)
        grids = mapping.notation.GRIDS
        if mapping.board and wanted.get(BOARD) and any(wanted.get(k) != had.get(k) for k in grids):
            writer = BoardWriter(mapping.board, self.of_cells, rules)
            level = writer.written(level, wanted, mapping.has_short_rows(had))
        for own, field in mapping.rules.items():
            for key in (key for key in {**had, **wanted} if f"{key}.".startswith(f"{own}.")):
                value = wanted.get(key)
                if key.startswith(GOALS):
                    value = self._count(key, value or 0, wanted)
                if value is not None and wanted.get(key) != had.get(key):
                    level = with_value(level, path_of(field + key[len(own) :]), value)
        if _goals_of(wanted) == _goals_of(had):
            return level
        level = self._without_others(level, wanted, alone=False)
        for key in _goals_of(wanted):
            level = self._with_goal(level, key, wanted)
        return self._without_others(level, wanted, alone=True)

    def _listed(self, level: Any, key: str) -> list[tuple[GoalList, StoredGoal]]:
        """The items that give this goal. Those that hold only alone do if no others are there."""
        found = [(each, goal) for each in self.mapping.goals for goal in each.stored(level)]
        if any(goal.key and not each.keys.alone for each, goal in found):
            found = [(each, goal) for each, goal in found if not each.keys.alone]
        return [(each, goal) for each, goal in found if goal.key == key]

    def _without_others(self, level: Any, wanted: Mapping[str, Any], alone: bool) -> Any:
        for key in _goals_of(self.mapping.rules_of(level)):
            is_implied = (
                wanted.get(key) == ALL and key.removeprefix(CLEAR) in self.mapping.clear_all
            )
            for each, goal in self._listed(level, key)[::-1]:
                is_unwanted = not wanted.get(key) or (is_implied and goal.count != ALL)
                if is_unwanted and each.keys.alone == alone:
                    level = each.without(level, goal)
        return level

    def _with_goal(self, level: Any, key: str, wanted: Mapping[str, Any]) -> Any:
        had, count = self.mapping.rules_of(level).get(key), wanted[key]
        if all(each.keys.all is None for each in self.mapping.goals):
            count = self._count(key, count, wanted)
        if had in (wanted[key], count):
            return level
        if listed := self._listed(level, key):
            each, goal = max(listed, key=lambda pair: pair[1].count == ALL or pair[1].count)
            if type(had) is int and type(count) is int and type(goal.count) is int:
                count = max(goal.count + count - had, 1)  # others may add to it
            return each.with_count(level, goal, count)
        lists = zip(self.mapping.goals, self.of_goals, strict=True)
        for each, usage in sorted(lists, key=lambda pair: pair[0].keys.alone):
            if (new := each.with_goal(level, key, count, usage)) is not level:
                return new
        return level

    def _count(self, key: str, count: Count, wanted: Mapping[str, Any]) -> Count:
        """A studio's field has a number where we say "all"."""
        notation = self.mapping.notation
        if count != ALL:
            return count
        rows = (row for grid in notation.GRIDS for row in split_rows(wanted.get(grid) or ""))
        return sum(CLEAR + notation.element_in(token) == key for row in rows for token in row)


def _goals_of(rules: Mapping[str, Any]) -> dict[str, Any]:
    return {key: count for key, count in rules.items() if key.startswith(GOALS) and count}

"""Writing a level back into a studio's fields, through the mapping that read it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.notation import BOARD
from simtiles.core.text import split_rows
from simtiles.scenario.mapping.board_writer import BoardWriter
from simtiles.scenario.mapping.goals import ALL, GOALS, Count, GoalList, goals_in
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
        grids, changed = mapping.notation.GRIDS, {k for k in wanted if wanted[k] != had.get(k)}
        if mapping.board and wanted.get(BOARD) and any(wanted.get(k) != had.get(k) for k in grids):
            writer = BoardWriter(mapping.board, self.of_cells, rules)
            level = writer.written(level, wanted, mapping.has_short_rows(had))
        goals = {k: n for k, n in wanted.items() if k.startswith(GOALS) and n}
        for own, field in mapping.rules.items():
            for key in (key for key in {**had, **wanted} if f"{key}.".startswith(f"{own}.")):
                value = wanted.get(key)
                if key.startswith(GOALS):
                    value = self._count(key, goals.pop(key, 0), wanted)
                if value is not None and (key in changed or key not in wanted):
                    level = with_value(level, path_of(field + key[len(own) :]), value)
        return self._with_goals(level, goals, wanted)

    def _with_goals(self, level: Any, goals: dict[str, Count], wanted: Mapping[str, Any]) -> Any:
        lists = dict(zip(self.mapping.goals, self.of_goals, strict=True))
        usual = {each: usage for each, usage in lists.items() if not each.keys.alone}
        by_rule = {CLEAR + name for name in self.mapping.clear_all}
        listed = {key: n for key, n in goals.items() if not (key in by_rule and n == ALL)}
        level = self._listing(level, listed, usual, wanted)
        if listed == goals and not goals_in(usual, level, {}):
            alone = {each: usage for each, usage in lists.items() if each.keys.alone}
            level = self._listing(level, listed, alone, wanted) if listed else level
        return level

    def _listing(
        self,
        level: Any,
        goals: Mapping[str, Count],
        lists: Mapping[GoalList, Usage],
        wanted: Mapping[str, Any],
    ) -> Any:
        had = goals_in(lists, level, {})
        lacking = {
            key: self._count(key, count, wanted)
            for key, count in goals.items()
            if count != had.get(key) and not (count is True and key in had)
        }
        for each in lists:
            for goal in [goal for goal in each.stored(level) if goal.key][::-1]:
                if goal.key not in goals:
                    level = each.without(level, goal)
                elif goal.key in lacking:
                    level = each.with_count(level, goal, lacking.pop(goal.key))
        for key, count in lacking.items():
            tries = (each.with_goal(level, key, count, usage) for each, usage in lists.items())
            level = next((tried for tried in tries if tried is not level), level)
        return level

    def _count(self, key: str, count: Count, wanted: Mapping[str, Any]) -> Count:
        """A studio's field has a number where we say "all"."""
        notation = self.mapping.notation
        if count != ALL:
            return count
        rows = (row for grid in notation.GRIDS for row in split_rows(wanted.get(grid) or ""))
        return sum(CLEAR + notation.element_in(token) == key for row in rows for token in row)

"""The words that games with goals share."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from simtiles.builtin.common.goals import LETTERS, Goal, LevelRules
from simtiles.core.english import counted, every, in_words, listing, plural
from simtiles.core.scene import COLOR_NAMES
from simtiles.core.wording import Json, Wording


def color_name(letter: str) -> str:
    return COLOR_NAMES[LETTERS.index(letter)]


def layer_counts(layers: Collection[int]) -> str:
    """As "2 layers" or "1 to 3 layers"."""
    least, most = min(layers), max(layers)
    start = "" if least == most else f"{least} {'or' if len(layers) == 2 else 'to'} "
    return start + counted(most, "layer")


def breaking(layers: Collection[int], causes: Iterable[str]) -> str:
    """A sentence, given the layers that an element can come with, and what takes one."""
    if max(layers) == 1:
        return f"it is broken by {listing(causes, 'or')}"
    return f"it has {layer_counts(layers)}, and loses one to {listing(causes, 'or')}"


def scoring(layers: Collection[int], points: int) -> str:
    return f"{'it' if max(layers) == 1 else 'each layer'} gives {counted(points, 'point')}"


class GoalWording(Wording):
    COUNTS: ClassVar[Mapping[str, str]] = {
        **Wording.COUNTS,
        "colors": "color",
        "rows": "row",
        "columns": "column",
    }
    PHRASES: ClassVar[Mapping[str, str]] = {
        "goals.score": "a goal of {} points",
        "leftover_score": "{} points for each unused move",
    }
    NOTES: ClassVar[Mapping[str, str]] = {
        **Wording.NOTES,
        "moves_added": "{} extra moves so far",
        "goals_left": "",
        "colors_left": "",
    }
    TOLD: ClassVar[Collection[str]] = (*Wording.TOLD, "goals", "elements", "rows", "columns")
    rules: LevelRules

    @cached_property
    def layers(self) -> Mapping[str, Collection[int]]:
        """For each element, the numbers of layers that it can come with."""
        return {}

    def goal(self) -> str:
        goals = self.rules.named_goals.values()
        orders = [order for goal in goals for order in self.orders(goal)]
        cleared = [each.removeprefix("clear ") for each in orders if each.startswith("clear ")]
        others = [each for each in orders if not each.startswith("clear ")]
        orders = [f"clear {listing(cleared)}"] * bool(cleared) + others
        return listing(orders, ", and" if any(" and " in each for each in orders) else "and")

    def orders(self, goal: Goal) -> Iterator[str]:
        if goal.kind == "score":
            yield f"score {counted(goal.total, 'point')}"
        elif goal.kind == "collect":
            yield f"collect {listing(self._colors(self.rules.collect_goal))}"
        else:
            yield f"clear {self.wanted(goal)}"

    def wanted(self, goal: Goal) -> str:
        """The elements of a `clear` goal, as "every box" or "3 boxes"."""
        is_all = goal.kind == "clear_all"
        return every(in_words(goal.subject)) if is_all else self.pieces(goal.total, goal.subject)

    def pieces(self, count: int, element: str) -> str:
        return counted(count, in_words(element))

    def goal_name(self, goal: str) -> str:
        if goal == "collect":
            return listing(plural(color_name(c)) for c, n in self.rules.collect_goal.items() if n)
        is_element = self.rules.named_goals[goal].kind in ("clear", "clear_all")
        return plural(in_words(goal)) if is_element else in_words(goal)

    def amount(self, goal: str, left: int) -> str:
        kind, element = self.rules.named_goals[goal].kind, self.rules.named_goals[goal].subject
        if kind in ("score", "collect"):
            return counted(left, "point" if kind == "score" else "tile")
        # A goal of "all" counts layers, and any other counts things.
        if kind == "clear_all" and max(self.layers[element]) > 1:
            return f"{counted(left, 'layer')} of {in_words(element)}"
        return self.pieces(left, element)

    def still_needed(self, move: Json) -> list[str]:
        left = move.get("goals_left", {})
        amounts = (
            self.amount(goal, left[goal]) for goal in left if left[goal] and goal != "collect"
        )
        return [*amounts, *self._colors(move.get("colors_left", {}))]

    def note(self, key: str, value: object) -> str:
        return "" if key == "moves_added" and not value else super().note(key, value)

    def phrase(self, key: str, value: Any) -> str:
        table, _, letter = key.rpartition(".")
        if table == "goals.collect" and value:
            return f"a goal of {counted(value, color_name(letter))}"
        return super().phrase(key, value)

    def rule_name(self, key: str) -> str:
        kind, _, rest = key.partition(".")
        if key.startswith("goals.collect."):
            return f"the goal for {plural(color_name(key[-1]))}"
        if kind == "goals" and rest:
            return f"the goal for {super().rule_name(rest.rpartition('.')[2])}"
        return super().rule_name(rest if kind == "elements" and rest else key)

    def _colors(self, counts: Mapping[str, int]) -> list[str]:
        return [counted(count, color_name(letter)) for letter, count in counts.items() if count]

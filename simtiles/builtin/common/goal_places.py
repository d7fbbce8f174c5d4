"""Where a level's goals and elements lie in a game's record, for the Python around its kernels."""

from collections.abc import Callable, Collection
from operator import attrgetter
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from simtiles.builtin.common.goals import LETTERS, MOST, Goal, LevelRules
from simtiles.core.batch import Array, Json
from simtiles.core.follower import Count, Event, LoggedCell, Word

PLENTY = 10**12  # of an unknown clock or goal, so that it ends no game
_OF_A_GOAL = {"unmet": "unmet", "left": "share_left"}  # the record's array for each column


class _Hit(TypedDict):
    cell: LoggedCell
    element: Word


# For a follower: what a log can say of goals and of elements.
GOAL_KEYS = {"goals_left": dict[Word, Annotated[int, Field(ge=0, le=PLENTY)]], "moves_added": Count}
ELEMENT_EVENTS = {
    "hit": Event("the elements hit", _Hit),
    "broken": Event("the elements broken", _Hit, while_settling=True),  # at an exit
}


class GoalPlaces:
    def __init__(self, rules: LevelRules, place_of: Callable[[Goal], int]) -> None:
        self._rules, self._goals = rules, rules.named_goals
        self._places = {name: place_of(goal) for name, goal in self._goals.items()}

    def pack(self, record: Any, near_miss: Callable[[Goal], int] = attrgetter("near_miss")) -> None:
        """Into a record of rules."""
        for name, place in self._places.items():
            record.goal_totals[place] = self._goals[name].total
            record.near_miss[place] = near_miss(self._goals[name])
            record.goals_in_use |= 1 << place
        for letter, wanted in self._rules.collect_goal.items():
            record.to_collect[LETTERS.index(letter)] = wanted

    def columns(self) -> dict[str, tuple[str, int]]:
        """The array, and the place in it, of each counter of a goal or an element."""
        found: dict[str, tuple[str, int]] = {}
        for name, place in self._places.items():
            found |= {f"{kind}_{name}": (field, place) for kind, field in _OF_A_GOAL.items()}
        for index, name in enumerate(self._rules.used_elements):
            found |= {f"{name}_{field}": (field, index) for field in ("hits", "broken")}
        return found

    def left(self, games: Any) -> dict[str, Array]:
        """Of each goal, in one record or in several."""
        return {name: games["left"][..., place] for name, place in self._places.items()}

    def observe(self, games: Array) -> dict[str, Array]:
        return {f"left_{name}": left for name, left in self.left(games).items()}

    def notes(self, game: Any) -> Json:
        notes: Json = {}
        if self._goals:
            notes["goals_left"] = {name: int(left) for name, left in self.left(game).items()}
        if colors := sorted(self._rules.collect_goal):
            notes["colors_left"] = {c: int(game["to_collect"][LETTERS.index(c)]) for c in colors}
        if self._rules.adds_moves:
            notes["moves_added"] = int(game["moves_added"])
        return notes

    def adopt(self, game: Any, values: Json, shown: Collection[str] = ()) -> set[str]:
        """Take progress from a log, but for the kinds of goal that a board has `shown`.

        Gives the keys that leave it to a guess.
        """
        unknown = set()
        for name, goal in self._goals.items():
            left = values.get("goals_left", {}).get(name)
            if goal.kind == "collect":
                wanted = [LETTERS.index(c) for c, n in self._rules.collect_goal.items() if n]
                if left is not None and len(wanted) == 1:
                    game["to_collect"][wanted] = min(left, MOST)
                else:  # a total does not say what each color lacks, so ours are a guess at best
                    left = left if left == np.sum(game["to_collect"]) else None
                    unknown.add("goals_left")
            if goal.kind not in shown:
                game["left"][self._places[name]] = PLENTY if left is None else left
                unknown |= {"goals_left"} if left is None else set()
        if self._rules.adds_moves:
            added = values.get("moves_added")
            game["moves_added"] = PLENTY if added is None else added
            unknown |= {"moves_added"} if added is None else set()
        return unknown


def rule_out_a_win(rules: LevelRules, last: Json) -> bool:
    """Whether the last logged move's own figures show that a goal is unmet."""
    points = rules.named_goals["score"].total if "score" in rules.named_goals else 0
    return last.get("score", points) < points or any(last.get("goals_left", {}).values())

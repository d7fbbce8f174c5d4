"""What wins a level: the keys that set goals, and the goals that they come to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from simtiles.core.errors import RuleError
from simtiles.core.settings import BaseRules, Settings, setting

Letter = Literal["a", "b", "c", "d", "e", "f", "g", "h"]
LETTERS = "".join(get_args(Letter))
MOST = 10**6
Count = Annotated[int, Field(ge=0, le=MOST)]
SCORE_GOAL, COLLECT_GOAL = range(2)  # their places in a game's `left`; its own goals follow


def _count_or_all(amount: Any) -> Any:
    amount = amount.strip().lower() if isinstance(amount, str) else amount
    if amount != "all" and not (type(amount) is int and 0 <= amount <= MOST):
        raise ValueError(f'write a count up to {MOST:,}, or "all"')
    return amount


CountOrAll = Annotated[Count | Literal["all"], BeforeValidator(_count_or_all)]


@dataclass(frozen=True)
class Goal:
    kind: str  # its key, but "clear_all" for a `clear` of "all"
    subject: str  # an element, or whatever else the key names
    total: int  # what is wanted at the start; for `clear_all`, the layers there, or else 1

    @property
    def near_miss(self) -> int:
        """The most that a game may leave of it, and have nearly met it."""
        return tenth_or_one(self.total)


def tenth_or_one(work: int) -> int:
    return max(work // 10, 1)


class ScoreGoal(Settings):
    score: int = setting(0, "points to score", 0, 10**12)

    def named(self) -> dict[str, Goal]:
        return {"score": Goal("score", "", self.score)}


class CommonGoals(ScoreGoal):
    collect: dict[Letter, Count] = setting({}, "how many to collect, by color")
    clear: dict[str, CountOrAll] = setting(
        {}, 'elements to break: a count, or "all"', names="elements"
    )

    def named_with(self, layers_of: Callable[[str], int]) -> dict[str, Goal]:
        """By the names that their figures carry. `layers_of` gives the total of an "all"."""
        goals = dict(self.named(), collect=Goal("collect", "", sum(self.collect.values())))
        for name, amount in self.clear.items():
            is_all = isinstance(amount, str)
            total = layers_of(name) if is_all else int(amount)
            goals[name] = Goal("clear_all" if is_all else "clear", name, total)
        return goals


def those_on(goals: Mapping[str, Goal], keys: type[Settings]) -> dict[str, Goal]:
    if not (found := {name: goal for name, goal in goals.items() if goal.total}):
        *others, last = keys.model_fields
        raise RuleError("goals", f"set at least one of {', '.join(others)} and {last}")
    return found


class LevelRules(BaseRules):
    """The rules of a game whose levels can have goals. They also have the key `goals`."""

    @property
    def named_goals(self) -> Mapping[str, Goal]:
        raise NotImplementedError

    @property
    def used_elements(self) -> Mapping[str, Any]:
        """By name, in the order in which kernels number them."""
        return {}

    @property
    def color_count(self) -> int:
        """Of those that are in play."""
        return 0

    @property
    def collect_goal(self) -> Mapping[str, int]:
        return getattr(getattr(self, "goals", None), "collect", {})

    @property
    def adds_moves(self) -> bool:
        """Whether a game can be allowed more moves than its limit."""
        return False


def move_limit_setting(unit: str) -> Any:
    return setting(0, f"{unit} allowed; 0 is off", 0, MOST, off=0)


def leftover_score_setting() -> Any:
    return setting(0, "points for each unused move of a win", 0, MOST)

"""What is measured of a level's goals and elements, and what says why it is hard."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from simtiles.builtin.common.goals import LevelRules
from simtiles.core.diagnosis import GOAL_PARTS, Diagnosis, Heat
from simtiles.core.game import Declaration
from simtiles.core.measures import Bars, Counter, Counters, Derived, Gauge, Spread, counter
from simtiles.core.records import Record

_HEADLINE = ("moves_left_on_wins", "close_loss_share")


def has_goals(rules: LevelRules) -> bool:
    return bool(rules.named_goals)


def _adds_moves(rules: LevelRules) -> bool:
    return rules.adds_moves


def _has_goal(goal: str) -> Callable[[LevelRules], bool]:
    return lambda rules: goal in rules.named_goals


def _of_goal(goal: str) -> list[Counter]:
    words = goal.replace("_", " ")
    unmet = Counter(
        f"unmet_{goal}",
        f"{words.capitalize()} goal unmet",
        "share",
        f"games that ended short of the {words} goal",
        flag=True,
        trend="varies",
        applies=_has_goal(goal),
    )
    label, meaning = f"{words.capitalize()} goal left", f"what is left of the {words} goal"
    left = replace(unmet, name=f"left_{goal}", label=label, meaning=meaning)
    return [unmet, replace(left, flag=False, scale=GOAL_PARTS)]


def _on_wins(name: str, label: str, unit: str, meaning: str, expression: str) -> Derived:
    return Derived(name, label, unit, meaning, expression, "won", has_goals)


def _on_losses(name: str, label: str, meaning: str, expression: str) -> Derived:
    return Derived(name, label, "share", meaning, expression, "lost", has_goals)


def _of_losses(goal: str) -> list[Derived]:
    words = goal.replace("_", " ")
    label, meaning = f"Losses short of {words}", f"lost games with the {words} goal unmet"
    short = _on_losses(f"bottleneck_{goal}", label, meaning, f"unmet_{goal}")
    label = f"{words.capitalize()} left on losses"
    meaning = f"what a lost game leaves of the {words} goal; the highest of these is the bottleneck"
    left = _on_losses(f"left_{goal}_on_losses", label, meaning, f"left_{goal}")
    return [replace(each, applies=_has_goal(goal)) for each in (short, left)]


def _of_element(name: str) -> list[Counter]:
    words = name.replace("_", " ")
    hits = Counter(
        f"{name}_hits",
        f"{words.capitalize()} hits",
        "layers",
        f"layers of {words} taken",
        applies=lambda rules: name in rules.used_elements,
    )
    label, meaning = f"{words.capitalize()} broken", f"{words} that was broken, or left the board"
    return [hits, replace(hits, name=f"{name}_broken", label=label, unit="pieces", meaning=meaning)]


def _at_end(label: str, unit: str, meaning: str, **details: Any) -> Any:
    return counter(label, unit, meaning, trend="varies", applies=has_goals, **details)


class GoalCounters(Counters):
    moves_left: int = _at_end("Moves left", "moves", "unused moves at the end; 0 without a limit")
    goal_left: int = _at_end(
        "Goal left", "share", "what is left of the goal most behind", scale=GOAL_PARTS
    )
    nearly_met: int = _at_end(
        "Goals nearly met",
        "share",
        "games that ended with at most a tenth, or one tile, layer or step, left of each goal",
        flag=True,
    )
    longest_stall: int = counter(
        "Longest stall",
        "moves",
        "the most moves in a row that brought no goal nearer",
        applies=has_goals,
        in_digest=False,
    )


class GoalState(Record, GoalCounters):
    """What a game's record needs beside its counters."""

    last_total: int  # what the last move left, of the goals that only ever fall
    last_progress: int  # the last move that brought a goal nearer


class LimitCounters(Counters):
    moves_added: int = counter(
        "Moves added", "moves", "moves added to the limit during play", applies=_adds_moves
    )
    needed_limit: int = counter(
        "Limit needed",
        "moves",
        "the least move limit under which the game would have gone the same way",
        applies=_adds_moves,
    )


_DERIVED = (
    _on_wins("moves_left_on_wins", "Moves left on wins", "moves", "moves to spare", "moves_left"),
    _on_wins("p25_score_on_wins", "Low win score", "points", "3 wins in 4 reach it", "p25(score)"),
    _on_wins("p50_score_on_wins", "Mid win score", "points", "half of wins reach it", "p50(score)"),
    _on_wins(
        "p90_score_on_wins", "Top win score", "points", "1 win in 10 reaches it", "p90(score)"
    ),
    _on_losses(
        "goal_left_on_losses",
        "Goal left on losses",
        "what a lost game leaves of the goal most behind",
        "goal_left",
    ),
    _on_losses(
        "near_miss_share",
        "Losses within 10%",
        "lost games that left at most 10% of each goal's count",
        "share(goal_left <= 0.1)",
    ),
    _on_losses(
        "close_loss_share",
        "Near misses",
        "lost games that left at most a tenth, or one tile, layer or step, of each goal",
        "nearly_met",
    ),
)

GOAL_GAUGE = Gauge(
    "goal_left", "Goal left", "share", "what is left of the goal most behind", scale=200
)


class Contents(NamedTuple):
    """What some levels have, that brings measures of its own."""

    elements: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    adds_moves: bool = False

    @classmethod
    def of(cls, levels: Sequence[LevelRules]) -> "Contents":
        return cls(
            tuple(sorted({name for rules in levels for name in rules.used_elements})),
            tuple(sorted({name for rules in levels for name in rules.named_goals})),
            any(rules.adds_moves for rules in levels),
        )

    def added_to(self, game: Declaration) -> Declaration:
        elements, goals = self.elements, self.goals
        return replace(
            game,
            counters=(
                *game.counters,
                *(GoalCounters.declared() if goals else ()),
                *(LimitCounters.declared() if self.adds_moves else ()),
                *(each for name in elements for each in _of_element(name)),
                *(each for goal in goals for each in _of_goal(goal)),
            ),
            derived=(
                *game.derived,
                *(_DERIVED if goals else ()),
                *(each for goal in goals for each in _of_losses(goal)),
            ),
            charts=(*game.charts, *self._charts()),
            headline=(*game.headline, *(_HEADLINE if goals else ())),
        )

    def _charts(self) -> Iterator[Bars | Spread]:
        if self.goals:
            caption = "What lost games leave of each goal; the longest bar is the bottleneck."
            metrics = tuple(f"left_{goal}_on_losses" for goal in self.goals)
            yield Bars("bottleneck", "Goals left", caption, metrics)
        if self.elements:
            caption = "The layers that a game takes of each element, and how many it breaks."
            metrics = tuple(
                f"{n}_{counted}" for n in self.elements for counted in ("hits", "broken")
            )
            yield Bars("elements", "Elements", caption, metrics)
        if self.goals:
            yield Spread("moves_left", "Moves left on wins", "moves_left", "won")
            yield Spread("goal_left", "Goal left on losses", "goal_left", "lost")


def diagnosis_of_goals(heat: Callable[[Any], Sequence[Heat]]) -> Diagnosis:
    return Diagnosis(
        heat=heat,
        goals=lambda rules: list(rules.named_goals),
        distance=lambda games: games["goal_left"],
        mechanics=lambda rules: rules.used_elements,
        goal_kinds=lambda rules: {g.kind.removesuffix("_all") for g in rules.named_goals.values()},
        colors=lambda rules: rules.color_count,
        near_misses="close_loss_share",
        near_miss_column="nearly_met",
        stall_column="longest_stall",
        leftover_rule="leftover_score",
    )


def needed_limit(rules: LevelRules) -> str:
    return "needed_limit" if rules.adds_moves else "moves"

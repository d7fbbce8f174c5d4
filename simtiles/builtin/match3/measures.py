"""What is measured in a game of match-3."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf
from typing import Any

from simtiles.builtin.match3.level.specials import PAIRS, SPECIALS, USUAL_SPECIALS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.diagnosis import GOAL_PARTS
from simtiles.core.measures import Counter, Counters, Derived, Gauge, counter


def has_goals(rules: Match3Rules) -> bool:
    return rules.goals is not None


def adds_moves(rules: Match3Rules) -> bool:
    return any(table.add_moves for table in rules.layout.effects)


def _has_goal(goal: str) -> Callable[[Match3Rules], bool]:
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


def of_losses(goal: str) -> list[Derived]:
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
        applies=lambda rules: name in rules.layout.elements,
    )
    label, meaning = f"{words.capitalize()} broken", f"{words} that was broken, or left at an exit"
    return [hits, replace(hits, name=f"{name}_broken", label=label, unit="pieces", meaning=meaning)]


def own_counters(elements: Iterable[str], goals: Iterable[str]) -> list[Counter]:
    """Those that follow from a level's elements and goals."""
    counters = [counter for name in elements for counter in _of_element(name)]
    return counters + [counter for goal in goals for counter in _of_goal(goal)]


def _rate(label: str, unit: str, meaning: str, **details: Any) -> Any:
    return counter(label, unit, meaning, per_move=True, **details)


def _at_end(label: str, unit: str, meaning: str, **details: Any) -> Any:
    return counter(label, unit, meaning, trend="varies", applies=has_goals, **details)


class MoveCounters(Counters):
    cleared: int = _rate("Cells emptied", "cells", "cells emptied by runs and blasts")
    rounds: int = _rate("Rounds", "rounds", "rounds of clearing, cascades included")
    legal_moves: int = _rate("Legal swaps", "swaps", "legal swaps, counted before each move")


class SpecialCounters(Counters):
    made_in_cascade: int = _rate(
        "Made in cascades", "specials", "specials made after a first round"
    )
    fired: int = _rate("Specials fired", "specials", "specials that were hit or swapped as a pair")
    pairs: int = _rate("Pairs", "swaps", "swaps of two specials, or of a rainbow")


class CourseCounters(Counters):
    dead_boards: int = _rate("Dead boards", "boards", "times that a move left no legal swap")
    seconds: int = _rate("Time played", "seconds", "clock time spent", scale=1000)
    opening_rounds: int = counter("Opening rounds", "rounds", "rounds before move 1", trend="fixed")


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


class LimitCounters(Counters):
    moves_added: int = counter(
        "Moves added", "moves", "moves that elements added", applies=adds_moves
    )
    needed_limit: int = counter(
        "Limit needed",
        "moves",
        "the least move limit under which the game would have gone the same way",
        applies=adds_moves,
    )


def _made(kind: str) -> Counter:
    label, meaning = f"{kind.title()}s made", f"{kind} specials made"
    return Counter(f"made_{kind}", label, "specials", meaning, per_move=True)


def _swapped(pair: str) -> Counter:
    label, words = pair.replace("_", " + ").capitalize(), pair.replace("_", " tile with a ")
    return Counter(f"pair_{pair}", label, "swaps", f"swaps of a {words} tile", per_move=True)


def of_further_special(kind: str) -> list[Counter]:
    counters = _made(kind), *map(_swapped, SPECIALS[kind].pairs)
    return [replace(each, applies=lambda r: kind in r.further_specials) for each in counters]


COUNTERS = (
    *MoveCounters.declared(),
    *map(_made, USUAL_SPECIALS),
    *SpecialCounters.declared(),
    *(_swapped(pair) for kind in USUAL_SPECIALS for pair in SPECIALS[kind].pairs),
    *CourseCounters.declared(),
)
GOAL_COUNTERS, LIMIT_COUNTERS = GoalCounters.declared(), LimitCounters.declared()

DERIVED = (
    Derived(
        "dead_board_share",
        "Games with a dead board",
        "share",
        "games in which a move left no legal swap",
        "share(dead_boards > 0)",
    ),
)
GOAL_DERIVED = (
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

_CLOCK = Gauge("seconds_left", "Clock", "seconds", "time left after each move", scale=10)
_GOAL = Gauge("goal_left", "Goal left", "share", "what is left of the goal most behind", scale=200)


def gauge(rules: Match3Rules) -> Gauge | None:
    if rules.time_limit:
        return _CLOCK
    return _GOAL if rules.goals else None


def usual(rules: Match3Rules) -> dict[str, tuple[float, float, str]]:
    """By the move, since a long game meets everything, and a short one little."""
    rare = {
        f"made_{kind}_per_move": (1 / 300, inf, f"the {kind} almost never appears")
        for kind in rules.specials
    }
    return {**rare, "dead_boards_per_move": (0, 1 / 100, "dead boards are frequent")}


def fixed(rules: Match3Rules) -> set[str]:
    columns = {f"made_{kind}" for kind in SPECIALS if kind not in rules.specials}
    if not rules.move_limit:
        columns.add("moves_left")
    if rules.board is not None or not rules.is_plain:
        return columns
    if not rules.specials:
        columns |= {"made_in_cascade", "fired", "pairs", *(f"pair_{pair}" for pair in PAIRS)}
    # From this size on, a deal always turns up a swap, so nothing but the limit ends such a game.
    revives = rules.dead_board != "end" and min(rules.rows, rules.columns) >= 5
    if rules.move_limit and revives and not (rules.goals or rules.time_limit):
        columns.add("moves")
    return columns

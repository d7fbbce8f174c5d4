"""What is measured in a game of match-3."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf

from simtiles.builtin.match3.level.vocabulary import PAIRS, SPECIALS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.diagnosis import GOAL_PARTS
from simtiles.core.measures import Counter, Derived, Gauge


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


def of_losses(goal: str) -> list[Derived]:
    words = goal.replace("_", " ")
    return [
        Derived(
            f"bottleneck_{goal}",
            f"Losses short of {words}",
            "share",
            f"lost games with the {words} goal unmet",
            f"unmet_{goal}",
            "lost",
            _has_goal(goal),
        ),
        Derived(
            f"left_{goal}_on_losses",
            f"{words.capitalize()} left on losses",
            "share",
            f"what a lost game leaves of the {words} goal; the highest of these is the bottleneck",
            f"left_{goal}",
            "lost",
            _has_goal(goal),
        ),
    ]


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


def _rate(name: str, label: str, unit: str, meaning: str) -> Counter:
    return Counter(name, label, unit, meaning, per_move=True)


def _made(kind: str) -> Counter:
    return _rate(f"made_{kind}", f"{kind.title()}s made", "specials", f"{kind} specials made")


def _swapped(pair: str) -> Counter:
    label, words = pair.replace("_", " + ").capitalize(), pair.replace("_", " tile with a ")
    return _rate(f"pair_{pair}", label, "swaps", f"swaps of a {words} tile")


def _at_end(name: str, label: str, unit: str, meaning: str, scale: int = 1) -> Counter:
    return Counter(name, label, unit, meaning, scale=scale, trend="varies", applies=has_goals)


COUNTERS = (
    _rate("cleared", "Cells emptied", "cells", "cells emptied by runs and blasts"),
    _rate("rounds", "Rounds", "rounds", "rounds of clearing, cascades included"),
    _rate("legal_moves", "Legal swaps", "swaps", "legal swaps, counted before each move"),
    *(_made(kind) for kind in SPECIALS if kind != "propeller"),
    _rate("made_in_cascade", "Made in cascades", "specials", "specials made after a first round"),
    _rate("fired", "Specials fired", "specials", "specials that were hit or swapped as a pair"),
    _rate("pairs", "Pairs", "swaps", "swaps of two specials, or of a rainbow"),
    *(_swapped(pair) for pair in PAIRS if "propeller" not in pair),
    _rate("dead_boards", "Dead boards", "boards", "times that a move left no legal swap"),
    Counter("seconds", "Time played", "seconds", "clock time spent", per_move=True, scale=1000),
    Counter("opening_rounds", "Opening rounds", "rounds", "rounds before move 1", trend="fixed"),
)
GOAL_COUNTERS = (
    _at_end("moves_left", "Moves left", "moves", "unused moves at the end; 0 without a limit"),
    _at_end("goal_left", "Goal left", "share", "what is left of the goal most behind", GOAL_PARTS),
    Counter(
        "nearly_met",
        "Goals nearly met",
        "share",
        "games that ended with at most a tenth, or one tile, layer or step, left of each goal",
        flag=True,
        trend="varies",
        applies=has_goals,
    ),
)
PROPELLER_COUNTERS = [
    replace(counter, applies=lambda rules: rules.has_propellers)
    for counter in (_made("propeller"), *(_swapped(p) for p in PAIRS if "propeller" in p))
]
LIMIT_COUNTERS = (
    Counter("moves_added", "Moves added", "moves", "moves that elements added", applies=adds_moves),
    Counter(
        "needed_limit",
        "Limit needed",
        "moves",
        "the least move limit under which the game would have gone the same way",
        applies=adds_moves,
    ),
)
# The counters that have a field of their own in a game's record.
TALLIES = [
    c
    for c in (*COUNTERS, *GOAL_COUNTERS, *PROPELLER_COUNTERS, *LIMIT_COUNTERS)
    if not c.name.startswith("pair_")
]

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
    *(
        Derived(name, label, unit, meaning, expression, "won", has_goals)
        for name, label, unit, meaning, expression in (
            ("moves_left_on_wins", "Moves left on wins", "moves", "moves to spare", "moves_left"),
            ("p25_score_on_wins", "Low win score", "points", "3 wins in 4 reach it", "p25(score)"),
            ("p50_score_on_wins", "Mid win score", "points", "half of wins reach it", "p50(score)"),
            (
                "p90_score_on_wins",
                "Top win score",
                "points",
                "1 win in 10 reaches it",
                "p90(score)",
            ),
        )
    ),
    Derived(
        "goal_left_on_losses",
        "Goal left on losses",
        "share",
        "what a lost game leaves of the goal most behind",
        "goal_left",
        "lost",
        has_goals,
    ),
    Derived(
        "near_miss_share",
        "Losses within 10%",
        "share",
        "lost games that left at most 10% of each goal's count",
        "share(goal_left <= 0.1)",
        "lost",
        has_goals,
    ),
    Derived(
        "close_loss_share",
        "Near misses",
        "share",
        "lost games that left at most a tenth, or one tile, layer or step, of each goal",
        "nearly_met",
        "lost",
        has_goals,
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

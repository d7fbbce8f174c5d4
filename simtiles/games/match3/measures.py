"""What is measured in a game of match-3."""

from collections.abc import Callable
from math import inf

from simtiles.core.game import Counter, Derived, Gauge
from simtiles.games.match3.rules import Match3Rules

SPECIALS = ("line", "bomb", "rainbow")
PAIRS = (
    "line_line",
    "line_bomb",
    "bomb_bomb",
    "rainbow_plain",
    "rainbow_line",
    "rainbow_bomb",
    "rainbow_rainbow",
)
GOALS = ("score", "collect", "jelly", "crates")
GOAL_SCALE = 10_000


def has_goals(rules: Match3Rules) -> bool:
    return rules.goals is not None


def _has_goal(goal: str) -> Callable[[Match3Rules], bool]:
    return lambda rules: bool(getattr(rules.goals, goal, False))


def _rate(name: str, label: str, unit: str, meaning: str) -> Counter:
    return Counter(name, label, unit, meaning, per_move=True)


def _at_end(name: str, label: str, unit: str, meaning: str, scale: int = 1) -> Counter:
    return Counter(name, label, unit, meaning, scale=scale, trend="varies", applies=has_goals)


COUNTERS = (
    _rate("cleared", "Cells emptied", "cells", "cells emptied by runs and blasts"),
    _rate("rounds", "Rounds", "rounds", "rounds of clearing, cascades included"),
    _rate("legal_moves", "Legal swaps", "swaps", "legal swaps, counted before each move"),
    *(
        _rate(f"made_{kind}", f"{kind.title()}s made", "specials", f"{kind} specials made")
        for kind in SPECIALS
    ),
    _rate("made_in_cascade", "Made in cascades", "specials", "specials made after a first round"),
    _rate("fired", "Specials fired", "specials", "specials that were hit or swapped as a pair"),
    _rate("pairs", "Pairs", "swaps", "swaps of two specials, or of a rainbow"),
    *(
        _rate(
            f"pair_{pair}",
            pair.replace("_", " + ").capitalize(),
            "swaps",
            f"swaps of a {pair.replace('_', ' tile with a ')} tile",
        )
        for pair in PAIRS
    ),
    _rate("dead_boards", "Dead boards", "boards", "times that a move left no legal swap"),
    Counter("seconds", "Time played", "seconds", "clock time spent", per_move=True, scale=1000),
    Counter("opening_rounds", "Opening rounds", "rounds", "rounds before move 1", trend="fixed"),
    _at_end("moves_left", "Moves left", "moves", "unused moves at the end; 0 without a limit"),
    _at_end("goal_left", "Goal left", "share", "what is left of the goal most behind", GOAL_SCALE),
    *(
        Counter(
            f"unmet_{goal}",
            f"{goal.title()} goal unmet",
            "share",
            f"games that ended short of the {goal} goal",
            flag=True,
            trend="varies",
            applies=_has_goal(goal),
        )
        for goal in GOALS
    ),
)

DERIVED = (
    Derived(
        "dead_board_share",
        "Games with a dead board",
        "share",
        "games in which a move left no legal swap",
        "share(dead_boards > 0)",
    ),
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
        "Near misses",
        "share",
        "lost games with at most 10% of any goal left",
        "share(goal_left <= 0.1)",
        "lost",
        has_goals,
    ),
    *(
        Derived(
            f"bottleneck_{goal}",
            f"Losses short of {goal}",
            "share",
            f"lost games with the {goal} goal unmet; the highest of these is the bottleneck",
            f"unmet_{goal}",
            "lost",
            _has_goal(goal),
        )
        for goal in GOALS
    ),
)

_CLOCK = Gauge("seconds_left", "Clock", "seconds", "time left after each move", scale=10)
_GOAL = Gauge("goal_left", "Goal left", "share", "what is left of the goal most behind", scale=200)


def gauge(rules: Match3Rules) -> Gauge | None:
    if rules.time_limit:
        return _CLOCK
    return _GOAL if rules.goals else None


def usual(rules: Match3Rules) -> dict[str, tuple[float, float, str]]:
    rare = {
        f"made_{kind}": (0.05, inf, f"the {kind} almost never appears") for kind in rules.specials
    }
    return {**rare, "dead_board_share": (0, 0.1, "dead boards are frequent")}

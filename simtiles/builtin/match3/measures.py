"""What is measured in a game of match-3."""

from dataclasses import replace
from math import inf

from simtiles.builtin.common.goal_measures import GOAL_GAUGE
from simtiles.builtin.match3.level.specials import PAIRS, SPECIALS, USUAL_SPECIALS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.measures import Counter, Counters, Derived, Gauge, counter, rate


class MoveCounters(Counters):
    cleared: int = rate("Cells emptied", "cells", "cells emptied by matches and blasts")
    rounds: int = rate("Rounds", "rounds", "rounds of clearing, cascades included")
    legal_moves: int = rate("Legal swaps", "swaps", "legal swaps, counted before each move")


class SpecialCounters(Counters):
    made_in_cascade: int = rate("Made in cascades", "specials", "specials made after a first round")
    fired: int = rate("Specials fired", "specials", "specials that were hit or swapped as a pair")
    pairs: int = rate("Pairs", "swaps", "swaps of two specials, or of a rainbow")


class CourseCounters(Counters):
    dead_boards: int = rate("Dead boards", "boards", "times that a move left no legal swap")
    seconds: int = rate("Time played", "seconds", "clock time spent", scale=1000)
    opening_rounds: int = counter("Opening rounds", "rounds", "rounds before move 1", trend="fixed")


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

DERIVED = (
    Derived(
        "dead_board_share",
        "Games with a dead board",
        "share",
        "games in which a move left no legal swap",
        "share(dead_boards > 0)",
    ),
)
_CLOCK = Gauge("seconds_left", "Clock", "seconds", "time left after each move", scale=10)


def gauge(rules: Match3Rules) -> Gauge | None:
    if rules.time_limit:
        return _CLOCK
    return GOAL_GAUGE if rules.goals else None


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

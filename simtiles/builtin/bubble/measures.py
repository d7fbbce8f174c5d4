"""What is measured in a game of the bubble shooter, and what says why a level is hard."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.goal_measures import GOAL_GAUGE
from simtiles.core.diagnosis import Diagnosis, Heat
from simtiles.core.measures import Counters, Gauge, counter, rate

LEFT, NEEDED = "left_on_losses", "needed_on_losses"
_FREE_ROWS = Gauge("free_rows", "Free rows", "rows", "empty rows above the loss line")


class BubbleCounters(Counters):
    popped: int = rate("Popped", "bubbles", "bubbles popped in groups and blasts")
    dropped: int = rate("Dropped", "bubbles", "bubbles cut off from the top row")
    misses: int = rate("Misses", "shots", "shots that popped nothing")
    bank_shots: int = rate("Bank shots", "shots", "shots that bounced off a wall")
    rows_added: int = counter("Rows added", "rows", "rows added, or lost to the ceiling")
    bubbles_left: int = counter(
        "Bubbles left", "bubbles", "bubbles left at the end", trend="varies"
    )


class ShotCounters(Counters):
    swaps: int = rate("Swaps", "shots", "shots that followed a swap", applies=lambda r: r.swap)
    fireballs: int = rate(
        "Fireballs", "shots", "charged shots", applies=lambda r: bool(r.charge_every)
    )


def gauges_goals(rules: BubbleRules) -> bool:
    """Without pressure, the loss line is seldom what a level with goals runs into."""
    return bool(rules.goals) and rules.pressure == "none"


def gauge(rules: BubbleRules) -> Gauge:
    return GOAL_GAUGE if gauges_goals(rules) else _FREE_ROWS


def heat(rules: BubbleRules) -> list[Heat]:
    size = rules.shown_rows + 2, rules.columns  # a landing and a new row can lie beyond the last
    meaning = "lost games that end with a bubble there, counting rows from the ceiling"
    left = Heat(LEFT, "Left on losses", meaning, *size, "lost")
    if not any(goal.subject or goal.kind == "top" for goal in rules.named_goals.values()):
        return [replace(left, phrase="Bubbles are left")]
    meaning = "lost games that end with something there which a goal still needs"
    phrase = "What a goal needs is left"
    return [Heat(NEEDED, "Needed on losses", meaning, *size, "lost", phrase), left]


def _share_left(games: Mapping[str, Any]) -> Any:
    left = games["bubbles_left"].astype(float)
    return left / (left + games["popped"] + games["dropped"]).clip(1)


WITHOUT_GOALS = Diagnosis(
    heat,
    distance=_share_left,
    mechanics=lambda rules: rules.used_elements,
    colors=lambda rules: rules.color_count,
    leftover_rule="leftover_score",
)

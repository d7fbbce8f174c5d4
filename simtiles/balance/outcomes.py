"""What a tuned level came to on fresh games, in words that claim no more than was measured."""

from dataclasses import dataclass, replace
from math import inf, isfinite
from typing import Any, Literal

from simtiles.balance.search import Reading
from simtiles.balance.targets import Target
from simtiles.scenario.model import PlayersSetup
from simtiles.stats.bounds import CAPPED_ADVICE, PLAYERS_ADVICE, advice
from simtiles.stats.intervals import Estimate

Status = Literal["reached", "nearest", "undecided", "missed"]
MET = ("reached", "nearest")
STATUSES = (*MET, "undecided", "missed")  # from the best


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str = ""
    games_needed: int | None = None


@dataclass(frozen=True)
class Rival:
    """Another candidate that the search could not rule out, and its reading of the same target."""

    values: dict[str, Any]
    reading: Reading


def judge_target(fresh: Reading, searched: Reading, rivals: list[Rival], games: int) -> Verdict:
    """`searched` is the winner's reading in the search, on the games that its rivals played too."""
    if fresh.target.nearest:
        return _judge_value(fresh, searched, rivals, games)
    bounds = fresh.target.bounds
    if bounds.holds(fresh.wide):
        return Verdict("reached")
    if not bounds.excludes(fresh.wide):
        return _undecided(fresh, games)
    if not rivals:
        return Verdict("missed")
    rival = min(rivals, key=lambda each: fresh.target.miss(each.reading.found.mean))
    values = ", ".join(f"{key} = {value}" for key, value in rival.values.items())
    open_question = _undecided(rival.reading, games)
    return replace(open_question, reason=f"{values} may meet it; {open_question.reason}")


def _judge_value(fresh: Reading, searched: Reading, rivals: list[Rival], games: int) -> Verdict:
    target, found, near = fresh.target, fresh.found, fresh.target.bounds
    touches = found.low <= target.least <= found.high
    if near.holds(fresh.wide):
        return Verdict("reached" if touches else "nearest")
    if fresh.wide.high == inf and isfinite(found.high) and not near.excludes(fresh.wide):
        return Verdict("undecided", CAPPED_ADVICE)
    others = [rival.reading.found for rival in rivals]
    # If another is surely nearer, then this one was chosen for another target's sake.
    if any(_furthest(target, other) < _closest(target, searched.found) for other in others):
        return Verdict("missed") if near.excludes(fresh.wide) else _undecided(fresh, games)
    # The nearest will do, unless the target lies beyond all that the grid offers.
    means = [each.mean for each in (searched.found, *others)]
    between = any(x <= target.least for x in means) and any(x >= target.least for x in means)
    return Verdict("nearest" if between or not near.excludes(fresh.wide) else "missed")


def _closest(target: Target, found: Estimate) -> float:
    return target.miss(min(max(target.least, found.low), found.high))


def _furthest(target: Target, found: Estimate) -> float:
    return max(target.miss(found.low), target.miss(found.high))


def _undecided(reading: Reading, games: int) -> Verdict:
    if isinstance(reading.setup, PlayersSetup):
        return Verdict("undecided", f"{PLAYERS_ADVICE}; a single value asks for the nearest")
    bounds, found = reading.target.bounds, reading.found
    if bounds.standing(reading.wide.low, reading.wide.high) != bounds.standing(
        found.low, found.high
    ):
        return Verdict("undecided", CAPPED_ADVICE)
    need = bounds.games_needed(found, games)
    middle = (bounds.least + bounds.most) / 2
    if isfinite(middle) and (need is None or reading.target.miss(found.mean) > 0):
        # More games sharpen the search too, so ask for what a candidate in the middle would need.
        centered = Estimate(middle, middle - found.half_width, middle + found.half_width)
        need = bounds.games_needed(centered, games)
    return Verdict("undecided", advice(need), need)

"""Checks on a journey's figures, such as `journey:finished`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from simtiles.checks.baseline import BaselineEntry
from simtiles.checks.coverage import has_range, names_match
from simtiles.checks.results import BASELINE, NO_BASELINE, CheckResult, change_bounds, range_bounds
from simtiles.checks.verdicts import (
    InterimLook,
    Judgement,
    MetricChange,
    Widths,
    judge_change,
    judge_range,
    with_value,
)
from simtiles.core.errors import InputError, suggest
from simtiles.journeys.figures import Figures
from simtiles.journeys.plan import Plan
from simtiles.scenario.journey import ALL, JOURNEY, OF_A_LEVEL, OF_THE_WHOLE
from simtiles.scenario.metrics import refuse_percentages
from simtiles.scenario.schema import BASE, Check
from simtiles.stats.difference import Difference
from simtiles.stats.intervals import Estimate, stretched

_UNDECIDED = "more games, or more players, should decide it"


@dataclass(frozen=True, eq=False)
class Guard:
    """A check, and one figure that it covers."""

    check: Check
    unjudged: CheckResult  # with a reason, it is only to be measured

    @property
    def figure(self) -> tuple[str, str]:
        return self.unjudged.level, self.unjudged.metric.partition(":")[2]


def guards_of(checks: Sequence[tuple[str, Check]], plan: Plan) -> list[Guard]:
    """Refuses a check that could never fail. A level's metric covers `all` only by that name."""
    guards, known = list[Guard](), {**OF_A_LEVEL, **OF_THE_WHOLE}
    for where, check in checks:
        if (metric := check.metric.partition(":")[2].strip().lower()) not in known:
            raise InputError(
                f"{where}.metric: a journey has no {metric[:60]!r}; {suggest(metric, known)}"
            )
        if known[metric][0] == "share":
            refuse_percentages(check, f"{JOURNEY}:{metric}", where)
        if check.bot != "*":
            raise InputError(f"{where}.bot: a journey's players are its `mix`; remove this")
        is_total = metric not in OF_A_LEVEL or check.level.strip().lower() == ALL
        levels = [ALL] * (metric in OF_THE_WHOLE) if is_total else plan.scenario.names("level")
        compared = plan.variations[check.against == BASE and not has_range(check) :]
        names = [(level, variation.name) for variation in compared for level in levels]
        if not (names := [each for each in names if names_match(check, (*each, ""))]):
            offered = ", ".join(variation.name for variation in plan.variations)
            raise InputError(
                f"{where}: it matches no journey; check its level and variant ({offered})"
            )
        for level, variant in names:
            where_and_what = (level, variant, JOURNEY, f"{JOURNEY}:{metric}")
            unjudged = CheckResult(*where_and_what, "", "skipped", unit=known[metric][0])
            guards += _guards(check, unjudged, variant == plan.variations[0].name)
    return guards


def _guards(check: Check, unjudged: CheckResult, is_first: bool) -> Iterator[Guard]:
    if has_range(check):
        yield Guard(check, replace(unjudged, bounds=range_bounds(check)))
    if check.against and not (check.against == BASE and is_first):
        yield Guard(check, replace(unjudged, bounds=change_bounds(check), against=check.against))


def without_baseline(guard: Guard, why: str = NO_BASELINE) -> Guard:
    if guard.unjudged.against != BASELINE:
        return guard
    return replace(guard, unjudged=replace(guard.unjudged, against=None, reason=why))


def judge_guard(
    guard: Guard, look: InterimLook, own: Figures, old: Figures | BaselineEntry | None
) -> Judgement:
    """`old` is what a change is measured from."""
    unjudged, key = guard.unjudged, guard.figure
    most = 1 if unjudged.unit == "share" else inf

    def at(found: Estimate, confidence: float) -> Widths:
        """A journey's intervals allow for capped games already."""
        return (stretched(found, confidence, most),) * 2

    def compare(_: str, confidence: float) -> MetricChange:
        value = at(own.estimate(key), confidence)
        if isinstance(old, BaselineEntry):
            base, _wide = at(old.estimates(unjudged.metric)[0], confidence)
            return MetricChange.of(
                Difference(base, value[0], identical=old.digest == own.digest), base, value[0]
            )
        assert old

        def less(factor: float) -> Widths:
            found = own.change(old, key, factor)
            return (stretched(found, confidence, least=-inf),) * 2

        return MetricChange(at(old.estimate(key), confidence), value, less)

    if unjudged.reason:
        return with_value(unjudged, own.estimate(key), look.games), False
    if unjudged.against:
        result, is_open = judge_change(unjudged, guard.check, look, compare)
    else:
        result, is_open = judge_range(unjudged, guard.check, look, partial(at, own.estimate(key)))
    if result.status == "undecided":
        result = replace(result, reason=_UNDECIDED, games_needed=None)
    return result, is_open

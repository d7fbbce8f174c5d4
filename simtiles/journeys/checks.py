"""Checks on a journey's figures, such as `journey:finished`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import hypot

from simtiles.checks.baseline import BaselineEntry, stored_estimate
from simtiles.checks.coverage import has_range, names_match
from simtiles.checks.results import (
    LACKING,
    CheckResult,
    allowed_changes,
    change_bounds,
    range_bounds,
)
from simtiles.core.batch import Json
from simtiles.core.errors import InputError, suggest
from simtiles.journeys.figures import Journeys
from simtiles.journeys.plan import Plan
from simtiles.scenario.journey import ALL, JOURNEY, OF_A_LEVEL, OF_THE_WHOLE
from simtiles.scenario.metrics import refuse_percentages
from simtiles.scenario.schema import BASE, Check
from simtiles.stats.bounds import Bounds
from simtiles.stats.intervals import Estimate

_UNDECIDED = "more games, or more players, should decide it"


@dataclass(frozen=True)
class Guard:
    """A check, and one figure that it covers."""

    check: Check
    level: str
    variant: str
    metric: str

    @property
    def name(self) -> str:
        return f"{JOURNEY}:{self.metric}"


def guards_of(checks: Sequence[tuple[str, Check]], plan: Plan) -> list[Guard]:
    """Refuses a check that could never fail. A level's metric covers `all` only by that name."""
    guards, known = [], {**OF_A_LEVEL, **OF_THE_WHOLE}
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
        if not (own := [Guard(check, *n, metric) for n in names if names_match(check, (*n, ""))]):
            offered = ", ".join(variation.name for variation in plan.variations)
            raise InputError(
                f"{where}: it matches no journey; check its level and variant ({offered})"
            )
        guards += own
    return guards


def judge_journeys(
    guards: Sequence[Guard], journeys: Journeys, baseline: Sequence[BaselineEntry] | None
) -> Iterator[CheckResult]:
    entries = {entry.key: entry for entry in baseline or ()}
    base = next(iter(journeys.figures.values()))
    for guard in guards:
        check, own, key = guard.check, journeys.figures[guard.variant], (guard.level, guard.metric)
        found, unit = own.estimate(key), {**OF_A_LEVEL, **OF_THE_WHOLE}[guard.metric][0]
        names, numbers = (guard.level, guard.variant, JOURNEY), (found.mean, found.low, found.high)
        result = CheckResult(
            *names, guard.name, range_bounds(check), "skipped", "", *numbers, unit=unit
        )
        if has_range(check):
            yield _decided(result, [(Bounds.of(check.min, check.max), found)])
        result, entry = replace(result, bounds=change_bounds(check)), entries.get(names)
        if check.against == BASE and own is not base:
            yield _changed(result, check, base.estimate(key), partial(own.change, base, key))
        elif check.against == "baseline" and baseline is None:
            yield replace(result, reason="no baseline was given")
        elif check.against == "baseline" and not (entry and guard.name in entry.metrics):
            yield replace(result, reason=LACKING)
        elif check.against == "baseline" and entry:
            same = entry.digest == own.digest
            stored = found if same else entry.estimates(guard.name)[0]
            yield _changed(result, check, stored, partial(_unpaired, found, stored, same))


def _unpaired(now: Estimate, then: Estimate, same: bool, factor: float) -> Estimate:
    mean = now.mean - factor * then.mean
    if same:
        low, high = sorted((1 - factor) * end for end in (now.low, now.high))
        return Estimate(mean, low, high)
    below, above = hypot(now.below, factor * then.above), hypot(now.above, factor * then.below)
    return Estimate(mean, mean - below, mean + above)


def _changed(
    result: CheckResult, check: Check, base: Estimate, change: Callable[[float], Estimate]
) -> CheckResult:
    tests = [(bounds, change(factor)) for bounds, factor in allowed_changes(check)]
    plain = change(1)
    result = replace(result, against=check.against, base=base.mean)
    return _decided(replace(result, diff_low=plain.low, diff_high=plain.high), tests)


def _decided(result: CheckResult, tests: Sequence[tuple[Bounds, Estimate]]) -> CheckResult:
    if any(bounds.excludes(found) for bounds, found in tests):
        return replace(result, status="fail")
    if all(bounds.holds(found) for bounds, found in tests):
        return replace(result, status="pass")
    return replace(result, status="undecided", reason=_UNDECIDED)


def baseline_entries(guards: Sequence[Guard], journeys: Journeys) -> list[BaselineEntry]:
    entries: dict[tuple[str, str], BaselineEntry] = {}
    for guard in guards:
        own = journeys.figures[guard.variant]
        about: Json = {"level": guard.level, "variant": guard.variant, "bot": JOURNEY}
        new = BaselineEntry(**about, digest=own.digest, settings={}, metrics={})
        entry = entries.setdefault((guard.level, guard.variant), new)
        entry.metrics[guard.name] = stored_estimate(own.estimate((guard.level, guard.metric)))
    return list(entries.values())

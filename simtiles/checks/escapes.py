"""Setups that no check could judge, and changes that are meant."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from simtiles.checks.baseline import Baseline
from simtiles.checks.coverage import lacking, names_match
from simtiles.checks.results import (
    BASELINE,
    EVERY_METRIC,
    GONE,
    LACKING,
    LOST,
    UNCHANGED,
    UNLOADED,
    UNSETTLED,
    CheckResult,
    change_bounds,
    range_bounds,
)
from simtiles.scenario.metrics import parse_metric
from simtiles.scenario.model import Scenario


def escapes(
    scenario: Scenario, whole: Scenario, baseline: Baseline | None, judged: Sequence[CheckResult]
) -> Iterator[CheckResult]:
    for level in scenario.skipped:
        names = (level, scenario.setups[0].variant, scenario.setups[0].bot)
        yield CheckResult(*names, EVERY_METRIC, "can be measured", "skipped", UNLOADED)
    for check in whole.checks:
        metric = parse_metric(check.metric, whole.game)
        bounds = change_bounds(check) if check.against else range_bounds(check)
        for setup in lacking(check, metric, scenario):
            yield CheckResult(*setup.key, metric.name, bounds, "skipped", LOST, unit=metric.unit)
    if baseline is None:
        return
    for entry in baseline.gone(whole, scenario):
        yield CheckResult(*entry.key, EVERY_METRIC, "is in the scenario", "skipped", GONE)
    gone = [entry.key for entry in baseline.gone(whole, whole)]
    # A level that is renamed can slip out from under the checks that name it.
    if any(names_match(check, key) for key in gone for check in whole.checks):
        known = baseline.by_key.keys() | {r.key for r in judged if r.reason == LACKING}
        for key in (setup.key for setup in scenario.setups if setup.key not in known):
            yield CheckResult(*key, EVERY_METRIC, "is in the baseline", "skipped", LACKING)


def may_be_meant(result: CheckResult) -> bool:
    """Only a change from the baseline can be. Other checks hold for every version."""
    is_a_change = result.against == BASELINE or result.metric == EVERY_METRIC
    is_unsettled = result.status in UNSETTLED and result.reason != UNCHANGED
    return result.reason in (LACKING, GONE) or (is_a_change and is_unsettled)


def with_accepted(
    results: Sequence[CheckResult], accepted: Baseline, holds: Callable[[CheckResult], bool]
) -> Iterator[CheckResult]:
    """`holds` says whether the accepted baseline has a result's setup as it now is."""
    for result in results:
        is_meant = may_be_meant(result) and (
            result.key not in accepted.by_key if result.reason == GONE else holds(result)
        )
        yield replace(result, status="accepted") if is_meant else result

"""Judging a scenario's checks. An interval wholly inside passes, and wholly outside fails."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isclose, isfinite, isnan, nan, sqrt
from typing import Literal

from simtiles.balance.baseline import Baseline, Entry
from simtiles.balance.compare import TOLERANCE, corrected, slack
from simtiles.balance.coverage import covered, has_range
from simtiles.scenario.metrics import Metric, applies, parse_metric
from simtiles.scenario.model import BASE, PlayersSetup, Setup
from simtiles.scenario.schema import Check
from simtiles.stats.bounds import CAPPED_ADVICE, PLAYERS_ADVICE, Bounds, advice
from simtiles.stats.difference import Difference, difference
from simtiles.stats.estimate import estimate, with_capped
from simtiles.stats.intervals import CONFIDENCE, Estimate, z_value
from simtiles.stats.tables import setup_metrics
from simtiles.store.run import Run

EVERY_METRIC, LACKING = "every metric", "the baseline lacks it"
Status = Literal["pass", "fail", "undecided", "skipped"]


@dataclass(frozen=True)
class Result:
    level: str
    variant: str
    bot: str
    metric: str
    bounds: str
    status: Status
    reason: str = ""
    value: float = nan
    low: float = nan
    high: float = nan
    against: str | None = None
    base: float = nan
    diff_low: float = nan
    diff_high: float = nan
    games_needed: int | None = None


@dataclass(frozen=True)
class _Test:
    """One bound, and what is held against it."""

    bounds: Bounds
    found: Estimate
    wide: Estimate  # allowing for capped games
    stored: Estimate | None = None  # the part of it that comes from a baseline


@dataclass(frozen=True)
class Gate:
    baseline: Baseline | None = None
    strict: bool = False  # what escapes the baseline fails


def judge(run: Run, gate: Gate) -> list[Result]:
    scenario, results = run.scenario, []
    entries = gate.baseline.by_key() if gate.baseline else None
    for check in scenario.checks:
        metric = parse_metric(check.metric, scenario.game)
        for setup in covered(check, metric, scenario):
            if has_range(check):
                results.append(_judge_range(check, metric, run, setup))
            if check.against and not (check.against == BASE and setup.variant == BASE):
                results.append(_judge_change(check, metric, run, setup, entries))
    if entries and not any(check.against == "baseline" for check in scenario.checks):
        known = sum(setup.key in entries for setup in scenario.setups)
        for setup in scenario.setups:
            results += _judge_all(run, setup, entries.get(setup.key), known)
    if not gate.strict:
        return results
    for level in scenario.skipped:
        names = (level, scenario.setups[0].variant, scenario.setups[0].bot)
        results.append(Result(*names, EVERY_METRIC, "can be measured", "fail", "it did not load"))
    return [replace(r, status="fail") if r.reason == LACKING else r for r in results]


def _measured(
    metric: Metric, run: Run, setup: Setup, bounds: str
) -> tuple[Result, Estimate, Estimate]:
    sample = run.sample(setup)
    found = estimate(metric, sample)
    result = Result(
        *setup.key, metric.name, bounds, "skipped", "", found.mean, found.low, found.high
    )
    return result, found, with_capped(metric, sample, setup.game)


def _judge_range(check: Check, metric: Metric, run: Run, setup: Setup) -> Result:
    limits = (("at least", check.min), ("at most", check.max))
    bounds = " and ".join(f"{words} {limit:.10g}" for words, limit in limits if limit is not None)
    result, found, wide = _measured(metric, run, setup, bounds)
    test = _Test(Bounds.of(check.min, check.max), found, wide)
    return _decide(result, [test], setup, run.scenario.games)


def _judge_change(
    check: Check,
    metric: Metric,
    run: Run,
    setup: Setup,
    entries: dict[tuple[str, str, str], Entry] | None,
) -> Result:
    limits = [(-1, "drops", check.max_drop), (1, "rises", check.max_rise)]
    bounds = " and ".join(
        f"{verb} at most {limit if isinstance(limit, str) else format(limit, '.10g')}"
        for _, verb, limit in limits
        if limit is not None
    )
    result, found, wide = _measured(metric, run, setup, f"{bounds} from {check.against}")
    if check.against == BASE:
        if not (base := run.scenario.base_of(setup)):
            return replace(result, reason="base was not played")
        if not applies(metric, base):
            return replace(result, reason="base has no such figure")
        change = difference(metric, run.sample(base), run.sample(setup), paired=True)
        base_wide = with_capped(metric, run.sample(base), setup.game)
        unchanged = change.identical
    else:
        if entries is None:
            return replace(result, reason="no baseline was given")
        if setup.key not in entries or metric.name not in entries[setup.key].metrics:
            return replace(result, reason=LACKING)
        stored, base_wide = entries[setup.key].metrics[metric.name].estimates()
        unchanged = entries[setup.key].digest == run.digest_of(setup) and _agree(found, stored)
        change = (
            Difference(found, found, identical=True) if unchanged else Difference(stored, found)
        )
    if unchanged:
        wide, base_wide = change.value, change.base

    tests = []
    for sign, _, limit in limits:
        if limit is not None:
            factor = 1 + sign * float(limit[:-1]) / 100 if isinstance(limit, str) else 1.0
            edge = 0 if isinstance(limit, str) else sign * limit
            allowed = Bounds(most=edge) if sign > 0 else Bounds(least=edge)
            fixed = change.base if check.against != BASE and not unchanged else None
            tests.append(_Test(allowed, *_changes(change, factor, base_wide, wide), fixed))
    low, high = change.interval()
    result = replace(
        result, against=check.against, base=change.base.mean, diff_low=low, diff_high=high
    )
    result = _decide(result, tests, setup, run.scenario.games)
    return (
        replace(result, reason=result.reason or "the games are identical") if unchanged else result
    )


def _agree(found: Estimate, stored: Estimate) -> bool:
    """A digest leaves out a few counters, so equal digests are not quite enough."""
    return isnan(found.mean) or isclose(found.mean, stored.mean, rel_tol=1e-7)


def _changes(
    change: Difference, factor: float, base_wide: Estimate, wide: Estimate
) -> tuple[Estimate, Estimate]:
    """value - factor * base, as measured and allowing for capped games."""

    def beyond(far: float, near: float) -> float:
        return far - near if far > near else 0

    base, value, weight = change.base, change.value, max(factor, 1e-9)
    center, (low, high) = value.mean - factor * base.mean, change.interval(factor)
    least = low - beyond(value.low, wide.low) - weight * beyond(base_wide.high, base.high)
    most = high + beyond(wide.high, value.high) + weight * beyond(base.low, base_wide.low)
    return Estimate(center, low, high), Estimate(center, least, most)


def _decide(result: Result, tests: list[_Test], setup: Setup, games: int) -> Result:
    if any(test.bounds.excludes(test.wide) for test in tests):
        return replace(result, status="fail")
    if all(test.bounds.holds(test.wide) for test in tests):
        return replace(result, status="pass")
    result = replace(result, status="undecided")
    if isinstance(setup, PlayersSetup):
        return replace(result, reason=PLAYERS_ADVICE)
    tests = [test for test in tests if not test.bounds.holds(test.found)]
    if not tests or any(test.bounds.excludes(test.found) for test in tests):
        return replace(result, reason=CAPPED_ADVICE)
    if any(isnan(test.found.mean) for test in tests):
        return replace(result, reason="no game gave it a value")
    # One bound that looks missed would settle it. Otherwise all must be shown to hold.
    missed = [t for t in tests if t.bounds.standing(t.found.mean, t.found.mean) == "outside"]
    needs = [(_games_needed(test, games), test) for test in missed or tests]
    need, test = (min if missed else max)(needs, key=lambda pair: pair[0] or 2**63)
    if need is None and test.stored:
        return replace(result, reason=_baseline_advice(test, test.stored))
    return replace(result, games_needed=need, reason=advice(need))


def _games_needed(test: _Test, games: int) -> int | None:
    return test.bounds.games_needed(test.found, games, test.stored.half_width if test.stored else 0)


def _baseline_advice(test: _Test, stored: Estimate) -> str:
    mean, reach = test.found.mean, sqrt(2) * stored.half_width
    both = test.bounds.games_needed(Estimate(mean, mean - reach, mean + reach), stored.n)
    remedy = f"save it again with about {both:,}, and play as many" if both else "allow a margin"
    return f"the baseline's own {stored.n:,} games are the limit; {remedy}"


def _judge_all(run: Run, setup: Setup, entry: Entry | None, setups: int) -> Iterator[Result]:
    """Where no check names the baseline, any metric that has clearly moved from it fails."""
    overall = Result(*setup.key, EVERY_METRIC, f"within {TOLERANCE:.0%} of baseline", "pass")
    if entry is None:
        yield replace(overall, status="skipped", reason=LACKING)
        return
    if entry.digest == run.digest_of(setup):
        yield replace(overall, reason="the games are identical")
        return
    metrics = [metric for metric in setup_metrics(setup) if metric.name in entry.metrics]
    stretch = z_value(corrected(len(metrics) * setups)) / z_value(CONFIDENCE)
    standings = set()
    for metric in metrics:
        result, found, _ = _measured(metric, run, setup, overall.bounds)
        stored = entry.metrics[metric.name].estimates()[0]
        low, high = Difference(_stretched(stored, stretch), _stretched(found, stretch)).interval()
        standings.add(standing := slack(stored, TOLERANCE).standing(low, high))
        if standing == "outside":
            result = replace(result, status="fail", against="baseline", base=stored.mean)
            yield replace(result, diff_low=low, diff_high=high)
    if standings == {"inside"}:
        yield overall
    elif "outside" not in standings:
        reason = "the games differ, but no metric clearly does; write checks against the baseline"
        yield replace(overall, status="undecided", reason=reason)


def _stretched(found: Estimate, by: float) -> Estimate:
    if not isfinite(found.mean):
        return found
    return Estimate(found.mean, found.mean - found.below * by, found.mean + found.above * by)

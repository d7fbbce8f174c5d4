"""Judging a scenario's checks. An interval wholly inside passes, and wholly outside fails."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf, isfinite, isnan, sqrt
from typing import Protocol

from simtiles.checks.baseline import Baseline, BaselineEntry
from simtiles.checks.coverage import covered, has_range, lacking, names_match
from simtiles.checks.results import (
    EVERY_METRIC,
    GONE,
    LACKING,
    LOST,
    MISSING,
    NO_BASE,
    NOTHING,
    UNLOADED,
    CheckResult,
    allowed_changes,
    change_bounds,
    range_bounds,
)
from simtiles.play.pool import Pool
from simtiles.scenario.metrics import Metric, applies, parse_metric
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup, SetupKey
from simtiles.scenario.schema import BASE, Check
from simtiles.stats.analysis import analyze
from simtiles.stats.bounds import CAPPED_ADVICE, PLAYERS_ADVICE, UNSEEN_ADVICE, Bounds, advice
from simtiles.stats.comparison import TOLERANCE, slack
from simtiles.stats.difference import Difference, difference
from simtiles.stats.estimate import with_capped
from simtiles.stats.intervals import CONFIDENCE, Estimate, corrected, z_value
from simtiles.stats.summary import setup_metrics
from simtiles.stats.tables import Summaries
from simtiles.store.run import Run
from simtiles.store.stored_games import StoredGames


class _Estimates(Protocol):
    """A setup's summary, or the baseline's entry that stands in for it."""

    @property
    def digest(self) -> str: ...
    def estimates(self, metric: str) -> tuple[Estimate, Estimate]: ...


@dataclass(frozen=True)
class _Test:
    """One bound, and what is held against it."""

    bounds: Bounds
    found: Estimate
    wide: Estimate  # allowing for capped games
    stored: Estimate | None = None  # the part of it that comes from a baseline


@dataclass(frozen=True)
class Gate:
    scenario: Scenario  # all that is judged. The baseline answers for what a run of it leaves out.
    whole: Scenario  # the same, before it was narrowed to some levels, variants or bots
    baseline: Baseline | None = None
    strict: bool = False  # what escapes its checks fails
    must_judge: bool = False  # it fails if it judges nothing
    of_journeys: Sequence[CheckResult] = ()  # judged already


def judge(gate: Gate, run: Run | None, summaries: Summaries, pool: Pool) -> list[CheckResult]:
    scenario = gate.scenario
    entries = gate.baseline.by_key if gate.baseline else {}
    figures: dict[SetupKey, _Estimates] = {**entries}
    figures |= {setup.key: summary for setup, summary in summaries.items()}
    results: list[CheckResult] = []
    paired = {}  # work for the pool, by its place in `results`
    for check in scenario.checks:
        metric = parse_metric(check.metric, scenario.game)
        for setup in covered(check, metric, scenario):
            own = figures[setup.key]
            if has_range(check):
                results.append(_judge_range(check, metric, setup, own, scenario.games))
            if not check.against or (check.against, setup.variant) == (BASE, BASE):
                continue
            result = _unjudged(metric, setup, own, change_bounds(check))
            if check.against != BASE:
                result = _against_baseline(check, result, setup, own, gate)
            elif not (base := scenario.base_of(setup)):
                result = replace(result, reason="base was not played")
            elif not applies(metric, base):
                result = replace(result, reason=NO_BASE)
            elif run and {base.key, setup.key} <= run.scenario.by_key.keys():
                work = partial(_against_base, check, metric, result)
                paired[len(results)] = work, [run.stored(base), run.stored(setup)]
            else:
                result = entries[setup.key].against_base_as(result)
            results.append(result)
    for place, result in zip(paired, analyze(pool, list(paired.values())), strict=True):
        results[place] = result
    written: list[Check | CheckResult] = [*gate.whole.checks, *gate.of_journeys]
    if entries and not any(each.against == "baseline" for each in written):
        known = sum(setup.key in entries for setup in gate.whole.setups)
        for setup in scenario.setups:
            results += _judge_all(setup, figures[setup.key], entries.get(setup.key), known)
    results += gate.of_journeys
    results += _escapes(gate, {(r.level, r.variant, r.bot) for r in results if r.reason == LACKING})
    if gate.strict:
        results = [replace(r, status="fail") if r.reason in MISSING else r for r in results]
    if gate.must_judge and all(result.status == "skipped" for result in results):
        results.append(
            CheckResult(*scenario.setups[0].key, EVERY_METRIC, "is judged", "fail", NOTHING)
        )
    return results


def _escapes(gate: Gate, new: set[SetupKey]) -> Iterator[CheckResult]:
    """What no check could judge. `new` are the setups that are known to have no baseline."""
    scenario = gate.scenario
    whole = gate.whole
    entries = gate.baseline.by_key if gate.baseline else {}
    for level in scenario.skipped:
        names = (level, scenario.setups[0].variant, scenario.setups[0].bot)
        yield CheckResult(*names, EVERY_METRIC, "can be measured", "skipped", UNLOADED)
    for check in whole.checks:
        metric = parse_metric(check.metric, whole.game)
        bounds = change_bounds(check) if check.against else range_bounds(check)
        for setup in lacking(check, metric, scenario):
            yield CheckResult(*setup.key, metric.name, bounds, "skipped", LOST, unit=metric.unit)
    gone = [entry.key for entry in gate.baseline.gone(whole)] if gate.baseline else []
    only = scenario.source.only if scenario.source else {}
    for key in gone:
        named = zip(KEYS, key, strict=True)
        if all(name in scenario.names(kind) for kind, name in named if only.get(kind)):
            yield CheckResult(*key, EVERY_METRIC, "is in the scenario", "skipped", GONE)
    # A level that is renamed can slip out from under the checks that name it.
    if any(names_match(check, key) for key in gone for check in whole.checks):
        for key in (s.key for s in scenario.setups if not (s.key in entries or s.key in new)):
            yield CheckResult(*key, EVERY_METRIC, "is in the baseline", "skipped", LACKING)


def _unjudged(metric: Metric, setup: Setup, figures: _Estimates, bounds: str) -> CheckResult:
    found = figures.estimates(metric.name)[0]
    numbers = (found.mean, found.low, found.high)
    return CheckResult(*setup.key, metric.name, bounds, "skipped", "", *numbers, unit=metric.unit)


def _judge_range(
    check: Check, metric: Metric, setup: Setup, own: _Estimates, games: int
) -> CheckResult:
    test = _Test(Bounds.of(check.min, check.max), *own.estimates(metric.name))
    return _decide(_unjudged(metric, setup, own, range_bounds(check)), [test], setup, games)


def _against_base(
    check: Check, metric: Metric, result: CheckResult, base: StoredGames, other: StoredGames
) -> CheckResult:
    before, after, game = base.sample(), other.sample(), other.setup.game
    change = difference(metric, before, after, paired=True)
    base_wide = with_capped(metric, before, game, change.base)
    wide = with_capped(metric, after, game, change.value)
    return _judge_change(check, result, change, base_wide, wide, other.setup, other.games)


def _against_baseline(
    check: Check, result: CheckResult, setup: Setup, own: _Estimates, gate: Gate
) -> CheckResult:
    if gate.baseline is None:
        return replace(result, reason="no baseline was given")
    entry = gate.baseline.by_key.get(setup.key)
    if entry is None or result.metric not in entry.metrics:
        return replace(result, reason=LACKING)
    (found, wide), (stored, base_wide) = (each.estimates(result.metric) for each in (own, entry))
    unchanged = entry.digest == own.digest
    change = Difference(found, found, identical=True) if unchanged else Difference(stored, found)
    return _judge_change(check, result, change, base_wide, wide, setup, gate.scenario.games)


def _judge_change(
    check: Check,
    result: CheckResult,
    change: Difference,
    base_wide: Estimate,
    wide: Estimate,
    setup: Setup,
    games: int,
) -> CheckResult:
    if change.identical:
        wide, base_wide = change.value, change.base
    fixed = change.base if check.against != BASE and not change.identical else None
    tests = [
        _Test(allowed, *_changes(change, factor, base_wide, wide), fixed)
        for allowed, factor in allowed_changes(check)
    ]
    low, high = change.interval()
    result = replace(
        result, against=check.against, base=change.base.mean, diff_low=low, diff_high=high
    )
    result = _decide(result, tests, setup, games)
    if change.identical and not result.reason:
        return replace(result, reason="the games are identical")
    return result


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


def _decide(result: CheckResult, tests: list[_Test], setup: Setup, games: int) -> CheckResult:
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
    if result.high == inf and result.value == 0:
        return replace(result, reason=UNSEEN_ADVICE.format(result.metric.removesuffix("_per_move")))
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


def _judge_all(
    setup: Setup, own: _Estimates, entry: BaselineEntry | None, setups: int
) -> Iterator[CheckResult]:
    """Where no check names the baseline, any metric that has clearly moved from it fails."""
    overall = CheckResult(*setup.key, EVERY_METRIC, f"within {TOLERANCE:.0%} of baseline", "pass")
    if entry is None:
        yield replace(overall, status="skipped", reason=LACKING)
        return
    if entry.digest == own.digest:
        yield replace(overall, reason="the games are identical")
        return
    metrics = [metric for metric in setup_metrics(setup) if metric.name in entry.metrics]
    stretch = z_value(corrected(len(metrics) * setups)) / z_value(CONFIDENCE)
    standings = set()
    for metric in metrics:
        found, stored = (each.estimates(metric.name)[0] for each in (own, entry))
        low, high = Difference(_stretched(stored, stretch), _stretched(found, stretch)).interval()
        standings.add(standing := slack(stored, TOLERANCE).standing(low, high))
        if standing == "outside":
            result = _unjudged(metric, setup, own, overall.bounds)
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

"""Judging a scenario's checks. An interval wholly inside passes, and wholly outside fails."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, inf, isclose, isfinite, isnan, log10, nan
from typing import Literal

from simtiles.balance.baseline import Baseline, Entry
from simtiles.balance.compare import TOLERANCE, corrected, verdict
from simtiles.balance.coverage import covered, has_range
from simtiles.scenario.metrics import Metric, applies, parse_metric
from simtiles.scenario.model import BASE, Setup
from simtiles.scenario.schema import Check
from simtiles.stats.difference import Difference, difference
from simtiles.stats.estimate import estimate, with_capped
from simtiles.stats.intervals import CONFIDENCE, Estimate, z_value
from simtiles.stats.tables import setup_metrics
from simtiles.store.run import Run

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
class _Margin:
    """How far an estimate is inside one bound: its interval, and that allowing for capped games."""

    center: float
    low: float
    high: float
    least: float
    most: float

    def flipped(self) -> "_Margin":
        return _Margin(-self.center, -self.high, -self.low, -self.most, -self.least)

    def less(self, bound: float) -> "_Margin":
        return _Margin(
            *(x - bound for x in (self.center, self.low, self.high, self.least, self.most))
        )


def judge(run: Run, baseline: Baseline | None = None) -> list[Result]:
    scenario, results = run.scenario, []
    entries = baseline.by_key() if baseline else None
    for check in scenario.checks:
        metric = parse_metric(check.metric, scenario.game)
        for setup in covered(check, metric, scenario):
            if has_range(check):
                results.append(_judge_range(check, metric, run, setup))
            if check.against and not (check.against == BASE and setup.variant == BASE):
                results.append(_judge_change(check, metric, run, setup, entries))
    if entries and not any(check.against == "baseline" for check in scenario.checks):
        known = [setup for setup in scenario.setups if setup.key in entries]
        for setup in known:
            results += _judge_all(run, setup, entries[setup.key], len(known))
    return results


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
    margin = _Margin(found.mean, found.low, found.high, wide.low, wide.high)
    margins = [] if check.min is None else [margin.less(check.min)]
    margins += [] if check.max is None else [margin.less(check.max).flipped()]
    return _decide(result, margins, run.scenario.games)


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
        unchanged = change.identical and run.digest_of(base) == run.digest_of(setup)
    else:
        if entries is None:
            return replace(result, reason="no baseline was given")
        if setup.key not in entries or metric.name not in entries[setup.key].metrics:
            return replace(result, reason="the baseline lacks it")
        stored, base_wide = entries[setup.key].metrics[metric.name].estimates()
        unchanged = entries[setup.key].digest == run.digest_of(setup)
        # A digest leaves out a few counters.
        unchanged &= isnan(found.mean) or isclose(found.mean, stored.mean, rel_tol=1e-7)
        change = (
            Difference(found, found, identical=True) if unchanged else Difference(stored, found)
        )
    if unchanged:
        wide, base_wide = change.value, change.base

    margins = []
    for sign, _, limit in limits:
        if limit is not None:
            factor = 1 + sign * float(limit[:-1]) / 100 if isinstance(limit, str) else 1.0
            margin = _change_margin(change, factor, base_wide, wide)
            margin = margin.less(0 if isinstance(limit, str) else sign * limit)
            margins.append(margin.flipped() if sign > 0 else margin)
    low, high = change.interval()
    result = replace(
        result, against=check.against, base=change.base.mean, diff_low=low, diff_high=high
    )
    result = _decide(result, margins, run.scenario.games)
    return (
        replace(result, reason=result.reason or "the games are identical") if unchanged else result
    )


def _change_margin(
    change: Difference, factor: float, base_wide: Estimate, wide: Estimate
) -> _Margin:
    def beyond(far: float, near: float) -> float:
        return far - near if far > near else 0

    base, value, weight = change.base, change.value, max(factor, 1e-9)
    low, high = change.interval(factor)
    least = low - beyond(value.low, wide.low) - weight * beyond(base_wide.high, base.high)
    most = high + beyond(wide.high, value.high) + weight * beyond(base.low, base_wide.low)
    return _Margin(value.mean - factor * base.mean, low, high, least, most)


def _decide(result: Result, margins: list[_Margin], games: int) -> Result:
    if any(margin.most < 0 for margin in margins):
        return replace(result, status="fail")
    if all(margin.least >= 0 for margin in margins):
        return replace(result, status="pass")
    result = replace(result, status="undecided")
    if any(margin.high < 0 for margin in margins) or all(margin.low >= 0 for margin in margins):
        return replace(result, reason="capped games could overturn it; raise max_moves")
    if any(isnan(margin.center) for margin in margins):
        return replace(result, reason="no game gave it a value")
    needs = [_games_needed(margin, games) for margin in margins]
    failing = [need for need, margin in zip(needs, margins, strict=True) if margin.center < 0]
    need = min(failing) if failing else max(needs)
    if not isfinite(need):
        return replace(result, reason="no count of games is sure to decide it; allow a margin")
    step = 10 ** max(int(log10(need)) - 1, 0)
    rounded = ceil(need / step) * step
    return replace(result, games_needed=rounded, reason=f"about {rounded:,} games should decide it")


def _games_needed(margin: _Margin, games: int) -> float:
    """Twice what would just clear the bound, which decides four times in five."""
    arm = margin.center - margin.low if margin.center >= 0 else margin.high - margin.center
    if margin.low >= 0:
        return games
    return 2 * games * max((arm / margin.center) ** 2, 1) if margin.center else inf


def _judge_all(run: Run, setup: Setup, entry: Entry, setups: int) -> Iterator[Result]:
    """Where no check names the baseline, any metric that has clearly moved from it fails."""
    overall = Result(*setup.key, "every metric", f"within {TOLERANCE:.0%} of baseline", "pass")
    if entry.digest == run.digest_of(setup):
        yield replace(overall, reason="the games are identical")
        return
    metrics = [metric for metric in setup_metrics(setup) if metric.name in entry.metrics]
    stretch = z_value(corrected(len(metrics) * setups)) / z_value(CONFIDENCE)
    verdicts = []
    for metric in metrics:
        result, found, _ = _measured(metric, run, setup, overall.bounds)
        stored = entry.metrics[metric.name].estimates()[0]
        change = Difference(_stretched(stored, stretch), _stretched(found, stretch))
        verdicts.append("same" if found.mean == stored.mean else verdict(change, TOLERANCE))
        if verdicts[-1] in ("higher", "lower"):
            low, high = change.interval()
            result = replace(result, status="fail", against="baseline", base=stored.mean)
            yield replace(result, diff_low=low, diff_high=high)
    if set(verdicts) == {"same"}:
        yield overall
    elif not {"higher", "lower"} & set(verdicts):
        reason = "the games differ, but no metric clearly does; write checks against the baseline"
        yield replace(overall, status="undecided", reason=reason)


def _stretched(found: Estimate, by: float) -> Estimate:
    if not isfinite(found.mean):
        return found
    return Estimate(found.mean, found.mean - found.below * by, found.mean + found.above * by)

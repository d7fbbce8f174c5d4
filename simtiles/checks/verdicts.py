"""What one look at the games says of a check.

It passes once its interval is wholly within the bounds. It fails only on a wider interval, which
allows for how many bounds the pack has, since among many some would look broken by chance.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, sqrt

from simtiles.checks.results import CheckResult
from simtiles.scenario.schema import Check
from simtiles.stats.bounds import CAPPED_ADVICE, UNSEEN_ADVICE, Bounds, advice
from simtiles.stats.difference import Difference
from simtiles.stats.intervals import Estimate

WIN_RATE, GOAL_LEFT, _PROGRESS = "win_rate", "goal_left", "progress"
_RARE, _MOST_RISE, _HOPELESS = 1 / 400, 0.1, 0.9
_SELDOM = "it was won under 1 time in 400"
_STRONGER = "so no edit could fail; check it with a stronger bot"
IDENTICAL = "the games are identical"
Widths = tuple[Estimate, Estimate]  # as measured, and allowing for capped games


@dataclass(frozen=True)
class InterimLook:
    games: int
    to_pass: float  # the confidence that each verdict needs
    to_fail: float
    has_usual_games: bool = True  # the scenario's `games`, or more
    limit: str = ""  # what more games cannot mend, if that is known beforehand


@dataclass(frozen=True)
class MetricChange:
    """Of one metric, from an old side to a new one."""

    base: Widths
    value: Widths
    less: Callable[[float], Widths]  # value - factor * base
    is_stored: bool = False  # the old side is a baseline's estimate, which more games do not narrow
    identical: bool = False

    @classmethod
    def of(
        cls, found: Difference, base_wide: Estimate, wide: Estimate, is_stored: bool = False
    ) -> "MetricChange":
        base, value = found.base, found.value
        if found.identical:
            base_wide, wide = base, value

        def less(factor: float) -> Widths:
            center, (low, high) = value.mean - factor * base.mean, found.interval(factor)
            weight = max(factor, 1e-9)
            least = low - beyond(value.low, wide.low) - weight * beyond(base_wide.high, base.high)
            most = high + beyond(wide.high, value.high) + weight * beyond(base.low, base_wide.low)
            return Estimate(center, low, high), Estimate(center, least, most)

        return cls((base, base_wide), (value, wide), less, is_stored, found.identical)


@dataclass(frozen=True)
class _Test:
    """One bound, and what is held against it."""

    bounds: Bounds
    found: Estimate
    wide: Estimate
    broken: str  # what is said if it fails
    stored: Estimate | None = None  # the part of it that comes from a baseline

    @property
    def is_limited_by_caps(self) -> bool:
        """Whether the capped games would leave it undecided even if chance played no part."""
        found, wide = self.found, self.wide
        low, high = beyond(found.low, wide.low), beyond(wide.high, found.high)
        return self.bounds.standing(found.mean - low, found.mean + high) == "undecided"


# A result, and whether more games could change it.
Judgement = tuple[CheckResult, bool]


def judge_range(
    result: CheckResult, check: Check, look: InterimLook, measure: Callable[[float], Widths]
) -> Judgement:
    """`measure` is given a confidence."""

    def tests(confidence: float) -> list[_Test]:
        found, wide = measure(confidence)
        is_under = check.min is not None and found.mean < check.min
        words, bound = ("less", check.min) if is_under else ("more", check.max)
        shown = f"{100 * bound:.6g}%" if bound and result.unit == "share" else f"{bound or 0:,.10g}"
        broken = f"{words} than the {shown} {'required' if is_under else 'allowed'}"
        return [_Test(Bounds.of(check.min, check.max), found, wide, broken)]

    return _decide(with_value(result, measure(look.to_pass)[0], look.games), look, tests)


def judge_change(
    result: CheckResult,
    check: Check,
    look: InterimLook,
    compare: Callable[[str, float], MetricChange | None],
) -> Judgement:
    """`compare` is given a metric and a confidence. It gives None if a side lacks the metric."""

    def change_at(confidence: float, metric: str = result.metric) -> MetricChange:
        change = compare(metric, confidence)
        assert change
        return change

    def tests(confidence: float) -> list[_Test]:
        return [_limit(change_at(confidence), *each, result.unit) for each in _limits(check)]

    change = change_at(look.to_pass)
    result = with_change(result, change, look.games)
    if change.identical:
        result, is_open = _decide(result, look, tests)
        return replace(result, reason=result.reason or IDENTICAL), is_open
    if not guards_wins(check, result.metric):
        return _decide(result, look, tests)

    if change.base[1].high < _RARE:
        return _judge_seldom_won(result, look, compare, lambda sure: tests(sure)[1:])
    is_halved = _allowed_drop(check, result.base) > result.base / 2

    def with_half(confidence: float) -> list[_Test]:
        own, half = tests(confidence), _limit(change_at(confidence), -1, "50%", "")
        half = replace(half, broken="more than half of the old rate")
        return [half, *own] if is_halved else [*own, half]

    result, is_open = _decide(result, look, with_half)
    rule = "held to half of the old rate" if is_halved and result.status != "fail" else ""
    return _because(result, rule), is_open


def _judge_seldom_won(
    result: CheckResult,
    look: InterimLook,
    compare: Callable[[str, float], MetricChange | None],
    rises: Callable[[float], list[_Test]],
) -> Judgement:
    """By how much of its goal is left. `rises` are any bounds on a rise in wins."""
    # A user's own game tells how much is done instead.
    metric, worse = (GOAL_LEFT, 1) if compare(GOAL_LEFT, look.to_pass) else (_PROGRESS, -1)
    change = compare(metric, look.to_pass)
    left = (change.base[0].mean if worse > 0 else 1 - change.base[0].mean) if change else 1

    def tests(confidence: float) -> list[_Test]:
        own = compare(metric, confidence) if left <= _HOPELESS else None
        return ([_limit(own, worse, _MOST_RISE, "")] if own else []) + rises(confidence)

    result, is_open = _decide(result, look, tests)
    if change and left <= _HOPELESS:
        moved = change.less(1)[0]
        figures = f"{change.base[0].mean:.2f} → {change.value[0].mean:.2f}"
        figures += f" ({moved.mean:+.3f} ±{moved.half_width:.3f})"
        return _because(result, f"{_SELDOM}, so {metric} decides: {figures}"), is_open
    if result.status == "fail" or is_open:
        return result, is_open
    why = f"{left:.0%} of its goal was left" if change else f"it has no {GOAL_LEFT}"
    return replace(result, status="unguarded", reason=f"{_SELDOM} and {why}, {_STRONGER}"), False


def guards_wins(check: Check, metric: str) -> bool:
    """Such a check must catch a broken level, however seldom it was won."""
    return metric == WIN_RATE and check.max_drop is not None and _allowed_drop(check, 1) >= 0


def allows_no_change(check: Check) -> bool:
    """A negative limit asks for one."""
    return all(float(str(limit).rstrip("%")) >= 0 for _, limit in _limits(check))


def with_value(result: CheckResult, found: Estimate, games: int) -> CheckResult:
    return replace(result, value=found.mean, low=found.low, high=found.high, games=games)


def with_change(result: CheckResult, change: MetricChange, games: int) -> CheckResult:
    moved = change.less(1)[0]
    result = with_value(result, change.value[0], games)
    return replace(result, base=change.base[0].mean, diff_low=moved.low, diff_high=moved.high)


def _because(result: CheckResult, rule: str) -> CheckResult:
    joint = ", " if result.status == "fail" else "; "
    return replace(result, reason=joint.join(filter(None, (rule, result.reason))))


def _limits(check: Check) -> Iterator[tuple[int, float | str]]:
    """A drop, with the sign -1, and then a rise."""
    limits = ((-1, check.max_drop), (1, check.max_rise))
    return ((sign, limit) for sign, limit in limits if limit is not None)


def _allowed_drop(check: Check, base: float) -> float:
    drop = check.max_drop or 0
    return base * float(drop[:-1]) / 100 if isinstance(drop, str) else drop


def _limit(change: MetricChange, sign: int, limit: float | str, unit: str) -> _Test:
    if isinstance(limit, str):
        factor, edge, shown = 1 + sign * float(limit[:-1]) / 100, 0.0, limit
    else:
        factor, edge, shown = 1, sign * limit, f"{limit * (100 if unit == 'share' else 1):,.10g}"
    broken = f"more than the {shown} allowed"
    if shown.startswith("-"):
        broken = f"short of the {'drop' if sign > 0 else 'rise'} of {shown[1:]} required"
    bounds = Bounds(most=edge) if sign > 0 else Bounds(least=edge)
    return _Test(bounds, *change.less(factor), broken, change.base[0] if change.is_stored else None)


def _decide(
    result: CheckResult, look: InterimLook, tests_at: Callable[[float], Sequence[_Test]]
) -> Judgement:
    tests = tests_at(look.to_pass)
    if all(test.bounds.holds(test.wide) for test in tests):
        return replace(result, status="pass"), False
    if any(test.bounds.standing(test.found.mean, test.found.mean) != "inside" for test in tests):
        pairs = zip(tests, tests_at(look.to_fail), strict=True)
        tests = [own if own.bounds.holds(_point(own.found)) else strict for own, strict in pairs]
        for test in (test for test in tests if test.bounds.excludes(test.wide)):
            return replace(result, status="fail", reason=test.broken), False
    reason, need, is_stuck = _advice(result, tests, look)
    result = replace(result, status="undecided", reason=reason, games_needed=need)
    return result, not (is_stuck and look.has_usual_games)


def beyond(far: float, near: float) -> float:
    return far - near if far > near else 0


def _point(found: Estimate) -> Estimate:
    return Estimate(found.mean, found.mean, found.mean)


def _advice(
    result: CheckResult, tests: Sequence[_Test], look: InterimLook
) -> tuple[str, int | None, bool]:
    """What would decide it, any count of games that would, and whether more are of no use."""
    if look.limit:
        return look.limit, None, True
    tests = [test for test in tests if not test.bounds.holds(test.wide)]
    is_limited = any(test.is_limited_by_caps for test in tests)
    tests = [test for test in tests if not test.bounds.holds(test.found)]
    if not tests or any(test.bounds.excludes(test.found) for test in tests):
        return CAPPED_ADVICE, None, is_limited
    if any(isnan(test.found.mean) for test in tests):
        return "no game gave it a value", None, False
    if result.high == inf and result.value == 0:
        return UNSEEN_ADVICE.format(result.metric.removesuffix("_per_move")), None, True
    # One bound that looks missed would settle it. Otherwise all must be shown to hold.
    missed = [test for test in tests if test.bounds.excludes(_point(test.found))]
    needs = [(_games_needed(test, look.games), test) for test in missed or tests]
    need, test = (min if missed else max)(needs, key=lambda pair: pair[0] or 2**63)
    if need is None and test.stored:
        return _baseline_advice(test, test.stored), None, look.games >= 8 * test.stored.n
    return advice(need), need, False


def _games_needed(test: _Test, games: int) -> int | None:
    return test.bounds.games_needed(test.found, games, test.stored.half_width if test.stored else 0)


def _baseline_advice(test: _Test, stored: Estimate) -> str:
    mean, reach = test.found.mean, sqrt(2) * stored.half_width
    both = test.bounds.games_needed(Estimate(mean, mean - reach, mean + reach), stored.n)
    remedy = f"save it again with about {both:,}, and play as many" if both else "allow a margin"
    return f"the baseline's own {stored.n:,} games are the limit; {remedy}"

"""A question is one check of one setup. A worker answers it from the games so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from simtiles.checks.baseline import BaselineEntry
from simtiles.checks.results import BASELINE, CheckResult
from simtiles.checks.verdicts import (
    InterimLook,
    Judgement,
    MetricChange,
    Widths,
    beyond,
    judge_change,
    judge_range,
    with_change,
    with_value,
)
from simtiles.scenario.metrics import Metric, applies, is_known, parse_metric
from simtiles.scenario.model import PlayersSetup, Setup
from simtiles.scenario.schema import Check
from simtiles.stats.bounds import PLAYERS_ADVICE
from simtiles.stats.comparison import TOLERANCE, slack
from simtiles.stats.difference import Difference, difference
from simtiles.stats.estimate import estimate, with_capped
from simtiles.stats.intervals import of_share, stretched
from simtiles.stats.summary import setup_metrics
from simtiles.store.sample import SetupSample
from simtiles.store.stored_games import StoredGames

_NOT_CLEAR = "the games differ, but no metric clearly does; write checks against the baseline"


@dataclass(frozen=True, eq=False)
class Question:
    setup: Setup
    check: Check | None  # None compares every metric with the baseline
    unjudged: CheckResult  # with a reason, it is only to be measured
    old: Setup | BaselineEntry | None = None  # what a change is measured from

    @property
    def setups(self) -> list[Setup]:
        """Those that are played for it."""
        return [self.setup, *([self.old] if isinstance(self.old, Setup) else [])]


def answer(
    questions: Sequence[tuple[Question, InterimLook]], *stored: StoredGames
) -> list[tuple[list[CheckResult], bool]]:
    """For each: its results, and whether more games could change them."""
    samples = {own.setup: own.sample() for own in stored}
    answers = []
    for question, look in questions:
        if isinstance(question.setup, PlayersSetup):
            look = replace(look, limit=PLAYERS_ADVICE)
        sides = _Sides(question, *(samples[setup] for setup in question.setups))
        if question.check is None:
            answers.append(_of_every_metric(question.unjudged, look, sides))
        else:
            result, is_open = _of_a_check(question.unjudged, question.check, look, sides)
            answers.append(([result], is_open))
    return answers


class _Sides:
    """The figures of a setup, and of what it is compared with, at any confidence."""

    def __init__(self, question: Question, new: SetupSample, old: SetupSample | None = None):
        self.setup, self._old, self._new, self._before = question.setup, question.old, new, old
        self.measure, self.compare = cache(self._measure), cache(self._compare)

    def _measure(self, name: str, confidence: float) -> Widths:
        metric = parse_metric(name, self.setup.game)
        found = estimate(metric, self._new, confidence)
        return found, with_capped(metric, self._new, self.setup.game, found, confidence)

    def _compare(self, name: str, confidence: float) -> MetricChange | None:
        if not (has_metric(self.setup, name) and has_metric(self._old, name)):
            return None
        metric = parse_metric(name, self.setup.game)
        if isinstance(self._old, BaselineEntry):
            found, wide = self.measure(name, confidence)
            base, base_wide = _stored(self._old, metric, self.setup, confidence)
            return MetricChange.of(Difference(base, found), base_wide, wide, is_stored=True)
        assert self._old and self._before is not None
        both = difference(metric, self._before, self._new, True, confidence)
        base_wide = with_capped(metric, self._before, self._old.game, both.base, confidence)
        wide = with_capped(metric, self._new, self.setup.game, both.value, confidence)
        return MetricChange.of(both, base_wide, wide)


def has_metric(side: Setup | BaselineEntry | None, name: str) -> bool:
    if isinstance(side, Setup):
        return is_known(name, side.game) and applies(parse_metric(name, side.game), side)
    return side is not None and name in side.metrics


def _stored(entry: BaselineEntry, metric: Metric, setup: Setup, confidence: float) -> Widths:
    found, wide = entry.estimates(metric.name)
    if metric.kind != "share" or isinstance(setup, PlayersSetup) or not found.n:
        strict = stretched(found, confidence)
    else:
        strict = of_share(round(found.mean * found.n), found.n, confidence)
    below, above = beyond(found.low, wide.low), beyond(wide.high, found.high)
    return strict, replace(strict, low=strict.low - below, high=strict.high + above, reach=None)


def _of_a_check(unjudged: CheckResult, check: Check, look: InterimLook, sides: _Sides) -> Judgement:
    if unjudged.reason:
        found = sides.measure(unjudged.metric, look.to_pass)[0]
        return with_value(unjudged, found, look.games), False
    if unjudged.against:
        return judge_change(unjudged, check, look, sides.compare)
    return judge_range(unjudged, check, look, lambda sure: sides.measure(unjudged.metric, sure))


def _of_every_metric(
    unjudged: CheckResult, look: InterimLook, sides: _Sides
) -> tuple[list[CheckResult], bool]:
    """Any that has surely moved fails."""
    metrics = [m for m in setup_metrics(sides.setup) if sides.compare(m.name, look.to_pass)]
    to_fail, unjudged = (
        1 - (1 - look.to_fail) / max(len(metrics), 1),
        replace(unjudged, games=look.games),
    )

    def standing(metric: Metric, confidence: float) -> str:
        change = sides.compare(metric.name, confidence)
        assert change
        moved = change.less(1)[0]
        return slack(change.base[0], TOLERANCE).standing(moved.low, moved.high)

    def failures() -> Iterator[CheckResult]:
        for metric in metrics:
            if standing(metric, look.to_pass) == "outside" == standing(metric, to_fail):
                result = replace(unjudged, metric=metric.name, unit=metric.unit, against=BASELINE)
                change = sides.compare(metric.name, look.to_pass)
                assert change
                yield replace(with_change(result, change, look.games), status="fail")

    if metrics and all(standing(metric, look.to_pass) == "inside" for metric in metrics):
        return [replace(unjudged, status="pass")], False
    if failed := list(failures()):
        return failed, False
    return [replace(unjudged, status="undecided", reason=_NOT_CLEAR)], True

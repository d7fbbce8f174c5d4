"""Judging a scenario's checks: each setup is played, look by look, until they are decided."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from simtiles.checks.baseline import hash_of_reads
from simtiles.checks.coverage import bounds_of, covered, has_range
from simtiles.checks.old_side import OldSide
from simtiles.checks.questions import Question, answer, has_metric
from simtiles.checks.results import (
    BASELINE,
    EVERY_METRIC,
    LACKING,
    NO_BASE,
    NO_BASELINE,
    UNCHANGED,
    CheckResult,
    change_bounds,
    range_bounds,
)
from simtiles.checks.verdicts import InterimLook, allows_no_change, with_value
from simtiles.scenario.evidence import Evidence, hash_of
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.metrics import applies, parse_metric
from simtiles.scenario.model import PlayersSetup, Scenario, Setup
from simtiles.scenario.schema import BASE, Check
from simtiles.search.evaluator import FolderEvaluator
from simtiles.stats.analysis import analyze
from simtiles.stats.bounds import Bounds
from simtiles.stats.comparison import TOLERANCE
from simtiles.stats.looks import Looks


@dataclass(frozen=True)
class Gate:
    scenario: Scenario
    whole: Scenario  # the same, before it was narrowed to some levels, variants or bots
    looks: Looks
    old: OldSide | None = None

    @cached_property
    def bounds(self) -> int:
        """Among which the chance of a wrong failure is shared.

        It is rounded up to a power of two, so that a new level seldom changes another's verdict.
        That leaves at least one share over, for comparing every metric.
        """
        return int(2 ** max(bounds_of(self.whole), 1).bit_length())

    @cached_property
    def _once(self) -> Looks:
        """For figures that are only shown, and for players', which their model's error limits."""
        return Looks((min(self.scenario.games, self.looks.steps[-1]),))

    def look(self, looks: Looks, games: int, bounds: int = 0) -> InterimLook:
        sure = looks.confidence(games), looks.confidence(games, bounds or self.bounds)
        return InterimLook(games, *sure, games >= self.scenario.games)

    @cached_property
    def questions(self) -> list[Question]:
        """Those against the baseline do not have their old side yet."""
        scenario, found = self.scenario, list[Question]()
        for check in scenario.checks:
            metric = parse_metric(check.metric, scenario.game)
            for setup in covered(check, metric, scenario):
                unjudged = CheckResult(*setup.key, metric.name, "", "skipped", unit=metric.unit)
                found += self._questions(check, setup, unjudged)
        written = self.whole.source.checks if self.whole.source else self.whole.checks
        of_journeys = self.whole.source.journey_checks if self.whole.source else ()
        names_it = any(c.against == BASELINE for c in (*written, *(c for _, c in of_journeys)))
        for setup in scenario.setups if self.old and not names_it else ():
            bounds = f"within {TOLERANCE:.0%} of baseline"
            found.append(
                Question(setup, None, CheckResult(*setup.key, EVERY_METRIC, bounds, "skipped"))
            )
        return found

    def _questions(self, check: Check, setup: Setup, unjudged: CheckResult) -> Iterator[Question]:
        if has_range(check):
            yield Question(setup, check, replace(unjudged, bounds=range_bounds(check)))
        if not check.against or (check.against, setup.variant) == (BASE, BASE):
            return
        unjudged, base = (
            replace(unjudged, bounds=change_bounds(check)),
            self.scenario.base_of(setup),
        )
        if check.against == BASELINE:
            reason, base = "" if self.old else NO_BASELINE, None
        elif base and not applies(parse_metric(check.metric, self.scenario.game), base):
            reason, base = NO_BASE, None
        else:
            reason = "" if base else "base was not played"
        against = None if reason else check.against
        yield Question(setup, check, replace(unjudged, against=against, reason=reason), base)

    def terms(self, setups: Sequence[Setup], evidence: Evidence, *more: object) -> str:
        """A hash of all that decides a verdict on these setups."""
        has_plugins = any(played.plugins for setup in setups for played in setup.rests_on)
        reads = hash_of_reads(evidence) if has_plugins else ""
        games = [fingerprint(self.scenario, setup) for setup in setups]
        return hash_of([*games, repr((self.scenario.games, self.looks, self.bounds, reads, more))])

    def known(self, question: Question) -> CheckResult | None:
        """Its result, if the baseline has that."""
        old, setup, unjudged = self.old, question.setup, question.unjudged
        if not (old and all(map(old.is_unchanged, question.setups))):
            return None
        entry = old.entries[setup.key]
        if question.check is None:
            return replace(unjudged, status="pass", reason=UNCHANGED)
        if unjudged.against != BASELINE:
            terms = self.terms(question.setups, old.baseline.evidence_now)
            is_trusted = all(map(old.is_trusted, question.setups))
            return entry.verdict(unjudged, terms) if is_trusted else None
        if unjudged.metric in entry.metrics:
            unjudged = with_value(
                unjudged, entry.estimates(unjudged.metric)[0], entry.played["games"]
            )
        return unchanged(unjudged, question.check)

    def results(self, evaluator: FolderEvaluator | None) -> list[CheckResult]:
        """Without an evaluator, all must be known."""
        return [result for own in self.answers(evaluator).values() for result in own]

    def answers(self, evaluator: FolderEvaluator | None) -> dict[Question, list[CheckResult]]:
        found = {q: [result] for q in self.questions if (result := self.known(q))}
        if left := [question for question in self.questions if question not in found]:
            assert evaluator
            ready = dict(zip(left, self._with_old_sides(left, evaluator), strict=True))
            played = self._play(list(ready.values()), evaluator)
            found |= {question: played[own] for question, own in ready.items()}
        return {
            q: [replace(r, edit=self.old.edit(q.setup)) for r in found[q]] if self.old else found[q]
            for q in self.questions
        }

    def _with_old_sides(
        self, questions: Sequence[Question], evaluator: FolderEvaluator
    ) -> Iterator[Question]:
        old = self.old
        wanting = [q for q in questions if q.check is None or q.unjudged.against == BASELINE]
        keys = [question.setup.key for question in wanting]
        playable = old.playable(keys, self.scenario, evaluator) if old else {}
        for question, is_wanting in zip(
            questions, map(set(wanting).__contains__, questions), strict=True
        ):
            key, unjudged = question.setup.key, question.unjudged
            side = (playable.get(key) or old.entries.get(key)) if old and is_wanting else None
            if not is_wanting:
                yield question
            elif side and (question.check is None or has_metric(side, unjudged.metric)):
                yield replace(question, old=side)
            else:
                yield replace(question, unjudged=replace(unjudged, against=None, reason=LACKING))

    def _play(
        self, questions: Sequence[Question], evaluator: FolderEvaluator
    ) -> dict[Question, list[CheckResult]]:
        found = {q: [q.unjudged] for q in questions if q.check is None and q.unjudged.reason}

        def look_at(question: Question, games: int) -> InterimLook | None:
            is_once = isinstance(question.setup, PlayersSetup) or question.unjudged.reason
            looks = self._once if is_once else self.looks
            bounds = self.bounds * (1 if question.check else 2 * len(self.whole.setups))
            return self.look(looks, games, bounds) if games in looks.steps else None

        def still_open(waiting: list[Question], games: int) -> list[Question]:
            due: dict[Setup, list[tuple[Question, InterimLook]]] = defaultdict(list)
            closed = set()
            for question in waiting:
                if result := self._at_a_glance(question, evaluator):
                    found[question] = [result]
                    closed.add(question)
                elif look := look_at(question, games):
                    due[question.setup].append((question, look))
            work = []
            for own in due.values():
                setups = dict.fromkeys(setup for q, _ in own for setup in q.setups)
                stored = [evaluator.recorder.stored(setup, games) for setup in setups]
                work.append((partial(answer, own), stored))
            for own, answers in zip(due.values(), analyze(evaluator.pool, work), strict=True):
                for (question, _), (results, is_open) in zip(own, answers, strict=True):
                    found[question] = results
                    closed |= set() if is_open else {question}
            return [question for question in waiting if question not in closed]

        setups = {question: question.setups for question in questions if question not in found}
        evaluator.decide(setups, still_open, self.looks.steps, "Playing")
        return found

    def _at_a_glance(self, question: Question, evaluator: FolderEvaluator) -> CheckResult | None:
        """For a single look, a setup's summary often has all that is needed."""
        (games,), unjudged, check = self._once.steps, question.unjudged, question.check
        summary = evaluator.summary_at_hand(question.setup, games)
        if not (summary and check) or unjudged.against:
            return None
        found, wide = summary.estimates(unjudged.metric)
        if unjudged.reason:
            return with_value(unjudged, found, games)
        is_inside = self.looks == self._once and Bounds.of(check.min, check.max).holds(wide)
        return replace(with_value(unjudged, found, games), status="pass") if is_inside else None


def unchanged(result: CheckResult, check: Check) -> CheckResult:
    """Of a check against the baseline."""
    result = replace(result, base=result.value, diff_low=0, diff_high=0, reason=UNCHANGED)
    return replace(result, status="pass" if allows_no_change(check) else "fail")

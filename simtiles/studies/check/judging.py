"""The work of `check`: what must be played, the verdicts, and the baseline that is saved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from simtiles.checks.baseline import Baseline, BaselineEntry
from simtiles.checks.escapes import escapes, may_be_meant, with_accepted
from simtiles.checks.gate import Gate
from simtiles.checks.old_side import OldSide
from simtiles.checks.results import EVERY_METRIC, MISSING, NOTHING, CheckResult
from simtiles.runner.options import Options
from simtiles.runner.runner import Runner
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.load import known_checks
from simtiles.scenario.model import KEYS, Scenario, Setup, SetupKey
from simtiles.search.evaluator import FolderEvaluator
from simtiles.stats.looks import Looks
from simtiles.store.destinations import Destination
from simtiles.store.recorder import held_setups
from simtiles.studies.check.journeys import JourneyGate, only_in_journeys, prepare_setups
from simtiles.studies.check.saving import added_to, entries_of, journey_entries, save


@dataclass(frozen=True)
class Request:
    scenario: Scenario
    whole: Scenario  # the same, before it was narrowed to some levels, variants or bots
    baseline: Baseline | None
    accepted: Baseline | None
    save_to: Destination | None
    missing: Literal["warn", "fail"]
    options: Options

    @property
    def is_exact(self) -> bool:
        """Whether every setup that is played has the same games, and there is one look."""
        source = self.scenario.source
        return bool(self.options.get("precision") or (source and source.has_exact_games))


class Judging:
    def __init__(self, request: Request, runner: Runner) -> None:
        self._request, self._runner, scenario = request, runner, request.scenario
        is_fresh = bool(request.options.get("fresh"))
        self._old, self._accepted = (
            OldSide(each, scenario, runner.pool, is_fresh) if each else None
            for each in (request.baseline, request.accepted)
        )
        looks = Looks.growing(scenario.games, scenario.most_games)
        looks = Looks((scenario.games,)) if request.is_exact else looks
        self._gate = Gate(scenario, request.whole, looks, self._old)
        self.journeys = JourneyGate.of(self._gate, bool(request.save_to))
        self.played = self._left_to_play()  # None if the baseline answers for everything
        self._entries: dict[str, list[BaselineEntry]] = {"entries": []}  # to save, by their list
        self._evaluator: FolderEvaluator | None = None

    def results(self) -> list[CheckResult]:
        """It plays, and saves any baseline."""
        request = self._request
        if self.played:
            self._begin(self.played)
        gate, evaluator = self._gate, self._evaluator
        answers = gate.answers(evaluator)
        of_journeys = self.journeys.answers(evaluator) if self.journeys else {}
        if evaluator and self.played:  # the run has every level, variant and bot of those
            evaluator.play(self.played.setups, gate.looks.steps[0], "Playing")
        results = [result for own in answers.values() for result in own]
        results += of_journeys.values()
        if request.save_to:
            asked = {q: own[0] for q, own in answers.items() if q.check}
            self._save(
                request.save_to, [(r, q.setups) for q, r in asked.items()], of_journeys.values()
            )
        return self._settled(
            [*results, *escapes(gate.scenario, gate.whole, request.baseline, results)]
        )

    def edits(self) -> dict[SetupKey, str]:
        """What was edited, for each setup that was."""
        old, setups = self._old, self._request.scenario.measured
        return {setup.key: edit for setup in setups if old and (edit := old.edit(setup))}

    def _left_to_play(self) -> Scenario | None:
        """It has every level, variant and bot of those that are wanted, as tables expect."""
        request, old, journeys = self._request, self._old, self.journeys
        scenario = request.scenario
        if not old or any(map(request.options.get, ("fresh", "precision", "metrics"))):
            return scenario
        wanted = [setup for setup in scenario.measured if not self._is_answered(setup, old)]
        wanted += [s for q in self._gate.questions if not self._gate.known(q) for s in q.setups]
        is_saved_anew = bool(request.save_to and scenario.source and scenario.source.journey_checks)
        if is_saved_anew or (journeys and len(journeys.known()) < len(journeys.guards)):
            return scenario
        # Games that `run` left must not be thrown away.
        wanted += held_setups(scenario, self._runner.folder.earlier_parts())
        if not (wanted := [each for setup in wanted for each in (setup, *setup.rests_on)]):
            return None
        levels, variants, bots = ({getattr(setup, key) for setup in wanted} for key in KEYS)
        left = scenario.keeping(
            setup
            for setup in scenario.measured
            if setup.level in levels and setup.variant in variants and setup.bot in bots
        )
        return replace(left, checks=known_checks(left.checks, left.setups))

    def _is_answered(self, setup: Setup, old: OldSide) -> bool:
        if not old.is_unchanged(setup):
            return False
        scenario, entry = self._request.scenario, old.entries[setup.key]
        is_current = (entry.played["seed"], entry.played["games"]) == (
            scenario.seed,
            scenario.games,
        )
        return is_current or not self._request.save_to

    def _begin(self, played: Scenario) -> None:
        request, runner = self._request, self._runner
        runner.begin(played, answered=len(request.scenario.setups) - len(played.setups))
        self._evaluator = evaluator = runner.evaluator
        games = played.games
        if request.is_exact or request.save_to or request.options.get("metrics"):
            games = runner.play_all()
        if games != played.games:  # --precision was met
            self._gate = replace(self._gate, looks=Looks((games,)))
            self.journeys = JourneyGate.of(self._gate, bool(request.save_to))
        if self.journeys:
            self.journeys.prepare(evaluator)
        if request.save_to:  # now, while each setup has just the games that a baseline holds
            self._make_entries(replace(request.scenario, games=games), played, evaluator)
        if self._old:
            self._old.test(played.measured, evaluator)
        if not request.is_exact:
            evaluator.recorder.keep_all(played.setups)

    def _make_entries(self, saved: Scenario, played: Scenario, evaluator: FolderEvaluator) -> None:
        self._entries["entries"] = list(entries_of(saved, played.measured, evaluator))
        if journeys := self.journeys:
            own = journeys.plan.scenario
            evaluator.play(own.setups, saved.games, "Playing the journey")
            others = [s for s in own.measured if s.key not in self._request.whole.by_key]
            self._entries["journeys"] = journey_entries(journeys, saved, evaluator)
            self._entries["journey_setups"] = list(entries_of(saved, others, evaluator))
        elif serving := only_in_journeys(self._request.scenario, self._request.whole):
            prepare_setups(serving, played, evaluator)
            evaluator.play(serving.setups, saved.games, "Playing the journey")
            self._entries["journey_setups"] = list(entries_of(saved, serving.measured, evaluator))

    def _settled(self, results: list[CheckResult]) -> list[CheckResult]:
        request, accepted, evaluator = self._request, self._accepted, self._evaluator
        scenario, journeys = request.scenario, self.journeys
        if accepted:
            meant = {result.key for result in results if may_be_meant(result)}
            setups = [setup for setup in scenario.measured if setup.key in meant]
            if journeys and any(bot == JOURNEY for _, _, bot in meant):
                setups += journeys.plan.scenario.measured
            if evaluator:
                accepted.test(setups, evaluator)

            def holds(result: CheckResult) -> bool:
                if journeys and result.metric.startswith(f"{JOURNEY}:"):
                    return journeys.is_unchanged(result.variant, accepted)
                return accepted.is_unchanged(scenario.by_key[result.key])

            results = list(with_accepted(results, accepted.baseline, holds))
        if request.missing == "fail":
            results = [
                replace(r, status="fail") if r.reason in MISSING and r.status == "skipped" else r
                for r in results
            ]
        if not request.save_to and all(result.status == "skipped" for result in results):
            first = scenario.setups[0].key
            results.append(CheckResult(*first, EVERY_METRIC, "is judged", "fail", NOTHING))
        return results

    def _save(
        self,
        file: Destination,
        verdicts: Sequence[tuple[CheckResult, Sequence[Setup]]],
        of_journeys: Iterable[CheckResult],
    ) -> None:
        request, old, pool = self._request, self._old, self._runner.pool
        scenario, entries = request.scenario, self._entries["entries"]
        played = {entry.key for entry in entries}
        answered = [setup.key for setup in scenario.measured if setup.key not in played]
        entries += [old.entries[key].model_copy(deep=True) for key in answered if old]
        # The plugins also read whatever they did for the entries that stay.
        evidence = pool.evidence
        stays = added_to(file.path, request.baseline, scenario, request.whole)
        for other in filter(None, (stays, request.baseline if answered else None)):
            evidence = replace(evidence, reads={**other.evidence_now.reads, **evidence.reads})
        terms = [(result, self._gate.terms(setups, evidence)) for result, setups in verdicts]
        if self.journeys:
            of_all = self.journeys.terms(evidence)
            terms += [(result, of_all) for result in of_journeys]
        about = {"game": scenario.game_name, "rules_version": scenario.game.rules_version}
        new = Baseline.model_validate(about | self._entries)
        if kept := save(file, new, terms, evidence, scenario, request.whole, request.baseline):
            pool.watcher.say(f"{file.path} keeps {kept:,} entries that were not played.")

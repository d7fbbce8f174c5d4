"""The checks on a scenario's journeys, which are played look by look as any others are."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from simtiles.checks.baseline import BaselineEntry
from simtiles.checks.edits import edit_words
from simtiles.checks.gate import Gate, unchanged
from simtiles.checks.old_side import OldSide
from simtiles.checks.results import BASELINE, LACKING, CheckResult
from simtiles.checks.verdicts import with_value
from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError
from simtiles.journeys.checks import Guard, guards_of, judge_guard, without_baseline
from simtiles.journeys.figures import Figures, Journeys
from simtiles.journeys.plan import Plan, Variation, own_variations, plan_of
from simtiles.play.repeats import check_repeats
from simtiles.report.words import some
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.journey import JOURNEY, Journey
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.schema import BASE
from simtiles.search.evaluator import FolderEvaluator
from simtiles.stats.looks import Looks
from simtiles.store.sample import SetupSample

_OLD = "\0"  # before the name of a variation as it was; no name holds it
_TIMES = 4  # from one look to the next, since each follows all the players again


class JourneyGate:
    """A journey is always played as the whole scenario has it."""

    def __init__(self, gate: Gate, plan: Plan, guards: Sequence[Guard]) -> None:
        self._gate, self.plan, self.guards = gate, plan, guards
        self.variations = {variation.name: variation for variation in plan.variations}
        self._followed: dict[tuple[int, tuple[str, ...]], Mapping[str, Figures]] = {}

    @classmethod
    def of(cls, gate: Gate, saving: bool) -> "JourneyGate | None":
        """A journey is judged if its variant and one of its bots were chosen, with every level."""
        scenario, whole = gate.scenario, gate.whole
        checks = scenario.source.journey_checks if scenario.source else ()
        for where, check in checks:
            if check.against == BASELINE and not (gate.old or saving):
                raise InputError(f"{where}.against: there is no baseline; give --baseline FILE")
        if not checks or len(scenario.names("level")) < len(whole.names("level")):
            return None
        plan = plan_of(whole, own_variations(whole))
        chosen = {
            each.name
            for each in plan.variations
            if each.name in scenario.names("variant") and each.mix.keys() & scenario.measured_bots
        }
        guards = [g for g in guards_of(checks, plan) if g.unjudged.variant in chosen]
        guards = guards if gate.old else list(map(without_baseline, guards))
        return cls(gate, plan, guards) if guards else None

    def terms(self, evidence: Evidence) -> str:
        plans = [settings_of_journey(each) for each in self.plan.variations]
        return self._gate.terms(self.plan.scenario.measured, evidence, plans)

    def is_unchanged(self, name: str, old: OldSide) -> bool:
        own, then = self.variations[name], _as_it_was(name, old)
        is_same = then and (settings_of_journey(then), then.levels) == (
            settings_of_journey(own),
            own.levels,
        )
        return bool(is_same) and all(old.is_unchanged(own.setups[key]) for key in own.keys)

    def known(self) -> dict[Guard, CheckResult]:
        """The results that the baseline has."""
        if not (old := self._gate.old):
            return {}
        same = {name for name in self.variations if self.is_unchanged(name, old)}
        is_trusted = all(map(old.is_trusted, self.plan.scenario.setups))
        terms, found = self.terms(old.baseline.evidence_now) if is_trusted else "", {}
        for guard in (guard for guard in self.guards if guard.unjudged.variant in same):
            result, entry = guard.unjudged, old.entries.get(guard.unjudged.key)
            if result.against == BASELINE:
                if own := old.baseline.journey_with(result.key, result.metric):
                    result = with_value(
                        result, own.estimates(result.metric)[0], own.played["games"]
                    )
                found[guard] = unchanged(result, guard.check)
            elif entry and (stored := entry.verdict(result, terms)):
                found[guard] = stored
        return found

    def prepare(self, evaluator: FolderEvaluator) -> None:
        prepare_setups(self.plan.scenario, self._gate.scenario, evaluator)

    def answers(self, evaluator: FolderEvaluator | None) -> dict[Guard, CheckResult]:
        gate, old = self._gate, self._gate.old
        if old and evaluator:
            old.test(self.plan.scenario.measured, evaluator)
        found = self.known()
        if left := [guard for guard in self.guards if guard not in found]:
            assert evaluator
            found |= self._play(left, evaluator)
        edits = {name: self._edit(name, gate.old) for name in self.variations} if gate.old else {}
        return {g: replace(found[g], edit=edits.get(g.unjudged.variant, "")) for g in self.guards}

    def _play(
        self, guards: Sequence[Guard], evaluator: FolderEvaluator
    ) -> dict[Guard, CheckResult]:
        gate, found = self._gate, {}
        names = {guard.unjudged.variant for guard in guards if guard.unjudged.against == BASELINE}
        before = dict(self._old_variations(sorted(names), evaluator))
        plan = replace(self.plan, variations=[*self.plan.variations, *before.values()])
        looks = gate.looks
        if looks.steps[1:]:
            looks = Looks.growing(gate.scenario.games, looks.steps[-1], times=_TIMES)

        def still_open(waiting: list[Guard], games: int) -> Iterator[Guard]:
            figures = self.follow(plan, games, evaluator)
            for guard in waiting:
                name, side = guard.unjudged.variant, self._old_side(guard, figures)
                own = (
                    guard
                    if side or not guard.unjudged.against
                    else without_baseline(guard, LACKING)
                )
                found[guard], is_open = judge_guard(
                    own, gate.look(looks, games), figures[name], side
                )
                yield from [guard] * (is_open or bool(own.unjudged.reason and games < usual))

        usual = min(gate.scenario.games, looks.steps[-1])
        setups = list({each.setups[key]: None for each in plan.variations for key in each.keys})
        if looks.steps[1:]:
            evaluator.recorder.keep_all(played for setup in setups for played in setup.rests_on)
        evaluator.decide(
            dict.fromkeys(guards, setups), still_open, looks.steps, "Playing the journey"
        )
        return found

    def follow(self, plan: Plan, games: int, evaluator: FolderEvaluator) -> Mapping[str, Figures]:
        def read(setup: Setup) -> tuple[SetupSample, Mapping[str, Array]]:
            stored = evaluator.recorder.stored(setup, games)
            return stored.sample(), stored.totals()[1] if has_offers else {}

        has_offers = any(each.journey.offer for each in plan.variations)
        key = games, tuple(each.name for each in plan.variations)
        if key not in self._followed:
            self._followed[key] = Journeys(plan, read, evaluator.pool).figures
        return self._followed[key]

    def _old_side(
        self, guard: Guard, figures: Mapping[str, Figures]
    ) -> Figures | BaselineEntry | None:
        result, old = guard.unjudged, self._gate.old
        if result.against == BASE:
            return figures[self.plan.variations[0].name]
        if played := figures.get(_OLD + result.variant):
            return played if guard.figure in played.keys else None
        return old.baseline.journey_with(result.key, result.metric) if old else None

    def _old_variations(
        self, names: Sequence[str], evaluator: FolderEvaluator
    ) -> Iterator[tuple[str, Variation]]:
        """Those that can be played as they were. They share today's games where nothing changed."""
        old, now = self._gate.old, self.plan.scenario
        for name in names:
            if not (old and (then := _as_it_was(name, old))):
                continue
            like, offer = now, then.journey.offer
            if offer and offer.moves > now.offered_moves:
                like = replace(now, offered_moves=offer.moves)
            same = {key: own for key in then.keys if (own := now.by_key.get(key))}
            same = {key: own for key, own in same.items() if like is now and old.is_unchanged(own)}
            setups = (
                old.playable([key for key in then.keys if key not in same], like, evaluator) | same
            )
            if setups.keys() >= set(then.keys) and all(each.can_win for each in setups.values()):
                yield name, replace(then, name=_OLD + name, setups=setups)

    def _edit(self, name: str, old: OldSide) -> str:
        own, then = self.variations[name], _as_it_was(name, old)
        if then is None or self.is_unchanged(name, old):
            return ""
        before, now = settings_of_journey(then), settings_of_journey(own)
        edits = [edit_words((before, now))] if before != now else []
        levels = {key[0]: None for key in own.keys if not old.is_unchanged(own.setups[key])}
        levels |= dict.fromkeys(level for level in then.levels if level not in own.levels)
        edits += [f"level{'s' * (len(levels) > 1)} {some(levels, 3)}"] if levels else []
        return ", ".join(edits) or "the order of levels"


def prepare_setups(own: Scenario, judged: Scenario, evaluator: FolderEvaluator) -> None:
    """Those that a journey plays, which may be more than are judged."""
    if any(setup.plugins and setup.key not in judged.by_key for setup in own.setups):
        check_repeats(own, evaluator.pool)
    evaluator.recorder.add(own)


def only_in_journeys(narrowed: Scenario, whole: Scenario) -> Scenario | None:
    """What journeys' checks play beside the scenario's setups, of the levels and bots chosen."""
    has_every_variant = len(narrowed.names("variant")) == len(whole.names("variant"))
    if not (narrowed.source and narrowed.source.journey_checks and has_every_variant):
        return None
    own, levels = plan_of(whole, own_variations(whole)).scenario, set(narrowed.names("level"))
    chosen = (s for s in own.measured if s.level in levels and s.bot in narrowed.measured_bots)
    others = [setup for setup in chosen if setup.key not in whole.by_key]
    return own.keeping(others) if others else None


def settings_of_journey(variation: Variation) -> Json:
    """All that decides it, but for its levels and their games."""
    played = {"mix": variation.mix, "variants": variation.variants}
    return dict(json.loads(json.dumps({JOURNEY: variation.journey.model_dump(), **played})))


def _as_it_was(name: str, old: OldSide) -> Variation | None:
    """Without its setups. Its levels are the entries', so that saving one level updates it too."""
    baseline = old.baseline
    stored = next((e.settings for e in baseline.journeys if e.variant == name), None)
    if not stored:
        return None
    levels = list(dict.fromkeys(entry.key[0] for entry in baseline.entries))
    own = stored["plan"]
    return Variation(
        name, Journey.model_validate(own[JOURNEY]), own["mix"], own["variants"], levels, {}
    )

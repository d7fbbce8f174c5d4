"""The checks on a scenario's journeys."""

from collections.abc import Mapping

from simtiles.checks.baseline import Baseline, BaselineEntry
from simtiles.checks.results import CheckResult
from simtiles.core.batch import Array
from simtiles.core.errors import InputError
from simtiles.journeys.checks import baseline_entries, guards_of, judge_journeys
from simtiles.journeys.figures import Journeys
from simtiles.journeys.plan import own_variations, plan_of
from simtiles.play.chunk import Chunk
from simtiles.play.in_memory import play_chunks
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.scenario.model import Scenario, Setup
from simtiles.store.parts import numbers_of
from simtiles.store.sample import SetupSample


def check_journeys(
    scenario: Scenario, whole: Scenario, baseline: Baseline | None, saving: bool, pool: Pool
) -> tuple[list[CheckResult], list[BaselineEntry]]:
    """The verdicts of its checks on journeys, and what a baseline should keep for them.

    `whole` is the scenario before it was narrowed, and a journey is always played as that has it.
    It is judged if its variant and one of its bots were chosen, with every level.
    """
    if not (checks := scenario.source.journey_checks if scenario.source else ()):
        return [], []
    for where, check in checks:
        if check.against == "baseline" and not (baseline or saving):
            raise InputError(f"{where}.against: there is no baseline; give --baseline FILE")
    if len(scenario.names("level")) < len(whole.names("level")):
        return [], []
    plan = plan_of(whole, own_variations(whole))
    chosen = {
        each.name
        for each in plan.variations
        if each.name in scenario.names("variant") and each.mix.keys() & scenario.measured_bots
    }
    if not (guards := [guard for guard in guards_of(checks, plan) if guard.variant in chosen]):
        return [], []
    own = plan.scenario
    if any(setup.plugins and setup.key not in scenario.by_key for setup in own.setups):
        check_repeats(own, pool)
    chunks = [Chunk.of(own, setup, 0, own.games) for setup in own.setups]
    played = dict(zip(own.setups, play_chunks(pool, chunks, "Playing the journey"), strict=True))

    def read(setup: Setup) -> tuple[SetupSample, Mapping[str, Array]]:
        columns = numbers_of(setup, played[setup].columns)
        return SetupSample(setup, columns.__getitem__), played[setup].histograms

    journeys = Journeys(plan, read, pool)
    results = judge_journeys(guards, journeys, baseline.journeys if baseline else None)
    return list(results), baseline_entries(guards, journeys)

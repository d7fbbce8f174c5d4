"""Following players through the levels, over days."""

from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Unpack

from simtiles.api.options import Options, open_pool, prepare
from simtiles.api.producing import produce_run
from simtiles.api.tabulating import add_table
from simtiles.balance.baseline import Baseline, Entry
from simtiles.balance.grid import Grid, Vary
from simtiles.balance.results import Result
from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError
from simtiles.journeys.checks import baseline_entries, guards_of, judge_journeys
from simtiles.journeys.figures import Journeys
from simtiles.journeys.plan import MOST_VARIATIONS, own_variations, plan_of
from simtiles.journeys.tables import journey_study, journey_tables
from simtiles.play.chunk import Chunk
from simtiles.play.in_memory import play_chunks
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.scenario.layers import Layer
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.source import ScenarioLike, source_of
from simtiles.store.parts import numbers_of
from simtiles.store.run import Run
from simtiles.store.sample import SetupSample


def journey(scenario: ScenarioLike, vary: Vary = (), **options: Unpack[Options]) -> Run:
    """Follow the players of the scenario's `[journey]`. The figures are `run.table("journey")`.

    It compares base with the scenario's other variants, or the settings in `vary`, such as
    ["journey.lives=3..6"], with the first of those.
    """
    loaded = prepare(scenario, options)
    plan = plan_of(loaded, _varied(loaded, vary) if vary else own_variations(loaded))
    source = source_of(loaded)
    guards = [] if vary or any(source.only.values()) else guards_of(source.journey_checks, plan)
    with open_pool(options, plan.scenario) as pool:

        def study(run: Run) -> Json:
            journeys = Journeys(plan, lambda setup: (run.sample(setup), run.totals(setup)[1]), pool)
            for name, table in journey_tables(journeys).items():
                add_table(run, name, table)
            run.manifest["checks"] = [r.stored() for r in judge_journeys(guards, journeys, None)]
            return journey_study(journeys)

        return produce_run(plan.scenario, pool, options, study=study, command="journey").run


def _varied(scenario: Scenario, vary: Vary) -> dict[str, Layer]:
    grid = Grid(vary, scenario)
    sizes = [len(axis.values) for axis in grid.axes]
    if prod(sizes) > MOST_VARIATIONS:
        raise InputError(
            f"--vary: {prod(sizes):,} journeys are over the limit of {MOST_VARIATIONS}"
        )
    return {
        grid.name(point): grid.layer(grid.values(point)) for point in product(*map(range, sizes))
    }


def check_journeys(
    scenario: Scenario, whole: Scenario, baseline: Baseline | None, saving: bool, pool: Pool
) -> tuple[list[Result], list[Entry]]:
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
    shape = (own.seed, own.max_moves, 0, own.games, True, own.offered_moves)
    chunks = [Chunk(setup, *shape) for setup in own.setups]
    played = dict(zip(own.setups, play_chunks(pool, chunks, "Playing the journey"), strict=True))

    def read(setup: Setup) -> tuple[SetupSample, Mapping[str, Array]]:
        columns = numbers_of(setup, played[setup].columns)
        return SetupSample(setup, columns.__getitem__), played[setup].histograms

    journeys = Journeys(plan, read, pool)
    results = judge_journeys(guards, journeys, baseline.journeys if baseline else None)
    return list(results), baseline_entries(guards, journeys)

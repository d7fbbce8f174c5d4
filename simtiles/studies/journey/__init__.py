"""Following players through the levels, over days."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, Unpack

from simtiles.checks.gate import Gate
from simtiles.core.english import counted
from simtiles.core.errors import InputError
from simtiles.journeys.checks import guards_of, judge_guard, without_baseline
from simtiles.journeys.figures import Journeys
from simtiles.journeys.plan import MOST_VARIATIONS, own_variations, plan_of
from simtiles.report import commands
from simtiles.report.findings import runs
from simtiles.report.parts import Finding, Screen, Section, Step, Table
from simtiles.report.presenter import CAVEATS, said
from simtiles.report.words import linked
from simtiles.runner.options import Options, flags_of, prepare
from simtiles.runner.runner import Runner
from simtiles.scenario.layers import Layer
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.reader import ScenarioLike
from simtiles.search.grid import ParameterGrid, Vary
from simtiles.stats.looks import Looks
from simtiles.store.run import Run
from simtiles.studies.journey import answers
from simtiles.studies.journey.tables import journey_study, journey_tables
from simtiles.studies.journey.view import JourneyView

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


def journey(scenario: ScenarioLike, vary: Vary = (), **options: Unpack[Options]) -> Run:
    """Follow the players of the scenario's `[journey]`. The figures are `run.table("journey")`.

    It compares base with the scenario's other variants, or the settings in `vary`, such as
    ["journey.lives=3..6"], with the first of those.
    """
    loaded = prepare(scenario, options)
    plan = plan_of(loaded, _varied(loaded, vary) if vary else own_variations(loaded))
    source = source_of(loaded)
    guards = [] if vary or any(source.only.values()) else guards_of(source.journey_checks, plan)
    with Runner(plan.scenario, options, "journey") as runner:
        runner.flags = flags_of(loaded, options)
        run = runner.play(plan.scenario)
        journeys = Journeys(
            plan, lambda s: (run.sample(s), run.totals(s)[1]), runner.pool, in_full=True
        )
        for name, table in journey_tables(journeys).items():
            run.add_table(name, table)
        looks = Looks((run.scenario.games,))
        look, figures = (
            Gate(loaded, loaded, looks).look(looks, run.scenario.games),
            journeys.figures,
        )
        base = figures[plan.variations[0].name]
        run.manifest["checks"] = [
            judge_guard(guard, look, figures[guard.unjudged.variant], base)[0].stored()
            for guard in map(without_baseline, guards)
        ]
        return runner.finish_study(JourneyPresenter, journey_study(journeys))


def _varied(scenario: Scenario, vary: Vary) -> dict[str, Layer]:
    grid = ParameterGrid(vary, scenario)
    if (count := prod(grid.sizes)) > MOST_VARIATIONS:
        raise InputError(f"--vary: {count:,} journeys are over the limit of {MOST_VARIATIONS}")
    return grid.variants()


class JourneyPresenter(JourneyView):
    TABLES = ("journey", "journey_players")

    def title(self) -> str:
        days = counted(self.settings(self.first)["days"], "day")
        return f"Who finishes in {days}, and where players stall"

    def findings(self) -> Iterator[Finding]:
        yield from answers.findings(self)
        yield from self.found_by(runs.checks, *CAVEATS, but=[runs.capped])  # it words that itself

    def answer(self) -> list[Table]:
        return [*answers.totals(self), *answers.totals_by_kind(self)]

    def about_level(self, level: str) -> Iterator[str]:
        return answers.about_level(self, level)

    def next_steps(self) -> Iterator[Step]:
        for level in self.worst("stalled", self.first, 1):
            yield Step(f"See why players stall at {linked(level)}. Its page says where it is lost.")
        lives = self.settings(self.first)["lives"]
        is_set = any("lives" in str(each) for each in commands.given(self, "set"))
        if lives and not is_set:
            vary = "vary", f"journey.lives={lives},{lives + 2}"
            if command := commands.again(self, "journey", vary, ("variant", None), out="journey"):
                yield Step("Try a change, such as two more lives, on the same players.", command)

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        from simtiles.studies.journey.sections import sections

        return sections(self, canvas)

    def own_screen(self) -> Screen:
        yield from (replace(table, omitted="") for table in self.answer())
        yield from said(self.findings())

"""New levels, in words and as boards."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NotRequired

from typing_extensions import TypedDict

from simtiles.edits.suggestions import EditOutcome
from simtiles.edits.words import aims_of, count_standings, figures_of, standing, whose_figures
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Card, Finding, Screen, Section, Table
from simtiles.report.presenter import StudyPresenter, said
from simtiles.report.words import linked
from simtiles.search.verdicts import MET, TargetStatus

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


class NewLevel(TypedDict):
    level: str
    status: TargetStatus
    outcomes: list[EditOutcome]
    fault: NotRequired[str]  # why it was not kept, whatever its figures
    nearest: str  # the level that is most like it, old or new
    distance: float
    file: str  # from the run's folder


class NewLevels(TypedDict):
    levels: list[NewLevel]


class GeneratePresenter(StudyPresenter[NewLevels]):
    TABLES, IS_CONFIRMATION = ("generated",), True

    def own_findings(self) -> Iterator[Finding]:
        levels = self.study["levels"]
        counts = count_standings(
            "not fit to play" if level.get("fault") else standing(level["status"])
            for level in levels
        )
        whose = whose_figures(self, (each for level in levels for each in level["outcomes"]))
        least = min(level["distance"] for level in levels)
        text = (
            f"Of the new levels, {counts}. {whose} Each differs from the level most like it in at "
            f"least {least:.0%} of the cells that hold anything."
        )
        is_met = all(level["status"] in MET for level in levels)
        yield Finding("tuned", text) if is_met else Alert("unreachable", text)
        for level in [level for level in levels if level.get("fault")][:MOST_OF_A_KIND]:
            yield Alert("unreachable", f"{linked(level['level'])} was not kept: {level['fault']}.")

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        cards = []
        for level in self.study["levels"]:
            setup, figures = self.leads[level["level"]], figures_of(self, level["outcomes"], False)
            moves = f"{setup.limit_to_win} moves; " if setup.limit_to_win else ""
            cards.append(Card(level["level"], f"{moves}{figures}.", canvas.board(setup)))
        yield Section("The new levels", "", [self._table()], cards=[("", cards)])

    def own_screen(self) -> Screen:
        yield self._table()
        yield from said(self.findings())

    def _table(self) -> Table:
        rows = []
        for level in self.study["levels"]:
            result = aims_of(self, level["outcomes"]), figures_of(self, level["outcomes"], False)
            likeness = level["nearest"], f"{level['distance']:.0%}"
            rows.append([level["level"], level["status"], *result, *likeness])
        return Table(["level", "status", "target", "achieved", "most like", "differs by"], rows, 5)

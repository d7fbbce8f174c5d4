"""New levels, in words and as boards."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NotRequired

from typing_extensions import TypedDict

from simtiles.core.english import counted, listing, sentence
from simtiles.edits.suggestions import EditOutcome
from simtiles.edits.words import aims_of, figures_of, whose_figures
from simtiles.report import commands
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Card, Finding, Screen, Section, Step, Table
from simtiles.report.presenter import StudyPresenter, said
from simtiles.report.words import ON_TARGET, count_standings, goal_words, interval, linked, standing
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
    path: NotRequired[str]  # the same, from the scenario's


class NewLevels(TypedDict):
    levels: list[NewLevel]


class GeneratePresenter(StudyPresenter[NewLevels]):
    TABLES, IS_CONFIRMATION = ("generated",), True

    def title(self) -> str:
        return counted(len(self.study["levels"]), "new level")

    def own_findings(self) -> Iterator[Finding]:
        levels = self.study["levels"]
        counts = count_standings(map(_standing, levels))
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

    def next_steps(self) -> Iterator[Step]:
        if kept := [level for level in self.study["levels"] if level["status"] in MET]:
            folder = PurePosixPath(kept[0].get("path", kept[0]["file"])).parent
            text = (
                f"Look over the levels in the folder {folder}. Move those that you like in among "
                "the pack's, and then play the whole pack."
            )
            yield Step(text, commands.another(self, "run"))
        if len(kept) < len(self.study["levels"]):
            text = "Not every draft was kept. Another seed gives others."
            if kept and commands.given(self, "targets"):  # their files are in the way
                yield Step(f"{text} First take the levels that were kept out of the sheet.")
            else:
                seed = "seed", self.scenario.seed + 1
                yield Step(text, commands.again(self, "generate", seed, out="generate"))

    def about_level(self, level: str) -> Iterator[str]:
        (found,) = (each for each in self.study["levels"] if each["level"] == level)
        yield f"This is a new level, and it is {_standing(found)}. Its file is {self._file(found)}."

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        cards = []
        for level in self.study["levels"]:
            setup, figures = self.leads[level["level"]], figures_of(self, level["outcomes"], False)
            text = (
                f"{goal_words(setup)} {sentence(figures)} It is {_standing(level)}. "
                f"Its file is {self._file(level)}."
            )
            cards.append(Card(linked(level["level"]), text, canvas.board(setup)))
        yield Section("The new levels", ON_TARGET, cards=[("", cards)], details=[self._table()])

    def own_screen(self) -> Screen:
        yield self._table()
        yield from said(self.findings())

    def _file(self, level: NewLevel) -> str:
        return level.get("path", f"{level['file']}, from this report's folder")

    def _table(self) -> Table:
        rows = []
        for level in self.study["levels"]:
            figures = (
                interval(o["after"], o["low"], o["high"], self.metric(o["metric"]).unit)
                for o in level["outcomes"]
            )
            result = aims_of(self, level["outcomes"]), listing(figures)
            likeness = level["nearest"], f"{level['distance']:.0%}"
            rows.append([linked(level["level"]), _standing(level), *result, *likeness])
        return Table(["level", "verdict", "target", "achieved", "most like", "differs by"], rows, 5)


def _standing(level: NewLevel) -> str:
    return "not fit to play" if level.get("fault") else standing(level["status"])

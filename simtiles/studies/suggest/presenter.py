"""Suggestions, in words and as boards."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NotRequired

from typing_extensions import TypedDict

from simtiles.edits.suggestions import LevelSuggestions, Suggestion
from simtiles.edits.words import aims_of, count_standings, figures_of, standing, whose_figures
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Card, Finding, Line, Screen, Section
from simtiles.report.presenter import SCREEN_ROWS, StudyPresenter
from simtiles.report.words import interval, linked, off_by, some
from simtiles.scenario.layers import with_values
from simtiles.scenario.schema import BASE
from simtiles.search.verdicts import MET
from simtiles.store.layout import SUGGESTIONS

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


_VERDICTS = {
    "undecided": " It is not shown to meet the target.",
    "missed": " The target is out of reach; this is the nearest found.",
}


class Suggestions(TypedDict):
    edit: list[str]  # the kinds of edit that were allowed
    levels: list[LevelSuggestions]
    pick: NotRequired[int]  # the rank of those that the run played


class SuggestPresenter(StudyPresenter[Suggestions]):
    TABLES = ("suggestions",)
    LEAD_VARIANT, IS_CONFIRMATION = -1, True

    def own_findings(self) -> list[Finding]:
        levels, found = self.study["levels"], []
        unmet_first = sorted(levels, key=lambda level: self._chosen(level)["status"] in MET)
        for level in unmet_first[:MOST_OF_A_KIND]:
            first = self._chosen(level)
            start = linked(level["level"]) if levels[1:] else f"For {self._aims(level)}"
            text = f"{start}: {self._in_words(level, first)}"
            found.append(
                Finding("tuned", text) if first["status"] in MET else Alert("unreachable", text)
            )
        found.insert(0 if levels[1:] else 1, Finding("tuned", self._summary_words()))
        return found

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        rows = []
        for level in self.study["levels"]:
            base = self.scenario.by_key[level["level"], BASE, self.lead_bot]
            board = canvas.board(base, level["suggestions"][0]["cells"])
            cards = [Card("As it is", f"The target is {self._aims(level)}.", board)]
            for rank, each in enumerate(level["suggestions"], 1):
                edited = replace(base, rules=with_values(base.rules, each["values"]))
                text = f"{self._in_words(level, each)} Its file is {each['file']}."
                cards.append(Card(f"Suggestion {rank}", text, canvas.board(edited, each["cells"])))
            rows.append((level["level"] if self.levels[1:] else "", cards))
        intro = (
            "A black frame marks each cell that changes. In the rest of this report, the variant "
            f"named suggested is each level's suggestion {self.study.get('pick', 1)}."
        )
        yield Section("Suggestions", intro, cards=rows)

    def own_screen(self) -> Screen:
        most = None if len(self.levels) <= SCREEN_ROWS else self.study.get("pick", 1)
        for level in self.study["levels"]:
            yield Line()
            yield Line(f"{level['level']}, for {self._aims(level)}", "bold")
            for rank, each in enumerate(level["suggestions"][:most], 1):
                style = "" if each["status"] in MET else "yellow"
                yield Line(f"  {rank}. {self._in_words(level, each)}", style)
        yield Line()
        yield Line(self._summary_words())
        yield Line(f"Each suggestion is a level file in {self.run.path / SUGGESTIONS}.", "dim")

    def _chosen(self, level: LevelSuggestions) -> Suggestion:
        return level["suggestions"][self.study.get("pick", 1) - 1]

    def _aims(self, level: LevelSuggestions) -> str:
        return aims_of(self, level["suggestions"][0]["outcomes"])

    def _in_words(self, level: LevelSuggestions, suggestion: Suggestion) -> str:
        outcomes, status = suggestion["outcomes"], suggestion["status"]
        figures = figures_of(self, outcomes, with_before=bool(suggestion["values"]))
        text = f"{suggestion['edits']}: {figures}.{_VERDICTS.get(status, '')}"
        for each in (outcome for outcome in outcomes if outcome["status"] == "nearest"):
            found = each["after"], each["low"], each["high"]
            off = off_by(float(each["target"]), found, self.metric(each["metric"]))
            text += f" That is off the target by {off}."
        if status not in MET:
            reasons = dict.fromkeys(outcome["reason"] for outcome in outcomes if outcome["reason"])
            text += "".join(f" {reason[0].upper()}{reason[1:]}." for reason in reasons)
            if not level["sites"]:
                kinds = ",".join(self.study["edit"])
                text += f" The level has nothing that --edit {kinds} can change."
        return " ".join([text, *_side_effects(suggestion), suggestion["disagreement"]]).strip()

    def _summary_words(self) -> str:
        firsts = list(map(self._chosen, self.study["levels"]))
        counts = count_standings(map(_standing, firsts))
        said = [f"Of {len(firsts):,} levels, {counts}."] if firsts[1:] else []
        said.append(whose_figures(self, (each for first in firsts for each in first["outcomes"])))
        unused = [kind for kind in self.game.editor_type().KINDS if kind not in self.study["edit"]]
        if unused and any(first["status"] != "reached" for first in firsts):
            said.append(f"To come nearer, let --edit change {some(unused)} too.")
        return " ".join(said)


def _side_effects(suggestion: Suggestion) -> Iterator[str]:
    """Only those that are sure."""
    if rates := suggestion.get("win_rates"):
        before, after = (interval(e["mean"], e["low"], e["high"], "share") for e in rates)
        if max(each["low"] for each in rates) > min(each["high"] for each in rates):
            yield f"The win rate goes from {before} to {after}."
    if stalls := suggestion.get("stalls"):
        before, after = (interval(e["mean"], e["low"], e["high"]) for e in stalls)
        if stalls[0]["high"] is not None and stalls[1]["low"] > stalls[0]["high"] + 1:
            yield f"The longest stall of a typical game grows from {before} to {after} moves."


def _standing(first: Suggestion) -> str:
    is_unedited = first["status"] == "reached" and not first["values"]
    return standing(first["status"]) + " already" * is_unedited

"""Suggestions, in words and as boards."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NotRequired

from typing_extensions import TypedDict

from simtiles.core.english import sentence
from simtiles.edits.suggestions import LevelSuggestions, Suggestion
from simtiles.edits.words import aims_of, figures_of, whose_figures
from simtiles.report import commands
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Card, Finding, Line, Screen, Section, Step
from simtiles.report.presenter import SCREEN_ROWS, StudyPresenter
from simtiles.report.words import (
    ON_TARGET,
    count_standings,
    goal_words,
    interval,
    linked,
    off_by,
    some,
    standing,
)
from simtiles.scenario.layers import with_values
from simtiles.scenario.schema import BASE, MAIN
from simtiles.search.verdicts import MET

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas

_MOST_NAMED = 20
_VERDICTS = {
    "reached": "That is on target.",
    "undecided": "It is not shown to meet the target; a higher --max-games may show it.",
    "missed": "The target is out of reach, and this is the nearest that was found.",
}


class Suggestions(TypedDict):
    edit: list[str]  # the kinds of edit that were allowed
    levels: list[LevelSuggestions]
    pick: NotRequired[int]  # the rank of those that the run played
    # The files that --write can change, by level and from the scenario's folder.
    files: NotRequired[dict[str, str]]
    writing: NotRequired[list[str]]  # the levels whose files this command goes on to change


class SuggestPresenter(StudyPresenter[Suggestions]):
    TABLES = ("suggestions",)
    LEAD_VARIANT, IS_CONFIRMATION = -1, True

    def title(self) -> str:
        first, *others = self.levels
        whose = (
            f"{len(self.levels):,} levels" if others else "the level" if first == MAIN else first
        )
        return f"Suggestions for {whose}"

    def own_findings(self) -> list[Finding]:
        levels, found = self.study["levels"], []
        unmet_first = sorted(levels, key=lambda level: self._chosen(level)["status"] in MET)
        for level in unmet_first[:MOST_OF_A_KIND]:
            first = self._chosen(level)
            name = f"{linked(level['level'])}, aiming at" if levels[1:] else "Aiming at"
            text = f"{name} {self._aims(level)}: {self._in_words(level, first)}"
            found.append(
                Finding("tuned", text) if first["status"] in MET else Alert("unreachable", text)
            )
        found.insert(0 if levels[1:] else 1, Finding("tuned", self._summary_words()))
        return found

    def next_steps(self) -> Iterator[Step]:
        files, pick = self.study.get("files", {}), self.study.get("pick", 1)
        ready = [
            level["level"]
            for level in self.study["levels"]
            if level["level"] in files
            and self._chosen(level)["values"]
            and self._chosen(level)["status"] in MET
        ]
        if writing := self.study.get("writing"):
            names = some(map(files.__getitem__, writing))
            yield Step(f"--write was given, so suggestion {pick} goes into {names}.")
            if command := commands.another(self, "run"):
                yield Step("Play the pack as it now is.", command)
            return
        # Unnamed, they would be the last command's, which may be one from under a picture.
        named = [("level", level) for level in ready if len(ready) <= _MOST_NAMED]
        flags = *named, ("write", True), ("pick", pick)
        if ready and (command := commands.again(self, "suggest", *flags)):
            text = f"Make suggestion {pick} in {some(map(files.__getitem__, ready))}."
            yield Step(f"{text} To choose another, use the command under its picture.", command)

    def about_level(self, level: str) -> Iterator[str]:
        if (chosen := self._chosen(self._by_level[level]))["values"]:
            pick = self.study.get("pick", 1)
            yield f"This page shows the level with suggestion {pick}. {chosen['edits']}."

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        rows = []
        for level in self.study["levels"]:
            base = self.scenario.by_key[level["level"], BASE, self.lead_bot]
            board = canvas.board(base, level["suggestions"][0]["cells"])
            cards = [
                Card("As it is", f"{goal_words(base)} The target is {self._aims(level)}.", board)
            ]
            for rank, each in enumerate(level["suggestions"], 1):
                edited = replace(base, rules=with_values(base.rules, each["values"]))
                board, step = canvas.board(edited, each["cells"]), self._applying(level, rank)
                cards.append(Card(f"Suggestion {rank}", self._in_words(level, each), board, step))
            rows.append((linked(level["level"]) if self.levels[1:] else "", cards))
        intro = (
            f"A black frame marks each cell that changes. {ON_TARGET} On the other pages, "
            f"the variant named suggested is each level's suggestion {self.study.get('pick', 1)}."
        )
        if self.levels[1:]:
            intro += " A command for one level redraws this report for that level, so keep it open."
        yield Section("Before and after", intro, cards=rows)

    def own_screen(self) -> Screen:
        most = None if len(self.levels) <= SCREEN_ROWS else self.study.get("pick", 1)
        for level in self.study["levels"]:
            yield Line()
            yield Line(f"{level['level']}, aiming at {self._aims(level)}", "bold")
            for rank, each in enumerate(level["suggestions"][:most], 1):
                style = "" if each["status"] in MET else "yellow"
                yield Line(f"  {rank}. {self._in_words(level, each)}", style)
        yield Line()
        yield Line(self._summary_words())

    @cached_property
    def _by_level(self) -> dict[str, LevelSuggestions]:
        return {level["level"]: level for level in self.study["levels"]}

    def _applying(self, level: LevelSuggestions, rank: int) -> Step | None:
        name, suggestion = level["level"], level["suggestions"][rank - 1]
        if not suggestion["values"] or name in self.study.get("writing", ()):
            return None
        flags = ("level", name), ("write", True), ("pick", rank)
        file, command = (
            self.study.get("files", {}).get(name),
            commands.again(self, "suggest", *flags),
        )
        if file and command:
            return Step(f"This makes the edit in {file}:", command)
        return Step(f"Make this edit by hand. {suggestion['file']} in this folder has the result.")

    def _chosen(self, level: LevelSuggestions) -> Suggestion:
        return level["suggestions"][self.study.get("pick", 1) - 1]

    def _aims(self, level: LevelSuggestions) -> str:
        return aims_of(self, level["suggestions"][0]["outcomes"])

    def _in_words(self, level: LevelSuggestions, suggestion: Suggestion) -> str:
        outcomes, status = suggestion["outcomes"], suggestion["status"]
        figures = figures_of(self, outcomes, with_before=bool(suggestion["values"]))
        said = [f"{suggestion['edits']}.", sentence(figures), _VERDICTS.get(status, "")]
        for each in (outcome for outcome in outcomes if outcome["status"] == "nearest"):
            found = each["after"], each["low"], each["high"]
            off = off_by(float(each["target"]), found, self.metric(each["metric"]))
            said.append(f"That is close to target, {off}.")
        if status not in MET:
            said += map(sentence, dict.fromkeys(outcome["reason"] for outcome in outcomes))
            if not level["sites"]:
                said.append(
                    f"The level has nothing that --edit {','.join(self.study['edit'])} can change."
                )
        return " ".join(
            filter(None, (*said, *_side_effects(suggestion), suggestion["disagreement"]))
        )

    def _summary_words(self) -> str:
        firsts = list(map(self._chosen, self.study["levels"]))
        counts = count_standings(map(_standing, firsts))
        said = [f"Of {len(firsts):,} levels, {counts}."] if firsts[1:] else []
        said.append(whose_figures(self, (each for first in firsts for each in first["outcomes"])))
        unused = [kind for kind in self.game.editor_type().KINDS if kind not in self.study["edit"]]
        if unused and any(first["status"] == "missed" for first in firsts):
            kinds = ",".join([*self.study["edit"], *unused])
            said.append(f"To come nearer, allow more kinds of edit: --edit {kinds}")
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
    edit = (
        ""
        if first["status"] not in MET
        else " with an edit"
        if first["values"]
        else " with no edit"
    )
    return standing(first["status"]) + edit

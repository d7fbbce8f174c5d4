"""A calibration, in words."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NotRequired

from simtiles.report import commands
from simtiles.report.findings import players
from simtiles.report.findings.players import data_words
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding, Screen, Section, Step, Table
from simtiles.report.presenter import SCREEN_ROWS, StudyPresenter, said
from simtiles.report.tables import cell_of, omitted, prediction
from simtiles.report.words import in_points, interval, linked, number, some
from simtiles.scenario.values import write_value
from simtiles.stats.intervals import Ends, wilson
from simtiles.store.tables import Row
from simtiles.studies.calibrate.fit import Calibration, Effect

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


class StoredCalibration(Calibration):
    save: NotRequired[str]  # the file of the model, from the scenario's folder


class CalibratePresenter(StudyPresenter[StoredCalibration]):
    def has_synthetic_players(self) -> bool:
        return self.study["synthetic"]

    def title(self) -> str:
        return f"How well the bots predict {self.players_name}"

    def next_steps(self) -> Iterator[Step]:
        if not self.study["predictive"]:
            return
        origin = PurePosixPath(self.run.manifest["origin"] or "")
        if not (saved := self.study.get("save")):
            saved = f"{origin.stem}-players.json"
            if command := commands.again(self, "calibrate", ("save", origin.parent / saved)):
                yield Step("Save the model beside the scenario.", command)
        text = (
            "Name the model above the scenario's first table. Each run then predicts players too."
        )
        yield Step(text, paste=f"players = {write_value(saved)}")

    @cached_property
    def disagreements(self) -> list[Row]:
        """The levels that have data, those furthest from their predictions first."""
        rows = (row for row in self.predictions.values() if row["observed"] is not None)
        return sorted(rows, key=lambda row: -abs(row["observed"] - row["predicted"]))

    def own_findings(self) -> Iterator[Finding]:
        if self.study["predictive"]:
            text = f"The model predicts {self.players_name} clearly better than their mean does."
            yield Finding("players", text)
        else:
            yield Alert(
                "no_power",
                "The model shows no predictive power: it does not clearly beat the mean, so it is "
                "not offered for tuning. Check that the sheet's levels are these levels as they "
                "were played, or add levels or bots.",
            )
        yield from (Finding("players", text) for text in _held_out(self.study))
        yield from (Finding("players", text) for text in self._makeup_words())
        yield from players.flagged(self)

    def _makeup_words(self) -> Iterator[str]:
        effects = self.study.get("effects", [])
        sure = [effect for effect in effects if effect["sure"]]
        for effect in sure[:MOST_OF_A_KIND]:
            factor = effect["attempts_factor"]
            yield (
                f"Levels with {_trait(effect)} take {self.players_name} {factor['mean']:.2f} times "
                f"the attempts that the bots suggest ({factor['low']:.2f} to {factor['high']:.2f})."
            )
        if rest := sure[MOST_OF_A_KIND:]:
            yield f"The report also has the effects of {some(map(_trait, rest))}."
        if effects and not sure:
            used = " Together they help, so the model uses them." * self.study["uses_makeup"]
            judged = some(map(_trait, effects))
            yield f"No effect beyond what the bots suggest is shown for {judged}.{used}"
        if rare := some(self.study.get("unjudged", ())).replace("_", " "):
            yield f"Too few levels have, or lack, these to judge them: {rare}."

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        from simtiles.studies.calibrate.chart import held_out

        intro = "The levels where the prediction is furthest off come first, and are worth a look."
        chart = held_out(canvas, self.disagreements, self.study["bot"])
        yield Section(f"Bots and {self.players_name}", intro, [_table(self, 12)], [chart])
        if effects := self.study.get("effects"):
            intro = (
                "Each figure is the players' attempts over those that the bots suggest, so 1 is no "
                "effect. It is sure if its whole interval is above 1.05 or below 0.95. The "
                "intervals all hold together 95% of the time."
            )
            rows = [
                [_trait(e), "sure" * e["sure"], f"{e['levels']:,}", _range(e["attempts_factor"])]
                for e in effects
            ]
            table = Table(["levels with", "", "levels", "times the attempts"], rows, 2)
            yield Section("What the bots miss", intro, [table])

    def own_screen(self) -> Screen:
        yield _table(self, SCREEN_ROWS)
        yield from said(self.findings())


def _trait(effect: Effect) -> str:
    return " and ".join(effect["traits"]).replace("_", " ")


def _points(error: Ends) -> str:
    return in_points(interval(error["mean"], error["low"], error["high"], "share"))


def _range(found: Ends, digits: int = 2) -> str:
    return f"{found['mean']:.{digits}f} ({found['low']:.{digits}f} to {found['high']:.{digits}f})"


def _held_out(study: Calibration) -> Iterator[str]:
    data, errors = data_words(study["data"], study["synthetic"], study["levels"]), study["errors"]
    yield (
        f"On {data}, each left out of its own fit, the model's win rates are off by "
        f"{_points(errors['model'])} on average. The {study['bot']} bot's own are off by "
        f"{_points(errors['bot'])}, and the mean of the other levels by {_points(errors['mean'])}."
    )
    if ranks := study.get("rank_correlation"):
        factors, held = study["attempts_factor"], study["coverage"]
        yield (
            "The model ranks levels with a correlation "
            f"of {_range(ranks['model'])}, and its attempts are typically off by a factor of "
            f"{_range(factors['model'])}. Its 95% intervals held "
            f"{interval(held['mean'], held['low'], held['high'], 'share')} of the results."
        )
        yield (
            f"The levels' order alone gives a correlation of {_range(ranks['order'])}, and a "
            f"factor of {_range(factors['order'])}."
        )
    if bot := study.get("model", {}).get("line_on"):
        what = "log attempts" if study["model"]["scale"] == "log_rate" else "log odds"
        makeup = ", and on each level's make-up" * study.get("uses_makeup", False)
        yield f"The model is a straight line of {what} on the {bot} bot's log odds{makeup}."


def _observed(row: Row) -> str:
    if row["attempts"] is None:
        return number(row["observed"], "share", 0.002)
    return interval(row["observed"], *wilson(row["observed"], row["attempts"]), "share")


def _table(view: CalibratePresenter, most: int) -> Table:
    bot, metric, rows = view.study["bot"], view.metric("win_rate"), []
    for row in view.disagreements[:most]:
        raw = cell_of(view, view.scenario.by_key[row["level"], row["variant"], bot], metric)
        rows.append([linked(row["level"]), row["flag"] or "", _observed(row), prediction(row), raw])
    header = ["level", "look", view.players_name, "predicted", f"{bot} bot"]
    return Table(header, rows, 2, omitted(most, len(view.disagreements), "players.csv"))

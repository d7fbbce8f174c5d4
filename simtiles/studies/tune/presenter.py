"""A tuning, in words."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from simtiles.report import commands
from simtiles.report.findings import levels, runs, variants
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding, Screen, Section, Step, Table
from simtiles.report.presenter import CAVEATS, PREMISES, StudyPresenter, is_news, said
from simtiles.report.view import View
from simtiles.report.words import (
    ON_TARGET,
    aim_words,
    count_standings,
    interval,
    linked,
    number,
    off_by,
    some,
    standing,
)
from simtiles.scenario.metrics import Metric
from simtiles.scenario.schema import MAIN
from simtiles.scenario.values import write_value
from simtiles.search.verdicts import STATUSES
from simtiles.stats.targets import typed
from simtiles.studies.tune.result import TunedOutcome, Tuning

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


class TunePresenter(StudyPresenter[Tuning]):
    LEAD_VARIANT, IS_CONFIRMATION = -1, True

    def title(self) -> str:
        keys = dict.fromkeys(key for row in self.study["outcomes"] for key in row["values"])
        return f"Tuning {some(keys, 4)}"

    def findings(self) -> Iterator[Finding]:
        yield from self.found_by(*PREMISES)
        yield from _verdicts(self)
        changes = () if self.levels[1:] else (variants.largest_changes,)
        yield from self.found_by(*changes, runs.checks, levels.concerns, *CAVEATS, but=PREMISES)

    def next_steps(self) -> Iterator[Step]:
        if block := self.study["block"]:
            yield Step(
                "To try these values beside base, paste this into the scenario.", paste=block
            )
        if files := self.study.get("files"):
            if commands.given(self, "write"):
                yield Step(f"--write was given, so the values go into {some(files)}.")
            elif command := commands.again(self, "tune", ("write", True)):
                yield Step(f"Write the values that meet their targets into {some(files)}.", command)
        missed = (row for row in self.study["outcomes"] if row["status"] == "missed")
        for row in islice((row for row in missed if row["level"] != MAIN and self.game.editor), 1):
            flags = (
                ("level", row["level"]),
                ("target", f"{row['bot']}:{typed(row['metric'], row['target'])}"),
            )
            if command := commands.another(self, "suggest", *flags):
                yield Step(
                    f"No value will do for {linked(row['level'])}, so ask for edits of it.", command
                )

    def about_level(self, level: str) -> Iterator[str]:
        for row in islice((row for row in self.study["outcomes"] if row["level"] == level), 1):
            yield f"This page shows the level with {_values(row)}."

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        from simtiles.studies.tune.charts import charts

        outcomes = self.study["outcomes"]
        drawn = [*charts(canvas, outcomes)] if outcomes[1:] else []  # one point needs no chart
        yield Section("Targets", ON_TARGET, [self._table()], drawn)

    def asked(self, but: Collection[str] = ()) -> Screen:
        return super().asked({outcome["metric"] for outcome in self.study["outcomes"]})

    def own_screen(self) -> Screen:
        yield self._table()
        yield from said(filter(is_news, self.findings()))

    def _table(self) -> Table:
        rows = []
        for row in self.study["outcomes"]:
            metric = self.metric(row["metric"])
            word = standing(row["status"])
            word += f", {_miss(row, metric)}" if row["status"] == "nearest" else ""
            achieved = interval(row["mean"], row["low"], row["high"], metric.unit)
            aim = row["bot"], aim_words(metric, row["target"])
            rows.append([linked(row["level"]), _values(row), *aim, achieved, word])
        header, start = (
            ["level", "values", "bot", "target", "achieved", "verdict"],
            not self.levels[1:],
        )
        return Table(header[start:], [row[start:] for row in rows], 4 - start)


def _values(row: TunedOutcome) -> str:
    return ", ".join(f"{key} = {write_value(value)}" for key, value in row["values"].items())


def _miss(row: TunedOutcome, metric: Metric) -> str:
    return off_by(row["least"] or 0, (row["mean"], row["low"], row["high"]), metric)


def _verdicts(view: TunePresenter) -> Iterator[Finding]:
    outcomes = view.study["outcomes"]
    if view.levels[1:]:
        ranked = sorted(outcomes, key=lambda row: STATUSES.index(row["status"]))
        counts = count_standings(map(standing, {r["level"]: r["status"] for r in ranked}.values()))
        yield Finding("tuned", f"Of {len(view.levels):,} levels, {counts}.")
        outcomes = [row for row in outcomes if not row["reached"] or row["own_is_nearer"]]
    aims = Counter(row["level"] for row in view.study["outcomes"])
    for row in outcomes[:MOST_OF_A_KIND]:
        yield _outcome(view, row, aims[row["level"]] > 1)


def _outcome(view: View, row: TunedOutcome, among_others: bool) -> Finding:
    metric, status = view.metric(row["metric"]), row["status"]
    values = _values(row)
    gives = f"gives {interval(row['mean'], row['low'], row['high'], metric.unit)} on fresh games"
    aim = f"{aim_words(metric, row['target'])} for {view.who(row['bot'])}"
    aim += f" on {linked(row['level'])}" if len(view.levels) > 1 else ""
    if status == "missed":
        aim += " together with the other targets" if among_others else ""
        return Alert("unreachable", f"No value reaches {aim}. The closest, {values}, {gives}.")
    if status == "undecided":
        return Alert("undecided", f"Undecided: {aim}. {values} {gives}; {row['reason']}.")
    if row["own_is_nearer"]:
        own = number(row["own"], metric.unit, (row["high"] or 0) - (row["mean"] or 0))
        text = f"For {aim}, keep the rules as they are: they give {own}, and {values} {gives}."
        return Alert("own_is_nearer", text)
    if status == "nearest":
        off = _miss(row, metric)
        return Finding("tuned", f"The closest to {aim} is {values}, which {gives}: {off}.")
    return Finding("tuned", f"For {aim}, set {values}, which {gives}.")

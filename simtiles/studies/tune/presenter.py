"""A tuning, in words."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from simtiles.report.findings import levels, variants
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding, Screen, Section, Table
from simtiles.report.presenter import PREMISES, TROUBLES, StudyPresenter, is_news, said
from simtiles.report.view import View
from simtiles.report.words import interval, number, off_by
from simtiles.scenario.metrics import Metric
from simtiles.scenario.values import write_value
from simtiles.search.verdicts import STATUSES, TargetStatus
from simtiles.studies.tune.result import TunedOutcome, Tuning

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas

_STATUSES: dict[TargetStatus, str] = {
    "reached": "meet their targets",
    "nearest": "are as near as the values allow",
    "undecided": "are undecided",
    "missed": "are out of reach",
}


class TunePresenter(StudyPresenter[Tuning]):
    LEAD_VARIANT, IS_CONFIRMATION = -1, True

    def findings(self) -> Iterator[Finding]:
        yield from self.found_by(*PREMISES)
        yield from _verdicts(self)
        # Its targets say how hard a level should be.
        but = levels.hard, levels.bot_matters
        yield from self.found_by(variants.largest_changes, *TROUBLES, but=but)

    def to_paste(self) -> str | None:
        return self.study["block"]

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        from simtiles.studies.tune.charts import charts

        yield Section("Targets", "", [self._table()], [*charts(canvas, self.study["outcomes"])])

    def asked(self, but: Collection[str] = ()) -> Screen:
        return super().asked({outcome["metric"] for outcome in self.study["outcomes"]})

    def own_screen(self) -> Screen:
        yield self._table()
        yield from said(filter(is_news, self.findings()))

    def _table(self) -> Table:
        rows = []
        for row in self.study["outcomes"]:
            metric = self.metric(row["metric"])
            word = row["status"].replace("missed", "UNREACHABLE")
            word += f", off by {_miss(row, metric)}" if word == "nearest" else ""
            achieved = interval(row["mean"], row["low"], row["high"], metric.unit)
            aim = f"{row['bot']}:{row['metric']}", row["target"]
            rows.append([row["level"], _values(row), *aim, achieved, word])
        header, start = ["level", "values", "metric", "target", "achieved", ""], not self.levels[1:]
        return Table(header[start:], [row[start:] for row in rows], 3 - start)


def _values(row: TunedOutcome) -> str:
    return ", ".join(f"{key} = {write_value(value)}" for key, value in row["values"].items())


def _miss(row: TunedOutcome, metric: Metric) -> str:
    return off_by(row["least"] or 0, (row["mean"], row["low"], row["high"]), metric)


def _verdicts(view: TunePresenter) -> Iterator[Finding]:
    outcomes = view.study["outcomes"]
    if view.levels[1:]:
        ranked = sorted(outcomes, key=lambda row: STATUSES.index(row["status"]))
        counts = Counter({row["level"]: row["status"] for row in ranked}.values())
        parts = (
            f"{counts[status]} {words}" for status, words in _STATUSES.items() if counts[status]
        )
        yield Finding("tuned", f"Of {len(view.levels)} levels, {', '.join(parts)}.")
        outcomes = [row for row in outcomes if not row["reached"] or row["own_is_nearer"]]
    aims = Counter(row["level"] for row in view.study["outcomes"])
    for row in outcomes[:MOST_OF_A_KIND]:
        yield _outcome(view, row, aims[row["level"]] > 1)


def _outcome(view: View, row: TunedOutcome, among_others: bool) -> Finding:
    metric, status = view.metric(row["metric"]), row["status"]
    values = _values(row)
    gives = f"gives {interval(row['mean'], row['low'], row['high'], metric.unit)} on fresh games"
    aim = f"{metric.name} {row['target']} for {view.who(row['bot'])}"
    aim += f" on {row['level']}" if len(view.levels) > 1 else ""
    if status == "missed":
        aim += " together with the other targets" if among_others else ""
        return Alert("unreachable", f"No candidate reaches {aim}. The nearest, {values}, {gives}.")
    if status == "undecided":
        return Alert("undecided", f"Undecided: {aim}. {values} {gives}; {row['reason']}.")
    if row["own_is_nearer"]:
        own = number(row["own"], metric.unit, (row["high"] or 0) - (row["mean"] or 0))
        text = f"For {aim}, keep the rules as they are: they give {own}, and {values} {gives}."
        return Alert("own_is_nearer", text)
    if status == "nearest":
        off = _miss(row, metric)
        return Finding("tuned", f"The nearest to {aim} is {values}, which {gives}: off by {off}.")
    return Finding("tuned", f"For {aim}, set {values}, which {gives}.")

"""A sweep, in words."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import TypedDict

from simtiles.core.english import in_words
from simtiles.report import commands
from simtiles.report.findings import levels
from simtiles.report.parts import MOST_OF_A_KIND, Alert, Finding, Screen, Section, Step, Table
from simtiles.report.presenter import PREMISES, SCREEN_ROWS, TROUBLES, StudyPresenter, is_news, said
from simtiles.report.words import some, summary_cell
from simtiles.scenario.schema import BASE
from simtiles.store.tables import Row
from simtiles.studies.sweep.tipping import tipping_point

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


class Sweep(TypedDict):
    axes: dict[str, list[str]]  # each one's values, as they are typed


class SweepPresenter(StudyPresenter[Sweep]):
    TABLES = ("sweep",)

    @cached_property
    def tips(self) -> list[tuple[Row, Row]]:
        """For each bot, the neighboring values between which behavior tips, if any."""
        shape = [len(values) for values in self.study["axes"].values()]
        # Games that no longer end are the plainest sign, and make all other figures too low.
        metrics = [self.metric("end_capped"), *self.headline[:4]]
        tips: list[tuple[Row, Row]] = []
        for bot in self.bots:
            setups = self.setups(self.variants, [bot])
            found = (
                tipping_point([self.row(s, m.name) for s in setups], shape, m) for m in metrics
            )
            tips += islice(filter(None, found), 1)
        return tips

    def telling_variants(self) -> list[str]:
        ends = self.variants[0], self.variants[-1]
        return [*ends, *(row["variant"] for tip in self.tips for row in tip)]

    def title(self) -> str:
        return f"A sweep of {some(self.study['axes'], 4)}"

    def answer(self) -> list[Table]:
        return [self.figures(2 * SCREEN_ROWS, labels=True)]

    def next_steps(self) -> Iterator[Step]:
        point = {key: values[len(values) // 2] for key, values in self.study["axes"].items()}
        sets = [("set", f"{key}={value}") for key, value in point.items()]
        variant = ("variant", next(iter(commands.given(self, "variant")), BASE))
        if command := commands.another(self, "run", variant, *sets):
            yield Step(
                "To see one point in full, with its games, set its values in a run.", command
            )

    def findings(self) -> Iterator[Finding]:
        yield from self.found_by(*PREMISES)
        yield from chain(_ranges(self), _idle_axes(self), _tips(self))
        yield from self.found_by(*TROUBLES, but=[levels.bot_matters])

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        from simtiles.studies.sweep.charts import charts

        yield Section("The sweep", charts=[*charts(canvas, self.study["axes"], self.tips)])

    def asked(self, but: Collection[str] = ()) -> Screen:
        return iter(())  # they lead its own table

    def own_screen(self) -> Screen:
        yield self.figures()
        yield from said(filter(is_news, self.findings()))


def _ranges(view: SweepPresenter) -> Iterator[Finding]:
    metric = view.headline[0]
    for bot in view.bots[:MOST_OF_A_KIND]:
        rows = [view.row(setup, metric.name) for setup in view.setups(view.variants, [bot])]
        ordered = sorted((r for r in rows if r and r["mean"] is not None), key=lambda r: r["mean"])
        if ordered:
            least, most = (
                f"{summary_cell(r, metric)} at {r['variant']}" for r in (ordered[0], ordered[-1])
            )
            where = f" on {view.level}" if len(view.levels) > 1 else ""
            yield Finding(
                "sweep", f"{metric.label} for the {bot} bot{where}: from {least} to {most}."
            )


def _idle_axes(view: SweepPresenter) -> Iterator[Finding]:
    axes = view.study["axes"]
    shape = (len(view.levels), *map(len, axes.values()), len(view.bots))
    digests = np.reshape([view.run.digest_of(setup) for setup in view.scenario.setups], shape)
    for place, key in enumerate(axes, 1):
        if shape[place] > 1 and (digests == digests.take([0], place)).all():
            yield Alert("idle", f"{key} changed no game: all its values played the same ones.")


def _tips(view: SweepPresenter) -> Iterator[Finding]:
    for tip in view.tips[:MOST_OF_A_KIND]:
        metric = view.metric(tip[0]["metric"])
        before, after = (f"{summary_cell(row, metric)} at {row['variant']}" for row in tip)
        what = f"the share of {metric.meaning}" if metric.name == "end_capped" else metric.name
        text = (
            f"A tipping point for the {tip[0]['bot']} bot: {in_words(what)} jumps from {before} "
            f"to {after}."
        )
        yield Finding("tip", text)

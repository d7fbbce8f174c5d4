"""The luck of the deal, in words and tables."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from typing_extensions import TypedDict

from simtiles.report.parts import Finding, Screen, Section, Table
from simtiles.report.presenter import SCREEN_ROWS, StudyPresenter, said
from simtiles.report.tables import omitted
from simtiles.report.view import View
from simtiles.report.words import interval, linked, some
from simtiles.scenario.schema import MAIN
from simtiles.store.tables import Row

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas

_MOST_ROWS = 300
Deal = TypedDict(
    "Deal",
    {
        "level": str,
        "variant": str,
        "bot": str,
        "deal": int,
        "is": str,
        "win_rate": float,
        "low": float,
        "high": float,
    },
)


class Deals(TypedDict):
    deals: int
    tries: int
    confirmed: list[Deal]


class DealsPresenter(StudyPresenter[Deals]):
    TABLES = ("deals", "luck")

    def own_findings(self) -> Iterator[Finding]:
        return _findings(self)

    def sections(self, canvas: "Canvas") -> Iterator[Section]:
        from simtiles.studies.deals.chart import spread

        intro = (
            "A deal is a game's opening and the colors that will arrive. Each of "
            f"{self.study['deals']:,} deals was tried {self.study['tries']:,} times, with other "
            "choices and other chance. What the deal decides is its share of the variance of "
            "winning. A kind deal is one of the tenth that won most, and a harsh deal one of the "
            "tenth that won least; their win rates are from fresh tries."
        )
        luck, chart = _luck_table(self, _MOST_ROWS), spread(canvas, self.study["tries"])
        yield Section("The luck of the deal", intro, [luck], [chart], self._confirmed(_MOST_ROWS))

    def own_screen(self) -> Screen:
        yield _luck_table(self, 2 * SCREEN_ROWS)
        yield from self._confirmed(SCREEN_ROWS)
        yield from said(self.findings())

    def _confirmed(self, most: int) -> list[Table]:
        deals: Sequence[Row] = self.study["confirmed"]
        rows = [
            [*(deal[key] for key in self.keys), deal["is"], str(deal["deal"])]
            + [interval(deal["win_rate"], deal["low"], deal["high"], "share")]
            for deal in deals[:most]
        ]
        header = [*self.keys, "", "Deal", "Win rate on fresh tries"]
        rest = omitted(most, len(deals), "run.json")
        return [Table(header, rows, len(self.keys) + 1, rest, "Confirmed deals")] if rows else []


def _cell(row: Row, name: str) -> str:
    if row[name] is None:  # only the share can be: there is no variance to divide
        return "every try ended alike"
    ends = ("low", "high") if name == "deal_share" else (f"{name}_low", f"{name}_high")
    return interval(row[name], row[ends[0]], row[ends[1]], "share")


def _findings(view: View) -> Iterator[Finding]:
    leads = {setup.key for setup in view.leads.values()}
    rows = [row for row in view.rows("luck") if (row["level"], row["variant"], row["bot"]) in leads]
    known = sorted((r for r in rows if r["deal_share"] is not None), key=lambda r: -r["deal_share"])
    for row, word in zip(known[:1] + known[1:][-1:], ("most", "least"), strict=False):
        where = "" if row["level"] == MAIN else f" on {linked(row['level'])}"
        start = f"The deal matters {word}{where}. It decides" if known[1:] else "The deal decides"
        yield Finding(
            "answer",
            f"{start} {_cell(row, 'deal_share')} of whether the {row['bot']} bot wins"
            f"{'' if known[1:] else where}: {_cell(row, 'kind')} of games with a kind deal, "
            f"{_cell(row, 'harsh')} with a harsh one, and {_cell(row, 'win_rate')} in all.",
        )
    if alike := [linked(row["level"]) for row in rows if row["deal_share"] is None]:
        start = f"On {some(alike)}, every" if known else "Every"
        yield Finding(
            "answer", f"{start} try of the {view.lead_bot} bot ended alike, so no deal stands out."
        )


def _luck_table(view: View, most: int) -> Table:
    rows, names = view.rows("luck"), ("deal_share", "win_rate", "kind", "harsh")
    lines = [[*(row[k] for k in view.keys), *(_cell(row, n) for n in names)] for row in rows[:most]]
    header = [
        *view.keys,
        "Decided by the deal",
        "Win rate",
        "With a kind deal",
        "With a harsh deal",
    ]
    return Table(header, lines, len(view.keys), omitted(most, len(rows), "luck.csv"))

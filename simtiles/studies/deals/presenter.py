"""The luck of the deal, in words and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from typing_extensions import TypedDict

from simtiles.report import commands
from simtiles.report.parts import Card, Finding, Screen, Section, Step, Table
from simtiles.report.presenter import SCREEN_ROWS, StudyPresenter, said
from simtiles.report.tables import names_of, omitted
from simtiles.report.view import View
from simtiles.report.words import interval, linked, some
from simtiles.scenario.model import KEYS
from simtiles.scenario.schema import MAIN
from simtiles.store.tables import Row

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas

_MOST_ROWS, _MOST_SHOWN = 300, 40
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

    def title(self) -> str:
        return "How much is the luck of the deal"

    def about_level(self, level: str) -> Iterator[str]:
        row = self._luck[level]
        if row["deal_share"] is not None:
            yield (
                f"The deal decides {_cell(row, 'deal_share')} of whether the {row['bot']} bot wins "
                f"here. It wins {_cell(row, 'kind')} of games with a kind deal, and "
                f"{_cell(row, 'harsh')} with a harsh one."
            )
        yield (
            f"In the tries of {self.study['deals']:,} deals, it won {_cell(row, 'win_rate')}. The "
            "figures below come from other games, each with a deal of its own, so the two win "
            "rates differ by chance."
        )

    def next_steps(self) -> Iterator[Step]:
        luckiest = [row for row in self._luck.values() if row["deal_share"]]
        if luckiest and not self.scenario.setups[0].own:  # a user's game exports no deals
            setup = self.leads[max(luckiest, key=lambda row: row["deal_share"])["level"]]
            count, flags = min(20, self.study["deals"]), commands.choosing(self, setup)
            flags += [("deals", self.study["deals"]), ("tries", self.study["tries"])]
            flags += [("kindest", count), ("export", "kind.jsonl")]
            if command := commands.another(self, "deals", *flags):
                where = "" if setup.level == MAIN else f" of {linked(setup.level)}"
                text = f"To deal a kind game after many losses, export the kindest{where}."
                yield Step(text, command)

    def own_findings(self) -> Iterator[Finding]:
        return _findings(self, list(self._luck.values()))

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
        yield Section("The luck of the deal", intro, [luck], [chart])
        rows = [
            (linked(level) * (level != MAIN), self._extremes(level, canvas))
            for level in self._shown()
        ]
        intro = "Each opening is followed by its own new tiles, which are part of the deal too."
        yield Section("A kind deal and a harsh one", intro, cards=rows[:1])
        yield Section("Kind and harsh deals of other levels", intro, cards=rows[1:], apart=True)
        yield Section("Confirmed deals", tables=self._confirmed(_MOST_ROWS), apart=True)

    @cached_property
    def _luck(self) -> dict[str, Row]:
        """The lead setups' rows, by level."""
        rows = (
            r for r in self.rows("luck") if tuple(map(r.get, KEYS)) == self.leads[r["level"]].key
        )
        return {row["level"]: row for row in rows}

    def _shown(self) -> list[str]:
        """The levels on which the deal matters most."""
        can_deal = self.run.can_replay and not self.leads[self.level].lacks_code
        shares = {
            level: row["deal_share"] for level, row in self._luck.items() if row["deal_share"]
        }
        return sorted(shares, key=lambda level: -shares[level])[: _MOST_SHOWN * can_deal]

    def _extremes(self, level: str, canvas: "Canvas") -> list[Card]:
        setup, cards = self.leads[level], []
        ranked = self.run.table("deals").filter(**setup.names).sort("win_rate", "deal")
        confirmed: list[Row] = [
            d for d in self.study["confirmed"] if tuple(map(d.get, KEYS)) == setup.key
        ]
        for word, end in (("kind", -1), ("harsh", 0)):
            sure = next((deal for deal in confirmed if deal["is"] == word), None)
            deal = sure or ranked.row(end, named=True)
            rate = interval(deal["win_rate"], deal["low"], deal["high"], "share")
            text = f"The {setup.bot} bot won {rate} of "
            text += (
                "fresh tries."
                if sure
                else "the tries that picked it out, which overstate its luck."
            )
            is_stored = deal["deal"] < self.run.games_of(setup)
            step = Step("To watch a game of it:", commands.replay(self, setup, deal["deal"]))
            board = replace(canvas.board(setup, game=deal["deal"]), legend=[])
            cards.append(
                Card(
                    f"A {word} deal, number {deal['deal']}",
                    text,
                    board,
                    step if is_stored else None,
                )
            )
        return cards

    def own_screen(self) -> Screen:
        yield _luck_table(self, 2 * SCREEN_ROWS)
        yield from (replace(t, title="Confirmed deals") for t in self._confirmed(SCREEN_ROWS))
        yield from said(self.findings())

    def _confirmed(self, most: int) -> list[Table]:
        deals: Sequence[Row] = self.study["confirmed"]
        rows = [
            [*names_of(self, deal), deal["is"], str(deal["deal"])]
            + [interval(deal["win_rate"], deal["low"], deal["high"], "share")]
            for deal in deals[:most]
        ]
        header = [*self.keys, "Is", "Deal", "Win rate on fresh tries"]
        rest = omitted(most, len(deals), "run.json")
        return [Table(header, rows, len(self.keys) + 1, rest)] if rows else []


def _cell(row: Row, name: str) -> str:
    if row[name] is None:  # only the share can be: there is no variance to divide
        return "every try ended alike"
    ends = ("low", "high") if name == "deal_share" else (f"{name}_low", f"{name}_high")
    return interval(row[name], row[ends[0]], row[ends[1]], "share")


def _findings(view: View, rows: Sequence[Row]) -> Iterator[Finding]:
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
    lines = [[*names_of(view, row), *(_cell(row, n) for n in names)] for row in rows[:most]]
    header = [
        *view.keys,
        "Decided by the deal",
        "Win rate",
        "With a kind deal",
        "With a harsh deal",
    ]
    return Table(header, lines, len(view.keys), omitted(most, len(rows), "luck.csv"))

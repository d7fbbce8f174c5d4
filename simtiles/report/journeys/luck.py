"""The luck of the deal, in words and tables."""

from collections.abc import Iterator

from simtiles.report.findings.finding import Finding
from simtiles.report.tables import omitted
from simtiles.report.view import Table, View
from simtiles.report.words import Row, interval, linked, some
from simtiles.scenario.model import MAIN


def _cell(row: Row, name: str) -> str:
    if row[name] is None:  # only the share can be: there is no variance to divide
        return "every try ended alike"
    ends = ("low", "high") if name == "deal_share" else (f"{name}_low", f"{name}_high")
    return interval(row[name], row[ends[0]], row[ends[1]], "share")


def findings(view: View) -> Iterator[Finding]:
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


def luck_table(view: View, most: int) -> Table:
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


def confirmed_table(view: View, most: int) -> Table:
    deals = view.study["confirmed"]
    rows = [
        [*(deal[key] for key in view.keys), deal["is"], str(deal["deal"])]
        + [interval(deal["win_rate"], deal["low"], deal["high"], "share")]
        for deal in deals[:most]
    ]
    header, rest = (
        [*view.keys, "", "Deal", "Win rate on fresh tries"],
        omitted(most, len(deals), "run.json"),
    )
    return Table(header, rows, len(view.keys) + 1, rest, "Confirmed deals")

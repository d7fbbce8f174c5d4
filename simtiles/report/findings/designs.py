"""Suggestions and generated levels: in words, as a table, and as boards."""

from collections import Counter
from collections.abc import Iterator
from math import isfinite
from typing import TYPE_CHECKING

from simtiles.balance.outcomes import MET
from simtiles.core.batch import Json
from simtiles.report.findings.finding import MOST_OF_A_KIND, Finding
from simtiles.report.tables import miss_of
from simtiles.report.view import Table, View
from simtiles.report.words import in_points, interval, linked, number, some

if TYPE_CHECKING:
    from simtiles.design.watching import Change

_VERDICTS = {
    "reached": "",
    "nearest": "",
    "undecided": " It is not shown to meet the target.",
    "missed": " The target is out of reach; this is the nearest found.",
}


def figures(view: View, suggestion: Json, with_before: bool = True) -> str:
    """As "win rate 18% to 34% ±2", for each target."""
    parts, outcomes = [], suggestion["outcomes"]
    for outcome in outcomes:
        metric = view.metric(outcome["metric"])
        after, low, high = (outcome[key] for key in ("after", "low", "high"))
        error = (high - low) / 2 if None not in (low, high) and isfinite(high) else 0
        before = (
            "never" if outcome["before"] is None else number(outcome["before"], metric.unit, error)
        )
        start = f"{before} to " if with_before and suggestion.get("values") else ""
        whose = f"{outcome['bot']}'s " if len({o["bot"] for o in outcomes}) > 1 else ""
        parts.append(
            f"{whose}{metric.label.lower()} {start}{interval(after, low, high, metric.unit)}"
        )
    return ", ".join(parts)


def in_words(view: View, level: Json, suggestion: Json) -> str:
    text = f"{suggestion['edits']}: {figures(view, suggestion)}.{_VERDICTS[suggestion['status']]}"
    for outcome in (o for o in suggestion["outcomes"] if o["status"] == "nearest"):
        off = miss_of(
            {**outcome, "mean": outcome["after"], "least": float(outcome["target"])},
            view.metric(outcome["metric"]),
        )
        text += f" That is off the target by {off}."
    if suggestion["status"] not in MET:
        reasons = dict.fromkeys(o["reason"] for o in suggestion["outcomes"] if o["reason"])
        text += "".join(f" {reason[0].upper()}{reason[1:]}." for reason in reasons)
        if not level["sites"]:
            text += f" The level has nothing that --edit {','.join(view.study['edit'])} can change."
    return f"{text} {suggestion['disagreement']}".strip()


def aims(view: View, suggestion: Json) -> str:
    pairs = ((view.metric(o["metric"]).label.lower(), o["target"]) for o in suggestion["outcomes"])
    return ", ".join(dict.fromkeys(f"{label} {target}" for label, target in pairs))


def summary(view: View) -> str:
    firsts = [level["suggestions"][0] for level in view.study["levels"]]
    tally = f"Of {len(firsts):,} levels, {_tally(firsts)}." if firsts[1:] else ""
    unused = [kind for kind in view.game.editor_type().KINDS if kind not in view.study["edit"]]
    is_short = any(first["status"] != "reached" for first in firsts)
    hint = f" To come nearer, let --edit change {some(unused)} too." * bool(is_short and unused)
    return (tally + _whose(view, firsts) + hint).strip()


def suggested(view: View) -> Iterator[Finding]:
    levels, found = view.study["levels"], []
    unmet_first = sorted(levels, key=lambda level: level["suggestions"][0]["status"] in MET)
    for level in unmet_first[:MOST_OF_A_KIND]:
        first = level["suggestions"][0]
        kind = "tuned" if first["status"] in MET else "unreachable"
        start = linked(level["level"]) if levels[1:] else f"For {aims(view, first)}"
        found.append(Finding(kind, f"{start}: {in_words(view, level, first)}"))
    found.insert(0 if levels[1:] else 1, Finding("tuned", summary(view)))
    yield from found


def generated(view: View) -> Iterator[Finding]:
    levels = view.study["levels"]
    least = min(level["distance"] for level in levels)
    yield Finding(
        "tuned" if all(level["status"] in MET for level in levels) else "unreachable",
        f"Of the new levels, {_tally(levels)}.{_whose(view, levels)} Each differs "
        f"from the level most like it in at least {least:.0%} of the cells that hold anything.",
    )


def _tally(firsts: list[Json]) -> str:
    def standing(first: Json) -> str:
        if first["status"] in MET:
            if first["status"] == "nearest":
                return "close to target"
            return "on target already" if first.get("values") == {} else "on target"
        return "undecided" if first["status"] == "undecided" else "out of reach"

    counts = Counter(map(standing, firsts)).items()
    return ", ".join(f"{count} {'is' if count == 1 else 'are'} {words}" for words, count in counts)


def _whose(view: View, firsts: list[Json]) -> str:
    bots = dict.fromkeys(outcome["bot"] for first in firsts for outcome in first["outcomes"])
    return f" The figures are those of {' and '.join(map(view.who, bots))}, on fresh games."


def generated_table(view: View) -> Table:
    rows = [
        [
            *(level["level"], level["status"], aims(view, level), figures(view, level, False)),
            *(level["nearest"], f"{level['distance']:.0%}"),
        ]
        for level in view.study["levels"]
    ]
    return Table(["level", "status", "target", "achieved", "most like", "differs by"], rows, 5)


def change_in_words(change: "Change") -> str:
    """As "05: 23% to 31% (+8 ±3)"."""
    unit, after, moved = change.metric.unit, change.after, change.difference
    what = "" if change.metric.name == "win_rate" else f"{change.metric.label.lower()} "
    text = interval(after.mean, after.low, after.high, unit)
    if moved:
        low, high = moved.interval()
        before, now = (number(each.mean, unit, (high - low) / 2) for each in (moved.base, after))
        by = in_points(interval(moved.diff, low, high, unit, signed=True)).removesuffix(" pts")
        text = f"{before} to {now} ({by.replace(' (', ', ').rstrip(')')})"
    return f"{change.level}: {what}{text}, {change.bot} bot, {change.games:,} games"

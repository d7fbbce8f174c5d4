"""Findings about variants, sweeps and tuning."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from math import isfinite

import numpy as np

from simtiles.report import tables
from simtiles.report.findings.finding import MOST_OF_A_KIND, Finding
from simtiles.report.view import View
from simtiles.report.words import (
    Row,
    change,
    figure,
    in_points,
    interval,
    linked,
    number,
    some,
    summary_cell,
)
from simtiles.scenario.model import BASE
from simtiles.scenario.values import write_value

_STATUSES = {
    "reached": "meet their targets",
    "nearest": "are as near as the values allow",
    "undecided": "are undecided",
    "missed": "are out of reach",
}


def _over_the_episode(view: View) -> Iterator[Finding]:
    base = view.episode[BASE, view.lead_bot]
    others = [variant for variant in view.variants if variant != BASE]
    for variant in others[:MOST_OF_A_KIND]:
        row, what = view.episode[variant, view.lead_bot], view.variant_rules(variant)
        what = f"{variant} ({what})" if 0 < len(what) <= 90 else variant
        ends = (number(each["win_rate"], "share", 0.002) for each in (base, row))
        size = in_points(figure(row, "change", "share", signed=True))
        is_clear = row["change_low"] > 0 or row["change_high"] < 0
        yield Finding(
            "change" if is_clear else "no_change",
            f"With {what}, the {view.lead_bot} bot's win rate over all levels goes from "
            f"{' to '.join(ends)} ({size}){'' if is_clear else ', which is no clear change'}. "
            f"It is higher on {row['levels_up']} of {row['levels']} levels, and lower on "
            f"{row['levels_down']}.",
        )
    if rest := others[MOST_OF_A_KIND:]:
        yield Finding("change", f"The table also has {some(rest)}.")


def changes(view: View) -> Iterator[Finding]:
    if (BASE, view.lead_bot) in view.episode and not view.study:
        yield from _over_the_episode(view)
        return
    by_variant: dict[str, list[Row]] = defaultdict(list)
    for row in view.main_changes:
        by_variant[row["variant"]].append(row)
    for variant, rows in islice(by_variant.items(), MOST_OF_A_KIND):
        # The lead metric says most; then the largest changes, all for one player and level.
        rows = [row for row in rows if row["bot"] == rows[0]["bot"]]
        lead = next((row for row in rows if row["metric"] == view.headline[0].name), rows[0])
        alike = [
            r
            for r in rows
            if r is not lead and (r["level"], r["bot"]) == (lead["level"], lead["bot"])
        ]
        where = f" on {linked(lead['level'])}" if len(view.levels) > 1 else ""
        effects = "; ".join(_effect(view, row) for row in [lead, *alike[:2]])
        what = view.variant_rules(variant)
        what = f"{variant} ({what})" if 0 < len(what) <= 90 else variant
        yield Finding("change", f"With {what}, for {view.who(lead['bot'])}{where}: {effects}.")
    if rest := list(by_variant)[MOST_OF_A_KIND:]:
        yield Finding("change", f"Smaller changes come from {some(rest)}.")
    quiet = (
        [v for v in view.variants if v != BASE and v not in by_variant] if view.comparison else []
    )
    unclear = {row["variant"] for row in view.comparison if row["verdict"] == "unclear"}
    if same := [variant for variant in quiet if variant not in unclear]:
        tolerance = f"{view.run.manifest['tolerance']:.2%}".replace(".00", "")
        yield Finding("no_change", f"No metric moves by more than {tolerance} with {some(same)}.")
    if vague := [variant for variant in quiet if variant in unclear]:
        yield Finding(
            "no_change", f"No clear change shows with {some(vague)}; more games may show one."
        )


def _effect(view: View, row: Row) -> str:
    metric = view.metric(row["metric"])
    error = (row["high"] - row["low"]) / 2
    before, after = (number(row[side], metric.unit, error) for side in ("base", "value"))
    size = change(row, metric)
    if row["relative"] and metric.unit != "share" and isfinite(row["base"] + row["diff"]):
        mean, low, high = (row[key] / row["base"] for key in ("diff", "low", "high"))
        size = interval(mean, low, high, "share", signed=True)
    label = metric.label[0].lower() + metric.label[1:]
    way = "up" if row["verdict"] == "higher" else "down"
    return f"{label} {way} from {before} to {after} ({size})"


def sweep(view: View) -> Iterator[Finding]:
    if view.study.get("kind") != "sweep":
        return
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


def idle_axes(view: View) -> Iterator[Finding]:
    axes = view.study.get("axes", {})
    if not axes:
        return
    shape = (len(view.levels), *map(len, axes.values()), len(view.bots))
    digests = np.reshape([view.run.digest_of(setup) for setup in view.scenario.setups], shape)
    for place, key in enumerate(axes, 1):
        if shape[place] > 1 and (digests == digests.take([0], place)).all():
            yield Finding("idle", f"{key} changed no game: all its values played the same ones.")


def tips(view: View) -> Iterator[Finding]:
    for tip in view.tips[:MOST_OF_A_KIND]:
        metric = view.metric(tip[0]["metric"])
        before, after = (f"{summary_cell(row, metric)} at {row['variant']}" for row in tip)
        text = f"A tipping point for the {tip[0]['bot']} bot. {metric.label}: {before}; {after}."
        yield Finding("tip", text)


def tuning(view: View) -> Iterator[Finding]:
    outcomes = view.study.get("outcomes", [])
    if len(view.levels) > 1 and outcomes:
        worst = {
            row["level"]: tables.status_of(row)
            for row in sorted(
                outcomes, key=lambda row: list(_STATUSES).index(tables.status_of(row))
            )
        }
        counts = Counter(worst.values())
        parts = (
            f"{counts[status]} {words}" for status, words in _STATUSES.items() if counts[status]
        )
        yield Finding("tuned", f"Of {len(view.levels)} levels, {', '.join(parts)}.")
        outcomes = [row for row in outcomes if not row["reached"] or row.get("own_is_nearer")]
    aims = Counter(row["level"] for row in view.study.get("outcomes", []))
    for row in outcomes[:MOST_OF_A_KIND]:
        yield _outcome(view, row, aims[row["level"]] > 1)


def _outcome(view: View, row: Row, among_others: bool) -> Finding:
    metric, status = view.metric(row["metric"]), tables.status_of(row)
    values = ", ".join(f"{key} = {write_value(value)}" for key, value in row["values"].items())
    gives = f"gives {interval(row['mean'], row['low'], row['high'], metric.unit)} on fresh games"
    aim = f"{metric.name} {row['target']} for {view.who(row['bot'])}"
    aim += f" on {row['level']}" if len(view.levels) > 1 else ""
    if status == "missed":
        aim += " together with the other targets" if among_others else ""
        return Finding(
            "unreachable", f"No candidate reaches {aim}. The nearest, {values}, {gives}."
        )
    if status == "undecided":
        return Finding("undecided", f"Undecided: {aim}. {values} {gives}; {row['reason']}.")
    if row.get("own_is_nearer"):
        own = number(row["own"], metric.unit, (row["high"] or 0) - (row["mean"] or 0))
        text = f"For {aim}, keep the rules as they are: they give {own}, and {values} {gives}."
        return Finding("own_is_nearer", text)
    if status == "nearest":
        off = tables.miss_of(row, metric)
        return Finding("tuned", f"The nearest to {aim} is {values}, which {gives}: off by {off}.")
    return Finding("tuned", f"For {aim}, set {values}, which {gives}.")


def training(view: View) -> Iterator[Finding]:
    study = view.study
    gain, unit = study["gain"], "share" if study["metric"] == "win_rate" else "points"
    by = interval(gain["mean"], gain["low"], gain["high"], unit)
    what = "the mean win rate" if unit == "share" else "the mean score"
    found = f"On fresh games, the fitted weights change {what} by {in_points(by)}"
    if study["gained"]:
        yield Finding("trained", f"{found}, so they are the ones saved.")
    else:
        yield Finding(
            "trained",
            f"{found}. That is no sure gain, so they are not saved.",
        )

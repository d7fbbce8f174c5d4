"""Findings about variants."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import isfinite

from simtiles.report.parts import MOST_OF_A_KIND, Finding
from simtiles.report.view import View
from simtiles.report.words import change, figure, in_points, interval, linked, number, some
from simtiles.scenario.schema import BASE
from simtiles.store.tables import Row


def _named(view: View, variant: str) -> str:
    what = view.variant_words[variant]
    return f"{variant} ({what})" if 0 < len(what) <= 240 else variant


def _over_the_episode(view: View) -> Iterator[Finding]:
    base = view.episode[BASE, view.lead_bot]
    others = [variant for variant in view.variants if variant != BASE]
    for variant in others[:MOST_OF_A_KIND]:
        row, what = view.episode[variant, view.lead_bot], _named(view, variant)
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
    is_pack = (BASE, view.lead_bot) in view.episode
    return _over_the_episode(view) if is_pack else largest_changes(view)


def largest_changes(view: View) -> Iterator[Finding]:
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
        what = _named(view, variant)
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

"""The tables that the terminal and the reports share."""

from collections.abc import Sequence
from itertools import zip_longest
from math import isfinite, isnan

from simtiles.checks.results import EVERY_METRIC, UNCHANGED, WORST_FIRST
from simtiles.core.game import Declaration
from simtiles.report.parts import Table
from simtiles.report.view import View
from simtiles.report.words import (
    change,
    figure,
    in_points,
    interval,
    linked,
    number,
    percent,
    summary_cell,
)
from simtiles.scenario.metrics import Metric, parse_metric
from simtiles.scenario.model import KEYS, Scenario, Setup
from simtiles.scenario.schema import BASE, MAIN
from simtiles.store.tables import Row


def omitted(shown: int, total: int, file: str) -> str:
    return f"{shown} of {total:,} rows; the rest are in {file}." if total > shown else ""


def names_of(view: View, row: Row) -> list[str]:
    """Those that tell a row's setup from the others."""
    return [linked(row[key]) if key == "level" else row[key] for key in view.keys]


def cell_of(view: View, setup: Setup, metric: Metric) -> str:
    row = view.row(setup, metric.name)
    return summary_cell(row, metric) if row else ""


def by_metric(
    view: View, metrics: Sequence[Metric], setups: Sequence[Setup], labels: bool
) -> Table:
    """A column for each setup, which suits a few."""
    header = ["", *("\n".join(getattr(setup, key) for key in view.keys) for setup in setups)]
    rows = [
        [
            metric.label if labels else metric.name,
            *(cell_of(view, setup, metric) for setup in setups),
        ]
        for metric in metrics
    ]
    return Table(header, [row for row in rows if any(row[1:])])


def by_setup(
    view: View, metrics: Sequence[Metric], setups: Sequence[Setup], most: int, labels: bool
) -> Table:
    rows = [
        [*names_of(view, setup.names), *(cell_of(view, setup, m) for m in metrics)]
        for setup in setups[:most]
    ]
    header = [*view.keys, *(metric.label if labels else metric.name for metric in metrics)]
    return Table(header, rows, len(view.keys), omitted(most, len(setups), "summary.csv"))


def difficulty(view: View, most: int) -> Table:
    """A row for each level and variant, or for the hardest, with each bot's wins and attempts."""
    keys = [key for key in view.keys if key != "bot"]
    lines: dict[tuple[str, ...], list[Row]] = {}
    for row in view.rows("levels") or view.rows("difficulty"):
        if row["win_rate"] is not None:
            lines.setdefault(tuple(row[key] for key in keys), []).append(row)
    hardest = set(sorted(lines, key=lambda names: sum(r["win_rate"] for r in lines[names]))[:most])
    rows = [[*names, *map(_hardness, line)] for names, line in lines.items() if names in hardest]
    rest = omitted(most, len(lines), "difficulty.csv")
    return Table(
        [*keys, *view.scenario.measured_bots], rows, len(keys), rest and f"The hardest {rest}"
    )


def hardest(view: View, most: int) -> Table:
    rows = [own[0] for own in view.level_rows.values() if own[0]["win_rate"] is not None]
    lines = [[r["level"], _hardness(r)] for r in sorted(rows, key=lambda r: r["win_rate"])[:most]]
    header = ["The hardest levels", f"{view.lead_bot}: win rate, attempts"]
    return Table(header, lines, 1, omitted(most, len(rows), "levels.csv"))


def _hardness(row: Row) -> str:
    attempts = f"{1 / row['win_rate']:,.1f}x" if row["win_rate"] else None
    return ", ".join(filter(None, (figure(row, "win_rate", "share"), attempts, row["flag"])))


def changes(rows: Sequence[Row], game: Declaration, most: int, labels: bool, rest: str) -> Table:
    keys = [key for key in KEYS if len({row[key] for row in rows}) > 1 or key == "variant"]
    lines = []
    for row in rows[:most]:
        metric = parse_metric(row["metric"], game)
        error = (row["high"] - row["low"]) / 2 if row["low"] is not None else 0
        lines.append(
            [
                " / ".join(row[key] for key in keys),
                metric.label if labels else metric.name,
                *(number(row[side], metric.unit, error) for side in ("base", "value")),
                change(row, metric),
                "" if row["verdict"] == "unclear" else percent(row["relative"]),
                row["verdict"],
            ]
        )
    header = [" / ".join(keys), "metric", "base", "value", "change", "relative", "verdict"]
    return Table(header, lines, 2, omitted(most, len(rows), rest))


def rises_and_falls(view: View, most: int, labels: bool = True) -> Table:
    """The largest changes each way, for the lead bot; for another where a variant has none."""
    led = {row["variant"] for row in view.main_changes if row["bot"] == view.lead_bot}
    rows = [r for r in view.main_changes if r["bot"] == view.lead_bot or r["variant"] not in led]
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["variant"], row["verdict"]), []).append(row)
    turns = [row for turn in zip_longest(*groups.values()) for row in turn if row]
    turns[:most] = sorted(turns[:most], key=lambda row: view.variants.index(row["variant"]))
    return changes(turns, view.game, most, labels, "compare.csv")


def changes_by_level(view: View, most: int) -> Table:
    """The lead bot's win rate on each level, and what the first few variants do to it."""
    metric, variants = view.metric("win_rate"), [v for v in view.colored if v != BASE][:4]
    own = (r for r in view.comparison if (r["bot"], r["metric"]) == (view.lead_bot, metric.name))
    found = {(row["level"], row["variant"]): change(row, metric) for row in own}
    rows = [
        [linked(level), cell_of(view, view.scenario.by_key[level, BASE, view.lead_bot], metric)]
        + [found.get((level, variant), "") for variant in variants]
        for level in view.levels[:most]
    ]
    rest, title = omitted(most, len(view.levels), "compare.csv"), "The win rate on each level"
    return Table(["level", BASE, *variants], rows, 1, rest, title)


def answer(view: View, most: int = 12) -> Table | None:
    """A row for each variant, for the lead bot: over the whole episode, if there is one."""
    bot = view.lead_bot
    if rows := [row for (_, own), row in view.episode.items() if own == bot]:
        header = [
            "Variant",
            "Win rate",
            "Change from base",
            "Levels up / down",
            "Attempts to finish",
        ]
        lines = [
            [
                row["variant"],
                figure(row, "win_rate", "share"),
                in_points(figure(row, "change", "share", signed=True)),
                "" if row["levels_up"] is None else f"{row['levels_up']} / {row['levels_down']}",
                figure(row, "attempts"),
            ]
            for row in rows[:most]
        ]
        kept = [place for place in range(len(header)) if any(line[place] for line in lines)]
        header, *lines = ([line[place] for place in kept] for line in (header, *lines))
        title = f"Over all {rows[0]['levels']:,} levels, for the {bot} bot"
        return Table(header, lines, 1, omitted(most, len(rows), "episode.csv"), title)
    if view.levels[1:]:
        return None
    setups, metrics = view.setups(view.variants, [bot]), view.headline[:4]
    lines = [[s.variant, *(cell_of(view, s, metric) for metric in metrics)] for s in setups[:most]]
    header = ["Variant", *(m.label for m in metrics)]
    rest = omitted(most, len(setups), "summary.csv")
    return Table(header, lines, 1, rest, f"For the {bot} bot")


def check_place(result: Row) -> str:
    return " / ".join(result[key] for key in KEYS if (key, result[key]) != ("level", MAIN))


def check_numbers(result: Row) -> str:
    """What was measured, and why a verdict is missing."""
    parts, unit = [result["edit"]], result["unit"]
    has_figures = result["value"] is not None and not isnan(result["value"])
    if result["metric"] != EVERY_METRIC and (has_figures or result["reason"] != UNCHANGED):
        parts.append(interval(result["value"], result["low"], result["high"], unit))
    if result["against"] and has_figures and result["base"] is not None:
        diff = result["value"] - result["base"] if result["diff_low"] or result["diff_high"] else 0
        moved = in_points(
            interval(diff, result["diff_low"], result["diff_high"], unit, signed=True)
        )
        if diff and result["base"] and isfinite(diff):
            moved += f", which is {percent(diff / result['base'])} of it"
        # That side was played too, so it gets no more digits than this one.
        error = (result["high"] or 0) - result["value"]
        parts.append(f"{result['against']} {number(result['base'], unit, error)}, change {moved}")
    return "; ".join(filter(None, (*parts, result["reason"])))


def checks(results: Sequence[Row], most: int) -> Table:
    rows = [
        [r["status"], check_place(r), f"{r['metric']} {r['bounds']}", check_numbers(r)]
        for r in sorted(results, key=lambda result: WORST_FIRST.index(result["status"]))[:most]
    ]
    return Table(
        ["verdict", "where", "check", "measured"], rows, 4, omitted(most, len(results), "run.json")
    )


def skill(view: View, most: int) -> Table:
    keys, found = [key for key in view.keys if key != "bot"], view.rows("skill")
    rows = []
    for row in found[:most]:
        metric = view.metric(row["metric"])
        lead = change({**row, "diff": row["spread"]}, metric)
        luck = "n/a" if row["per_sd"] is None else f"{row['per_sd']:.2f}"
        rows.append(
            [*(row[key] for key in keys), row["bot"], row["weakest"], metric.label, lead, luck]
        )
    header = [*keys, "strongest", "weakest", "metric", "lead", "lead / luck"]
    return Table(header, rows, len(keys) + 3, omitted(most, len(found), "skill.csv"))


def prediction(row: Row) -> str:
    return interval(row["predicted"], row["low"], row["high"], "share")


def skipped(scenario: Scenario, most: int) -> Table:
    rows = [list(row) for row in scenario.skipped.items()]
    return Table(["skipped", "why"], rows[:most], 2, omitted(most, len(rows), "run.json"))

"""One screen of results. Every string goes in as plain text, so that no name is read as markup."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from simtiles.balance.compare import Comparison
from simtiles.balance.outcomes import MET
from simtiles.core.game import Game
from simtiles.report import tables
from simtiles.report.findings import designs, findings
from simtiles.report.journeys import answers, luck
from simtiles.report.journeys.reading import JourneyView
from simtiles.report.to_do import to_do
from simtiles.report.verdicts import remarks
from simtiles.report.view import Table, View
from simtiles.report.words import NOT_PEOPLE, Row
from simtiles.scenario.model import Scenario
from simtiles.store.run import Run

_STYLES = {"fail": "bold red", "UNREACHABLE": "bold red", "undecided": "yellow", "pass": "green"}
_ROWS, _CHANGES, _COLUMNS, _SKIPPED = 16, 6, 4, 100
_CHECKS = 200


def console() -> Console:
    # In a log or a pipe nothing needs wrapping, and whole lines can be searched.
    return Console(highlight=False, width=None if sys.stdout.isatty() else 400)


def say(text: str = "", style: str = "") -> None:
    console().print(Text(text, style), soft_wrap=True)


def show(table: Table) -> None:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        shown.add_column(
            Text(name), justify="left" if place < table.names else "right", overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*(Text(cell, _STYLES.get(cell, "")) for cell in row))
    say()
    if table.title:
        say(table.title, "bold")
    console().print(shown)
    if table.omitted:
        say(table.omitted, "dim")


def show_heading(run: Run) -> None:
    scenario = run.scenario
    total = scenario.games * len(scenario.setups)
    tuned = (run.manifest["study"] or {}).get("kind") in ("tune", "train", "suggest", "generate")
    say(scenario.title, "bold")
    say(
        f"{'Confirmed on at least ' if tuned else ''}{total:,} games of {scenario.game_name} "
        f"({scenario.games:,} each) in "
        f"{run.manifest['timing']['seconds']:.1f} s, seed {scenario.seed}; ± is a 95% interval",
        "dim",
    )


def show_remarks(scenario: Scenario, answered: int = 0) -> None:
    for line in remarks(scenario, answered):
        say(line, "dim")
    if scenario.skipped:
        show(tables.skipped(scenario, _SKIPPED))


def show_run(run: Run) -> None:
    view = View(run)
    show_heading(run)
    kind = view.study.get("kind")
    if kind != "sweep" and (kind or run.has("difficulty") or len(view.levels) > _ROWS):
        show_asked(view)  # which any other run has first among its main metrics
    if len(view.levels) > _ROWS and not view.study:
        _show_big_pack(view)
        return
    show_remarks(run.scenario)
    if own := _OF_A_STUDY.get(view.study.get("kind", "")):
        own(view)
        _show_last_words(view)
        return
    if view.study.get("kind") == "tune":
        show(tables.tuned(view))
    elif view.study.get("kind") == "calibrate":
        show(tables.disagreements(view, _ROWS))
    elif run.has("difficulty") and view.study.get("kind") in (None, "train"):
        show(tables.difficulty(view, 2 * _ROWS))
        say("Win rate, then attempts per win.", "dim")
    elif len(view.scenario.measured) <= _COLUMNS:
        show(tables.by_metric(view, view.headline, view.scenario.measured, labels=False))
    else:
        most = 60 if view.study else _ROWS
        show(tables.by_setup(view, view.headline[:4], view.scenario.measured, most, labels=False))
    if view.variants[1:] and view.episode and not view.study:
        show(tables.answer(view) or Table([], []))
    elif view.main_changes and not view.study:
        show(tables.rises_and_falls(view, _CHANGES, labels=False))
    say()
    for finding in findings(view):
        if finding.warns or finding.kind in ("no_change", "players", "trained"):
            say(finding.text, "yellow" if finding.warns else "")
    _show_last_words(view)


def show_asked(view: View) -> None:
    """The metrics of --metric. Those of a tuning's targets have a table of their own."""
    aimed = {outcome["metric"] for outcome in view.study.get("outcomes", ())}
    if asked := [view.metric(name) for name in view.run.manifest["asked"] if name not in aimed]:
        show(tables.by_setup(view, asked, view.scenario.setups, 2 * _ROWS, labels=False))


def _show_findings(view: View) -> None:
    say()
    for finding in findings(view):
        say(finding.text, "yellow" if finding.warns else "")


def _show_suggestions(view: View) -> None:
    levels = view.study["levels"]
    for level in levels:
        say()
        say(f"{level['level']}, for {designs.aims(view, level['suggestions'][0])}", "bold")
        for rank, each in enumerate(level["suggestions"][: None if len(levels) <= _ROWS else 1], 1):
            style = "" if each["status"] in MET else "yellow"
            say(f"  {rank}. {designs.in_words(view, level, each)}", style)
    say()
    say(designs.summary(view))
    say(f"Each suggestion is a level file in {view.run.path / 'suggestions'}.", "dim")


def _show_generated(view: View) -> None:
    show(designs.generated_table(view))
    _show_findings(view)


def _show_journey(view: View) -> None:
    for table in answers.totals(JourneyView(view)):
        show(replace(table, omitted=""))
    _show_findings(view)


def _show_deals(view: View) -> None:
    show(luck.luck_table(view, 2 * _ROWS))
    if view.study["confirmed"]:
        show(luck.confirmed_table(view, _ROWS))
    _show_findings(view)


_OF_A_STUDY = {
    "suggest": _show_suggestions,
    "generate": _show_generated,
    "journey": _show_journey,
    "deals": _show_deals,
}


def _show_big_pack(view: View) -> None:
    """One screen: what to do, the totals, and the hardest levels."""
    for line in to_do(view):
        say(line, "yellow")
    for line in remarks(view.scenario, 0):
        say(line, "dim")
    if totals := tables.answer(view, _COLUMNS):
        show(totals)
    if view.run.has("difficulty"):
        show(tables.hardest(view, _CHANGES))
    _show_last_words(view)


def _show_last_words(view: View) -> None:
    run = view.run
    say(NOT_PEOPLE, "dim")
    report = run.path / "report.html"
    if report.exists() and view.scenario.has_pages and not view.study:
        say("Each level's page in the report shows where it is lost.", "dim")
    say(f"Report: {report}" if report.exists() else f"Tables: {run.path}")


def show_comparison(comparison: Comparison, most: int | None) -> None:
    """Unless all are wanted, rows with no clear change are shown only for the main metrics."""
    rows = shown = list(comparison.table.iter_rows(named=True))
    if most is not None:
        clear = [row for row in rows if row["verdict"] in ("higher", "lower")]
        shown = (clear + [r for r in rows[len(clear) :] if r["metric"] in comparison.leading])[
            :most
        ]
    table = tables.changes(shown, comparison.game, len(shown), False, "")
    rest = f"{len(shown)} of {len(rows):,} rows; --all prints the rest."
    show(replace(table, omitted=rest if len(shown) < len(rows) else ""))
    counts = Counter(row["verdict"] for row in rows)
    say()
    say(", ".join(f"{counts[word]} {word}" for word in ("higher", "lower", "same", "unclear")))
    how = "Paired by game" if comparison.paired else "Compared unpaired"
    say(
        f"{how}. The {len(rows)} intervals hold together at 95%; "
        f"same means within {comparison.tolerance * 100:g}%."
    )
    for note in comparison.notes:
        say(note, "yellow")


def show_checks(results: Sequence[Row], game: Game, notes: Sequence[str]) -> None:
    if results:
        show(tables.checks(results, game, _CHECKS))
    say()
    for note in notes:
        say(note, "yellow")

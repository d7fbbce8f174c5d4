"""The balance report: `report.html`, `report.md` and `charts/`, from stored results alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simtiles.report import tables
from simtiles.report.canvas import Canvas, Chart
from simtiles.report.charts import balance, difficulty, distributions, players, survival
from simtiles.report.findings import findings
from simtiles.report.levels.overview import levels_table
from simtiles.report.levels.pages import Pages
from simtiles.report.levels.watching import picks
from simtiles.report.rendering import render
from simtiles.report.view import Focus, Table, View
from simtiles.report.words import assignment, command, differences, is_grid
from simtiles.scenario.model import MAIN
from simtiles.scenario.schema import MAX_SETUPS
from simtiles.scenario.values import write_value
from simtiles.store.files import write_file, writing
from simtiles.store.run import Run

_ROWS, _SETUPS = 120, 8


@dataclass(frozen=True)
class Section:
    title: str
    charts: list[Chart] = field(default_factory=list)
    table: Table | None = None
    intro: str = ""


def write_report(run: Run, home: Path, focus: Focus | None = None) -> None:
    """`home` is where the run will stand, which its replay commands must name."""
    view = View(run, focus)
    scenario, manifest = view.scenario, run.manifest
    with Canvas(view) as canvas:
        curves = [*difficulty.charts(view, canvas)] if run.has("difficulty") else []
        sections = [s for s in _sections(view, canvas) if s.charts or s.table]
    drawn = curves + [chart for section in sections for chart in section.charts]
    charts = {run.path / "charts" / f"{chart.name}.png": chart.png for chart in drawn}
    for path, png in charts.items():
        write_file(path, png)
    for stale in set((run.path / "charts").glob("*.png")) - charts.keys():
        with writing(stale):
            stale.unlink()

    shown = view.setups(view.colored, view.bots)[:_SETUPS]
    names = dict.fromkeys(run.summary["metric"])
    metrics = [view.metric(name) for name in names]
    everything = tables.by_metric(view, metrics, shown, labels=True)
    if len(shown) < len(scenario.setups):
        everything = replace(everything, omitted="The other columns are in summary.csv.")
    sizes = {"levels": view.levels, "variants": view.variants, "bots": view.bots}
    split = " × ".join(f"{len(names):,} {kind}" for kind, names in sizes.items() if len(names) > 1)
    repeat = command("run", scenario.where, [("games", scenario.games), ("seed", scenario.seed)])
    values: dict[str, Any] = {
        "title": scenario.title,
        "lead": f"Bots played {scenario.games * len(scenario.setups):,} simulated games of "
        f"{scenario.game_name}" + (f": {scenario.games:,} for each of {split}." if split else "."),
        "findings": findings(view),
        "block": view.study.get("block"),
        "colors": canvas.colors,
        "sections": sections,
        "curves": curves,
        "pack": Pages(view, home) if view.level_rows else None,
        "levels": levels_table(view, _ROWS),
        "lead_setup": _lead_words(view),
        "hint": not scenario.has_pages and any(setup.can_win for setup in scenario.setups),
        "notable": [(view.label(s.names), picks(view, s, home, combo=True)) for s in shown],
        "grids": {key: grid for key, grid in view.shared_rules.items() if is_grid(grid)},
        "everything": everything,
        "glossary": Table(
            ["metric", "name", "unit", "meaning"],
            [[m.label, m.name, m.unit, m.meaning] for m in metrics],
            4,
        ),
        "rules": list(_departures(view)),
        "seed": scenario.seed,
        "versions": ", ".join(f"{name} {number}" for name, number in manifest["versions"].items()),
        "digest": run.digest,
        "command": manifest["command"] or f"# Run from Python; the nearest command:\n{repeat}",
    }
    for name in ("report.md", "report.html"):
        write_file(run.path / name, render(name, **values))


def _sections(view: View, canvas: Canvas) -> Iterator[Section]:
    if view.study.get("kind") == "tune":
        yield Section("Targets", [*balance.tuning(view, canvas)], tables.tuned(view))
    if view.study.get("kind") == "sweep":
        yield Section("The sweep", [*balance.sweep(view, canvas)])
    if view.study.get("kind") == "calibrate":
        intro = "The levels where they disagree most come first, and are worth a look."
        title, table = f"Bots and {view.players_name}", tables.disagreements(view, 12)
        yield Section(title, [*players.held_out(view, canvas)], table, intro)
    if view.comparison:
        rows = view.main_changes
        changes = tables.changes(rows, view.game, 12, True, "compare.csv") if rows else None
        intro = (
            "Each variant against base, on the same games. These intervals hold together at 95%."
        )
        yield Section("What the variants change", [*balance.forest(view, canvas)], changes, intro)
    if results := view.run.manifest["checks"]:
        yield Section("Checks", table=tables.checks(results, view.game, _ROWS))

    if view.concerns:
        rows_of_concerns = [list(concern) for concern in view.concerns]
        yield Section("Likely mistakes", table=Table(["where", "what"], rows_of_concerns, 2))
    if view.scenario.skipped:
        yield Section("Levels that did not load", table=tables.skipped(view.scenario, MAX_SETUPS))

    of = "" if view.level == MAIN else f", level {view.level}"
    other = "simtiles report --level NAME gives these for another level." if view.levels[1:] else ""
    setups = [setup for setup in view.scenario.measured if setup.level == view.level]
    if len(setups) <= 6:
        headline = tables.by_metric(view, view.headline, setups, labels=True)
    else:
        headline = tables.by_setup(view, view.headline[:6], setups, 36, labels=True)
    yield Section(f"Headline figures{of}", table=headline, intro=other)
    charts = [*distributions.rates(view, canvas), *distributions.combos(view, canvas)]
    yield Section(f"What happens in a game{of}", charts)
    stories = "\n".join(survival.gauge_stories(view, canvas))
    yield Section(f"How long games last{of}", [*survival.charts(view, canvas)], intro=stories)
    yield Section(f"How games turn out{of}", [*distributions.spreads(view, canvas)])
    if view.run.has("skill"):
        intro = (
            "The strongest bot's lead over the weakest. Luck is the standard deviation of one "
            "game: a ratio near 0 means that play hardly matters, and above 1 that it decides."
        )
        yield Section("Skill against luck", table=tables.skill(view, 24), intro=intro)


def _lead_words(view: View) -> str:
    lead = view.leads[view.level]
    return f"the {lead.bot} bot" + (f" under {lead.variant}" if view.variants[1:] else "")


def _departures(view: View) -> Iterator[tuple[str, str]]:
    """What differs from the defaults, and then what each variant and bot changes in that."""
    lead = view.leads[view.levels[0]]
    shared = ", ".join(assignment(*rule) for rule in view.shared_rules.items())
    whose = "all levels" if view.levels[1:] else view.label(lead.names)
    yield f"Rules of {whose}", shared or "the defaults"
    for variant in view.variants[1:_ROWS]:
        yield f"Variant {variant}", view.variant_rules(variant) or "no difference here"
    for setup in [
        view.scenario.by_key[lead.level, view.variants[0], bot] for bot in view.bots[:_ROWS]
    ]:
        rules = view.scenario.by_key[lead.level, view.variants[0], lead.bot].rules
        parts = (
            differences(setup.rules, rules),
            f"kind = {write_value(setup.kind)}",
            differences(setup.settings, type(setup.settings)()),
        )
        yield f"Bot {setup.bot}", ", ".join(filter(None, parts))
    if max(len(view.variants), len(view.bots)) > _ROWS:
        yield "The others", "see run.json"

"""The sections of a report, in the order that a reader needs them."""

from collections.abc import Iterator
from dataclasses import replace

from simtiles.report import measures, tables
from simtiles.report.canvas import Canvas
from simtiles.report.charts import distributions, forest, survival
from simtiles.report.parts import Section, Table
from simtiles.report.view import View
from simtiles.scenario.schema import MAIN, MAX_SETUPS

_CHECKS, _COLUMNS, _MOST_SETUPS = 120, 4, 24


def verdicts(view: View, canvas: Canvas) -> list[Section]:
    """Those about the whole run."""
    return list(filter(None, _verdicts(view, canvas)))


def details(view: View, canvas: Canvas) -> list[Section]:
    """Those about the one level that is charted in detail."""
    return list(filter(None, [*_games(view, canvas), _metrics(view)]))


def _verdicts(view: View, canvas: Canvas) -> Iterator[Section]:
    if view.comparison:
        intro = (
            f"Each variant against base, on the same games, for the {view.lead_bot} bot unless "
            "another is named. These intervals are widened, so that there is only a 5% chance "
            "that any of them misses."
        )
        changes = [tables.rises_and_falls(view, 12)] if view.main_changes else []
        by_level = [tables.changes_by_level(view, _CHECKS)] if view.episode else []
        charts = [*forest.charts(view, canvas)]
        yield Section("What the variants change", intro, changes, charts, by_level)
    if results := view.run.manifest["checks"]:
        yield Section("Checks", tables=[tables.checks(results, _CHECKS)])
    if view.concerns:
        rows = [list(concern) for concern in view.concerns]
        yield Section("Likely mistakes", tables=[Table(["where", "what"], rows, 2)])
    if view.scenario.skipped:
        yield Section(
            "Levels that did not load", tables=[tables.skipped(view.scenario, MAX_SETUPS)]
        )


def _games(view: View, canvas: Canvas) -> Iterator[Section]:
    of = "" if view.level == MAIN else f", level {view.level}"
    setups = [setup for setup in view.scenario.measured if setup.level == view.level]
    if len(setups) <= _COLUMNS + 1:
        headline = tables.by_metric(view, view.headline, setups, labels=True)
    else:
        headline = tables.by_setup(view, view.headline[:5], setups, 36, labels=True)
    other = "This is a level of middle difficulty, unless one was chosen with --level."
    yield Section(f"Every bot's figures{of}", other if view.levels[1:] else "", [headline])
    if view.game.has_combos:
        intro = f"A combo is the {view.game.combo.meaning}."
        charts = [
            *canvas.of_the_level(distributions.combos),
            *canvas.of_the_level(distributions.rates),
        ]
        combos = measures.combo_tables(view)
        yield Section(
            f"Combos and other events{of}", intro, combos[:1], charts, combos[1:], folded=True
        )
    else:
        yield Section(f"Events{of}", charts=canvas.of_the_level(distributions.rates))
    stories = "\n".join(survival.gauge_stories(view, canvas))
    charts, survivals = canvas.of_the_level(survival.charts), measures.survival_tables(view)
    yield Section(
        f"How long games last{of}", stories, survivals[:1], charts, survivals[1:], folded=True
    )
    yield Section(f"How games turn out{of}", charts=canvas.of_the_level(distributions.spreads))
    if view.run.has("skill"):
        intro = (
            "The strongest bot's lead over the weakest. Luck is the standard deviation of one "
            "game: a ratio near 0 means that play hardly matters, and above 1 that it decides."
        )
        yield Section("Skill against luck", intro, [tables.skill(view, 24)])


def _metrics(view: View) -> Section:
    metrics = [view.metric(name) for name in dict.fromkeys(view.run.summary["metric"])]
    bots = sorted(view.bots, key=lambda bot: bot != view.lead_bot)
    setups = view.setups(view.variants, bots)
    shown, found = setups[:_MOST_SETUPS], []
    for bot in dict.fromkeys(setup.bot for setup in shown):
        own = [setup for setup in shown if setup.bot == bot]
        for some in (own[start : start + _COLUMNS] for start in range(0, len(own), _COLUMNS)):
            table, names = tables.by_metric(view, metrics, some, True), [s.variant for s in some]
            title = f"The {bot} bot" + (f": {', '.join(names)}" if view.variants[1:] else "")
            found.append(replace(table, header=["", *names], title=title))
    meanings = [[m.label, m.name, m.unit, m.meaning] for m in metrics]
    found.append(Table(["metric", "name", "unit", "meaning"], meanings, 4, title="What each means"))
    rest = f"{len(shown)} of {len(setups):,} setups are here; the rest are in summary.csv."
    return Section("Every metric", rest if shown != setups else "", details=found, folded=True)

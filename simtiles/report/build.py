"""The balance report: `report.html`, `report.md` and `charts/`, from stored results alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from simtiles.report import tables
from simtiles.report.canvas import Canvas, Chart
from simtiles.report.charts import balance, distributions, survival
from simtiles.report.findings import findings
from simtiles.report.pages import render
from simtiles.report.view import Table, View
from simtiles.report.words import command, differences
from simtiles.scenario.model import KEYS, Setup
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


def write_report(run: Run, home: Path, level: str | None = None) -> None:
    """`home` is where the run will stand, which its replay commands must name."""
    view = View(run, level)
    scenario, manifest = view.scenario, run.manifest
    with Canvas(view) as canvas:
        sections = [
            section for section in _sections(view, canvas) if section.charts or section.table
        ]
    charts = {run.path / "charts" / f"{c.name}.png": c.png for s in sections for c in s.charts}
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
    split = " × ".join(f"{len(names)} {kind}" for kind, names in sizes.items() if len(names) > 1)
    repeat = command("run", scenario.where, [("games", scenario.games), ("seed", scenario.seed)])
    values: dict[str, Any] = {
        "title": scenario.title,
        "lead": f"Bots played {scenario.games * len(scenario.setups):,} simulated games of "
        f"{scenario.game_name}" + (f": {scenario.games:,} for each of {split}." if split else "."),
        "findings": findings(view),
        "block": view.study.get("block"),
        "colors": canvas.colors,
        "sections": sections,
        "notable": [
            (view.label(setup.names), list(_notable(view, setup, home))) for setup in shown
        ],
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
    if view.run.has("difficulty"):
        intro = "The table gives each bot's win rate, then its attempts per win."
        charts = [*balance.difficulty(view, canvas)]
        yield Section("Difficulty by level", charts, tables.difficulty(view, _ROWS), intro)
    if view.comparison:
        rows = view.main_changes
        table = tables.changes(rows, view.game, 12, True, "compare.csv") if rows else None
        intro = (
            "Each variant against base, on the same games. These intervals hold together at 95%."
        )
        yield Section("What the variants change", [*balance.forest(view, canvas)], table, intro)
    if results := view.run.manifest["checks"]:
        yield Section("Checks", table=tables.checks(results, view.game, _ROWS))

    if view.concerns:
        rows_of_concerns = [list(concern) for concern in view.concerns]
        yield Section("Likely mistakes", table=Table(["where", "what"], rows_of_concerns, 2))
    if view.scenario.skipped:
        yield Section("Levels that did not load", table=tables.skipped(view.scenario, MAX_SETUPS))

    only = ""
    if len(view.levels) > 1:
        only = f"For the level {view.level}; simtiles report --level NAME shows another."
    setups = [setup for setup in view.scenario.setups if setup.level == view.level]
    if len(setups) <= 6:
        headline = tables.by_metric(view, view.headline, setups, labels=True)
    else:
        headline = tables.by_setup(view, view.headline[:6], setups, 36, labels=True)
    yield Section("Headline figures", table=headline, intro=only)
    charts = [*distributions.rates(view, canvas), *distributions.combos(view, canvas)]
    yield Section("What happens in a game", charts, intro=only)
    yield Section("How long games last", [*survival.charts(view, canvas)], intro=only)
    yield Section("How games turn out", [*distributions.spreads(view, canvas)], intro=only)
    if view.run.has("skill"):
        intro = (
            "The strongest bot's lead over the weakest. Luck is the standard deviation of one "
            "game: a ratio near 0 means that play hardly matters, and above 1 that it decides."
        )
        yield Section("Skill against luck", table=tables.skill(view, 24), intro=intro)


def _notable(view: View, setup: Setup, home: Path) -> Iterator[tuple[str, str]]:
    sample = view.run.sample(setup)
    scores, combos = sample["score"], sample["max_combo"]
    middle = np.partition(scores, len(scores) // 2)[len(scores) // 2]
    picks = {
        "Worst": scores.argmin(),
        "Median": (scores == middle).argmax(),
        "Best": scores.argmax(),
        "Longest combo": combos.argmax(),
    }
    flags = [(key, getattr(setup, key)) for key in view.keys]
    if setup.kind not in view.game.bots:
        flags += [("plugin", file) for file in view.run.manifest["plugins"]]
    for name, game in picks.items():
        text = (
            f"{name}: {scores[game]:,} points in {sample['moves'][game]:,} moves, "
            f"with a combo of {combos[game]:,}"
        )
        yield text, command("replay", str(home), [("game", game), *flags])


def _departures(view: View) -> Iterator[tuple[str, str]]:
    """What differs from the defaults, and then what each variant, level and bot changes in that."""
    first = view.scenario.setups[0]
    yield (
        f"Rules of {view.label(first.names)}",
        differences(first.rules, view.game.rules()) or "the defaults",
    )
    for key in KEYS:
        names = view.scenario.names(key)
        for name in names[key != "bot" : _ROWS]:
            level, variant, bot = (first.names | {key: name}).values()
            setup = view.scenario.by_key[level, variant, bot]
            changed = [differences(setup.rules, first.rules)]
            usual = type(setup.settings)() if key == "bot" else first.settings
            changed += [f"kind = {write_value(setup.kind)}"] * (key == "bot")
            changed.append(differences(setup.settings, usual))
            if key == "variant":
                changed = [view.variant_rules(name)]
            yield (
                f"{key.capitalize()} {name}",
                ", ".join(filter(None, changed)) or "no difference here",
            )
        if len(names) > _ROWS:
            yield f"Other {key}s", "see run.json"

"""The balance report: `report.html`, `report.md` and `charts/`, from stored results alone.

The HTML file holds several pages. The first answers the command's question, and links to the rest.
"""

from pathlib import Path
from typing import Any

from simtiles.play.pool import Pool
from simtiles.report import commands, rules
from simtiles.report.kept import Kept
from simtiles.report.levels.films import Reel, filming, picks
from simtiles.report.levels.overview import levels_table
from simtiles.report.levels.pages import Pages, games_to_watch
from simtiles.report.parts import Chart
from simtiles.report.presenter import Presenter
from simtiles.report.rendering import render
from simtiles.report.words import is_grid
from simtiles.store.files import write_file, writing
from simtiles.store.layout import CHARTS, charts_in
from simtiles.store.shelf import Checkpoints

_ROWS, _SETUPS = 120, 12


def write_report(view: Presenter, pool: Pool, checkpoints: Checkpoints) -> None:
    run, lead = view.run, view.leads[view.level]
    by_level = games_to_watch(view) if view.level_rows else {}
    others = [s for s in view.setups(view.variants, view.bots) if s is not lead]
    notable = [(s, picks(view, s, combo=True)) for s in (lead, *others[: _SETUPS - 1])]
    watched = [pick for own in by_level.values() for pick in own] or notable[0][1]
    kept = Kept(view, checkpoints)
    with filming(view, watched, pool, kept) as films:
        # Only now, since matplotlib takes as long to import as those take to film.
        from simtiles.report import sections
        from simtiles.report.canvas import Canvas
        from simtiles.report.charts import difficulty

        with Canvas(view, kept, pool.spare_copies) as canvas:
            curves = [*difficulty.charts(view, canvas)] if run.has("difficulty") else []
            own = list(filter(None, view.sections(canvas)))
            verdicts, details = sections.verdicts(view, canvas), sections.details(view, canvas)
            with canvas.drawing():
                pack = Pages(view, canvas.art, by_level) if by_level else None
                reel, words = Reel(films(), canvas.art), _words(view)
    kept.save()
    drawn = [chart for section in (*own, *verdicts, *details) for chart in section.charts]
    _write_charts(run.path, curves + drawn)
    # The details are of one level, so they are the answer only where there is no other.
    is_whole = not (view.IS_STUDY or view.levels[1:])
    shown = [*(() if view.IS_STUDY else verdicts), *(details if is_whole else ())]
    values: dict[str, Any] = words | {
        "is_whole": is_whole,
        "own": [section for section in own if not section.apart],
        "sections": shown,
        "linked": [s for s in own if s.apart]
        + [s for s in (*verdicts, *details) if s not in shown],
        "curves": curves,
        "art": canvas.art,
        "pack": pack,
        "paged": view.level_rows.keys() if pack else (),
        "reel": reel,
        "notable": [(view.label(setup.names), games) for setup, games in notable if games],
        "unlisted": len(others) + 1 - len(notable),
    }
    for name in ("report.md", "report.html"):
        write_file(run.path / name, render(name, **values))


def _words(view: Presenter) -> dict[str, Any]:
    """What the templates say without a picture, which can be written while charts are drawn."""
    run, scenario, lead = view.run, view.scenario, view.leads[view.level]
    sizes = {"levels": view.levels, "variants": view.variants, "bots": view.bots}
    split = " × ".join(f"{len(names):,} {kind}" for kind, names in sizes.items() if len(names) > 1)
    versions, (total, each) = run.manifest["versions"].items(), view.game_counts
    return {
        "title": view.title(),
        "subtitle": scenario.title if view.title() != scenario.title else "",
        "lead": f"Bots played {total} simulated games of "
        f"{scenario.game_name}" + (f": {each} for each of {split}." if split else "."),
        "findings": list(view.findings()),
        "answer": view.answer(),
        "steps": list(view.next_steps()),
        "is_study": view.IS_STUDY,
        "levels": levels_table(view, _ROWS),
        "lead_setup": f"the {lead.bot} bot" + (f" under {lead.variant}" * (len(view.variants) > 1)),
        "hint": not scenario.has_pages and any(setup.can_win for setup in scenario.setups),
        "grids": {key: grid for key, grid in view.shared_rules.items() if is_grid(grid)},
        "rules": list(rules.departures(view)),
        "every_rule": rules.rules_table(view),
        "file": scenario.file and Path(scenario.file).name,
        "seed": scenario.seed,
        "versions": ", ".join(f"{name} {number}" for name, number in versions),
        "digest": run.digest,
        "command": commands.same_games(view),
    }


def _write_charts(folder: Path, drawn: list[Chart]) -> None:
    charts = {folder / CHARTS / f"{chart.name}.png": chart.png for chart in drawn}
    for stale in set(charts_in(folder)) - charts.keys():
        with writing(stale):
            stale.unlink()
    for path, png in charts.items():
        write_file(path, png)

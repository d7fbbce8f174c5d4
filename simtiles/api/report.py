"""Drawing a stored run's report again."""

from simtiles.api.aiming import aim_at, find_targets
from simtiles.api.tabulating import (
    summaries_of,
    tables_are_intact,
    write_levels_table,
    write_tables,
)
from simtiles.play.pool import Pool
from simtiles.play.watching import Watcher
from simtiles.store.destinations import PathLike
from simtiles.store.folder import locked
from simtiles.store.manifest import (
    write_manifest,
)
from simtiles.store.run import Run, find_run, open_run


def rebuild_report(
    path: PathLike,
    level: str | None = None,
    *,
    variant: str | None = None,
    bot: str | None = None,
    targets: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Draw the charts and reports again, and the tables too if one is missing or damaged.

    `level` is the one that is charted in detail. Levels' pages show `variant` and `bot`.
    """
    from simtiles.report.build import write_report
    from simtiles.report.view import Focus

    with locked(find_run(path)[0]), Pool(watcher=watcher) as pool:
        run = open_run(path)
        focus = Focus.of(run, level, variant, bot)
        measured, tables = run.manifest["metrics"], dict(run.manifest.get("tables", {}))
        if targets:
            aiming = find_targets(run.scenario, targets, run.path, pool.watcher.say)
            aim_at(run.manifest, aiming.targets)
            aiming.remember(run.path)
        if run.manifest["metrics"] != measured or not tables_are_intact(run):
            write_tables(run, pool, {})
        elif run.scenario.has_pages and (targets or "levels" not in tables):
            write_levels_table(run, summaries_of(run, pool, {}))
        if "checksum" in run.manifest and (targets or run.manifest["tables"] != tables):
            write_manifest(run.path, run.manifest)
        write_report(run, pool, focus)
    return run

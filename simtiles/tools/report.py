"""Drawing a stored run's report again."""

from simtiles.play.pool import Pool
from simtiles.play.watcher import Watcher
from simtiles.report.view import Focus
from simtiles.runner.tables import (
    summaries_of,
    tables_are_intact,
    write_levels_table,
    write_tables,
)
from simtiles.runner.targets import find_targets
from simtiles.store.files import PathLike
from simtiles.store.folder import RunFolder, folder_of, open_run
from simtiles.store.layout import LOCK
from simtiles.store.manifest import (
    write_manifest,
)
from simtiles.store.run import Run
from simtiles.store.shelf import Checkpoints
from simtiles.studies import presenter_of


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

    if not (folder := folder_of(path)).joinpath(LOCK).exists():
        open_run(path)  # so that no lock is left in a folder that is not a run
    with RunFolder.locked(folder) as opened, Pool(watcher=watcher) as pool:
        run = opened.run()
        focus = Focus.of(run, level, variant, bot)
        measured, tables = run.manifest["metrics"], dict(run.manifest["tables"])
        if targets:
            find_targets(run.manifest, run.scenario, targets, opened, pool.watcher.say)
        if run.manifest["metrics"] != measured or not tables_are_intact(run):
            write_tables(run, pool, {})
        elif run.scenario.has_pages and (targets or "levels" not in tables):
            write_levels_table(run, summaries_of(run, pool, {}))
        if targets or run.manifest["tables"] != tables:
            write_manifest(run.path, run.manifest)
        write_report(presenter_of(run, focus), pool, Checkpoints(folder, fresh=False))
    return run

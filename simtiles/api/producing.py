"""From a scenario to a finished run folder."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from simtiles.api.aiming import aim_at, find_targets
from simtiles.api.options import (
    Options,
    listed,
    named_metrics,
    out_folder,
    usual_folder,
)
from simtiles.api.tabulating import (
    extra_metrics,
    write_tables,
)
from simtiles.balance.checks import Gate, judge
from simtiles.balance.compare import TOLERANCE
from simtiles.balance.grid import why_idle
from simtiles.balance.precision import Precision, read_precisions, stops
from simtiles.balance.results import Result
from simtiles.core.batch import Json
from simtiles.play.pool import Pool
from simtiles.play.watching import Watcher
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.load import overridden_everywhere
from simtiles.scenario.metrics import parse_metric
from simtiles.scenario.model import Scenario
from simtiles.stats.summary import Summarizer
from simtiles.stats.tables import Summaries
from simtiles.store.destinations import PathLike
from simtiles.store.folder import (
    claim,
    earlier_parts,
    is_of_another_build,
    path_from,
)
from simtiles.store.manifest import (
    Manifest,
    StoredTarget,
    new_manifest,
    read_manifest,
)
from simtiles.store.record import Recorder
from simtiles.store.run import Run
from simtiles.store.shelf import Keeping


@dataclass(frozen=True)
class Finished:
    run: Run
    summaries: Summaries
    results: list[Result]


def produce_run(
    scenario: Scenario,
    pool: Pool,
    options: Options,
    *,
    gate: Gate | None = None,
    tolerance: float = TOLERANCE,
    study: Callable[[Run], Json] | None = None,
    targets: PathLike | None = None,
    aims: Sequence[StoredTarget] = (),
    command: str = "",
) -> Finished:
    """`study` may add tables to the run before the report is made, and describes them.

    A `command` has a folder of its own, and borrows games from the scenario's. Its targets are
    `aims`; those of a plain run are read from the sheet `targets`.
    """
    began, gate = time.monotonic(), gate or Gate(scenario, scenario)
    folder = out_folder(scenario, options, command)
    precisions = read_precisions(listed(options.get("precision")), scenario)
    asked = named_metrics(scenario, options.get("metrics")) + [p.metric for p in precisions]
    checked = [parse_metric(check.metric, scenario.game) for check in scenario.checks]
    manifest = manifest_for(scenario, options, folder)
    manifest["tolerance"] = tolerance
    manifest["answered"] = len(gate.scenario.setups) - len(scenario.setups)
    manifest["asked"] = list(dict.fromkeys(metric.name for metric in asked))
    manifest["metrics"] = list(dict.fromkeys(metric.name for metric in asked + checked))
    aiming = None if command else find_targets(scenario, targets, folder, pool.watcher.say)
    aim_at(manifest, aiming.targets if aiming else aims)
    pool.connect()
    _warn_of_slips(scenario, pool.watcher)
    if is_of_another_build(folder) and not manifest["fresh"]:
        pool.watcher.say(f"Another version of simtiles filled {folder}, so no game there is kept.")
    with claim(folder, manifest, keeping := _keeping(scenario, manifest)) as place:
        if aiming:
            aiming.remember(folder)
        lenders = dict.fromkeys([folder, usual_folder(scenario) if command else folder])
        earlier = [] if manifest["fresh"] else [p for each in lenders for p in earlier_parts(each)]
        recorder = Recorder(place, scenario, pool, earlier)
        keeping.outdated.update(recorder.outdated)
        run, known = _play(Run(place, manifest, scenario), recorder, precisions, pool)
        recorder.tidy(folder)
        manifest["timing"] = {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - began, 3),
            "workers": pool.size,
            "resumed_games": recorder.resumed,
            "kept_games": recorder.kept,
        }
        pool.watcher.stage("Summarizing")
        summaries = write_tables(run, pool, known)
        judged = replace(gate, scenario=run.scenario) if precisions else gate
        results = judge(judged, run, summaries, pool)
        manifest["checks"] = [result.stored() for result in results]
        manifest["study"] = study(run) if study else None
        if options.get("report", True):
            from simtiles.report.build import write_report

            pool.watcher.stage("Drawing the report")
            write_report(run, pool)
    stored = Run(folder, read_manifest(folder) or manifest, replace(run.scenario, source=None))
    stored.summary = run.summary
    return Finished(stored, summaries, results)


def _keeping(scenario: Scenario, manifest: Manifest) -> Keeping:
    source = scenario.source
    if source is None or source.overrides or source.is_reseeded:
        return Keeping()
    own = {str(setup): fingerprint(scenario, setup) for setup in scenario.setups}
    return Keeping(own, not (any(source.only.values()) or scenario.skipped or manifest["answered"]))


def manifest_for(scenario: Scenario, options: Options, folder: Path) -> Manifest:
    manifest = new_manifest(scenario)
    manifest["origin"] = scenario.file and path_from(folder, scenario.file)
    manifest["plugins_from_here"] = [path_from(folder, file) for file in manifest["plugins"]]
    manifest["command"], manifest["fresh"] = options.get("command"), bool(options.get("fresh"))
    manifest["precision"] = listed(options.get("precision"))
    return manifest


def _warn_of_slips(scenario: Scenario, watcher: Watcher) -> None:
    if scenario.source:
        for key in overridden_everywhere(scenario):
            watcher.say(f"[rules] {key} has no effect, since every level sets its own.")
        for variant in scenario.names("variant"):
            for key in scenario.source.variants[variant].rules.keys() & scenario.source.overrides:
                watcher.say(f"--set {key} overrides the {key} of the variant {variant} too.")
        for key in scenario.source.overrides:
            if why := why_idle(scenario.setups, key):
                watcher.say(f"--set {key} has no effect: {why}.")


def _play(
    run: Run, recorder: Recorder, precisions: list[Precision], pool: Pool
) -> tuple[Run, Summaries]:
    """The run as it ends, and the summaries that workers made as they played."""
    most, summarizer = run.scenario.games, Summarizer.of(run.scenario, extra_metrics(run))
    for games in stops(most) if precisions else [most]:
        known = dict(recorder.play_up_to(games, summarizer.of_played))
        scenario = (
            run.scenario if games == run.scenario.games else replace(run.scenario, games=games)
        )
        run = Run(run.path, run.manifest, scenario, recorder.parts)
        unmet = [wanted.metric.name for wanted in precisions if not wanted.is_met(run, pool)]
        if not unmet:
            break
    else:
        pool.watcher.say(f"{most:,} games did not reach the precision asked of {', '.join(unmet)}.")
    run.manifest["scenario"]["games"] = games
    if precisions:
        run.manifest["precision_reached"] = not unmet
    return run, known

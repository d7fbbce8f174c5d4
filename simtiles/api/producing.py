"""From a scenario to a finished run folder."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from simtiles.api.options import (
    Options,
    listed,
    named_metrics,
    out_folder,
)
from simtiles.api.tabulating import (
    extra_metrics,
    write_tables,
)
from simtiles.balance.checks import Gate, judge
from simtiles.balance.compare import TOLERANCE
from simtiles.balance.flags import to_store
from simtiles.balance.precision import Precision, read_precisions, stops
from simtiles.balance.results import Result
from simtiles.balance.targets import read_targets
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.play.pool import Pool, Watcher
from simtiles.scenario.metrics import parse_metric
from simtiles.scenario.model import Scenario
from simtiles.stats.summary import Summarizer
from simtiles.stats.tables import Summaries
from simtiles.store.destinations import PathLike
from simtiles.store.folder import check_claimable, claim, earlier_parts
from simtiles.store.manifest import (
    Manifest,
    StoredTarget,
    new_manifest,
    read_manifest,
)
from simtiles.store.record import Recorder
from simtiles.store.run import Run


def level_targets(path: PathLike, scenario: Scenario, watcher: Watcher) -> list[StoredTarget]:
    if not scenario.has_pages:
        raise InputError(f"--targets: {scenario.where} has no levels; use [[checks]] instead")
    return to_store(read_targets(Path(path), scenario, watcher.say))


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
    targets: Sequence[StoredTarget] = (),
) -> Finished:
    """`study` may add tables to the run before the report is made, and describes them."""
    began, folder, gate = time.monotonic(), out_folder(scenario, options), gate or Gate(scenario)
    precisions = read_precisions(listed(options.get("precision")), scenario)
    asked = named_metrics(scenario, options.get("metrics")) + [p.metric for p in precisions]
    checked = [parse_metric(check.metric, scenario.game) for check in scenario.checks]
    manifest = manifest_for(scenario, options)
    manifest["tolerance"] = tolerance
    manifest["answered"] = len(gate.scenario.setups) - len(scenario.setups)
    manifest["asked"] = list(dict.fromkeys(metric.name for metric in asked))
    manifest["metrics"] = list(dict.fromkeys(metric.name for metric in asked + checked))
    aim_at(manifest, targets)
    check_claimable(folder)
    pool.connect()
    _warn_of_slips(scenario, pool.watcher)
    with claim(folder, manifest) as place:
        earlier = [] if manifest["fresh"] else earlier_parts(folder)
        recorder = Recorder(place, scenario, pool, earlier)
        run, known = _play(Run(place, manifest, scenario), recorder, precisions, pool)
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
            write_report(run, folder)
    stored = Run(folder, read_manifest(folder) or manifest, replace(run.scenario, source=None))
    stored.summary = run.summary
    return Finished(stored, summaries, results)


def manifest_for(scenario: Scenario, options: Options) -> Manifest:
    manifest = new_manifest(scenario)
    manifest["command"], manifest["fresh"] = options.get("command"), bool(options.get("fresh"))
    manifest["precision"] = listed(options.get("precision"))
    return manifest


def aim_at(manifest: Manifest, targets: Sequence[StoredTarget]) -> None:
    expressions = (target["metric"] for target in targets if "(" in target["metric"])
    manifest["targets"] = list(targets)
    manifest["metrics"] = list(dict.fromkeys([*manifest["metrics"], *expressions]))


def _warn_of_slips(scenario: Scenario, watcher: Watcher) -> None:
    if scenario.source:
        for level in (scenario.source.levels[name] for name in scenario.names("level")):
            if level.file and not (level.layer.changes_rules or level.layer.bots):
                watcher.say(f"{level.file} is empty, so that level plays the scenario's own rules.")
        for variant in scenario.names("variant"):
            for key in scenario.source.variants[variant].rules.keys() & scenario.source.overrides:
                watcher.say(f"--set {key} overrides the {key} of the variant {variant} too.")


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
    recorder.tidy()
    run.manifest["scenario"]["games"] = games
    if precisions:
        run.manifest["precision_reached"] = not unmet
    return run, known

"""From a scenario to a finished run folder."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict, Unpack

from simtiles.api.tabulating import (
    extra_metrics,
    summaries_of,
    tables_are_intact,
    write_levels_table,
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
from simtiles.scenario.load import load
from simtiles.scenario.metrics import Metric, metric_for, parse_metric
from simtiles.scenario.model import BASE, Scenario
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.source import ScenarioLike
from simtiles.stats.summary import Summarizer
from simtiles.stats.tables import Summaries
from simtiles.store.destinations import PathLike
from simtiles.store.folder import check_claimable, claim, earlier_parts, locked
from simtiles.store.manifest import (
    Manifest,
    StoredTarget,
    new_manifest,
    read_manifest,
    write_manifest,
)
from simtiles.store.record import Recorder
from simtiles.store.run import Run, find_run, is_run, open_run


class Options(TypedDict, total=False):
    """What every function that plays takes: the CLI's shared flags."""

    games: int | None
    seed: int | None
    overrides: Mapping[str, Any] | None  # --set
    levels: Sequence[str]
    variants: Sequence[str]
    bots: Sequence[str]
    plugins: Plugins
    skip_bad_levels: bool
    metrics: Sequence[str]  # expressions to add to the tables
    precision: Sequence[str] | Mapping[str, float]  # ["win_rate=0.005"], or as a dict
    workers: int | None
    scheduler: str | None
    chunk: int | None
    out: PathLike | None
    report: bool
    fresh: bool  # play everything again, whatever the folder or a baseline holds
    watcher: Watcher | None
    command: str | None  # recorded in the run, so that its report can say how to repeat it


LOADING = ("games", "seed", "overrides", "levels", "variants", "bots", "plugins", "skip_bad_levels")


def run(
    scenario: ScenarioLike, *, targets: PathLike | None = None, **options: Unpack[Options]
) -> Run:
    """Play every level, variant and bot of a scenario, and write its run folder.

    `targets` is a CSV file with a row for each level, to judge the levels against.
    """
    loaded = prepare(scenario, options)
    with open_pool(options) as pool:
        aims = _level_targets(targets, loaded, pool.watcher) if targets else []
        return produce_run(loaded, pool, options, targets=aims).run


def _level_targets(path: PathLike, scenario: Scenario, watcher: Watcher) -> list[StoredTarget]:
    if not scenario.has_pages:
        raise InputError(f"--targets: {scenario.where} has no levels; use [[checks]] instead")
    return to_store(read_targets(Path(path), scenario, watcher.say))


def prepare(scenario: ScenarioLike, options: Options, players: bool = True) -> Scenario:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if is_run(scenario):
        raise InputError(f"{scenario}: this is a folder or a run; give a scenario file")
    given: dict[str, Any] = {key: value for key, value in options.items() if key in LOADING}
    if isinstance(scenario, Scenario) and scenario.source is None:
        return _stored(scenario if players else replace(scenario, players=None), given)
    return load(scenario, **given, players=players)


def _stored(scenario: Scenario, given: dict[str, Any]) -> Scenario:
    given.pop("skip_bad_levels", None)
    if any(value not in (None, (), [], {}) for value in given.values()):
        raise InputError("a stored run's scenario takes no options; load the scenario file")
    if any(setup.kind not in scenario.game.bots for setup in scenario.setups):
        raise InputError("a stored run does not hold its plugins; load the scenario file with them")
    return replace(scenario, setups=tuple(replace(s, columns=None) for s in scenario.setups))


def open_pool(options: Options) -> Pool:
    return Pool(*(options.get(key) for key in ("workers", "scheduler", "chunk", "watcher")))  # type: ignore[arg-type]


def out_folder(scenario: Scenario, options: Options) -> Path:
    stem = Path(scenario.file).stem.strip(". ") if scenario.file else ""
    return Path(options.get("out") or Path("reports", stem or scenario.game_name))


def listed(texts: Sequence[str] | Mapping[str, float] | None) -> list[str]:
    if isinstance(texts, Mapping):
        return [f"{key}={value}" for key, value in texts.items()]
    return [texts] if isinstance(texts, str) else list(texts or ())


def with_base(options: Options) -> Options:
    chosen = listed(options.get("variants"))
    return {**options, "variants": [BASE, *chosen]} if chosen else options


def named_metrics(scenario: Scenario, texts: Sequence[str] | None) -> list[Metric]:
    return [metric_for(text, scenario.setups, "--metric") for text in dict.fromkeys(listed(texts))]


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
    _aim_at(manifest, targets)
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


def _aim_at(manifest: Manifest, targets: Sequence[StoredTarget]) -> None:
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
            _aim_at(run.manifest, _level_targets(targets, run.scenario, pool.watcher))
        if run.manifest["metrics"] != measured or not tables_are_intact(run):
            write_tables(run, pool, {})
        elif run.scenario.has_pages and (targets or "levels" not in tables):
            write_levels_table(run, summaries_of(run, pool, {}))
        if "checksum" in run.manifest and (targets or run.manifest["tables"] != tables):
            write_manifest(run.path, run.manifest)
        write_report(run, run.path, focus)
    return run

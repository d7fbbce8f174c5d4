"""From a scenario to a finished run folder."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict, Unpack

import polars as pl

from simtiles.balance.checks import Gate, judge
from simtiles.balance.compare import TOLERANCE, compare_variants, variant_pairs
from simtiles.balance.difficulty import difficulty_table, skill_table
from simtiles.balance.flags import flag_levels, to_store
from simtiles.balance.precision import Precision, read_precisions, stops
from simtiles.balance.targets import read_targets
from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.play.pool import Pool, Watcher
from simtiles.scenario.load import load
from simtiles.scenario.metrics import Metric, metric_for, parse_metric
from simtiles.scenario.model import Scenario
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.source import ScenarioLike
from simtiles.stats.tables import summarize
from simtiles.store.destinations import PathLike
from simtiles.store.files import write_table
from simtiles.store.folder import check_claimable, claim, locked
from simtiles.store.manifest import Manifest, StoredTarget, new_manifest, run_digest, write_manifest
from simtiles.store.record import Recorder
from simtiles.store.run import ALWAYS, SCHEMAS, Run, find_run, is_run, open_run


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
        return conduct(loaded, pool, options, targets=aims)


def _level_targets(path: PathLike, scenario: Scenario, watcher: Watcher) -> list[StoredTarget]:
    if not scenario.has_pages:
        raise InputError(f"--targets: {scenario.where} has no levels; use [[checks]] instead")
    return to_store(read_targets(Path(path), scenario, watcher.say))


def prepare(scenario: ScenarioLike, options: Options, players: bool = True) -> Scenario:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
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


def named_metrics(scenario: Scenario, texts: Sequence[str] | None) -> list[Metric]:
    return [metric_for(text, scenario.setups, "--metric") for text in listed(texts)]


def extra_metrics(run: Run) -> list[Metric]:
    """The expressions that this run's tables hold beside the named metrics."""
    return [parse_metric(name, run.scenario.game) for name in run.manifest["metrics"]]


def conduct(
    scenario: Scenario,
    pool: Pool,
    options: Options,
    *,
    gate: Gate | None = None,
    tolerance: float = TOLERANCE,
    study: Callable[[Run], Json] | None = None,
    targets: Sequence[StoredTarget] = (),
) -> Run:
    """`study` may add tables to the run before the report is made, and describes them."""
    began, folder = time.monotonic(), out_folder(scenario, options)
    precisions = read_precisions(listed(options.get("precision")), scenario)
    asked = named_metrics(scenario, options.get("metrics")) + [p.metric for p in precisions]
    checked = [parse_metric(check.metric, scenario.game) for check in scenario.checks]
    manifest = new_manifest(scenario)
    manifest["command"], manifest["tolerance"] = options.get("command"), tolerance
    manifest["precision"] = listed(options.get("precision"))
    manifest["asked"] = list(dict.fromkeys(metric.name for metric in asked))
    manifest["metrics"] = list(dict.fromkeys(metric.name for metric in asked + checked))
    _aim_at(manifest, targets)
    check_claimable(folder)
    pool.connect()
    _warn_of_slips(scenario, pool.watcher)
    with claim(folder, manifest) as (place, dropped):
        if dropped:
            pool.watcher.say(f"{folder} held an unfinished run of other games; starting afresh.")
        recorder = Recorder(place, scenario, pool)
        run = _play(Run(place, manifest, scenario), recorder, precisions, pool.watcher)
        manifest["timing"] = {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - began, 3),
            "workers": pool.size,
            "resumed_games": recorder.resumed,
        }
        pool.watcher.stage("Summarizing")
        write_tables(run)
        manifest["checks"] = [asdict(result) for result in judge(run, gate or Gate())]
        manifest["study"] = study(run) if study else None
        if options.get("report", True):
            from simtiles.report.build import write_report

            pool.watcher.stage("Drawing the report")
            write_report(run, folder)
    return open_run(folder)


def _aim_at(manifest: Manifest, targets: Sequence[StoredTarget]) -> None:
    expressions = (target["metric"] for target in targets if "(" in target["metric"])
    manifest["targets"] = list(targets)
    manifest["metrics"] = list(dict.fromkeys([*manifest["metrics"], *expressions]))


def _warn_of_slips(scenario: Scenario, watcher: Watcher) -> None:
    if scenario.source:
        for level in map(scenario.source.levels.get, scenario.names("level")):
            if level.file and not (level.layer.changes_rules or level.layer.bots):
                watcher.say(f"{level.file} is empty, so that level plays the scenario's own rules.")
        for variant in scenario.names("variant"):
            for key in scenario.source.variants[variant].rules.keys() & scenario.source.overrides:
                watcher.say(f"--set {key} overrides the {key} of the variant {variant} too.")


def _play(run: Run, recorder: Recorder, precisions: list[Precision], watcher: Watcher) -> Run:
    most = run.scenario.games
    for games in stops(most) if precisions else [most]:
        recorder.play_up_to(games)
        run = Run(run.path, run.manifest, replace(run.scenario, games=games))
        unmet = [wanted.metric.name for wanted in precisions if not wanted.is_met(run)]
        if not unmet:
            break
    else:
        watcher.say(f"{most:,} games did not reach the precision asked of {', '.join(unmet)}.")
    run.manifest["scenario"]["games"] = games
    if precisions:
        run.manifest["precision_reached"] = not unmet
    return run


def write_tables(run: Run) -> None:
    scenario, extra = run.scenario, extra_metrics(run)
    digests, tables = summarize(run, extra)
    run.manifest["digests"] = digests
    run.manifest["digest"] = run_digest({s.key: run.digest_of(s) for s in scenario.setups})
    run.summary = tables["summary"]
    for name, table in tables.items():
        add_table(run, name, flag_levels(run, table) if name == "levels" else table)
    if variant_pairs(scenario):
        add_table(
            run, "compare", compare_variants(run, extra, False, run.manifest["tolerance"]).table
        )
    if len(scenario.names("level")) > 1 and len(difficulty := difficulty_table(run)):
        add_table(run, "difficulty", difficulty)
    if len(scenario.names("bot")) > 1:
        add_table(run, "skill", skill_table(run))


def add_table(run: Run, name: str, table: pl.DataFrame) -> None:
    checksum = write_table(run.path / f"{name}.csv", table)
    if "tables" in run.manifest:
        run.manifest["tables"][name] = checksum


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

    with locked(find_run(path)[0]):
        run = open_run(path)
        focus = Focus.of(run, level, variant, bot)
        measured, tables = run.manifest["metrics"], dict(run.manifest.get("tables", {}))
        if targets:
            _aim_at(run.manifest, _level_targets(targets, run.scenario, watcher or Watcher()))
        if run.manifest["metrics"] != measured or not _is_intact(run):
            write_tables(run)
        elif run.scenario.has_pages and (targets or "levels" not in tables):
            levels = summarize(run, extra_metrics(run))[1]["levels"]
            add_table(run, "levels", flag_levels(run, levels))
        if "checksum" in run.manifest and (targets or run.manifest["tables"] != tables):
            write_manifest(run.path, run.manifest)
        write_report(run, run.path, focus)
    return run


def _is_intact(run: Run) -> bool:
    try:
        for name in SCHEMAS:
            if run.has(name) or name in ALWAYS:
                run.table(name)
    except RunError:
        return False
    return run.has("compare") == bool(variant_pairs(run.scenario))

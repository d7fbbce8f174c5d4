"""Judging a scenario's checks, playing only what its baseline cannot answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Unpack

from simtiles.api.aiming import find_targets
from simtiles.api.journey import check_journeys
from simtiles.api.options import (
    Options,
    open_pool,
    out_folder,
    prepare,
    with_base,
)
from simtiles.api.producing import manifest_for, produce_run
from simtiles.balance.baseline import (
    Baseline,
    Entry,
    baseline_text,
    entries_to_keep,
    read_baseline,
    saving,
)
from simtiles.balance.checks import Gate, judge
from simtiles.balance.coverage import refuse_idle_checks, unguarded_notes
from simtiles.balance.results import Result
from simtiles.balance.unchanged import left_to_play
from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.play.repeats import marks_of
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.load import unfiltered
from simtiles.scenario.model import BASE, Scenario
from simtiles.scenario.source import ScenarioLike
from simtiles.stats.tables import Summaries, table_of
from simtiles.store.destinations import (
    BASELINE,
    Destination,
    PathLike,
    check_destinations,
    destination,
)
from simtiles.store.files import write_table
from simtiles.store.folder import claim, earlier_parts
from simtiles.store.record import held_setups
from simtiles.store.run import Run
from simtiles.store.shelf import Keeping


@dataclass(frozen=True)
class Verdicts:
    scenario: Scenario
    results: list[Result]
    notes: list[str]  # what the baseline lacks or has extra, and what no check covers
    played: Run | None  # of the setups that the baseline did not answer for, if there were any
    _complete: Callable[[], Run] = field(repr=False, compare=False)

    @property
    def answered(self) -> int:
        """The setups that were not played, since the baseline answered for them."""
        return len(self.scenario.setups) - len(self.played.scenario.setups if self.played else ())

    @cached_property
    def run(self) -> Run:
        """The run of every setup. Asking for it plays any that the baseline answered for."""
        return self.played if self.played and not self.answered else self._complete()

    def count(self, status: str) -> int:
        return sum(result.status == status for result in self.results)

    @property
    def status(self) -> str:
        """It is "saved" where there was nothing to judge, and only a baseline to save."""
        return next((word for word in ("fail", "undecided", "pass") if self.count(word)), "saved")


def check(
    scenario: ScenarioLike,
    *,
    baseline: PathLike | None = None,
    save_baseline: PathLike | None = None,
    missing: Literal["warn", "fail"] = "fail",
    **options: Unpack[Options],
) -> Verdicts:
    """Judge a scenario's checks. `missing` is for setups that escape them, such as new ones."""
    return check_loaded(prepare(scenario, options), baseline, save_baseline, missing, options)


def check_loaded(
    loaded: Scenario,
    baseline: PathLike | None,
    save_baseline: PathLike | None,
    missing: str,
    options: Options,
    reports: Sequence[Destination | None] = (),
) -> Verdicts:
    """`reports` are files that the caller will write."""
    if missing not in ("warn", "fail"):
        raise InputError(f'missing: {missing!r} will not do; give "warn" or "fail"')
    written = loaded.source.checks if loaded.source else loaded.checks
    if any(check.against == BASE for check in written) and options.get("variants"):
        loaded = prepare(loaded, with_base(options))
    folder = out_folder(loaded, options)
    saved = destination("--save-baseline", save_baseline, BASELINE)
    check_destinations([*reports, saved], loaded, folder, {baseline: BASELINE} if baseline else {})
    stored = read_baseline(Path(baseline), loaded) if baseline else None
    whole = unfiltered(loaded) if loaded.source else loaded
    refuse_idle_checks(whole, loaded, stored, saving=save_baseline is not None)
    if save_baseline:  # so that a file which cannot be added to is refused before any game
        entries_to_keep(Path(save_baseline), stored, loaded, whole)
    with open_pool(options, loaded) as pool:
        left = _left_to_play(loaded, stored, options, folder, pool)
        of_journeys, journeys = check_journeys(loaded, whole, stored, bool(saved), pool)
        gate = Gate(loaded, whole, stored, missing == "fail", not saved, of_journeys)
        summaries: Summaries = {}
        if left:
            finished = produce_run(left, pool, options, gate=gate)
            run, summaries, results = finished.run, finished.summaries, finished.results
        else:
            run, results = None, judge(gate, None, summaries, pool)
            _write_without_games(loaded, results, options, folder)
        if saved:
            _save(saved, gate, run, summaries, results, journeys, pool)

    def complete() -> Run:
        with open_pool(options, loaded) as pool:
            return produce_run(loaded, pool, options, gate=gate).run

    notes = stored.differences(loaded, whole) if stored else []
    if loaded.source and loaded.source.journey_checks and not of_journeys:
        notes.append("Journeys' checks were not judged: they need what was left out here.")
    digests = {key: entry.digest for key, entry in stored.by_key.items()} if stored else {}
    changed = {s for s, own in summaries.items() if digests.get(s.key, own.digest) != own.digest}
    notes += unguarded_notes(loaded, {(r.level, r.variant, r.bot) for r in results}, changed)
    return Verdicts(loaded, results, notes, run, complete)


def _save(
    file: Destination,
    gate: Gate,
    run: Run | None,
    summaries: Summaries,
    results: list[Result],
    journeys: list[Entry],
    pool: Pool,
) -> None:
    scenario, whole, stored = gate.scenario, gate.whole, gate.baseline
    answered = scenario.by_key.keys() - (run.scenario.by_key.keys() if run else ())
    judged = replace(scenario, games=run.scenario.games) if run else scenario
    own = [result for result in results if result.bot != JOURNEY or ":" not in result.metric]
    marks = (
        {s.key: marks_of(run.sample(s)) for s in run.scenario.setups if s.plugins} if run else {}
    )
    with saving(file.path):
        kept = entries_to_keep(file.path, stored, scenario, whole)
        entries = [*kept, *(stored.by_key[key] for key in answered if stored)]
        is_narrowed, before = len(scenario.measured) < len(whole.measured), stored
        if is_narrowed and file.path.is_file() and file.path.stat().st_size:
            before = read_baseline(file.path, scenario)
        if is_narrowed and before:
            journeys = list({e.key: e for e in (*before.journeys, *journeys)}.values())
        evidence = pool.evidence
        for other in (each for each in (stored, before) if each and entries):
            evidence = replace(evidence, reads={**other.evidence_now.reads, **evidence.reads})
        file.write(baseline_text(judged, summaries, own, entries, whole, journeys, evidence, marks))
    if kept:
        pool.watcher.say(f"{file.path} keeps {len(kept):,} entries that were not played.")


def _left_to_play(
    scenario: Scenario, baseline: Baseline | None, options: Options, folder: Path, pool: Pool
) -> Scenario | None:
    if baseline is None or any(map(options.get, ("fresh", "precision", "metrics"))):
        return scenario
    return left_to_play(scenario, baseline, held_setups(scenario, earlier_parts(folder)), pool)


def _write_without_games(
    scenario: Scenario, results: list[Result], options: Options, folder: Path
) -> None:
    """A folder with no games, so that no earlier report there passes for this check's."""
    manifest = manifest_for(scenario, options, folder)
    manifest["scenario"]["setups"], manifest["answered"] = [], len(scenario.setups)
    manifest["checks"] = [result.stored() for result in results]
    aiming = find_targets(scenario, None, folder, lambda _: None)
    with claim(folder, manifest, Keeping()) as place:
        aiming.remember(folder)
        write_table(place / "summary.csv", table_of("summary", []))
        if options.get("report", True):
            from simtiles.report.verdicts import write_pages

            write_pages(place, manifest["checks"], scenario)

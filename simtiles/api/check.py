"""Judging a scenario's checks, playing only what its baseline cannot answer."""

from collections.abc import Callable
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
from simtiles.balance.baseline import Baseline, entries_to_keep, read_baseline, saving
from simtiles.balance.baseline import save_baseline as write_baseline
from simtiles.balance.checks import Gate, judge
from simtiles.balance.coverage import refuse_idle_checks, unguarded_notes
from simtiles.balance.results import Result
from simtiles.balance.unchanged import left_to_play
from simtiles.core.errors import InputError
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.load import unfiltered
from simtiles.scenario.model import BASE, Scenario
from simtiles.scenario.source import ScenarioLike
from simtiles.stats.tables import Summaries, table_of
from simtiles.store.destinations import PathLike, check_destinations
from simtiles.store.files import write_table
from simtiles.store.folder import claim, earlier_parts
from simtiles.store.record import held_setups
from simtiles.store.run import Run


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
        return next((word for word in ("fail", "undecided") if self.count(word)), "pass")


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
) -> Verdicts:
    if missing not in ("warn", "fail"):
        raise InputError(f'missing: {missing!r} will not do; give "warn" or "fail"')
    written = loaded.source.checks if loaded.source else loaded.checks
    if any(check.against == BASE for check in written) and options.get("variants"):
        loaded = prepare(loaded, with_base(options))
    folder = out_folder(loaded, options)
    check_destinations({"--save-baseline": save_baseline}, loaded, folder)
    stored = read_baseline(Path(baseline), loaded) if baseline else None
    whole = unfiltered(loaded) if loaded.source else loaded
    refuse_idle_checks(whole, loaded, stored, saving=save_baseline is not None)
    if save_baseline:  # so that a file which cannot be added to is refused before any game
        entries_to_keep(Path(save_baseline), stored, loaded, whole)
    left = _left_to_play(loaded, stored, options, folder)

    with open_pool(options) as pool:
        is_whole = not (loaded.source and any(loaded.source.only.values()))
        of_journeys, journeys = (
            check_journeys(loaded, stored, bool(save_baseline), pool) if is_whole else ([], None)
        )
        gate = Gate(loaded, whole, stored, missing == "fail", of_journeys)
        summaries: Summaries = {}
        if left:
            finished = produce_run(left, pool, options, gate=gate)
            run, summaries, results = finished.run, finished.summaries, finished.results
        else:
            run, results = None, judge(gate, None, summaries, pool)
            _write_without_games(loaded, results, options, folder)
        if save_baseline:
            answered = loaded.by_key.keys() - (left.by_key.keys() if left else ())
            judged = replace(loaded, games=run.scenario.games) if run else loaded
            with saving(path := Path(save_baseline)):
                kept = entries_to_keep(path, stored, loaded, whole)
                entries = [*kept, *(stored.by_key[key] for key in answered if stored)]
                if journeys is None:
                    before = read_baseline(path, loaded) if path.is_file() else stored
                    journeys = before.journeys if before else []
                own = [
                    result
                    for result in results
                    if result.bot != JOURNEY or ":" not in result.metric
                ]
                write_baseline(path, judged, summaries, own, entries, whole, journeys)
            if kept:
                pool.watcher.say(
                    f"{save_baseline} keeps {len(kept):,} entries that were not played."
                )

    def complete() -> Run:
        with open_pool(options) as pool:
            return produce_run(loaded, pool, options, gate=gate).run

    notes = stored.differences(loaded, whole) if stored else []
    if not is_whole and loaded.source and loaded.source.journey_checks:
        notes.append("Journeys' checks were not judged, since a journey needs the whole scenario.")
    digests = {key: entry.digest for key, entry in stored.by_key.items()} if stored else {}
    changed = {s for s, own in summaries.items() if digests.get(s.key, own.digest) != own.digest}
    notes += unguarded_notes(loaded, {(r.level, r.variant, r.bot) for r in results}, changed)
    return Verdicts(loaded, results, notes, run, complete)


def _left_to_play(
    scenario: Scenario, baseline: Baseline | None, options: Options, folder: Path
) -> Scenario | None:
    if baseline is None or any(map(options.get, ("fresh", "precision", "metrics"))):
        return scenario
    return left_to_play(scenario, baseline, held_setups(scenario, earlier_parts(folder)))


def _write_without_games(
    scenario: Scenario, results: list[Result], options: Options, folder: Path
) -> None:
    """A folder with no games, so that no earlier report there passes for this check's."""
    manifest = manifest_for(scenario, options, folder)
    manifest["scenario"]["setups"], manifest["answered"] = [], len(scenario.setups)
    manifest["checks"] = [result.stored() for result in results]
    aiming = find_targets(scenario, None, folder, lambda _: None)
    with claim(folder, manifest, {}, False) as place:
        aiming.remember(folder)
        write_table(place / "summary.csv", table_of("summary", []))
        if options.get("report", True):
            from simtiles.report.verdicts import write_pages

            write_pages(place, manifest["checks"], scenario)

"""Judging a scenario's checks, playing only what its baseline cannot answer."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Unpack, cast

from simtiles.checks.baseline import Baseline, read_baseline
from simtiles.checks.coverage import refuse_idle_checks, unguarded_notes
from simtiles.checks.gate import Gate, judge
from simtiles.checks.results import CheckResult
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.report.parts import Line, Screen
from simtiles.report.presenter import Presenter, remarks_on
from simtiles.report.words import remarks
from simtiles.runner.options import Options, prepare, with_base
from simtiles.runner.runner import Runner
from simtiles.scenario.load import unfiltered
from simtiles.scenario.model import Scenario
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.stats.tables import Summaries
from simtiles.store.destinations import (
    BASELINE,
    JUNIT,
    SUMMARY,
    Destination,
    check_destinations,
    destination,
)
from simtiles.store.files import PathLike
from simtiles.store.recorder import held_setups
from simtiles.store.run import Run
from simtiles.store.shelf import Keeping
from simtiles.store.tables import table_of, write_table
from simtiles.studies.check import reports
from simtiles.studies.check.journeys import check_journeys
from simtiles.studies.check.saving import entries_to_keep, save
from simtiles.studies.check.unchanged import left_to_play


@dataclass(frozen=True)
class Checked:
    scenario: Scenario
    results: list[CheckResult]
    notes: list[str]  # what the baseline lacks or has extra, and what no check covers
    played: Run | None  # of the setups that the baseline did not answer for, if there were any
    _complete: Callable[[], Run] = field(repr=False, compare=False)
    flags: dict[str, object] = field(default_factory=dict)  # its own, for commands that repeat it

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

    @cached_property
    def rows(self) -> list[Json]:
        """The results, each with the `command` that plays only what it rests on."""
        games = (self.played.scenario if self.played else self.scenario).games
        flags = self.flags.items()
        return [
            row | {"command": reports.reproduce(row, self.scenario, games, flags)}
            for row in map(vars, self.results)
        ]

    def figures(self) -> Json:
        found = {"status": self.status, "checks": self.rows, "notes": self.notes}
        return found | {"answered": self.answered, "skipped": self.scenario.skipped}

    def screen(self) -> Screen:
        if self.played:
            yield from (view := Presenter(self.played)).heading()
            yield from view.asked()
        else:
            yield Line(self.scenario.title, "bold")
        yield from remarks_on(self.scenario, self.answered)
        yield from reports.screen_of(self.rows, self.notes)


def check(
    scenario: ScenarioLike,
    *,
    baseline: PathLike | None = None,
    save_baseline: PathLike | None = None,
    missing: Literal["warn", "fail"] = "fail",
    undecided: Literal["pass", "fail"] | None = None,
    junit: PathLike | None = None,
    markdown: PathLike | None = None,
    **options: Unpack[Options],
) -> Checked:
    """Judge a scenario's checks. `missing` is for setups that escape them, such as new ones.

    `junit` and `markdown` are files to write for CI. `undecided` says how those count such checks.
    """
    began, loaded = time.monotonic(), prepare(scenario, options)
    if missing not in ("warn", "fail"):
        raise InputError(f'missing: {missing!r} will not do; give "warn" or "fail"')
    written = loaded.source.checks if loaded.source else loaded.checks
    if any(each.against == BASE for each in written) and options.get("variants"):
        loaded = prepare(loaded, with_base(options))
    saved = destination("--save-baseline", save_baseline, BASELINE)
    xml = destination("--junit", junit, JUNIT)
    summary = destination("--markdown", markdown, SUMMARY)

    with Runner(loaded, options) as runner:
        inputs = {baseline: BASELINE} if baseline else {}
        check_destinations([xml, summary, saved], loaded, runner.folder.path, inputs)
        stored = read_baseline(Path(baseline), loaded) if baseline else None
        found = _judged(loaded, stored, saved, missing == "fail", options, runner)

    of_journeys = [each for _, each in loaded.source.journey_checks] if loaded.source else []
    is_needed = any(each.against == "baseline" for each in (*loaded.checks, *of_journeys))
    flags = {"baseline": baseline or (is_needed and save_baseline), "undecided": undecided}
    found.flags.update(flags, missing=missing != "fail" and missing, out=options.get("out"))
    if xml:
        seconds = time.monotonic() - began
        xml.write(reports.junit(found.rows, loaded, found.notes, undecided == "pass", seconds))
    if summary:
        notes = [*remarks(loaded, found.answered), *found.notes]
        summary.write(reports.job_summary(found.rows, loaded, notes))
    return found


def _judged(
    scenario: Scenario,
    stored: Baseline | None,
    saved: Destination | None,
    strict: bool,
    options: Options,
    runner: Runner,
) -> Checked:
    whole = unfiltered(scenario) if scenario.source else scenario
    refuse_idle_checks(whole, scenario, stored, saving=bool(saved))
    if saved:  # so that a file which cannot be added to is refused before any game
        entries_to_keep(saved.path, stored, scenario, whole)

    pool, left = runner.pool, cast(Scenario | None, scenario)
    if stored and not any(map(options.get, ("fresh", "precision", "metrics"))):
        held = held_setups(scenario, runner.folder.earlier_parts())
        left = left_to_play(scenario, stored, held, pool)
    of_journeys, journeys = check_journeys(scenario, whole, stored, bool(saved), pool)
    gate = Gate(scenario, whole, stored, strict, not saved, of_journeys)
    if left:
        runner.play(left, gate=gate)
        run, results = runner.finish(), runner.results
    else:
        run, results = None, judge(gate, None, {}, pool)
        _write_without_games(scenario, results, runner, options.get("report", True))
    if saved:
        save(saved, gate, run, runner.summaries, results, journeys, pool)

    def complete() -> Run:
        with Runner(scenario, options) as again:
            again.play(scenario, gate=gate)
            return again.finish()

    return Checked(scenario, results, _notes(gate, runner.summaries, results), run, complete)


def _notes(gate: Gate, summaries: Summaries, results: Sequence[CheckResult]) -> list[str]:
    scenario, stored = gate.scenario, gate.baseline
    notes = stored.differences(scenario, gate.whole) if stored else []
    if scenario.source and scenario.source.journey_checks and not gate.of_journeys:
        notes.append("Journeys' checks were not judged: they need what was left out here.")
    digests = {key: entry.digest for key, entry in stored.by_key.items()} if stored else {}
    changed = {s for s, own in summaries.items() if digests.get(s.key, own.digest) != own.digest}
    return notes + unguarded_notes(
        scenario, {(r.level, r.variant, r.bot) for r in results}, changed
    )


def _write_without_games(
    scenario: Scenario, results: list[CheckResult], runner: Runner, has_report: bool
) -> None:
    """A folder with no games, so that no earlier report there passes for this check's."""
    manifest = runner.new_manifest(scenario)
    manifest["scenario"]["setups"], manifest["answered"] = [], len(scenario.setups)
    manifest["checks"] = [result.stored() for result in results]
    place = runner.folder.begin(manifest)
    write_table(place / "summary.csv", table_of("summary", []))
    if has_report:
        reports.write_pages(place, manifest["checks"], scenario)
    runner.folder.publish(place, manifest, Keeping())

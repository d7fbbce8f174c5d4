"""Judging a scenario's checks, playing only what its baseline cannot answer."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Unpack

from simtiles.checks.baseline_file import read_baseline
from simtiles.checks.coverage import refuse_idle_checks
from simtiles.checks.results import BASELINE, CheckResult
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.report.parts import Line, Screen
from simtiles.report.presenter import Presenter, remarks_on
from simtiles.runner.options import Options, prepare, with_base
from simtiles.runner.runner import Runner
from simtiles.scenario.load import unfiltered
from simtiles.scenario.model import Scenario, SetupKey
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.store import destinations
from simtiles.store.destinations import check_destinations, destination
from simtiles.store.files import PathLike
from simtiles.store.run import Run
from simtiles.store.shelf import Keeping
from simtiles.store.tables import table_of, write_table
from simtiles.studies.check import reports
from simtiles.studies.check.judging import Judging, Request
from simtiles.studies.check.presenter import Checking, CheckPresenter
from simtiles.studies.check.saving import added_to
from simtiles.studies.check.summary import job_summary


@dataclass(frozen=True)
class Checked:
    scenario: Scenario
    results: list[CheckResult]
    notes: list[str]  # what the baseline lacks or has extra, and what no check covers
    played: Run | None  # of the setups that the baseline did not answer for, if there were any
    _complete: Callable[[], Run] = field(repr=False, compare=False)
    flags: Mapping[str, object]  # its own, for commands that repeat it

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
        return reports.status_of({result.status for result in self.results})

    @cached_property
    def rows(self) -> list[Json]:
        """The results, each with the `command` that plays only what it rests on."""
        flags = self.flags.items()
        return [
            row | {"command": reports.reproduce(row, self.scenario, flags)}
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
    accepted: PathLike | None = None,
    save_baseline: PathLike | None = None,
    max_games: int | None = None,
    missing: Literal["warn", "fail"] = "fail",
    undecided: Literal["pass", "fail"] | None = None,
    junit: PathLike | None = None,
    markdown: PathLike | None = None,
    **options: Unpack[Options],
) -> Checked:
    """Play until a scenario's checks are decided, or exactly `games` if that is given alone.

    `accepted` is a newer baseline, whose changes are meant. `missing` is for setups that escape
    their checks, such as new ones. `junit` and `markdown` are files to write for CI, and
    `undecided` says how those count such checks.
    """
    began, loaded = time.monotonic(), prepare(scenario, options, max_games=max_games)
    if missing not in ("warn", "fail"):
        raise InputError(f'missing: {missing!r} will not do; give "warn" or "fail"')
    if accepted and not baseline:
        raise InputError("--accepted: give the baseline that it follows too, with --baseline")
    written = loaded.source.checks if loaded.source else loaded.checks
    if any(each.against == BASE for each in written) and options.get("variants"):
        loaded = prepare(loaded, with_base(options), max_games=max_games)
    saved = destination("--save-baseline", save_baseline, destinations.BASELINE)
    xml = destination("--junit", junit, destinations.JUNIT)
    summary = destination("--markdown", markdown, destinations.SUMMARY)

    with Runner(loaded, options) as runner:
        inputs = {file: destinations.BASELINE for file in (baseline, accepted) if file}
        check_destinations([xml, summary, saved], loaded, runner.folder.path, inputs)
        old, meant = (read_baseline(Path(f), loaded) if f else None for f in (baseline, accepted))
        whole = unfiltered(loaded) if loaded.source else loaded
        refuse_idle_checks(whole, loaded, old, saving=bool(saved))
        if old and not (meant or saved or old.by_key.keys() & whole.by_key.keys()):
            raise InputError("--baseline: it shares no level, variant and bot with this scenario")
        if saved:  # so that a file which cannot be added to is refused before any game
            added_to(saved.path, old, loaded, whole)
        runner.add_flags(baseline=baseline and Path(baseline), accepted=accepted and Path(accepted))
        runner.add_flags(max_games=max_games, missing=None if missing == "fail" else missing)
        request = Request(loaded, whole, old, meant, saved, missing, options)
        judging = Judging(request, runner)
        results, edits, run = judging.results(), judging.edits(), None
        if judging.played:
            runner.tabulate(results)
            run = runner.finish_study(CheckPresenter, Checking())
        else:
            _write_without_games(loaded, results, runner, options.get("report", True))

    def complete() -> Run:
        with Runner(loaded, options) as again:
            again.begin(loaded)
            again.play_all()
            again.tabulate(results)
            return again.finish()

    of_journeys = [each for _, each in loaded.source.journey_checks] if loaded.source else []
    is_needed = any(each.against == BASELINE for each in (*loaded.checks, *of_journeys))
    flags = {
        "games": (run or request).scenario.games if request.is_exact else options.get("games"),
        "max-games": max_games,
        "baseline": baseline or (is_needed and save_baseline),
        "accepted": accepted,
        "undecided": undecided,
        "missing": missing != "fail" and missing,
        "out": options.get("out"),
    }
    notes = list(_notes(request, results, edits, bool(judging.journeys)))
    found = Checked(loaded, results, notes, run, complete, flags)
    if xml:
        seconds = time.monotonic() - began
        xml.write(reports.junit(found.rows, loaded, found.notes, undecided == "pass", seconds))
    if summary:
        summary.write(job_summary(found.rows, loaded, edits if old else None, notes, undecided))
    return found


def _notes(
    request: Request,
    results: Sequence[CheckResult],
    edits: Mapping[SetupKey, str],
    has_journeys: bool,
) -> Iterator[str]:
    scenario, baseline = request.scenario, request.baseline
    accepted = {result.key for result in results if result.status == "accepted"}
    if baseline:
        known = baseline.by_key.keys() | accepted
        yield from (f"Not in the baseline: {s}." for s in scenario.measured if s.key not in known)
        gone = (e for e in baseline.gone(request.whole, request.whole) if e.key not in accepted)
        yield from (f"Only in the baseline: {entry}." for entry in gone)
    if baseline and baseline.rules_version != scenario.game.rules_version:
        yield "The baseline was saved under another version of the game's rules; save it again."
    if scenario.source and scenario.source.journey_checks and not has_journeys:
        yield "Journeys' checks were not judged: they need what was left out here."
    unjudged = edits.keys() - {result.key for result in results}
    for setup in (setup for setup in scenario.setups if setup.key in unjudged):
        yield f"Changed since the baseline, and no check covers it: {setup}."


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

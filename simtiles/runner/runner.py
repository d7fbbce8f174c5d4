"""The way from a scenario to a finished run folder, which every command that plays takes."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self, TypeVar

from simtiles.checks.gate import Gate
from simtiles.checks.results import CheckResult
from simtiles.core.batch import Json
from simtiles.core.garbage import seldom_collecting
from simtiles.core.settings import plain
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.play.watcher import Watcher
from simtiles.report.presenter import Presenter, StudyPresenter
from simtiles.runner.options import (
    Options,
    flags_of,
    listed,
    named_metrics,
    open_pool,
    refuse_other_scenario,
    usual_folder,
)
from simtiles.runner.tables import extra_metrics, write_tables
from simtiles.runner.targets import aim_at, find_targets
from simtiles.scenario.derived import overridden_everywhere
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.metrics import parse_metric
from simtiles.scenario.model import Scenario
from simtiles.scenario.plugins import Plugin
from simtiles.search.evaluator import FolderEvaluator
from simtiles.search.grid import why_idle
from simtiles.search.precision import Precision, read_precisions, stops
from simtiles.stats.comparison import TOLERANCE
from simtiles.stats.looks import Looks
from simtiles.stats.summary import Summarizer
from simtiles.stats.tables import Summaries
from simtiles.stats.targets import Target, stored_targets
from simtiles.store.files import PathLike, path_from
from simtiles.store.folder import RunFolder
from simtiles.store.manifest import Manifest, new_manifest
from simtiles.store.parts import Part
from simtiles.store.recorder import Recorder
from simtiles.store.run import Run
from simtiles.store.shelf import Checkpoints, Keeping

S = TypeVar("S", bound=Mapping[str, object])


@dataclass(frozen=True, kw_only=True)
class Finished:
    """What a command gives back, unless that is just its run."""

    run: Run
    status: str = "done"  # "fail", "missed" and "undecided" decide the exit status
    notes: Sequence[str] = ()  # what it wrote, and what to do with that

    def figures(self) -> Json:
        """What --json has beside the run's own. By default, the study's stored result."""
        return {
            key: each for key, each in (self.run.manifest["study"] or {}).items() if key != "kind"
        }


class Runner:
    """It holds a command's folder and its workers.

        with Runner(scenario, options, "sweep") as runner:
            run = runner.play(scenario)
            run.add_table("sweep", ...)
            return runner.finish_study(SweepPresenter, ...)

    A command with a `name` has a folder of its own, and borrows games from the scenario's.
    """

    def __init__(
        self, scenario: Scenario, options: Options, name: str = "", pool: Pool | None = None
    ) -> None:
        self._scenario, self._options, self._name, self._pool = scenario, options, name, pool
        self._exits, self._fresh = ExitStack(), bool(options.get("fresh"))
        self.watcher = options.get("watcher") or Watcher()
        self.summaries: Summaries = {}  # of the run that was played
        self._played = pool.played if pool else 0  # by other commands
        self.flags = flags_of(scenario, options)

    def __enter__(self) -> Self:
        """Bad options, and a folder that would lose something, are refused before any game."""
        scenario, out = self._scenario, self._options.get("out")
        self._asked(scenario)
        with ExitStack() as exits:
            exits.enter_context(seldom_collecting())
            path = Path(out or usual_folder(scenario, self._name))
            self.folder = exits.enter_context(RunFolder.claimed(path, self._name))
            if not out:
                refuse_other_scenario(self.folder, scenario)
            self._exits = exits.pop_all()
        self.checkpoints = Checkpoints(path, self._fresh)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    @property
    def pool(self) -> Pool:
        if self._pool is None:
            self._pool = self._exits.enter_context(open_pool(self._options, self._scenario))
        return self._pool

    def add_flags(self, **given: object) -> None:
        """A command's own, so that its report can print it again. A file is given as a `Path`."""
        for name, value in given.items():
            for each in value if isinstance(value, list) else [value]:
                if self.flags is not None and each is not None:
                    self.flags.append((name.replace("_", "-"), each))

    def play(
        self,
        scenario: Scenario,
        *,
        targets: PathLike | None = None,
        aims: Mapping[str, Sequence[Target]] | None = None,
        metrics: Sequence[str] = (),
        tolerance: float = TOLERANCE,
    ) -> Run:
        """Play it into the folder, write its usual tables and judge its checks.

        A study gives its levels' `aims`; a plain run reads them from the sheet `targets`.
        """
        self.begin(scenario, targets, aims, metrics).manifest["tolerance"] = tolerance
        games = self.play_all()
        gate = Gate(scenario, scenario, Looks((games,)))
        if scenario.checks:  # most are then judged at a glance
            self.evaluator.summaries(scenario.measured, games)
        return self.tabulate(gate.results(self.evaluator))

    def begin(
        self,
        scenario: Scenario,
        targets: PathLike | None = None,
        aims: Mapping[str, Sequence[Target]] | None = None,
        metrics: Sequence[str] = (),
        answered: int = 0,
    ) -> Run:
        """The first step of `play`, for a command that plays through `evaluator` itself."""
        pool, self._began = self.pool, time.monotonic()
        asked, self._precisions = self._asked(scenario, metrics)
        pool.connect()
        if _plugins_of(scenario) - _plugins_of(self._scenario):  # a search has brought one in
            check_repeats(scenario, pool)
        manifest = self.new_manifest(scenario, targets, aims, asked)
        manifest["tolerance"], manifest["answered"] = TOLERANCE, answered
        _warn_of_slips(scenario, self.watcher)
        if self.folder.is_of_another_build and not self._fresh:
            path = self.folder.path
            self.watcher.say(
                f"Another version of simtiles filled {path}, so no game there is kept."
            )
        place = self.folder.begin(manifest)
        recorder = Recorder(place, scenario, pool, self._earlier_parts(scenario))
        self._run = Run(place, manifest, scenario, recorder.parts)
        summarizer = Summarizer.of(scenario, extra_metrics(self._run))
        self.evaluator = FolderEvaluator(recorder, summarizer)
        return self._run

    def play_all(self) -> int:
        """The scenario's games, or fewer if each precision is met by then. Gives their number."""
        whole, precisions, unmet = self._run.scenario, self._precisions, list[str]()

        def still_open(waiting: list[Scenario], games: int) -> list[Scenario]:
            self._run = self._run.with_games(games)
            unmet[:] = [p.metric.name for p in precisions if not p.is_met(self._run, self.pool)]
            return waiting if unmet else []

        steps = stops(whole.games) if precisions else [whole.games]
        if self.evaluator.decide({whole: whole.setups}, still_open, steps, "Playing"):
            names = ", ".join(unmet)
            self.watcher.say(f"{whole.games:,} games did not reach the precision asked of {names}.")
        self._run.manifest["scenario"]["games"] = self._run.scenario.games
        if precisions:
            self._run.manifest["precision_reached"] = not unmet
        return self._run.scenario.games

    def tabulate(self, results: Sequence[CheckResult]) -> Run:
        """The last step of `play`: the run has all its games, and gets its tables."""
        run, recorder = self._run, self.evaluator.recorder
        scenario, manifest = run.scenario, run.manifest
        recorder.tidy(self.folder.path)
        self._keeping = replace(_keeping(scenario, manifest), outdated=recorder.outdated)
        for setup, stored in zip(scenario.setups, manifest["scenario"]["setups"], strict=True):
            if recorder.games_of(setup) != scenario.games:
                stored["games"] = recorder.games_of(setup)
        manifest["checks"] = [result.stored() for result in results]
        manifest["timing"] = {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self._began, 3),
            "workers": self.pool.size,
            "resumed_games": recorder.resumed,
            "kept_games": recorder.kept,
            "played_games": recorder.played_before,
        }
        self.watcher.stage("Summarizing")
        made = {s: self.evaluator.summary_at_hand(s, run.games_of(s)) for s in scenario.measured}
        self.summaries = write_tables(run, self.pool, {s: own for s, own in made.items() if own})
        return run

    def finish(self, presenter: type[Presenter] = Presenter) -> Run:
        """Draw the report, and make the run the folder's own."""
        run, timing = self._run, self._run.manifest["timing"]
        timing["played_games"] = (timing["played_games"] or 0) + self.pool.played - self._played
        if self._options.get("report", True):
            from simtiles.report.build import write_report

            self.watcher.stage("Drawing the report")
            write_report(presenter(run), self.pool, self.checkpoints)
        manifest = self.folder.publish(run.path, run.manifest, self._keeping)
        finished = Run(self.folder.path, manifest, replace(run.scenario, source=None))
        finished.summary = run.summary
        return finished

    def finish_study(self, presenter: type[StudyPresenter[S]], study: S) -> Run:
        """As `finish`, for a command with a result of its own. The manifest keeps that."""
        kind = presenter.__name__.removesuffix("Presenter").lower()
        self._run.manifest["study"] = {"kind": kind, **study}
        return self.finish(presenter)

    def new_manifest(
        self,
        scenario: Scenario,
        targets: PathLike | None = None,
        aims: Mapping[str, Sequence[Target]] | None = None,
        asked: Sequence[str] = (),
    ) -> Manifest:
        manifest = new_manifest(scenario, self.folder.path)
        checked = (parse_metric(check.metric, scenario.game).name for check in scenario.checks)
        manifest["asked"] = list(asked)
        manifest["metrics"] = list(dict.fromkeys([*asked, *checked]))
        manifest["command"], manifest["fresh"] = self._options.get("command"), self._fresh
        manifest["precision"] = listed(self._options.get("precision"))
        if self.flags is not None:
            here = self.folder.path
            manifest["flags"] = [
                [name, path_from(here, each) if isinstance(each, Path) else plain(each)]
                for name, each in self.flags
            ]
        if self._name:
            aim_at(manifest, stored_targets(aims or {}))
        else:
            find_targets(manifest, scenario, targets, self.folder, self.watcher.say)
        return manifest

    def _asked(
        self, scenario: Scenario, metrics: Sequence[str] = ()
    ) -> tuple[list[str], list[Precision]]:
        """The metrics that the output leads with, and --precision."""
        precisions = read_precisions(listed(self._options.get("precision")), scenario)
        asked = named_metrics(scenario, [*metrics, *listed(self._options.get("metrics"))])
        asked += [precision.metric for precision in precisions]
        return list(dict.fromkeys(metric.name for metric in asked)), precisions

    def _earlier_parts(self, scenario: Scenario) -> list[Part]:
        if self._fresh:
            return []
        lends = self._name and usual_folder(scenario) != self.folder.path
        borrowed = RunFolder(usual_folder(scenario)).earlier_parts() if lends else []
        return self.folder.earlier_parts() + borrowed


def _plugins_of(scenario: Scenario) -> set[Plugin]:
    return {plugin for setup in scenario.setups for plugin in setup.plugins}


def _keeping(scenario: Scenario, manifest: Manifest) -> Keeping:
    source = scenario.source
    if source is None or source.overrides or source.is_reseeded:
        return Keeping()
    own = {str(setup): fingerprint(scenario, setup) for setup in scenario.setups}
    return Keeping(own, not (any(source.only.values()) or scenario.skipped or manifest["answered"]))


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

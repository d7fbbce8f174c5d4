"""Tuning rules to targets, for a scenario or for each level of a pack."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.edits.level_files import check_level_files, writable_files
from simtiles.runner.options import Options, listed, prepare
from simtiles.runner.runner import Finished, Runner
from simtiles.scenario.derived import level_alone
from simtiles.scenario.layers import rule_of
from simtiles.scenario.load import load
from simtiles.scenario.model import source_of
from simtiles.scenario.reader import ScenarioLike
from simtiles.search.grid import ParameterGrid, Vary
from simtiles.search.searches import search_all
from simtiles.search.verdicts import MET, worst
from simtiles.sheets.targets import read_targets
from simtiles.stats.targets import read_target
from simtiles.store.files import PathLike
from simtiles.studies.tune.presenter import TunePresenter
from simtiles.studies.tune.result import TunedOutcome, Tuning
from simtiles.studies.tune.winners import Tune, confirmation, outcomes_of_winners, tried_table
from simtiles.studies.tune.writing import improved_levels, variant_block, write_levels

_HEADINGS = {
    "reached": "",
    "nearest": "\n# The nearest:",
    "undecided": "\n# The best so far, which is not shown to meet the target:",
    "missed": "\n# The nearest, which misses the target:",
}


@dataclass(frozen=True, kw_only=True)
class Tuned(Finished):
    """Its run has base and the winners, on fresh games. Its status is the worst outcome's."""

    values: dict[str, dict[str, Any]]  # by level
    outcomes: list[TunedOutcome]
    block: str | None
    written: list[Path]
    sheet: Path | None  # the changes that level files cannot hold

    @property
    def reached(self) -> bool:
        """Whether every target is met, or for a single value as nearly as the grid allows."""
        return self.status in MET

    def figures(self) -> Json:
        found = {"status": self.status, "reached": self.reached, "values": self.values}
        files = {"written": list(map(str, self.written)), "sheet": self.sheet and str(self.sheet)}
        return {**found, "targets": self.outcomes, "block": self.block, **files}


def tune(
    scenario: ScenarioLike,
    vary: Vary,
    target: Sequence[str] = (),
    *,
    targets: PathLike | None = None,
    write: bool = False,
    max_games: int | None = None,
    **options: Unpack[Options],
) -> Tuned:
    """Search `vary` for values that meet each `target`, such as "casual:moves=55..65".

    With `targets`, a CSV file, each level is tuned by itself; `write` then updates the files of the
    levels that reach their targets, and come nearer to them than they were. Changes that a
    file cannot hold are listed in a sheet.
    """
    loaded = prepare(scenario, options, max_games=max_games)
    grid = ParameterGrid(vary, loaded)
    common = [read_target(text, loaded) for text in listed(target)]
    if not (common or targets) and loaded.source:
        targets = loaded.source.targets
    if not (common or targets):
        raise InputError('tune needs --target, like --target "moves=55..65", or --targets FILE.csv')
    has_own_rules = not (grid.start.changes_rules or options.get("overrides"))
    is_by_level = targets or (len(loaded.names("level")) == 1 and source_of(loaded).top.levels)
    if write and not has_own_rules:
        raise InputError("--write needs the levels' own rules: no --variant or --set")
    if write and not is_by_level:
        raise InputError(
            "--write edits each level by itself; choose one with --level, or give a sheet of "
            "targets with --targets FILE.csv"
        )

    with Runner(loaded, options, "tune") as runner:
        searches = [Tune(loaded, common, grid)]
        if targets:
            aims = read_targets(Path(targets), loaded, runner.watcher.say).items()
            searches = [Tune(level_alone(loaded, level), own + common, grid) for level, own in aims]
        levels = [level for search in searches for level in search.scenario.names("level")]
        check_level_files(loaded, levels if write else ())
        grid.refuse_idle(load(loaded, levels=levels, players=False), runner.watcher.say)
        found = search_all(searches, runner.pool, runner.checkpoints)
        winners = dict(zip(searches, found, strict=True))

        aimed = [target.metric.name for search in searches for target in search.targets]
        runner.add_flags(vary=grid.typed, target=listed(target), targets=targets and Path(targets))
        runner.add_flags(max_games=max_games, write=write or None)
        run = runner.play(confirmation(loaded, winners), metrics=aimed)
        run.add_table("tune", tried_table(found))
        outcomes = list(outcomes_of_winners(run, winners, runner.pool))
        block = None if targets or write else variant_block(grid.layer(found[0].values))
        improved = improved_levels(run, outcomes) if has_own_rules and is_by_level else ()
        keys = dict.fromkeys(improved, tuple(rule_of(axis.key) for axis in grid.axes))
        files = list(dict.fromkeys(writable_files(loaded, keys).values()))
        run = runner.finish_study(
            TunePresenter, Tuning(outcomes=outcomes, block=block, files=files)
        )
        written, sheet = write_levels(loaded, run, outcomes, runner.pool) if write else ([], None)

    status = worst(outcome["status"] for outcome in outcomes)
    notes = [f"Updated {path}" for path in written]
    if sheet:
        notes.append(f"Changes that the levels' files cannot hold are listed in {sheet}")
    return Tuned(
        run=run,
        status=status,
        notes=[*notes, _HEADINGS[status], block] if block else notes,
        values={level: w.values for s, w in winners.items() for level in s.scenario.names("level")},
        outcomes=outcomes,
        block=block,
        written=written,
        sheet=sheet,
    )

"""Tuning rules to targets, for a scenario or for each level of a pack."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from simtiles.api.options import (
    Options,
    listed,
    named_metrics,
    open_pool,
    out_folder,
    prepare,
)
from simtiles.api.producing import produce_run
from simtiles.api.tabulating import add_table
from simtiles.balance import tune as tuning
from simtiles.balance.grid import Grid, Vary
from simtiles.balance.precision import read_precisions
from simtiles.balance.rewriting import check_level_files, level_files, rewrite_levels
from simtiles.balance.targets import read_target, read_targets
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.load import level_alone, load
from simtiles.scenario.source import ScenarioLike
from simtiles.store.destinations import PathLike
from simtiles.store.files import read_table, table_text
from simtiles.store.folder import CHANGES, locked
from simtiles.store.keepsakes import Keepsakes
from simtiles.store.run import Run


@dataclass(frozen=True)
class Tuning:
    run: Run  # base and the winners, on fresh games
    values: dict[str, dict[str, Any]]  # by level
    outcomes: list[Json]  # for each target, level and bot
    block: str | None  # TOML to paste, unless each level has its own values
    written: list[Path]
    sheet: Path | None = None  # the changes for level files that cannot be rewritten

    @property
    def reached(self) -> bool:
        """Whether every target is met, or for a single value as nearly as the grid allows."""
        return all(outcome["reached"] for outcome in self.outcomes)

    @property
    def status(self) -> str:
        """The worst among the outcomes: "missed", "undecided", "nearest" or "reached"."""
        found = {outcome["status"] for outcome in self.outcomes}
        return next(
            (word for word in ("missed", "undecided", "nearest") if word in found), "reached"
        )


def tune(
    scenario: ScenarioLike,
    vary: Vary,
    target: Sequence[str] = (),
    *,
    targets: PathLike | None = None,
    write: bool = False,
    **options: Unpack[Options],
) -> Tuning:
    """Search `vary` for values that meet each `target`, such as "casual:moves=55..65".

    With `targets`, a CSV file, each level is tuned by itself; `write` then updates the files of the
    levels that reach their targets, and come nearer to them than they were. Changes to
    files that are not TOML are listed in a sheet.
    """
    loaded = prepare(scenario, options)
    grid = Grid(vary, loaded)
    common = [read_target(text, loaded) for text in listed(target)]
    if not (common or targets) and loaded.source:
        targets = loaded.source.targets
    if not (common or targets):
        raise InputError('tune needs --target, like --target "moves=55..65", or --targets FILE.csv')
    if write and (not targets or grid.start.changes_rules or options.get("overrides")):
        raise InputError(
            "--write needs --targets, and the levels' own rules: no --variant or --set"
        )
    named_metrics(loaded, options.get("metrics"))
    read_precisions(listed(options.get("precision")), loaded)
    out_folder(loaded, options, "tune")

    with open_pool(options, loaded) as pool:
        aims = [(loaded, common)]
        if targets:
            by_level = read_targets(Path(targets), loaded, pool.watcher.say)
            aims = [(level_alone(loaded, level), own + common) for level, own in by_level.items()]
        aimed_at = {level for own, _ in aims for level in own.names("level")}
        check_level_files(loaded, aimed_at if write else ())
        grid.refuse_idle(load(loaded, levels=sorted(aimed_at), players=False), pool.watcher.say)
        winners = tuning.find_winners(grid, aims, pool)
        block = None if targets else tuning.variant_block(grid.layer(winners[0].values))

        def study(run: Run) -> Json:
            add_table(run, "tune", tuning.candidates_table(grid, winners))
            outcomes = list(tuning.outcomes(run, winners, pool))
            return {"kind": "tune", "outcomes": outcomes, "block": block}

        aimed = [aim.metric.name for _, own in aims for aim in own]
        options = {**options, "metrics": [*aimed, *listed(options.get("metrics"))]}
        confirming = tuning.confirmation(loaded, grid, aims, winners)
        run = produce_run(confirming, pool, options, study=study, command="tune").run

    outcomes = (run.manifest["study"] or {})["outcomes"]
    values = {level: winner.values for winner in winners for level in winner.levels}
    kept = {row["level"] for row in outcomes if row["own_is_nearer"] or not row["reached"]}
    changed = tuning.changed_levels(run.scenario) - kept if write else set()
    new = {
        name: tuning.outright(values[name], run.scenario, name)
        for name in values
        if name in changed
    }
    confirmed = {
        name: [
            s
            for s in run.scenario.by_level[fold_name(name)]
            if s.variant == tuning.TUNED and s.rests_on == (s,)
        ]
        for name in level_files(loaded, new)
    }
    written = rewrite_levels(
        loaded, {name: (new.pop(name), confirmed[name]) for name in confirmed}, run, pool
    )
    sheet = _list_changes(run, new, values) if write else None
    return Tuning(run, values, outcomes, block, written, sheet)


def _list_changes(run: Run, new: Mapping[str, Json], tuned: Iterable[str]) -> Path | None:
    """The rows of levels that were tuned earlier stay, since they may not be entered yet."""
    with locked(run.path):
        keepsakes, table = Keepsakes(run.path), tuning.changes_table(new, run.scenario)
        for path in keepsakes.unedited(CHANGES):
            earlier = read_table(path, table.schema, None).fill_null("")
            table = pl.concat([earlier.filter(~pl.col("level").is_in(list(tuned))), table])
        names = keepsakes.replace(
            CHANGES, {CHANGES: b"".join(table_text(table))} if len(table) else {}
        )
        keepsakes.save()
    return run.path / names[CHANGES] if new else None

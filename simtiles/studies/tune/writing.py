"""Writing tuned values: into level files, into a sheet of changes, or as TOML to paste."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit

from simtiles.core.batch import Json
from simtiles.edits.level_files import rewrite_levels
from simtiles.play.pool import Pool
from simtiles.scenario.layers import Layer, rule_of
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.values import write_value
from simtiles.stats.comparison import variant_pairs
from simtiles.store.keepsakes import Keepsakes
from simtiles.store.layout import CHANGES
from simtiles.store.run import Run
from simtiles.store.tables import read_table, table_text
from simtiles.studies.tune.result import TunedOutcome
from simtiles.studies.tune.winners import TUNED


def variant_block(layer: Layer) -> str:
    lines = [f"{key} = {write_value(value)}" for key, value in layer.rules.items()]
    lines += [f"add.{key} = {write_value(amount)}" for key, amount in layer.add.items()]
    for bot, settings in layer.bots.items():
        name = tomlkit.key(bot).as_string()
        lines += [f"bots.{name}.{key} = {write_value(value)}" for key, value in settings.items()]
    return "\n".join([f"[variants.{TUNED}]", *lines])


def improved_levels(run: Run, outcomes: Sequence[TunedOutcome]) -> list[str]:
    """Those that reach their targets, and come nearer than they were."""
    kept = {each["level"] for each in outcomes if each["own_is_nearer"] or not each["reached"]}
    changed = (s.level for base, s in variant_pairs(run.scenario) if not base.plays_as(s))
    return [level for level in dict.fromkeys(changed) if level not in kept]


def write_levels(
    scenario: Scenario, run: Run, outcomes: Sequence[TunedOutcome], pool: Pool
) -> tuple[list[Path], Path | None]:
    """Gives the files that were rewritten, and any sheet that lists the changes to the others."""
    values = {outcome["level"]: outcome["values"] for outcome in outcomes}
    tuned: dict[str, list[Setup]] = defaultdict(list)
    for setup in (setup for setup in run.scenario.setups if setup.variant == TUNED):
        tuned[setup.level].append(setup)
    changed = improved_levels(run, outcomes)
    new = {level: _outright(values[level], tuned[level][0]) for level in values if level in changed}
    done = rewrite_levels(scenario, {level: (new[level], tuned[level]) for level in new}, run, pool)
    return done.files, _list_changes(run, {level: new[level] for level in done.left}, values)


def _outright(values: Mapping[str, Any], tuned: Setup) -> dict[str, Any]:
    """The values, with any that was added to the level's own as the sum that it came to."""
    sums = {
        key: tuned.rules.value_of(rule_of(key).split(".")) for key in values if rule_of(key) != key
    }
    return {rule_of(key): sums.get(key, value) for key, value in values.items()}


def _list_changes(run: Run, new: Mapping[str, Json], tuned: Iterable[str]) -> Path | None:
    """The rows of levels that were tuned earlier stay, since they may not be entered yet."""
    keepsakes, table = Keepsakes(run.path), _changes_table(new, run.scenario)
    for path in keepsakes.unedited(CHANGES):
        earlier = read_table(path, None, table.schema).fill_null("")
        table = pl.concat([earlier.filter(~pl.col("level").is_in(list(tuned))), table])
    names = keepsakes.replace(CHANGES, {CHANGES: b"".join(table_text(table))} if len(table) else {})
    keepsakes.save()
    return run.path / names[CHANGES] if new else None


def _changes_table(values: Mapping[str, Mapping[str, Any]], confirmed: Scenario) -> pl.DataFrame:
    """What to change by hand, given each level's new values."""
    own = {setup.level: setup.rules for setup in confirmed.setups if setup.variant != TUNED}
    rows = [
        (level, key, *(_as_text(each) for each in (own[level].value_of(key.split(".")), new)))
        for level, changed in values.items()
        for key, new in changed.items()
    ]
    return pl.DataFrame(rows, dict.fromkeys(("level", "rule", "old", "new"), str), orient="row")


def _as_text(value: Any) -> str:
    return "" if value is None else write_value(value)

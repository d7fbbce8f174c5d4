"""Tuning: search, then confirm the winner on games that played no part in choosing it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import nan
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit

from simtiles.balance.compare import variant_pairs
from simtiles.balance.grid import Grid, Point
from simtiles.balance.outcomes import Rival, judge_target
from simtiles.balance.search import Reading, Search
from simtiles.balance.targets import Target, loss
from simtiles.core.batch import Json
from simtiles.play.pool import Pool
from simtiles.scenario.layers import Layer, rule_of
from simtiles.scenario.load import with_variants
from simtiles.scenario.model import BASE, KEYS, Scenario
from simtiles.scenario.source import source_of
from simtiles.scenario.values import write_value
from simtiles.stats.estimate import estimate
from simtiles.store.files import write_file
from simtiles.store.run import Run

TUNED = "tuned"


@dataclass(frozen=True)
class Winner:
    levels: list[str]
    targets: Sequence[Target]
    point: Point
    values: dict[str, Any]
    search: Search


def find_winner(
    scenario: Scenario, grid: Grid, targets: Sequence[Target], levels: list[str], pool: Pool
) -> Winner:
    search = Search(scenario, grid, targets, levels, pool)
    point = search.best()
    return Winner(levels, targets, point, grid.values(point), search)


def confirmation(scenario: Scenario, grid: Grid, winners: Sequence[Winner]) -> Scenario:
    """Base and the winners, on another seed."""
    bots = [bot for winner in winners for target in winner.targets for bot in target.bots]
    parts = [
        with_variants(
            scenario,
            {BASE: Layer(""), TUNED: grid.layer(winner.values)},
            level=winner.levels,
            bot=bots,
        )
        for winner in winners
    ]
    setups = tuple(setup for part in parts for setup in part.setups)
    seed = (scenario.seed + 1_000_003) % 2**63
    return replace(scenario, setups=setups, seed=seed, source=None, players=parts[0].players)


def outcomes(run: Run, grid: Grid, winner: Winner) -> list[Json]:
    """What each of a winner's targets came to in the confirming run."""
    search, by_key, rows = winner.search, run.scenario.by_key, []
    others = [point for point in search.possible() if point != winner.point]
    misses: dict[str, list[tuple[Target, float]]] = {BASE: [], TUNED: []}
    for searched in search.readings[winner.point]:
        target, level, bot = searched.target, searched.setup.level, searched.setup.bot
        tuned, base = by_key[level, TUNED, bot], by_key[level, BASE, bot]
        fresh = Reading.of(target, tuned, run.sample(tuned))
        own = estimate(target.metric, run.sample(base)).mean if target.covers(base) else nan
        rivals = [
            Rival(grid.values(point), reading)
            for point in others
            for reading in search.readings[point]
            if (reading.target, reading.setup.level, reading.setup.bot) == (target, level, bot)
        ]
        verdict, found = judge_target(fresh, searched, rivals, run.scenario.games), fresh.found
        misses[BASE].append((target, target.miss(own)))
        misses[TUNED].append((target, target.miss(found.mean)))
        rows.append(
            {"level": level, "bot": bot, "values": winner.values}
            | {"metric": target.metric.name, "target": target.wanted}
            | {"least": target.least, "most": target.most, **asdict(verdict)}
            | {"reached": verdict.status in ("reached", "nearest")}
            | {"mean": found.mean, "low": found.low, "high": found.high, "own": own}
        )
    return [row | {"own_is_nearer": loss(misses[BASE]) < loss(misses[TUNED])} for row in rows]


def candidates_table(grid: Grid, winners: Sequence[Winner]) -> pl.DataFrame:
    rows = [
        (setup.level, grid.name(point), setup.bot, target.metric.name, e.mean, e.low, e.high, e.n)
        for winner in winners
        for point, readings in sorted(winner.search.readings.items())
        for target, setup, e in ((r.target, r.setup, r.found) for r in readings)
    ]
    numbers = {"mean": float, "low": float, "high": float, "n": int}
    schema = dict.fromkeys((*KEYS, "metric"), str) | numbers
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def variant_block(layer: Layer) -> str:
    lines = [f"{key} = {write_value(value)}" for key, value in layer.rules.items()]
    lines += [f"add.{key} = {write_value(amount)}" for key, amount in layer.add.items()]
    for bot, settings in layer.bots.items():
        name = tomlkit.key(bot).as_string()
        lines += [f"bots.{name}.{key} = {write_value(value)}" for key, value in settings.items()]
    return "\n".join([f"[variants.{TUNED}]", *lines])


def changed_levels(confirmed: Scenario) -> set[str]:
    return {setup.level for base, setup in variant_pairs(confirmed) if not base.plays_as(setup)}


def outright(values: Mapping[str, Any], confirmed: Scenario, level: str) -> dict[str, Any]:
    """The values, with any that was added to the level's own as the sum that it came to."""
    tuned = next(s for s in confirmed.setups if (s.level, s.variant) == (level, TUNED))
    return {
        rule_of(key): value
        if rule_of(key) == key
        else tuned.rules.value_of(rule_of(key).split("."))
        for key, value in values.items()
    }


def level_files(scenario: Scenario) -> dict[str, Path]:
    """Those that can be rewritten."""
    levels = source_of(scenario).levels
    return {name: level.toml for name, level in levels.items() if level.toml}


def changes_table(values: Mapping[str, Mapping[str, Any]], confirmed: Scenario) -> pl.DataFrame:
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


def write_level(path: Path, values: Mapping[str, Any]) -> None:
    """Change these values, and leave comments, key case, line endings and any BOM as they are."""
    before = path.read_bytes().decode()
    mark = "\ufeff" * before.startswith("\ufeff")
    document = tomlkit.parse(before.removeprefix(mark).replace("\r\n", "\n"))
    for dotted, value in values.items():
        table: Any = document
        *parents, last = dotted.split(".")
        for key in parents:
            table = table.setdefault(_spelled(key, table), tomlkit.inline_table())
        table[_spelled(last, table)] = value
    after = mark + document.as_string()
    write_file(path.resolve(), after.replace("\n", "\r\n") if "\r\n" in before else after)


def _spelled(key: str, table: Mapping[str, Any]) -> str:
    return next((name for name in table if name.strip().lower() == key), key)

"""Tuning: search, then confirm the winner on games that played no part in choosing it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import nan
from typing import Any

import polars as pl
import tomlkit

from simtiles.balance.compare import variant_pairs
from simtiles.balance.evaluator import Evaluator
from simtiles.balance.grid import Grid, Point
from simtiles.balance.outcomes import MET, Claim, Reading, Verdict, confirm
from simtiles.balance.search import Search, columns_for
from simtiles.balance.targets import Target, loss
from simtiles.core.batch import Json
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.scenario.layers import Layer, rule_of
from simtiles.scenario.load import with_variants
from simtiles.scenario.model import BASE, KEYS, Scenario
from simtiles.scenario.values import write_value
from simtiles.stats.estimate import estimate
from simtiles.store.run import Run

TUNED = "tuned"


# A scenario or one level of it, and what it should come to.
Aim = tuple[Scenario, Sequence[Target]]
_MANY_SEARCHES, _CONFIRMED_AT_ONCE = 8, 32


@dataclass(frozen=True)
class Winner:
    levels: list[str]
    point: Point
    values: dict[str, Any]
    readings: dict[Point, list[Reading]]  # the latest for each point tried
    claims: list[Claim]


def _find_winner(grid: Grid, aim: Aim, pool: Pool) -> Winner:
    search = Search(aim[0], grid, aim[1], pool)
    point = search.best()
    levels = aim[0].names("level")
    return Winner(levels, point, grid.values(point), search.readings, search.claims(point))


@dataclass(frozen=True, eq=False)
class _WholeSearch(Job):
    grid: Grid
    aim: Aim

    def __str__(self) -> str:
        return f"the search for level {self.aim[0].setups[0].level}"

    def do(self, seconds: float) -> Winner:
        with Pool(workers=1) as pool:
            return _find_winner(self.grid, self.aim, pool)

    def stall_notice(self, seconds: float) -> tuple[str, str]:
        return f"Still at {self} after {seconds:.0f} s.", "search"


def find_winners(grid: Grid, aims: Sequence[Aim], pool: Pool) -> list[Winner]:
    """Many searches are shared out whole; of a few, their games are."""
    setups = [setup for scenario, _ in aims for setup in scenario.setups]
    if len(aims) < _MANY_SEARCHES or any(setup.is_users for setup in setups):
        return [_find_winner(grid, aim, pool) for aim in aims]
    games = aims[0][0].games
    pool.expect(len(aims), games * len(setups))
    pool.compile(setups)
    pool.watcher.stage(f"Tuning {len(aims):,} levels", games * len(aims))
    jobs, winners = [_WholeSearch(grid, aim) for aim in aims], {}
    for job, winner in pool.each(jobs):
        winners[job] = winner
        pool.watcher.played(games)
    return [winners[job] for job in jobs]


def fresh_seed(seed: int) -> int:
    """For games that a search has not seen."""
    return (seed + 1_000_003) % 2**63


def confirmation(
    scenario: Scenario, grid: Grid, aims: Sequence[Aim], winners: Sequence[Winner]
) -> Scenario:
    """Base and the winners, on another seed."""
    bots = list({bot: None for _, targets in aims for target in targets for bot in target.bots})
    parts = [
        with_variants(own, {BASE: Layer(""), TUNED: grid.layer(winner.values)}, bot=bots)
        for (own, _), winner in zip(aims, winners, strict=True)
    ]
    setups = tuple(setup for part in parts for setup in part.setups)
    return replace(
        scenario,
        setups=setups,
        seed=fresh_seed(scenario.seed),
        source=None,
        players=parts[0].players,
    )


def outcomes(run: Run, winners: Sequence[Winner], pool: Pool) -> Iterator[Json]:
    """What each winner's targets come to, on the confirming run's games and any more they need."""
    scenario = run.scenario
    columns = columns_for([c.target for winner in winners for c in winner.claims], scenario)
    for start in range(0, len(winners), _CONFIRMED_AT_ONCE):
        fresh, claims = Evaluator(scenario, pool, columns), {}
        for number, winner in enumerate(winners[start : start + _CONFIRMED_AT_ONCE], start):
            tuned = (scenario.by_key[c.setup.level, TUNED, c.setup.bot] for c in winner.claims)
            claims[number] = [
                replace(c, setup=s) for c, s in zip(winner.claims, tuned, strict=True)
            ]
        for setup in {s for own in claims.values() for claim in own for s in claim.setup.rests_on}:
            fresh.add(setup, run.sample(setup))
        for number, judged in confirm(claims, fresh, scenario.games).items():
            yield from _rows(run, winners[number], judged)


def _rows(run: Run, winner: Winner, judged: Sequence[tuple[Reading, Verdict]]) -> list[Json]:
    rows = []
    misses: dict[str, list[tuple[Target, float]]] = {BASE: [], TUNED: []}
    for reading, verdict in judged:
        target, found, (level, _, bot) = reading.target, reading.found, reading.setup.key
        base = run.scenario.by_key[level, BASE, bot]
        own = estimate(target.metric, run.sample(base)).mean if target.covers(base) else nan
        misses[BASE].append((target, target.miss(own)))
        misses[TUNED].append((target, target.miss(found.mean)))
        rows.append(
            {"level": level, "bot": bot, "values": winner.values}
            | {"metric": target.metric.name, "target": target.wanted}
            | {"least": target.least, "most": target.most, **asdict(verdict)}
            | {"reached": verdict.status in MET, "games": reading.games}
            | {"mean": found.mean, "low": found.low, "high": found.high, "own": own}
        )
    # The very same rules may look nearer by luck, since base has played fewer games.
    is_same = all(
        reading.setup.plays_as(run.scenario.by_key[reading.setup.level, BASE, reading.setup.bot])
        for reading, _ in judged
    )
    is_nearer = not is_same and loss(misses[BASE]) < loss(misses[TUNED])
    return [row | {"own_is_nearer": is_nearer} for row in rows]


def candidates_table(grid: Grid, winners: Sequence[Winner]) -> pl.DataFrame:
    rows = [
        (setup.level, grid.name(point), setup.bot, target.metric.name, e.mean, e.low, e.high, e.n)
        for winner in winners
        for point, readings in sorted(winner.readings.items())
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
    tuned = confirmed.by_key[level, TUNED, confirmed.setups[0].bot]
    return {
        rule_of(key): value
        if rule_of(key) == key
        else tuned.rules.value_of(rule_of(key).split("."))
        for key, value in values.items()
    }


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

"""Variants against base, or one run against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, isfinite, isnan
from typing import Any

import polars as pl

from simtiles.core.errors import InputError
from simtiles.core.game import Declaration
from simtiles.play.pool import Pool
from simtiles.scenario.metrics import Metric, applies, headline
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.schema import BASE
from simtiles.stats.analysis import analyze
from simtiles.stats.bounds import Bounds
from simtiles.stats.difference import Difference, differences
from simtiles.stats.intervals import Estimate, corrected
from simtiles.stats.summary import setup_metrics
from simtiles.store.run import Run
from simtiles.store.stored_games import StoredGames
from simtiles.store.tables import table_of

TOLERANCE = 0.01
VERDICTS = ("higher", "lower", "unclear", "same")


@dataclass(frozen=True)
class Comparison:
    game: Declaration
    table: pl.DataFrame  # the largest clear changes first
    paired: bool
    tolerance: float
    notes: tuple[str, ...] = ()
    leading: frozenset[str] = frozenset()  # the headline metrics, and those that were asked for


def slack(base: Estimate, tolerance: float) -> Bounds:
    """The changes that are too small to matter."""
    most = tolerance * abs(base.mean) if isfinite(base.mean) else 0
    return Bounds(-most, most)


def verdict(found: Difference, tolerance: float) -> str:
    """Size decides: a sure change that is smaller than the tolerance is not `higher`."""
    small, interval = slack(found.base, tolerance), found.interval()
    if small.standing(*interval) == "inside":
        return "same"
    if Bounds(0, 0).standing(*interval) == "outside" and abs(found.diff) > small.most:
        return "higher" if found.diff > 0 else "lower"
    return "unclear"


def variant_pairs(scenario: Scenario) -> list[tuple[Setup, Setup]]:
    varied = (setup for setup in scenario.measured if setup.variant != BASE)
    return [(base, setup) for setup in varied if (base := scenario.base_of(setup))]


def compare_variants(
    run: Run, pool: Pool, extra: Sequence[Metric], only: bool, tolerance: float
) -> Comparison:
    pairs = [run.paired(base, setup) for base, setup in variant_pairs(run.scenario)]
    return variants_compared(
        run, _compare(pool, pairs, True, extra, only, tolerance), extra, tolerance
    )


def variants_compared(
    run: Run, table: pl.DataFrame, extra: Sequence[Metric], tolerance: float
) -> Comparison:
    return Comparison(
        run.scenario.game, table, True, tolerance, _caveats(run), _leading(run, extra)
    )


def shared_setups(one: Scenario, other: Scenario) -> list[tuple[Setup, Setup]]:
    if one.game_name != other.game_name:
        raise InputError(f"cannot compare {one.game_name} with {other.game_name}; use one game")
    pairs = [(one.by_key[setup.key], setup) for setup in other.measured if setup.key in one.by_key]
    if not pairs:
        raise InputError(
            f"{one.where} and {other.where} share no level, variant and bot; give them equal names"
        )
    return pairs


def compare_runs(
    a: Run, b: Run, pool: Pool, extra: Sequence[Metric], only: bool, tolerance: float
) -> Comparison:
    pairs = shared_setups(a.scenario, b.scenario)
    paired, notes = a.scenario.seed == b.scenario.seed, []
    counts = [(a.games_of(base), b.games_of(setup)) for base, setup in pairs]
    if not paired:
        notes.append(f"The seeds differ ({a.scenario.seed} and {b.scenario.seed}).")
    elif any(one != other for one, other in counts):
        counts = [(min(both), min(both)) for both in counts]
        first = f"{counts[0][0]:,} games" if len(set(counts)) == 1 else "games"
        notes.append(f"Only the first {first}, which both runs have, are compared.")
    for name, run, other in (("A", a, b), ("B", b, a)):
        alone = (setup for setup in run.scenario.measured if setup.key not in other.scenario.by_key)
        notes += [f"Only in {name}: {setup}." for setup in alone]
    if a.manifest["versions"]["rules"] != b.manifest["versions"]["rules"]:
        notes.append("The runs were played under different versions of the game's rules.")
    stored = [
        (a.stored(base, ours), b.stored(setup, theirs))
        for (base, setup), (ours, theirs) in zip(pairs, counts, strict=True)
    ]
    table = _compare(pool, stored, paired, extra, only, tolerance)
    return Comparison(
        b.scenario.game, table, paired, tolerance, (*notes, *_caveats(a, b)), _leading(b, extra)
    )


def _leading(run: Run, extra: Sequence[Metric]) -> frozenset[str]:
    return frozenset(metric.name for metric in (*headline(run.scenario.setups), *extra))


def _caveats(*runs: Run) -> tuple[str, ...]:
    notes = [f"Skipped: {why}" for run in runs for why in run.scenario.skipped.values()]
    if any(run.summary["bound"].is_not_null().any() for run in runs):
        notes.append("Some games were capped: their moves and totals count only as far as the cap.")
    return tuple(dict.fromkeys(notes))


def _compare(
    pool: Pool,
    pairs: list[tuple[StoredGames, StoredGames]],
    paired: bool,
    extra: Sequence[Metric],
    only: bool,
    tolerance: float,
) -> pl.DataFrame:
    count = sum(len(_shared_metrics(a.setup, b.setup, extra, only)) for a, b in pairs)
    rows_of = partial(_rows, paired, extra, only, tolerance, corrected(count))
    rows = [row for own in analyze(pool, [(rows_of, pair) for pair in pairs]) for row in own]
    return table_of("compare", sorted(rows, key=_rank))


def _shared_metrics(base: Setup, setup: Setup, extra: Sequence[Metric], only: bool) -> list[Metric]:
    offered = {metric.name for metric in setup_metrics(base, extra)}
    metrics = [m for m in extra if applies(m, setup)] if only else setup_metrics(setup, extra)
    return [metric for metric in metrics if metric.name in offered]


def _rows(
    paired: bool,
    extra: Sequence[Metric],
    only: bool,
    tolerance: float,
    confidence: float,
    base: StoredGames,
    other: StoredGames,
) -> list[tuple[Any, ...]]:
    metrics, rows = _shared_metrics(base.setup, other.setup, extra, only), []
    changes = differences(metrics, base.sample(), other.sample(), paired, confidence)
    for metric, found in zip(metrics, changes, strict=True):
        numbers = (found.base.mean, found.value.mean, found.diff, *found.interval())
        word = verdict(found, tolerance)
        rows.append((*other.setup.key, metric.name, *numbers, word, found.relative))
    return rows


def _rank(row: tuple[Any, ...]) -> tuple[int, float]:
    """Clear changes first, and the largest of them first."""
    *_, word, relative = row
    return max(VERDICTS.index(word), 1), -inf if isnan(relative) else -abs(relative)

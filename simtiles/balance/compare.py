"""Variants against base, or one run against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isfinite, isnan

import polars as pl

from simtiles.core.errors import InputError
from simtiles.core.game import Game
from simtiles.scenario.metrics import Metric, applies, headline
from simtiles.scenario.model import BASE, Scenario, Setup
from simtiles.stats.bounds import Bounds
from simtiles.stats.difference import Difference, difference
from simtiles.stats.intervals import CONFIDENCE, Estimate
from simtiles.stats.tables import setup_metrics, table_of
from simtiles.store.run import Run

TOLERANCE = 0.01
VERDICTS = ("higher", "lower", "unclear", "same")


@dataclass(frozen=True)
class Comparison:
    game: Game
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


def corrected(comparisons: int) -> float:
    """Bonferroni: the confidence at which all the intervals together hold 95% of the time."""
    return 1 - (1 - CONFIDENCE) / max(comparisons, 1)


def variant_pairs(scenario: Scenario) -> list[tuple[Setup, Setup]]:
    varied = (setup for setup in scenario.measured if setup.variant != BASE)
    return [(base, setup) for setup in varied if (base := scenario.base_of(setup))]


def compare_variants(
    run: Run, extra: Sequence[Metric] = (), only: bool = False, tolerance: float = TOLERANCE
) -> Comparison:
    table = _compare(run, run, variant_pairs(run.scenario), None, True, extra, only, tolerance)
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
    a: Run, b: Run, extra: Sequence[Metric] = (), only: bool = False, tolerance: float = TOLERANCE
) -> Comparison:
    pairs = shared_setups(a.scenario, b.scenario)
    paired, games, notes = a.scenario.seed == b.scenario.seed, None, []
    if not paired:
        notes.append(f"The seeds differ ({a.scenario.seed} and {b.scenario.seed}).")
    elif a.scenario.games != b.scenario.games:
        games = min(a.scenario.games, b.scenario.games)
        notes.append(f"Only the first {games:,} games, which both runs have, are compared.")
    for name, run, other in (("A", a, b), ("B", b, a)):
        alone = (setup for setup in run.scenario.measured if setup.key not in other.scenario.by_key)
        notes += [f"Only in {name}: {setup}." for setup in alone]
    if a.manifest["versions"]["rules"] != b.manifest["versions"]["rules"]:
        notes.append("The runs were played under different versions of the game's rules.")
    table = _compare(a, b, pairs, games, paired, extra, only, tolerance)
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
    a: Run,
    b: Run,
    pairs: list[tuple[Setup, Setup]],
    games: int | None,
    paired: bool,
    extra: Sequence[Metric],
    only: bool,
    tolerance: float,
) -> pl.DataFrame:
    wanted = []
    for base, setup in pairs:
        offered = set(setup_metrics(base, extra))
        metrics = [m for m in extra if applies(m, setup)] if only else setup_metrics(setup, extra)
        wanted += [(base, setup, metric) for metric in metrics if metric in offered]
    ranked = []
    for base, setup, metric in wanted:
        samples = a.sample(base, games), b.sample(setup, games)
        found = difference(metric, *samples, paired, corrected(len(wanted)))
        word = verdict(found, tolerance)
        numbers = (found.base.mean, found.value.mean, found.diff, *found.interval())
        size = inf if isnan(found.relative) else abs(found.relative)
        rank = (max(VERDICTS.index(word), 1), -size)
        ranked.append((rank, (*setup.key, metric.name, *numbers, word, found.relative)))
    return table_of("compare", (row for _, row in sorted(ranked, key=lambda item: item[0])))

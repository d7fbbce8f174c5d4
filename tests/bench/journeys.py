"""Journeys' intervals and cost: `python -m tests.bench.journeys [PART...]`. Exits 1 on a miss."""

import resource
import sys
import time

import numpy as np

from tests.bench import baseline
from tests.bench.sides import report
from tests.journeys.synthetic import QUIT, coverage, journeys_over


def intervals():
    """On synthetic levels with win rates from 20% to 90%, against the exact share who finish."""
    for levels, games, seeds in ((8, 200, 400), (8, 20_000, 400), (60, 200, 400)):
        share = coverage(np.linspace(0.9, 0.2, levels), games, range(seeds), 50_000, draws=200)
        name = f"{levels} levels of {games:,} games, {seeds} seeds"
        yield report(name, f"{share:.1%} covered", "92-98%", 0.92 <= share <= 0.98)


def cost():
    unit, rates, costs = baseline.moves_per_second(), np.linspace(0.9, 0.15, 100), []
    for players in (100_000, 1_000_000):
        began = time.process_time()
        journeys_over(
            rates, 2000, 1, players=players, days=30, quit={"after_loss": QUIT["after_win"]}
        )
        costs.append(time.process_time() - began)
    figures = f"{costs[1]:.0f} s, or {costs[1] * unit / 1e6:.1f} million baseline moves"
    yield report("a million players, 100 levels, 30 days", figures, 20, costs[1] * unit <= 20e6)
    yield report(
        "  against a tenth of them", f"{costs[1] / costs[0]:.1f}x", 10, costs[1] <= 10 * costs[0]
    )
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    yield report("  memory", f"{megabytes:.0f} MB", 2000, megabytes <= 2000)


if __name__ == "__main__":
    parts = {"intervals": intervals, "cost": cost}
    results = [met for name in sys.argv[1:] or parts for met in parts[name]()]
    sys.exit(int(not all(results)))

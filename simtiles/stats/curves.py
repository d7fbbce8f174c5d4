"""A setup's curves: survival, hazard, wins by move limit, score percentiles and the gauge."""

from collections.abc import Iterator, Mapping
from math import inf

import numpy as np

from simtiles.core.batch import CAPPED, WON, Array
from simtiles.core.bins import bin_middles, bin_starts
from simtiles.core.diagnosis import saw_limit
from simtiles.core.measures import Gauge
from simtiles.scenario.model import Setup
from simtiles.stats.estimate import Sample, sort
from simtiles.stats.intervals import PERCENTS, of_percentiles, wilson, z_value
from simtiles.stats.survival import Survival

Curve = tuple[str, Array, Array, Array, Array]  # name, x, y, low, high
FAN = (10, 25, 50, 75, 90)
_EVERY_MOVE = 1000


def curves_of(
    setup: Setup, sample: Sample, histograms: Mapping[str, Array], max_moves: int
) -> Iterator[Curve]:
    moves, n = sample["moves"], len(sample["moves"])
    survival = Survival.of(moves, sample["end"] == CAPPED)
    x = _moves_up_to(len(survival.ended) - 1)
    low, high = survival.band()
    yield "survival", x, survival.curve[x], low[x], high[x]
    yield "hazard", x, survival.hazard[x], *wilson(survival.hazard[x], survival.at_risk[x])

    if setup.can_win and setup.game.has_moves and not saw_limit(histograms):
        limit = min(setup.game.move_limit(setup.rules), max_moves) or max(int(x[-1]), 1)
        x = _moves_up_to(limit)[1:]
        needed = sample[setup.game.needed_limit(setup.rules)]
        share = np.bincount(needed[sample["end"] == WON], minlength=limit + 1).cumsum()[x] / n
        yield "win_by_moves", x, share, *wilson(share, n)

    y, low, high = of_percentiles(sort(sample["score"]))
    yield "score_percentile", PERCENTS, y, low, high

    if gauge := setup.game.gauge(setup.rules):
        yield from (_levels if gauge.levels else _fan)(gauge, histograms["gauge"], n)


def _moves_up_to(last: int) -> Array:
    if last <= _EVERY_MOVE:
        return np.arange(last + 1)
    spaced = np.linspace(0, last, _EVERY_MOVE + 1).round().astype(np.int64)
    return np.union1d(np.arange(_EVERY_MOVE + 1), spaced)


def _levels(gauge: Gauge, gauges: Array, n: int) -> Iterator[Curve]:
    """The share of all games at each level; games that ended earlier are at none."""
    starts = bin_starts()
    rows, bins = np.divmod(gauges[0], len(starts))
    counts = np.zeros((gauge.levels + 1, rows.max() + 1))
    counts[bins, rows] = gauges[1]
    for level, share in enumerate(counts / n):
        yield f"{gauge.name}_{level}", starts[: len(share)], share, *wilson(share, n)


def _fan(gauge: Gauge, gauges: Array, _: int) -> Iterator[Curve]:
    """Percentiles among the games that played each move."""
    starts = bin_starts()
    rows, bins = np.divmod(gauges[0], len(starts))
    values = bin_middles()[bins] / gauge.scale
    sizes, running = np.bincount(rows, gauges[1]), gauges[1].cumsum()
    before = sizes.cumsum() - sizes
    shares = np.array(FAN)[:, None] / 100
    middle = sizes * np.array(FAN)[:, None] / 100
    reach = z_value(0.95) * np.sqrt(middle * (1 - shares))
    places = np.array([np.ceil(middle), np.floor(middle - reach), np.ceil(middle + reach) + 1])
    found = values[np.searchsorted(running, before + np.clip(places, 1, sizes))]
    y, low, high = np.where(places < 1, 0, np.where(places > sizes, inf, found))
    for row, percent in enumerate(FAN):
        yield f"{gauge.name}_p{percent}", starts[: len(sizes)], y[row], low[row], high[row]

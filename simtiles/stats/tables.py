"""The tables that every run has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from simtiles.core.batch import CAPPED, Array
from simtiles.scenario.metrics import Metric, applies, named_metrics_of
from simtiles.scenario.model import KEYS, Scenario, Setup
from simtiles.stats.curves import curves_of
from simtiles.stats.estimate import Sample, bound, estimate
from simtiles.stats.levels import Histograms, heat_maps, level_curves, level_figures
from simtiles.stats.players import doubt_under
from simtiles.store.run import SCHEMAS, Run
from simtiles.store.sample import PlayersSample


def table_of(name: str, rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    """Rows as the table of that name. What is undefined becomes null."""
    return pl.DataFrame(list(rows), SCHEMAS[name], orient="row").fill_nan(None)


def setup_metrics(setup: Setup, extra: Iterable[Metric] = ()) -> list[Metric]:
    named = {metric.name: metric for metric in extra if applies(metric, setup)}
    return list((named_metrics_of(setup) | named).values())


def summarize(run: Run, extra: Sequence[Metric]) -> tuple[list[str], dict[str, pl.DataFrame]]:
    """Each setup's digest, and the tables by name. Levels are not yet judged."""
    scenario, digests = run.scenario, []
    rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for setup in scenario.measured:
        if isinstance(sample := run.sample(setup), PlayersSample):
            own = _rows_of_players(scenario, sample)
        else:
            digest, histograms = run.totals(setup)
            digests.append(digest)
            own = _rows_of(scenario, setup, sample, histograms, extra)
        for name, row in own:
            rows[name].append((*setup.key, *row))
    tables = {
        name: table_of(name, rows.pop(name))
        for name in ("summary", "levels", "players")
        if name in rows
    }
    return digests, tables | {name: _unrolled(name, series) for name, series in rows.items()}


def _rows_of(
    scenario: Scenario,
    setup: Setup,
    sample: Sample,
    histograms: Histograms,
    extra: Sequence[Metric],
) -> Iterator[tuple[str, Sequence[Any]]]:
    capped, summary = bool((sample["end"] == CAPPED).any()), {}
    for metric in setup_metrics(setup, extra):
        found = summary[metric.name] = estimate(metric, sample)
        side = bound(metric, setup.game) if capped else None
        yield "summary", (metric.name, found.mean, found.low, found.high, found.sd, found.n, side)
    yield "distributions", ("combo", *histograms["combo"])
    for name in ("max_combo", "moves"):
        yield "distributions", (name, *_counts(sample[name]))
    for curve in curves_of(setup, sample, histograms["gauge"], scenario.max_moves):
        yield "curves", curve
    if scenario.heat:
        yield from (("curves", curve) for curve in level_curves(setup, sample, histograms))
        yield from (("heat", heat) for heat in heat_maps(setup, sample, histograms))
    if scenario.has_pages:
        yield "levels", (*level_figures(setup, sample, histograms, summary), None, None)


def _rows_of_players(
    scenario: Scenario, sample: PlayersSample
) -> Iterator[tuple[str, Sequence[Any]]]:
    summary = {metric.name: estimate(metric, sample) for metric in setup_metrics(sample.setup)}
    for name, found in summary.items():
        yield "summary", (name, found.mean, found.low, found.high, None, found.n, None)
    rate = summary["win_rate"].mean, summary["win_rate"].low, summary["win_rate"].high
    yield "players", (*rate, None, None, doubt_under(sample.model, sample), sample.model.data)
    if scenario.has_pages:
        known = (sample.setup.limit_to_win or None, *rate)
        yield "levels", (*known, *[None] * (len(SCHEMAS["levels"]) - len(KEYS) - len(known)))


def _counts(values: Array) -> tuple[Array, Array]:
    counts = np.bincount(values)
    return np.flatnonzero(counts), counts[counts > 0]


def _unrolled(name: str, series: list[tuple[Any, ...]]) -> pl.DataFrame:
    """From entries of four names and some arrays, a row for each element."""
    entry = np.repeat(np.arange(len(series)), [len(item[4]) for item in series])
    columns = [
        pl.Series(column).gather(entry) if place < 4 else pl.Series(np.concatenate(column))
        for place, column in enumerate(zip(*series, strict=True))
    ]
    return pl.DataFrame(dict(zip(SCHEMAS[name], columns, strict=True)), SCHEMAS[name])

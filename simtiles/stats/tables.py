"""The tables that every run has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from simtiles.core.batch import CAPPED, Array
from simtiles.scenario.metrics import Metric, applies, metrics_of
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.curves import curves_of
from simtiles.stats.estimate import Sample, bound, estimate
from simtiles.stats.levels import Histograms, heat_maps, level_curves, level_figures
from simtiles.store.run import SCHEMAS, Run


def table_of(name: str, rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    """Rows as the table of that name. What is undefined becomes null."""
    return pl.DataFrame(list(rows), SCHEMAS[name], orient="row").fill_nan(None)


def setup_metrics(setup: Setup, extra: Iterable[Metric] = ()) -> list[Metric]:
    named = {metric.name: metric for metric in extra if applies(metric, setup)}
    return list((metrics_of(setup.game, setup.rules) | named).values())


def summarize(run: Run, extra: Sequence[Metric]) -> tuple[list[str], dict[str, pl.DataFrame]]:
    """Each setup's digest, and the tables by name. Levels are not yet judged."""
    scenario, digests = run.scenario, []
    rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for setup in scenario.setups:
        digest, histograms = run.totals(setup)
        digests.append(digest)
        for name, row in _rows_of(scenario, setup, run.sample(setup), histograms, extra):
            rows[name].append((*setup.key, *row))
    tables = {
        name: table_of(name, rows.pop(name)) for name in ("summary", "levels") if name in rows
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

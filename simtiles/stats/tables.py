"""The tables that every run has."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from simtiles.core.batch import CAPPED, Array
from simtiles.scenario.metrics import Metric, applies, metrics_of
from simtiles.scenario.model import Setup
from simtiles.stats.curves import curves_of
from simtiles.stats.estimate import bound, estimate
from simtiles.store.run import SCHEMAS, Run


def table_of(name: str, rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    """Rows as the table of that name. What is undefined becomes null."""
    return pl.DataFrame(list(rows), SCHEMAS[name], orient="row").fill_nan(None)


def setup_metrics(setup: Setup, extra: Iterable[Metric] = ()) -> list[Metric]:
    named = {metric.name: metric for metric in extra if applies(metric, setup)}
    return list((metrics_of(setup.game, setup.rules) | named).values())


def summarize(run: Run, extra: Sequence[Metric]) -> tuple[list[str], dict[str, pl.DataFrame]]:
    """Each setup's digest, and the tables by name."""
    digests, summary = [], []
    distributions: list[tuple[Any, ...]] = []
    curves: list[tuple[Any, ...]] = []
    for setup in run.scenario.setups:
        sample = run.sample(setup)
        digest, histograms = run.totals(setup)
        digests.append(digest)
        capped = bool((sample["end"] == CAPPED).any())
        for metric in setup_metrics(setup, extra):
            found = estimate(metric, sample)
            numbers = (found.mean, found.low, found.high, found.sd, found.n)
            side = bound(metric, setup.game) if capped else None
            summary.append((*setup.key, metric.name, *numbers, side))
        distributions.append((*setup.key, "combo", *histograms["combo"]))
        distributions += [
            (*setup.key, name, *_counts(sample[name])) for name in ("max_combo", "moves")
        ]
        found_curves = curves_of(setup, sample, histograms["gauge"], run.scenario.max_moves)
        curves += [(*setup.key, *curve) for curve in found_curves]
    return digests, {
        "summary": table_of("summary", summary),
        "distributions": _unrolled("distributions", distributions),
        "curves": _unrolled("curves", curves),
    }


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

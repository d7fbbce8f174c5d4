"""The tables that every run has, from its setups' summaries."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from simtiles.core.batch import Array
from simtiles.play.pool import Pool
from simtiles.scenario.model import KEYS, Setup
from simtiles.stats.analysis import analyze
from simtiles.stats.summary import Block, Summarizer, Summary
from simtiles.store.run import Run
from simtiles.store.tables import SCHEMAS, table_of

Summaries = Mapping[Setup, Summary]
BLOCK_TABLES = ("distributions", "curves", "heat")
_PIECE_SETUPS = 250


def summarize(run: Run, summarizer: Summarizer, pool: Pool, known: Summaries) -> Summaries:
    """Each measured setup's summary, in order. Those that are not `known` are made now."""
    lacking = [setup for setup in run.scenario.measured if setup not in known]
    made = analyze(pool, [(summarizer.of_stored, [run.stored(setup)]) for setup in lacking])
    summaries = {**known, **dict(zip(lacking, made, strict=True))}
    return {setup: summaries[setup] for setup in run.scenario.measured}


def summary_table(summaries: Summaries) -> pl.DataFrame:
    owners = np.repeat(np.arange(len(summaries)), [len(s.metrics) for s in summaries.values()])
    names = [name for summary in summaries.values() for name in summary.metrics]
    bounds = [
        summary.bounds.get(name) for summary in summaries.values() for name in summary.metrics
    ]
    *numbers, _ = np.concatenate([summary.figures for summary in summaries.values()]).T
    return _table("summary", list(summaries), owners, [names, *numbers, bounds]).fill_nan(None)


def row_table(name: str, summaries: Summaries) -> pl.DataFrame:
    """A table with a row for each setup that has one. Columns that a row lacks are null."""
    rows = [(*setup.key, *s.rows[name]) for setup, s in summaries.items() if name in s.rows]
    return table_of(name, (row + (None,) * (len(SCHEMAS[name]) - len(row)) for row in rows))


def block_table(name: str, summaries: Summaries) -> Iterator[pl.DataFrame]:
    """In pieces, since it may have millions of rows."""
    having = [setup for setup, summary in summaries.items() if name in summary.blocks]
    for start in range(0, len(having), _PIECE_SETUPS):
        setups = having[start : start + _PIECE_SETUPS]
        blocks: list[Block] = [summaries[setup].blocks[name] for setup in setups]
        owners = np.repeat(np.arange(len(blocks)), [sum(block.counts) for block in blocks])
        names = pl.Series([each for block in blocks for each in block.names])
        series = np.repeat(np.arange(len(names)), [n for block in blocks for n in block.counts])
        numbers = np.hstack([block.numbers for block in blocks])
        yield _table(name, setups, owners, [names.gather(series), *numbers])


def _table(name: str, setups: list[Setup], owners: Array, columns: list[Any]) -> pl.DataFrame:
    """`owners` gives each row's place in `setups`."""
    keys = [pl.Series([getattr(setup, key) for setup in setups]).gather(owners) for key in KEYS]
    types = SCHEMAS[name]
    return pl.DataFrame(dict(zip(types, [*keys, *columns], strict=True))).cast(types)  # type: ignore[arg-type]

"""Measuring a scenario in memory."""

from typing import Unpack

import polars as pl

from simtiles.core.errors import InputError
from simtiles.play.chunk import Chunk
from simtiles.play.in_memory import play_chunks
from simtiles.runner.options import Options, named_metrics, open_pool, prepare
from simtiles.scenario.reader import ScenarioLike
from simtiles.stats.summary import Summarizer
from simtiles.stats.tables import summary_table

_NEED_A_FOLDER = ("out", "precision")


def measure(scenario: ScenarioLike, **options: Unpack[Options]) -> pl.DataFrame:
    """The bots' rows of the summary that `run` would give, with no folder and no report."""
    for key in filter(options.get, _NEED_A_FOLDER):
        raise InputError(f"{key}: measure keeps no games; leave this out, or use run")
    loaded = prepare(scenario, options, players=False)
    summarizer = Summarizer(named_metrics(loaded, options.get("metrics")), loaded.max_moves)
    chunks = [Chunk(s, loaded.seed, loaded.max_moves, 0, loaded.games) for s in loaded.setups]
    with open_pool(options, loaded) as pool:
        summaries = play_chunks(pool, chunks, "Playing", summarizer.of_figures)
    return summary_table(dict(zip(loaded.setups, summaries, strict=True)))

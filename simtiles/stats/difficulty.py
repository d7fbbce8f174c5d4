"""How hard each level of a pack is, and how much of the outcome is skill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import comb, hypot, nan, sqrt
from statistics import median

import polars as pl

from simtiles.play.pool import Pool
from simtiles.scenario.metrics import Metric, parse_metric
from simtiles.scenario.model import KEYS, Setup
from simtiles.stats.analysis import analyze
from simtiles.stats.bounds import Bounds
from simtiles.stats.difference import difference
from simtiles.stats.intervals import Estimate, corrected
from simtiles.stats.tables import Summaries
from simtiles.store.run import Run
from simtiles.store.stored_games import StoredGames
from simtiles.store.tables import table_of

NEVER_WON, CUT_OFF, SPIKE = "never won", "cut off", "spike"


def spikes(attempts: Sequence[Estimate]) -> Iterator[int]:
    """The peaks that surely take twice the median attempts of the four levels around them."""
    for place, own in enumerate(attempts[1:-1], 1):
        around = [*attempts[max(place - 2, 0) : place], *attempts[place + 1 : place + 3]]
        is_peak = own.mean >= max(attempts[place - 1].mean, attempts[place + 1].mean)
        if is_peak and Bounds(2 * median(other.high for other in around)).holds(own):
            yield place


def difficulty_table(run: Run) -> pl.DataFrame:
    def figures(metric: str, *names: str) -> pl.DataFrame:
        columns = dict(zip(("mean", "low", "high"), names, strict=True))
        return run.summary.filter(metric=metric).select(*KEYS, *columns).rename(columns)

    attempts = figures("attempts_per_win", "attempts_per_win", "attempts_low", "attempts_high")
    table = figures("win_rate", "win_rate", "low", "high").hstack(attempts.drop(KEYS))
    peaks = [
        pack["index"][place]
        for pack in attempts.with_row_index().partition_by("variant", "bot")
        for place in spikes([Estimate(*row[-3:]) for row in pack.rows()])
        if not run.manifest["answered"]  # then these levels are not neighbors
    ]
    is_capped = run.summary.filter(metric="win_rate")["bound"].is_not_null()
    unwon = pl.when(is_capped).then(pl.lit(CUT_OFF)).otherwise(pl.lit(NEVER_WON))
    flag = pl.when(pl.col("win_rate") == 0).then(unwon)
    return table.with_columns(flag=flag.when(pl.row_index().is_in(peaks)).then(pl.lit(SPIKE)))


def skill_table(run: Run, summaries: Summaries, pool: Pool) -> pl.DataFrame:
    """The strongest bot's lead over the weakest; `per_sd` sets it against one game's luck."""
    groups: dict[tuple[str, str], list[Setup]] = defaultdict(list)
    for setup in run.scenario.setups:
        groups[setup.level, setup.variant].append(setup)
    work = []
    for group in groups.values():
        metric = parse_metric("win_rate" if group[0].can_win else "score", group[0].game)
        means = {setup: summaries[setup].estimates(metric.name)[0].mean for setup in group}
        weakest, *_, strongest = sorted(group, key=means.__getitem__)
        # These two were picked for being furthest apart, so every pair counts as compared.
        row = partial(_skill_row, metric, corrected(comb(len(group), 2)))
        work.append((row, run.paired(weakest, strongest)))
    return table_of("skill", analyze(pool, work))


def _skill_row(
    metric: Metric, confidence: float, weakest: StoredGames, strongest: StoredGames
) -> tuple[object, ...]:
    lead = difference(metric, weakest.sample(), strongest.sample(), True, confidence)
    luck = hypot(lead.base.sd, lead.value.sd) / sqrt(2)
    numbers = (lead.base.mean, lead.value.mean, lead.diff, *lead.interval())
    per_sd = lead.diff / luck if luck else nan
    return (*strongest.setup.key, weakest.setup.bot, metric.name, *numbers, per_sd)

"""How hard each level of a pack is, and how much of the outcome is skill."""

from collections import defaultdict
from math import comb, hypot, nan, sqrt
from statistics import median

import polars as pl

from simtiles.balance.compare import corrected
from simtiles.scenario.metrics import metrics_of
from simtiles.scenario.model import Setup
from simtiles.stats.bounds import Bounds
from simtiles.stats.difference import difference
from simtiles.stats.estimate import estimate
from simtiles.stats.tables import table_of
from simtiles.store.run import Run

NEVER_WON, SPIKE = "never won", "spike"


def difficulty_table(run: Run) -> pl.DataFrame:
    """A spike is a peak that surely takes twice the median attempts of the four levels round it."""
    game, rows = run.scenario.game, {}
    metrics = metrics_of(game)
    packs: dict[tuple[str, str], list[Setup]] = defaultdict(list)
    for setup in run.scenario.setups:
        if "win_rate" in metrics_of(game, setup.rules):
            packs[setup.variant, setup.bot].append(setup)
    for pack in packs.values():
        wins = [estimate(metrics["win_rate"], run.sample(setup)) for setup in pack]
        tries = [estimate(metrics["attempts_per_win"], run.sample(setup)) for setup in pack]
        for place, (setup, won, own) in enumerate(zip(pack, wins, tries, strict=True)):
            near = [t.high for t in tries[max(place - 2, 0) : place] + tries[place + 1 : place + 3]]
            peak = all(own.mean >= other.mean for other in tries[max(place - 1, 0) : place + 2])
            spike = 0 < place < len(pack) - 1 and peak and Bounds(2 * median(near)).holds(own)
            flag = NEVER_WON if won.mean == 0 else SPIKE if spike else None
            rows[setup] = (
                *setup.key,
                won.mean,
                won.low,
                won.high,
                own.mean,
                own.low,
                own.high,
                flag,
            )
    return table_of("difficulty", (rows[setup] for setup in run.scenario.setups if setup in rows))


def skill_table(run: Run) -> pl.DataFrame:
    """The strongest bot's lead over the weakest; `per_sd` sets it against one game's luck."""
    groups: dict[tuple[str, str], list[Setup]] = defaultdict(list)
    for setup in run.scenario.setups:
        groups[setup.level, setup.variant].append(setup)
    rows = []
    for group in groups.values():
        metrics = metrics_of(run.scenario.game, group[0].rules)
        metric = metrics.get("win_rate", metrics["score"])
        weakest, *_, strongest = sorted(group, key=lambda s: estimate(metric, run.sample(s)).mean)
        # These two were picked for being furthest apart, so every pair counts as compared.
        confidence = corrected(comb(len(group), 2))
        lead = difference(metric, run.sample(weakest), run.sample(strongest), True, confidence)
        luck = hypot(lead.base.sd, lead.value.sd) / sqrt(2)
        numbers = (lead.base.mean, lead.value.mean, lead.diff, *lead.interval())
        rows.append(
            (*strongest.key, weakest.bot, metric.name, *numbers, lead.diff / luck if luck else nan)
        )
    return table_of("skill", rows)

"""A pack as a whole: each variant's win rate over all levels, and the attempts to finish it."""

from collections import defaultdict
from math import hypot, inf, nan

import numpy as np
import polars as pl

from simtiles.core.batch import Array
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.schema import BASE
from simtiles.stats.intervals import CONFIDENCE, UNDEFINED, Estimate, unseen
from simtiles.stats.means import of_changes
from simtiles.stats.tables import Summaries
from simtiles.store.tables import table_of


def episode_table(scenario: Scenario, summaries: Summaries, games: int) -> pl.DataFrame:
    """Over the levels that can be won under every variant, and the `games` that all of them have.

    Games of one number share their tiles on every level, so each number is one observation.
    """
    variants = scenario.names("variant")
    packs: dict[tuple[str, str], list[Setup]] = defaultdict(list)
    for setup in scenario.setups:
        if all((setup.level, variant) in scenario.winnable for variant in variants):
            packs[setup.variant, setup.bot].append(setup)

    def shares_won(setups: list[Setup]) -> Array:
        wins = np.zeros(games, np.float32)
        for setup in setups:
            wins += np.unpackbits(summaries[setup].wins, count=games)
        return wins / np.float64(len(setups))

    def figures(setups: list[Setup], metric: str) -> list[Estimate]:
        return [summaries[setup].estimates(metric)[0] for setup in setups]

    rows = []
    for (variant, bot), setups in packs.items() if scenario.winnable else ():
        won, base = shares_won(setups), packs.get((BASE, bot))
        change, moved = UNDEFINED, np.zeros(0)
        if base and variant != BASE:
            change = _mean(won - shares_won(base), -1, len(setups))
            before, after = ([e.mean for e in figures(s, "win_rate")] for s in (base, setups))
            moved = np.subtract(after, before)
            if not moved.any() and all(map(Setup.plays_as, setups, base)):
                change = Estimate(0, 0, 0)
        found = _mean(won, 0, len(setups)), change, _total(figures(setups, "attempts_per_win"))
        counts = [int((moved > 0).sum()), int((moved < 0).sum())] if len(moved) else [None, None]
        numbers = (number for each in found for number in (each.mean, each.low, each.high))
        rows.append((variant, bot, len(setups), *numbers, *counts))
    return table_of("episode", rows)


def _mean(values: Array, least: float, levels: int) -> Estimate:
    """Student's, but never surer than if one level had an outcome that no game showed."""
    found, rare = of_changes(values), unseen(len(values), CONFIDENCE) / levels
    reach = max(found.half_width, rare)
    return Estimate(found.mean, max(found.mean - reach, least), min(found.mean + reach, 1))


def _total(each: list[Estimate]) -> Estimate:
    """A level that was never won gives only its lower bound."""
    known = [e for e in each if e.mean < inf]
    total, below = sum(e.mean for e in known), hypot(*(e.below for e in known))
    if unknown := [e.low for e in each if e.mean == inf]:
        return Estimate(inf, total - below + sum(unknown), inf, nan)
    return Estimate(total, total - below, total + hypot(*(e.above for e in known)))

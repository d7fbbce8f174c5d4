"""Any metric of a sample of games, with its interval."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import inf, nan
from typing import TypeAlias

import numpy as np

from simtiles.core.batch import CAPPED, WON, Array
from simtiles.core.game import Declaration
from simtiles.scenario.metrics import Metric, game_columns
from simtiles.stats.intervals import (
    CONFIDENCE,
    UNDEFINED,
    Estimate,
    of_percentile,
    of_share,
    unseen,
)
from simtiles.stats.means import of_mean, of_means
from simtiles.stats.players import predicted
from simtiles.stats.survival import Survival
from simtiles.store.sample import PlayersSample, SetupSample

Sample: TypeAlias = Mapping[str, Array]
_TOGETHER_GAMES = 100_000


def chosen_games(among: str, sample: Sample) -> Array | None:
    """A mask of the games won or lost; None for all. A capped game is neither."""
    if among == "all":
        return None
    end = sample["end"]
    return np.asarray(end == WON if among == "won" else (end != WON) & (end != CAPPED))


def per_game(metric: Metric, sample: Sample) -> Array:
    """What each game adds to a metric: its value, or for a share whether it counts."""
    values = sample[metric.column]
    if metric.kind not in ("share", "inverse"):
        return values
    low, high = metric.within
    inside = values == low if low == high else (values >= low) & (values <= high)
    return np.asarray(~inside if metric.outside else inside)


def estimate(metric: Metric, sample: Sample, confidence: float = CONFIDENCE) -> Estimate:
    return estimates([metric], sample, confidence)[metric.name]


def estimates(
    metrics: Sequence[Metric], sample: Sample, confidence: float = CONFIDENCE
) -> dict[str, Estimate]:
    """By name. With few games, many at once take little longer than one."""
    if isinstance(sample, PlayersSample):
        rate = predicted(sample, confidence)
        return {m.name: inverted(rate) if m.kind == "inverse" else rate for m in metrics}
    found: dict[str, Estimate] = {}
    # Larger samples go column by column, so that only one need be in memory.
    if metrics[1:] and len(sample["end"]) <= _TOGETHER_GAMES:
        alike = defaultdict(list)
        for metric in (metric for metric in metrics if metric.kind == "mean"):
            alike[metric.among, metric.per_move].append(metric)
        for (among, per_move), means in alike.items():
            columns, chosen = [sample[m.column] for m in means], chosen_games(among, sample)
            columns = columns if chosen is None else [column[chosen] for column in columns]
            if len(columns[0]) and (chosen is None or not per_move):
                together = of_means(columns, sample["moves"] if per_move else None, confidence)
                found |= {m.name: each for m, each in zip(means, together, strict=True)}
    found = {m.name: found.get(m.name) or _from_games(m, sample, confidence) for m in metrics}
    if not isinstance(sample, SetupSample):
        return found
    setup = sample.setup
    fixed, limit = setup.game.fixed(setup.rules), setup.game.move_limit(setup.rules)
    if setup.game.needed_limit(setup.rules) != "moves":
        limit = 0  # a game can go beyond it
    return {m.name: _within_rules(m, found[m.name], fixed, limit, confidence) for m in metrics}


def _within_rules(
    metric: Metric, found: Estimate, fixed: Collection[str], limit: int, confidence: float
) -> Estimate:
    """`fixed` are the columns that the rules make the same in every game."""
    if found.n and metric.column in fixed and ("moves" in fixed or not metric.per_move):
        return replace(found, low=found.mean, high=found.mean, reach=None)
    # What was never seen has no known size, unless the rules bound it.
    most = {"share": 1, "moves": limit}.get(metric.unit)
    if most and metric.kind == "mean" and found.mean == 0 and found.n > 1:
        return replace(found, high=most * unseen(found.n, confidence))
    if (
        limit
        and metric.column == "moves"
        and metric.kind != "share"
        and found.high > limit >= found.mean
    ):
        return replace(found, high=limit)
    return found


def _from_games(metric: Metric, sample: Sample, confidence: float) -> Estimate:
    if metric.kind in ("median_survival", "mean_survival"):
        survival = Survival.of(sample["moves"], sample["end"] == CAPPED)
        if metric.kind == "median_survival":
            return survival.median(confidence)
        # Greenwood's variance is as rough as Student's where a few games make it.
        area, moves = survival.restricted_mean(confidence), of_mean([sample["moves"]], confidence)
        below, above = max(area.below, moves.below), max(area.above, moves.above)
        return replace(area, low=max(area.mean - below, 0), high=area.mean + above, reach=below)
    values, chosen = per_game(metric, sample), chosen_games(metric.among, sample)
    if metric.per_move:
        return of_mean([values, sample["moves"]], confidence)
    return _of_values(metric, values if chosen is None else values[chosen], confidence)


def _of_values(metric: Metric, values: Array, confidence: float) -> Estimate:
    if not len(values):
        return UNDEFINED
    if metric.kind == "percentile":
        return of_percentile(sort(values), metric.rank, confidence)
    if metric.kind == "mean":
        return of_mean([values], confidence)
    share = of_share(int(np.count_nonzero(values)), len(values), confidence)
    return share if metric.kind == "share" else inverted(share)


def inverted(share: Estimate) -> Estimate:
    mean, low, high = (1 / value if value else inf for value in (share.mean, share.high, share.low))
    return Estimate(mean, low, high, share.sd * mean * mean if share.mean else nan, share.n)


def sort(values: Array) -> Array:
    # For narrow integers "stable" is a radix sort, which is many times faster.
    return np.sort(values, kind="stable" if values.itemsize <= 2 else None)


def _trend(metric: Metric, game: Declaration) -> str:
    """Which way a capped game could still have moved the metric's column."""
    if metric.per_move or metric.kind.endswith("survival") or metric.name == "end_capped":
        return "fixed"  # these describe the moves that were played, or allow for the cap
    return "rises" if metric.column == "end" else game_columns(game)[metric.column].trend


def bound(metric: Metric, game: Declaration) -> str | None:
    """What the estimate is when some games were capped: a "lower" or "upper" bound, or None."""
    if _trend(metric, game) != "rises" or metric.among != "all":
        return None
    if (
        metric.kind != "share"
        or metric.name in (metric.column, "win_rate")
        or metric.column == "end"
    ):
        return "upper" if metric.kind == "inverse" else "lower"
    # A rising value can only leave a range that is open below, and only enter one open above.
    return "upper" if metric.within[0] == -inf else "lower" if metric.within[1] == inf else None


def with_capped(
    metric: Metric,
    sample: Sample,
    game: Declaration,
    plain: Estimate,
    confidence: float = CONFIDENCE,
) -> Estimate:
    """The estimate, with its interval widened to wherever the capped games could take it."""
    if isinstance(sample, PlayersSample):  # to the model, a capped game is a loss
        return plain
    capped, chosen = sample["end"] == CAPPED, chosen_games(metric.among, sample)
    trend = _trend(metric, game)
    if (trend == "fixed" and chosen is None) or not capped.any() or not plain.n:
        return plain
    values = per_game(metric, sample)
    least, most = (np.where(capped, end, values) for end in _extremes(metric, sample, trend))
    lows, highs = [least], [most]
    if chosen is not None:  # a capped game may yet be one of these, or not
        cuts = (plain.low, plain.mean, plain.high)
        lows = [least[chosen | (capped & (least < cut))] for cut in cuts]
        highs = [most[chosen | (capped & (most > cut))] for cut in cuts]
    is_open = metric.kind == "mean" and trend != "fixed"
    ends = [_of_values(metric, each, confidence) for each in lows + highs * (not is_open)]
    low, high = min(end.low for end in [plain, *ends]), max(end.high for end in [plain, *ends])
    return replace(plain, low=low, high=inf if is_open else high, reach=None)


def _extremes(metric: Metric, sample: Sample, trend: str) -> tuple[Array | float, Array | float]:
    """The least and the most that each game would add to the metric, had it been capped."""
    if trend == "fixed":
        return per_game(metric, sample), per_game(metric, sample)
    floor = sample[metric.column] * (trend == "rises")
    if metric.kind in ("mean", "percentile"):
        return floor, inf
    if metric.column == "end":
        return False, True
    sure = (floor >= metric.within[0]) & (metric.within[1] == inf)
    possible = floor <= metric.within[1]
    return (~possible, ~sure) if metric.outside else (sure, possible)

"""One level's heat maps, its goals over time, its late wins and its row of `levels.csv`."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from simtiles.core.batch import WON, Array
from simtiles.core.diagnosis import (
    EXTRA_MOVES,
    GOAL_MOVES,
    GOAL_PARTS,
    GOALS_LEFT,
    LATE_WINS,
    saw_limit,
)
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import Setup
from simtiles.stats.curves import Curve
from simtiles.stats.estimate import Sample, chosen_games, sort
from simtiles.stats.intervals import UNDEFINED, Estimate, of_percentile, of_share, of_slope, wilson
from simtiles.stats.means import of_sums

Histograms = Mapping[str, Array]


def _dense(histogram: Array, *shape: int) -> Array:
    counts = np.zeros(prod(shape), np.int64)
    counts[histogram[0]] = histogram[1]
    return counts.reshape(shape)


def heat_maps(setup: Setup, sample: Sample, histograms: Histograms) -> Iterator[tuple[Any, ...]]:
    """Each as its name, and arrays of row, column, value, low and high."""
    for heat in setup.game.diagnosis.heat(setup.rules):
        chosen = chosen_games(heat.among, sample)
        if n := len(sample["end"]) if chosen is None else int(chosen.sum()):
            sums, squares = _dense(histograms[heat.key], 2, heat.rows * heat.columns)
            found = (
                of_sums(sums, squares, n) if chosen is None else (sums / n, *wilson(sums / n, n))
            )
            yield heat.name, *np.divmod(np.arange(len(sums)), heat.columns), *found


def _late_wins(setup: Setup, histograms: Histograms) -> Array | None:
    """The wins that 1, 2 and more extra moves add; None if those were not all played."""
    if LATE_WINS not in histograms or not setup.limit_to_win or saw_limit(histograms):
        return None
    counts = _dense(histograms[LATE_WINS], EXTRA_MOVES + 1)
    return None if counts[0] else counts[1:].cumsum()


def level_curves(setup: Setup, sample: Sample, histograms: Histograms) -> Iterator[Curve]:
    n = len(sample["end"])
    if (late := _late_wins(setup, histograms)) is not None:
        share = (np.count_nonzero(sample["end"] == WON) + late) / n
        limits = setup.limit_to_win + 1 + np.arange(EXTRA_MOVES)
        yield "win_beyond_limit", limits, share, *wilson(share, n)

    names, moves = setup.game.diagnosis.goals(setup.rules), int(sample["moves"].max())
    left = _dense(histograms[GOALS_LEFT], min(moves, GOAL_MOVES) + 1, len(names), 2, 2)
    # A game that has ended keeps what it had left.
    sums = left[:, :, 0] + left[:, :, 1].cumsum(axis=0)
    for place, name in enumerate(names):
        found = of_sums(sums[:, place, 0] / GOAL_PARTS, sums[:, place, 1] / GOAL_PARTS**2, n)
        yield f"left_{name}", np.arange(len(sums)), *found


def longest_stalls(setup: Setup, sample: Sample) -> Array | None:
    """Each game's; None for a level without goals, and in a run that did not count them."""
    column = game_columns(setup.game).get(setup.game.diagnosis.stall_column)
    return sample[column.name] if column and column.applies(setup.rules) else None


def median_stall(setup: Setup, sample: Sample) -> Estimate:
    stalls = longest_stalls(setup, sample)
    return UNDEFINED if stalls is None else of_percentile(sort(stalls), 0.5)


def is_stall(moves: Any, limit: int) -> Any:
    """Whether a wait for progress, or each of an array, is too long for a move limit."""
    return moves > limit / 2


def level_figures(
    setup: Setup,
    sample: Sample,
    histograms: Histograms,
    summary: Mapping[str, Estimate],
    star_shares: Sequence[float],
) -> tuple[Any, ...]:
    """The columns of `levels.csv` between the setup's names and its target."""
    diagnosis, limit = setup.game.diagnosis, setup.game.move_limit(setup.rules)
    won = sample["end"] == WON
    extended = gain = UNDEFINED
    if (late := _late_wins(setup, histograms)) is not None:
        extended = of_share(int(won.sum() + late[-1]), len(won))
        gain = of_share(int(late[-1]), len(won))
    near = summary.get(diagnosis.near_misses, UNDEFINED)

    scores, stars = sample["score"][won], [UNDEFINED] * len(star_shares)
    if len(scores) and scores.min() < scores.max():
        ordered = sort(scores)
        stars = [of_percentile(ordered, 1 - share) for share in star_shares]
    spare = sample["moves_left"] if "moves_left" in list(sample) else -sample["moves"]
    slope = of_slope(spare[won], scores) if limit else UNDEFINED

    unmet = {
        name: found
        for name in diagnosis.goals(setup.rules)
        if (found := summary.get(f"bottleneck_{name}", UNDEFINED)).mean > 0
    }
    # The goal furthest behind. Runs of earlier formats know only how often each was unmet.
    behind = {name: summary.get(f"left_{name}_on_losses", unmet[name]).mean for name in unmet}
    bottleneck = max(behind, key=behind.__getitem__, default="")
    first = (summary.get("win_rate", UNDEFINED), extended, gain, near, *stars, slope)
    return (
        limit or None,
        *(number for found in first for number in _numbers(found)),
        bottleneck or None,
        *_numbers(unmet.get(bottleneck, UNDEFINED)),
        *_numbers(median_stall(setup, sample)),
    )


def _numbers(found: Estimate) -> tuple[float, float, float]:
    return found.mean, found.low, found.high

"""Which sites do the most for their size: a short trial of each, on the same games."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from simtiles.core.editor import EITHER, Site
from simtiles.edits.trials import NO_EDIT, Edit, Trials, edit_of
from simtiles.search.merit import merit
from simtiles.stats.targets import Target

_MOST_TRIED = 72
_UNTRIED = 0.7  # of its family's mean; the heat maps had it further down


def ranked_sites(
    trials: Trials, sites: Sequence[Site], target: Target, upward: bool, games: int
) -> list[Site]:
    """Those that probably move the target's metric up, or down; the strongest first."""
    sign = 1 if upward != (target.metric.kind == "inverse") else -1
    if target.is_about_wins:  # more wins are easier
        sites = [site for site in sites if site.way in (-sign, EITHER)]
    edits = {n: edit for n, site in enumerate(sites) if (edit := _furthest(trials, site))}
    families = defaultdict(list)
    for number in sorted(edits, key=lambda n: -sites[n].promise):
        families[sites[number].family].append(number)
    turns = [n for turn in zip_longest(*families.values()) for n in turn if n is not None]
    tried = turns[:_MOST_TRIED]

    def rate(number: int) -> tuple[float, float]:
        """What it gains for each cell, and the variance of that."""
        mean, variance = _signal(trials, edits[number], target)
        size = max(trials.burden(edits[number], target), 1)
        gain = sign * (mean - _signal(trials, NO_EDIT, target)[0])
        return (gain / size, variance / size**2) if np.isfinite(gain + variance) else (0, 1e9)

    rates: dict[int, float] = {}
    trials.play([NO_EDIT], 8 * games, target)
    for field, count in ((tried, games), (None, 3 * games)):
        field = field or sorted(tried, key=lambda n: -rates[n])[: max(len(tried) // 3, 4)]
        trials.play([edits[n] for n in field], count, target)
        rates = {}
        for numbers in families.values():
            measured = {n: rate(n) for n in numbers if n in tried}
            rates |= _shrunk(measured, numbers)
    # A guess that is sure of its way stands, where the trial is too short to contradict it.
    is_sure = target.is_about_wins
    kept = (n for n in turns if rates[n] > 0 or (is_sure and sites[n].way != EITHER))
    return [sites[n] for n in sorted(kept, key=lambda n: -rates[n])]


def _shrunk(measured: dict[int, tuple[float, float]], family: list[int]) -> dict[int, float]:
    """Each rate, drawn toward its family's as far as their spread is noise (Efron and Morris)."""
    if not measured:
        return dict.fromkeys(family, 0.0)
    means, variances = np.array(list(measured.values())).T
    middle = float(np.average(means, weights=1 / (variances + 1e-18)))
    spread = max(means.var() - variances.mean(), variances.min() / 2, 1e-18)
    own = middle + (means - middle) * spread / (spread + variances)
    return dict.fromkeys(family, _UNTRIED * middle) | dict(zip(measured, own.tolist(), strict=True))


def _furthest(trials: Trials, site: Site) -> Edit | None:
    """The step that shows its effect best. A number's last one would be out of all proportion."""
    steps = site.steps[: len(site.steps) // 5 + 1] if site.is_number else site.steps
    return next(filter(trials.setups, map(edit_of, steps[::-1])), None)


def _signal(trials: Trials, edit: Edit, target: Target) -> tuple[float, float]:
    """A mean and its variance. For wins it is a finer measure, which shows change even at 0%."""
    measurement = trials.measurement(edit, target)
    if not target.is_about_wins:
        return measurement.found.mean, (measurement.found.half_width / 2) ** 2
    played = measurement.setup.rests_on[0]
    merits = merit(played, trials.evaluator.sample(played))
    return float(merits.mean()), float(merits.var() / len(merits))

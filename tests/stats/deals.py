"""Synthetic levels for `simtiles deals`. Each is the win rates of its deals, and their weights."""

from collections import namedtuple
from unittest import mock

import numpy as np
from scipy import special, stats

from simtiles.studies.deals import _luck

FIGURES = ("deal_share", "win_rate", "kind", "harsh")
Trial = namedtuple("Trial", "key")


def beta(rate, share):
    """Its mass and its mean in each of 400 bins. The share of Beta(a, b) is 1 / (a + b + 1)."""
    a, b = np.array([rate, 1 - rate]) * (1 / share - 1)
    edges = special.expit([-np.inf, *np.linspace(-12, 12, 399), np.inf])
    mass, won = (np.diff(special.betainc(a + more, b, edges)) for more in (0, 1))
    held = mass > 1e-9
    return np.minimum(rate * won[held] / mass[held], 1), mass[held] / mass[held].sum()


def mixture(rate, share):
    """A few deals are sure to end the rare way, and the rest are alike."""
    rare = min(rate, 1 - rate)
    rest = rare * (1 - share)
    rates, few = np.array([rest, 1]), (rare - rest) / (1 - rest)
    return (rates if rate <= 0.5 else 1 - rates), np.array([1 - few, few])


def logit_normal(center, spread):
    steps = np.linspace(-5, 5, 201)
    return special.expit(center + spread * steps), special.softmax(-(steps**2) / 2)


def truths(level, tries):
    """The `FIGURES`, from their definitions."""
    rates, weights = level
    mean = weights @ rates
    joint = stats.binom.pmf(np.arange(tries + 1)[:, None], tries, rates) * weights

    def first_tenth(by_wins):
        mass = by_wins.sum(axis=1)
        taken = np.diff(np.minimum(mass.cumsum(), 0.1), prepend=0)
        return 10 * taken @ (by_wins @ rates / np.maximum(mass, 1e-300))

    share = weights @ (rates - mean) ** 2 / (mean * (1 - mean))
    return np.array([share, mean, first_tenth(joint[::-1]), first_tenth(joint)])


def intervals(level, deals, tries, trials):
    """The low and high ends in luck.csv, by trial and figure. Coins take the place of games."""
    rng = np.random.default_rng(1)
    rates = {Trial((i,)): rng.choice(level[0], deals, p=level[1]) for i in range(trials)}

    def play(_, picked, *__):
        return {t: (rng.binomial(tries, rates[t][own]), 0 * own) for t, own in picked.items()}

    with mock.patch("simtiles.studies.deals.play_deals", play):
        rows = list(_luck(None, play(None, dict.fromkeys(rates, np.arange(deals))), tries, None))
    return np.array(rows)[:, 2::3], np.array(rows)[:, 3::3]


def coverage(level, deals, tries, trials):
    (low, high), truth = intervals(level, deals, tries, trials), truths(level, tries).round(12)
    return dict(zip(FIGURES, ((low <= truth) & (truth <= high)).mean(axis=0), strict=True))

"""The luck of the deal on levels that are nearly always lost, or won, or cut off."""

from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy import stats

import simtiles
from simtiles.studies.deals import _each_deal
from simtiles.studies.deals.luck import deal_share, mean_rate
from tests.stats.deals import beta, coverage, intervals, logit_normal, mixture
from tests.support import cli, write

LEVELS = {
    "won 1%": (beta(0.01, 0.1), 200, 50),
    "won 97%": (logit_normal(4, 1), 200, 50),
    "a few sure wins": (mixture(0.01, 0.3), 200, 50),
    "a tenth are sure losses": (mixture(0.9, 0.9), 200, 50),
    "few deals and tries": (mixture(0.08, 0.6), 20, 5),
}


@pytest.mark.parametrize("name", LEVELS)
def test_intervals_hold_the_truth_on_lopsided_levels(name):
    found = coverage(*LEVELS[name], trials=500)
    assert min(found.values()) >= 0.93, found


def test_the_share_s_interval_is_hardly_wider_than_its_error_on_an_even_level():
    rng = np.random.default_rng(2)
    wins = rng.binomial(50, rng.beta(7 / 6, 7 / 6, (4000, 200)))  # a share of 0.3
    between = 50 * (wins / 50).var(axis=1, ddof=1)
    within = (wins * (1 - wins / 50)).mean(axis=1) / 49
    anova = (between - within) / (between + 49 * within)
    low, high = intervals(beta(0.5, 0.3), 200, 50, trials=100)
    assert (high - low)[:, 0].mean() < 1.1 * np.ptp(np.quantile(anova, [0.025, 0.975]))
    assert deal_share(wins[0], 50).mean == pytest.approx(anova[0])


def test_deals_that_were_all_lost_do_not_rule_out_a_rare_sure_win():
    # If 1 deal in 100 is a sure win, 13% of samples of 200 have none.
    none = np.zeros(200, int)
    assert 0.01 < mean_rate(none, none, 50).high < 0.02


def test_the_spread_of_capped_games_counts():
    capped = np.repeat([0, 50], 100)
    assert mean_rate(0 * capped, capped, 50).high >= stats.norm.ppf(0.975, 0.5, 0.5 / 200**0.5)


@pytest.mark.parametrize("tries", [5, 20, 30, 50, 200])
def test_each_deal_s_interval_holds_every_rate(tries):
    wins, rates = np.arange(tries + 1), np.linspace(0, 1, 2001)[:, None]
    (table,) = _each_deal({mock.Mock(names={}): (wins, 0 * wins)}, tries)
    held = (table["low"].to_numpy() <= rates) & (rates <= table["high"].to_numpy())
    assert (stats.binom.pmf(wins, tries, rates) * held).sum(axis=1).min() >= 0.95


def test_a_confirmed_deal_whose_games_are_all_capped_may_be_a_sure_win():
    rules = {"move_limit": 30, "goals": {"score": 1_000_000}}
    scenario = {"game": "match3", "rules": rules, "bots": {"random": {}}, "max_moves": 1}
    found = simtiles.deals(scenario, deals=3, tries=2, kindest=1, workers=1, report=False)
    (deal,) = found.confirmed
    assert (deal["win_rate"], deal["low"], deal["high"]) == (0, 0, 1)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ({"never": 1_000_000}, "Every try of the random bot ended alike"),
        ({"never": 1_000_000, "even": 300, "always": 1}, "On always, never, every try of the"),
    ],
)
def test_tries_that_all_ended_alike_are_put_in_words(scores, words):
    for name, score in scores.items():
        write(f"pack/{name}.toml", f"move_limit = 2\ngoals.score = {score}")
    write("s.toml", 'game = "match3"\nlevels = "pack/*.toml"\n[bots.random]')
    code, out, _ = cli("deals", "s.toml", "--deals", 20, "--tries", 5, "--workers", 1, "--out", "o")
    assert code == 0 and words in " ".join(out.split())
    for text in (out, *(Path("o", f"report.{kind}").read_text("utf-8") for kind in ("md", "html"))):
        assert "inf (at least 0%)" not in text
        assert text.count("every try ended alike") == len(scores.keys() - {"even"})

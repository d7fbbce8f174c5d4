"""A check keeps its two promises, however often it looks and however many levels there are."""

import pytest

from simtiles.stats.looks import Looks
from tests.stats.verdicts import WORLDS, shares

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", WORLDS)
def test_a_level_on_its_bound_seldom_fails_and_one_just_beyond_seldom_passes(name):
    assert shares(name, 1, 1000)[0] <= 1 / 20
    assert shares(name, 1, 2000, beyond=1e-3)[1] <= 1 / 40


@pytest.mark.parametrize("name", WORLDS)
def test_a_thousand_levels_on_their_bounds_seldom_fail(name):
    assert shares(name, 1000, 200)[0] <= 1 / 20


@pytest.mark.parametrize("name", WORLDS)
def test_levels_that_are_clear_of_their_bounds_are_decided(name):
    assert shares(name, 1, 100, beyond=0.6)[0] > 0.9
    assert shares(name, 1, 100, beyond=-0.7)[1] > 0.9


def test_the_looks_share_out_one_error_in_twenty():
    looks = Looks.growing(1000, 20_000)
    assert looks.steps == (250, 500, 1000, 2000, 4000, 8000, 20_000)
    assert sum(1 - looks.confidence(games) for games in looks.steps) == pytest.approx(0.05)
    assert looks.confidence(20_000, bounds=100) == pytest.approx(1 - 2 * 0.025 / 100)
    assert Looks((1000,)).confidence(1000) == pytest.approx(0.95)

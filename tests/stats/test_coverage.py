import pytest

from tests.stats.coverage import KINDS


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_hold_the_truth_in_the_hard_corners(kind):
    assert KINDS[kind]() >= 0.93

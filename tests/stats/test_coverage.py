import pytest

from tests.stats.coverage import KINDS

# No sample shows how large an event is that it never met. docs/statistics.md states this one.
EXCEPTIONS = {"mean of rare clumps": 0.85}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_hold_the_truth_in_the_hard_corners(kind):
    assert KINDS[kind]() >= EXCEPTIONS.get(kind, 0.93)

"""Histogram bins for numbers of any size: exact up to 255, then 128 to each doubling."""

import numpy as np

from simtiles.core.batch import Array

EXACT = 256
LARGEST = 2**31 - 1


def bin_starts() -> Array:
    """The least value in each bin."""
    doublings = [np.arange(EXACT // 2, EXACT) << power for power in range(1, 24)]
    return np.concatenate([np.arange(EXACT), *doublings])

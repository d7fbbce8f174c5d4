"""Histogram bins for numbers of any size: exact up to 255, then 128 to each doubling."""

from functools import cache

import numpy as np

from simtiles.core.batch import Array

EXACT = 256
LARGEST = 2**31 - 1


@cache
def bin_starts() -> Array:
    """The least value in each bin."""
    doublings = [np.arange(EXACT // 2, EXACT) << power for power in range(1, 24)]
    return np.concatenate([np.arange(EXACT), *doublings])


@cache
def bin_middles() -> Array:
    return np.asarray(bin_starts() + (np.diff(bin_starts(), append=LARGEST + 1) - 1) / 2)

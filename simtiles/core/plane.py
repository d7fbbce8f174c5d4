"""Only match-3 still imports this. Planes are in `compile/plane.py`."""

import numpy as np

from simtiles.compile.plane import *  # noqa: F403
from simtiles.compile.plane import SIDE as SIDE

STORED, STAMP = (np.uint16, (SIDE,)), (np.uint32, (2 * SIDE,))


def stack(planes: int) -> tuple[str, type, tuple[int, int]]:
    return "planes", np.uint16, (planes, SIDE)

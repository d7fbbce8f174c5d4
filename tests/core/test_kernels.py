"""The pieces that kernels are built from."""

import numpy as np
import pytest

from simtiles.compile.jit import kernel
from simtiles.compile.plane import StoredPlane, load, shift, store
from simtiles.core.batch import COMBO, MOVES
from simtiles.core.cells import pack, unpack
from simtiles.core.records import Record
from simtiles.play.tally import tally_moves


class Cells(Record):
    cells: StoredPlane


@kernel
def shifted(records, down, right):
    store(records[1].cells, shift(load(records[0].cells), down, right))


def test_an_array_that_is_too_short_or_has_gaps_is_refused():
    records = Cells.zeros(4)
    with pytest.raises(IndexError):
        shifted(records[:1], 0, 0)
    with pytest.raises(TypeError, match="contiguous"):
        shifted(records[::2], 0, 0)


def test_a_plane_shifts_any_distance():
    grid = np.random.default_rng(1).integers(0, 2, (16, 16))
    records = Cells.zeros(2)
    records["cells"][0] = pack(grid)
    for down in (-17, -16, -15, -4, 0, 1, 15, 16):
        for right in range(-17, 18):
            shifted(records, down, right)
            expected = np.roll(np.pad(grid, 17), (down, right), (0, 1))[17:-17, 17:-17]
            assert (unpack(records["cells"][1], 16, 16) == expected).all()


def test_games_at_different_moves_are_tallied_each_at_its_own():
    words, gauges = np.zeros((3, 16), np.int64), np.zeros((6, 4), np.int64)
    words[:, MOVES], words[:, COMBO] = (0, 5, 2), 1
    live, combos = np.arange(3), np.zeros(3, np.int64)
    assert tally_moves(words, live, 5, combos, gauges) == 2
    assert (live[:2].tolist(), gauges[:, 0].tolist(), combos[1]) == ([0, 2], [1, 0, 1, 0, 0, 1], 2)

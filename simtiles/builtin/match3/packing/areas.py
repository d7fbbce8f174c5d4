"""An area as stamps: its offsets from an origin's top left."""

from functools import lru_cache

import numpy as np

from simtiles.builtin.match3.level.areas import REACH, Area, Blast
from simtiles.builtin.match3.records import PackedArea
from simtiles.core.batch import Array

_DOWN, _RIGHT = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1]


def pack_area(
    record: PackedArea, area: Area, size: tuple[int, ...] = (1, 1), upright: bool = False
) -> None:
    """`size` is that of its origin. If `upright`, rows and columns change places."""
    stamps = _stamps(area, size, upright)
    record.whole, record.cells, record.row_starts, record.column_starts = stamps
    record.has_lines, record.targets = bool(area.rows or area.columns), area.targets
    record.twice = isinstance(area, Blast) and area.twice


@lru_cache(maxsize=256)
def _stamps(area: Area, size: tuple[int, ...], upright: bool) -> Array:
    def within(down: int, right: int) -> Array:
        """The origin's own cells, moved so far."""
        inside = (down <= _DOWN) & (down + size[0] > _DOWN)
        return np.asarray(inside & (right <= _RIGHT) & (right + size[1] > _RIGHT))

    # How far each offset lies outside the origin.
    rows = np.maximum(np.maximum(-_DOWN, _DOWN - size[0] + 1), 0)
    columns = np.maximum(np.maximum(-_RIGHT, _RIGHT - size[1] + 1), 0)
    cells, row_starts, column_starts = np.zeros((3, *_DOWN.shape), bool)
    cells |= area.board
    if area.square is not None:
        cells |= np.maximum(rows, columns) <= area.square
    if area.diamond is not None:
        cells |= rows + columns <= area.diamond
    for text in area.cells:
        down, right = map(int, text.split(","))
        cells |= (down == _DOWN) & (right == _RIGHT)
    for down in area.rows:
        row_starts |= within(down, 0)
    for right in area.columns:
        column_starts |= within(0, right)
    if upright:
        cells, row_starts, column_starts = cells.T, column_starts.T, row_starts.T
    whole = cells | row_starts.any(axis=1, keepdims=True) | column_starts.any(axis=0)
    words = (1 << np.arange(len(cells))) @ np.array([whole, cells, row_starts, column_starts])
    return np.pad(words, ((0, 0), (0, 1))).astype(np.uint32)

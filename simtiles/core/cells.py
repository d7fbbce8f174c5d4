"""Counting, finding and spreading the cells of a plane, and moving planes to and from numpy."""

from collections.abc import Iterable

import numpy as np

from simtiles.compile.jit import inline
from simtiles.compile.native import (
    QUICK_DEPOSIT,
    deposit,
    highest_bit,
    lowest_bit,
    popcount,
    wrapping_add,
)
from simtiles.compile.plane import SIDE, Plane, cell, column_bits, lane, shift, whole_rows, word_of
from simtiles.core.batch import Array


@inline
def pop_bit(word: int) -> tuple[int, int]:
    """The place of the lowest bit, and the other bits."""
    return lowest_bit(word), word & wrapping_add(word, -1)


@inline
def count(plane: Plane) -> int:
    return (
        popcount(word_of(plane, 0))
        + popcount(word_of(plane, 1))
        + popcount(word_of(plane, 2))
        + popcount(word_of(plane, 3))
    )


@inline
def first(plane: Plane) -> int:
    """The first spot in fill order (columns left to right, bottom up) of a plane that has one."""
    column = lowest_bit(column_bits(plane))
    return SIDE * column + highest_bit(lane(plane, column))


@inline
def take_first(stored: Array, columns: int) -> tuple[int, int]:
    """Take `first` out of a stored plane, given its `column_bits`. Gives it, and the new bits.

    A loop over cells waits less on this than on going from a plane to a spot and back.
    """
    column = lowest_bit(columns) & (SIDE - 1)
    row = highest_bit(stored[column])
    rows = stored[column] ^ (1 << row)
    stored[column] = rows
    return SIDE * column + row, columns & (columns - (rows == 0))


@inline
def smallest(plane: Plane) -> int:
    """The smallest spot (columns left to right, top down) of a plane that has one."""
    column = lowest_bit(column_bits(plane))
    return SIDE * column + lowest_bit(lane(plane, column))


@inline
def lowest(plane: Plane) -> int:
    """The lowest, then leftmost, spot of a plane that has one."""
    row = highest_bit(lane(whole_rows(plane), 0))
    return first(plane & whole_rows(cell(row)))


@inline
def highest(plane: Plane) -> int:
    """The highest, then leftmost, spot of a plane that has one."""
    row = lowest_bit(lane(whole_rows(plane), 0))
    return first(plane & whole_rows(cell(row)))


@inline
def nth(plane: Plane, skip: int) -> int:
    """The spot that has `skip` smaller ones in the plane: a binary search, without branches."""
    one = popcount(word_of(plane, 0))
    two = one + popcount(word_of(plane, 1))
    three = two + popcount(word_of(plane, 2))
    index = (skip >= one) + (skip >= two) + (skip >= three)
    skip -= max(one * (skip >= one), two * (skip >= two), three * (skip >= three))
    word, spot = word_of(plane, index), 64 * index
    if QUICK_DEPOSIT:
        return spot + lowest_bit(deposit(1 << skip, word))
    for width in (32, 16, 8, 4, 2, 1):
        low = popcount(word & ((1 << width) - 1))
        beyond = -(skip >= low)
        skip -= low & beyond
        word >>= width & beyond
        spot += width & beyond
    return spot


@inline
def beside(plane: Plane) -> Plane:
    """The orthogonal neighbors of the plane's cells."""
    return shift(plane, 1, 0) | shift(plane, -1, 0) | shift(plane, 0, 1) | shift(plane, 0, -1)


@inline
def extend(cells: Plane, through: Plane, down: int, right: int) -> Plane:
    """The cells, and all that they reach by steps in one direction that land on `through`."""
    for _ in range(4):  # each turn doubles the reach (Kogge and Stone's fill)
        cells |= through & shift(cells, down, right)
        through &= shift(through, down, right)
        down, right = 2 * down, 2 * right
    return cells


@inline
def _spread(cells: Plane, joins_right: Plane, joins_below: Plane) -> Plane:
    cells |= shift(cells & joins_right, 0, 1) | (shift(cells, 0, -1) & joins_right)
    return cells | shift(cells & joins_below, 1, 0) | (shift(cells, -1, 0) & joins_below)


@inline
def flood(cells: Plane, joins_right: Plane, joins_below: Plane) -> Plane:
    """All that is connected to `cells`, given which cells join their right and lower neighbors."""
    while True:
        # Two steps settle most groups, so the branch is seldom mispredicted.
        reached = _spread(_spread(cells, joins_right, joins_below), joins_right, joins_below)
        cells = _spread(reached, joins_right, joins_below)
        if not cells ^ reached:
            return cells


def pack(grid: Array) -> Array:
    """A (rows, columns) array of flags as a stored plane."""
    field = np.zeros(SIDE, np.uint16)
    field[: grid.shape[1]] = (1 << np.arange(len(grid))) @ grid.astype(np.int64)
    return field


def pack_cells(cells: Iterable[tuple[int, int]]) -> list[int]:
    """(row, column) pairs as a stored plane."""
    lanes = [0] * SIDE
    for row, column in cells:
        lanes[column] |= 1 << row
    return lanes


def unpack(fields: Array, rows: int, columns: int) -> Array:
    """Stored planes (..., 16) as flags (..., rows, columns)."""
    bits = fields[..., None, :columns] >> np.arange(rows, dtype=np.uint16)[:, None]
    return (bits & 1).astype(np.int8)

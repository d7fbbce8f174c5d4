"""A board's outline: its size, and which of its cells hold pieces."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain, product

from simtiles.builtin.match3.level.vocabulary import GAP, HOLE
from simtiles.core.errors import RuleError
from simtiles.core.text import Cell, Grid, read_grid

SIDE_LENGTHS = range(3, 17)


class Outline:
    def __init__(self, grid: Grid) -> None:
        self.rows, self.columns, self.typed = len(grid), len(grid[0]), _by_cell(grid)
        self.gaps = {cell for cell, text in self.typed.items() if text == GAP}
        self.cells = {cell for cell, text in self.typed.items() if text not in (HOLE, GAP)}

    def read_layer(self, key: str, text: str, pattern: str, allowed: str) -> dict[Cell, str]:
        """A grid that lies over the board."""
        grid = read_grid(key, text, pattern, allowed, SIDE_LENGTHS)
        if (len(grid), len(grid[0])) != (self.rows, self.columns):
            raise RuleError(
                key,
                f"this is {len(grid)}x{len(grid[0])}; make it {self.rows}x{self.columns}, "
                "as the board is",
            )
        return _by_cell(grid)


def block_at(corner: Cell, size: tuple[int, ...]) -> list[Cell]:
    """The cells of an element of this size, given its top left."""
    return [(corner[0] + down, corner[1] + right) for down, right in _cells(*size)]


def top_lefts(cells: Mapping[Cell, object], size: tuple[int, ...]) -> tuple[list[Cell], list[Cell]]:
    """Of the blocks of equal cells that these make, and of those that are not whole."""
    left, whole, broken = dict(cells), list[Cell](), list[Cell]()
    while left:
        corner = min(left)
        is_whole = len({left.pop(cell, corner) for cell in block_at(corner, size)}) == 1
        (whole if is_whole else broken).append(corner)
    return whole, broken


def matches_in(colors: Mapping[Cell, str], squares: bool = False) -> Iterator[list[Cell]]:
    """Each three cells in a line that have one color, and with `squares` each such 2x2."""
    for corner, color in colors.items():
        for size in ((1, 3), (3, 1), (2, 2)) if squares else ((1, 3), (3, 1)):
            cells = block_at(corner, size)
            if all(colors.get(cell) == color for cell in cells):
                yield cells


def _by_cell(grid: Grid) -> dict[Cell, str]:
    return dict(zip(_cells(len(grid), len(grid[0])), chain.from_iterable(grid), strict=True))


@cache
def _cells(rows: int, columns: int) -> tuple[Cell, ...]:
    """Thousands of levels can share these."""
    return tuple(product(range(rows), range(columns)))

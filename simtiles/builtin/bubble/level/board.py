"""A board as it is typed: its tokens, its rows, and what hangs from what."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from simtiles.builtin.bubble.level.elements import Catalog, Element
from simtiles.builtin.common.elements import read_layers
from simtiles.core.errors import RuleError
from simtiles.core.text import Cell, Grid, split_rows, write_cell

EMPTY, DRAWN = "-", "."
BOARD_TOKENS = "a to h, . any color, - empty, a piece such as stone2, or a rider as in a+ice"
_TOKEN = re.compile(r"(?:([-.a-h])(?:\+|$))?(?:([a-z_]+)([0-9]{0,9}))?")


class Token(NamedTuple):
    color: str = ""  # a letter, or `DRAWN`; a piece has none
    element: Element | None = None
    layers: int = 0

    def text(self, for_rules: bool = False) -> str:
        """A trace leaves out one layer, and rules leave out those that the element declares."""
        if not self.element:
            return self.color or EMPTY
        layers = "" if self.layers == (self.element.layers if for_rules else 1) else self.layers
        return f"{self.color}{'+' if self.color else ''}{self.element.name}{layers}"


def split_board(text: str) -> Grid:
    """As `split_rows`, which would take the one cell of a narrow board's row for several."""
    grid = split_rows(text)
    if grid and len(grid[0]) <= 2:
        lines = [line.split() for line in text.splitlines() if line.strip()]
        return [words if len(row) > 2 else row for row, words in zip(grid, lines, strict=True)]
    return grid


@lru_cache(maxsize=4096)
def read_token(text: str, catalog: Catalog, for_rules: bool = True) -> Token:
    found = _TOKEN.fullmatch(text)
    if not found or text.endswith("+") or len(found[2] or "..") == 1:
        raise RuleError("board", f"is {text[:20]!r}; use {BOARD_TOKENS}")
    color, name = found[1] or "", found[2]
    if not name:
        return Token(color.strip(EMPTY))
    element = catalog.find(name, "board", f"is {text[:40]!r}, but ")
    if color == EMPTY or bool(color) != (element.slot == "rider"):
        right = f"a+{name} or .+{name}" if element.slot == "rider" else f"{name} alone"
        lies = "lies on a bubble" if element.slot == "rider" else "fills a cell"
        raise RuleError("board", f"is {text!r}, but {name} {lies}; write {right}")
    layers = read_layers(
        found[3], element.layers if for_rules else 1, text, "board", "will not do: "
    )
    return Token(color, element, layers)


def read_cells(grid: Grid, catalog: Catalog, for_rules: bool = True) -> dict[Cell, Token]:
    """All that is not empty, in reading order."""
    cells = {}
    for row, texts in enumerate(grid):
        for column, text in enumerate(texts):
            try:
                if text != EMPTY:
                    cells[row, column] = read_token(text, catalog, for_rules)
            except RuleError as error:
                raise RuleError("board", f"cell {write_cell((row, column))} {error}") from None
    return cells


def beside(cell: Cell) -> Iterator[Cell]:
    """Some of them may be off the board."""
    (row, column), lean = cell, 1 if cell[0] % 2 else -1
    steps = ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, lean), (1, lean))
    return ((row + down, column + right) for down, right in steps)


def floating(cells: Mapping[Cell, Token]) -> Cell | None:
    """The first cell that would drop."""
    anchors = (cell for cell, token in cells.items() if token.element and token.element.anchors)
    held = [cell for cell in cells if not cell[0]]
    held += (cell for cell in anchors if cells.keys() & beside(cell))
    loose = cells.keys() - held
    for cell in held:
        near = loose.intersection(beside(cell))
        loose -= near
        held += near
    return min(loose, default=None)

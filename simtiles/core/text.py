"""The text forms that games share: names, boards and cells."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from simtiles.core.errors import InputError, RuleError

Grid = list[list[str]]
Cell = tuple[int, int]  # row, column


def tidy_name(name: str) -> str:
    """macOS spells an accent in a file's name as two characters, and a keyboard as one."""
    return unicodedata.normalize("NFC", name.strip())


def fold_name(name: str) -> str:
    """Names that are equal in this form are the same name."""
    return tidy_name(name).lower()


def split_rows(text: str) -> Grid:
    """Rows of cells, which are separated by spaces or one character each."""
    lines = [line.split() for line in text.splitlines() if line.strip()]
    return [list(words[0]) if len(words) == 1 else words for words in lines]


def check_cells(key: str, grid: Grid, pattern: str, allowed: str) -> None:
    matches = re.compile(pattern).fullmatch
    if all(map(matches, set().union(*grid))):
        return
    for row, tokens in enumerate(grid):
        for column, token in enumerate(tokens):
            if not matches(token):
                raise RuleError(key, f"cell {row},{column} is {token[:20]!r}; use {allowed}")


def read_grid(key: str, text: str, pattern: str, allowed: str, sides: range) -> Grid:
    """A rectangular board whose cells all match `pattern`."""
    grid = split_rows(text)
    width = len(grid[0]) if grid else 0
    for row, tokens in enumerate(grid):
        if len(tokens) != width:
            raise RuleError(
                key,
                f"row {row} has {len(tokens)} cells, but row 0 has {width}; "
                "make all rows the same length",
            )
    if len(grid) not in sides or width not in sides:
        raise RuleError(
            key, f"this is {len(grid)}x{width}; each side must be {sides[0]} to {sides[-1]}"
        )
    check_cells(key, grid, pattern, allowed)
    return grid


def has_shape(grid: Grid, shape: tuple[int, ...]) -> bool:
    return [len(row) for row in grid] == [shape[1]] * shape[0]


def write_grid(grid: Grid) -> list[str]:
    return [" ".join(row) for row in grid]


def write_cell(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"


def read_cell(text: str, rows: int, columns: int) -> Cell:
    found = re.fullmatch(r"([0-9]{1,6}),([0-9]{1,6})", text)
    if not found:
        raise InputError("write a cell as row,column, counted from 0 at the top left")
    row, column = int(found[1]), int(found[2])
    if row >= rows or column >= columns:
        raise InputError(f"{text} is off the board, whose last cell is {rows - 1},{columns - 1}")
    return row, column


class Memo(dict[Any, Any]):
    """A function's results by argument. Indexing it is several times quicker than a cached call."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._function(key))


def split_moves(moves: str | Sequence[str]) -> list[str]:
    """Moves as typed. Spaces around a comma or a dash, or after a letter, do not part them."""
    text = moves if isinstance(moves, str) else " ".join(map(str, moves))
    text = " ".join(text.lower().split())
    return re.sub(r" ?([,-]) ?|(?<=\b[a-z]) ", r"\1", text).split()

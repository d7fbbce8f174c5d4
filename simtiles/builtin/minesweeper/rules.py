"""The rules that a scenario can set, and the bots' settings."""

from typing import ClassVar, Literal, Self

from pydantic import model_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import BaseRules, Bot, setting
from simtiles.core.text import read_grid, write_grid

MAX_SIDE = 100
MAX_NODES = 500_000
MAX_LAYOUTS = 10_000


class MinesweeperRules(BaseRules):
    SET_BY_BOARD: ClassVar[tuple[str, ...]] = ("rows", "columns", "mines")

    rows: int = setting(9, "board height", 2, MAX_SIDE)
    columns: int = setting(9, "board width", 2, MAX_SIDE)
    mines: int = setting(10, "how many; at most the cells that first_click allows", 0)
    first_click: Literal["unprotected", "safe", "opening"] = setting(
        "unprotected", "safe keeps mines off the first cell, and opening off its neighbors too"
    )
    start: list[int] = setting([0, 0], "the row and column that every bot digs first")
    lives: int = setting(1, "mines that may be dug; the last ends the game", 1, 10_000)
    board: str | None = setting(None, "a fixed layout: * a mine, . clear", example=". . *\n. . .")

    def protected(self, row: int, column: int) -> int:
        """How many cells are kept free of mines if this one is dug first."""
        if self.first_click != "opening":
            return int(self.first_click == "safe")
        height = min(row + 2, self.rows) - max(row - 1, 0)
        return height * (min(column + 2, self.columns) - max(column - 1, 0))

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.board is not None:
            grid = read_grid("board", self.board, "[*.]", "* or .", range(2, MAX_SIDE + 1))
            self.set_from_board(rows=len(grid), columns=len(grid[0]), mines=self.board.count("*"))
            self.board = "\n".join(write_grid(grid))
            if self.first_click != "unprotected":
                raise RuleError("first_click", 'a fixed board cannot move mines; use "unprotected"')
        row, column = self.start if len(self.start) == 2 else (-1, -1)
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            last = f"[{self.rows - 1}, {self.columns - 1}]"
            raise RuleError("start", f"give a cell on the board, from [0, 0] to {last}")
        most = self.rows * self.columns - self.protected(row, column)
        if self.mines > most:
            raise RuleError(
                "mines",
                f'a {self.rows}x{self.columns} board with first_click = "{self.first_click}" '
                f"holds at most {most}; use fewer",
            )
        return self


class Random(Bot):
    """Any covered cell."""


class Scripted(Bot):
    """Single-cell deductions; when stuck, any cell not known to be a mine."""


class Greedy(Bot):
    """Every certain cell, then the lowest exact mine probability; ties go to corners, edges."""

    nodes: int = setting(100_000, "the solver's bound on work for one position", 100, MAX_NODES)


class Lookahead(Greedy):
    """Guesses where it will most likely survive two moves, and plays small endgames exactly."""

    candidates: int = setting(48, "near-safest cells tried for each guess", 1, 64)
    endgame: int = setting(1000, "searches exactly at this many layouts or fewer", 0, MAX_LAYOUTS)

"""The rules that a scenario can set, and the bots' settings. Lengths are in bubble diameters."""

from math import sqrt
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import BaseRules, Bot, setting
from simtiles.core.text import Grid, check_cells, split_rows, write_grid

LETTERS = "abcdefgh"
MAX_SIDE, MAX_VISIBLE, MAX_QUEUE = 30, 15, 10_000
ROW_HEIGHT = sqrt(3) / 2


class BubbleRules(BaseRules):
    SET_BY_BOARD: ClassVar[tuple[str, ...]] = ("columns",)

    rows: int = setting(11, "rows above the loss line", 1, MAX_SIDE)
    columns: int = setting(11, "cells in a long row; odd rows hold one fewer", 2, MAX_SIDE)
    filled_rows: int = setting(4, "rows of the random opening", 1, MAX_SIDE)
    colors: int = setting(6, "bubble colors, named a to h", 2, 8)
    group_size: int = setting(3, "the smallest group that pops", 1, 100)
    queue: int = setting(4, "bubbles seen behind the loaded one", 0, MAX_VISIBLE)
    shot_colors: Literal["on_board", "any"] = setting("on_board", "which colors are shot")
    collision: float = setting(1.0, "the distance between centers that stops a shot", 0.6, 1)
    shooter_depth: float = setting(18, "from the ceiling; below the last row", 0, 100)
    min_angle: float = setting(10, "shots run from this to 180 minus it; 90 is straight up", 1, 90)
    angle_step: float = setting(1, "degrees between legal angles", 0.1, 180)
    aim_error: float = setting(0, "standard deviation of a shot, in degrees", 0, 180, player=True)
    pressure: Literal["none", "row", "ceiling"] = setting(
        "none", "adds a top row, or lowers the ceiling"
    )
    pressure_every: int = setting(8, "shots between two pressures", 1, 10**6)
    move_limit: int = setting(0, "shots allowed; 0 is off", 0, 10**6)
    pop_score: int = setting(10, "points for each bubble popped", 0, 10**6)
    drop_score: int = setting(20, "points for each bubble dropped", 0, 10**6)
    board: str | None = setting(
        None, "a fixed opening: a to h, - empty; missing rows are empty", example="a a b b\nc - c"
    )
    refill_queue: list[Literal["a", "b", "c", "d", "e", "f", "g", "h"]] = setting(
        [], "colors to shoot first"
    )

    @property
    def angles(self) -> tuple[float, ...]:
        count = int((180 - 2 * self.min_angle) / self.angle_step + 1e-9) + 1
        return tuple(round(self.min_angle + step * self.angle_step, 9) for step in range(count))

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        last_row = 0.5 + (self.rows - 1) * ROW_HEIGHT
        if self.shooter_depth <= last_row:
            raise RuleError(
                "shooter_depth",
                f"the shooter must lie below the last of {self.rows} rows, which is at "
                f"{last_row:.2f}; use {last_row + 2:.0f} or so",
            )
        if len(self.refill_queue) > MAX_QUEUE:
            raise RuleError("refill_queue", f"shorten it to at most {MAX_QUEUE:,} colors")
        if self.board is not None:
            self._check_board(split_rows(self.board))
        elif self.filled_rows > self.rows:
            raise RuleError("filled_rows", f"there are only {self.rows} rows; fill fewer")
        return self

    def _check_board(self, grid: Grid) -> None:
        check_cells("board", grid, "[a-h-]", "a to h, or - for an empty cell")
        columns = len(grid[0]) if grid else 0
        if not 2 <= columns <= MAX_SIDE:
            raise RuleError("board", f"row 0 has {columns} cells; give it 2 to {MAX_SIDE}")
        for row, tokens in enumerate(grid):
            if len(tokens) != columns - row % 2:
                raise RuleError(
                    "board",
                    f"row {row} has {len(tokens)} cells; give it {columns - row % 2}, "
                    "as odd rows hold one fewer",
                )
        while grid and set(grid[-1]) == {"-"}:
            grid.pop()
        if not grid:
            raise RuleError("board", "it is empty; add a bubble")
        if len(grid) > self.rows:
            raise RuleError(
                "board", f"it has {len(grid)} rows, but `rows` is {self.rows}; raise that"
            )
        if loose := floating(grid):
            raise RuleError(
                "board", "the bubble at {},{} floats; join it to the top row".format(*loose)
            )
        self.set_from_board(columns=columns)
        self.board = "\n".join(write_grid(grid))


def floating(grid: Grid) -> tuple[int, int] | None:
    """The first bubble with no path to the top row."""
    loose = {
        (row, 2 * column + row % 2)
        for row, tokens in enumerate(grid)
        for column, token in enumerate(tokens)
        if token != "-"
    }
    held = [(-1, half) for half in range(1, 2 * MAX_SIDE, 2)]
    for row, half in held:
        steps = ((0, -2), (0, 2), (-1, -1), (-1, 1), (1, -1), (1, 1))
        near = loose & {(row + down, half + right) for down, right in steps}
        loose -= near
        held += near
    return min(((row, half // 2) for row, half in loose), default=None)


class Random(Bot):
    """Any angle."""


class Scripted(Bot):
    """A shot that pops, else one that lands beside its own color, else the highest landing."""


class Greedy(Bot):
    """The most bubbles removed; failing that, a high landing that builds a group."""


class Lookahead(Bot):
    """Plays its best few shots out through the visible queue, and takes the best line."""

    depth: int = setting(4, "shots in each line, if so many are visible", 1, 8)
    width: int = setting(6, "how many first shots are tried", 1, 32)

"""A level's rules, read together and checked."""

from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from simtiles.builtin.bubble.level.board import (
    DRAWN,
    EMPTY,
    Token,
    floating,
    read_cells,
    split_board,
)
from simtiles.builtin.bubble.level.elements import Catalog, Element
from simtiles.builtin.bubble.level.goals import read_goals
from simtiles.builtin.bubble.level.keys import (
    MAX_COLUMNS,
    MAX_QUEUE,
    MAX_ROWS,
    ROW_HEIGHT,
    BubbleKeys,
)
from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.common.goals import Goal
from simtiles.core.errors import RuleError
from simtiles.core.text import Cell, Grid, write_cell, write_grid

PLAIN_ROWS = 30  # the most that the record of a plain board holds


class BubbleRules(BubbleKeys):
    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.shared(self.elements)

    @cached_property
    def grid(self) -> Grid:
        """The opening, down to its last row that holds anything."""
        if self.board is not None:
            return split_board(self.board)
        return [[DRAWN] * self.width(row % 2) for row in range(self.filled_rows)]

    @cached_property
    def cells(self) -> dict[Cell, Token]:
        return read_cells(self.grid, self.catalog)

    @cached_property
    def used_elements(self) -> dict[str, Element]:
        used = {token.element.name: token.element for token in self.cells.values() if token.element}
        return dict(sorted(used.items()))

    @cached_property
    def named_goals(self) -> dict[str, Goal]:
        return read_goals(self, self.cells, self.catalog)

    @property
    def color_count(self) -> int:
        given = {token.color for token in self.cells.values()} - {""}
        return self.colors if DRAWN in given or self.shot_colors == "any" else len(given)

    @property
    def adds_moves(self) -> bool:
        return bool(self.charge_every and self.free_fireball)

    @property
    def shown_rows(self) -> int:
        """A board that scrolls has no loss line in sight, so its pictures end below its opening."""
        return min(len(self.grid) + 1, self.rows) if self.scroll_gap else self.rows

    @cached_property
    def is_plain(self) -> bool:
        """Whether the kernels for a small board of nothing but bubbles can play it."""
        further = (self.swap, self.charge_every, self.scroll_gap, self.visible_rows, self.goals)
        return not (any(further) or self.used_elements or self.rows > PLAIN_ROWS)

    @property
    def kernels(self) -> str:
        return "plain" if self.is_plain else "level"

    def value_of(self, path: list[str]) -> Any:
        if len(path) > 2 and path[0] == "elements":
            return self.catalog.value_of(path[1], path[2:])
        return super().value_of(path)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.scroll_gap and "rows" not in self.model_fields_set:
            vars(self)["rows"] = MAX_ROWS  # it stays unset, to follow any later scroll_gap
        self._check_shooter()
        if self.swap and not self.queue:
            raise RuleError("swap", "there is no next bubble to swap with; set queue to 1 or more")
        if len(self.refill_queue) > MAX_QUEUE:
            raise RuleError("refill_queue", f"shorten it to at most {MAX_QUEUE:,} colors")
        if self.board is not None:
            self._check_rows(split_board(self.board))
            self._check_cells()
        elif self.filled_rows > self.rows:
            raise RuleError("filled_rows", f"there are only {self.rows} rows; fill fewer")
        _ = self.catalog, self.named_goals  # reading them checks them
        return self

    def _check_shooter(self) -> None:
        last_row = 0.5 + (self.rows - 1) * ROW_HEIGHT
        if not self.scroll_gap and self.shooter_depth <= last_row:
            raise RuleError(
                "shooter_depth",
                f"the shooter must lie below the last of {self.rows} rows, which is at "
                f"{last_row:.2f}; use {last_row + 2:.0f} or so, or set scroll_gap",
            )
        if 0 < self.scroll_gap < 2:
            raise RuleError("scroll_gap", "a shot needs room to land; give 2 to 30, or 0 for off")
        if self.scroll_gap and self.pressure != "none":
            raise RuleError("scroll_gap", 'a board that scrolls has no pressure; set it to "none"')
        if self.shooter_depth <= 0.5:
            raise RuleError("shooter_depth", "the shooter must lie below the top row; raise this")

    def _check_rows(self, grid: Grid) -> None:
        columns = len(grid[0]) if grid else 0
        if not 2 <= columns <= MAX_COLUMNS:
            raise RuleError("board", f"row 0 has {columns} cells; give it 2 to {MAX_COLUMNS}")
        self.set_from_board(columns=columns)
        for row, tokens in enumerate(grid):
            if len(tokens) != (width := self.width(row % 2)):
                other = {columns: "full", columns - 1: "short"}.get(len(tokens)) if row % 2 else ""
                remedy = f"give it {width}" + (f', or set odd_rows = "{other}"' if other else "")
                raise RuleError("board", f"row {row} has {len(tokens)} cells; {remedy}")
        while grid and set(grid[-1]) == {EMPTY}:
            grid.pop()
        if len(grid) > self.rows:
            remedy = "raise that" if len(grid) <= MAX_ROWS else f"{MAX_ROWS} is the most"
            raise RuleError(
                "board", f"it has {len(grid)} rows, but `rows` is {self.rows}; {remedy}"
            )
        self.board = "\n".join(write_grid(grid))

    def _check_cells(self) -> None:
        if not self.cells:
            raise RuleError("board", "it is empty; add a bubble")
        if loose := floating(self.cells):
            element = self.cells[loose].element
            what = element.name if element and element.slot == "piece" else "bubble"
            remedy = "join it to the top row"
            remedy = "put something beside it" if element and element.anchors else remedy
            raise RuleError("board", f"the {what} at {write_cell(loose)} floats; {remedy}")
        if not (self.goals or any(token.color for token in self.cells.values())):
            raise RuleError("board", "it has no bubble, so it is won at once; add one, or a goal")
        if (used := len(self.used_elements)) > MAX_ELEMENTS:
            raise RuleError("board", f"it uses {used} elements; use at most {MAX_ELEMENTS}")

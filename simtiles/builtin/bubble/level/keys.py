"""The rules that a scenario can set, as it types them. Lengths are in bubble diameters."""

from math import sqrt
from typing import ClassVar, Literal

from simtiles.builtin.bubble.level.board import BOARD_TOKENS
from simtiles.builtin.bubble.level.elements import MAX_RADIUS, ElementTable
from simtiles.builtin.common.goals import (
    MOST,
    CommonGoals,
    CountOrAll,
    Letter,
    LevelRules,
    leftover_score_setting,
    move_limit_setting,
)
from simtiles.core.settings import setting

MAX_ROWS, MAX_COLUMNS, MAX_VISIBLE, MAX_QUEUE = 100, 30, 15, 10_000
ROW_HEIGHT = sqrt(3) / 2


class Goals(CommonGoals):
    """A count of 0 turns a goal off."""

    top: CountOrAll = setting(0, 'cells of the top row to empty: a count, or "all"')


class BubbleKeys(LevelRules):
    SET_BY_BOARD: ClassVar[tuple[str, ...]] = ("columns",)

    rows: int = setting(11, f"rows above the loss line; {MAX_ROWS} with scroll_gap", 1, MAX_ROWS)
    columns: int = setting(11, "cells in the top row", 2, MAX_COLUMNS)
    odd_rows: Literal["short", "full"] = setting("short", "short ones hold one cell fewer")
    filled_rows: int = setting(4, "rows of the random opening", 1, MAX_ROWS)
    colors: int = setting(6, "bubble colors, named a to h", 2, 8)
    group_size: int = setting(3, "the smallest group that pops", 1, 100)
    queue: int = setting(4, "bubbles seen behind the loaded one", 0, MAX_VISIBLE)
    swap: bool = setting(False, "a move such as 72s first exchanges the loaded bubble and the next")
    shot_colors: Literal["on_board", "any"] = setting("on_board", "which colors are shot")
    redraw: bool = setting(True, "a color that has left the board is drawn again as it loads")
    collision: float = setting(1.0, "the distance between centers that stops a shot", 0.6, 1)
    shooter_depth: float = setting(18, "from the ceiling; with scroll_gap, the least", 0, 100)
    scroll_gap: float = setting(
        0, "the gap, 2 or more, from the lowest row to the shooter; 0 is off", 0, 30, off=0
    )
    visible_rows: int = setting(
        0, "rows in view, up from the lowest that holds anything; 0 is all", 0, MAX_ROWS, off=0
    )
    min_angle: float = setting(10, "shots run from this to 180 minus it; 90 is straight up", 1, 90)
    angle_step: float = setting(1, "degrees between legal angles", 0.1, 180)
    aim_error: float = setting(0, "standard deviation of a shot, in degrees", 0, 180, player=True)
    pressure: Literal["none", "row", "ceiling"] = setting(
        "none", "adds a top row, or lowers the ceiling"
    )
    pressure_every: int = setting(8, "shots between two pressures", 1, MOST)
    charge_every: int = setting(0, "the charge that shoots a fireball; 0 is off", 0, MOST, off=0)
    charge_radius: int = setting(2, "the steps that a fireball's blast reaches", 1, MAX_RADIUS)
    free_fireball: bool = setting(False, "a fireball does not count toward the move limit")
    fireball_charges: bool = setting(False, "what a fireball pops and drops charges the bar too")
    move_limit: int = move_limit_setting("shots")
    pop_score: int = setting(10, "points for each bubble popped", 0, MOST)
    drop_score: int = setting(20, "points for each bubble dropped", 0, MOST)
    leftover_score: int = leftover_score_setting()
    goals: Goals | None = setting(
        None, "what wins; without any, a board with no bubble", example={"top": 4}
    )
    board: str | None = setting(
        None, f"a fixed opening: {BOARD_TOKENS}; missing rows are empty", example="a a b b\nc - c"
    )
    elements: dict[str, ElementTable] = setting(
        {}, "elements of your own, or changes to built-in ones", names="elements"
    )
    refill_queue: list[Letter] = setting([], "colors to shoot first")

    @property
    def angles(self) -> tuple[float, ...]:
        count = int((180 - 2 * self.min_angle) / self.angle_step + 1e-9) + 1
        return tuple(round(self.min_angle + step * self.angle_step, 9) for step in range(count))

    @property
    def halves(self) -> int:
        """The places of cells across the field, which lie half a cell apart."""
        return 2 * self.columns - (self.odd_rows == "short")

    def width(self, indented: int) -> int:
        """The cells in a row, given whether it stands half a cell in."""
        return (self.halves + 1 - indented) // 2

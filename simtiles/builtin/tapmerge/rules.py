"""The rules that a scenario can set, and the bots' settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import BaseRules, Bot, setting
from simtiles.core.text import read_grid, write_grid

MAX_QUEUE = 10_000
_MOST = 1_000_000


class TapMergeRules(BaseRules):
    rows: int = setting(5, "board height", 3, 10)
    columns: int = setting(5, "board width", 3, 10)
    group_size: int = setting(3, "the smallest group that merges", 2, 100)
    energy: int = setting(5, "the bar's start and its cap", 1, _MOST)
    miss_energy: int = setting(-1, "change for a tap that does not merge", -_MOST, _MOST)
    merge_energy: int = setting(0, "change for a tap that merges", -_MOST, _MOST)
    cascade_energy: int = setting(1, "change for each later merge of a move", -_MOST, _MOST)
    opening_max: int = setting(5, "opening tiles are 1 to this", 1, _MOST)
    refill_lag: int = setting(0, "the top refill is this far below the highest tile", 0, _MOST)
    refill_floor: int = setting(1, "the top refill is at least this", 1, _MOST)
    refill_cap: int = setting(0, "the top refill is at most this; 0 is no cap", 0, _MOST)
    refill_window: int = setting(0, "values that refill, ending at the top; 0 is all", 0, _MOST)
    refill_weights: Literal["uniform", "falling"] = setting(
        "uniform", "falling makes low values likelier, in the opening too"
    )
    tile_score: int = setting(10, "a merge pays this x value x tiles", 0, 10_000)
    board: str | None = setting(
        None, "a fixed opening, without a group", example="1 2 3\n2 3 1\n3 1 2"
    )
    refill_queue: list[Annotated[int, Field(ge=1, le=_MOST)]] = setting(
        [], "values that refills use before random ones"
    )

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if len(self.refill_queue) > MAX_QUEUE:
            raise RuleError("refill_queue", f"shorten it to at most {MAX_QUEUE:,} values")
        if self.board is not None:
            grid = read_grid("board", self.board, "[1-9][0-9]{0,5}", "1 to 999999", range(3, 11))
            self.set_from_board(rows=len(grid), columns=len(grid[0]))
            self.board = "\n".join(write_grid(grid))
            self._refuse_groups(
                {(r, c): v for r, row in enumerate(grid) for c, v in enumerate(row)}
            )
        return self

    def _refuse_groups(self, tiles: dict[tuple[int, int], str]) -> None:
        while tiles:
            start = min(tiles)
            value, group = tiles.pop(start), [start]
            for r, c in group:
                for near in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
                    if tiles.get(near) == value:
                        del tiles[near]
                        group.append(near)
            if len(group) >= self.group_size:
                raise RuleError(
                    "board", f"the {value} at {start[0]},{start[1]} is in a group; break it up"
                )


class Random(Bot):
    """Any cell."""


class Scripted(Bot):
    """The first tap that merges, reading from the top left; failing that, any cell."""


class Greedy(Bot):
    """The longest cascade among known tiles; failing that, a tap toward the nearest group."""


class Lookahead(Bot):
    """Plays its cheapest plans out against imagined refills, and values the energy left."""

    width: int = setting(10, "how many plans are tried, cheapest first", 1, 32)
    samples: int = setting(4, "imagined refills for each plan", 1, 32)

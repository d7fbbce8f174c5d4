"""The rules that a scenario can set, and the bots' settings."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from simtiles.builtin.common.goals import (
    MOST,
    Goal,
    LevelRules,
    ScoreGoal,
    leftover_score_setting,
    move_limit_setting,
    those_on,
)
from simtiles.core.errors import RuleError
from simtiles.core.settings import Bot, setting
from simtiles.core.text import read_grid, write_grid

MAX_QUEUE = 10_000


class Goals(ScoreGoal):
    """0 turns a goal off."""

    tile: int = setting(0, "a merge must make a tile of at least this", 0, MOST)


class TapMergeRules(LevelRules):
    rows: int = setting(5, "board height", 3, 10)
    columns: int = setting(5, "board width", 3, 10)
    group_size: int = setting(3, "the smallest group that merges", 2, 100)
    energy: int = setting(5, "the bar's start and its cap", 1, MOST)
    miss_energy: int = setting(-1, "change for a tap that does not merge", -MOST, MOST)
    merge_energy: int = setting(0, "change for a tap that merges", -MOST, MOST)
    cascade_energy: int = setting(1, "change for each later merge of a move", -MOST, MOST)
    opening_max: int = setting(5, "opening tiles are 1 to this", 1, MOST)
    refill_lag: int = setting(0, "the top refill is this far below the highest tile", 0, MOST)
    refill_floor: int = setting(1, "the top refill is at least this", 1, MOST)
    refill_cap: int = setting(0, "the top refill is at most this; 0 is no cap", 0, MOST)
    refill_window: int = setting(0, "values that refill, ending at the top; 0 is all", 0, MOST)
    refill_weights: Literal["uniform", "falling"] = setting(
        "uniform", "falling makes low values likelier, in the opening too"
    )
    tile_score: int = setting(10, "a merge pays this x value x tiles", 0, 10_000)
    revives: int = setting(0, "so many times, an empty bar is filled again", 0, MOST, off=0)
    revive_energy: int | None = setting(
        None, "what a revive fills it to; by default, all the way", 1, MOST, example=3
    )
    move_limit: int = move_limit_setting("taps")
    leftover_score: int = leftover_score_setting()
    goals: Goals | None = setting(None, "what wins a level", example={"tile": 8})
    board: str | None = setting(
        None, "a fixed opening, without a group", example="1 2 3\n2 3 1\n3 1 2"
    )
    refill_queue: list[Annotated[int, Field(ge=1, le=MOST)]] = setting(
        [], "values that refills use before random ones"
    )

    @cached_property
    def named_goals(self) -> dict[str, Goal]:
        if self.goals is None:
            return {}
        return those_on(self.goals.named() | {"tile": Goal("tile", "", self.goals.tile)}, Goals)

    @property
    def is_plain(self) -> bool:
        """Whether only an empty bar ends a game."""
        return not (self.goals or self.move_limit or self.revives)

    @property
    def kernels(self) -> str:
        return "plain" if self.is_plain else "level"

    def value_of(self, path: list[str]) -> Any:
        return (
            (self.revive_energy or self.energy)
            if path == ["revive_energy"]
            else super().value_of(path)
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
        if "score" in self.named_goals and not self.tile_score:
            raise RuleError(
                "goals.score", "nothing scores, so no score can be reached; set tile_score"
            )
        if self.goals and self.group_size > self.rows * self.columns:
            problem = "no group is as large as group_size on this board, so nothing merges"
            raise RuleError("goals", f"{problem}; lower that")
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
    """The cascade among known tiles that does most; else a tap toward the nearest group."""


class Lookahead(Bot):
    """Plays its cheapest plans out against imagined refills, and values the energy left."""

    width: int = setting(10, "how many plans are tried, cheapest first", 1, 32)
    samples: int = setting(4, "imagined refills for each plan", 1, 32)

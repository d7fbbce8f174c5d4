"""The rules that a scenario can set, and which of them fit together."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import Bot, Rules, Settings, setting
from simtiles.core.text import Grid, read_grid, split_rows, write_grid

LETTERS = "abcdefgh"
MAX_QUEUE = 10_000
_SIDES = range(3, 17)
_DAY = 86_400
_TILES = "a to h, a- a| a* for specials, @ a rainbow, . any tile, # a hole, X1 to X3 a crate"

Letter = Literal["a", "b", "c", "d", "e", "f", "g", "h"]
Weight = Annotated[float, Field(ge=0, le=1e6)]


class Goals(Settings):
    score: int = setting(0, "points to score", 0, 10**12)
    collect: dict[Letter, Annotated[int, Field(ge=1, le=10**6)]] = setting({}, "tiles by color")
    jelly: bool = setting(False, "clear all jelly")
    crates: bool = setting(False, "break all crates")


class Match3Rules(Rules):
    rows: int = setting(8, "board height", 3, 16)
    columns: int = setting(8, "board width", 3, 16)
    colors: int = setting(6, "tile colors, named a to h", 3, 8)
    color_weights: list[Weight] | None = setting(
        None, "how often each color is dealt; equal if unset", example=[2, 1, 1, 1, 1, 1]
    )
    time_limit: float = setting(
        60, "the clock, in seconds; 0 is off, and the default with move_limit or goals", 0, _DAY
    )
    move_limit: int = setting(0, "moves allowed; 0 is off", 0, 10**6)
    special_seconds: float = setting(3, "clock time earned by each special that fires", 0, 3600)
    think_seconds: float = setting(2, "clock cost of choosing a move", 0, 3600, player=True)
    swap_seconds: float = setting(0.1, "clock cost of a swap", 0, 3600)
    round_seconds: float = setting(1, "clock cost of each round", 0, 3600)
    tile_score: int = setting(30, "points for each emptied cell", 0, 10**6)
    combo_bonus: int = setting(0, "extra points a cell for each earlier round of a move", 0, 10**4)
    specials: list[Literal["line", "bomb", "rainbow"]] = setting(
        ["line", "bomb", "rainbow"], "which specials can be made"
    )
    line_direction: Literal["along", "across"] = setting(
        "along", "which way a line clears, relative to the four that made it"
    )
    bomb_shape: Literal["diamond", "square"] = setting("diamond", "the shape of a blast")
    bomb_radius: int = setting(2, "the reach of a blast", 0, 16)
    pairs: Literal["classic", "modern", "off"] = setting("classic", "what two swapped specials do")
    opening: Literal["cascade", "clean"] = setting(
        "cascade", "whether the deal may hold runs; clean is the default with goals"
    )
    dead_board: Literal["shuffle", "redeal", "end"] = setting(
        "shuffle", "what happens when no swap is legal"
    )
    board: str | None = setting(None, f"a fixed opening: {_TILES}", example="a b a\nc a c\nb . b")
    refill_queue: list[Letter] = setting([], "colors that refills use before random ones")
    jelly: str | None = setting(
        None, "layers of jelly, 0 to 2, under each cell", example="0 0 0\n1 2 1\n0 0 0"
    )
    goals: Goals | None = setting(
        None,
        "what wins: any of score, collect, jelly = true and crates = true",
        example={"score": 9000, "collect": {"a": 20}},
    )

    @property
    def weights(self) -> list[float]:
        return self.color_weights or [1.0] * self.colors

    @property
    def grid(self) -> Grid:
        return split_rows(self.board) if self.board else [["."] * self.columns] * self.rows

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        given = set(self.model_fields_set)
        if "time_limit" not in given and (self.move_limit or self.goals):
            self.time_limit = 0
        if "opening" not in given and self.goals:
            self.opening = "clean"
        self._check_colors()
        if self.board is not None:
            self._check_board(self.board)
        if self.jelly is not None:
            self._check_jelly(self.jelly)
        if self.goals:
            self._check_goals(self.goals)
        return self

    def _check_colors(self) -> None:
        if self.color_weights is not None and len(self.color_weights) != self.colors:
            raise RuleError("color_weights", f"give one weight for each of {self.colors} colors")
        if sum(weight > 0 for weight in self.weights) < 3:
            raise RuleError("color_weights", "give at least three colors a weight above 0")
        if any(0 < weight < sum(self.weights) * 1e-7 for weight in self.weights):
            raise RuleError("color_weights", "a weight under 1e-7 of the total is too small; use 0")
        if len(self.refill_queue) > MAX_QUEUE:
            raise RuleError("refill_queue", f"shorten it to at most {MAX_QUEUE:,} colors")

    def _check_board(self, text: str) -> None:
        grid = read_grid("board", text, r"[a-h][-|*]?|[@.#]|x[1-3]", _TILES, _SIDES)
        self.set_from_board(rows=len(grid), columns=len(grid[0]))
        self.board = "\n".join(write_grid(grid)).replace("x", "X")
        if self.opening == "clean" and (run := _first_run(grid)):
            raise RuleError("board", f'a run starts at {run}; break it, or set opening = "cascade"')

    def _check_jelly(self, text: str) -> None:
        jelly = read_grid("jelly", text, "[0-2]", "0, 1 or 2", _SIDES)
        if (len(jelly), len(jelly[0])) != (self.rows, self.columns):
            raise RuleError(
                "jelly",
                f"this is {len(jelly)}x{len(jelly[0])}; make it {self.rows}x{self.columns}, "
                "as the board is",
            )
        for row, tokens in enumerate(self.grid):
            for column, token in enumerate(tokens):
                if token == "#" and jelly[row][column] != "0":
                    raise RuleError(
                        "jelly", f"{row},{column} is a hole, so its jelly cannot be hit; write 0"
                    )
        self.jelly = "\n".join(write_grid(jelly))

    def _check_goals(self, goals: Goals) -> None:
        if not (goals.score or goals.collect or goals.jelly or goals.crates):
            raise RuleError("goals", "set at least one of score, collect, jelly and crates")
        if goals.score and not (self.tile_score or self.combo_bonus):
            raise RuleError("goals", "nothing scores, so no score can be reached; set tile_score")
        if goals.jelly and not set(self.jelly or "") & set("12"):
            raise RuleError("goals", "there is no jelly to clear; add a `jelly` board")
        if goals.crates and "X" not in (self.board or ""):
            raise RuleError("goals", "there are no crates to break; add X1 to X3 to `board`")
        dealt = {letter for letter, weight in zip(LETTERS, self.weights, strict=False) if weight}
        for letter, wanted in goals.collect.items():
            fixed = (self.board or "").count(letter) + self.refill_queue.count(letter)
            if letter not in dealt and fixed < wanted:
                raise RuleError(
                    "goals",
                    f"color {letter} is never dealt, so {wanted} cannot be collected; "
                    f"choose from {', '.join(sorted(dealt))}",
                )


def _first_run(grid: Grid) -> str | None:
    colors = {
        (row, column): token[0]
        for row, tokens in enumerate(grid)
        for column, token in enumerate(tokens)
        if token[0] in LETTERS
    }
    for (row, column), color in colors.items():
        for down, right in ((0, 1), (1, 0)):
            if all(colors.get((row + down * n, column + right * n)) == color for n in (1, 2)):
                return f"{row},{column}"
    return None


class Random(Bot):
    """Any legal swap."""


Wish = Literal["pair", "rainbow", "bomb", "line", "lowest"]


class Scripted(Bot):
    """The first wish that some swap meets; among such swaps, the one that serves the goals best."""

    prefer: list[Wish] = setting(
        ["pair", "rainbow", "bomb", "line", "lowest"], "swap a pair, make a special, or play low"
    )


class Greedy(Bot):
    """The swap with the best first round."""

    cell_weight: float = setting(1, "the worth of an emptied cell", -1000, 1000)
    line_weight: float = setting(4, "the worth of making a line", -1000, 1000)
    bomb_weight: float = setting(6, "the worth of making a bomb", -1000, 1000)
    rainbow_weight: float = setting(10, "the worth of making a rainbow", -1000, 1000)
    goal_weight: float = setting(3, "the worth of a tile or layer that a goal needs", -1000, 1000)


class Lookahead(Greedy):
    """Plays its best few swaps out against imagined refills, and takes the best on average."""

    depth: int = setting(2, "moves played in each sample", 1, 4)
    samples: int = setting(4, "imagined refills for each swap", 1, 64)
    width: int = setting(8, "how many swaps are tried, best first round first", 1, 32)

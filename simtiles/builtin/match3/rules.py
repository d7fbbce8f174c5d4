"""The rules that a scenario can set, and which of them fit together."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from simtiles.builtin.match3.level import shorthands
from simtiles.builtin.match3.level.elements import Declaration
from simtiles.builtin.match3.level.goals import Goal, Goals, read_goals
from simtiles.builtin.match3.level.layout import NEEDS_FLOW, SIDE_LENGTHS, Layout, Spawn
from simtiles.builtin.match3.level.tokens import BOARD_TOKENS
from simtiles.builtin.match3.level.vocabulary import LETTERS, Letter, Special
from simtiles.core.errors import RuleError
from simtiles.core.settings import Rules, Settings, setting
from simtiles.core.text import Grid, read_grid, split_rows, write_cell, write_grid

MAX_QUEUE, MAX_BOOSTERS = 10_000, 32
_CLOCK, _DAY = 60, 86_400
_FLOW_RULES = ("directions", "portals", "walls", "spawners", "exits", "slide", "spawn", "belts")

Weight = Annotated[float, Field(ge=0, le=1e6)]


class TapSpecials(Settings):
    """0 is never. A group makes the one with the highest number that it reaches."""

    line: int = setting(5, "tiles for a line", 0, 256)
    bomb: int = setting(7, "tiles for a bomb", 0, 256)
    rainbow: int = setting(9, "tiles for a rainbow", 0, 256)
    propeller: int = setting(0, "tiles for a propeller", 0, 256)


class Match3Rules(Rules):
    LONG_KEYS: ClassVar = shorthands.LONG_KEYS

    rows: int = setting(8, "board height", 3, 16)
    columns: int = setting(8, "board width", 3, 16)
    colors: int = setting(6, "tile colors, named a to h", 3, 8)
    color_weights: list[Weight] | None = setting(
        None, "how often each color is dealt; equal if unset", example=[2, 1, 1, 1, 1, 1]
    )
    time_limit: float = setting(
        _CLOCK,
        "the clock, in seconds; 0 is off, and the default with move_limit or goals",
        0,
        _DAY,
        off=0,
    )
    move_limit: int = setting(0, "moves allowed; 0 is off", 0, 10**6, off=0)
    special_seconds: float = setting(3, "clock time earned by each special that fires", 0, 3600)
    think_seconds: float = setting(2, "clock cost of choosing a move", 0, 3600, player=True)
    swap_seconds: float = setting(0.1, "clock cost of a swap", 0, 3600)
    round_seconds: float = setting(1, "clock cost of each round", 0, 3600)
    tile_score: int = setting(30, "points for each emptied cell", 0, 10**6)
    combo_bonus: int = setting(0, "extra points a cell for each earlier round of a move", 0, 10**4)
    specials: list[Special] = setting(["line", "bomb", "rainbow"], "which specials can be made")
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
    board: str | None = setting(
        None, f"a fixed opening: {BOARD_TOKENS}", example="a b a\nc a c\nb . b"
    )
    refill_queue: list[Letter] = setting([], "colors that refills use before random ones")
    jelly: str | None = setting(
        None, "short for a `floor` of jelly: 0 to 2 layers", example="0 0 0\n1 2 1\n0 0 0"
    )
    goals: Goals | None = setting(
        None,
        "what wins: any of score, collect, clear, fire, pairs, paint, jelly and crates",
        example={"score": 9000, "collect": {"a": 20}},
        off=0,
    )
    leftover_score: int = setting(0, "points that a win adds for each unused move", 0, 10**6)
    gravity: Literal["past", "flow"] = setting(
        "flow", "whether tiles flow around holes and blockers, or fall past holes and crates"
    )
    cover: str | None = setting(
        None, "an element, or ., over each cell", example=". . .\n. lock2 .\n. . ."
    )
    floor: str | None = setting(
        None, "an element, or ., under each cell", example=". . .\n. jelly3 .\n. . ."
    )
    elements: dict[str, Declaration] = setting(
        {}, "your own elements, and changes to built-in ones", names="elements"
    )
    spawn: dict[str, Spawn] = setting({}, "rules that bring in elements and specials, by name")
    directions: str | None = setting(
        None, "which way each cell's piece falls: v < > ^", example="v v v\nv v v\n> > v"
    )
    portals: list[str] = setting(
        [], 'like "8,0-0,4": what falls from one cell arrives in the other'
    )
    walls: list[str] = setting([], 'like "3,4-3,5": no swap or fall between these neighbors')
    spawners: Literal["top", "all"] | list[str] = setting(
        "top", 'where new pieces enter: "top", "all" that nothing falls into, or a list of cells'
    )
    exits: Literal["bottom"] | list[str] = setting(
        "bottom", 'where pieces that exit leave: "bottom", or a list of cells'
    )
    slide: Literal["left", "right", "random", "off"] = setting(
        "left", "the side that pieces slide in from first"
    )
    swap_into_empty: bool = setting(False, "whether a piece may swap with an empty cell")
    belts: list[list[str]] = setting([], "lists of cells; after a move, each hands on to the next")
    propeller_targets: int = setting(1, "cells that a propeller hits", 1, 16)
    bomb_twice: bool = setting(False, "whether a bomb's cells are hit again in the next round")
    special_colors: bool = setting(
        True, "if false, specials have no color, and fire when swapped or tapped"
    )
    input: Literal["swap", "tap"] = setting("swap", "swap neighbors, or tap a group of one color")
    group_size: int = setting(2, "with taps: the smallest group", 1, 256)
    tap_specials: TapSpecials = setting(TapSpecials(), "with taps: the least group that makes each")
    start_with: list[Special] = setting([], "boosters, which replace tiles after the opening")

    @property
    def colored_specials(self) -> bool:
        return self.special_colors and self.input == "swap"

    @cached_property
    def has_propellers(self) -> bool:
        tokens = (*self.layout.board.values(), *self.layout.arrivals())
        made = "propeller" in (*self.specials, *self.start_with)
        return made or any(token.special == "^" for token in tokens)

    @property
    def is_modern(self) -> bool:
        changed = self.bomb_twice or self.start_with or not self.colored_specials
        return bool(changed or self.has_propellers)

    @property
    def weights(self) -> list[float]:
        return self.color_weights or [1.0] * self.colors

    @property
    def dealt(self) -> list[str]:
        return [letter for letter, weight in zip(LETTERS, self.weights, strict=False) if weight]

    @property
    def grid(self) -> Grid:
        return split_rows(self.board) if self.board else [["."] * self.columns] * self.rows

    @cached_property
    def layout(self) -> Layout:
        return Layout(self)

    @cached_property
    def named_goals(self) -> dict[str, Goal]:
        return read_goals(self)

    @cached_property
    def is_plain(self) -> bool:
        """Whether the kernels for a board of nothing but tiles and holes can play it."""
        simple_goals = self.named_goals.keys() <= {"score", "collect"}
        return simple_goals and not (self.layout.flows or self.layout.elements or self.is_modern)

    @property
    def kernels(self) -> str:
        return "plain" if self.is_plain else "elements"

    @property
    def flow_rules(self) -> list[str]:
        """Those that only flow has, and that are not at their defaults."""
        fields = type(self).model_fields
        return [key for key in _FLOW_RULES if getattr(self, key) != fields[key].default]

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        has_goals = given.get("goals") is not None
        return {
            "time_limit": 0 if has_goals or given.get("move_limit") else _CLOCK,
            "opening": "clean" if has_goals else "cascade",
        }

    def value_of(self, path: list[str]) -> Any:
        if len(path) == 3 and path[0] == "elements":
            return getattr(self.layout.catalog.find(path[1], "elements"), path[2], None)
        return super().value_of(path)

    @field_validator("spawners", "exits", mode="before")
    @classmethod
    def _word_or_cells(cls, value: Any, about: ValidationInfo) -> Any:
        words = ("top", "all") if about.field_name == "spawners" else ("bottom",)
        if isinstance(value, list | tuple):
            known = all(isinstance(item, str) for item in value)
        else:
            known = isinstance(value, str) and value.strip().lower() in words
        if not known:
            listed = ", ".join(f'"{word}"' for word in words)
            raise ValueError(f'write {listed} or a list of cells, like ["0,3", "0,4"]')
        return value

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for key, value in self.implied(vars(self)).items():
            if key not in self.model_fields_set and value != getattr(self, key):
                setattr(self, key, value)
        self._check_colors()
        if self.jelly is not None and self.floor is not None:
            raise RuleError("jelly", "this is short for `floor`, which is given too; keep one")
        if self.gravity == "past" and self.flow_rules:
            raise RuleError(self.flow_rules[0], f"to use this, {NEEDS_FLOW}")
        typed = shorthands.expand(self, SIDE_LENGTHS)
        if self.board is not None:
            grid = read_grid("board", self.board, ".*", BOARD_TOKENS, SIDE_LENGTHS)
            self.set_from_board(rows=len(grid), columns=len(grid[0]))
            self.board = re.sub(r"\bx(?=[0-9]*\b)", "X", "\n".join(write_grid(grid)))
        if len(self.start_with) > MAX_BOOSTERS:
            raise RuleError("start_with", f"give at most {MAX_BOOSTERS} boosters")
        try:
            _ = self.layout, self.named_goals  # reading them checks them
        except RuleError as error:
            raise RuleError(typed.get(error.key, error.key), str(error)) from None
        if self.opening == "clean" and self.input == "swap" and (run := _first_run(self)):
            raise RuleError("board", f'a run starts at {run}; break it, or set opening = "cascade"')
        for key in ("cover", "floor", "directions"):
            if (text := getattr(self, key)) is not None:
                setattr(self, key, "\n".join(write_grid(split_rows(text))))
        return self

    def _check_colors(self) -> None:
        if self.color_weights is not None and len(self.color_weights) != self.colors:
            raise RuleError("color_weights", f"give one weight for each of {self.colors} colors")
        if len(self.dealt) < 3:
            raise RuleError("color_weights", "give at least three colors a weight above 0")
        if any(0 < weight < sum(self.weights) * 1e-7 for weight in self.weights):
            raise RuleError("color_weights", "a weight under 1e-7 of the total is too small; use 0")
        if len(self.refill_queue) > MAX_QUEUE:
            raise RuleError("refill_queue", f"shorten it to at most {MAX_QUEUE:,} colors")


def _first_run(rules: Match3Rules) -> str | None:
    layout, shapes = rules.layout, [[(0, 1), (0, 2)], [(1, 0), (2, 0)]]
    if "propeller" in rules.specials:
        shapes.append([(0, 1), (1, 0), (1, 1)])
    layers = (*layout.board.items(), *layout.cover.items())
    hidden = {cell for cell, token in layers if token.element and token.element.hides}
    colors = {
        c: token.color for c, token in layout.board.items() if token.color and c not in hidden
    }
    for (row, column), color in colors.items():
        for shape in shapes:
            if all(colors.get((row + down, column + right)) == color for down, right in shape):
                return write_cell((row, column))
    return None

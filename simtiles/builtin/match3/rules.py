"""A level's rules, read together and checked."""

import re
from functools import cached_property
from typing import Any, ClassVar, Self

from pydantic import model_validator

from simtiles.builtin.common.goals import Goal
from simtiles.builtin.match3.level import shorthands
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.goals import read_goals
from simtiles.builtin.match3.level.keys import HOUSE_RULES, Match3Keys
from simtiles.builtin.match3.level.layout import GRIDS, NEEDS_FLOW, Layout
from simtiles.builtin.match3.level.outline import SIDE_LENGTHS, matches_in
from simtiles.builtin.match3.level.specials import SPECIALS, USUAL_SPECIALS
from simtiles.builtin.match3.level.tokens import BOARD_TOKENS
from simtiles.core.errors import RuleError
from simtiles.core.text import read_grid, split_rows, write_cell, write_grid

MAX_QUEUE, MAX_BOOSTERS = 10_000, 32


class Match3Rules(Match3Keys):
    LONG_KEYS: ClassVar = shorthands.LONG_KEYS

    @cached_property
    def layout(self) -> Layout:
        return Layout(self)

    @cached_property
    def named_goals(self) -> dict[str, Goal]:
        return read_goals(self, self.layout)

    @property
    def used_elements(self) -> dict[str, Element]:
        return self.layout.elements

    @property
    def adds_moves(self) -> bool:
        return any(table.add_moves for table in self.layout.effects)

    @cached_property
    def further_specials(self) -> tuple[str, ...]:
        """Those beyond the usual ones that can appear."""
        tokens = (*self.layout.board.values(), *self.layout.arrivals())
        found = {*self.specials, *self.start_with, *(token.kind for token in tokens)}
        if any(token.wanted for token in tokens):
            goals = (goal for goal in self.named_goals.values() if goal.kind in ("fire", "pair"))
            found.update(name for goal in goals for name in goal.subject.split("_"))
        return tuple(name for name in SPECIALS if name in found and name not in USUAL_SPECIALS)

    @property
    def has_further_rules(self) -> bool:
        """Further or colorless specials, boosters, blasts that repeat or aim, or a house rule."""
        further, blasts = SPECIALS.keys() - USUAL_SPECIALS, self.layout.blasts
        usual = (blasts[name] for name in blasts if further.isdisjoint(name.split("_")))
        has_more = any(blast.twice or blast.targets for blast in usual)
        changed = has_more or self.start_with or self.changed(HOUSE_RULES)
        return bool(changed or self.further_specials or not self.colored_specials)

    @cached_property
    def is_plain(self) -> bool:
        """Whether the kernels for a board of nothing but tiles and holes can play it."""
        counts_only_tiles = self.named_goals.keys() <= {"score", "collect"}
        return counts_only_tiles and not (
            self.layout.flows or self.layout.elements or self.has_further_rules
        )

    @property
    def kernels(self) -> str:
        return "plain" if self.is_plain else "elements"

    def value_of(self, path: list[str]) -> Any:
        if len(path) == 3 and path[0] == "elements":
            return self.layout.catalog.value_of(path[1], path[2:])
        return super().value_of(path)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for key, value in self.implied(vars(self)).items():
            if key not in self.model_fields_set and value != getattr(self, key):
                setattr(self, key, value)
        self._check_colors()
        if self.gravity == "past" and self.flow_rules:
            raise RuleError(self.flow_rules[0], f"to use this, {NEEDS_FLOW}")
        typed = shorthands.expand_jelly_and_crates(self)
        if self.board is not None:
            grid = read_grid("board", self.board, ".*", BOARD_TOKENS, SIDE_LENGTHS)
            self.set_from_board(rows=len(grid), columns=len(grid[0]))
            self.board = re.sub(r"\bx(?=[0-9]*\b)", "X", "\n".join(write_grid(grid)))
        if self.special_score < -self.tile_score:
            raise RuleError("special_score", "no tile may cost points; give at least -tile_score")
        if len(self.start_with) > MAX_BOOSTERS:
            raise RuleError("start_with", f"give at most {MAX_BOOSTERS} boosters")
        try:
            _ = self.layout, self.named_goals  # reading them checks them
        except RuleError as error:
            raise RuleError(typed.get(error.key, error.key), str(error)) from None
        if self.opening == "clean" and self.input == "swap" and (at := _first_match(self)):
            raise RuleError("board", f'a match is at {at}; break it, or set opening = "cascade"')
        for key in (*GRIDS[1:], "directions"):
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


def _first_match(rules: Match3Rules) -> str | None:
    layout = rules.layout
    layers = (*layout.board.items(), *layout.cover.items())
    hidden = {cell for cell, token in layers if token.element and token.element.hides}
    colors = {
        c: token.color for c, token in layout.board.items() if token.color and c not in hidden
    }
    walls = layout.paths.walls if rules.walls_stop_runs else ()
    for cells in matches_in(colors, squares=bool(rules.made_by("square"))):
        if not any(map(set(cells).issuperset, walls)):
            return write_cell(cells[0])
    return None

"""The bubble shooter, following a log. `queue_log.py` says what its `refill_queue` is."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from simtiles.builtin.bubble.batch import MOVE, BubbleBatch
from simtiles.builtin.bubble.engine import deals
from simtiles.builtin.bubble.level.board import DRAWN, EMPTY, Token, read_cells, split_board
from simtiles.builtin.bubble.records import CLEAR_GOALS, NO_BUBBLE, NO_COLOR, State
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.bubble.trace.reader import PLANES
from simtiles.builtin.common.goal_places import ELEMENT_EVENTS, GOAL_KEYS, rule_out_a_win
from simtiles.builtin.common.goals import LETTERS
from simtiles.core.batch import END, RESOLVING, WON, Json
from simtiles.core.errors import InputError, RuleError
from simtiles.core.follower import Chance, Count, Event, Follower, Word
from simtiles.core.streams import EFFECTS
from simtiles.core.text import Cell, Grid, write_cell, write_grid


def _read(rules: BubbleRules, rows: Sequence[str]) -> tuple[Grid, dict[Cell, Token]]:
    """A logged board as a trace would write it, and its cells. It may leave out its last rows."""
    if not (grid := split_board("\n".join(rows).lower())):
        raise InputError("board: it has no rows; give each as text, like the rows of a trace")
    try:
        cells = read_cells(grid, rules.catalog, for_rules=False)
    except RuleError as error:
        raise InputError(f"board: {error}") from None
    for (row, column), token in cells.items():
        if token.color == DRAWN:
            raise InputError(f"board: cell {write_cell((row, column))} has no color; log a to h")
        grid[row][column] = token.text()
    while len(grid) > 1 and set(grid[-1]) == {EMPTY}:
        grid.pop()
    return grid, cells


def _elements(cells: Mapping[Cell, Token]) -> dict[Cell, tuple[Any, ...]]:
    return {cell: token[1:] for cell, token in cells.items() if token.element}


class BubbleFollower(Follower[BubbleBatch]):
    MOVE = MOVE
    TILE = re.compile("[a-h]")
    TOKEN = r"\S+"
    NOTES = ("color", "angle", "free_rows", "charge", "goals_left", "moves_added")
    RUNNING = ("score", "charge", "goals_left", "moves_added")
    OF_ONE_MOVE = ("color", "angle")
    ADVICE = "Log each shot's `color`, and the `angle` flown if there is an aim error."
    TRACED_MOVE_KEYS = ("queue", "fireball", "vanished", "top_indented")
    TRACED_ROUND_KEYS = ("top_indented",)
    MOVE_KEYS: ClassVar = {
        "free_rows": int,
        "color": Annotated[Word, Field(pattern="^[a-hA-H]$")] | None,
        "angle": Annotated[float, Field(ge=0, le=180)],
        "charge": Count,
        **GOAL_KEYS,
    }
    EVENTS: ClassVar = {
        **Follower.EVENTS,
        "landed": Event("where the shot lands", single=True),
        "dropped": Event("what drops"),
        **ELEMENT_EVENTS,
    }
    game: State

    def __init__(self, batch: BubbleBatch) -> None:
        super().__init__(batch)
        self._rules = rules = batch.rules
        self._shots: list[str] = []
        self._is_fireball = False
        self._lost_count = False  # of pressures
        self._overflows = False  # the last position that was taken from the log does
        self._used, self._color, self._dealt = 0, "", ""
        self._aim_error, self._aim_is_known = batch.packed[0].aim_error_steps, True
        self.move_limit, self.adds_moves = rules.move_limit or None, rules.adds_moves
        self.one_tile_a_move = not (rules.swap or rules.charge_every)
        self._planes = (
            PLANES if rules.is_plain else (*PLANES, "colored", "marked", "matched", "blast")
        )
        lines = (batch.word_of(name) + np.arange(len(self.game.filled)) for name in PLANES)
        self._grid_words = np.hstack(
            [*map(batch.word_of, ("height", "flipped", "lowered")), *lines]
        )

    @classmethod
    def fit(cls, rules: Any, log: Json) -> Json:
        grid, cells = _read(rules, log["board"])
        fits = len(grid[0]) == rules.columns and len(grid) <= rules.rows
        if fits and _elements(cells) == _elements(rules.cells):
            return {}
        for (row, column), token in cells.items():
            grid[row][column] = token.text(for_rules=True)
        return {"board": "\n".join(write_grid(grid)), "rows": max(rules.rows, len(grid))}

    def tidy(self, key: str, rows: Sequence[str]) -> Grid:
        return _read(self._rules, rows)[0]

    def stored_position(self) -> bytes | None:
        if self._rules.used_elements:
            return None
        return bytes(self.words[self._grid_words].tobytes())

    def begin(self, log: Json) -> set[str]:
        self.words[:] = 0
        self.batch.deal(self.live)
        shown = (token.color for token in _read(self._rules, log["board"])[1].values())
        colors = {*LETTERS[: self._rules.colors], *self._rules.refill_queue, *shown}
        self._dealt = "".join(sorted(colors))
        return set()

    def resume(self, position: Json) -> bool:
        """A level with goals may have skipped some pressure, while it had no bubble."""
        game, rules = self.game, self._rules
        due = int(game.moves) // rules.pressure_every * (rules.pressure != "none")
        self._lost_count = bool(rules.goals and due)
        for game.rows_added in range(due, -1, -1) if self._lost_count else ():
            if super().resume(position) and not self._overflows:
                return True
        game.rows_added = due
        return super().resume(position)

    def place(self, position: Json) -> bool:
        game, rules = self.game, self._rules
        grid, cells = _read(rules, position["board"])
        pushed = int(game.rows_added) * (rules.pressure == "row")
        game.lowered = game.rows_added * (rules.pressure == "ceiling")
        is_shown = rules.pressure == "row" and rules.odd_rows == "short"
        game.flipped = flipped = int(len(grid[0]) < rules.columns) if is_shown else pushed % 2
        widths = [rules.width((row + flipped) % 2) for row in range(len(grid))]
        if list(map(len, grid)) != widths or len(grid) + game.lowered > rules.rows + 2:
            return False
        for name in self._planes:
            game[name][1:] = 0
        game.present = game.height = game.bubbles_left = 0
        if not (rules.is_plain or self._place_elements(cells, pushed)):
            return False
        colors = np.full((len(grid), rules.columns), NO_BUBBLE, np.int8)
        for cell, token in cells.items():
            colors[cell] = LETTERS.index(token.color) if token.color else NO_BUBBLE
        deals.put_bubbles(*self.batch.shared, colors)
        self._overflows = bool(self.batch.free_rows(game) < 0)
        return not (rules.is_plain and _elements(cells))

    def _place_elements(self, cells: Mapping[Cell, Token], pushed: int) -> bool:
        """False unless each is the level's own, where its row now lies."""
        game, rules = self.game, self._rules
        game.pushed, game.round_due, game.color_blast, game.counts[:] = pushed, 0, 0, 0
        left = dict.fromkeys(rules.used_elements, 0)
        for (row, column), (element, layers) in _elements(cells).items():
            own = rules.cells.get((row - pushed, column), Token())
            if own.element != element or layers > own.layers:
                return False
            bit = 1 << (2 * column + (row + int(game.flipped)) % 2)
            game.marked[row + 1] |= bit
            game.filled[row + 1] |= bit
            game.lost[row - pushed + 1, column], game.height = own.layers - layers, row + 1
            left[element.name] += layers
        for index, name in enumerate(left):
            if name in rules.named_goals and rules.named_goals[name].kind == "clear_all":
                game.left[CLEAR_GOALS + index] = left[name]
        return True

    def adopt(self, values: Json) -> set[str]:
        unknown = super().adopt(values) | self.batch.goals.adopt(self.game, values, ["clear_all"])
        if "top" in self._rules.named_goals:  # a count does not say which cells have been emptied
            unknown.add("goals_left")
        if self._rules.charge_every:
            self.game.charge = values.get("charge", 0)
            unknown |= {"charge"} - values.keys()
        return unknown | ({"free_rows"} if self._lost_count else set())

    def hangs_on(self, unsure: set[str], is_last_move: bool) -> bool:
        """The bar and the pressure decide a shot, and a win pays for the moves that are left."""
        pays = is_last_move and self._rules.leftover_score and not self.words[RESOLVING]
        may_be_won = "goals_left" in unsure and (self.words[END] == WON or pays)
        return bool(unsure & {"charge", "free_rows"} or may_be_won)

    def supply(self, tiles: Sequence[Any]) -> None:
        """After a gap in a game with swaps, nothing says which bubble was held back."""
        is_lost = self._rules.swap and self.game.moves
        self._shots, self._used = [] if is_lost else list(tiles), 0

    def used(self) -> int:
        return self._used

    def refills(self, used_before: int, drew: bool) -> int | None:
        return None if self._rules.swap else int(self.game.color != NO_COLOR)

    def check_form(self, move: Json) -> None:
        _ = self.batch.actions[move["move"]]

    def action(self, move: Json) -> int:
        if self._overflows:
            raise InputError("the board has already crossed the loss line")
        action, angles = self.batch.action(move["move"]), len(self.batch.angles)
        self._is_fireball = bool(self._rules.charge_every and self.batch.is_charged(0))
        if not self._is_fireball:
            self._color = self._next_color(move.get("color") or "", action >= angles)
        if not self._aim_error:
            return action
        self._aim_is_known = "angle" in move
        self.batch.packed[0].aim_error_steps = 0 if self._aim_is_known else self._aim_error
        if not self._aim_is_known:
            return action
        return self.batch.action(f"{move['angle']:.9f}") + angles * (action >= angles)

    def _next_color(self, logged: str, swaps: bool) -> str:
        shots, at = self._shots, self._used
        if at + swaps >= len(shots):
            self._used = len(shots)
            return logged
        shots[at], shots[at + swaps], self._used = shots[at + swaps], shots[at], at + 1
        return shots[at]

    def step(self) -> Chance:
        game = self.game
        if not self.words[RESOLVING]:
            is_known = bool(self._color or self._is_fireball)
            color = self._color or self._dealt[self.words[EFFECTS] % len(self._dealt)]
            game.queue[:2] = LETTERS.index(color)
            self.batch.step(self.live, self.actions, True)
            return Chance.NONE if is_known and self._aim_is_known else Chance.ALL
        pressures = game.rows_added
        self.batch.step(self.live, self.actions, True)
        new_row = self._rules.pressure == "row" and game.rows_added > pressures
        return Chance.NEW_TILES if new_row else Chance.NONE

    def hides_a_draw(self) -> bool:
        """No board shows the color of a shot that vanished, but a later blast may."""
        return not (self._rules.is_plain or self._color) and bool(self.game.vanished)

    def drawn_cells(self) -> list[list[int]]:
        width = 0 if self.words[RESOLVING] else self._rules.width(int(self.game.flipped))
        return [[0, column] for column in range(width)]

    def could_arrive(self, token: str, drawn: str | None = None) -> bool:
        return len(token) == 1 and token in self._dealt

    def rules_out(self, end: str, last: Json, has_position: bool) -> bool:
        game, rules = self.game, self._rules
        if end == "won" and rules.goals:
            kinds = rules.named_goals.items()
            shown = (
                self.batch.goals.left(game)[n] for n, goal in kinds if goal.kind == "clear_all"
            )
            return rule_out_a_win(rules, last) or (has_position and any(shown))
        ends = {
            "won": not (game.present or rules.goals),
            "overflow": self.batch.free_rows(game) < 0,
        }
        return has_position and not self._lost_count and not ends.get(end, not any(ends.values()))

    def properties(self) -> Mapping[str, tuple[Any, Any]]:
        return self._rules.catalog.knobs(self._rules.used_elements)

"""The bubble shooter, following a log. Its `refill_queue` is the colors shot."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from simtiles.builtin.bubble.batch import ANGLE, PLANES, BubbleBatch
from simtiles.builtin.bubble.records import LINES, State
from simtiles.builtin.bubble.rules import LETTERS
from simtiles.core.batch import RESOLVING, Json
from simtiles.core.follower import Chance, Event, Follower, Word
from simtiles.core.streams import EFFECTS
from simtiles.core.text import Grid, Memo


class BubbleFollower(Follower[BubbleBatch]):
    MOVE = ANGLE
    TILE = re.compile("[a-h]")
    TOKEN = "[-a-h]"
    NOTES = ("color", "angle", "free_rows")
    OF_ONE_MOVE = ("color", "angle")
    ADVICE = "Log each shot's `color`, and the `angle` flown if there is an aim error."
    TRACED_MOVE_KEYS = ("queue",)
    MOVE_KEYS: ClassVar = {
        "free_rows": int,
        "color": Annotated[Word, Field(pattern="^[a-hA-H]$")],
        "angle": Annotated[float, Field(ge=0, le=180)],
    }
    EVENTS: ClassVar = {
        **Follower.EVENTS,
        "landed": Event("where the shot lands", single=True),
        "dropped": Event("the bubbles dropped"),
    }
    ONE_TILE_A_MOVE = True
    game: State

    def __init__(self, batch: BubbleBatch) -> None:
        super().__init__(batch)
        self._shots: Sequence[str] = ()
        self._used, self._color, self._dealt = 0, "", ""
        self._aim_error, self._aim_is_known = batch.packed[0].aim_error_steps, True
        lines = (batch.word_of(name) + np.arange(LINES) for name in PLANES)
        self._grid_words = np.hstack([*map(batch.word_of, ("height", "state", "lowered")), *lines])
        self._actions = Memo(batch.action)
        self.move_limit = batch.rules.move_limit or None

    @classmethod
    def fit(cls, rules: Any, log: Json) -> Json:
        board = cls.read_rows("board", log["board"])
        if len(board[0]) == rules.columns and len(board) <= rules.rows:
            return {}
        return {"board": "\n".join(log["board"]), "rows": max(rules.rows, len(board))}

    def tidy(self, key: str, rows: Sequence[str]) -> Grid:
        """A client need not write the empty rows at the bottom."""
        grid = super().tidy(key, rows)
        while len(grid) > 1 and set(grid[-1]) == {"-"}:
            grid.pop()
        return grid

    def stored_position(self) -> bytes:
        return bytes(self.words[self._grid_words].tobytes())

    def begin(self, log: Json) -> set[str]:
        self.words[:] = 0
        rules, shown = self.batch.rules, set("".join(log["board"]).lower()) & set(LETTERS)
        self._dealt = "".join(sorted({*LETTERS[: rules.colors], *rules.refill_queue, *shown}))
        return set()

    def place(self, position: Json) -> bool:
        game, rules, board = self.game, self.batch.rules, self.tidy("board", position["board"])
        pressures = game.moves // rules.pressure_every
        game.lowered = pressures if rules.pressure == "ceiling" else 0
        game.state = len(board[0]) < rules.columns if rules.pressure == "row" else game.lowered
        widths = [rules.columns - self.batch.is_short(row) for row in range(len(board))]
        if list(map(len, board)) != widths or len(board) > rules.rows + 2:
            return False
        for name in PLANES:
            game[name][:] = 0
        game.filled[0], game.present, game.height = -1, 0, 0
        for row, tokens in enumerate(board):
            halves = range(self.batch.is_short(row), 2 * rules.columns, 2)
            colors = {h: LETTERS.index(t) for h, t in zip(halves, tokens, strict=False) if t != "-"}
            game.filled[row + 1] = sum(1 << half for half in colors)
            for bit, lines in enumerate((game.low, game.mid, game.high)):
                lines[row + 1] = sum(((c >> bit) & 1) << half for half, c in colors.items())
            if colors:
                game.present |= sum(1 << color for color in set(colors.values()))
                game.height = row + 1
        game.gauge = rules.rows - game.lowered - game.height
        return True

    def supply(self, tiles: Sequence[Any]) -> None:
        self._shots, self._used = tiles, 0

    def used(self) -> int:
        return self._used

    def action(self, move: Json) -> int:
        action: int = self._actions[move["move"]]
        queued = self._shots[self._used : self._used + 1]
        self._color, self._used = (queued[0] if queued else move.get("color", "")), self._used + 1
        if not self._aim_error:
            return action
        self._aim_is_known = "angle" in move
        self.batch.packed[0].aim_error_steps = 0 if self._aim_is_known else self._aim_error
        return self._actions[f"{move['angle']:.9f}"] if self._aim_is_known else action

    def step(self) -> Chance:
        game = self.game
        if not self.words[RESOLVING]:
            color = self._color or self._dealt[self.words[EFFECTS] % len(self._dealt)]
            game.queue[0] = LETTERS.index(color)
            self.batch.step(self.live, self.actions, True)
            return Chance.NONE if self._color and self._aim_is_known else Chance.ALL
        pressures = game.rows_added
        self.batch.step(self.live, self.actions, True)
        new_row = self.batch.rules.pressure == "row" and game.rows_added > pressures
        return Chance.NEW_TILES if new_row else Chance.NONE

    def drawn_cells(self) -> list[list[int]]:
        width = 0 if self.words[RESOLVING] else self.batch.rules.columns - self.batch.is_short(0)
        return [[0, column] for column in range(width)]

    def could_arrive(self, token: str, drawn: str | None = None) -> bool:
        return token in self._dealt

    def rules_out(self, end: str, last: Json, has_position: bool) -> bool:
        shown = {"won": not self.game.height, "overflow": self.game.gauge < 0}
        return has_position and not shown.get(end, not any(shown.values()))

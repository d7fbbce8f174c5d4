"""Minesweeper, following a log. What lies under a cell comes from `mines`, or from its boards."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from simtiles.builtin.minesweeper.batch import MinesweeperBatch
from simtiles.builtin.minesweeper.moves import COVERED, FLAGGED, MINE
from simtiles.builtin.minesweeper.records import State
from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError
from simtiles.core.follower import CELL, Chance, Follower, Rows
from simtiles.core.text import check_cells, has_shape, split_rows, write_grid

_VALUES = {str(count): count for count in range(9)} | {"#": COVERED, "f": FLAGGED, "*": MINE}
_UNKNOWN = COVERED  # dug, such a cell stays covered


def _around(flags: Array) -> Array:
    """How many are set in the three by three cells around each."""
    padded = np.zeros((flags.shape[0] + 2, flags.shape[1] + 2), np.int8)
    padded[1:-1, 1:-1] = flags
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])


class MinesweeperFollower(Follower[MinesweeperBatch]):
    MOVE = re.compile(f"f?{CELL}")
    TILE = re.compile("[0-9]")
    TOKEN = "[0-8#f*]"
    NOTES = ("lives", "open_share")
    ADVICE = "Or log the game's `mines`."
    GAME_KEYS: ClassVar = {"mines": Rows}
    MOVE_KEYS: ClassVar = {"lives": int, "open_share": float}
    game: State

    def __init__(self, batch: MinesweeperBatch) -> None:
        super().__init__(batch)
        self._under, self._seen = batch.inner(batch.hidden)[0], batch.inner(batch.seen)[0]
        self._first_dig = self._dig_is_known = self._has_mines = True

    @classmethod
    def fit(cls, rules: Any, log: Json) -> Json:
        size = super().fit(rules, log)
        mines = {"mines": "".join(log["mines"]).count("*")} if "mines" in log else {}
        return size and size | {"start": [0, 0]} | mines

    def stored_position(self) -> bytes:
        return bytes(self._seen.tobytes())

    def begin(self, log: Json) -> set[str]:
        self.words[:] = 0
        self.game.digs = 1  # so that the kernel lays no mines of its own
        self.batch.deal(self.live)
        self._first_dig = set("".join(log["board"]).lower()) <= set("#f ")
        self._has_mines = "mines" in log
        if self._has_mines:
            self._under[:] = self._numbers(log["mines"])
            return set()
        steps = (each for move in log["moves"] for each in (*move.get("rounds", ()), move))
        last = next(each for each in reversed([log, *steps]) if "board" in each)
        shown = self._values(last["board"])
        self._under[:] = _UNKNOWN if shown is None else np.where(shown == FLAGGED, _UNKNOWN, shown)
        return set()

    def _numbers(self, rows: list[str]) -> Array:
        grid = split_rows("\n".join(rows))
        check_cells("mines", grid, "[.*]", "* for a mine and . for none")
        if not has_shape(grid, self._seen.shape):
            raise InputError("mines: give it as many rows and columns as the board")
        mines = np.array(grid) == "*"
        return np.where(mines, MINE, _around(mines))

    def opening_facts(self, log: Json) -> Iterator[tuple[str, Any, Any]]:
        yield from super().opening_facts(log)
        if self._has_mines:
            yield "mines", self.batch.rules.mines, int((self._under == MINE).sum())

    def contradiction(self) -> str | None:
        if self._has_mines:
            return None
        under = self._under
        numbers, found, possible = under < COVERED, under == MINE, under >= COVERED
        wrong = numbers & ((under < _around(found)) | (under > _around(possible)))
        if wrong.any():
            return "no mines could give the number at {},{}".format(*np.argwhere(wrong)[0])
        if not found.sum() <= self.batch.rules.mines <= possible.sum():
            return f"this board cannot hold {self.batch.rules.mines} mines"
        return None

    def _values(self, rows: list[str]) -> Array | None:
        grid = self.tidy("board", rows)
        if not has_shape(grid, self._seen.shape):
            return None
        return np.array([[_VALUES[token] for token in row] for row in grid])

    def place(self, position: Json) -> bool:
        if (shown := self._values(position["board"])) is None:
            return False
        self._seen[:] = shown
        self.game.score, self.game.blown = (shown < COVERED).sum(), (shown == MINE).sum()
        self.game.logged = 0
        return True

    def adopt(self, values: Json) -> set[str]:
        return set()  # the board shows them all

    def action(self, move: Json) -> int:
        action, rule = self.batch.action(move["move"]), self.batch.rules.first_click
        self.game.proved, self._dig_is_known = True, True  # nothing here asks for the odds
        if action < self._under.size:
            under, first = self._under.flat[action], self._first_dig
            # A board after the dig must show the cell, so it is a difference if none does.
            self._dig_is_known, self._first_dig = under != _UNKNOWN or "board" in move, False
            forbidden = {"safe": under == MINE, "opening": under not in (0, _UNKNOWN)}
            if first and forbidden.get(rule):
                raise InputError(f'with first_click = "{rule}" a first dig cannot uncover this')
        return action

    def step(self) -> Chance:
        if not self._dig_is_known:
            return Chance.ALL
        # An unknown cell is opened as a number that no board shows, so that a flood ends there.
        unknown = self._under == _UNKNOWN
        self._under[unknown] = FLAGGED + 1
        self.batch.step(self.live, self.actions, True)
        self._under[unknown] = _UNKNOWN
        return Chance.NONE

    def hidden(self) -> Json:
        return {"mines": write_grid(np.where(self._under >= MINE, "*", ".").tolist())}

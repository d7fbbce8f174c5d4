"""Tap-merge, following a log."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from simtiles.builtin.tapmerge.batch import TapMergeBatch, grid_of
from simtiles.builtin.tapmerge.records import State
from simtiles.builtin.tapmerge.rules import MAX_QUEUE
from simtiles.core.batch import Json
from simtiles.core.follower import CELL, Count, Follower
from simtiles.core.text import Memo, has_shape


class TapMergeFollower(Follower[TapMergeBatch]):
    MOVE = re.compile(CELL)
    TOKEN = "[1-9][0-9]{0,8}"
    TILE = re.compile(TOKEN)
    NOTES = ("energy",)
    RUNNING = ("score", "energy")
    MOVE_KEYS: ClassVar = {"energy": Count}
    FALLS = True
    game: State

    def __init__(self, batch: TapMergeBatch) -> None:
        super().__init__(batch)
        self._actions, self._numerals = Memo(batch.action), Memo(str)

    def position(self) -> Json:
        numeral = self._numerals.__getitem__
        return {"board": [" ".join(map(numeral, row)) for row in self.batch.tiles.tolist()]}

    def action(self, move: Json) -> int:
        return int(self._actions[move["move"]])

    def begin(self, log: Json) -> set[str]:
        self.words[:] = 0
        self.game.energy = self.batch.rules.energy
        return set()

    def place(self, position: Json) -> bool:
        batch, energy = self.batch, self.game.energy
        board, packed = self.tidy("board", position["board"]), batch.packed[0]
        if not has_shape(board, batch.tiles.shape):
            return False
        grid_of(packed.values, batch.rules)[:], packed.fixed = np.array(board, int), True
        batch.deal(self.live)
        self.game.energy = energy
        return True

    def adopt(self, values: Json) -> set[str]:
        self.game.energy = values.get("energy", self.batch.rules.energy)
        return super().adopt(values) | ({"energy"} - values.keys())

    def rules_out(self, end: str, last: Json, has_position: bool) -> bool:
        return "energy" in last and (end == "energy") != (last["energy"] == 0)

    def supply(self, tiles: Sequence[Any]) -> None:
        tiles, packed = tiles[:MAX_QUEUE], self.batch.packed[0]
        packed.queue[: len(tiles)] = list(map(int, tiles))
        packed.queue_length, self.game.queued = len(tiles), 0

    def used(self) -> int:
        return int(self.game.queued)

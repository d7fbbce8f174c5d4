"""Tap-merge, following a log."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from simtiles.builtin.common.goal_places import GOAL_KEYS, rule_out_a_win
from simtiles.builtin.tapmerge import opening
from simtiles.builtin.tapmerge.batch import TapMergeBatch, grid_of
from simtiles.builtin.tapmerge.records import LevelState
from simtiles.builtin.tapmerge.rules import MAX_QUEUE
from simtiles.core.batch import RESOLVING, Json
from simtiles.core.follower import CELL, Count, Follower
from simtiles.core.text import Memo, has_shape


class TapMergeFollower(Follower[TapMergeBatch]):
    MOVE = re.compile(CELL)
    TOKEN = "[1-9][0-9]{0,8}"
    TILE = re.compile(TOKEN)
    NOTES = ("energy", "revives_used", "goals_left")
    RUNNING = ("score", *NOTES)
    MOVE_KEYS: ClassVar = {
        "energy": Count,
        "revives_used": Count,
        "goals_left": GOAL_KEYS["goals_left"],
    }
    FALLS = True
    game: LevelState

    def __init__(self, batch: TapMergeBatch) -> None:
        super().__init__(batch)
        self._actions, self._numerals = Memo(batch.action), Memo(str)
        self.move_limit = batch.rules.move_limit or None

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
        opening.deal(batch.games, batch.packed, self.live)
        self.game.energy = energy
        return True

    def adopt(self, values: Json) -> set[str]:
        game, rules = self.game, self.batch.rules
        game.energy = values.get("energy", rules.energy)
        unknown = super().adopt(values) | ({"energy"} - values.keys())
        if rules.revives:
            game.revives_used = values.get("revives_used", 0)
            unknown |= {"revives_used"} - values.keys()
        if "score" in rules.named_goals and "score" in unknown:
            unknown.add("goals_left")
        if goal := rules.named_goals.get("tile"):
            left = values.get("goals_left", {}).get("tile")
            game.highest_made = 0 if left is None else goal.total - left
            unknown |= {"goals_left"} if left is None else set()
        return unknown

    def hangs_on(self, unsure: set[str], is_last_move: bool) -> bool:
        """A win pays for the moves left and takes no revive, and the last revive may be spent."""
        rules = self.batch.rules
        matters = rules.revives or (rules.leftover_score and is_last_move)
        return bool(matters and unsure - {"score"} and not self.words[RESOLVING])

    def rules_out(self, end: str, last: Json, has_position: bool) -> bool:
        if end == "won":
            return not self.batch.rules.goals or rule_out_a_win(self.batch.rules, last)
        return "energy" in last and (end == "energy") != (last["energy"] == 0)

    def supply(self, tiles: Sequence[Any]) -> None:
        tiles, packed = tiles[:MAX_QUEUE], self.batch.packed[0]
        packed.queue[: len(tiles)] = list(map(int, tiles))
        packed.queue_length, self.game.queued = len(tiles), 0

    def used(self) -> int:
        return int(self.game.queued)

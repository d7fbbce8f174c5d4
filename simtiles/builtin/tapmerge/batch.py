"""Tap-merge as the play loop sees it."""

from typing import Any

import numpy as np

from simtiles.builtin.tapmerge import bots, dealing, moves
from simtiles.builtin.tapmerge.records import PackedRules, State
from simtiles.builtin.tapmerge.rules import Greedy, Lookahead, Scripted, TapMergeRules
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array, Batch, Json, cells_of
from simtiles.core.cells import unpack
from simtiles.core.settings import Bot
from simtiles.core.text import read_cell, split_rows, write_grid


class TapMergeBatch(Batch):
    RECORD = State.DTYPE

    def __init__(self, rules: TapMergeRules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self.rules, self.bot = rules, bot
        self.packed = PackedRules.boxed(rules)
        packed = self.packed[0]
        packed.falling = rules.refill_weights == "falling"
        packed.fixed = rules.board is not None
        packed.queue_length = len(rules.refill_queue)
        packed.queue[: len(rules.refill_queue)] = rules.refill_queue
        spots = [
            SIDE * column + row for row in range(rules.rows) for column in range(rules.columns)
        ]
        packed.spots[: len(spots)] = spots
        if rules.board:
            self.tiles(packed.values)[:] = np.array(split_rows(rules.board), int)
        self._plans, self._rollouts = bots.GroupPlan.zeros(bots.MAX_PLANS), State.zeros(1)
        self._heat = np.zeros((0, rules.rows, rules.columns), np.int32)

    def deal(self, live: Array) -> None:
        self._heat[: len(live)] = 0
        dealing.deal(self.games, self.packed, live)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        moves.step(self.games, self.packed, self._heat, live, actions, pause)

    def choose(self, live: Array, actions: Array) -> None:
        if isinstance(self.bot, Lookahead):
            effort = (self.bot.width, self.bot.samples, self._plans, self._rollouts)
            bots.choose_by_planning(self.games, self.packed, *effort, live, actions)
        elif isinstance(self.bot, Greedy):
            bots.choose_longest_cascade(self.games, self.packed, self._rollouts, live, actions)
        elif isinstance(self.bot, Scripted):
            bots.choose_first_merge(self.games, self.packed, live, actions)
        else:
            self.choose_at_random(live, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        bots.choose_at_random(self.games, self.packed, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        seen = {name: self.games[name][live] for name in ("energy", "highest")}
        return {"tiles": self.tiles(self.games["values"])[live], **seen}

    def legal(self, live: Array) -> Array:
        return np.ones((len(live), self.rules.rows * self.rules.columns), bool)

    def start_heat(self) -> None:
        self._heat = np.zeros((len(self.games), *self._heat.shape[1:]), np.int32)

    def heat(self, name: str, count: int) -> Array:
        return self._heat[:count]

    def board(self) -> list[str]:
        return write_grid(self.tiles(self.games["values"][0]).astype(str).tolist())

    def last_round(self) -> Json:
        game = self.games[0]
        column, row = divmod(int(game["at"]), SIDE)
        return {
            "cleared": cells_of(unpack(game["cleared"], self.rules.rows, self.rules.columns)),
            "made": [{"cell": [row, column], "tile": str(game["made"])}],
            "fired": [],
        }

    def arrivals(self) -> list[tuple[list[int], Any]]:
        if not self.games["resolving"][0]:
            return []
        values = self.tiles(self.games["values"][0])
        counts = [bits.bit_count() for bits in self.games["cleared"][0].tolist()]
        cells = ([row, column] for column, n in enumerate(counts) for row in reversed(range(n)))
        return [(cell, int(values[tuple(cell)])) for cell in cells]

    def notes(self) -> Json:
        return {"energy": int(self.games["energy"][0])}

    def action(self, move: str) -> int:
        row, column = read_cell(move, self.rules.rows, self.rules.columns)
        return row * self.rules.columns + column

    def move(self, action: int) -> str:
        return "{},{}".format(*divmod(action, self.rules.columns))

    def tiles(self, values: Array) -> Array:
        grid = values.reshape(*values.shape[:-1], -1, SIDE)
        return grid[..., 1 : self.rules.rows + 1, : self.rules.columns]

"""Tap-merge as the play loop sees it."""

from typing import Any

import numpy as np

from simtiles.builtin.tapmerge import bots, moves, opening
from simtiles.builtin.tapmerge.records import PackedRules, State
from simtiles.builtin.tapmerge.rules import Greedy, Lookahead, Scripted, TapMergeRules
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array, Batch, Json, cells_of
from simtiles.core.cells import unpack
from simtiles.core.records import Records
from simtiles.core.settings import Bot
from simtiles.core.text import read_cell, split_rows, write_grid


def grid_of(values: Array, rules: TapMergeRules) -> Array:
    """A view of some games' `values`, as (..., rows, columns)."""
    grid = values.reshape(*values.shape[:-1], -1, SIDE)
    return grid[..., 1 : rules.rows + 1, : rules.columns]


def _packed(rules: TapMergeRules) -> Records[PackedRules]:
    box = PackedRules.boxed(rules)
    packed = box[0]
    packed.falling = rules.refill_weights == "falling"
    packed.fixed = rules.board is not None
    if rules.board:
        grid_of(packed.values, rules)[:] = np.array(split_rows(rules.board), int)
    packed.queue_length = len(rules.refill_queue)
    packed.queue[: packed.queue_length] = rules.refill_queue
    spots = [SIDE * column + row for row in range(rules.rows) for column in range(rules.columns)]
    packed.spots[: len(spots)] = spots
    return box


class TapMergeBatch(Batch):
    RECORD = State.DTYPE

    def __init__(self, rules: TapMergeRules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self.game: State = self.games[0]  # the one that a replay plays
        self.rules, self.bot = rules, bot
        self.tiles = grid_of(self.game.values, rules)
        self.packed = _packed(rules)
        self._plans, self._rollouts = bots.GroupPlan.zeros(bots.MAX_PLANS), State.zeros(2)
        self._spots = np.zeros(rules.group_size, np.int64)
        self._heat = np.zeros((0, rules.rows, rules.columns), np.int32)

    def deal(self, live: Array) -> None:
        self._heat[: len(live)] = 0
        opening.deal(self.games, self.packed, live)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        moves.step(self.games, self.packed, self._heat, live, actions, pause)

    def choose(self, live: Array, actions: Array) -> None:
        if isinstance(self.bot, Lookahead):
            effort = (self.bot.width, self.bot.samples, self._plans, self._rollouts, self._spots)
            bots.choose_by_planning(self.games, self.packed, *effort, live, actions)
        elif isinstance(self.bot, Greedy):
            bots.choose_longest_cascade(
                self.games, self.packed, self._rollouts, self._spots, live, actions
            )
        elif isinstance(self.bot, Scripted):
            bots.choose_first_merge(self.games, self.packed, live, actions)
        else:
            self.choose_at_random(live, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        bots.choose_at_random(self.games, self.packed, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        seen = {name: self.games[name][live] for name in ("energy", "highest")}
        return {"tiles": grid_of(self.games["values"], self.rules)[live], **seen}

    def legal(self, live: Array) -> Array:
        return np.ones((len(live), self.rules.rows * self.rules.columns), bool)

    def start_heat(self) -> None:
        self._heat = np.zeros((len(self.games), *self._heat.shape[1:]), np.int32)

    def heat(self, name: str, count: int) -> Array:
        return self._heat[:count]

    def board(self) -> list[str]:
        return write_grid(self.tiles.astype(str).tolist())

    def last_round(self) -> Json:
        game = self.game
        column, row = divmod(int(game.at), SIDE)
        return {
            "cleared": cells_of(unpack(game.cleared, self.rules.rows, self.rules.columns)),
            "made": [{"cell": [row, column], "tile": str(game.made)}],
            "fired": [],
        }

    def arrivals(self) -> list[tuple[list[int], Any]]:
        if not self.game.resolving:
            return []
        counts = [bits.bit_count() for bits in self.game.cleared.tolist()]
        cells = ([row, column] for column, n in enumerate(counts) for row in reversed(range(n)))
        return [(cell, int(self.tiles[tuple(cell)])) for cell in cells]

    def notes(self) -> Json:
        return {"energy": int(self.game.energy)}

    def action(self, move: str) -> int:
        row, column = read_cell(move, self.rules.rows, self.rules.columns)
        return row * self.rules.columns + column

    def move(self, action: int) -> str:
        return "{},{}".format(*divmod(action, self.rules.columns))

"""Tap-merge as the play loop sees it."""

from functools import cached_property
from typing import Any

import numpy as np

from simtiles.builtin.common.goal_places import GoalPlaces
from simtiles.builtin.common.goals import SCORE_GOAL
from simtiles.builtin.tapmerge import bots, goals, moves, opening
from simtiles.builtin.tapmerge.records import TILE_GOAL, LevelState, PackedRules, State
from simtiles.builtin.tapmerge.rules import MAX_QUEUE, Greedy, Lookahead, Scripted, TapMergeRules
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array, Batch, Json, cells_of
from simtiles.core.cells import unpack
from simtiles.core.records import Records, aligned_zeros
from simtiles.core.settings import Bot
from simtiles.core.text import read_cell, split_rows, write_grid

_QUEUED = 1000


def grid_of(values: Array, rules: TapMergeRules) -> Array:
    """A view of some games' `values`, as (..., rows, columns)."""
    grid = values.reshape(*values.shape[:-1], -1, SIDE)
    return grid[..., 1 : rules.rows + 1, : rules.columns]


def _packed(rules: TapMergeRules, places: GoalPlaces) -> Records[PackedRules]:
    box = PackedRules.boxed(rules)
    packed = box[0]
    packed.falling = rules.refill_weights == "falling"
    packed.revived_energy = min(rules.revive_energy or rules.energy, rules.energy)
    places.pack(packed)
    packed.fixed = rules.board is not None
    if rules.board:
        grid_of(packed.values, rules)[:] = np.array(split_rows(rules.board), int)
    packed.queue_length = len(rules.refill_queue)
    packed.queue[: packed.queue_length] = rules.refill_queue
    spots = [SIDE * column + row for row in range(rules.rows) for column in range(rules.columns)]
    packed.spots[: len(spots)] = spots
    return box


class TapMergeBatch(Batch):
    def __init__(self, rules: TapMergeRules, bot: Bot, size: int) -> None:
        self.RECORD = State.DTYPE if rules.is_plain else LevelState.DTYPE
        super().__init__(rules, bot, size)
        self.game: LevelState = self.games[0]  # the one that a replay plays
        self.rules, self.bot = rules, bot
        self.tiles = grid_of(self.game.values, rules)
        self.goals = GoalPlaces(rules, lambda g: TILE_GOAL if g.kind == "tile" else SCORE_GOAL)
        self.packed, self._is_level = _packed(rules, self.goals), not rules.is_plain
        self._plans, self._rollouts = (
            bots.GroupPlan.zeros(bots.MAX_PLANS),
            aligned_zeros(2, self.RECORD),
        )
        self._spots = np.zeros(rules.group_size, np.int64)
        self._heat = np.zeros((0, rules.rows, rules.columns), np.int32)

    @cached_property
    def array_columns(self) -> dict[str, tuple[str, int]]:
        return self.goals.columns()

    def deal(self, live: Array) -> None:
        self._heat[: len(live)] = 0
        opening.deal(self.games, self.packed, live)
        if self._is_level:
            goals.judge(self.games, self.packed, live)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        moves.step(self.games, self.packed, self._heat, live, actions, pause)
        if self._is_level:
            goals.judge(self.games, self.packed, live)

    def choose(self, live: Array, actions: Array) -> None:
        if isinstance(self.bot, Lookahead):
            effort = (self.bot.width, self.bot.samples, self._plans, self._rollouts, self._spots)
            bots.choose_by_planning(self.games, self.packed, *effort, live, actions)
        elif isinstance(self.bot, Greedy):
            bots.choose_best_cascade(
                self.games, self.packed, self._rollouts, self._spots, live, actions
            )
        elif isinstance(self.bot, Scripted):
            bots.choose_first_merge(self.games, self.packed, live, actions)
        else:
            self.choose_at_random(live, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        bots.choose_at_random(self.games, self.packed, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        games, rules = self.games, self.rules
        seen = {"tiles": grid_of(games["values"], rules), **self.goals.observe(games)}
        if rules.revives:
            seen["revives_left"] = rules.revives - games["revives_used"]
        seen |= {name: games[name] for name in ("energy", "highest")}
        return {name: values[live] for name, values in seen.items()}

    def legal(self, live: Array) -> Array:
        return np.ones((len(live), self.rules.rows * self.rules.columns), bool)

    def start_heat(self) -> None:
        self._heat = np.zeros((len(self.games), *self._heat.shape[1:]), np.int32)

    def heat(self, name: str, count: int) -> Array:
        return self._heat[:count]

    def extend(self, live: Array, extra: int) -> None:
        self.packed[0].move_limit = self.rules.move_limit + extra
        goals.play_on(self.games, live)

    def written_deal(self) -> Json:
        """While refills follow the highest tile, no queue can stand for them."""
        rules, values = self.rules, np.zeros(_QUEUED, np.int64)
        count = opening.draw_refills(self.games[:1].copy(), self.packed, values)
        queue = rules.refill_queue + values[:count].tolist()
        return {"board": "\n".join(self.board()), "refill_queue": queue[:MAX_QUEUE]}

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
        revives = {"revives_used": int(self.game.revives_used)} if self.rules.revives else {}
        return {"energy": int(self.game.energy), **revives, **self.goals.notes(self.game)}

    def action(self, move: str) -> int:
        row, column = read_cell(move, self.rules.rows, self.rules.columns)
        return row * self.rules.columns + column

    def move(self, action: int) -> str:
        return "{},{}".format(*divmod(action, self.rules.columns))

"""Match-3 as the play loop sees it."""

import numpy as np

from simtiles.core.batch import Array, Batch, Json, Record, boxed, cells_of
from simtiles.core.errors import InputError
from simtiles.core.plane import unpack
from simtiles.core.settings import Bot
from simtiles.core.text import read_cell, write_grid
from simtiles.games.match3 import bots, moves, records
from simtiles.games.match3.measures import GOALS
from simtiles.games.match3.rules import LETTERS, Greedy, Lookahead, Match3Rules, Scripted

_DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_MARKS = ("", *records.MARKS.values())


class Match3Batch(Batch):
    RECORD = records.GAME

    def __init__(self, rules: Match3Rules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self.rules, self.bot = rules, bot
        self._rules = boxed(records.rules_record(rules))
        self._taste = boxed(bots.taste_record(bot))
        self._rated, self._sequels = np.zeros((2, bots.MAX_SWAPS), bots.SWAP)
        self._dreams = np.zeros(1, self.RECORD)

    def deal(self, live: Array) -> None:
        moves.deal(self.games, self._rules, live)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        moves.step(self.games, self._rules, live, actions, pause)

    def choose(self, live: Array, actions: Array) -> None:
        shared = (self.games, self._rules, self._taste, self._rated)
        if isinstance(self.bot, Lookahead):
            bots.choose_by_sampling(*shared, self._sequels, self._dreams, live, actions)
        elif isinstance(self.bot, Scripted | Greedy):
            bots.choose_by_first_round(*shared, live, actions)
        else:
            self.choose_at_random(live, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        bots.choose_at_random(self.games, self._rules, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        games = self.games[live]
        ground = self._grids(games["ground"])
        crates = ground["crate1"] + ground["crate2"] + ground["crate3"]
        colors, specials = self._tiles(games["tiles"])
        return {
            "colors": colors,
            "specials": specials,
            "holes": (ground["free"] == 0) & (crates == 0),
            "crates": crates,
            "jelly": ground["jelly1"] + ground["jelly2"],
            "goals_left": games["left"],
            "to_collect": games["to_collect"],
            "seconds_left": games["clock"] / 1000 if self.rules.time_limit else np.zeros(len(live)),
        }

    def legal(self, live: Array) -> Array:
        across, down = self._grids(self.games["swaps"][live]).values()
        directions = (across, down, np.roll(across, 1, axis=2), np.roll(down, 1, axis=1))
        return np.stack(directions, axis=-1).reshape(len(live), -1).astype(bool)

    def board(self) -> list[str]:
        seen = {name: values[0] for name, values in self.observe(np.arange(1)).items()}
        tokens = self._tokens(self.games["tiles"][0])
        tokens[seen["holes"]] = "#"
        for layers in (1, 2, 3):
            tokens[seen["crates"] == layers] = f"X{layers}"
        return write_grid(tokens.tolist())

    def last_round(self) -> Json:
        last = {name: cells_of(grid) for name, grid in self._grids(self.games["last"][0]).items()}
        tokens = self._tokens(self.games["last_tiles"][0])
        made = [{"cell": cell, "tile": str(tokens[tuple(cell)])} for cell in last["made"]]
        return {"cleared": last["cleared"], "made": made, "fired": last["fired"]}

    def notes(self) -> Json:
        game = self.games[0]
        notes: Json = {
            "seconds_left": int(game["clock"]) / 1000 if self.rules.time_limit else None,
            "shuffled": bool(game["shuffled"]),
        }
        if self.rules.goals:
            left = zip(GOALS, game["left"].tolist(), self._rules["goals"][0], strict=True)
            notes["goals_left"] = {goal: amount for goal, amount, total in left if total}
        if self.rules.jelly:
            notes["jelly"] = write_grid(self.observe(np.arange(1))["jelly"][0].astype(str).tolist())
        return notes

    def action(self, move: str) -> int:
        if move.count("-") != 1:
            raise InputError("write a swap as two cells, like 5,5-6,5")
        rows, columns = self.rules.rows, self.rules.columns
        (row, column), target = (read_cell(text, rows, columns) for text in move.split("-"))
        direction = (target[0] - row, target[1] - column)
        if direction not in _DIRECTIONS:
            raise InputError("the cells are not neighbors; swap two that share a side")
        action = 4 * (row * columns + column) + _DIRECTIONS.index(direction)
        legal = self.legal(np.arange(1))[0]
        if not legal[action]:
            raise InputError(
                f"it makes no run and is no pair; {self.move(int(legal.argmax()))} is legal"
            )
        return action

    def move(self, action: int) -> str:
        row, column = divmod(action // 4, self.rules.columns)
        down, right = _DIRECTIONS[action % 4]
        return f"{row},{column}-{row + down},{column + right}"

    def _grids(self, planes: Record) -> dict[str, Array]:
        rows, columns = self.rules.rows, self.rules.columns
        return {name: unpack(planes[name], rows, columns) for name in planes.dtype.names}

    def _tiles(self, stored: Record) -> tuple[Array, Array]:
        """Colors (-1 for none) and specials (0 for none, then as in `records.MARKS`)."""
        grids = self._grids(stored)
        colors = np.where(grids["colored"], grids["low"] + 2 * grids["mid"] + 4 * grids["high"], -1)
        return colors, grids["row"] + 2 * grids["column"] + 3 * grids["bomb"] + 4 * grids["rainbow"]

    def _tokens(self, stored: Record) -> Array:
        colors, specials = self._tiles(stored)
        return np.char.add(np.array([*LETTERS, ""])[colors], np.array(_MARKS)[specials])

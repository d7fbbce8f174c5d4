"""Minesweeper as the play loop sees it."""

from functools import cached_property

import numpy as np

from simtiles.builtin.minesweeper import bots, moves
from simtiles.builtin.minesweeper.deductions import first_memory
from simtiles.builtin.minesweeper.moves import BORDER, COVERED, FLAGGED, MINE
from simtiles.builtin.minesweeper.records import PackedRules, State
from simtiles.builtin.minesweeper.rules import Greedy, Lookahead, MinesweeperRules, Scripted
from simtiles.builtin.minesweeper.workspace import Workspace, new_workspace
from simtiles.core.batch import Array, Batch, Json
from simtiles.core.errors import InputError
from simtiles.core.records import Records
from simtiles.core.settings import Bot
from simtiles.core.text import read_cell, split_rows, write_grid

_TOKENS = np.array([*"012345678#F", *"*" * (MINE - FLAGGED)])


def _packed(rules: MinesweeperRules, covered: Array) -> Records[PackedRules]:
    rows, columns, width = rules.rows, rules.columns, rules.columns + 2
    box = PackedRules.boxed(rules)
    packed = box[0]
    packed.cells = rows * columns
    packed.first_dig = rules.start[0] * columns + rules.start[1]
    packed.reach = ("unprotected", "safe", "opening").index(rules.first_click) - 1
    packed.fixed = rules.board is not None
    packed.around[:] = [r * width + c for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
    places = np.flatnonzero(covered == COVERED)
    packed.places[: len(places)] = places
    packed.neighbors[places] = (covered[places[:, None] + packed.around] == COVERED).sum(axis=1)
    return box


def _first_hidden(rules: MinesweeperRules, packed: PackedRules, covered: Array) -> Array:
    """The border, and a fixed board's mines and counts."""
    hidden = covered & BORDER
    mines = packed.places[np.flatnonzero(np.array(split_rows(rules.board or "")) == "*")]
    hidden[mines] = MINE
    np.add.at(hidden, mines[:, None] + packed.around, 1)
    return hidden


class MinesweeperBatch(Batch):
    RECORD = State.DTYPE

    def __init__(self, rules: MinesweeperRules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self.game: State = self.games[0]  # the one that a replay plays
        board = np.full((rules.rows, rules.columns), COVERED, np.int8)
        self._covered = covered = np.pad(board, 1, constant_values=BORDER).ravel()
        self.rules, self.bot, self.packed = rules, bot, _packed(rules, covered)
        self._first_hidden = _first_hidden(rules, self.packed[0], covered)
        self._first_memory = first_memory(self.packed[0], covered)
        self._cells, places = board.size, len(covered)
        self.hidden, self.seen, self._trial = np.zeros((3, size, places), np.int8)
        self._log = np.zeros((size, places), np.int16)
        self._memory = np.zeros((size, 4, places), np.int16)
        self._todo = np.zeros(9 * places, np.int16)
        self._guess: Json = {}

    @cached_property
    def _workspace(self) -> Records[Workspace]:
        return new_workspace(self.bot if isinstance(self.bot, Greedy) else Greedy(), self._cells)

    def deal(self, live: Array) -> None:
        self.seen[live] = self._trial[live] = self._covered
        self.hidden[live], self._memory[live] = self._first_hidden, self._first_memory

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        game = self.game
        if pause and not game.resolving:
            guess = bool(game.digs and not game.proved and actions[0] < self._cells)
            self._guess = {"guess": guess}
            if guess:
                self._guess["mine_probability"] = float(self.mine_chances().flat[actions[0]])
        grids = (self.hidden, self.seen, self._log, self._trial)
        moves.step(self.games, self.packed, *grids, live, actions, pause)

    def choose(self, live: Array, actions: Array) -> None:
        if not isinstance(self.bot, Scripted | Greedy):
            return self.choose_at_random(live, actions)
        solves, stuck = isinstance(self.bot, Greedy), live.copy()
        game, notes = (self.games, self.packed), (self._memory, self._todo)
        shown = (self.seen, self._log)
        count = bots.choose_by_single_cells(*game, *shown, *notes, not solves, stuck, actions)
        stuck = stuck[:count]
        if solves:
            bots.choose_safest(*game, *notes, self._workspace, stuck, actions)
        if isinstance(self.bot, Lookahead):
            bots.rethink_guesses(*game, self._memory, self._workspace, stuck, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        bots.choose_at_random(self.games, self.packed, self.seen, live, actions)

    def review(self, live: Array, actions: Array) -> None:
        shown, notes = (self.seen, self._log), (self._memory, self._todo)
        bots.prove_digs(self.games, self.packed, *shown, *notes, self._workspace, live, actions)

    def mine_chances(self) -> Array:
        """Of game 0, after its first dig. It works on copies, so that the bot learns nothing."""
        chances, shown = np.zeros(self._cells), (self.seen[0], self._log[0])
        game, notes = self.games[:1].copy(), (self._memory[0].copy(), self._todo)
        bots.mine_chances(game, self.packed, *shown, *notes, self._workspace, chances)
        return chances.reshape(self.rules.rows, -1)

    def observe(self, live: Array) -> dict[str, Array]:
        seen = self.inner(self.seen[live])
        return {
            "cells": np.select([seen == MINE, seen >= COVERED], [-2, -1], seen),
            "mines": np.full(len(live), self.rules.mines),
            "lives": self.rules.lives - self.games["blown"][live],
        }

    def legal(self, live: Array) -> Array:
        """Digs only: flags are marks, which a bot has no use for."""
        covered = np.isin(self.inner(self.seen[live]), (COVERED, FLAGGED)).reshape(len(live), -1)
        covered[self.games["digs"][live] == 0] = np.arange(self._cells) == self.packed[0].first_dig
        return covered

    def heat(self, name: str, count: int) -> Array:
        games, last = np.arange(count), np.zeros_like(self.seen[:count])
        last[games, self._log[games, self.games["logged"][:count] - 1]] = 1
        return self.inner(last)

    def board(self) -> list[str]:
        return write_grid(_TOKENS[self.inner(self.seen)[0]].tolist())

    def last_round(self) -> Json:
        game = self.game
        places = np.sort(self._log[0, game.logged - game.combo : game.logged])
        cleared = np.column_stack(np.divmod(places, self.rules.columns + 2)) - 1
        return {"cleared": cleared.tolist(), "made": [], "fired": []}

    def written_deal(self) -> Json:
        first = np.zeros(1, np.int64)
        self.step(first, first + self.packed[0].first_dig, False)  # mines are laid at the first dig
        mines = np.where(self.inner(self.hidden)[0] & MINE, "*", ".")
        return {"board": "\n".join(write_grid(mines.tolist())), "first_click": "unprotected"}

    def notes(self) -> Json:
        game = self.game
        share = int(game.score) / max(self._cells - self.rules.mines, 1)
        return {"open_share": share, "lives": self.rules.lives - int(game.blown), **self._guess}

    def action(self, move: str) -> int:
        rules, flag = self.rules, move.startswith("f")
        row, column = read_cell(move.removeprefix("f"), rules.rows, rules.columns)
        if self.inner(self.seen)[0, row, column] not in (COVERED, FLAGGED):
            raise InputError("that cell is already open; choose a covered one")
        crowded = rules.mines > self._cells - rules.protected(row, column)
        if crowded and not flag and not self.game.digs:
            raise InputError("too few cells would be left for the mines; dig nearer a corner first")
        return row * rules.columns + column + (self._cells if flag else 0)

    def move(self, action: int) -> str:
        row, column = divmod(action % self._cells, self.rules.columns)
        return f"f{row},{column}" if action >= self._cells else f"{row},{column}"

    def inner(self, grids: Array) -> Array:
        return grids.reshape(len(grids), self.rules.rows + 2, -1)[:, 1:-1, 1:-1]

"""Match-3 as the play loop sees it."""

from functools import cached_property
from typing import Any

import numpy as np

from simtiles.builtin.common.goal_places import GoalPlaces
from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3 import diagnosis
from simtiles.builtin.match3.bots import greedy
from simtiles.builtin.match3.bots.player import Player
from simtiles.builtin.match3.bots.settings import Greedy, Scripted, TrainedBot
from simtiles.builtin.match3.engine import moves
from simtiles.builtin.match3.level.specials import PAIRS, SPECIALS
from simtiles.builtin.match3.packing.level import pack_level
from simtiles.builtin.match3.packing.numbering import Numbering
from simtiles.builtin.match3.packing.rules import pack_rules
from simtiles.builtin.match3.rules import MAX_QUEUE, Match3Rules
from simtiles.builtin.match3.state import Heat, PlainState, Scratch, State
from simtiles.builtin.match3.trace.reader import BoardReader
from simtiles.core.batch import CAPPED, MAX_ROUNDS, PLAYING, Array, Batch, Json
from simtiles.core.cells import unpack
from simtiles.core.errors import InputError
from simtiles.core.settings import Bot
from simtiles.core.streams import TILES, coming_draws
from simtiles.core.text import read_cell, write_cell

_DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_QUEUED_FOR_A_MOVE = 40
_STEPS_IN_16_BITS = 2**16 // (MAX_ROUNDS + 1)


class Match3Batch(Batch):
    def __init__(self, rules: Match3Rules, bot: Bot, size: int) -> None:
        self.RECORD = PlainState.DTYPE if rules.is_plain else State.DTYPE
        super().__init__(rules, bot, size)
        self.rules = rules
        self.numbering = Numbering(rules.layout)
        self.goals = GoalPlaces(rules, self.numbering.goal)
        self._reader = BoardReader(rules, self.numbering, self.goals)
        self.packed = pack_rules(rules, self.numbering, self.goals)
        self.level = None if rules.is_plain else pack_level(rules, self.numbering)
        self.scratch = Scratch.boxed()
        self._shared = (self.games, self.packed, self.level, self.scratch)
        self.change_bot(bot)
        # Kernels count in 16 bits, which are added to `_earlier_heat` before they can overflow.
        self._heat, self._earlier_heat, self._steps = Heat.zeros(0), np.zeros((), np.int64), 0
        # For a replay: game 0, and its planes now and before the last step.
        self._game, self._planes = self.games[0], self.games["planes"][0]
        self._before = self._planes.copy()
        self._journal: Array = self.scratch[0]["journal"]
        self._earlier_arrivals: list[tuple[list[int], Any]] = []
        self._between_rounds: Json = {}
        self.phase_began = False

    def change_bot(self, bot: Bot) -> None:
        thinks = isinstance(bot, Scripted | Greedy | TrainedBot)
        self._player = Player(bot, self._shared) if thinks else None

    @cached_property
    def array_columns(self) -> dict[str, tuple[str, int]]:
        places = {f"pair_{pair}": ("pairs_by_kind", place) for place, pair in enumerate(PAIRS)}
        places |= {f"made_{name}": ("made", kind) for kind, name in enumerate(SPECIALS)}
        return places | self.goals.columns()

    def deal(self, live: Array) -> None:
        self._heat["planes"][: len(live)] = 0
        self._earlier_heat, self._steps = np.zeros((), np.int64), 0
        moves.play(*self._shared, self._heat, live, live, False)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        if not pause:
            moves.play(*self._shared, self._heat, live, actions, False)
            self._steps += 1
            if self._steps % _STEPS_IN_16_BITS == 0:
                self._earlier_heat = self._cleared()
                self._heat["planes"] = 0
            return
        game = self._game
        if not game["resolving"]:
            self._between_rounds = {}
        rounds, self.phase_began, self._earlier_arrivals = game["rounds"], False, []
        while game["rounds"] == rounds:
            self._before[:] = self._planes
            moves.play(*self._shared, self._heat, live, actions, True)
            if not game["resolving"]:
                return
            if game["rounds"] == rounds and game["combo"]:  # belts turned, or elements acted
                self.phase_began, self._earlier_arrivals = True, self.arrivals()
                for key, events in self._reader.round(self.journal(), self._before).items():
                    if events:
                        self._between_rounds.setdefault(key, []).extend(events)

    def choose(self, live: Array, actions: Array) -> None:
        (self._player.choose if self._player else self.choose_at_random)(live, actions)

    def reasons(self) -> list[tuple[int, Json]]:
        return self._player.reasons() if self._player else []

    def choose_at_random(self, live: Array, actions: Array) -> None:
        greedy.choose_at_random(self.games, self.packed, self.level, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        return self._reader.observe(self.games[live])

    def legal(self, live: Array) -> Array:
        across, down = (
            unpack(self.games[name][live], self.rules.rows, self.rules.columns)
            for name in ("swaps_across", "swaps_down")
        )
        directions = (across, down, np.roll(across, 1, axis=2), np.roll(down, 1, axis=1))
        legal = np.stack(directions, axis=-1).reshape(len(live), -1).astype(bool)
        if self.rules.colored_specials:
            return legal
        taps = unpack(self.games["taps"][live], self.rules.rows, self.rules.columns)
        return np.hstack([legal, taps.reshape(len(live), -1).astype(bool)])

    def start_heat(self) -> None:
        self._heat = Heat.zeros(len(self.games))

    def _cleared(self) -> Array:
        counts = self._heat["planes"][:, : self.rules.rows, : self.rules.columns]
        return np.asarray(counts + self._earlier_heat)

    def heat(self, name: str, count: int) -> Array:
        if name == diagnosis.CLEARED:
            return self._cleared()[:count]
        planes, numbering = self.games["planes"][:count], self.numbering
        wanted = np.zeros_like(planes[:, 0])
        if name == diagnosis.UNPAINTED:
            assert self.rules.layout.paint
            painted = planes[:, numbering.plane[self.rules.layout.paint.name]]
            wanted = self.packed[0].cells & ~painted
        for goal in diagnosis.clearing_goals(self.rules) if name == diagnosis.LEFT else ():
            unmet = self.games["left"][:count, numbering.goal(goal), None] > 0
            wanted |= self._reader.cells_of(planes, goal.subject) * unmet
        return unpack(wanted, self.rules.rows, self.rules.columns)

    def extend(self, live: Array, extra: int) -> None:
        self.packed[0].move_limit = self.rules.move_limit + extra
        # Running out of moves hid that the last one never came to rest.
        self.games["end"][live] = np.where(self.games["combo"][live] < MAX_ROUNDS, PLAYING, CAPPED)

    def board(self) -> list[str]:
        return list(self.position()["board"])

    def position(self) -> Json:
        return self._reader.position(self._planes)

    def last_round(self) -> Json:
        before = {"before": self._reader.position(self._before)} if self.phase_began else {}
        return self._reader.round(self.journal(), self._before) | before

    def written_deal(self) -> Json:
        rules, game = self.rules, self._game
        length = min(_QUEUED_FOR_A_MOVE * (rules.move_limit or 100), MAX_QUEUE)
        draws = coming_draws(game["streams"][TILES], length)
        colors = np.searchsorted(self.packed[0].color_draws[0], draws, "right")
        queue = rules.refill_queue[game["queued"] :] + [LETTERS[color] for color in colors]
        return {"board": "\n".join(self.board()), "refill_queue": queue[:length]}

    def arrivals(self) -> list[tuple[list[int], Any]]:
        return self._earlier_arrivals + self._reader.arrivals(self.journal(), self._planes)

    def journal(self) -> Array:
        return self._journal[: self.scratch[0].journal_length]

    def notes(self) -> Json:
        game, rules = self._game, self.rules
        notes: Json = {
            "seconds_left": int(game["clock"]) / 1000 if rules.time_limit else None,
            "shuffled": bool(game["shuffled"]),
        }
        notes |= self.goals.notes(game)
        return notes | self._reader.short_grids(self._planes) | self._between_rounds

    def action(self, move: str) -> int:
        rules = self.rules
        if rules.input == "tap" or ("-" not in move and not rules.colored_specials):
            row, column = read_cell(move, rules.rows, rules.columns)
            action = (4 * rules.rows + row) * rules.columns + column
            reason = "it is no special that can fire"
            reason += ", and its group is too small" if rules.input == "tap" else ""
        else:
            action, reason = self._swap(move), "it makes no match and is no pair"
            reason += "" if rules.is_plain else ", or something there does not swap"
        if not self._is_legal(action):
            legal = self.legal(np.arange(1))[0]
            instead = f"{self.move(int(legal.argmax()))} is legal" if legal.any() else "nothing is"
            raise InputError(f"{reason}; {instead}")
        return action

    def _is_legal(self, action: int) -> bool:
        rows, columns = self.rules.rows, self.rules.columns
        if action >= 4 * rows * columns:
            (row, column), marks = divmod(action - 4 * rows * columns, columns), "taps"
        else:
            (row, column), (down, right) = divmod(action // 4, columns), _DIRECTIONS[action % 4]
            row, column = row + min(down, 0), column + min(right, 0)
            marks = "swaps_down" if down else "swaps_across"
        return bool((int(self._game[marks][column]) >> row) & 1)

    def move(self, action: int) -> str:
        rows, columns = self.rules.rows, self.rules.columns
        if action >= 4 * rows * columns:
            return write_cell(divmod(action - 4 * rows * columns, columns))
        row, column = divmod(action // 4, columns)
        down, right = _DIRECTIONS[action % 4]
        return f"{row},{column}-{row + down},{column + right}"

    def _swap(self, move: str) -> int:
        if move.count("-") != 1:
            raise InputError("write a swap as two cells, like 5,5-6,5")
        rows, columns = self.rules.rows, self.rules.columns
        (row, column), target = (read_cell(text, rows, columns) for text in move.split("-"))
        direction = (target[0] - row, target[1] - column)
        if direction not in _DIRECTIONS:
            raise InputError("the cells are not neighbors; swap two that share a side")
        return 4 * (row * columns + column) + _DIRECTIONS.index(direction)

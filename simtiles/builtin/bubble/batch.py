"""The bubble shooter as the play loop sees it."""

import re
from functools import cached_property
from typing import Any

import numpy as np

from simtiles.builtin.bubble import bots, flight, landings, moves
from simtiles.builtin.bubble.records import PackedRules, State
from simtiles.builtin.bubble.rules import LETTERS, BubbleRules, Greedy, Lookahead, Scripted
from simtiles.core.batch import Array, Batch, Json
from simtiles.core.errors import InputError
from simtiles.core.records import Records
from simtiles.core.settings import Bot
from simtiles.core.streams import TILES, coming_draws
from simtiles.core.text import Memo, split_rows

ANGLE = re.compile(r"[0-9]{1,3}(\.[0-9]*)?")
PLANES = ("filled", "low", "mid", "high")
_EMPTY, _NO_CELL = -1, -2
_ROWS_KEPT, _QUEUED = 10_000, 500


def _packed(rules: BubbleRules) -> Records[PackedRules]:
    box = PackedRules.boxed(rules)
    packed = box[0]
    packed.angle_count = len(rules.angles)
    packed.any_color = rules.shot_colors == "any"
    packed.adds_rows = rules.pressure == "row"
    packed.lowers_ceiling = rules.pressure == "ceiling"
    packed.aim_error_steps = rules.aim_error / rules.angle_step
    packed.fixed = rules.board is not None
    packed.opening[:] = _EMPTY
    for row, tokens in enumerate(split_rows(rules.board or "")):
        packed.opening[row, : len(tokens)] = list(map(LETTERS.find, tokens))
    packed.given = len(rules.refill_queue)
    packed.given_colors[: packed.given] = list(map(LETTERS.find, rules.refill_queue))
    return box


def _listed(lines: Array) -> list[list[int]]:
    """Lines of bits as the cells of a trace."""
    return [
        [line - 1, half // 2]
        for line, bits in enumerate(lines.tolist())
        if line and bits
        for half in range(bits.bit_length())
        if (bits >> half) & 1
    ]


class BubbleBatch(Batch):
    RECORD = State.DTYPE

    def __init__(self, rules: BubbleRules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self.game: State = self.games[0]  # the one that a replay plays
        self.rules, self.bot, self._angles = rules, bot, rules.angles
        self.packed, self._paths = _packed(rules), flight.paths(rules)
        self._options, self._sequels = np.zeros((2, landings.MAX_OPTIONS), landings.Option.DTYPE)
        self._rollouts = State.zeros(1)
        self._before = self.games[:1].copy()  # for replay: the game as the last shot found it
        self._row_text = Memo(self._write_row)

    @cached_property
    def _flights(self) -> landings.Flights:
        return landings.flights_of(self.rules)

    def deal(self, live: Array) -> None:
        moves.deal(self.games, self.packed, live)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        if pause:
            self._before[:] = self.games[:1]
        moves.step(self.games, self.packed, *self._paths, live, actions, pause)

    def choose(self, live: Array, actions: Array) -> None:
        if isinstance(self.bot, Lookahead):
            shared = (self.games, self.packed, *self._flights, self._options)
            effort = (self._sequels, self._rollouts, self.bot.depth, self.bot.width)
            bots.choose_by_queue(*shared, *effort, live, actions)
        elif isinstance(self.bot, Scripted | Greedy):
            shared = (self.games, self.packed, *self._flights, self._options)
            bots.choose_by_landing(*shared, isinstance(self.bot, Scripted), live, actions)
        else:
            self.choose_at_random(live, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        bots.choose_at_random(self.games, self.packed, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        games, every = self.games[live], self.rules.pressure_every
        return {
            "bubbles": self._colors(games)[:, : self.rules.rows],
            "queue": games["queue"][:, : self.rules.queue + 1],
            "lowered": games["lowered"],
            "free_rows": games["gauge"],
            "shots_to_pressure": (every - games["moves"] % every) * (self.rules.pressure != "none"),
            "angles": np.tile(self._angles, (len(live), 1)),
        }

    def legal(self, live: Array) -> Array:
        return np.ones((len(live), len(self._angles)), bool)

    def heat(self, name: str, count: int) -> Array:
        return self._cells(self.games[:count], self.games["filled"][:count])

    def extend(self, live: Array, extra: int) -> None:
        self.packed[0].move_limit = self.rules.move_limit + extra
        moves.resume(self.games, self.packed, live)

    def board(self) -> list[str]:
        game, rows = self.game, []
        shown = max(self.rules.rows - int(game.lowered), int(game.height))
        lines = (game[name][1 : shown + 1].tolist() for name in PLANES)
        for row, (filled, low, mid, high) in enumerate(zip(*lines, strict=True)):
            short = self.is_short(row)
            rows.append(self._row_text[short, filled, low & filled, mid & filled, high & filled])
        return rows

    def is_short(self, row: int) -> int:
        return (row + (int(self.game.state) if self.rules.pressure == "row" else 0)) % 2

    def _write_row(self, bits: tuple[int, ...]) -> str:
        if len(self._row_text) > _ROWS_KEPT:
            self._row_text.clear()
        short, filled, low, mid, high = bits
        return " ".join(
            LETTERS[((low >> at) & 1) + 2 * ((mid >> at) & 1) + 4 * ((high >> at) & 1)]
            if (filled >> at) & 1
            else "-"
            for at in range(short, 2 * self.rules.columns - 1, 2)
        )

    def last_round(self) -> Json:
        game = self.game
        popped = game.group * bool(game.combo)
        dropped = self._before["filled"][0] & ~game.filled & ~popped
        events = {"landed": self._landing(), "dropped": _listed(dropped)}
        return {"cleared": _listed(popped), "made": [], "fired": [], **events}

    def _landing(self) -> list[int]:
        return [int(self.game.line) - 1, int(self.game.half) // 2]

    def written_deal(self) -> Json:
        """If only colors on the board are shot, the queue ends before one is likely to be gone."""
        rules, game, board = self.rules, self.game, "\n".join(self.board())
        on_board, is_any = [c for c in board if c in LETTERS], rules.shot_colors == "any"
        colors = LETTERS[: rules.colors] if is_any else sorted(set(on_board))
        queue = [LETTERS[color] for color in game.queue[: rules.queue + 1]]
        queue += rules.refill_queue[len(queue) :]
        more = max((_QUEUED if is_any else len(on_board) // 4) - len(queue), 0)
        draws = (coming_draws(game.streams[TILES], more) * len(colors)) >> 32
        return {"board": board, "refill_queue": queue + [colors[draw] for draw in draws]}

    def arrivals(self) -> list[tuple[list[int], Any]]:
        return [(self._landing(), LETTERS[self.game.color])] if self.game.resolving else []

    def notes(self) -> Json:
        game = self.game
        queue = game.queue[: 0 if game.end else self.rules.queue + 1]
        return {
            "color": LETTERS[game.color],
            "angle": self._angles[game.angle],
            "free_rows": int(game.gauge),
            "queue": [LETTERS[color] for color in queue],
        }

    def action(self, move: str) -> int:
        angle = float(move) if ANGLE.fullmatch(move) else None
        if angle is None or angle not in self._angles:
            first, last, step = self._angles[0], self._angles[-1], self.rules.angle_step
            raise InputError(f"give an angle from {first:g} to {last:g}, in steps of {step:g}")
        return self._angles.index(angle)

    def move(self, action: int) -> str:
        return f"{self._angles[action]:.9f}".rstrip("0").rstrip(".")

    def _short(self, games: Array) -> Array:
        flipped = games["state"] * (self.rules.pressure == "row")
        return np.asarray((np.arange(self.rules.rows + 2) + flipped[:, None]) % 2)[..., None]

    def _cells(self, games: Array, lines: Array) -> Array:
        """Lines of bits as (games, rows + 2, columns)."""
        halves = 2 * np.arange(self.rules.columns) + self._short(games)
        return np.asarray((lines[:, 1 : self.rules.rows + 3, None] >> halves) & 1, np.int8)

    def _colors(self, games: Array) -> Array:
        filled, low, mid, high = (self._cells(games, games[n]) for n in PLANES)
        colors = np.where(filled, low + 2 * mid + 4 * high, _EMPTY)
        colors[..., -1:][self._short(games) == 1] = _NO_CELL
        return colors

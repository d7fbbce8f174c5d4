"""The bubble shooter as the play loop sees it."""

import re
from functools import cached_property
from typing import Any

import numpy as np

from simtiles.builtin.bubble import measures
from simtiles.builtin.bubble.bots import choice
from simtiles.builtin.bubble.bots.landings import MAX_OPTIONS, Option, flights_of
from simtiles.builtin.bubble.bots.settings import Greedy, Lookahead, Scripted
from simtiles.builtin.bubble.bots.view import COPIES
from simtiles.builtin.bubble.engine import deals, flight, moves
from simtiles.builtin.bubble.level.keys import ROW_HEIGHT
from simtiles.builtin.bubble.packing import goal_places, pack_level, pack_rules
from simtiles.builtin.bubble.records import NO_COLOR, PlainState, State
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.bubble.trace.queue_log import QueueLog, has_shot
from simtiles.builtin.bubble.trace.reader import BoardReader, landing
from simtiles.builtin.common.goals import LETTERS
from simtiles.core.batch import PLAYING, Array, Batch, Json
from simtiles.core.errors import InputError
from simtiles.core.records import aligned_zeros
from simtiles.core.settings import Bot
from simtiles.core.streams import TILES, coming_draws
from simtiles.core.text import Memo

MOVE = re.compile(r"([0-9]{1,3}(?:\.[0-9]*)?)(s?)")
_QUEUED = 500
_ForBots = tuple[Any, Any, Any, Array, Array, Array, Any, Array, Array]


class BubbleBatch(Batch):
    def __init__(self, rules: BubbleRules, bot: Bot, size: int) -> None:
        self.RECORD = PlainState.DTYPE if rules.is_plain else State.DTYPE
        super().__init__(rules, bot, size)
        self.game: State = self.games[0]  # the one that a replay plays
        self.rules, self.bot, self.angles = rules, bot, rules.angles
        self.goals, self._paths = goal_places(rules), flight.paths(rules)
        self.packed = pack_rules(rules, self.goals)
        self.level = None if rules.is_plain else pack_level(rules)
        self.shared = (self.games, self.packed, self.level)
        self._reader = BoardReader(rules, None if self.level is None else self.level[0])
        self._before = self.games[:1].copy()  # for replay: the game as the last round found it
        self._log = QueueLog()
        self.actions = Memo(self._read_move)  # by their text, whatever the position

    @cached_property
    def array_columns(self) -> dict[str, tuple[str, int]]:
        return self.goals.columns()

    @cached_property
    def _for_bots(self) -> _ForBots:
        copies, options = aligned_zeros(COPIES, self.RECORD), Option.zeros(MAX_OPTIONS)
        return *self.shared, *flights_of(self.rules), copies, options

    @cached_property
    def _sequels(self) -> Array:
        return Option.zeros(MAX_OPTIONS)

    def deal(self, live: Array) -> None:
        self._log = QueueLog()
        deals.deal(*self.shared, live)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        if pause:
            self._before[:] = self.games[:1]
        moves.step(*self.shared, *self._paths, live, actions, pause)
        if pause and self.rules.swap:
            self._log.note(self.game, self._before[0])

    def choose(self, live: Array, actions: Array) -> None:
        bot = self.bot
        if isinstance(bot, Lookahead):
            choice.choose_by_queue(
                *self._for_bots, self._sequels, bot.depth, bot.width, live, actions
            )
        elif isinstance(bot, Scripted | Greedy):
            choice.choose_by_landing(*self._for_bots, isinstance(bot, Scripted), live, actions)
        else:
            self.choose_at_random(live, actions)

    def choose_at_random(self, live: Array, actions: Array) -> None:
        choice.choose_at_random(*self.shared, live, actions)

    def observe(self, live: Array) -> dict[str, Array]:
        games, rules, every = self.games[live], self.rules, self.rules.pressure_every
        seen = self._reader.observe(games) | {
            "queue": games["queue"][:, : rules.queue + 1],
            "lowered": games["lowered"],
            "free_rows": self.free_rows(games),
            "shots_to_pressure": (every - games["moves"] % every) * (rules.pressure != "none"),
            "angles": np.tile(self.angles * (1 + rules.swap), (len(live), 1)),
        }
        if rules.goals:
            seen |= {"to_collect": games["to_collect"], **self.goals.observe(games)}
        if rules.charge_every:
            seen["charge"] = games["charge"]
        if rules.scroll_gap:
            lowest = 0.5 + (games["height"] - 1) * ROW_HEIGHT
            depth = np.maximum(
                (lowest + rules.scroll_gap) * (games["height"] > 0), rules.shooter_depth
            )
            seen["shooter_depth"] = depth
        return seen

    def free_rows(self, games: Any) -> Any:
        return self.rules.rows - games["lowered"] - games["height"]

    def is_charged(self, live: Any) -> Any:
        every = self.rules.charge_every
        return self.games["charge"][live] >= every if every else np.zeros(np.shape(live), bool)

    def legal(self, live: Array) -> Array:
        legal = np.ones((len(live), len(self.angles) * (1 + self.rules.swap)), bool)
        legal[self.is_charged(live), len(self.angles) :] = False
        return legal

    def heat(self, name: str, count: int) -> Array:
        games = self.games[:count]
        lines = games["filled" if self.rules.is_plain else "colored"]
        lines = self._reader.needed(games) if name == measures.NEEDED else lines
        return self._reader.flags(games, lines, self.rules.shown_rows + 2)

    def extend(self, live: Array, extra: int) -> None:
        self.packed[0].move_limit = self.rules.move_limit + extra
        self.games["end"][live] = PLAYING

    def board(self) -> list[str]:
        return self._reader.board(self.game)

    def last_round(self) -> Json:
        return self._reader.round(self.game, self._before[0]) | self._indent()

    def _indent(self) -> Json:
        """Where all rows are as long, a board's text does not show which stand half a cell in."""
        is_shown = self.rules.odd_rows == "short" or self.rules.pressure != "row"
        return {} if is_shown else {"top_indented": bool(self.game.flipped)}

    def written_deal(self) -> Json:
        """If only colors on the board are shot, the queue ends before one is likely to be gone."""
        rules, game = self.rules, self.game
        is_any = rules.shot_colors == "any" or not game.present
        on_board = [letter for n, letter in enumerate(LETTERS) if (game.present >> n) & 1]
        colors = list(LETTERS[: rules.colors]) if is_any else on_board
        queue = [LETTERS[color] for color in game.queue[: rules.queue + 1]]
        queue += rules.refill_queue[len(queue) :]
        more = max((_QUEUED if is_any else int(game.bubbles_left) // 4) - len(queue), 0)
        draws = (coming_draws(game.streams[TILES], more) * len(colors)) >> 32
        board = "\n".join(self._reader.board(game, for_rules=True))
        return {"board": board, "refill_queue": queue + [colors[draw] for draw in draws]}

    def arrivals(self) -> list[tuple[list[int], Any]]:
        game = self.game
        if self.rules.swap:
            return [(landing(game), LETTERS[color]) for color in self._log.settled]
        return [(landing(game), LETTERS[game.color])] if has_shot(game, self._before[0]) else []

    def notes(self) -> Json:
        game, rules = self.game, self.rules
        color, queue = int(game.color), game.queue[: 0 if game.end else rules.queue + 1].tolist()
        notes: Json = {
            "color": None if color == NO_COLOR else LETTERS[color],
            "angle": self.angles[game.angle],
            "free_rows": int(self.free_rows(game)),
            "queue": [LETTERS[each] for each in queue],
        }
        if rules.charge_every:
            notes |= {"fireball": color == NO_COLOR, "charge": int(game.charge)}
        if not rules.is_plain:
            notes |= ({"vanished": True} if game.vanished else {}) | self.goals.notes(game)
        return notes | self._indent()

    def action(self, move: str) -> int:
        action: int = self.actions[move]
        if action >= len(self.angles) and self.is_charged(0):
            raise InputError("a fireball is due, and cannot be swapped; drop the s")
        return action

    def _read_move(self, move: str) -> int:
        found, rules = MOVE.fullmatch(move), self.rules
        if not found or float(found[1]) not in self.angles:
            first, last, step = self.angles[0], self.angles[-1], rules.angle_step
            swapped = ", with s after it for a swap" if rules.swap else ""
            raise InputError(
                f"give an angle from {first:g} to {last:g}, in steps of {step:g}{swapped}"
            )
        if found[2] and not rules.swap:
            raise InputError("these rules have no swap; drop the s, or set swap = true")
        return self.angles.index(float(found[1])) + len(self.angles) * bool(found[2])

    def move(self, action: int) -> str:
        swapped, angle = divmod(action, len(self.angles))
        return f"{self.angles[angle]:.9f}".rstrip("0").rstrip(".") + "s" * swapped

"""Games in Python, as the play loop sees them. An action is a place in the list of legal moves."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from numbers import Number
from operator import index as whole
from typing import Any, ClassVar

import numpy as np

from simtiles.core.batch import (
    COMBO,
    END,
    GAME_NUMBER,
    GAUGE,
    MOVES,
    OUT_OF_MOVES,
    PLAYING,
    SCORE,
    Array,
    Batch,
    Json,
)
from simtiles.core.errors import InputError, suggest
from simtiles.core.settings import Bot
from simtiles.core.streams import BOT, TILES, draw_for_each
from simtiles.core.text import split_rows, write_grid
from simtiles.own import bots
from simtiles.own.bases import Game, Rules
from simtiles.own.description import BOT_PREFIX, can_win
from simtiles.own.faults import global_chance, in_words
from simtiles.own.move_limit import watch_over
from simtiles.own.repeatability import copies_disturb

PROGRESS_SCALE, _MOVES_TOLD = 10_000, 200
_OF_EVERY_GAME = ("rules", "random", "score", "moves", "end", "combo")
_OF_A_MOVE = [MOVES, SCORE, COMBO, GAUGE]


class GameBatch(Batch):
    OWN: ClassVar[type[Game]]
    ABOUT: ClassVar[Json]
    ENDS: ClassVar[tuple[str, ...]]

    def __init__(self, rules: Rules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self._rules, self._bot, self._limit = rules, bot, rules.move_limit
        self._watch = watch_over(rules, type(bot).__name__)
        self._states: list[Any] = [None] * size
        self._legal: list[Sequence[Any]] = [()] * size
        self._at = 0  # the game whose code is running
        self._chance, self._replayed = b"", list[str]()  # as they were dealt; a replay's moves

    def saw_limit(self) -> bool:
        return self._watch.was_read

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            game, command = self.whereabouts(int(self.words[self._at, GAME_NUMBER]))
            moves = self.words[self._at, MOVES]
            again = f". To see it again: {command}" if command else ""
            if self._replayed:
                again = f". Its last moves were: {' '.join(self._replayed[-_MOVES_TOLD:])}"
            raise InputError(f"{game}, after {moves} moves: {in_words(error)}{again}") from error

    def deal(self, live: Array) -> None:
        self._chance, self._replayed = global_chance(), []
        with self._blaming():
            for at, random in self._generators(live, TILES):
                game = self._states[at] = self.OWN(self._watch.rules, random)
                game.deal()
        self._advance(live, None)

    def step(self, live: Array, actions: Array, pause: bool) -> None:
        if pause:
            self._replayed.append(self.move(int(actions[0])))
        if self.moves_played is not None:
            for at in live.tolist():
                self.moves_played.setdefault(at, []).append(_plain(self._legal[at][actions[at]]))
        self._advance(live, actions[live].tolist())

    def _advance(self, live: Array, actions: list[int] | None) -> None:
        """Play these, if any, and see how each game then stands."""
        states, legal, gauge, limit = self._states, self._legal, self.OWN.gauge, self._limit
        numbers: list[int] = []
        with self._blaming():
            for place, at in enumerate(live.tolist()):
                self._at, game = at, states[at]
                if actions is not None:
                    bots.advance(game, legal[at][actions[place]])
                if not game.end:
                    legal[at] = ()  # freed first, its memory serves the new moves while in cache
                    legal[at] = moves = bots.legal_moves(game)
                    game.end = None if len(moves) else "stuck"
                level = round(getattr(game, gauge)) if gauge else 0
                if type(game.score) is not int or type(game.combo) is not int or game.combo < 0:
                    game.score = _count(game.score, "score")
                    game.combo = _count(game.combo, "combo")
                numbers += game.moves, game.score, game.combo, level
                if game.end or (limit and game.moves >= limit):
                    self.words[at, END] = self._code_of(game.end or "moves")
            self.words[live[:, None], _OF_A_MOVE] = np.array(numbers, np.int64).reshape(-1, 4)

    def _code_of(self, end: Any) -> int:
        known = [*self.ABOUT["ends"], *["won"] * can_win(self.ABOUT, self._rules)]
        if end not in known:
            unknown = f"{suggest(str(end), known)}, or add it to `ends`"
            remedy = "see `can_win`" if end == "won" else unknown
            raise ValueError(f"it set end = {end!r}, which this game does not have; {remedy}")
        return self.ENDS.index(end)

    def self_test(self) -> None:
        if isinstance(self._bot, bots.Random):
            return
        try:
            is_disturbed = copies_disturb(self.OWN, self._rules)
        except Exception:  # a real game tells of it better, with the command that replays it
            return
        if is_disturbed:
            raise InputError(
                f"{self.OWN.__name__}: trying a move on a copy changes the game itself, so bots "
                "cannot play. They share something, such as a list or a function; copy that too"
            )

    def write_counters(self, count: int) -> None:
        # Off the main thread, another may have drawn.
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and self._chance != global_chance():
            raise InputError(
                f"{self.OWN.__name__} draws from the `random` module or from `np.random`, so its "
                "games cannot be repeated; take all chance from self.random"
            )
        names = list(self.ABOUT["counters"])
        places, numbers = list(map(self.word_of, names)), []
        with self._blaming():
            for at, game in enumerate(self._states[:count]):
                self._at = at
                _count(game.score, "score")
                numbers.append([_count(game._counts.get(name, 0), name) for name in names])
                if self.ABOUT["progress"]:
                    done = 1 if game.end == "won" else min(max(game.progress(), 0), 1)
                    self.games["progress"][self._at] = round(done * PROGRESS_SCALE)
            self.words[:count, places] = np.array(numbers, np.int64).reshape(count, -1)

    def extend(self, live: Array, extra: int) -> None:
        self._limit = self._rules.move_limit + extra
        for at in live.tolist():  # a game may also end itself so, and then it stays over
            self.words[at, END] = OUT_OF_MOVES if self._states[at].end else PLAYING

    def choose_at_random(self, live: Array, actions: Array) -> None:
        counts = np.array([len(self._legal[at]) for at in live.tolist()], np.uint64)
        actions[live] = ((draw_for_each(self.words, live, BOT) >> 32) * counts) >> 32

    def choose(self, live: Array, actions: Array) -> None:
        if isinstance(self._bot, bots.Random):
            self.choose_at_random(live, actions)
            return
        with self._blaming():
            for at, seen in self._copies(live):
                actions[at] = self._choice(seen, self._legal[at])

    def _choice(self, seen: Game, moves: Sequence[Any]) -> int:
        if isinstance(self._bot, bots.Lookahead):
            return bots.lookahead(seen, moves, self._bot)
        if isinstance(self._bot, bots.Greedy):
            return bots.greedy(seen, moves)
        name = BOT_PREFIX + type(self._bot).__name__
        move = getattr(seen, name)(list(moves), **self._bot.model_dump(exclude={"mistakes"}))
        if move not in moves:
            raise ValueError(f"{name} returned {move!r}, which is not one of the legal moves")
        return moves.index(move)

    def _copies(self, live: Array) -> Iterator[tuple[int, Game]]:
        for at, random in self._generators(live, BOT):
            yield at, bots.imagined(self._states[at], random)

    def _generators(self, live: Array, purpose: int) -> Iterator[tuple[int, np.random.Generator]]:
        seeds = draw_for_each(self.words, live, purpose).tolist()
        for at, seed in zip(live.tolist(), seeds, strict=True):
            self._at = at
            yield at, np.random.default_rng(seed)

    def observe(self, live: Array) -> dict[str, Array]:
        seen = {name: np.empty(len(live), object) for name in ("game", "choices")}
        for place, (at, game) in enumerate(self._copies(live)):
            seen["game"][place], seen["choices"][place] = game, list(self._legal[at])
        return seen

    def legal(self, live: Array) -> Array:
        counts = np.array([len(self._legal[at]) for at in live.tolist()])
        return np.asarray(np.arange(counts.max(initial=0)) < counts[:, None])

    def board(self) -> list[str]:
        with self._blaming():
            shown = self._states[0].show()
            if isinstance(shown, str):
                return write_grid(split_rows(shown))
            rows = (row if isinstance(row, str) else " ".join(map(str, row)) for row in shown)
            return write_grid(split_rows("\n".join(rows)))

    def last_round(self) -> Json:
        raise AssertionError("a move in Python has no rounds to pause between")

    def notes(self) -> Json:
        """The combo and the gauge; or with no board to show, every plain attribute."""
        game, gauge = self._states[0], self.OWN.gauge
        notes: Json = {"combo": game.combo} if game.combo else {}
        if type(game).show is Game.show:
            plain = {k: v for k, v in vars(game).items() if type(v) in (int, float, str, bool)}
            reserved = (*_OF_EVERY_GAME, "move", "board", "rounds", "mistake", "why")
            notes |= {k: v for k, v in plain.items() if k not in reserved and k[0] != "_"}
        return notes | ({gauge: round(getattr(game, gauge))} if gauge else {})

    def action(self, move: str) -> int:
        typed = [_typed(each).lower() for each in self._legal[0]]
        if move.lower() not in typed:
            raise InputError(suggest(move.lower(), typed))
        return typed.index(move.lower())

    def move(self, action: int) -> str:
        return _typed(self._legal[0][action])


def _typed(move: Any) -> str:
    if isinstance(move, tuple | list):
        return ",".join(map(_typed, move))
    return "_".join(str(move).split())


def _plain(move: Any) -> str:
    """Only its numbers and words. Another object's text may differ where the move does not."""
    if isinstance(move, tuple | list):
        return ",".join(map(_plain, move))
    return str(move) if isinstance(move, str | Number | Enum) else ""


def _count(value: Any, what: str) -> int:
    try:
        number = whole(int(value) if isinstance(value, float) and value.is_integer() else value)
    except TypeError:
        number = -1
    if not 0 <= number < 2**62:
        raise ValueError(f"its {what} is {value!r}; it must be a whole number, 0 or more")
    return number

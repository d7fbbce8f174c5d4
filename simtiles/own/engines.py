"""Running a studio's engine, and trusting none of its answers until they are checked."""

import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any, ClassVar, NoReturn

import numpy as np

from simtiles.core.batch import GAME_NUMBER, WON, Array, Batch, Json
from simtiles.core.cleanup import CLOSING_SECONDS, on_close
from simtiles.core.containment import contained
from simtiles.core.errors import InputError, RunError
from simtiles.core.settings import Bot
from simtiles.core.streams import TILES, draw_for_each
from simtiles.own.bases import Engine, EngineBot, Rules
from simtiles.own.description import can_win
from simtiles.own.faults import in_words


class _BadAnswerError(Exception):
    pass


class RunningEngine:
    """One engine, on a thread of its own so that a call can be given up."""

    def __init__(self, own: type[Engine]) -> None:
        self._own, self.is_closed = own, False
        self._engine: Engine | None = None
        self._starting, self._may_start = threading.Lock(), True
        self._calls = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        threading.Thread(target=self._serve, daemon=True).start()
        on_close(self.close)

    def _serve(self) -> None:
        while (call := self._calls.get()) is not None:
            try:
                call[1].set_result(call[0]())
            except BaseException as error:
                call[1].set_exception(error)

    def play(self, rules: Rules, bot: EngineBot, seeds: list[int]) -> list[Any]:
        def call() -> list[Any]:
            with self._starting:
                if not self._may_start:
                    raise RunError("it was closed")
                if self._engine is None:
                    self._engine = self._own()
                    self._engine.start()
            return list(islice(self._engine.play(rules, bot, list(seeds)), len(seeds) + 1))

        self._calls.put((call, answer := Future[list[Any]]()))
        try:
            error = answer.exception(self._own.timeout)
        except TimeoutError:
            raise RunError(
                f"it gave no answer within its `timeout` of {self._own.timeout:g} s"
            ) from None
        if error:
            raise RunError(in_words(error)) from error
        return answer.result()

    def close(self) -> None:
        def close() -> None:
            # Until its start is over, an engine may not know what it has to close.
            if self._starting.acquire(timeout=CLOSING_SECONDS / 2):
                self._starting.release()
            if self._engine:
                with suppress(Exception):
                    self._engine.close()

        self._may_start = False
        if not self.is_closed:
            closing = threading.Thread(target=close, daemon=True)
            with contained():
                closing.start()
                closing.join(CLOSING_SECONDS - 1)
        self.is_closed = True
        self._calls.put(None)


_running: dict[
    tuple[type[Engine], int], RunningEngine
] = {}  # a cluster's worker has several threads


class EngineBatch(Batch):
    """Dealing plays each game to its end."""

    OWN: ClassVar[type[Engine]]
    ABOUT: ClassVar[Json]
    ENDS: ClassVar[tuple[str, ...]]

    def __init__(self, rules: Rules, bot: Bot, size: int) -> None:
        super().__init__(rules, bot, size)
        self._rules, self._bot = rules, EngineBot(type(bot).__name__)
        declared = self.ABOUT["bots"][self._bot]["settings"]
        self._bot.settings = bot.model_dump(include=set(declared))
        self._columns = ["moves", "score", *self.ABOUT["counters"]]

    def deal(self, live: Array) -> None:
        # 31 bits, which every language's generator takes.
        seeds = (draw_for_each(self.words, live, TILES) >> 33).tolist()
        try:
            rows = self._rows(seeds) if seeds else []
        except (RunError, _BadAnswerError) as error:
            rows = [self._alone(at, seed) for at, seed in zip(live.tolist(), seeds, strict=True)]
            print(f"{self.OWN.__name__} was started again, and went on: {error}", file=sys.stderr)
        places = [self.word_of(name) for name in ("end", *self._columns)]
        self.words[live[:, None], places] = np.array(rows, np.int64).reshape(-1, len(places))

    def _alone(self, at: int, seed: int) -> list[int]:
        """One seed at a time, a new engine either goes on, or shows which seed it fails on."""
        try:
            return self._rows([seed])[0]
        except (RunError, _BadAnswerError) as error:
            game = self.whereabouts(int(self.words[at, GAME_NUMBER]))[0]
            kind = RunError if isinstance(error, RunError) else InputError
            raise kind(f"{self.OWN.__name__} failed on seed {seed} ({game}): {error}") from error

    def _rows(self, seeds: list[int]) -> list[list[int]]:
        key = self.OWN, threading.get_ident()
        if key not in _running or _running[key].is_closed:
            _running[key] = RunningEngine(self.OWN)
        try:
            answers = _running[key].play(self._rules, self._bot, seeds)
            if len(answers) != len(seeds):
                count = "too many" if len(answers) > len(seeds) else len(answers)
                raise _BadAnswerError(
                    f"it gave {count} rows for {len(seeds)}; give one for each seed"
                )
            return [self._row(answer, seed) for answer, seed in zip(answers, seeds, strict=True)]
        except (RunError, _BadAnswerError):
            _running[key].close()  # its next answer might be to this question
            raise

    def _row(self, answer: Any, seed: int) -> list[int]:
        if not isinstance(answer, Mapping):
            raise _BadAnswerError(f"its row is {ascii(answer)[:80]}; give a dict")
        if answer.get("seed", seed) != seed:
            raise _BadAnswerError(f"its row is for seed {ascii(answer['seed'])[:40]}")
        may_win = can_win(self.ABOUT, self._rules)
        won = _number(answer if may_win else {"won": 0, **answer}, "won", int(may_win))
        numbers = [
            _number(answer, name, 10**6 if name == "moves" else 2**53) for name in self._columns
        ]
        limit = self._rules.move_limit
        if 0 < limit < numbers[0]:
            raise RunError(f"it played {numbers[0]} moves; keep to rules.move_limit, {limit}")
        loss = "moves" if 0 < limit <= numbers[0] else "lost"
        end = answer.get("end") or ("won" if won else loss)
        if end not in self.ENDS[1:] or (self.ENDS.index(end) == WON) != won:
            raise _BadAnswerError(
                f"its end is {ascii(end)[:40]}; it must fit `won`, and be in `ends`"
            )
        return [self.ENDS.index(end), *numbers]

    def _has_no_moves(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            f"{self.ABOUT['name']} is an engine that plays whole games, so it has no moves"
        )

    step = choose = choose_at_random = observe = legal = _has_no_moves
    board = last_round = action = move = _has_no_moves


def _number(answer: Mapping[str, Any], key: str, most: int) -> int:
    if key not in answer:
        raise _BadAnswerError(f"its row has no {key}; add it")
    value = answer[key]
    if not (
        isinstance(value, int | float | np.number | np.bool)
        and 0 <= value <= most
        and float(value).is_integer()
    ):
        raise _BadAnswerError(
            f"its {key} is {ascii(value)[:40]}; give a whole number from 0 to {most:,}"
        )
    return int(value)

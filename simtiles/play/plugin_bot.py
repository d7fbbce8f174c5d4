"""Asking a user's own bot for moves, and checking its answer before any kernel sees it."""

import traceback

import numpy as np

from simtiles.core.batch import GAME_NUMBER, MOVES, SCORE, Array, Batch
from simtiles.core.errors import InputError
from simtiles.play.tally import draw_for_bot
from simtiles.scenario.model import Setup
from simtiles.scenario.plugins import Plugin

RANDOM_NUMBERS = 16


class PluginBot:
    def __init__(self, setup: Setup, plugin: Plugin, batch: Batch, words: Array) -> None:
        self._setup, self._function = setup, plugin.load()
        self._batch, self._words = batch, words

    def choose(self, live: Array, actions: Array) -> None:
        numbers = np.empty((len(live), RANDOM_NUMBERS))
        draw_for_bot(self._words, live, numbers)
        legal = self._batch.legal(live)
        try:
            chosen = self._ask(live, legal, numbers)
        except (Exception, SystemExit) as error:
            raise self._blame(live, legal, numbers, error) from error
        if chosen.shape != live.shape or chosen.dtype.kind not in "iu":
            raise self._fault(
                live[0],
                f"it returned {chosen.dtype} of shape {chosen.shape}; "
                f"return one integer for each of the {len(live)} games",
            )
        known = (chosen >= 0) & (chosen < legal.shape[1])
        allowed = known & legal[np.arange(len(live)), np.where(known, chosen, 0)]
        if not allowed.all():
            place = int(allowed.argmin())
            raise self._fault(
                live[place], f'action {chosen[place]} is illegal; choose one that "legal" allows'
            )
        actions[live] = chosen
        self._batch.review(live, actions)

    def _ask(self, live: Array, legal: Array, numbers: Array) -> Array:
        seen = self._batch.observe(live)
        seen |= {"moves": self._words[live, MOVES], "score": self._words[live, SCORE]}
        return np.asarray(self._function(seen | {"legal": legal.copy(), "random": numbers.copy()}))

    def _blame(self, live: Array, legal: Array, numbers: Array, error: BaseException) -> InputError:
        """Find a game that raises on its own, so that the user can replay it."""
        culprit = live[0]
        for place in range(len(live)):
            one = slice(place, place + 1)
            try:
                self._ask(live[one], legal[one], numbers[one])
            except (Exception, SystemExit) as alone:
                culprit, error = live[place], alone
                break
        frames = traceback.extract_tb(error.__traceback__)[2:]
        where = f" at {frames[0].filename}, line {frames[0].lineno}" if frames else ""
        return self._fault(culprit, f"it raised {type(error).__name__}{where}: {error}")

    def _fault(self, index: int, problem: str) -> InputError:
        game, moves = self._words[index, GAME_NUMBER], self._words[index, MOVES]
        return InputError(f"{self._setup}, game {game}, move {moves + 1}: {problem}")

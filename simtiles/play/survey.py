"""The loop for a level: it also sums heat maps and goals, and plays on beyond the move limit."""

import numpy as np

from simtiles.core.batch import CAPPED, END, GAME_NUMBER, MOVES, OUT_OF_MOVES, PLAYING, WON, Array
from simtiles.core.diagnosis import EXTRA_MOVES, GOAL_MOVES, GOALS_LEFT, LATE_GAMES, LATE_WINS
from simtiles.core.errors import InputError
from simtiles.play import tally
from simtiles.play.lockstep import Lockstep
from simtiles.scenario.model import Setup


class SurveyLockstep(Lockstep):
    """Its rows are a plain loop's, since each is collected before its game is played on."""

    def __init__(self, setup: Setup, seed: int, max_moves: int, size: int, offered: int) -> None:
        super().__init__(setup, seed, max_moves, size)
        diagnosis, self._limit = setup.game.diagnosis, setup.limit_to_win
        self.batch.start_heat()
        self._heat = {
            heat: np.zeros((2, heat.rows, heat.columns), np.int64)
            for heat in diagnosis.heat(setup.rules)
        }
        goals = diagnosis.goals(setup.rules)
        self._goals = np.array([self.batch.word_of(f"left_{goal}") for goal in goals], np.int64)
        self._left = np.zeros((GOAL_MOVES + 1, len(goals), 2, 2), np.int64)
        self._needed_limit = self.batch.word_of(setup.game.needed_limit(setup.rules))
        self._late_wins = np.zeros(EXTRA_MOVES + 1, np.int64)
        self._offered, self._late_games = offered, [np.zeros((2, 0), np.int64)]

    def tally(self) -> None:
        if len(self._goals):
            tally.tally_goals(self.words, self.live, self._max_moves, self._goals, self._left)
        super().tally()

    def collect(self, count: int, rows: Array, at: int, hashes: Array) -> None:
        super().collect(count, rows, at, hashes)
        ends = self.words[:count, END]
        lost = (ends != WON) & (ends != CAPPED)
        for heat, sums in self._heat.items():
            values = self.batch.heat(heat.name, count)
            values = values[lost] if heat.among == "lost" else values
            sums[0] += values.sum(axis=0)
            if heat.among == "all":
                sums[1] += np.einsum("grc,grc->rc", values, values, dtype=np.int64)
        if self._limit and (self.batch.saw_limit() or not self._has_moves):
            self._late_wins[0] += 1
        elif self._limit:
            self._play_on(np.flatnonzero(ends == OUT_OF_MOVES))

    def _play_on(self, ran_out: Array) -> None:
        words, self.live = self.words, ran_out
        self.batch.extend(ran_out, max(EXTRA_MOVES, self._offered))
        try:
            while len(self.live):
                going = (words[self.live, END] == PLAYING) & (
                    words[self.live, MOVES] < self._max_moves
                )
                self.live = self.live[going]
                self.batch.step(self.live, self.choose(), False)
            won = ran_out[words[ran_out, END] == WON]
            extra = words[won, self._needed_limit] - self._limit
            self._late_wins += np.bincount(extra[extra <= EXTRA_MOVES], minlength=EXTRA_MOVES + 1)
            if self._offered:
                self._late_games.append(np.array([words[won, GAME_NUMBER], extra]))
        except InputError:  # a plugin need not be able to play beyond the limit
            self._late_wins[0] += 1
        self.live = ran_out[:0]
        self.batch.extend(self.live, 0)

    def histograms(self, longest: int) -> dict[str, Array]:
        heat = {heat.key: sums for heat, sums in self._heat.items()}
        own = {GOALS_LEFT: self._left[: longest + 1], LATE_WINS: self._late_wins}
        return super().histograms(longest) | heat | own

    def by_game(self) -> dict[str, Array]:
        return {LATE_GAMES: np.hstack(self._late_games)} if self._offered else {}

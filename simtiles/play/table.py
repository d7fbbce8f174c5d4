"""The lockstep loop over one batch. Runs and replays both play through it."""

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.bins import bin_starts
from simtiles.play import tally
from simtiles.play.plugin_bot import PluginBot
from simtiles.scenario.model import Setup

MAX_COMBO = 10_000


class Table:
    def __init__(self, setup: Setup, seed: int, max_moves: int, size: int) -> None:
        self.batch = setup.game.batch_type()(setup.rules, setup.settings, size)
        self.words = self.batch.games.view(np.int64).reshape(size, -1)
        self.actions = np.zeros(size, np.int64)
        self.live = np.arange(0, dtype=np.int64)
        self.slipped = np.zeros(size, bool)  # over `live`, as it was at the last choice
        starts = bin_starts()
        self.combos = np.zeros(MAX_COMBO + 1, np.int64)
        self.gauges = np.zeros((np.searchsorted(starts, max_moves, "right"), len(starts)), np.int64)
        self._seed, self._max_moves, self._mistakes = seed, max_moves, setup.settings.mistakes
        self._choose = self.batch.choose
        if setup.plugin:
            self._choose = PluginBot(setup, setup.plugin, self.batch, self.words).choose

    def deal(self, first: int, count: int) -> None:
        self.words[:count] = 0
        tally.start_games(self.words, count, self._seed, first)
        self.live = np.arange(count, dtype=np.int64)
        self.batch.deal(self.live)
        self.tally()

    def choose(self) -> Array:
        live = self.live
        if self._mistakes:
            slipped = self.slipped[: len(live)]
            tally.draw_mistakes(self.words, live, self._mistakes, slipped)
            self.batch.choose_at_random(live[slipped], self.actions)
            live = live[~slipped]
        if len(live):
            self._choose(live, self.actions)
        return self.actions

    def tally(self) -> None:
        going = tally.tally_moves(self.words, self.live, self._max_moves, self.combos, self.gauges)
        self.live = self.live[:going]

    def move(self) -> None:
        self.batch.step(self.live, self.choose(), False)
        self.tally()

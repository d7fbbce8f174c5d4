"""Setups' games in memory, topped up as a question needs them."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from simtiles.core.batch import Array
from simtiles.play.chunk import Chunk, Played
from simtiles.play.in_memory import play_chunks
from simtiles.play.pool import Pool
from simtiles.scenario.model import Scenario, Setup
from simtiles.store.parts import numbers_of
from simtiles.store.sample import SetupSample, sample_of


class Evaluator:
    """It plays on the scenario's seed. It holds only the `columns` named, if any are."""

    def __init__(self, scenario: Scenario, pool: Pool, columns: Collection[str] = ()) -> None:
        self._scenario, self._pool, self._columns = scenario, pool, columns
        self._held: dict[Setup, dict[str, Array]] = {}
        self.games = self.moves = 0  # played so far, in all

    def count(self, setup: Setup) -> int:
        played = setup.rests_on[0]
        return len(self._held[played]["end"]) if played in self._held else 0

    def play(
        self, setups: Iterable[Setup], games: int, doing: str, heat: bool = False
    ) -> list[Played]:
        """Bring each up to so many games. Gives the new ones."""
        seed, max_moves = self._scenario.seed, self._scenario.max_moves
        starts = {played: self.count(played) for setup in setups for played in setup.rests_on}
        chunks = [Chunk(s, seed, max_moves, n, games, heat) for s, n in starts.items() if n < games]
        found = play_chunks(self._pool, chunks, doing)
        for chunk, played in zip(chunks, found, strict=True):
            self.games += len(played)
            self.moves += int(played.columns["moves"].sum(dtype=np.int64))
            self.add(chunk.setup, numbers_of(chunk.setup, played.columns))
        return found

    def add(self, setup: Setup, games: Mapping[str, Array]) -> None:
        """A setup's next games, wherever they were played."""
        if before := self._held.get(setup):
            self._held[setup] = {
                name: np.concatenate([before[name], games[name]]) for name in before
            }
        else:
            names = (name for name in games if name in self._columns or not self._columns)
            self._held[setup] = {name: games[name] for name in names}

    def keep_only(self, setups: Collection[Setup]) -> None:
        self._held = {setup: games for setup, games in self._held.items() if setup in setups}

    def sample(self, setup: Setup, games: int | None = None) -> SetupSample:
        held = {played: self._held[played] for played in setup.rests_on}
        return sample_of(setup, lambda played, name: held[played][name][:games])

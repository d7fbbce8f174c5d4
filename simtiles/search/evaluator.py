"""The evaluator: it plays setups up to a number of games, or until questions are decided.

A setup's games are always its first ones, so an answer depends on no worker and on no timing.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

import numpy as np

from simtiles.core.batch import Array
from simtiles.play.chunk import Chunk, Played
from simtiles.play.in_memory import play_chunks
from simtiles.play.pool import Pool
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.analysis import analyze
from simtiles.stats.summary import Summarizer, Summary
from simtiles.stats.tables import Summaries
from simtiles.store.parts import numbers_of
from simtiles.store.recorder import Recorder
from simtiles.store.sample import SetupSample, sample_of
from simtiles.store.stored_games import digest_of

Q = TypeVar("Q")
_ALWAYS_HELD = ("game", "end", "moves")


def fresh_seed(seed: int) -> int:
    """For games that a search has not seen."""
    return (seed + 1_000_003) % 2**63


def on_fresh_seed(scenario: Scenario, setups: Iterable[Setup]) -> Scenario:
    """The scenario that confirms what a search has found."""
    seed = fresh_seed(scenario.seed)
    return replace(scenario, setups=tuple(setups), seed=seed, source=None, checks=())


class Evaluator(ABC):
    @abstractmethod
    def play(self, setups: Iterable[Setup], games: int, doing: str) -> object:
        """Bring each up to so many games. `doing` is for the progress bar."""

    def decide(
        self,
        questions: Mapping[Q, Sequence[Setup]],
        still_open: Callable[[list[Q], int], Iterable[Q]],
        steps: Iterable[int],
        doing: str,
    ) -> list[Q]:
        """Play each question's setups, step by step, while it is open. Gives those that stay so.

        `still_open` is asked after each step, with the questions and their number of games.
        """
        waiting = list(questions)
        for games in steps:
            if not waiting:
                break
            self.play((setup for each in waiting for setup in questions[each]), games, doing)
            waiting = list(still_open(waiting, games))
        return waiting


class MemoryEvaluator(Evaluator):
    """For games that a search needs and no run keeps. It holds only `columns`, if any are named."""

    def __init__(
        self, seed: int, max_moves: int, pool: Pool, columns: Collection[str] = ()
    ) -> None:
        self._seed, self._max_moves, self._pool, self._columns = seed, max_moves, pool, columns
        self._held: dict[Setup, dict[str, Array]] = {}
        self.games = self.moves = 0  # played so far, in all

    @classmethod
    def of(cls, scenario: Scenario, pool: Pool, columns: Collection[str] = ()) -> Self:
        return cls(scenario.seed, scenario.max_moves, pool, columns)

    def fresh(self) -> Self:
        return type(self)(fresh_seed(self._seed), self._max_moves, self._pool, self._columns)

    def play(
        self, setups: Iterable[Setup], games: int, doing: str, heat: bool = False
    ) -> list[Played]:
        """Gives the new games."""
        played = dict.fromkeys(each for setup in setups for each in setup.rests_on)
        starts = {s: len(self._held[s]["end"]) if s in self._held else 0 for s in played}
        shape = self._seed, self._max_moves
        chunks = [
            Chunk(s, *shape, start, games, heat) for s, start in starts.items() if start < games
        ]
        found = play_chunks(self._pool, chunks, doing, partial(_narrowed, self._columns))
        for chunk, new in zip(chunks, found, strict=True):
            self.games += len(new)
            self.moves += int(new.columns["moves"].sum(dtype=np.int64))
            self.add(chunk.setup, numbers_of(chunk.setup, new.columns))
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


def _narrowed(columns: Collection[str], _: Setup, played: Played) -> Played:
    """On the worker, so that it sends no more than is held."""
    wanted = {*_ALWAYS_HELD, *(columns or played.columns)}
    return replace(played, columns={k: v for k, v in played.columns.items() if k in wanted})


class FolderEvaluator(Evaluator):
    """For games that a run folder keeps. It plays only those that earlier runs did not leave."""

    def __init__(self, recorder: Recorder, summarizer: Summarizer) -> None:
        self.recorder, self.pool, self._summarizer = recorder, recorder.pool, summarizer
        self._summaries: dict[tuple[Setup, int], Summary] = {}  # by their number of games

    def play(self, setups: Iterable[Setup], games: int, doing: str) -> None:
        played = (each for setup in setups for each in setup.rests_on)
        made = self.recorder.play_up_to(played, games, doing, self._summarizer.of_played)
        self._summaries |= {(setup, games): summary for setup, summary in made}

    def summary_at_hand(self, setup: Setup, games: int) -> Summary | None:
        return self._summaries.get((setup, games))

    def summaries(self, setups: Sequence[Setup], games: int) -> Summaries:
        """Of setups that have just so many games."""
        lacking = [(setup, games) for setup in setups if (setup, games) not in self._summaries]
        work = [(self._summarizer.of_stored, [self.recorder.stored(*each)]) for each in lacking]
        self._summaries |= zip(lacking, analyze(self.pool, work), strict=True)
        return {setup: self._summaries[setup, games] for setup in setups}

    def digests(self, setups: Sequence[Setup], games: int) -> list[str]:
        """Of each one's first games, which it plays."""
        self.play(setups, games, "Testing the baseline's games")
        stored = {setup: self.recorder.stored(setup, games) for setup in setups}
        # A part holds only the hashes of all its games together.
        uneven = [setup for setup, own in stored.items() if own.parts[-1].stop > games]
        chunks = [self.recorder.chunk(setup, 0, games) for setup in uneven]
        found = dict(zip(uneven, play_chunks(self.pool, chunks, "Playing", _digest), strict=True))
        return [found.get(setup) or stored[setup].digest() for setup in setups]


def _digest(_: Setup, played: Played) -> str:
    return digest_of([played.hashes])

"""A chunk: a range of games of one setup, which any process can play."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from simtiles.core.batch import MOVES, Array
from simtiles.scenario.model import Setup

_FIRST_BATCH, _FULL_BATCH = 8, 512
_BATCH_SECONDS = 0.1
_STAGGER = 8  # keeps columns of 65,536 games from all meeting in one line of the cache


@dataclass(frozen=True)
class Chunk:
    setup: Setup
    seed: int
    max_moves: int
    start: int
    stop: int
    heat: bool = False  # whether to measure all that a level's page shows

    def __len__(self) -> int:
        return self.stop - self.start

    def __str__(self) -> str:
        return f"games {self.start} to {self.stop - 1} of {self.setup}"

    def split(self, size: int) -> list["Chunk"]:
        starts = range(self.start, self.stop, size)
        return [replace(self, start=start, stop=min(start + size, self.stop)) for start in starts]


@dataclass(frozen=True)
class Played:
    """The games at the start of a chunk, as many as there was time for."""

    columns: dict[str, Array]  # as the records hold them
    histograms: dict[str, Array]  # a row of (flat indexes) and a row of (counts) for each
    hashes: tuple[int, int]

    def __len__(self) -> int:
        return len(self.columns["game"])


def play_chunk(chunk: Chunk, seconds: float = 2.0) -> Played:
    """Play until the chunk is done or the time is up.

    Games differ in cost by a factor of a million, so batches grow only while they are quick, and
    what is left of a slow chunk goes back to be shared out. Neither changes any result.
    """
    from simtiles.play.survey import SurveyTable  # brings in numba
    from simtiles.play.table import Table

    kind = SurveyTable if chunk.heat else Table
    table = kind(chunk.setup, chunk.seed, chunk.max_moves, min(len(chunk), _FULL_BATCH))
    names = table.columns
    rows, hashes = np.empty((len(names), len(chunk) + _STAGGER), np.int64), np.zeros(2, np.int64)
    done, size, longest = 0, _FIRST_BATCH, 0
    began = now = time.monotonic()
    while done < len(chunk) and (not done or now - began < seconds):
        count = min(size, len(chunk) - done)
        table.deal(chunk.start + done, count)
        while len(table.live):
            table.move()
        longest = max(longest, int(table.words[:count, MOVES].max()))
        table.collect(count, rows, done, hashes)
        done += count
        before, now = now, time.monotonic()
        size = _next_size(size, now - before, longest)

    return Played(
        {name: _narrow(column[:done]) for name, column in zip(names, rows, strict=True)},
        {name: _sparse(counts) for name, counts in table.histograms(longest).items()},
        (int(hashes[0]), int(hashes[1])),
    )


def compile_kernels(setups: Iterable[Setup], typed: bool = False) -> None:
    """Compile, or load, all that these setups need, so that workers only ever read the cache."""
    from simtiles.core.jit import compiling
    from simtiles.play import tally

    nobody, words = np.empty(0, np.int64), np.zeros((1, 16), np.int64)
    with compiling("play"):
        tally.start_games(words, 0, 0, 0)
        tally.tally_moves(words, np.zeros(1, np.int64), 1, words[0], words)
        tally.tally_goals(words, nobody, 1, words, np.zeros((1, 1, 2, 2), np.int64))
        tally.draw_mistakes(words, nobody, 0.0, np.empty(0, bool))
        tally.draw_for_bot(words, nobody, np.empty((0, 1)))
        tally.collect_rows(words, 0, words, words, 0, nobody)
    for setup in {setup.kernels: setup for setup in setups}.values():
        batch = setup.game.batch_type()(setup.rules, setup.settings, 1)
        with compiling(setup.game_name):
            batch.deal(nobody)
            batch.choose(nobody, nobody)
            batch.choose_at_random(nobody, nobody)
            batch.step(nobody, nobody, False)
            if setup.limit_to_win:
                batch.extend(nobody, 0)
            if setup.plugin or typed:
                batch.review(nobody, nobody)


def _next_size(size: int, seconds: float, moves: int) -> int:
    # Python's share of a move is the same for any size, so long games are no reason to stay small.
    quick = seconds < _BATCH_SECONDS + moves * 3e-5
    return min(4 * size, _FULL_BATCH) if quick else size


def _narrow(column: Array) -> Array:
    return column.astype(np.min_scalar_type(-int(column.max()) - 1))


def _sparse(histogram: Array) -> Array:
    indexes = np.flatnonzero(histogram != 0)
    return np.stack([indexes, histogram.ravel()[indexes]])

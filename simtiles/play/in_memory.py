"""Playing setups with no folder: for searches that try many, and keep none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simtiles.core.batch import Array
from simtiles.play.chunk import Chunk, Played
from simtiles.play.pool import Pool
from simtiles.scenario.model import Setup


@dataclass(frozen=True)
class _Finisher:
    """A worker that has played a whole chunk can sum it up, and need not send its games."""

    finish: Callable[[Setup, Played], Any]
    whole: frozenset[tuple[int, int]]

    def __call__(self, chunk: Chunk, played: Played) -> Any:
        is_whole = (chunk.start, chunk.stop) in self.whole
        return self.finish(chunk.setup, played) if is_whole else played


def _as_played(_: Setup, played: Played) -> Played:
    return played


def play_chunks(
    pool: Pool,
    chunks: Sequence[Chunk],
    doing: str,
    finish: Callable[[Setup, Played], Any] = _as_played,
) -> list[Any]:
    """What `finish` makes of each chunk's games, in order. No two may have the same setup."""
    spans = frozenset((chunk.start, chunk.stop) for chunk in chunks)
    # With several spans, part of one chunk could pass for the whole of another.
    whole = spans if len(spans) == 1 else frozenset()
    pieces: dict[Setup, dict[int, Any]] = defaultdict(dict)
    finished: dict[Setup, Any] = {}
    for chunk, result in pool.play(chunks, doing, _Finisher(finish, whole)):
        if (chunk.start, chunk.stop) in whole:
            finished[chunk.setup] = result
        else:
            pieces[chunk.setup][chunk.start] = result
    for setup, parts in pieces.items():
        finished[setup] = finish(setup, joined(part for _, part in sorted(parts.items())))
    return [finished[chunk.setup] for chunk in chunks]


def joined(parts: Iterable[Played]) -> Played:
    """The games of one setup, given in stretches that follow each other."""
    first, *rest = stretches = list(parts)
    if not rest:
        return first
    columns = {name: np.concatenate([p.columns[name] for p in stretches]) for name in first.columns}
    histograms = {
        name: summed([p.histograms[name] for p in stretches]) for name in first.histograms
    }
    one, other = np.array([part.hashes for part in stretches], np.int64).sum(axis=0).tolist()
    return Played(columns, histograms, (one, other))


def summed(histograms: list[Array]) -> Array:
    indexes, counts = np.hstack(histograms)
    places, inverse = np.unique(indexes, return_inverse=True)
    sums = np.zeros(len(places), np.int64)
    np.add.at(sums, inverse, counts)
    return np.array([places, sums])

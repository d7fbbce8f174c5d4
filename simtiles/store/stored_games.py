"""One setup's games, read from its parts by whichever process needs them."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import polars as pl

from simtiles.core.batch import Array
from simtiles.play.in_memory import summed
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import PlayersSetup, Setup
from simtiles.store.parts import Part, read_footer, read_hashes
from simtiles.store.sample import PlayersSample, SetupSample

_CACHE_BYTES = 100_000_000
# All columns are read at once for a few games; and for more, once several have been asked for.
_FEW_GAMES, _WHOLE_GAMES, _SEVERAL = 10_000, 2_000_000, 2


@dataclass(frozen=True)
class StoredGames:
    """Where the first `games` of a setup are. It holds none of them, so it travels lightly."""

    setup: Setup
    games: int
    parts: Sequence[Part] = ()
    sources: Sequence["StoredGames"] = ()  # for players, who have no parts
    stored_names: Mapping[str, str] = field(default_factory=dict)  # of columns, where they differ

    def with_content(self) -> "StoredGames":
        parts = [replace(part, content=part.read()) for part in self.parts]
        return replace(self, parts=parts, sources=[each.with_content() for each in self.sources])

    def sample(self) -> SetupSample:
        if isinstance(self.setup, PlayersSetup):
            return PlayersSample(self.setup, [source.sample() for source in self.sources])
        return SetupSample(self.setup, _ColumnCache(self).read)

    def digest(self) -> str:
        return digest_of(read_hashes(part.read()) for part in self.parts)

    def totals(self) -> tuple[str, dict[str, Array]]:
        """The digest, and the histograms as (flat indexes, counts)."""
        hashes: list[Sequence[int]] = []
        merged: dict[str, Array] = {}
        for part in self.parts:
            own, histograms = read_footer(part.read())
            hashes.append(own)
            for name, histogram in histograms.items():
                merged[name] = summed([merged[name], histogram]) if name in merged else histogram
        return digest_of(hashes), merged


def digest_of(hashes: Iterable[Sequence[int]]) -> str:
    """Of a setup, given the two hashes of each of its parts."""
    sums = [sum(words) % 2**64 for words in zip(*hashes, strict=True)]
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:32]


class _ColumnCache:
    """Keeps those that were last asked for, up to a size."""

    def __init__(self, stored: StoredGames) -> None:
        self._stored, self._held = stored, OrderedDict[str, Array]()
        self._checked = False

    def read(self, name: str) -> Array:
        if name not in self._held:
            most = _WHOLE_GAMES if len(self._held) >= _SEVERAL else _FEW_GAMES
            every = ["end", *game_columns(self._stored.setup.game)]
            lacking = [each for each in every if each not in self._held]
            self._load(lacking if self._stored.games <= most else [name])
            self._held.move_to_end(name)
            while self._held_bytes() > _CACHE_BYTES and len(self._held) > 1:
                self._held.popitem(last=False)
        self._held.move_to_end(name)
        return self._held[name]

    def _held_bytes(self) -> int:
        return sum(values.nbytes for values in self._held.values())

    def _load(self, names: list[str]) -> None:
        ends = _ends(tuple(self._stored.setup.game.end_names))
        pieces: dict[str, list[Array]] = {name: [] for name in names}
        stored = [self._stored.stored_names.get(name, name) for name in names]
        for part in self._stored.parts:
            source = (part.content or part.path.absolute()) if self._checked else part.read()
            rows = pl.read_parquet(source, columns=stored, glob=False, hive_partitioning=False)
            for name, column in zip(names, rows.get_columns(), strict=True):
                values = column.cast(ends).to_physical() if name == "end" else column
                pieces[name].append(_narrow(values.to_numpy()))
        self._checked = True
        for name in names:
            self._held[name] = np.concatenate(pieces.pop(name))[: self._stored.games]


@cache
def _ends(names: tuple[str, ...]) -> pl.Enum:
    return pl.Enum(names)


def _narrow(values: Array) -> Array:
    if values.dtype.kind not in "iu":
        return values
    return values.astype(np.min_scalar_type(-int(values.max()) - 1))

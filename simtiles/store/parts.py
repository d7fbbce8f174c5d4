"""A part: the rows of one stretch of games, with their histograms in the Parquet footer.

The name, SETUP-START-STOP-CRC-FINGERPRINT-NAMES.parquet, says which games it holds, lets damage be
detected, and lets a later run see whether it can keep them. Old parts lack the last two.
"""

import base64
import io
import json
import os
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from simtiles.core.batch import WON, Array
from simtiles.core.errors import RunError
from simtiles.core.game import Declaration
from simtiles.play.chunk import Played
from simtiles.play.repeats import marks_of
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.model import Setup
from simtiles.store.files import checksum, write_file

FOLDER = "games"
_NAME = re.compile(r"(\d+)-(\d+)-(\d+)-([0-9a-f]{8})(?:-([0-9a-f]{16})-([0-9a-f]{8}))?\.parquet")
_FOOTER = "simtiles"
SHARED_COLUMNS = ("game", "end", "moves", "score", "max_combo")
_FEW_ROWS = 128
# The counters of a whole run, each with its zero. Every part has them all, so that they read as one
# table.
Columns = Mapping[str, float]


@dataclass(frozen=True, order=True)
class Part:
    setup: int
    start: int
    stop: int
    crc: int
    fingerprint: str
    names: str  # a checksum of its level, variant and bot, and of its columns' names
    path: Path
    content: bytes | None = field(default=None, compare=False)  # for another machine

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def stretch(self) -> tuple[str, int, int]:
        """Parts that are equal in this hold the same games."""
        return self.fingerprint, self.start, self.stop

    def link(self, path: Path) -> None:
        try:
            os.link(self.path, path)
        except OSError:  # not every file system has links
            write_file(path, self.read())

    def read(self) -> bytes:
        with suppress(OSError):
            content = self.content or self.path.read_bytes()
            if zlib.crc32(content) == self.crc:
                return content
        raise RunError(f"{self.path} is damaged; run the scenario again")

    def is_sound(self) -> bool:
        try:
            return bool(self.read())
        except RunError:
            return False

    def placed(self, folder: Path, number: int) -> "Part":
        """As setup `number` of the run in `folder` would name it."""
        name = f"{number:04}-{self.start:09}-{self.stop:09}-{self.crc:08x}"
        path = folder / FOLDER / f"{name}-{self.fingerprint}-{self.names}.parquet"
        return replace(self, setup=number, path=path)


def columns_of(game: Declaration) -> Columns:
    return {counter.name: 0 if counter.scale == 1 else 0.0 for counter in game.counters}


def names_checksum(setup: Setup, columns: Columns) -> str:
    return checksum(json.dumps([setup.key, list(columns)]))


def best_cover(parts: Iterable[Part]) -> list[Part]:
    """Those that do not overlap and hold the most games. Of equals, the earlier are taken."""
    stops, covers = [0], [(0, list[Part]())]
    for part in sorted(parts, key=lambda part: part.stop):
        games, chosen = covers[bisect_right(stops, part.start) - 1]
        if games + len(part) > covers[-1][0]:
            stops.append(part.stop)
            covers.append((games + len(part), [*chosen, part]))
    return covers[-1][1]


def find_parts(folder: Path) -> list[Part]:
    parts, games = [], folder / FOLDER
    for name in os.listdir(games) if games.is_dir() else ():
        if found := _NAME.fullmatch(name):
            setup, start, stop, crc, *origin = found.groups("")
            numbers = (int(setup), int(start), int(stop), int(crc, 16))
            parts.append(Part(*numbers, origin[0], origin[1], games / name))
    return sorted(parts)


def checksum_of_parts(parts: Iterable[Part]) -> str:
    """Their names hold their own checksums, so this notices one that came from another run."""
    return checksum(" ".join(part.path.name for part in sorted(parts)))


def gaps(parts: Iterable[Part], games: int) -> list[tuple[int, int]]:
    """The stretches of the first `games` that one setup's parts do not hold."""
    missing, reached = [], 0
    for part in sorted(parts):
        missing.append((reached, min(part.start, games)))
        reached = part.stop
    return [(start, stop) for start, stop in (*missing, (reached, games)) if start < stop]


def numbers_of(setup: Setup, columns: Mapping[str, Array]) -> dict[str, Array]:
    """Columns as the records hold them, in the units and order that users read."""
    scales = {counter.name: counter.scale for counter in setup.game.counters if counter.scale != 1}
    first = {"game": columns["game"], "end": columns["end"], "won": columns["end"] == WON}
    return first | {
        name: column / scales[name] if name in scales else column
        for name, column in columns.items()
    }


def rows_of(setup: Setup, columns: Mapping[str, Array]) -> pl.DataFrame:
    return _frame(setup, numbers_of(setup, columns))


def _frame(setup: Setup, numbers: Mapping[str, Array]) -> pl.DataFrame:
    """Slices of one long series are several times quicker to make than a series for each column."""
    rows, series = len(ends := numbers["end"]), dict[str, pl.Series]()
    for dtype in map(np.dtype, (np.int64, np.float64, np.bool_)):
        if names := [name for name, values in numbers.items() if values.dtype.kind == dtype.kind]:
            joined = pl.Series(np.concatenate([numbers[name] for name in names], dtype=dtype))
            series |= {n: joined.slice(at * rows, rows).alias(n) for at, n in enumerate(names)}
    series["end"] = pl.Series("end", setup.game.end_names)[ends.astype(np.uint32)]
    return pl.DataFrame([*_name_columns(setup, rows), *map(series.__getitem__, numbers)])


def _name_columns(setup: Setup, rows: int) -> list[pl.Series]:
    names = pl.Series(setup.key)
    return [names.new_from_index(place, rows).alias(key) for place, key in enumerate(setup.names)]


def encode_part(setup: Setup, played: Played, columns: Columns) -> bytes:
    counts = {name: _encode(histogram) for name, histogram in played.histograms.items()}
    about: dict[str, Any] = {"hashes": played.hashes, "counts": counts}
    if setup.plugins:
        is_first = played.columns["game"][0] == 0
        about |= {"evidence": asdict(played.evidence)}
        about |= {"first_games": marks_of(played.columns) if is_first else ""}
    shared = {name: played.columns[name] for name in SHARED_COLUMNS}
    zeros = {type(zero): np.full(len(played), zero) for zero in (0, 0.0)}
    own = numbers_of(setup, played.columns)
    counters = {name: own.get(name, zeros[type(zero)]) for name, zero in columns.items()}
    return _parquet(_frame(setup, numbers_of(setup, shared) | counters), json.dumps(about))


def renamed(content: bytes, setup: Setup, columns: Columns) -> bytes:
    """A part's content, with this setup's names in its rows, and with these counters."""
    rows = pl.read_parquet(content)
    zeros = (pl.Series(name, [zero]) for name, zero in columns.items() if name not in rows)
    added = [*_name_columns(setup, len(rows)), *(z.new_from_index(0, len(rows)) for z in zeros)]
    order = (*setup.names, *SHARED_COLUMNS[:2], "won", *SHARED_COLUMNS[2:], *columns)
    return _parquet(rows.with_columns(added).select(order), _footer(content))


def read_footer(content: bytes) -> tuple[list[int], dict[str, Array]]:
    """The hashes and the histograms."""
    stored = json.loads(_footer(content))
    return stored["hashes"], {name: _decode(text) for name, text in stored["counts"].items()}


def read_hashes(content: bytes) -> list[int]:
    return list(json.loads(_footer(content))["hashes"])


def read_evidence(content: bytes) -> tuple[Evidence, str]:
    """Of a plugin's games: what it had read, and the marks of any first games among them."""
    stored = json.loads(_footer(content))
    return Evidence(**stored["evidence"]), stored["first_games"]


def _footer(content: bytes) -> str:
    return pl.read_parquet_metadata(io.BytesIO(content))[_FOOTER]


def _parquet(rows: pl.DataFrame, footer: str) -> bytes:
    buffer = io.BytesIO()
    # With few rows, starting a compressor for each column costs much and saves nothing.
    compression: Any = "zstd" if len(rows) > _FEW_ROWS else "uncompressed"
    rows.write_parquet(
        buffer,
        compression=compression,
        compression_level=1,
        statistics=False,
        metadata={_FOOTER: footer},
    )
    return buffer.getvalue()


def _encode(histogram: Array) -> str:
    return base64.b64encode(zlib.compress(histogram.astype("<i8").tobytes(), 1)).decode()


def _decode(text: str) -> Array:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i8").reshape(2, -1)


def scan_parts(parts: Sequence[Part], **options: Any) -> pl.LazyFrame:
    paths = [part.path.absolute() for part in parts]
    return pl.scan_parquet(paths, glob=False, hive_partitioning=False, **options)

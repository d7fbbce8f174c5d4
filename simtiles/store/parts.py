"""A part: the rows of one stretch of games, with their histograms in the Parquet footer.

The name, SETUP-START-STOP-CRC.parquet, says which games it holds and lets damage be detected.
"""

import base64
import io
import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from simtiles.core.batch import WON, Array
from simtiles.play.chunk import Played
from simtiles.scenario.model import Setup
from simtiles.store.files import checksum, write_file

FOLDER = "games"


@dataclass(frozen=True, order=True)
class Part:
    setup: int
    start: int
    stop: int
    crc: int
    path: Path

    def is_sound(self) -> bool:
        try:
            return zlib.crc32(self.path.read_bytes()) == self.crc
        except OSError:
            return False

    def footer(self) -> tuple[list[int], dict[str, Array]]:
        """The hashes and the histograms."""
        stored = json.loads(
            pl.read_parquet_metadata(io.BytesIO(self.path.read_bytes()))["simtiles"]
        )
        return stored["hashes"], {name: _decode(text) for name, text in stored["counts"].items()}


def find_parts(folder: Path) -> list[Part]:
    parts = []
    for path in (folder / FOLDER).glob("*.parquet"):
        if found := re.fullmatch(r"(\d+)-(\d+)-(\d+)-([0-9a-f]{8})", path.stem):
            parts.append(Part(int(found[1]), int(found[2]), int(found[3]), int(found[4], 16), path))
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


def numbers_of(setup: Setup, columns: dict[str, Array]) -> dict[str, Array]:
    """Columns as the records hold them, in the units and order that users read."""
    scales = {counter.name: counter.scale for counter in setup.game.counters if counter.scale != 1}
    first = {"game": columns["game"], "end": columns["end"], "won": columns["end"] == WON}
    return first | {
        name: column / scales[name] if name in scales else column
        for name, column in columns.items()
    }


def rows_of(setup: Setup, columns: dict[str, Array]) -> pl.DataFrame:
    table = pl.DataFrame(numbers_of(setup, columns)).cast({cs.integer(): pl.Int64})
    table = table.with_columns(end=pl.Series(setup.game.end_names).gather(table["end"]))
    return table.select(*(pl.lit(name).alias(key) for key, name in setup.names.items()), pl.all())


def write_part(folder: Path, number: int, setup: Setup, played: Played) -> Part:
    counts = {name: _encode(histogram) for name, histogram in played.histograms.items()}
    footer = {"simtiles": json.dumps({"hashes": played.hashes, "counts": counts})}
    buffer = io.BytesIO()
    rows_of(setup, played.columns).write_parquet(buffer, compression_level=1, metadata=footer)
    content, start = buffer.getvalue(), int(played.columns["game"][0])
    stop, crc = start + len(played), zlib.crc32(content)
    path = folder / FOLDER / f"{number:04}-{start:09}-{stop:09}-{crc:08x}.parquet"
    write_file(path, content)
    return Part(number, start, stop, crc, path)


def _encode(histogram: Array) -> str:
    return base64.b64encode(zlib.compress(histogram.astype("<i8").tobytes(), 1)).decode()


def _decode(text: str) -> Array:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i8").reshape(2, -1)

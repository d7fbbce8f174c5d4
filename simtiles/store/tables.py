"""A run's tables: their columns, and CSV that a spreadsheet can open safely."""

import codecs
import io
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from simtiles.core.errors import RunError
from simtiles.scenario.model import KEYS
from simtiles.store.files import checksum, write_file


def _schema(**columns: type) -> dict[str, type]:
    return dict.fromkeys(KEYS, str) | columns


def _estimates(*names: str) -> dict[str, type]:
    return {name + end: float for name in names for end in ("", "_low", "_high")}


_ESTIMATE = {"low": float, "high": float}

_OF_A_JOURNEY = {"variant": str, "metric": str, "mean": float, **_ESTIMATE, **_estimates("change")}
_OF_A_KIND = {"variant": str, "bot": str} | _OF_A_JOURNEY  # of player

Row = Mapping[str, Any]
ALWAYS = ("summary", "distributions", "curves")
# These follow from a run's games alone, where it has what they need.
USUAL = ("summary", "compare", "episode", "difficulty", "levels", "players", "skill")

SCHEMAS = {
    "summary": _schema(metric=str, mean=float, **_ESTIMATE, sd=float, n=int, bound=str),
    "distributions": _schema(name=str, value=int, count=int),
    "curves": _schema(name=str, x=int, y=float, **_ESTIMATE),
    "heat": _schema(name=str, row=int, column=int, value=float, **_ESTIMATE),
    "levels": _schema(
        move_limit=int,
        win_rate=float,
        **_ESTIMATE,
        **_estimates("win_rate_plus_5", "gain_plus_5", "near_misses"),
        **_estimates("stars_1", "stars_2", "stars_3", "score_per_move_left"),
        bottleneck=str,
        **_estimates("bottleneck_share"),
        **_estimates("longest_stall"),
        target=str,
        flag=str,
    ),
    "episode": {"variant": str, "bot": str, "levels": int, "win_rate": float, **_ESTIMATE}
    | _estimates("change", "attempts")
    | {"levels_up": int, "levels_down": int},
    "players": _schema(
        predicted=float, **_ESTIMATE, observed=float, attempts=int, flag=str, data=str
    ),
    "compare": _schema(
        metric=str, base=float, value=float, diff=float, **_ESTIMATE, verdict=str, relative=float
    ),
    "difficulty": _schema(
        win_rate=float,
        **_ESTIMATE,
        attempts_per_win=float,
        attempts_low=float,
        attempts_high=float,
        flag=str,
    ),
    "suggestions": {"level": str, "rank": int, "file": str, "edits": str, "changed_cells": int}
    | {"metric": str, "before": float, "after": float, **_ESTIMATE, "status": str, "note": str},
    "generated": {"level": str, "file": str, "nearest": str, "distance": float, "metric": str}
    | {"after": float, **_ESTIMATE, "status": str},
    "journey": {"level": str, **_OF_A_JOURNEY},
    "journey_days": {"day": int, **_OF_A_JOURNEY},
    "journey_stalls": {"day": int, "level": str, **_OF_A_JOURNEY},
    "journey_players": {"level": str, **_OF_A_KIND},
    "journey_players_days": {"day": int, **_OF_A_KIND},
    "deals": _schema(deal=int, win_rate=float, **_ESTIMATE),
    "luck": _schema(deal_share=float, **_ESTIMATE, **_estimates("win_rate", "kind", "harsh")),
    "skill": _schema(
        weakest=str, metric=str, worst=float, best=float, spread=float, **_ESTIMATE, per_sd=float
    ),
}

# A table that is not listed above has the types that its cells show, and its names as text.
TABLES = (*SCHEMAS, "sweep", "tune")


def table_of(name: str, rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    """Rows as the table of that name. What is undefined becomes null."""
    return pl.DataFrame(list(rows), SCHEMAS[name], orient="row").fill_nan(None)


# A spreadsheet takes a cell that starts with one of these as a formula. The apostrophe that
# prevents this is listed too, so that reading can undo it.
_FORMULA = r"^([=+\-@\t\r'])"


def table_text(
    table: pl.DataFrame | Iterable[pl.DataFrame], accents: bool = False
) -> Iterator[bytes]:
    """A large table may come in pieces, of which `accents` then tells.

    Excel takes a file for UTF-8 only if it starts with a BOM. Some other readers trip on one, so
    plain ASCII goes without.
    """
    for number, piece in enumerate([table] if isinstance(table, pl.DataFrame) else table):
        buffer = io.BytesIO()
        texts = (column for column in piece if column.dtype == pl.String)
        risky = [
            text.name for text in texts if text.rle().struct["value"].str.contains(_FORMULA).any()
        ]
        safe = piece.with_columns(pl.col(risky).str.replace(_FORMULA, "'$1"))
        safe.write_csv(buffer, include_header=number == 0)
        content = buffer.getvalue()
        yield codecs.BOM_UTF8 * (number == 0 and (accents or not content.isascii())) + content


def write_table(
    path: Path, table: pl.DataFrame | Iterable[pl.DataFrame], accents: bool = False
) -> str:
    """Gives the file's checksum."""
    crc = 0

    def lines() -> Iterator[bytes]:
        nonlocal crc
        for content in table_text(table, accents):
            crc = zlib.crc32(content, crc)
            yield content

    write_file(path, lines())
    return f"{crc:08x}"


def damaged_table(path: Path) -> RunError:
    is_usual = path.stem in (*ALWAYS, *USUAL, "heat")
    remedy = "`simtiles report` on its folder rebuilds it" if is_usual else "run its command again"
    return RunError(f"{path} is missing, damaged or edited; {remedy}")


def read_table(
    path: Path,
    expected: str | None,
    schema: Mapping[str, Any] | None,
    optional: Collection[str] = (),
) -> pl.DataFrame:
    """`expected` is its checksum. Columns that are `optional` are null where it lacks them."""
    try:
        content = path.read_bytes()
        # git may have changed the line endings.
        is_intact = expected in (None, checksum(content))
        if not is_intact and expected != checksum(content.replace(b"\r\n", b"\n")):
            raise damaged_table(path)
        types: dict[str, Any] = dict(schema or _schema())
        table = pl.read_csv(content, schema_overrides=types)
        if lacking := [name for name in optional if name in types and name not in table]:
            blanks = {name: pl.lit(None, types[name]) for name in lacking}
            table = table.with_columns(**blanks).select(*types)
        table.select(*schema or ())
    except (OSError, pl.exceptions.PolarsError):
        raise damaged_table(path) from None
    return table.with_columns(pl.col(pl.String).str.strip_prefix("'"))

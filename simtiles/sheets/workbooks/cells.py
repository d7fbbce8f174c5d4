"""What every format is read into: only the cells that hold something, and the merged ranges."""

from collections.abc import Iterable
from itertools import islice

import polars as pl

# Lines count from 1 and columns from 0. A range includes its bottom and its right.
CELLS = pl.Schema({"line": pl.Int64, "column": pl.Int64, "text": pl.String})
RANGES = pl.Schema(dict.fromkeys(["top", "left", "bottom", "right"], pl.Int64))
Contents = tuple[pl.DataFrame, pl.DataFrame]

UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that was saved without its result
ERROR = r"^(#[A-Z][A-Z/0_]+[!?]|#N/A|Err:[0-9]{3})$"
MAX_TEXT = 500  # only notes are longer, and one note may fill any number of cells


def frame(rows: Iterable[tuple[object, ...]], schema: pl.Schema) -> pl.DataFrame:
    """In batches, since a tuple takes many times the room of a row."""
    rest, batches = iter(rows), [schema.to_frame()]
    while batch := list(islice(rest, 5_000)):
        batches.append(pl.DataFrame(list(zip(*batch, strict=True)), schema, orient="col"))
    return pl.concat(batches)


def as_text(value: object) -> str:
    """As fastexcel gives it, so that all formats agree."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return str(value)[:MAX_TEXT]


def cell_name(line: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{line}"

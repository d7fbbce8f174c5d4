"""A tab's cells as rows of text, with each merged cell in all the places that it covers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from simtiles.core.errors import InputError

MAX_CELLS = 20_000_000
_TALLEST = 10_000  # a taller range was merged to the sheet's end, so it adds no rows of its own
_LINE, _COLUMN, _TEXT = pl.col("line"), pl.col("column"), pl.col("text")
_TOP, _LEFT, _BOTTOM, _RIGHT = (pl.col(side) for side in ("top", "left", "bottom", "right"))

# The places that show a merged cell but are not its first, and where that first one is.
COPIES = pl.Schema(dict.fromkeys(["line", "column", "top", "left"], pl.Int64))


@dataclass(frozen=True)
class Tab:
    name: str  # with its file's
    cells: pl.DataFrame
    merges: pl.DataFrame

    def top(self, lines: int, most: int) -> tuple[list[int], list[list[str | None]]]:
        """The first `most` columns that the first lines use, and those lines.

        Cells are only spread down, since a title that is merged across is still one title.
        """
        cells = self.cells.filter(_LINE.le(lines), _TEXT != "")
        columns = cells["column"].unique().sort().head(most).to_list()
        place = {column: index for index, column in enumerate(columns)}
        rows: list[list[str | None]] = [[None] * len(columns) for _ in range(lines)]
        for line, column, text in cells.filter(_COLUMN.is_in(columns)).iter_rows():
            rows[line - 1][place[column]] = text
        merges = self.merges.filter(_TOP.lt(lines), _LEFT.is_in(columns))
        for top, left, bottom, _ in merges.iter_rows():
            for row in rows[top:bottom]:
                row[place[left]] = rows[top - 1][place[left]]
        return columns, rows

    def spans(self, line: int) -> list[tuple[int, int]]:
        """The first and last columns of each range that is merged across a line."""
        merges = self.merges.filter(_LEFT < _RIGHT, line >= _TOP, line <= _BOTTOM)
        return [(left, right) for left, right in merges.select(_LEFT, _RIGHT).iter_rows()]

    def table(
        self, header: int, columns: Sequence[int], levels: Collection[int]
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows below the header, with `line` and a column for each number, and their COPIES.

        A range across a column of `levels` is a banner, such as `World 2`, and holds no figures.
        """
        cells = self.cells.filter(header < _LINE, _COLUMN.is_in(columns))
        is_banner = pl.any_horizontal(False, *(pl.lit(n).is_between(_LEFT, _RIGHT) for n in levels))
        merges = (
            self.merges.filter(header < _TOP)
            .with_columns(right=pl.when(is_banner).then(_LEFT).otherwise(_RIGHT))
            .join(self.cells, left_on=["top", "left"], right_on=["line", "column"], how="left")
            .sort("top")
        )
        lines = self._lines(cells, merges, len(columns))
        by_column = cells.partition_by("column", as_dict=True)
        texts, copies = [], [COPIES.to_frame()]
        for column in columns:
            own = by_column.get((column,), cells.clear())
            text = own["text"].clone()
            if not own["line"].equals(lines):  # the column has gaps
                text = text.clear(len(lines)).scatter(lines.search_sorted(own["line"]), text)
            if (over := merges.filter(column >= _LEFT, column <= _RIGHT)).height:
                covered = (
                    lines.to_frame()
                    .join_asof(over, left_on="line", right_on="top")
                    .filter(_LINE <= _BOTTOM, (_LINE > _TOP) | (column > _LEFT))
                    .with_columns(column=pl.lit(column, pl.Int64))
                )
                # This also replaces what LibreOffice keeps hidden under a merged cell.
                text.scatter(lines.search_sorted(covered["line"]), covered["text"])
                copies.append(covered.select(*COPIES))
            texts.append(text.alias(str(column)))
        return pl.DataFrame([lines, *texts]), pl.concat(copies)

    def _lines(self, cells: pl.DataFrame, merges: pl.DataFrame, width: int) -> pl.Series:
        """Those that hold something or are part of a merged cell, in order."""
        start = pl.max_horizontal(_TOP, _BOTTOM.cum_max().shift() + 1)  # so that none comes twice
        runs = merges.filter(_TEXT != "", _BOTTOM - _TOP < _TALLEST)
        runs = runs.select(start=start, end=_BOTTOM + 1).filter(pl.col("start") < pl.col("end"))
        own = cells["line"].unique()
        if max(len(own), (runs["end"] - runs["start"]).sum()) * width > MAX_CELLS:
            raise InputError(
                f"{self.name}: it is over the limit of {MAX_CELLS:,} cells for a workbook; "
                "remove columns, or save the data as CSV"
            )
        merged = runs.select(line=pl.int_ranges("start", "end"))["line"].explode().drop_nulls()
        return pl.concat([own, merged]).unique().sort()

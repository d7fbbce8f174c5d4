"""Excel's workbooks.

fastexcel reads values ten times as fast as openpyxl. But it takes memory for every empty cell
between them, gives errors as blanks, and knows no merged ranges. So a tab's XML is searched first.
"""

from functools import cached_property
from io import BytesIO
from itertools import islice
from string import ascii_uppercase, digits
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import polars as pl

from simtiles.core.errors import InputError
from simtiles.sheets.workbooks.cells import (
    CELLS,
    MAX_TEXT,
    UNCALCULATED,
    Contents,
    as_text,
    frame,
)

_SPARE_CELLS = 2_000_000  # fastexcel takes about 50 bytes for each
_SPARE_TEXT = 100_000_000
_LAST_LINE = 2**20
_PREFIX = r"(?:[a-z0-9]+:)?"
_CELL, _VALUE = rf"<{_PREFIX}c\b", rf"<{_PREFIX}v\b[^<>]*>"
_FORMULA = rf"\s*<{_PREFIX}f\b[^<>]*(?:/>|>[^<]*</{_PREFIX}f>)\s*"
_ADDRESS = r"""\sr=["']([A-Z]+[0-9]+)"""


class Book:
    def __init__(self, content: bytes, archive: ZipFile, file: str) -> None:
        self._content, self._archive, self._file = content, archive, file
        self._members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        book = fromstring(self._part("workbook.xml"))
        links = {
            link.get("Id"): link.attrib["Target"]
            for link in fromstring(self._part("_rels/workbook.xml.rels"))
            if link.attrib["Type"].endswith("/worksheet")  # not a tab that is a chart
        }
        self._paths = {
            sheet.attrib["name"]: links[link]
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in links
        }
        self.names = list(self._paths)
        # XlsxWriter, which pandas and polars use, gives each formula the result 0 and sets this.
        self._zero_is_unknown = any(
            each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr")
        )

    def _part(self, path: str) -> bytes:
        name = "xl/" + path.lower().removeprefix("/").removeprefix("xl/")
        return self._archive.read(self._members[name])

    def read(self, name: str) -> Contents:
        xml = pl.Series([self._part(self._paths[name])]).cast(pl.String)
        merges, unknown = _merges(xml), self._unknown(xml)
        is_compact = _is_compact(xml) and self._copied_text(xml) <= _SPARE_TEXT
        del xml
        if (unknown.filter(pl.col("line").is_null())["text"] == UNCALCULATED).any():
            raise InputError(
                f"{self._file}#{name}: it has formulas that were never calculated; "
                "open it in a spreadsheet program and save it"
            )
        cells = self._at_once(name) if is_compact else self._streamed(name)
        if unknown.height:
            cells = cells.join(unknown, ["line", "column"], "anti").vstack(unknown.drop_nulls())
        return cells, merges

    def _unknown(self, xml: pl.Series) -> pl.DataFrame:
        """The cells that hold an error, or a formula without a result."""
        zero = "0?" if self._zero_is_unknown else ""
        error = rf"""{_CELL}[^<>]*\st=["']e["'][^<>]*>(?:{_FORMULA})?\s*{_VALUE}#[^<]*"""
        no_result = (
            rf"{_CELL}[^<>]*>{_FORMULA}(?:{_VALUE}{zero}(?:</{_PREFIX}v>)?\s*)?</{_PREFIX}c>"
        )
        found = pl.col("found")
        address = found.str.extract(f"^[^>]*{_ADDRESS}")
        is_empty_text = found.str.contains(rf"""^[^>]*\st=["']str["'](?s:.*){_VALUE}<""")
        return (
            _find(xml, f"{error}|{no_result}")
            .filter(~is_empty_text)
            .select(
                line=_line(address),
                column=_column(address),
                text=found.str.extract(rf"{_VALUE}(#[^<]*)$").fill_null(UNCALCULATED),
            )
        )

    def _copied_text(self, xml: pl.Series) -> int:
        """A long text is stored once, but fastexcel copies it for each cell that shows it."""
        if self._long_texts.is_empty():
            return 0
        uses = _find(xml, rf"""t=["']s["'][^<>]*>\s*{_VALUE}[0-9]+""")
        uses = uses.select(index=pl.col("found").str.extract("([0-9]+)$").cast(pl.UInt32))
        return int(uses.join(self._long_texts, "index")["size"].sum())

    @cached_property
    def _long_texts(self) -> pl.DataFrame:
        has_any = "xl/sharedstrings.xml" in self._members
        xml = pl.Series([self._part("sharedStrings.xml") if has_any else b""]).cast(pl.String)
        texts = _find(xml, rf"(?s)<{_PREFIX}si(?:/>|>.*?</{_PREFIX}si>)")
        sizes = texts.select(size=pl.col("found").str.len_bytes().cast(pl.Int64))
        return sizes.with_row_index().filter(pl.col("size") > 100)

    @cached_property
    def _fast(self) -> Any:
        import fastexcel

        return fastexcel.read_excel(self._content)

    @cached_property
    def _streaming(self) -> Any:
        import openpyxl

        return openpyxl.load_workbook(
            BytesIO(self._content), read_only=True, data_only=True, keep_links=False
        )

    def _at_once(self, name: str) -> pl.DataFrame:
        from fastexcel import CalamineError

        try:
            sheet = self._fast.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        except CalamineError:  # as for #SPILL! and other errors that are newer than it
            return self._streamed(name)
        columns = (
            texts.to_frame("text")
            .select(
                line=pl.int_range(1, pl.len() + 1),
                column=pl.lit(column.absolute_index, pl.Int64),
                text=pl.col("text").str.head(MAX_TEXT),
            )
            .drop_nulls()
            for column, texts in zip(sheet.selected_columns, sheet.to_polars(), strict=True)
        )
        return pl.concat([CELLS.to_frame(), *columns])

    def _streamed(self, name: str) -> pl.DataFrame:
        sheet = self._streaming[name]
        sheet.reset_dimensions()  # or every row is as long as the longest
        rows = sheet.iter_rows(values_only=True)
        cells = (
            (line, column, as_text(value))
            for line, row in enumerate(islice(rows, _LAST_LINE), 1)
            for column, value in enumerate(row)
            if value is not None
        )
        found = frame(cells, CELLS)
        if next(rows, None) is not None:
            raise InputError(
                f"{self._file}#{name}: it goes on below row {_LAST_LINE:,}, which is a workbook's "
                "last; save the data as CSV"
            )
        return found


def _find(xml: pl.Series, pattern: str) -> pl.DataFrame:
    return xml.str.extract_all(pattern).explode().drop_nulls().to_frame("found")


def _line(address: pl.Expr) -> pl.Expr:
    return address.str.strip_chars_start(ascii_uppercase).cast(pl.Int64)


def _column(address: pl.Expr) -> pl.Expr:
    """In base 36, A is 10. So 9 stands for no letter."""
    letters = address.str.strip_chars_end(digits).str.pad_start(3, "9")
    first, second, third = (letters.str.slice(n, 1).str.to_integer(base=36) - 9 for n in range(3))
    return 26 * (26 * first + second) + third - 1


def _merges(xml: pl.Series) -> pl.DataFrame:
    corners = r"""mergeCell\s+ref=["']([A-Z]+[0-9]+):([A-Z]+[0-9]+)"""
    first, last = (pl.col("found").str.extract(corners, group) for group in (1, 2))
    return _find(xml, corners).select(
        top=_line(first), left=_column(first), bottom=_line(last), right=_column(last)
    )


def _is_compact(xml: pl.Series) -> bool:
    """Whether the rectangle around the cells is known, and not much larger than they are."""
    addresses = _find(xml, _ADDRESS)["found"].str.slice(4)
    if addresses.is_empty():  # some writers leave them out
        return False
    letters = addresses.str.strip_chars_end(digits).unique().to_frame()
    width = letters.select(_column(pl.first()).max() + 1).item()
    height = addresses.to_frame().select(_line(pl.first()).max()).item()
    return bool(width * height <= _SPARE_CELLS + 4 * len(addresses))

"""OpenDocument's workbooks. Libraries drop their merged ranges, or spell out every repeat."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import polars as pl

from simtiles.core.errors import InputError
from simtiles.sheets.workbooks.cells import (
    CELLS,
    ERROR,
    UNCALCULATED,
    Contents,
    as_text,
    frame,
)

MAX_REPEATS = 3_000_000
_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_TAB, _ROW, _FORMULA = _TABLE + "table", _TABLE + "table-row", _TABLE + "formula"
_ROWS, _COLUMNS = _TABLE + "number-rows-repeated", _TABLE + "number-columns-repeated"
_HEIGHT, _WIDTH = _TABLE + "number-rows-spanned", _TABLE + "number-columns-spanned"
_KIND, _STRING, _PARAGRAPH = _OFFICE + "value-type", _OFFICE + "string-value", _TEXT + "p"
_VALUES = [_OFFICE + name for name in ("value", "boolean-value", "date-value", "time-value")]
_SPACES = {_TEXT + name for name in ("s", "tab", "line-break")}
# A cell is written once for all the rows and columns that repeat it.
_BLOCKS = pl.Schema(
    [
        *CELLS.items(),
        *((name, pl.Int64()) for name in ("tab", "rows", "columns", "height", "width")),
    ]
)
_LINE, _COLUMN = pl.col("line"), pl.col("column")


class Book:
    def __init__(self, archive: ZipFile, file: str) -> None:
        self.names: list[str] = []
        self._file, self._repeats = file, 0.0
        self._blocks = frame(self._parse(archive), _BLOCKS)

    def _parse(self, archive: ZipFile) -> Iterator[tuple[object, ...]]:
        line = 1
        for _, element in iterparse(archive.open("content.xml")):
            if element.tag == _ROW:
                rows, column = int(element.get(_ROWS, 1)), 0
                for cell in element:
                    columns = int(cell.get(_COLUMNS, 1))
                    height = int(cell.get(_HEIGHT, 1))
                    width = int(cell.get(_WIDTH, 1))
                    if (text := _text(cell)) or height * width > 1:
                        yield line, column, text, len(self.names), rows, columns, height, width
                    column += columns
                line += rows
                element.clear()
            elif element.tag == _TAB:
                self.names.append(element.get(_TABLE + "name", ""))
                line = 1
                element.clear()

    def read(self, name: str) -> Contents:
        blocks = self._blocks.filter(tab=self.names.index(name))
        self._repeats += float((blocks["rows"].cast(pl.Float64) * blocks["columns"] - 1).sum())
        if self._repeats > MAX_REPEATS:
            raise InputError(
                f"{self._file}#{name}: it is over the limit of {MAX_REPEATS:,} cells that repeat "
                "their neighbor; clear those outside the table, or save the data as CSV"
            )
        cells = (
            blocks.lazy()
            .with_columns(line=pl.int_ranges(_LINE, _LINE + pl.col("rows")))
            .explode("line")
            .with_columns(column=pl.int_ranges(_COLUMN, _COLUMN + pl.col("columns")))
            .explode("column")
        )
        merges = cells.filter(pl.col("height") * pl.col("width") > 1).select(
            top=_LINE,
            left=_COLUMN,
            bottom=_LINE + pl.col("height") - 1,
            right=_COLUMN + pl.col("width") - 1,
        )
        return cells.select(*CELLS).collect(), merges.collect()


def _text(cell: Element) -> str:
    kind = cell.get(_KIND)
    if _FORMULA in cell.attrib:
        shown = cell.findtext(_PARAGRAPH)
        if shown is None and kind != "string" and not _value(cell):
            return UNCALCULATED
        if shown and re.match(ERROR, shown):  # its value may be given as 0
            return shown
    if kind and kind != "string" and (value := _value(cell)):
        return as_text(float(value)) if kind in ("float", "percentage", "currency") else value
    # A comment has paragraphs too, but deeper down.
    shown = "\n".join(map(_words, cell.findall(_PARAGRAPH)))
    return as_text(cell.get(_STRING) or shown)


def _value(cell: Element) -> str | None:
    for name in _VALUES:
        if value := cell.get(name):
            return value
    return None


def _words(element: Element) -> str:
    if element.tag in _SPACES:
        return " "
    return (element.text or "") + "".join(_words(part) + (part.tail or "") for part in element)

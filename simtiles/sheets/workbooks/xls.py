"""Excel 97's workbooks. xlrd keeps each row only as long as it is."""

from collections.abc import Iterator
from io import StringIO
from typing import Any

from simtiles.sheets.workbooks.cells import CELLS, RANGES, Contents, as_text, frame


class Book:
    def __init__(self, content: bytes) -> None:
        import xlrd

        self._book = xlrd.open_workbook(
            file_contents=content,
            logfile=StringIO(),
            formatting_info=True,  # merged ranges are part of it
            on_demand=True,
            ragged_rows=True,
        )
        self.names: list[str] = self._book.sheet_names()

    def read(self, name: str) -> Contents:
        sheet = self._book.sheet_by_name(name)
        self._book.unload_sheet(name)
        merges = ((top + 1, left, end, right - 1) for top, end, left, right in sheet.merged_cells)
        return frame(_cells(sheet), CELLS), frame(merges, RANGES)


def _cells(sheet: Any) -> Iterator[tuple[int, int, str]]:
    import xlrd

    for row in range(sheet.nrows):
        kinds = sheet.row_types(row)
        for column, value in enumerate(sheet.row_values(row)):
            if value == "":
                continue
            if kinds[column] == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#ERROR!")
            elif kinds[column] == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif kinds[column] == xlrd.XL_CELL_DATE:
                # Excel takes a typed 3-5 for a date, which must not pass for a number.
                in_range = 0 <= value < 2_900_000
                value = xlrd.xldate_as_datetime(value, sheet.book.datemode) if in_range else "#NUM!"
            yield row + 1, column, as_text(value)

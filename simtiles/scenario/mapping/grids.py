"""A grid of a studio's file, as codes from the top left."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import iadd
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.documents.document import SheetText
from simtiles.scenario.mapping.keys import MAX_SIDE, GridKeys
from simtiles.scenario.mapping.legend import Kind, Legend, Usage
from simtiles.scenario.mapping.paths import (
    FieldPath,
    as_text,
    find,
    like,
    path_of,
    required,
    whole_number,
    with_field,
    with_value,
)
from simtiles.scenario.mapping.rows import RowForm, Rows

Codes: TypeAlias = tuple[str, ...]  # those that one grid or list has for a cell
CodeGrid: TypeAlias = list[list[Codes]]
EACH, WRAPPER = "*", "{}"  # in a path that is read: any item of a list; a row's only field


class MappedGrid:
    def __init__(self, grid: str, keys: GridKeys, grids: Sequence[str], where: str) -> None:
        self.grid, self.keys, self.name = grid, keys, keys.from_ or grid
        self.legend = Legend.read(keys.legend, [grid, *grids], f"{where}.legend")
        self.kind = None if keys.kind is None else Kind(keys.kind)
        self._code: Callable[[Any], str] = self.kind.code if self.kind else as_text
        self.is_required = grid == grids[0]

    def fields(self) -> Iterator[FieldPath]:
        """Those that it reads."""
        keys = self.keys
        yield from (path_of(side) for side in (keys.rows, keys.columns) if isinstance(side, str))
        if keys.from_ is not None and not self.kind:
            yield path_of(keys.from_)
        for path in self.kind.paths if keys.from_ is not None and self.kind else ():
            for between in ([EACH], [EACH, EACH], [EACH, WRAPPER, EACH]):
                yield (*path_of(keys.from_ or ""), *between, *path)

    def size(self, level: Any) -> tuple[int | None, int | None]:
        return _side(level, self.keys.rows, "rows"), _side(level, self.keys.columns, "columns")

    def value(self, level: Any) -> Any:
        """None if the level has no such grid."""
        if (field := self.keys.from_) is None:
            return None
        value = required(level, field) if self.is_required else find(level, path_of(field))
        return value if self.is_required or value else None

    def cells(self, level: Any) -> Rows:
        """As the file has each. There are none if it has no such grid."""
        if (value := self.value(level)) is None:
            return []
        form, keys = self._form(level, value), self.keys
        try:
            rows = form.read(value)
            if not (0 < len(rows) <= MAX_SIDE and 0 < max(map(len, rows)) <= MAX_SIDE):
                raise InputError(f"it must have 1 to {MAX_SIDE} rows and columns")
            if not self.kind and dict in map(type, rows[0]):
                raise InputError('its cells have fields; say which make the code: kind = "{type}"')
            if keys.by == "columns" and len(set(map(len, rows))) > 1:
                raise InputError("its columns differ in length; make them all the same")
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        rows = _transposed(rows) if keys.by == "columns" else rows
        return rows[::-1] if keys.first_row == "bottom" else rows

    def codes(self, rows: Rows) -> list[str | int]:
        """In reading order. A whole number stands for its text, which takes long to make."""
        cells: list[Any] = reduce(iadd, rows, [])
        if not self.kind and set(map(type, cells)) <= {str, int}:
            return cells
        return list(map(self._code, cells))

    def learn(self, level: Any, usage: Usage) -> None:
        usage.example = usage.example or (level if self.value(level) else None)
        for row in self.cells(level):
            for cell in row:
                usage.add(self._code(cell), cell)

    def can_write(self, code: str, usage: Usage) -> bool:
        return self.keys.from_ is not None and (not self.kind or self.kind.can_write(code, usage))

    def written(self, level: Any, before: Any, codes: CodeGrid, usage: Usage) -> Any:
        """`before` is the level before any of its sizes was written."""
        keys, new = self.keys, level
        for side, length in ((keys.rows, len(codes)), (keys.columns, len(codes[0]))):
            new = with_value(new, path_of(side), length) if isinstance(side, str) else new
        model = before if self.value(before) else usage.example
        if model is None or not all(map(all, codes)):
            return new
        old = self.cells(model)
        spelled = {} if self.kind else {as_text(cell): cell for row in old for cell in row}
        rows = [
            [self._cell(_at(old, r, c), code, spelled, usage) for c, (code,) in enumerate(row)]
            for r, row in enumerate(codes)
        ]
        rows = rows[::-1] if keys.first_row == "bottom" else rows
        rows = _transposed(rows) if keys.by == "columns" else rows
        value = self.value(model)
        value = self._form(model, value).written(value, rows)
        return with_field(new, path_of(keys.from_ or ""), value)

    def _cell(self, old: Any, code: str, spelled: dict[str, Any], usage: Usage) -> Any:
        if self._code(old) == code:
            return old
        if not self.kind:
            return spelled.get(code, like(old, code))
        base = old if isinstance(old, dict | list) else usage.usual_item(code)
        cell = self.kind.with_code(base, None, code, usage)[0]
        return usage.items[code] if code in usage.items and not usage.items[code] else cell

    def _form(self, level: Any, value: Any) -> RowForm:
        outer, inner = self.size(level)[:: -1 if self.keys.by == "columns" else 1]
        separators = ",;\t" if isinstance(value, SheetText) else ","
        codes = self.legend.exact_codes
        return RowForm(outer, inner, separators, codes, bool(self.kind), self.keys.hex)


def _side(level: Any, given: str | int | None, key: str) -> int | None:
    if given is None:
        return None
    length = given if isinstance(given, int) else whole_number(required(level, given), given)
    if not 0 < length <= MAX_SIDE:
        raise InputError(f"{given}: a grid must have 1 to {MAX_SIDE} {key}")
    return length


def _transposed(rows: Rows) -> Rows:
    return list(map(list, zip(*rows, strict=False)))


def _at(rows: Rows, row: int, column: int) -> Any:
    """That cell, or the nearest."""
    cells = rows[min(row, len(rows) - 1)]
    return cells[min(column, len(cells) - 1)]

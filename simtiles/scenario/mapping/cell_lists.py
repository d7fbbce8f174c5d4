"""A studio's lists of cells, and its numbers of whole rows, as codes from the top left."""

from collections.abc import Iterator, Sequence
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.text import Cell
from simtiles.scenario.mapping.grids import EACH, CodeGrid
from simtiles.scenario.mapping.keys import CellsKeys
from simtiles.scenario.mapping.legend import Kind, Legend, Usage, blanks_in, read_tokens
from simtiles.scenario.mapping.paths import (
    FieldPath,
    find,
    path_of,
    required,
    whole_number,
    with_field,
    with_value,
)

_APART = "|"  # between the fields that `put` names, in the code that they make


class CellList:
    def __init__(self, keys: CellsKeys, grids: Sequence[str], where: str) -> None:
        self.keys, self.name = keys, keys.from_ or keys.rows or ""
        self.is_whole_rows, self.path = keys.from_ is None, path_of(self.name)
        self._needed: list[str] = []
        if keys.kind is None:
            tokens = read_tokens(keys.put, grids, f"{where}.put")
            self._needed = blanks_in(tokens)
            template = _APART.join(f"{{{name}}}" for name in self._needed)
            self.kind, self.legend = Kind(template), Legend({template: tokens}, r"[^\s|]+")
        else:
            self.kind = Kind(keys.kind)
            self.legend = Legend.read(keys.legend, grids, f"{where}.legend")

    def fields(self) -> Iterator[FieldPath]:
        if self.is_whole_rows:
            yield from (self.path, *self.kind.paths)
        else:
            own = (*self.kind.paths, path_of(self.keys.row or ""), path_of(self.keys.column or ""))
            yield from ((*self.path, EACH, *path) for path in own)

    def fields_of_the_level(self, level: Any) -> Iterator[FieldPath]:
        """Those that it reads there, or would if it had any cell."""
        for path in () if self.is_whole_rows else self.kind.paths:
            if any(find(item, path) is None for item in items_of(level, self.name) or [None]):
                yield path

    def codes(self, level: Any, widths: Sequence[int]) -> CodeGrid:
        grid: CodeGrid = [[()] * width for width in widths]
        if self.is_whole_rows:
            count = whole_number(find(level, self.path) or 0, self.name)
            if not 0 <= count <= len(widths):
                raise InputError(f"{self.name}: it is {count}, but there are {len(widths)} rows")
            for row in self.rows_in_order(len(widths))[:count]:
                grid[row] = [(self._code(None, level),)] * widths[row]
        for _, (row, column), code in self._items(level, widths):
            if code not in grid[row][column]:
                grid[row][column] += (code,)
        return grid

    def rows_in_order(self, height: int) -> range:
        return range(height)[:: -1 if self.keys.first_row == "bottom" else 1]

    def learn(self, level: Any, usage: Usage) -> None:
        for item in [None] if self.is_whole_rows else items_of(level, self.name):
            usage.add(self.kind.code(item, level), item and self._at(item, 0, 0))

    def can_write(self, code: str, usage: Usage) -> bool:
        return self.kind.can_write(code, usage)

    def written(self, level: Any, widths: list[int], codes: CodeGrid, usage: Usage) -> Any:
        """`widths` are those of the old board. Items that stay keep their places."""
        if self.is_whole_rows:
            filled = [row[0][0] for row in codes if row[0]]
            level = self.kind.with_code(None, level, filled[0], usage)[1] if filled else level
            is_needed = filled or find(level, self.path) is not None
            return with_value(level, self.path, len(filled)) if is_needed else level
        had = list(self._items(level, widths))
        wanted = [
            ((r, c), k) for r, row in enumerate(codes) for c, ks in enumerate(row) for k in ks
        ]
        items = []
        for item, cell, code in _matched(had, wanted):
            item = usage.usual_item(code) if item is None else item
            item = self._at(item, self.rows_in_order(len(codes)).index(cell[0]), cell[1])
            item, level = self.kind.with_code(item, level, code, usage)
            items.append(item)
        return with_field(level, self.path, items) if had or items else level

    def _at(self, item: Any, row: int, column: int) -> Any:
        for field, number in ((self.keys.column, column), (self.keys.row, row)):
            item = with_value(item, path_of(field or ""), number + self.keys.count_from)
        return item

    def _items(self, level: Any, widths: Sequence[int]) -> Iterator[tuple[Any, Cell, str]]:
        keys, order = self.keys, self.rows_in_order(len(widths))
        for number, item in enumerate(() if self.is_whole_rows else items_of(level, self.name)):
            try:
                given = [whole_number(required(item, f), f) for f in (keys.row, keys.column) if f]
                row, column = (each - keys.count_from for each in given)
                if not (0 <= row < len(widths) and 0 <= column < widths[order[row]]):
                    raise InputError(
                        f"{keys.row} = {given[0]}, {keys.column} = {given[1]} is off the board, "
                        f"which has {len(widths)} rows and {widths[0]} columns that count from "
                        f"{keys.count_from}; check the board's `rows` and `columns`"
                    )
                yield item, (order[row], column), self._code(item, level)
            except InputError as error:
                raise InputError(f"{self.name}.{number}: {error}") from None

    def _code(self, item: Any, level: Any) -> str:
        for name in (name for name in self._needed if find(level, path_of(name)) is None):
            required(level if item is None else item, name)
        return self.kind.code(item, level)


def items_of(level: Any, field: str) -> list[Any]:
    """A level may lack the list."""
    if not isinstance(items := find(level, path_of(field)) or [], list):
        raise InputError(f"{field}: it should be a list")
    return items


def _matched(
    had: list[tuple[Any, Cell, str]], wanted: list[tuple[Cell, str]]
) -> list[tuple[Any, Cell, str]]:
    """What is wanted, each in the place of the old item most like it, and with that item."""
    old, staying = {(cell, code) for _, cell, code in had}, set(wanted)
    new = [each for each in wanted if each not in old]
    places = {n: each for n, each in enumerate(had) if each[1:] in staying}
    for part in (0, 1, None):  # the same cell, the same code, or neither
        for place, (item, *own) in enumerate(had):
            alike = (each for each in new if part is None or each[part] == own[part])
            if place not in places and (found := next(alike, None)):
                new.remove(found)
                places[place] = None if part is None else item, *found
    return [*(places[place] for place in sorted(places)), *((None, *each) for each in new)]

"""The forms in which files hold a grid: text, a list of rows, or a flat list."""

import re
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.documents.patches import line_ending
from simtiles.scenario.mapping.paths import as_text

Rows: TypeAlias = list[list[Any]]
_LINES = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_WORD, _CHARACTER, _ANY, _HEX = (re.compile(f"({e})") for e in (r"\S+", r"\S", ".", r"\S{1,8}"))
# A cell after its separator, without the spaces or quotes around it.
_PARTED = {
    mark: re.compile(rf'(?:^|{mark}) *+"?((?<=")[^"]*+(?=")|(?: *+[^{mark} ])*+)"? *+')
    for mark in ",;\t"
}


@dataclass(slots=True)
class RowForm:
    """`inner` is the length of a row, and `outer` their number, where the mapping gives them."""

    outer: int | None
    inner: int | None
    separators: str = ","
    codes: frozenset[str] = frozenset()  # those of the legend, which may have "" or " "
    has_cells_with_fields: bool = False
    is_hex: bool = False

    def read(self, value: Any) -> Rows:
        if isinstance(value, str):
            rows = self._rows_of(_LINES.findall(value))
            is_flat = len(rows) == 1 and len(rows[0]) != self.inner
            return self._cut(rows[0]) if is_flat and (self.inner or self.outer) else rows
        if not isinstance(value, list):
            raise InputError("it is neither a list nor text, so it is no grid")
        if self._is_flat(value):
            return self._cut(value)
        if set(map(type, value)) == {list}:
            return value
        rows = list(map(self._unwrapped, value))
        if not all(isinstance(row, list | str) for row in rows):
            raise InputError("each of its rows must be a list or text")
        return [row if isinstance(row, list) else self._cells(row) for row in rows]

    def written(self, value: Any, rows: Rows) -> Any:
        """These rows, in the form of `value`."""
        if isinstance(value, str):
            return type(value)(self._text_with(value, rows))
        if self._is_flat(value):
            return list(chain.from_iterable(rows))
        return [self._row_with(_model(value, place), row) for place, row in enumerate(rows)]

    def _rows_of(self, lines: list[str]) -> Rows:
        rows = list(map(self._cells, lines))
        filled = [number for number, cells in enumerate(rows) if cells]
        for number in range(filled[0], filled[-1]) if filled and not self.outer else ():
            if not rows[number] and lines[number].strip():
                raise InputError(
                    f"line {number + 1} of it has only blank cells; remove that line, "
                    'or give its legend the code ""'
                )
        return list(filter(None, rows))

    def _is_flat(self, items: list[Any]) -> bool:
        """Whether its items are cells, and not rows."""
        if not items or isinstance(items[0], list) or self._unwrapped(items[0]) is not items[0]:
            return False
        if not isinstance(items[0], str) or (items[0] in self.codes and self.inner):
            return True
        if len(items) == self.outer:
            return False
        if not self.inner:
            return bool(self.outer)
        if len(items) == self.inner * (self.outer or 0):
            return True
        lengths = (len(self._cells(as_text(item))) for item in items)
        return any(length not in (self.inner, self.inner - 1) for length in lengths)

    def _cut(self, cells: list[Any]) -> Rows:
        inner = self.inner or (self.outer and len(cells) // self.outer)
        if not inner:
            raise InputError("it is a flat list; give the grid's `columns` in level_format")
        if len(cells) != inner * (self.outer or len(cells) // inner):
            size = f"{self.outer} by {inner}" if self.outer else f"rows of {inner}"
            raise InputError(f"it has {len(cells):,} cells, which do not make {size}")
        return [cells[start : start + inner] for start in range(0, len(cells), inner)]

    def _unwrapped(self, row: Any) -> Any:
        """Unity cannot save a list of lists, so each row is often an object with one field."""
        if isinstance(row, dict) and len(row) == 1:
            (inner,) = row.values()
            if isinstance(inner, list) or (type(inner) is str and not self.has_cells_with_fields):
                return inner
        return row

    def _matches(self, line: str) -> list[re.Match[str]]:
        line = line.rstrip("\r\n")
        if mark := next((mark for mark in self.separators if mark in line), None):
            found = list(_PARTED[mark].finditer(line))
            while found and not (found[-1][1] or "" in self.codes):
                found.pop()
            return found
        if self.is_hex or " " in self.codes:
            return list((_HEX if self.is_hex else _ANY).finditer(line))
        return list((_WORD if len(line.split(None, 1)) > 1 else _CHARACTER).finditer(line))

    def _cells(self, line: str) -> list[Any]:
        if self.is_hex:
            return [_from_hex(found[1]) for found in self._matches(line)]
        if " " in self.codes or any(map(line.__contains__, self.separators)):
            return [found[1] for found in self._matches(line)]
        words = line.split()
        return list(words[0]) if len(words) == 1 else words

    def _row_with(self, row: Any, cells: list[Any]) -> Any:
        if isinstance(row, dict):
            return {key: self._row_with(inner, cells) for key, inner in row.items()}
        if isinstance(row, list):
            return cells
        spans = [found.span(1) for found in self._matches(row)] or [(0, 0)]
        gaps = [row[end:start] for (_, end), (start, _) in pairwise(spans)]
        texts = list(map(_to_hex if self.is_hex else as_text, cells))
        pairs = zip_longest(gaps[: len(texts) - 1], texts[1:], fillvalue=gaps[-1] if gaps else "")
        return row[: spans[0][0]] + texts[0] + "".join(chain(*pairs)) + row[spans[-1][1] :]

    def _text_with(self, text: str, rows: Rows) -> str:
        lines = _LINES.findall(text)
        filled = [number for number, line in enumerate(lines) if self._cells(line)]
        if len(filled) == 1 and len(self.read(text)) > 1:
            rows = [list(chain.from_iterable(rows))]
        # The last line may have no ending, and that stays so.
        old, last = [lines[number] for number in filled], lines[filled[-1]]
        ending = last[len(last.rstrip("\r\n")) :]
        old[-1] += "" if ending else line_ending(text)
        new = [self._row_with(_model(old, place), row) for place, row in enumerate(rows)]
        new[-1] = new[-1].rstrip("\r\n") + ending
        for number, line in zip_longest(filled, new[: len(filled)], fillvalue=""):
            lines[int(number)] = line
        lines[filled[-1]] += "".join(new[len(filled) :])
        return "".join(lines)


def _model(rows: list[Any], place: int) -> Any:
    """The row to lay one out as. Boards may be staggered, so a new row follows its parity."""
    return rows[place if place < len(rows) else max(len(rows) - 2 + (place - len(rows)) % 2, 0)]


def _from_hex(digits: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{8}", digits):
        raise InputError(f"{digits!r} is not the eight hex digits of a number")
    return str(int.from_bytes(bytes.fromhex(digits), "little", signed=True))


def _to_hex(code: Any) -> str:
    is_number = re.fullmatch("-?[0-9]{1,9}", as_text(code))
    return int(code).to_bytes(4, "little", signed=True).hex() if is_number else as_text(code)

"""What can be told of a studio's files from their fields' names and shapes. No code is guessed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.game import Declaration
from simtiles.core.notation import BOARD
from simtiles.documents.document import NESTED, read_document
from simtiles.documents.pattern import Pattern
from simtiles.scenario.mapping.grids import MappedGrid
from simtiles.scenario.mapping.keys import GridKeys
from simtiles.scenario.mapping.level_mapping import grids_of
from simtiles.scenario.mapping.paths import as_text, find, path_of
from simtiles.scenario.mapping.rows import RowForm

# Each is matched against the end of a field's path, in lower case and with only its letters.
_RULES = {
    "move_limit": r"(move|shot|turn|step|tap)s?(count|limit|remaining|left|allowed|amount|num)?",
    "time_limit": r"(time|seconds)(limit)?",
    "colors": r"colou?r(s|s?count|limit|num)|(num|numberof)(tile|gem)types",
}
_COLORS = r"(available|allowed|level|gem|tile|^|\.)colou?rs|palette"
_SCORE = r"(target|goal|required)score|score(target|goal|towin)"
_COLUMNS = r"width|col(umn)?s(count)?|col(umn)?count|size(x|[01])|xsize|(^|\.)w"
_ROWS = r"height|rows(count)?|rowcount|size(y|[12])|ysize|(^|\.)h"
_COLUMN, _ROW = (
    rf"^(.*pos.*|cell|coord.*|grid)?({name})(pos|position|index|coord)?"
    for name in ("x|col|column", "y|row")
)
_KIND = r"type|kind|colou?r"
_GOALS = r"(goal|objective|target|mission|task|order|requirement|condition|win)s?(list|data|all)?"
_COUNT = r"amount|count|quantity|number|value|target|required|total|need(ed)?|(^|\.)n"
_BENEATH = r"(under|floor|ground|jell)[a-z]*"
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_LABEL = re.compile(r"[A-Za-z_][A-Za-z_ ]{2,}[:=]")
_DEEPEST, _LEAST_SIDE, _SAMPLE = 4, 3, 200


class Guesses:
    def __init__(self, game: Declaration, texts: Mapping[Path, str]) -> None:
        self._game, self.unread = game, dict[Path, str]()
        suffixes = Counter(path.suffix.lower() for path in texts)
        self.suffix = suffixes.most_common(1)[0][0] if texts else ""
        self.table: dict[str, Any] = {"rules": {}, "cells": [], "goals": []}
        self.plain_cells: list[dict[str, Any]] = []  # lists whose cells say only where they are
        self.outer_fields: list[str] = []  # of a file of many levels
        self.levels = self._levels_in(self._files(texts))
        self._sample = self.levels[:: len(self.levels) // _SAMPLE + 1]
        self._fields: dict[str, list[Any]] = {}
        for name, value in (pair for level in self._sample for pair in _flat(level)):
            self._fields.setdefault(name, []).append(value)
        usual = {k: v for k, v in self._fields.items() if 2 * len(v) > len(self._sample)}
        self._numbers = [name for name, own in usual.items() if all(map(_is_whole, own))]
        self._guess_rules()
        self._guess_board(list(self._guess_lists()))

    def _files(self, texts: Mapping[Path, str]) -> list[Any]:
        lines = [text for path, text in texts.items() if path.suffix.lower() not in NESTED]
        if lines and all(map(_JSON.match, lines)):  # Unity loads text only as .txt or .bytes
            self.table["read_as"], lines = "json", []
        if header := Counter(map(_header_of, lines)).most_common(1)[0][0] if lines else ():
            self.table["header"] = list(header)
        patterns, files = [Pattern(line, is_loose=True) for line in header], []
        for path, text in texts.items():
            suffix = ".json" if "read_as" in self.table else path.suffix.lower()
            try:
                fields = read_document(text, suffix, patterns).fields
                if not isinstance(fields, dict | list):
                    raise InputError("it has no fields, so it is no level")
                files.append(fields)
            except InputError as error:
                self.unread[path] = str(error)
        return files

    def _levels_in(self, files: list[Any]) -> list[Any]:
        """A list of levels is the whole file, or is called so."""
        named = (n for n, v in _flat(files[0] if files else {}, 1) if _ends(n, "levels|stages"))
        for field in (*named, "."):
            lists = [find(file, path_of(field)) for file in files]
            levels = [level for each in lists for level in _listed(each, field)]
            if levels and all(isinstance(level, dict) for level in levels):
                self.table["each"] = field
                outer = (n for file in files for n, _ in _flat(file, 1) if field not in (n, "."))
                self.outer_fields = list(dict.fromkeys(outer))
                return levels
        return files

    def _number(self, pattern: str) -> str | None:
        fitting = (name for name in self._numbers if _ends(name, pattern))
        return min(fitting, key=lambda name: name.count("."), default=None)

    def _guess_rules(self) -> None:
        rules = self._game.rules.model_fields
        for key, pattern in _RULES.items():
            before = r"^(.*\.)?(max|num|numberof|total|allowed|available|level)?"
            if key in rules and (field := self._number(f"{before}({pattern})")):
                self.table["rules"][key] = field
        for key in (key for key in rules if key not in ("rows", "columns", *_RULES)):
            if field := self._number(rf"(^|\.)(num)?{key.replace('_', '')}(count)?"):
                self.table["rules"][key] = field
        if "goals" in rules and (field := self._number(_SCORE)):
            self.table["goals"].append({"kind": "score", "count": field})
        tables = (
            name.rpartition(".")[0] for name, own in self._fields.items() if _is_whole(own[0])
        )
        for name in dict.fromkeys(
            name for name in tables if "goals" in rules and _ends(name, _GOALS)
        ):
            if not any(_ends(own, _COUNT) for own in self._fields if own.startswith(f"{name}.")):
                self.table["goals"].append({"from": name, "legend": {}})
        lists = (n for n, own in self._fields.items() if isinstance(own[0], list))
        if "colors" in rules.keys() - self.table["rules"] and (field := _first(lists, _COLORS)):
            self.table["colors"] = {"from": field, "legend": {}}

    def _guess_lists(self) -> Iterator[str]:
        """Gives the fields that are no lists of cells or goals."""
        for name, values in self._fields.items():
            items = [item for value in values for item in _listed(value, "") if type(item) is dict]
            own = _single_fields(items)
            column, row, count = (_first(own, each) for each in (_COLUMN, _ROW, _COUNT))
            kinds = _varying([key for key in own if key not in (column, row)], items)
            if column and row and BOARD in self._game.rules.model_fields:
                cells = {"from": name, "row": row, "column": column}
                if kinds:
                    self.table["cells"].append(cells | {"kind": _template(kinds), "legend": {}})
                else:
                    self.plain_cells.append(cells)
            elif own and _ends(name, _GOALS) and "goals" in self._game.rules.model_fields:
                kind = _template([key for key in kinds or own if key != count]) or name
                counted = {"count": count} if count else {}
                self.table["goals"].append({"from": name, "kind": kind, **counted, "legend": {}})
            else:
                yield name

    def _guess_board(self, names: list[str]) -> None:
        keys = grids_of(self._game)
        sides = [[n for n in self._numbers if _ends(n, side)][:3] for side in (_ROWS, _COLUMNS)]
        sizes = [{"rows": r, "columns": c} for r, c in product(*sides) if r != c]
        sizes += [{"rows": n, "columns": n} for n in self._numbers if _ends(n, "size")][:1]
        grids = sorted(
            filter(None, (self._as_a_grid(n, sizes) for n in names)), key=lambda g: -g[0]
        )
        alike = [table for _, shapes, table in grids if shapes <= grids[0][1]]
        floor = next((table for table in alike if _ends(table["from"], _BENEATH)), None)
        if floor and alike[1:] and "floor" in keys:
            self.table["floor"] = alike.pop(alike.index(floor))
        self.table |= dict(zip([k for k in keys if k not in self.table], alike, strict=False))
        if not keys or BOARD in self.table:
            return
        if not (self.table["cells"] or self.plain_cells):
            self.table["rules"] |= sizes[0] if sizes else {}
        else:
            self.table[BOARD] = sizes[0] if sizes else self._extent()
            if empty := self._game.notation.EMPTY:  # a list has all that there is
                self.table[BOARD]["fill"] = empty

    def _extent(self) -> dict[str, Any]:
        """The least size that holds all listed cells."""
        size = {"rows": _LEAST_SIDE, "columns": _LEAST_SIDE}
        for cells, side in product([*self.table["cells"], *self.plain_cells], size):
            items = (item for value in self._fields[cells["from"]] for item in _listed(value, ""))
            places = (find(item, path_of(cells[side[:-1]])) for item in items)
            size[side] = max([size[side], *(int(n) + 1 for n in places if _is_whole(n))])
        return size

    def _as_a_grid(
        self, name: str, sizes: list[dict[str, str]]
    ) -> tuple[int, set[tuple[int, ...]], dict[str, Any]] | None:
        """The first way to read it that fits most levels; with how many, and its sizes there."""
        values = [value for value in self._fields[name] if value and isinstance(value, str | list)]
        cells = [cell for value in values[:10] for cell in _cells_in(value)]
        fields = _single_fields(cells)
        kind = {"kind": _template(_varying(fields, cells) or fields)} if fields else {}
        ways: list[dict[str, Any]] = [{}, {"by": "columns"}, {"hex": True}]
        for way in [*(size | way for way in ways for size in sizes), {}] if values else ():
            table: dict[str, Any] = {"from": name, **way, **kind, "legend": {}}
            grid = MappedGrid(BOARD, GridKeys.model_validate(table), [BOARD], "")
            shapes = list(filter(None, (_shape_of(grid, level) for level in self._sample)))
            if 2 * len(shapes) > len(values):
                return len(shapes), set(shapes), table
        return None


def _shape_of(grid: MappedGrid, level: Any) -> tuple[int, ...]:
    """Empty if it is no grid."""
    try:
        widths, (rows, columns) = list(map(len, grid.cells(level))), grid.size(level)
    except InputError:
        return ()
    is_even = widths and max(widths) - min(widths) <= 1 and min(len(widths), *widths) >= _LEAST_SIDE
    fits = is_even and rows in (None, len(widths)) and columns in (None, widths[0])
    return (len(widths), widths[0]) if fits else ()


def _flat(holder: Any, depth: int = _DEEPEST, above: str = "") -> Iterator[tuple[str, Any]]:
    """Each field by its path. A pair of numbers may be a size, and is also given apart."""
    for key, value in holder.items() if isinstance(holder, dict) else ():
        if isinstance(value, dict) and depth > 1:
            yield from _flat(value, depth - 1, f"{above}{key}.")
        elif not (key.startswith("m_") and isinstance(value, dict)):
            yield above + key, value
        if isinstance(value, list) and len(value) == 2 and depth > 1:
            yield from ((f"{above}{key}.{n}", v) for n, v in enumerate(value) if _is_whole(v))


def _listed(value: Any, field: str) -> list[Any]:
    is_named = isinstance(value, dict) and field.strip(".")
    return list(value.values()) if is_named else value if isinstance(value, list) else []


def _cells_in(value: Any, depth: int = 0) -> list[Any]:
    """Those that have fields."""
    if isinstance(value, dict) and list(map(type, value.values())) == [list]:
        (value,) = value.values()
    if isinstance(value, list) and depth < _DEEPEST:
        return [cell for item in value for cell in _cells_in(item, depth + 1)]
    return [value] if isinstance(value, dict) else []


def _single_fields(items: Iterable[Any]) -> list[str]:
    """Those that are one value wherever they stand."""
    pairs = [pair for item in items for pair in _flat(item)]
    nested = {name for name, value in pairs if not _is_single(value)}
    return [name for name in dict(pairs) if name not in nested]


def _varying(names: Sequence[str], items: Sequence[Any]) -> list[str]:
    """Those that tell kinds of item apart: not alike in all, nor different in nearly all."""
    counts = {name: len({as_text(find(item, path_of(name))) for item in items}) for name in names}
    most = {name: max(len(items) // 2, 40 if _ends(name, _KIND) else 12) for name in names}
    return [name for name in names if 1 < counts[name] <= most[name]][:4]


def _template(names: Iterable[str]) -> str:
    return ":".join(f"{{{name}}}" for name in names)


def _ends(name: str, pattern: str) -> bool:
    plain = re.sub(r"[^a-z0-9.]", "", name.lower().removeprefix("m_"))
    return any(re.search(f"({pattern})$", each) for each in (plain, plain.replace(".", "")))


def _first(names: Iterable[str], pattern: str) -> str | None:
    return next((name for name in names if _ends(name, pattern)), None)


def _is_single(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _is_whole(value: Any) -> bool:
    return _is_single(value) and bool(re.fullmatch("-?[0-9]{1,9}", as_text(value)))


def _header_of(text: str) -> tuple[str, ...]:
    """A pattern for each line above the last ones, which are alike and so are the grid."""
    lines = [line.strip().rstrip(",;") for line in text.splitlines() if line.strip(", ;\t")]
    form = RowForm(None, None, ",;")
    shapes = [(len(form.read([line])[0]), len(line.split()) > 1) for line in lines]
    top = len(lines) - 1
    while top > 0 and not _LABEL.match(lines[top - 1]):
        (cells, is_spaced), last = shapes[top - 1], shapes[-1]
        if is_spaced != last[1] or abs(cells - last[0]) > 1:
            break
        top -= 1
    return tuple(_line_pattern(line, n) for n, line in enumerate(lines[:top][:50], 1))


def _line_pattern(line: str, number: int) -> str:
    label = _LABEL.match(line) or re.match(r"[A-Za-z_ ]*(?=\W*[0-9])", line)
    start = label[0] if label else ""
    name, rest = (
        "_".join(re.findall("[a-z]+", start.lower())) or f"line_{number}",
        line[len(start) :],
    )
    parts = re.split("-?[0-9]+", rest)
    if not 2 <= len(parts) <= 5 or re.search(r"[^\sx/,;:=]", "".join(parts)):
        return f"{start}{' ' * rest.startswith(' ')}{{{name}}}"
    names = [name] if len(parts) == 2 else [f"{name}_{n}" for n in range(1, len(parts))]
    return start + parts[0] + "".join(f"{{{n}}}{p}" for n, p in zip(names, parts[1:], strict=True))

"""A spreadsheet with a row for each level, as people and analytics tools save it."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from simtiles.core.errors import InputError, suggest
from simtiles.core.text import fold_name
from simtiles.scenario.files import read_text
from simtiles.scenario.model import Scenario

MAX_COLUMNS = 1000
_LEVEL_HEADINGS = ("level", "level_name", "level_id", "level_number", "level_no", "level_#")
_EXPRESSION = re.compile(r"(.*:)?\s*(median|share|p[0-9.]+)\s*\(.*?\)")


@dataclass(frozen=True)
class Row:
    where: str  # its file and line
    cells: dict[str, str]  # by column name; a cell under a heading with (%) ends in %
    delimiter: str

    def figure(self, column: str) -> str:
        """A cell's text with a decimal point, where that is not in doubt."""
        cell = self.cells[column]
        for mark, name in ((",", "comma"), (r"\.", "point")):
            in_doubt = re.search(rf"(?<![0-9])[1-9][0-9]{{0,2}}{mark}[0-9]{{3}}(?![0-9])", cell)
            if in_doubt and (name == "comma" or self.delimiter == ";"):
                raise InputError(
                    f"{self.where}: the {name} in {cell!r} could mean two things; write it without"
                )
        return cell.replace(",", ".")


@dataclass(frozen=True)
class Sheet:
    where: str  # its file and header line
    columns: list[str]  # apart from `level`
    rows: list[Row]


def read_sheet(path: Path) -> Sheet:
    """The header is the first row that has a `level` cell, whatever the delimiter."""
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"{path}: not a CSV file ({error}); save it as CSV") from None
        lines = [(number, cells) for number, cells in lines if any(cells)]
        for place, (number, cells) in enumerate(lines):
            if len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]):
                raise InputError(
                    f"{path}: line {number}: it is over the limit of {MAX_COLUMNS:,} columns"
                )
            headings = [_heading(cell) for cell in cells[:MAX_COLUMNS]]
            if any(name in _LEVEL_HEADINGS for name, _ in headings):
                return _sheet(path, number, headings, lines[place + 1 :], delimiter)
    raise InputError(f"{path}: no column is named `level`; start with a header like level,win_rate")


def _heading(cell: str) -> tuple[str, bool]:
    """A column's name, and whether its numbers are percentages: `Win Rate (%)` is win_rate."""
    text = cell.lower()[:200]
    if expression := _EXPRESSION.match(text):
        return expression[0], "%" in text[expression.end() :]
    return "_".join(re.split(r"[(\[%]", text)[0].split()), "%" in text


def _sheet(
    path: Path,
    header_line: int,
    headings: list[tuple[str, bool]],
    lines: list[tuple[int, list[str]]],
    delimiter: str,
) -> Sheet:
    names = [name for name, _ in headings]
    names[names.index(next(name for name in _LEVEL_HEADINGS if name in names))] = "level"
    repeated = {name for name, count in Counter(names).items() if count > 1}
    rows = []
    for number, cells in lines:
        where = f"{path}: line {number}"
        if any(cells[len(names) :]):
            raise InputError(f"{where}: it has more cells than the header; write 0.5, not 0,5")
        values = dict.fromkeys(names, "")
        for name, (_, percent), cell in zip(names, headings, cells, strict=False):
            values[name] = f"{cell}%" if percent and cell and not cell.endswith("%") else cell
        rows.append(Row(where, values, delimiter))
    if "level" in repeated:
        raise InputError(f"{path}: line {header_line}: two columns are named 'level'; remove one")
    return Sheet(f"{path}: line {header_line}", [n for n in names if n not in ("level", "")], rows)


def refuse_repeats(sheet: Sheet, used: Iterable[str]) -> None:
    for name in used:
        if sheet.columns.count(name) > 1:
            raise InputError(f"{sheet.where}: two columns are named {name!r}; remove one")


class LevelFinder:
    """Finds a level by its name, its file's name, or its number where only one level has that."""

    def __init__(self, levels: Iterable[str]) -> None:
        self._by_name = {fold_name(level): level for level in levels}
        self._by_number: dict[int, list[str]] = defaultdict(list)
        for level in self._by_name.values():
            if numbers := re.findall("[0-9]{1,9}", level):
                # The number that sets it apart leads, as in 03-puddle, or else comes last.
                self._by_number[int(numbers[0 if level[0].isdigit() else -1])].append(level)

    @classmethod
    def of(cls, scenario: Scenario) -> "LevelFinder":
        """A run that was narrowed to some levels still takes a sheet for all of them."""
        if scenario.source:
            return cls(scenario.source.levels)
        return cls([*scenario.names("level"), *scenario.skipped])

    def find(self, row: Row) -> str:
        typed = row.cells["level"]
        name = fold_name(typed)
        for spelled in (name, re.sub(r"\.(toml|json|txt|asset)$", "", name)):
            if spelled in self._by_name:
                return self._by_name[spelled]
        number = re.fullmatch(r"(?:level)?[ _#-]*([0-9]{1,9})(?:\.0)?", name)
        fitting = self._by_number.get(int(number[1]), []) if number else []
        if len(fitting) > 1:
            raise InputError(
                f"{row.where}: level {typed} could be {fitting[0]} or {fitting[1]}; give its name"
            )
        if not fitting:
            remedy = suggest(typed, self._by_name.values())
            raise InputError(f"{row.where}: no level {typed[:60]!r}; {remedy}")
        return fitting[0]

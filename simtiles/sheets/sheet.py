"""A table with a column of levels, as people and analytics tools save it: text or a workbook."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import polars as pl

from simtiles.core.errors import InputError
from simtiles.scenario.files import read_bytes, to_text
from simtiles.sheets import workbooks
from simtiles.sheets.headings import Heading, read_heading
from simtiles.sheets.workbooks.cells import ERROR, UNCALCULATED, cell_name
from simtiles.sheets.workbooks.tab import COPIES, Tab

MAX_BYTES, MAX_CELLS, MAX_COLUMNS = 500_000_000, 100_000_000, 1000
_HEADER_LINES = 200  # the header is among the first so many
_TAB = re.compile(r"(?i)(.*\.(?:xls[xmb]?|ods))#(.+)")

Wanted = Callable[[Heading], bool]


@dataclass(frozen=True)
class Sheet:
    name: str  # its file, and a workbook's tab
    delimiter: str  # none for a workbook
    header_line: int
    headings: list[Heading]
    rows: pl.DataFrame  # `line`, and stripped text under each heading's key
    copies: pl.DataFrame = field(default_factory=COPIES.to_frame)  # of merged cells

    def at(self, line: int | None = None) -> str:
        """Where a line is, or else the header."""
        return f"{self.name}: {'line' if self.delimiter else 'row'} {line or self.header_line}"

    def cell(self, line: int, heading: Heading) -> str:
        """Where a cell is, and its heading."""
        if self.delimiter:
            return f"{self.at(line)}: {heading.text}"
        return f"{self.name}: cell {cell_name(line, int(heading.key))}: {heading.text}"

    def is_copy(self, heading: Heading, *conditions: pl.Expr) -> pl.Expr:
        """Whether a row has its text under a heading from a merged cell that starts elsewhere."""
        copies = self.copies.filter(*conditions, column=int(heading.key))
        return pl.col("line").is_in(copies["line"].implode())

    def holding(self, *figures: str) -> list[Heading]:
        return [heading for heading in self.headings if heading.figure in figures]

    def named(self, *names: str) -> list[Heading]:
        found = [heading for heading in self.headings if heading.name in names]
        self.refuse_repeats(found)
        return found

    def keeping(self, condition: pl.Expr) -> "Sheet":
        return replace(self, rows=self.rows.filter(condition))

    def refuse_repeats(self, headings: Sequence[Heading]) -> None:
        texts = [heading.text.lower() for heading in headings]
        for heading in headings:
            if texts.count(heading.text.lower()) > 1:
                raise InputError(f"{self.at()}: two columns are named {heading}; remove one")

    def refuse_errors(self, *headings: Heading) -> None:
        """Such as #REF!. It is for cells that are used, as an error elsewhere does no harm."""
        for heading in headings:
            wrong = self.rows.filter(pl.col(heading.key).str.contains(ERROR))
            for line, text in wrong.select("line", heading.key).head(1).iter_rows():
                problem = (
                    "its formula was never calculated; open the file in a spreadsheet program, "
                    "recalculate it and save it"
                    if text == UNCALCULATED
                    else f"{text!r} is a formula's error; mend the formula, or type the value"
                )
                raise InputError(f"{self.cell(line, heading)}: {problem}")


def some(names: Iterable[object], most: int = 20) -> str:
    listed = [str(name)[:60] for name in names]
    more = f" and {len(listed) - most:,} more" if listed[most:] else ""
    return ", ".join(listed[:most]) + more


def file_and_tab(path: Path) -> tuple[Path, str | None]:
    """`book.xlsx#March` names a tab."""
    found = _TAB.fullmatch(path.name)
    return (path.with_name(found[1]), found[2]) if found else (path, None)


def read_sheet(
    path: Path, wanted: Wanted, rename: Callable[[Heading], Heading] | None = None
) -> Sheet:
    """The header is the first row with a heading for levels and, if any has, a `wanted` one."""
    file, tab = file_and_tab(path)
    content, finder = read_bytes(file, MAX_BYTES), _HeaderFinder(wanted, rename or (lambda h: h))
    if content.startswith(workbooks.STARTS):
        sheet = _from_workbook(content, str(file), tab, finder)
    else:
        sheet = _from_text(to_text(content, str(file)), str(file), finder)
    if sheet is None:
        raise InputError(
            f"{path}: no column is named `level`; start with a header like level,win_rate"
        )
    cells = pl.exclude("line")
    rows = sheet.rows.with_columns(cells.str.strip_chars().fill_null(""))
    return replace(sheet, rows=rows.filter(pl.any_horizontal(cells != "")))


@dataclass(frozen=True)
class _HeaderFinder:
    wanted: Wanted
    rename: Callable[[Heading], Heading]

    def candidates(
        self, name: str, delimiter: str, rows: Iterable[tuple[int, Sequence[str | None]]]
    ) -> Iterator[Sheet]:
        """A sheet without rows for each row that has a heading for levels."""
        above: list[Heading] = []
        for line, cells in rows:
            sheet = Sheet(name, delimiter, line, [], pl.DataFrame())
            if any(cells[MAX_COLUMNS:]):
                raise InputError(f"{sheet.at()}: it is over the limit of {MAX_COLUMNS:,} columns")
            own = [
                self.rename(read_heading(*each))
                for each in enumerate(c or "" for c in cells[:MAX_COLUMNS])
            ]
            if any(heading.figure == "level" for heading in own):
                # A pivot table has the headings of its totals one row up.
                higher = {h.key: h for h in above if h.figure and "total" in h.words}
                sheet = replace(
                    sheet, headings=[h if h.text else higher.get(h.key, h) for h in own]
                )
                yield sheet
                if self.fits(sheet):
                    return
            above = own

    def fits(self, sheet: Sheet) -> bool:
        return any(map(self.wanted, sheet.headings))

    def best(self, candidates: Iterable[Sheet]) -> Sheet | None:
        """A title may start with `Level` too, but it has fewer cells than the header."""

        def rank(sheet: Sheet) -> tuple[bool, int]:
            return self.fits(sheet), sum(bool(heading.text) for heading in sheet.headings)

        return max(candidates, key=rank, default=None)


def _from_workbook(
    content: bytes, file: str, tab: str | None, finder: _HeaderFinder
) -> Sheet | None:
    def choose(names: list[str]) -> list[str]:
        chosen = [n for n in names if tab is None or n.strip().lower() == tab.strip().lower()]
        if tab and not chosen:
            raise InputError(f"{file}: it has no tab {tab!r}; choose from {some(names)}")
        return chosen

    found: list[tuple[Sheet, Tab]] = []
    for each in workbooks.read_tabs(content, file, choose):
        columns, top = each.top(_HEADER_LINES, MAX_COLUMNS + 1)
        if sheet := finder.best(finder.candidates(each.name, "", enumerate(top, 1))):
            headings = [replace(h, key=str(columns[int(h.key)])) for h in sheet.headings]
            found.append((replace(sheet, headings=headings), each))
    fitting = [sheet.name.removeprefix(f"{file}#") for sheet, _ in found if finder.fits(sheet)]
    if len(fitting) > 1:
        raise InputError(
            f"{file}: the tabs {some(fitting)} could each be meant; "
            f'name one, as in "{file}#{fitting[0]}"'
        )
    best = finder.best(sheet for sheet, _ in found)
    return next((_with_rows(sheet, each) for sheet, each in found if sheet is best), None)


def _with_rows(sheet: Sheet, tab: Tab) -> Sheet:
    headings = {int(heading.key): heading for heading in sheet.headings}
    levels = [int(heading.key) for heading in sheet.holding("level")]
    rows, copies = tab.table(sheet.header_line, list(headings), levels)
    for left, right in tab.spans(sheet.header_line):
        # A heading merged across columns names each that has cells of its own, so none is missed.
        for column in (n for n in headings if left < n <= right):
            own = rows.filter(pl.col(str(column)) != "")["line"]
            own = own.filter(~own.is_in(copies.filter(column=column)["line"].implode()))
            if len(own) and left in headings and left not in levels:
                headings[column] = replace(headings[left], key=str(column))
    return replace(sheet, headings=list(headings.values()), rows=rows, copies=copies)


def _from_text(text: str, file: str, finder: _HeaderFinder) -> Sheet | None:
    top = [line[0] for line in islice(re.finditer(r".*\n|.+", text), _HEADER_LINES)]
    sheet = finder.best(
        candidate
        for delimiter in ",;\t|"
        for candidate in finder.candidates(file, delimiter, _split(top, delimiter))
    )
    if sheet is None:
        return None
    keys = [heading.key for heading in sheet.headings]
    if text.count("\n") * len(keys) > MAX_CELLS:
        raise InputError(
            f"{file}: it is over the limit of {MAX_CELLS:,} cells; export fewer columns or days"
        )
    body = _with_plain_quotes(text[sum(map(len, top[: sheet.header_line])) :], sheet)
    rows = pl.read_csv(
        # A first line of full width, or polars would take a short or blank one for the shape.
        f"{sheet.delimiter * len(keys)}\n{body}\n".encode(),
        has_header=False,
        separator=sheet.delimiter,
        schema=dict.fromkeys([*keys, "extra"], pl.String),
        truncate_ragged_lines=True,
    )
    lines = 1 + pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
    rows = rows.with_columns(line=sheet.header_line + lines.cum_sum() - lines)[1:]
    long = rows.filter(pl.col("extra").str.strip_chars() != "")
    # A footnote may have any number of commas.
    long = long.filter(pl.any_horizontal(pl.exclude("line").str.contains(r"^\s*[0-9.]+\s*%?\s*$")))
    if long.height:
        raise InputError(
            f"{sheet.at(long['line'][0])}: it has more cells than the header; "
            "write 0.5 and 1200, not 0,5 and 1,200, and put text with commas in quotes"
        )
    return replace(sheet, rows=rows.drop("extra"))


def _split(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error:  # a cell too long for a header, so this is not the delimiter
        return


def _with_plain_quotes(body: str, sheet: Sheet) -> str:
    """polars takes quotes only around a whole cell, but people type `5" screen` and `, "a, b"`.

    A quote that is left open would swallow rows, so it is refused.
    """
    mark = re.escape(sheet.delimiter)
    plain = re.compile(rf'(?:[^"]++|(?<![^{mark}\n])"(?:[^"\n]++|"")*+"(?![^{mark}\n]))*+')
    quoted = re.compile(rf'("(?:[^"]++|"")*+") *+(?![^{mark}\n])')
    unquoted = re.compile(rf"[^{mark}\n]*")
    pieces: list[str] = []
    place = 0
    while (run := plain.match(body, place)) and run.end() < len(body):
        before, start = run[0].rstrip(" "), run.end()
        starts_cell = before[-1:] in (sheet.delimiter, "\n") or not (before or place)
        whole = quoted.match(body, start) if starts_cell else None
        cell = whole or unquoted.match(body, start)
        assert cell
        if _holds_a_row(cell[0], sheet) if whole else starts_cell and cell[0].count('"') == 1:
            line = sheet.header_line + 1 + body.count("\n", 0, start)
            raise InputError(f'{sheet.at(line)}: a " is opened and not closed; close or remove it')
        pieces += [before, whole[1]] if whole else [run[0], cell[0].replace('"', "”")]
        place = cell.end()
    return "".join([*pieces, body[place:]])


def _holds_a_row(quoted: str, sheet: Sheet) -> bool:
    """A note may have several lines, but they do not look like rows. Two stray quotes do that."""
    lines = [line.split(sheet.delimiter) for line in quoted.split("\n")[1:]]
    return any(
        len(cells) >= max(len(sheet.headings) - 1, 2)
        and any(re.fullmatch(r"[0-9.,]+%?", cell.strip()) for cell in cells)
        for cells in lines
    )

"""The numbers in a sheet's cells. Each distinct cell is read once, however often it comes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from unicodedata import normalize

import polars as pl

from simtiles.core.errors import InputError
from simtiles.scenario.values import NUMBER, read_number
from simtiles.sheets.headings import OUTCOMES, Heading
from simtiles.sheets.sheet import Sheet

NONE_GIVEN = ("", "-", "–", "—", "?", "na", "n/a", "none", "null", "tbd")
_BLANKS = (*NONE_GIVEN, "#n/a", "#div/0!", "nan", "\\n")  # as a level without attempts gets
_YES = {"1", "1.0", "true", "yes", "y"}
_NO = {"0", "0.0", "false", "no", "n"}
_WON = set(OUTCOMES["wins"].split())
_LOST = {*OUTCOMES["losses"].split(), "quit", "abandoned", "timeout", "out_of_moves", "out_of_time"}
_AMOUNT = re.compile(rf"'?({NUMBER})\s*(%?)")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,\s'’])(?:[0-9]{2,3}\2){0,4}[0-9]{3})(?:(?!\2)[.,]0+)?")
_MOST = 1e15
_NUMBER = pl.col("number")
_NO_NUMBER = "will not do; write a number from 0 up"


def has_value(heading: Heading) -> pl.Expr:
    return ~pl.col(heading.key).str.to_lowercase().is_in(_BLANKS)


def cells_of(sheet: Sheet, heading: Heading) -> list[str]:
    """The distinct cells that hold something, in order."""
    cells = sheet.rows[heading.key].unique(maintain_order=True)
    return [cell for cell in cells if cell.lower() not in _BLANKS]


def _refusal(sheet: Sheet, heading: Heading, cell: str, problem: str) -> InputError:
    sheet = sheet.keeping(pl.col(heading.key) == cell)
    sheet.refuse_errors(heading)
    return InputError(f"{sheet.at(sheet.rows['line'][0])}: {heading.text}: {cell[:40]!r} {problem}")


def _column(heading: Heading, cells: Iterable[str], read: Callable[[str], float]) -> pl.Expr:
    values = {cell: float(read(cell)) for cell in cells}
    return pl.col(heading.key).replace_strict(values, default=None, return_dtype=pl.Float64)


def counts(sheet: Sheet, heading: Heading) -> pl.Expr:
    for line in sheet.rows.filter(sheet.is_copy(heading)).filter(has_value(heading))["line"][:1]:
        raise InputError(
            f"{sheet.cell(line, heading)}: it is part of a merged cell, whose count would be "
            "taken twice; unmerge it, and give each cell its own count"
        )
    cells = cells_of(sheet, heading)
    grouped = {cell: found for cell in cells if (found := _GROUPED.fullmatch(cell))}
    # A count has no fraction, so 1.200 shows that points group thousands. 1.000 alone does not.
    marks = {found[2] for cell, found in grouped.items() if not cell.endswith("000")}
    decimal = "," if sheet.delimiter == ";" else "."

    def read(cell: str) -> float:
        found = grouped.get(cell)
        if found and (found[2] != decimal or (sheet.delimiter and decimal in marks)):
            return int(re.sub("[^0-9]", "", found[1]))
        if cell.lower() in _YES | _NO and heading.figure in OUTCOMES:
            return cell.lower() in _YES
        amount = _AMOUNT.fullmatch(normalize("NFKC", cell).replace(",", "."))
        if not (amount and 0 <= read_number(amount[1]) < _MOST):
            raise _refusal(sheet, heading, cell, _NO_NUMBER)
        if amount[2] or read_number(amount[1]) % 1:
            raise _refusal(sheet, heading, cell, "is not a whole number")
        return read_number(amount[1])

    return _column(heading, cells, read)


def holds_outcomes(sheet: Sheet, heading: Heading) -> bool:
    """Whether a column such as `won` holds yes and no, rather than counts."""
    cells = cells_of(sheet, heading)
    return heading.outcome and all(c.lower() in _YES | _NO or c[0].isalpha() for c in cells)


def outcomes(sheet: Sheet, heading: Heading) -> pl.Expr:
    """1 for an attempt that was won, and 0 for one that was lost."""
    yes, no = (_NO, _YES) if heading.figure == "losses" else (_YES, _NO)
    won, lost = _WON | yes, _LOST | no

    def read(cell: str) -> float:
        word = re.sub(r"^level_", "", re.sub(r"[\s-]", "_", cell.lower()))
        if word not in won and word not in lost:
            raise _refusal(sheet, heading, cell, "is neither a win nor a loss; write won or lost")
        return word in won

    return _column(heading, cells_of(sheet, heading), read)


def are_percentages(sheet: Sheet, heading: Heading, bare: pl.DataFrame) -> bool:
    """Whether shares take the heading's %. `bare` has each `cell` with none, and its `number`."""
    small = bare.filter(_NUMBER > 0, _NUMBER <= 1)
    large = (bare["number"] > 1).any()
    if not heading.percent or not small.height or (large and sheet.delimiter):
        return heading.percent
    # A workbook keeps a cell that shows 35% as 0.35, and no pack is won at most once in 100.
    if not (sheet.delimiter or large) and heading.figure:
        return False
    value = small["number"][0]
    raise _refusal(
        sheet,
        heading,
        small["cell"][0],
        f"could be {100 * value:g}% or {value:g}%; take the % out of the heading if the column "
        "holds fractions, or else put % in each cell",
    )


@dataclass(frozen=True)
class Rates:
    values: pl.Expr  # win rates
    least: pl.Expr  # the range of those that would have been rounded to each
    most: pl.Expr


def win_rates(sheet: Sheet, heading: Heading, checked: bool) -> Rates:
    """From a column of any rate. Doubt about % is no matter where counts have it `checked`."""
    text = pl.col("cell").str.normalize("NFKC").str.replace(",", ".", literal=True)
    cells = sheet.rows.select(pl.col(heading.key).unique(maintain_order=True))
    cells = cells.filter(has_value(heading)).select(cell=pl.col(heading.key))
    cells = cells.with_columns(digits=text.str.strip_chars("'% "), marked=text.str.ends_with("%"))
    cells = cells.with_columns(number=pl.col("digits").cast(pl.Float64, strict=False))

    def refuse(wrong: pl.Expr, problem: str) -> None:
        for cell in cells.filter(wrong)["cell"].head(1):
            raise _refusal(sheet, heading, cell, problem)

    def column(rate: pl.Expr) -> pl.Expr:
        rates = cells.select(rate).to_series()
        return pl.col(heading.key).replace_strict(cells["cell"], rates, default=None)

    refuse(~_NUMBER.is_between(0, _MOST).fill_null(False), _NO_NUMBER)
    places = pl.col("digits").str.extract(r"\.([0-9]{1,15})").str.len_bytes().max()
    half = 0.5 / 10 ** (cells.select(places).item() or 0)
    if heading.figure == "attempts_per_win":
        # Reports give 0 for a level that nobody has won.
        too_few = (_NUMBER < 1) & ((_NUMBER > 0) | (not checked))
        refuse(pl.col("marked") | too_few, "will not do; a win takes at least 1 attempt")
        rates = column(pl.when(_NUMBER > 0).then(1 / _NUMBER).otherwise(0))
        return Rates(rates, rates / (1 + half * rates), (rates / (1 - half * rates)).clip(0, 1))

    bare = cells.filter(~pl.col("marked"))
    above_one = bare.filter(_NUMBER > 0)["number"] > 1
    if checked:
        percent = above_one.any()
    else:
        percent = are_percentages(sheet, heading, bare) or (above_one.any() and above_one.all())
    share = pl.when(pl.col("marked") | percent).then(_NUMBER / 100).otherwise(_NUMBER)
    refuse(share > 1, "is not a share; write 35% or 0.35")
    rates = column(1 - share if heading.figure == "loss_rate" else share)
    half /= 100 if percent or not bare.height else 1
    return Rates(rates, (rates - half).clip(0, 1), (rates + half).clip(0, 1))

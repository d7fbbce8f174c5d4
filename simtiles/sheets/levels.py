"""Which level each row of a sheet is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import polars as pl

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.level_names import LevelFinder
from simtiles.scenario.model import Scenario
from simtiles.sheets.headings import LEVEL_NAMES, Heading
from simtiles.sheets.numbers import has_value
from simtiles.sheets.sheet import Sheet, some
from simtiles.sheets.workbooks.cells import ERROR

TOTAL = r"(?i)^\(?(all( \w+)?|overall|sum|average|avg|mean|(.* )?(sub-?)?totals?( .*)?)[:)]?$"
_MAX_NAMES = 100_000
_MAX_SUSPECTS = 1000  # of names that are searched for typos, which is slow


@dataclass(frozen=True)
class LevelRows:
    heading: Heading  # of the column that names the levels
    rows: pl.DataFrame  # the sheet's, with `level`


def rows_of_levels(
    sheet: Sheet,
    scenario: Scenario,
    played: Collection[str],
    figures: Sequence[Heading],
    say: Callable[[str], None],
) -> LevelRows:
    """The rows of the levels `played`. Other rows are named if they hold any of `figures`."""
    # A run that was narrowed to some levels still takes a sheet for all of them.
    source = scenario.source
    finder = LevelFinder(source.levels if source else [*scenario.names("level"), *scenario.skipped])
    sheet = _without_merged_repeats(_without_more_headers(sheet), figures)
    heading, typed = _level_cells(sheet, finder)
    filled = pl.any_horizontal(False, *(has_value(each) for each in figures))
    rows = _filled_down(
        replace(sheet, rows=sheet.rows.with_columns(typed=typed, filled=filled)), figures
    )
    # A failed look-up gives #N/A, which is left out below as a level that the scenario lacks.
    lost = rows.filter("filled", pl.col("typed").str.contains(ERROR), pl.col("typed") != "#N/A")
    replace(sheet, rows=lost).refuse_errors(*sheet.holding("level"))
    _refuse_outer_labels(replace(sheet, rows=rows.filter("filled")), heading)
    levels: dict[str, str] = {}
    strangers: dict[str, int] = {}
    firsts = rows.group_by("typed", maintain_order=True).agg(pl.first("line"), pl.any("filled"))
    for name, line, has_figures in firsts.iter_rows():
        fitting = finder.fitting(name)
        if len(fitting) > 1 and any(level in played for level in fitting):
            raise InputError(
                f"{sheet.at(line)}: level {name} could be {fitting[0]} or {fitting[1]}; "
                "give its name"
            )
        if fitting:
            levels[name] = fitting[0]
        elif has_figures:
            strangers[name] = line
    totals = [name for name in strangers if not name or re.match(TOTAL, name)]
    unknown = [name for name in strangers if name and not re.match(TOTAL, name)]
    lacking = set(played) - set(levels.values())
    if typo := _typo(unknown, [level for level in played if level in lacking], [*finder.levels]):
        raise InputError(
            f"{sheet.at(strangers[typo[0]])}: no level {typo[0][:60]!r}; "
            f"did you mean {typo[1]!r}? Correct the name, or remove the row"
        )
    by_number = not all(map(finder.by_name, levels))
    if by_number and ("index" in heading.words or finder.levels[-1] not in levels.values()):
        _refuse_level_zero(sheet, strangers)
    if totals:
        names = some(
            repr(name) if name else f"no level ({sheet.at(strangers[name])})" for name in totals
        )
        say(f"{sheet.name}: left out the rows for {names}.")
    if unknown:
        say(f"{sheet.name}: left out levels not in the scenario: {some(map(repr, unknown))}.")
    kept = {name: level for name, level in levels.items() if level in played}
    level = pl.col("typed").replace_strict(kept, default=None, return_dtype=pl.String)
    rows = rows.with_columns(level=level).drop_nulls("level")
    replace(sheet, rows=rows.filter("filled")).refuse_errors(*_choosing(sheet))
    return LevelRows(heading, rows.drop("typed", "filled"))


def _choosing(sheet: Sheet) -> list[Heading]:
    """The columns that say whose a row's figures are."""
    return [h for h in sheet.headings if h.name in ("bot", "is_bot", "variant")]


def _refuse_level_zero(sheet: Sheet, strangers: dict[str, int]) -> None:
    """If levels are counted from 0, each row would be taken for the level before its own."""
    for name, line in strangers.items():
        if re.fullmatch(r"0+([.,]0)?", name):
            raise InputError(
                f"{sheet.at(line)}: the sheet seems to count levels from 0, unlike the scenario; "
                "add 1 to each or give their names, or else remove the row of level 0"
            )


def _refuse_outer_labels(sheet: Sheet, levels: Heading) -> None:
    """A pivot table names a bot once, left of its levels. But a blank also means no bot."""
    rows = sheet.rows.filter(pl.col("typed") != "", ~pl.col("typed").str.contains(TOTAL))
    for heading in (h for h in _choosing(sheet) if int(h.key) < int(levels.key)):
        cells, blank = rows[heading.key], rows.filter(pl.col(heading.key) == "")
        if blank.height and cells[0] and cells.filter(cells != "").is_unique().all():
            raise InputError(
                f"{sheet.cell(blank['line'][0], heading)}: it is blank, which could mean the same "
                f"as above, or none; fill it in, or for none put the column after {levels}"
            )


def _without_merged_repeats(sheet: Sheet, figures: Sequence[Heading]) -> Sheet:
    """A level that is merged down with all its figures, as beside two notes, is one row."""
    if sheet.copies.is_empty() or any(h.outcome or h.figure == "result" for h in figures):
        return sheet  # each row may be an attempt
    repeats = (
        sheet.is_copy(heading, pl.col("top") < pl.col("line")) | (pl.col(heading.key) == "")
        for heading in (*sheet.holding("level"), *figures, *_choosing(sheet))
    )
    return sheet.keeping(~pl.all_horizontal(repeats))


def _without_more_headers(sheet: Sheet) -> Sheet:
    """Exports that were joined repeat their header. Another header starts another table."""
    levels = sheet.holding("level")
    sheet.refuse_repeats(levels)

    def is_heading(heading: Heading, own: Heading) -> pl.Expr:
        return pl.col(heading.key).str.strip_chars("\ufeff").str.to_lowercase() == own.text.lower()

    is_header = pl.any_horizontal(is_heading(heading, levels[0]) for heading in sheet.headings)
    headers = sheet.rows.filter(is_heading(levels[0], levels[0]))
    others = headers.filter(~pl.all_horizontal(is_heading(h, h) for h in sheet.headings))
    if others.height:
        raise InputError(
            f"{sheet.at(others['line'][0])}: a table with other columns starts here; "
            "keep one table in a sheet"
        )
    return sheet.keeping(~is_header) if headers.height else sheet


def _level_cells(sheet: Sheet, finder: LevelFinder) -> tuple[Heading, pl.Expr]:
    """Of `Level ID` and `Level Name`, the one that finds more levels. The other fills its gaps."""
    found: dict[Heading, dict[str, str]] = {}
    for heading in sheet.holding("level"):
        names = sheet.rows[heading.key].unique()
        if len(names) > _MAX_NAMES:
            raise InputError(
                f"{sheet.at()}: {heading} is over the limit of {_MAX_NAMES:,} different levels; "
                "check that it holds levels"
            )
        found[heading] = {name: fitting[0] for name in names if (fitting := finder.fitting(name))}

    def rank(heading: Heading) -> tuple[int, int, int]:
        usual = LEVEL_NAMES.index(heading.name) if heading.name in LEVEL_NAMES else len(LEVEL_NAMES)
        return -len(found[heading]), -sum(bool(finder.by_name(n)) for n in found[heading]), usual

    def level_under(heading: Heading) -> pl.Expr:
        return pl.col(heading.key).replace_strict(
            found[heading], default=None, return_dtype=pl.String
        )

    ranked = sorted(found, key=rank)
    for other in ranked[1:]:
        clashes = sheet.rows.filter(level_under(ranked[0]) != level_under(other))
        if not clashes.height:
            continue
        # A name is surer than a number, which may be a database's own.
        named = [h for h in (ranked[0], other) if not re.fullmatch(r"[0-9.]+", clashes[h.key][0])]
        if len(named) != 1:
            raise InputError(
                f"{sheet.at(clashes['line'][0])}: {ranked[0]} and {other} give different levels; "
                "rename the column that is not meant"
            )
        return named[0], pl.col(named[0].key)
    cells = [pl.col(heading.key).replace("", None) for heading in ranked]
    sound = (pl.when(~cell.str.contains(ERROR)).then(cell) for cell in cells)
    return ranked[0], pl.coalesce(*sound, *cells, pl.lit(""))


def _filled_down(sheet: Sheet, figures: Sequence[Heading]) -> pl.DataFrame:
    """Pivot tables, and merged cells saved as text, name a level only in the first of its rows."""
    rows, typed = sheet.rows, pl.col("typed")
    if not rows.select(((typed == "") & pl.col("filled")).any()).item():
        return rows
    if rows.filter(typed != "", ~typed.str.contains(TOTAL))["typed"].is_duplicated().any():
        return rows  # each row names its level, if it has one
    labels = [h.key for h in sheet.headings if h not in figures and h.figure != "level"]
    is_total = pl.any_horizontal(pl.col(key).str.contains(TOTAL) for key in ["typed", *labels])
    bare = rows.filter(typed == "", pl.col("filled"), ~is_total)
    named = rows.filter(typed != "")
    # Most levels then have such rows, and they differ from the first in the day, or the bot.
    firsts = rows.filter(typed != "", typed.shift(-1) == "", ~is_total.shift(-1))
    levels = named.filter(~typed.str.contains(TOTAL)).height
    if (bare.height > 1 and 2 * firsts.height > levels) and any(
        (bare[key] != "").all() and (firsts[key] != "").all() for key in labels
    ):
        above = typed.replace("", None).forward_fill().fill_null("")
        return rows.with_columns(typed=pl.when(is_total).then(typed).otherwise(above))
    if bare.height and bare["line"][0] < (named["line"][-1] if named.height else 0):
        raise InputError(
            f"{sheet.at(bare['line'][0])}: it has figures but no level; name it, or write Total"
        )
    return rows


def _typo(
    unknown: Sequence[str], lacking: Iterable[str], levels: Sequence[str]
) -> tuple[str, str] | None:
    """An unknown name, and the level without a row that it may stand for.

    `03-pudle`, `puddle` and `04-puddle` may be `03-puddle`, but `level_16` is not `level_15`.
    """

    def letters(name: str) -> str:
        return re.sub(r"[\W\d_]", "", fold_name(name[:200]))

    def numbers(name: str) -> tuple[int, ...]:
        return tuple(map(int, re.findall("[0-9]+", name[:200])))

    by_letters: dict[str, str] = {}
    by_numbers: dict[tuple[int, ...], dict[str, str]] = defaultdict(dict)
    for level in lacking:
        by_letters[letters(level)] = by_numbers[numbers(level)][letters(level)] = level
    uses = Counter(map(letters, [*levels, *unknown]))
    for place, name in enumerate(unknown):
        own = letters(name)
        if own and own in by_letters and uses[own] == 2:
            return name, by_letters[own]
        alike = by_numbers.get(numbers(name), {}) if numbers(name) else by_letters
        if numbers(name) or place < _MAX_SUSPECTS:
            for near in get_close_matches(own, alike, 1, 0.6 if numbers(name) else 0.75):
                return name, alike[near]
    return None

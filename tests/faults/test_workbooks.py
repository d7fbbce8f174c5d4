"""Merged cells, formulas and stray cells, in each format of workbook. The figures are synthetic."""

import re
import subprocess
import sys
from datetime import date
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
import xlwt
from openpyxl.utils import range_boundaries

import simtiles
from simtiles import InputError
from simtiles.sheets.observed import read_observed
from simtiles.sheets.targets import read_targets
from tests.support import ROOT, command, write

EPISODE = ROOT / "scenarios/episode.toml"
XLS_ERRORS = {"#DIV/0!": 7, "#VALUE!": 15, "#REF!": 23, "#N/A": 42}
ODS = (
    "<office:document-content "
    + " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    + "><office:body><office:spreadsheet>{}</office:spreadsheet></office:body>"
    "</office:document-content>"
)


def save_xlsx(name, tabs):
    book = openpyxl.Workbook()
    for title, (cells, merges) in tabs.items():
        sheet = book.create_sheet(title)
        for (row, column), value in cells.items():
            sheet.cell(row, column, value)
        for merge in merges:
            sheet.merged_cells.ranges.add(openpyxl.worksheet.cell_range.CellRange(merge))
    book.save(name)


def save_xls(name, tabs):
    book = xlwt.Workbook()
    for title, (cells, merges) in tabs.items():
        sheet = book.add_sheet(title)
        for (row, column), value in cells.items():
            if str(value).startswith("#"):
                sheet.row(row - 1).set_cell_error(column - 1, XLS_ERRORS[value])
            else:
                style = xlwt.easyxf(
                    num_format_str="d-mmm" if isinstance(value, date) else "General"
                )
                sheet.write(row - 1, column - 1, value, style)
        for left, top, right, bottom in map(range_boundaries, merges):
            sheet.merged_ranges.append((top - 1, bottom - 1, left - 1, right - 1))
    book.save(name)


def ods_cell(value, more):
    if value is None:
        return f"<table:table-cell {more}/>"
    if str(value).startswith("="):
        return f'<table:table-cell {more} table:formula="of:{value}"/>'
    if str(value).startswith("#"):
        kind = 'table:formula="of:=A1" office:value-type="float" office:value="0"'
    elif isinstance(value, date):
        kind = f'office:value-type="date" office:date-value="{value}"'
    elif isinstance(value, str):
        kind = 'office:value-type="string"'
    else:
        kind = f'office:value-type="float" office:value="{value}"'
    return f"<table:table-cell {more} {kind}><text:p>{value}</text:p></table:table-cell>"


def save_ods(name, tabs):
    xml = ""
    for title, (cells, merges) in tabs.items():
        spans = {
            (top, left): f'table:number-rows-spanned="{bottom - top + 1}" '
            f'table:number-columns-spanned="{right - left + 1}"'
            for left, top, right, bottom in map(range_boundaries, merges)
        }
        xml += f'<table:table table:name="{title}"><table:table-row>'
        line, place = 1, 1
        for row, column in sorted({*cells, *spans}):
            if row > line:
                gap = f'<table:table-row table:number-rows-repeated="{row - line - 1}">'
                gap += "<table:table-cell/></table:table-row>"
                xml += f"</table:table-row>{gap if row > line + 1 else ''}<table:table-row>"
                line, place = row, 1
            if column > place:
                xml += ods_cell(None, f'table:number-columns-repeated="{column - place}"')
            xml += ods_cell(cells.get((row, column)), spans.get((row, column), ""))
            place = column + 1
        xml += "</table:table-row></table:table>"
    with ZipFile(name, "w", ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", ODS.format(xml))


def book(kind, rows, *merges, strays=(), **other_tabs):
    """A workbook with the rows on its tab `Plan`. Other cells are given by row and column."""
    cells = {
        (row, column): value
        for row, values in enumerate(rows, 1)
        for column, value in enumerate(values, 1)
        if value is not None
    }
    tabs = {title: (own, ()) for title, own in other_tabs.items()}
    save = {"xlsx": save_xlsx, "xls": save_xls, "ods": save_ods}[kind]
    save(f"b.{kind}", {**tabs, "Plan": (cells | dict(strays), merges)})
    return f"b.{kind}"


def rewrite(name, pattern, replacement):
    """Changes a workbook's XML, for what the writers above cannot say."""
    with ZipFile(name) as archive:
        parts = {part: archive.read(part).decode() for part in archive.namelist()}
    assert any(re.search(pattern, xml) for xml in parts.values())
    with ZipFile(name, "w", ZIP_DEFLATED) as archive:
        for part, xml in parts.items():
            archive.writestr(part, re.sub(pattern, replacement, xml))
    return name


@pytest.fixture(params=["xlsx", "xls", "ods"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def episode():
    return simtiles.load(EPISODE)


@pytest.fixture
def aims(episode):
    def read(name):
        found = read_targets(Path(name), episode, print)
        return [f"{level[:2]} {t.bots[0]} {t.wanted}" for level, own in found.items() for t in own]

    return read


@pytest.fixture
def first_level(episode):
    """Gives the rate and attempts of the first level."""

    def read(name):
        found = read_observed(Path(name), episode, episode.names("level"), print)["01-boxes"]
        return found.rate, found.attempts

    return read


def players(*first):
    rest = ([level, "Mon", 100, 50] for level in range(3, 15))
    return [["level", "day", "attempts", "wins"], *first, *rest]


def test_a_merged_bot_holds_for_all_its_rows(aims, kind):
    rows = [["bot", "level", "win_rate"], ["trained", 1, 0.6], [None, 2, 0.6], [None, 3, 0.6]]
    expected = ["01 trained 0.6", "02 trained 0.6", "03 trained 0.6"]
    assert aims("sheets/merged.xlsx") == aims(book(kind, rows, "A2:A4")) == expected


def test_a_merged_target_holds_below_a_title_and_a_banner(aims, kind):
    rows = [
        ["Level targets"],
        ["level", "greedy:win_rate", "trained:win_rate"],
        ["World 1"],
        [1, 0.6],
        [2, 0.9],  # hidden under the merged cell
        [3, 0.3, 0.4],
    ]
    assert aims(book(kind, rows, "A1:C1", "A3:C3", "B4:C5")) == [
        *("01 greedy 0.6", "01 trained 0.6", "02 greedy 0.6", "02 trained 0.6"),
        *("03 greedy 0.3", "03 trained 0.4"),
    ]


def test_a_target_merged_with_another_metric_is_refused(aims, kind):
    rows = [["level", "win_rate", "mean moves"], [1, "TBD"], [2, 0.6]]
    with pytest.raises(InputError, match="Plan: cell C3: mean moves: it is merged"):
        aims(book(kind, rows, "B2:C2", "B3:C3"))


def test_a_heading_merged_over_two_columns_of_figures_is_refused(aims, kind):
    rows = [["level", "win_rate"], [1, 0.3], [2, 0.4]]
    assert aims(book(kind, rows, "B1:C1", "B2:C2")) == ["01 greedy 0.3", "02 greedy 0.4"]
    with pytest.raises(InputError, match="two columns are named 'win_rate'"):
        aims(book(kind, rows, "B1:C1", strays={(3, 3): 0.5}))


def test_a_header_may_be_merged_down_over_two_rows(first_level, kind):
    rows = [["level", "day", "Results"], [None, None, "attempts", "wins"]]
    rows += players([1, "Mon", 80, 20])[1:]
    assert first_level(book(kind, rows, "A1:A2", "B1:B2", "C1:D1")) == (0.25, 80)


def test_a_merged_count_is_never_taken_twice(first_level, kind):
    rows = players([1, "Mon", 80, 20], [None, "Tue"])
    assert first_level(book(kind, rows, "A2:A3", "C2:C3", "D2:D3")) == (0.25, 80)
    rows = players([1, "Mon", 80, 20], [None, "Tue", 20, 20])
    assert first_level(book(kind, rows, "A2:A3")) == (0.4, 100)
    for second in ([1, "Tue", None, 5], [2, "Mon", None, 5]):
        with pytest.raises(InputError, match="cell C3: attempts: it is part of a merged cell"):
            first_level(book(kind, players([1, "Mon", 80, 20], second), "C2:C3"))
    with pytest.raises(InputError, match="cell D2: wins: it is part of a merged cell"):
        first_level(book(kind, players([1, "Mon", 80]), "C2:D2"))


def test_a_merged_result_stands_for_each_of_its_attempts(first_level, kind):
    rows = [["level", "result"], [1, "fail"], [], [], [None, "win"]]
    rows += [[level, "win"] for level in range(2, 15)]
    assert first_level(book(kind, rows, "A2:A5", "B2:B4")) == (0.25, 4)


def test_a_range_merged_to_the_end_of_the_sheet_costs_nothing(aims, kind):
    rows = [["level", "win_rate", "bot"], [1, 0.6, "trained"], [2, 0.5]]
    merge = "C2:IV65536" if kind == "xls" else "C2:XFD1048576"
    assert aims(book(kind, rows, merge)) == ["01 trained 0.6", "02 trained 0.5"]


@pytest.mark.parametrize(("cell", "error"), [("A3", "#REF!"), ("B3", "#N/A"), ("C3", "#VALUE!")])
def test_an_error_is_refused_by_its_cell(aims, kind, cell, error):
    rows = [["level", "bot", "win_rate"], [1, "trained", 0.6], [2, "trained", 0.5]]
    rows[2]["ABC".index(cell[0])] = error
    with pytest.raises(InputError, match=f"b.{kind}#Plan: cell {cell}: .*'{error}'"):
        aims(book(kind, rows))


def test_an_error_in_players_results_stops_the_command(kind):
    name = book(kind, players([1, "Mon", "#REF!", "#REF!"]))
    code, _, err = command("calibrate --games 100", EPISODE, "--data", name)
    assert code == 2 and "#Plan: cell C2: attempts: '#REF!'" in " ".join(err.split())


def test_an_error_that_does_not_matter_is_harmless(aims, first_level, kind):
    rows = [["level", "win_rate", "notes"], [1, 0.6, "#REF!"], ["Total", "#VALUE!"]]
    assert aims(book(kind, rows, Other={(1, 1): "#REF!"})) == ["01 greedy 0.6"]
    rows = players([1, "Mon", 80, 20], [1, "Tue", "#N/A", "#DIV/0!"])
    assert first_level(book(kind, rows)) == (0.25, 80)


def test_an_error_of_a_newer_excel_is_refused_by_its_cell(aims):
    name = rewrite(book("xlsx", [["level", "win_rate"], [1, "#REF!"]]), "#REF!", "#SPILL!")
    with pytest.raises(InputError, match="cell B2: win_rate: '#SPILL!'"):
        aims(name)


FORMULAS = [["level", "win_rate", "notes"], [1, 0.6, "=1+1"], [2, "=B2"]]


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_formula_without_a_result_is_refused(aims, kind):
    with pytest.raises(InputError, match="cell B3: win_rate: its formula was never calculated"):
        aims(book(kind, FORMULAS))


def test_a_formula_is_read_by_its_result(aims):
    def saved_as(cell):
        return rewrite(book("xlsx", FORMULAS), '<c r="B3".*?</c>', cell)

    assert aims(saved_as('<c r="B3" t="str"><f>""</f><v></v></c>')) == ["01 greedy 0.6"]
    assert aims(saved_as('<c r="B3"><f t="shared" si="0"/><v>0.5</v></c>'))[1] == "02 greedy 0.5"
    # A writer that cannot calculate puts 0, and asks for the workbook to be calculated.
    with pytest.raises(InputError, match="cell B3: win_rate: its formula was never calculated"):
        aims(name := saved_as('<c r="B3"><f>B2</f><v>0</v></c>'))
    assert aims(rewrite(name, ' fullCalcOnLoad="1"', ""))[1] == "02 greedy 0"
    name = rewrite(book("ods", FORMULAS), '"of:=B2"/>', '"of:=B2"><text:p/></table:table-cell>')
    assert aims(name) == ["01 greedy 0.6"]


def test_a_range_that_became_a_date_is_refused(aims, kind):
    with pytest.raises(InputError, match="row 2: cannot read '2026"):
        aims(book(kind, [["level", "mean moves"], [1, date(2026, 3, 5)]]))


def test_a_point_that_may_group_thousands_is_refused(aims, kind):
    assert aims(book(kind, [["level", "mean moves"], [1, 12.125]])) == ["01 greedy 12.125"]
    for rows in ([[1, "1.200"]], [[1, "1.234"], [2, "18,5"]]):
        with pytest.raises(InputError, match=r"row 2: the point in '1\.2..' could mean two things"):
            aims(book(kind, [["level", "mean moves"], *rows]))


def test_a_bot_named_once_above_its_levels_is_not_taken_for_none(aims):
    with pytest.raises(InputError, match="line 3: bot: it is blank, which could mean the same"):
        aims(write("t.csv", "bot,level,win_rate\ntrained,1,0.6\n,2,0.5"))
    name = write("t.csv", "level,bot,win_rate\n1,trained,0.6\n2,,0.5")
    assert aims(name) == ["01 trained 0.6", "02 greedy 0.5"]


def test_levels_counted_from_zero_are_not_shifted(aims):
    with pytest.raises(InputError, match="line 2: the sheet seems to count levels from 0"):
        aims(write("t.csv", "level,win_rate\n0,0.9\n1,0.6"))
    # With a row for the last level, 0 is a tutorial that the scenario lacks.
    assert aims(write("t.csv", "level,win_rate\n0,0.9\n14,0.6")) == ["14 greedy 0.6"]


def test_a_row_below_the_last_of_a_workbook_is_refused(aims):
    with pytest.raises(InputError, match="it goes on below row 1,048,576"):
        aims(rewrite("sheets/far-corner.xlsx", "1048576", "2000000000"))


def read_within_a_gigabyte(*names):
    """In a process of its own, which a reader that fills the grid would abort."""
    script = """
import resource, sys, pathlib
from simtiles import InputError
from simtiles.sheets.sheet import read_sheet
before = resource.getrusage(0).ru_maxrss  # a process starts with the peak of its parent
for name in sys.argv[1:]:
    try:
        print(read_sheet(pathlib.Path(name), lambda h: h.figure == "win_rate").rows.row(0)[:3])
    except InputError as error:
        print(error)
assert resource.getrusage(0).ru_maxrss - before < (5e8 if sys.platform == "darwin" else 5e5)
"""
    pytest.importorskip("resource")
    done = subprocess.run([sys.executable, "-c", script, *names], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.slow
def test_a_cell_in_the_far_corner_takes_no_room():
    names = ["sheets/far-corner.xlsx"]
    for kind in ("xlsx", "xls", "ods"):
        far = {(1, 1): "x", (65_536, 256) if kind == "xls" else (1_048_576, 16_384): "x"}
        rows = [["level", "win_rate"], ["01-boxes", 0.6]]
        names.append(book(kind, rows, strays=far | {(1, 1): "level"}, One=far, Two=far))
    assert read_within_a_gigabyte(*names) == ["(2, '01-boxes', '0.6')"] * 4


@pytest.mark.slow
def test_a_workbook_that_expands_enormously_is_refused():
    rows = [["level", "win_rate"], [1, 0.6]]
    repeated = (
        '<table:table-row table:number-rows-repeated="1000000">'
        + ods_cell(1, 'table:number-columns-repeated="16384"')
        + "</table:table-row></table:table>"
    )
    with ZipFile(book("xlsx", rows), "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", b" " * 51_000_000)
    said = read_within_a_gigabyte("b.xlsx", rewrite(book("ods", rows), "</table:table>", repeated))
    assert "unpacks to more than 50 MB" in said[0] and "limit of 3,000,000 cells" in said[1]


@pytest.mark.slow
def test_a_long_note_is_not_copied_for_each_cell_that_shows_it():
    notes = (f'<row r="{n}"><c r="C{n}" t="s"><v>3</v></c></row>' for n in range(3, 30_000))
    name = rewrite("sheets/far-corner.xlsx", '<row r="1048576".*?</row>', "".join(notes))
    rewrite(name, "[^<>]*</t></si></sst>", "x" * 32_000 + "</t></si></sst>")
    assert read_within_a_gigabyte(name) == ["(2, '01-boxes', '0.6')"]

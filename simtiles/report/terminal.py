"""Printing. Every string goes in as plain text, so that no name is read as markup."""

import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from simtiles.report.parts import Line, Table
from simtiles.report.words import plain

_STYLES = {"fail": "bold red", "out of reach": "bold red", "undecided": "yellow", "pass": "green"}


def console() -> Console:
    # In a log or a pipe nothing needs wrapping, and whole lines can be searched.
    return Console(highlight=False, width=None if sys.stdout.isatty() else 400)


def say(text: str = "", style: str = "") -> None:
    console().print(Text(plain(text), style), soft_wrap=True)


def show(screen: Iterable[Line | Table]) -> None:
    for part in screen:
        if isinstance(part, Line):
            say(part.text, part.style)
        else:
            _show_table(part)


def _show_table(table: Table) -> None:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        shown.add_column(
            Text(name), justify="left" if place < table.names else "right", overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*(Text(plain(cell), _STYLES.get(cell, "")) for cell in row))
    say()
    if table.title:
        say(table.title, "bold")
    console().print(shown)
    if table.omitted:
        say(table.omitted, "dim")

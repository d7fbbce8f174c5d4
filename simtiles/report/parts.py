"""The pieces that a page, a Markdown summary and a terminal are all made of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, TypeAlias

if TYPE_CHECKING:
    from simtiles.report.boards.vectors import Board

MOST_OF_A_KIND = 5  # findings


@dataclass(frozen=True)
class Finding:
    """One of the few sentences that a report opens with."""

    warns: ClassVar[bool] = False

    kind: str
    marked: str  # the text, with levels' names as `linked` gives them

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def parts(self) -> list[str]:
        """Plain text and a level's name, by turns."""
        return re.split("[\x02\x03]", self.marked)


class Alert(Finding):
    """One that someone should act on."""

    warns = True


@dataclass(frozen=True)
class Table:
    """Text cells, for any output to lay out. The first `names` columns are not numbers."""

    header: list[str]
    rows: list[list[str]]
    names: int = 1
    omitted: str = ""  # says what was left out, and where to find it
    title: str = ""


@dataclass(frozen=True)
class Line:
    text: str = ""
    style: str = ""  # such as "bold", "dim" or "yellow"


Screen: TypeAlias = Iterator[Line | Table]


@dataclass
class Chart:
    name: str  # of its file: always ours or the game's, never a user's
    title: str
    caption: str
    wide: bool
    png: bytes = b""  # until its canvas has drawn it


@dataclass(frozen=True)
class Card:
    title: str
    text: str
    board: "Board"


@dataclass(frozen=True)
class Section:
    title: str
    intro: str = ""
    tables: list[Table] = field(default_factory=list)  # these answer, so they come first
    charts: list[Chart] = field(default_factory=list)
    details: list[Table] = field(default_factory=list)
    cards: list[tuple[str, list[Card]]] = field(default_factory=list)  # rows, each with a heading
    folded: bool = False  # its details open on a click, and stay out of the Markdown

    def __bool__(self) -> bool:
        return bool(self.tables or self.charts or self.details or self.cards)

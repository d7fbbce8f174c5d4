"""The pieces that a page, a Markdown summary and a terminal are all made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from simtiles.report.words import plain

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
        return plain(self.marked)


class Alert(Finding):
    """One that someone should act on."""

    warns = True


@dataclass(frozen=True)
class Table:
    """Text cells, for any output to lay out. The first `names` columns are not numbers.

    Those, like all of a report's sentences, may have levels' names as `linked` gives them.
    """

    header: list[str]
    rows: list[list[str]]
    names: int = 1
    omitted: str = ""  # says what was left out, and where to find it
    title: str = ""

    @property
    def is_wordy(self) -> bool:
        """Whether a phone must give each cell a whole line."""
        return any(len(cell) > 40 for row in self.rows for cell in row[1 : self.names])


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
    png: bytes = b""  # until its canvas has drawn it
    narrow: "Chart | None" = None  # a wide one's, drawn again for a phone


@dataclass(frozen=True)
class Step:
    """Something to do next."""

    text: str
    command: str = ""  # as `commands` gives it
    paste: str = ""  # to copy into the scenario


@dataclass(frozen=True)
class Card:
    title: str
    text: str
    board: "Board"
    step: Step | None = None


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    intro: str = ""
    tables: list[Table] = field(default_factory=list)  # these answer, so they come first
    charts: list[Chart] = field(default_factory=list)
    details: list[Table] = field(default_factory=list)
    cards: list[tuple[str, list[Card]]] = field(default_factory=list)  # rows, each with a heading
    folded: bool = False  # its details open on a click, and stay out of the Markdown
    apart: bool = False  # it has a page of its own, to which the first page links

    def __bool__(self) -> bool:
        return bool(self.tables or self.charts or self.details or self.cards)

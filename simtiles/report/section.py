"""A part of a report, as both the page and the Markdown summary lay it out."""

from dataclasses import dataclass, field

from simtiles.report.boards.vectors import Board
from simtiles.report.canvas import Chart
from simtiles.report.view import Table


@dataclass(frozen=True)
class Card:
    title: str
    text: str
    board: Board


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

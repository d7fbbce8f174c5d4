"""What each cell looks like. An element's look follows from its properties."""

from collections.abc import Mapping
from typing import Any

from simtiles.builtin.bubble.level.board import DRAWN, EMPTY, Token, read_token
from simtiles.builtin.bubble.level.elements import Element
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.common.looks import labels_of, named_look, pattern_of
from simtiles.core.scene import Look, Scene, Shape, Stack, colored_tile
from simtiles.core.text import Grid, Memo, write_grid

_BLASTS = {"ring": "what is around it", "row": "its row", "color": "the shot's color"}


def sketch(rules: BubbleRules) -> dict[str, list[str]]:
    """The level as it is declared, in the form of a trace."""
    rows = [[EMPTY] * rules.width(row % 2) for row in range(rules.shown_rows)]
    for (row, column), token in rules.cells.items():
        rows[row][column] = token.text()
    return {"board": write_grid(rows)}


def after_landing(board: Grid, move: Mapping[str, Any]) -> Grid:
    row, column = move["rounds"][0]["landed"]
    board = [list(tokens) for tokens in board]
    if row == len(board):
        board.append([EMPTY] * (len(board[-2]) if row > 1 else len(board[0]) - 1))
    board[row][column : column + 1] = [EMPTY if move.get("vanished") else move["color"]]
    return board


class BubblePainter:
    def __init__(self, rules: BubbleRules) -> None:
        self._rules, self._labels = rules, labels_of(rules.used_elements)
        self._stacks = Memo(
            lambda text: self._cell(read_token(text, rules.catalog, for_rules=False))
        )
        self._rows = Memo(lambda text: [self._stacks[token] for token in text.split()])
        self._legend = tuple(
            (self._cell(Token("", element, 1)), f"{name} ({element.slot})")
            for name, element in rules.used_elements.items()
        )

    def __call__(self, position: Mapping[str, Any]) -> Scene:
        rows = [self._rows[text] for text in position["board"]]
        flipped = bool(position.get("top_indented")) or len(rows[0]) < self._rules.columns
        return Scene(rows, self._legend, tuple((row + flipped) % 2 for row in range(len(rows))))

    def _cell(self, token: Token) -> Stack:
        color, element, layers = token
        looks: tuple[Look, ...] = ()
        if color:
            looks = (
                Look(name="any tile") if color == DRAWN else colored_tile(LETTERS.index(color)),
            )
        if not element:
            return Stack(color or EMPTY, looks or (Look(mark=".", solid=False),))
        number = str(layers) if layers > 1 else ""
        look = named_look(element)._replace(
            shape=_shape(element),
            note=_note(element),
            number=number,
            pattern=pattern_of(element.hit_by) if _shape(element) == "block" else "",
        )
        label = self._labels[element.name] + number
        return Stack(f"{color}+{label}" if color else label, (*looks, look))


def _shape(element: Element) -> Shape:
    if element.slot == "piece":
        return "block" if element.anchors or not element.hit_by else "ball"
    return "lid" if element.hides else "bars" if element.shields else "ring"


def _note(element: Element) -> str:
    notes = {
        "holds up what is joined to it": element.anchors,
        "its bubble cannot pop": element.shields,
        "hides a color": element.hides,
        "takes a color that pops beside it": element.on_break.place,
        f"blasts {_BLASTS.get(element.on_break.blast or '')}": element.on_break.blast,
    }
    return "; ".join(note for note, holds in notes.items() if holds)

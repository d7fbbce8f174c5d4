"""The edits that `suggest` may make to a level of the bubble shooter, and how they read."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np

from simtiles.builtin.bubble.level.board import DRAWN, EMPTY, Token, beside, read_token
from simtiles.builtin.bubble.level.elements import Element
from simtiles.builtin.bubble.measures import LEFT
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.goal_edits import LevelEditor, Style, layers_verb, most_colors
from simtiles.builtin.common.regions import (
    alike,
    in_a_region,
    keep_their_character,
    layer_steps,
    lines,
)
from simtiles.core.batch import Array
from simtiles.core.editor import EASIER, HARDER, Changes, Place, Site, grouped
from simtiles.core.english import in_words
from simtiles.core.text import Cell

# A kind, a family, a way, and the steps: each has a token for every cell of an orbit.
_Edit = tuple[str, str, int, list[list[Token]]]


class BubbleEditor(LevelEditor):
    KINDS = ("bubbles", "colors", "layers", "blockers", "goals", "moves")
    DEFAULT_KINDS = KINDS[:-1]
    PHRASES: ClassVar = {
        **LevelEditor.PHRASES,
        "move_limit": "allow {new:,} shot{s}",
        "pressure_every": "bring pressure every {new:,} shot{s}",
        "filled_rows": "fill {new} row{s}",
        "top": "ask for {new} cell{s} of the top row",
    }
    rules: BubbleRules

    def __init__(self, rules: BubbleRules, style: Style) -> None:
        super().__init__(rules, style)
        board = [list(row) for row in rules.grid] if rules.board else []
        if board and len(board) < rules.rows - 1:  # room for a new bubble below the last
            board.append([EMPTY] * rules.width(len(board) % 2))
        self.grids = {"board": board}
        self._tokens = {
            (row, column): rules.cells.get((row, column), Token())
            for row, texts in enumerate(board)
            for column in range(len(texts))
        }
        self._colors = {token.color for token in self._tokens.values()} - {""}

    @staticmethod
    def style_of(pack: Sequence[BubbleRules]) -> Style:
        tokens = (token for rules in pack for token in rules.cells.values())
        layers = dict(sorted({(t.element.name, t.layers) for t in tokens if t.element}))
        return Style(layers=layers, colors=most_colors(pack))

    def how_many(self, key: str) -> int:
        name = key.rpartition(".")[2]
        return self.rules.columns if name == "top" else len(_layers_of(name, self._tokens))

    def most_of(self, key: str, count: int) -> int:
        is_bounded = key.startswith(("goals.top", "goals.clear"))
        return self.how_many(key) if is_bounded else super().most_of(key, count)

    def sites(self, kinds: Collection[str], heat: Mapping[str, Array]) -> Iterator[Site]:
        rules = self.rules
        left = heat.get(LEFT, np.zeros((rules.shown_rows + 2, rules.columns)))
        for orbit in self._orbits():
            promise = float(np.mean([left[cell] for cell in orbit]))
            for kind, family, way, steps in self._edits(orbit):
                if kind in kinds and steps:
                    changes = [dict(map(_change, orbit, tokens)) for tokens in steps]
                    yield Site(family, way, changes, promise)
        yield from self._layer_sites(left) if "layers" in kinds else ()
        numbers = []
        if rules.pressure != "none":
            numbers.append(("moves", "pressure_every", 1, 3 * rules.pressure_every, EASIER))
        if not rules.board or DRAWN in self._colors:
            numbers.append(("colors", "colors", 2, max(self.style["colors"], rules.colors), HARDER))
        if not rules.board:
            numbers.append(("bubbles", "filled_rows", 1, rules.rows - 1, HARDER))
        yield from self.rule_sites(kinds, numbers)

    def values(self, changes: Changes) -> dict[str, Any]:
        """Without the room for a new row, unless it was used."""
        values = super().values(changes)
        if "board" in values:
            values["board"] = re.sub(r"(\n[- ]+)+$", "", values["board"])
        return values

    def keeps_its_idea(self, edited: BubbleRules) -> bool:
        for name in self.rules.used_elements:
            if not keep_their_character(*(_layers_of(name, r.cells) for r in (self.rules, edited))):
                return False
        for cell, new in edited.cells.items():  # no clause would say two steps in one cell
            old = self._tokens[cell]
            is_replaced = old.element not in (None, new.element) or new.color not in ("", old.color)
            if new.element and is_replaced:
                return False
        return {token.color for token in edited.cells.values()} >= self._colors

    def is_there(self, key: str, cell: Cell, token: str) -> bool:
        return read_token(token, self.rules.catalog) == self._tokens[cell]

    def clauses(self, changes: Changes) -> Iterator[str]:
        layered: dict[tuple[str, int], list[Cell]] = defaultdict(list)
        labels = {}
        for cell in sorted(self.cells(changes)):
            old, new = self._tokens[cell], read_token(changes["board", cell], self.rules.catalog)
            if old.element and new.element:
                layered[old.element.name, new.layers - old.layers].append(cell)
            else:
                labels[cell] = _verb(old, new)
        for (name, change), cells in layered.items():
            region = in_a_region(in_words(name), cells, _layers_of(name, self._tokens))
            yield f"{layers_verb(change)} {region}"
        yield from grouped(labels, labels.__getitem__)
        yield from self.number_clauses(changes)

    def _orbits(self) -> list[tuple[Cell, ...]]:
        """Each cell, with its mirror image if the board is symmetric but for its colors."""
        board, tokens = self.grids["board"], self._tokens
        mirror = {(row, column): (row, len(board[row]) - 1 - column) for row, column in tokens}
        shapes = {cell: (bool(token.color), *token[1:]) for cell, token in tokens.items()}
        if self.rules.odd_rows == "full" or any(shapes[c] != shapes[mirror[c]] for c in tokens):
            return [(cell,) for cell in tokens]
        return sorted({tuple(sorted(set(pair))) for pair in mirror.items()})

    def _edits(self, orbit: tuple[Cell, ...]) -> Iterator[_Edit]:
        tokens = [self._tokens[cell] for cell in orbit]
        joining, lone = ([self._color(cell, joins) for cell in orbit] for joins in (True, False))
        if element := tokens[0].element:
            # Without it, its cell is a plain bubble, so that all still hangs.
            bare = [Token(t.color or color) for t, color in zip(tokens, joining, strict=True)]
            yield "blockers", f"fewer {element.name}", -_way_of(element), [bare]
        elif not tokens[0].color:
            if all(lone) and all(any(map(self.rules.cells.get, beside(cell))) for cell in orbit):
                yield "bubbles", "more bubbles", HARDER, [[*map(Token, lone)]]
        else:
            yield "bubbles", "fewer bubbles", EASIER, [[Token()] * len(orbit)]
            if all(joining) and DRAWN not in (token.color for token in tokens):
                yield "colors", "larger groups", EASIER, [[*map(Token, joining)]]
                yield "colors", "smaller groups", HARDER, [[*map(Token, lone)]]
            for name, element in self.rules.used_elements.items():
                is_rider = element.slot == "rider"
                placed = [Token(t.color * is_rider, element, element.layers) for t in tokens]
                yield "blockers", f"more {name}", _way_of(element), [placed]

    def _layer_sites(self, left: Array) -> Iterator[Site]:
        for name in self.rules.used_elements:
            layers, most = _layers_of(name, self._tokens), self.style["layers"].get(name, 1)
            groups = [*alike(layers), *lines(layers, 0, lambda cell: [cell])]
            for cells, way in product(groups, (EASIER, HARDER)):
                steps = [
                    dict(_change(c, self._tokens[c]._replace(layers=n)) for c, n in new.items())
                    for new in layer_steps(cells, layers, way, most, most)
                ]
                promise = float(np.mean([left[cell] for cell in cells]))
                yield from [Site(f"layers of {name}", way, steps, promise)] if steps else ()

    def _color(self, cell: Cell, joins: bool) -> str:
        """Another of the level's colors: the one that most neighbors have, or fewest."""
        near = Counter(self._tokens[other].color for other in beside(cell) if other in self._tokens)
        others = sorted(self._colors - {self._tokens[cell].color})
        return (max if joins else min)(others, key=near.__getitem__, default="")


def _layers_of(name: str, tokens: Mapping[Cell, Token]) -> dict[Cell, int]:
    return {cell: t.layers for cell, t in tokens.items() if t.element and t.element.name == name}


def _way_of(element: Element) -> int:
    """What more of it probably does."""
    return EASIER if element.on_break.blast else HARDER


def _change(cell: Cell, token: Token) -> tuple[Place, str]:
    return ("board", cell), token.text(for_rules=True)


def _verb(old: Token, new: Token) -> str:
    if new.element:
        return f"put {in_words(new.element.name)}"
    color = "a drawn color" if new.color == DRAWN else f"color {new.color}"
    if old.element:
        name = in_words(old.element.name)
        if new.color and new.color != old.color:
            return f"replace the {name} with {color}"
        return f"remove the {name}{' and its bubble' * (old.color != new.color)}"
    if not new.color:
        return "remove the bubble"
    return (
        f"change color {old.color} to {color.removeprefix('color ')}"
        if old.color
        else f"put a bubble of {color}"
    )

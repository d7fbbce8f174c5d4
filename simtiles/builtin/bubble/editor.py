"""The edits that `suggest` may make to a level of the bubble shooter."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from math import ceil

import numpy as np

from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.core.batch import Array
from simtiles.core.editor import EASIER, HARDER, Changes, Editor, Site, grouped, number_sites
from simtiles.core.text import Cell, split_rows

_EMPTY = "-"
_NUMBERS = {
    "move_limit": "allow {} shots",
    "pressure_every": "bring pressure every {} shots",
    "colors": "use {} colors",
    "filled_rows": "fill {} rows",
}


class BubbleEditor(Editor):
    KINDS = ("bubbles", "colors", "moves")
    DEFAULT_KINDS = ("bubbles", "colors")

    def __init__(self, rules: BubbleRules, style: None) -> None:
        super().__init__(rules, style)
        board = split_rows(rules.board or "")
        if board and len(board) < rules.rows - 1:  # room for a new bubble below the last
            board.append([_EMPTY] * (rules.columns - len(board) % 2))
        self.grids = {"board": board}
        self._tokens = {(r, c): t for r, row in enumerate(board) for c, t in enumerate(row)}

    def sites(self, kinds: Collection[str], heat: Mapping[str, Array]) -> Iterator[Site]:
        rules, left = self.rules, heat.get("left_on_losses", np.zeros((32, 32)))
        for orbit in self._orbits():
            promise = float(np.mean([left[cell] for cell in orbit]))
            for kind, family, way, tokens in self._edits(orbit):
                if kind in kinds and all(tokens):
                    changes = zip((("board", cell) for cell in orbit), tokens, strict=True)
                    yield Site(family, way, [dict(changes)], promise)
        numbers = [
            ("moves", "move_limit", ceil(rules.move_limit / 4), 3 * rules.move_limit, EASIER)
        ]
        if rules.pressure != "none":
            numbers.append(("moves", "pressure_every", 1, 3 * rules.pressure_every, EASIER))
        if not rules.board:
            numbers.append(("colors", "colors", 2, 8, HARDER))
            numbers.append(("bubbles", "filled_rows", 1, rules.rows - 1, HARDER))
        for kind, key, least, most, more_is in numbers:
            if kind in kinds:
                yield from number_sites(key, key, getattr(rules, key), least, most, more_is)

    def keeps_its_idea(self, edited: BubbleRules) -> bool:
        return {*(edited.board or ""), _EMPTY} >= set(self._tokens.values())

    def clauses(self, changes: Changes) -> Iterator[str]:
        def verb(cell: Cell) -> str:
            old, new = self._tokens[cell], changes["board", cell]
            if _EMPTY in (old, new):
                return f"put color {new}" if old == _EMPTY else "remove the bubble"
            return f"change color {old} to {new}"

        yield from grouped(self.cells(changes), verb)
        for (key, cell), new in changes.items():
            if cell is None:
                yield f"{_NUMBERS[key].format(new)}, not {getattr(self.rules, key)}"

    def _orbits(self) -> list[tuple[Cell, ...]]:
        """Each cell, with its mirror image if the bubbles' shape is symmetric."""
        board = self.grids["board"]
        shape = [[token == _EMPTY for token in row] for row in board]
        if any(row != row[::-1] for row in shape):
            return [(cell,) for cell in self._tokens]
        pairs = ({(r, c), (r, len(board[r]) - 1 - c)} for r, c in self._tokens)
        return sorted({tuple(sorted(pair)) for pair in pairs})

    def _edits(self, orbit: tuple[Cell, ...]) -> Iterator[tuple[str, str, int, list[str]]]:
        """A kind, a family, a way, and a token for each cell; an empty one if there is none."""
        joining, lone = ([self._color(cell, joins) for cell in orbit] for joins in (True, False))
        if self._tokens[orbit[0]] == _EMPTY:
            if all(self._beside(cell) for cell in orbit):
                yield "bubbles", "more bubbles", HARDER, lone
            return
        yield "bubbles", "fewer bubbles", EASIER, [_EMPTY] * len(orbit)
        yield "colors", "larger groups", EASIER, joining
        yield "colors", "smaller groups", HARDER, lone

    def _color(self, cell: Cell, joins: bool) -> str:
        """Another of the level's colors: the one that most neighbors have, or fewest."""
        beside = self._beside(cell)
        others = sorted(set(self._tokens.values()) - {_EMPTY, self._tokens[cell]})
        return (max if joins else min)(others, key=beside.__getitem__, default="")

    def _beside(self, cell: Cell) -> Counter[str]:
        (row, column), lean = cell, 1 if cell[0] % 2 else -1
        steps = ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, lean), (1, lean))
        tokens = (self._tokens.get((row + down, column + right), _EMPTY) for down, right in steps)
        return Counter(token for token in tokens if token != _EMPTY)

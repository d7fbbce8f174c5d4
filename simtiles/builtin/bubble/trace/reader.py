"""A game's bits as text for a trace, and as arrays for bots and heat maps."""

import numpy as np

from simtiles.builtin.bubble.level.board import EMPTY, Token
from simtiles.builtin.bubble.records import CLEAR_GOALS, TOP_GOAL, PackedLevel, State
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.goals import LETTERS
from simtiles.core.batch import Array, Json
from simtiles.core.text import Memo

PLANES = ("filled", "low", "mid", "high")
_EMPTY, _NO_CELL, _PIECE, _UNSEEN = -1, -2, -3, -4  # in place of a color
_ROWS_KEPT = 10_000


def cells_in(lines: Array) -> list[list[int]]:
    """Lines of bits as the cells of a trace."""
    return [
        [line - 1, half // 2]
        for line, bits in enumerate(lines.tolist())
        if line and bits
        for half in range(bits.bit_length())
        if (bits >> half) & 1
    ]


def landing(game: State) -> list[int]:
    return [int(game.line) - 1, int(game.half) // 2]


def _letter(low: int, mid: int, high: int, half: int) -> str:
    return LETTERS[((low >> half) & 1) + 2 * ((mid >> half) & 1) + 4 * ((high >> half) & 1)]


class BoardReader:
    def __init__(self, rules: BubbleRules, level: PackedLevel | None) -> None:
        self._rules, self._level = rules, level
        self._row_text = Memo(self._write_row)

    def board(self, game: State, for_rules: bool = False) -> list[str]:
        rules, flipped = self._rules, int(game.flipped)
        shown = max(rules.shown_rows - int(game.lowered), int(game.height), 1)
        lines = zip(*(game[name][1 : shown + 1].tolist() for name in PLANES), strict=True)
        rows = [
            self._row_text[(row + flipped) % 2, filled, low & filled, mid & filled, high & filled]
            for row, (filled, low, mid, high) in enumerate(lines)
        ]
        if rules.used_elements:
            grid, lost, pushed = [row.split() for row in rows], game.lost.tolist(), int(game.pushed)
            for row, column in cells_in(game.marked):
                color, element, layers = rules.cells[row - pushed, column]
                left = layers - lost[row - pushed + 1][column]
                grid[row][column] = Token(color and grid[row][column], element, left).text(
                    for_rules
                )
            rows = list(map(" ".join, grid))
        return rows

    def _write_row(self, bits: tuple[int, ...]) -> str:
        if len(self._row_text) > _ROWS_KEPT:
            self._row_text.clear()
        indented, filled, low, mid, high = bits
        return " ".join(
            _letter(low, mid, high, at) if (filled >> at) & 1 else EMPTY
            for at in range(indented, self._rules.halves, 2)
        )

    def round(self, game: State, before: State) -> Json:
        """What the last round did to a game that was as `before`."""
        played: Json = {"made": [], "fired": [], "landed": landing(game)}
        if self._level is None:
            popped = game.group * bool(game.combo)
            dropped = before.filled & ~game.filled & ~popped
            return {"cleared": cells_in(popped), **played, "dropped": cells_in(dropped)}
        last = self._level.last
        stop = last.height + 1
        for row, column in cells_in(last.placed[:stop]):
            low, mid, high = (int(game[name][row + 1]) for name in PLANES[1:])
            tile = _letter(low, mid, high, 2 * column + (row + int(game.flipped)) % 2)
            played["made"].append({"cell": [row, column], "tile": tile})
        played = {"cleared": cells_in(last.popping[:stop]), **played}
        played["dropped"] = cells_in(last.falling[:stop])
        if self._rules.used_elements:
            hit = (last.struck | last.falling) & before.marked
            for key, lines in (("hit", hit), ("broken", before.marked & ~game.marked)):
                played[key] = [self._event(game, *cell) for cell in cells_in(lines)]
        return played

    def _event(self, game: State, row: int, column: int) -> Json:
        element = self._rules.cells[row - int(game.pushed), column].element
        assert element
        return {"cell": [row, column], "element": element.name}

    def flags(self, games: Array, lines: Array, rows: int) -> Array:
        """Lines of bits as (games, rows, columns)."""
        halves = 2 * np.arange(self._rules.columns) + self._indents(games, rows)
        return np.asarray((lines[:, 1 : rows + 1, None] >> halves) & 1, np.int8)

    def _indents(self, games: Array, rows: int) -> Array:
        return np.asarray((np.arange(rows) + games["flipped"][:, None]) % 2)[..., None]

    def _began(self, games: Array, lines: int) -> Array:
        """For each game and line: the line at which its elements began."""
        return np.asarray(np.maximum(np.arange(lines) - games["pushed"][:, None], 0))

    def needed(self, games: Array) -> Array:
        """As lines of bits: what the unmet goals still need to go."""
        assert self._level is not None
        marked, left = games["marked"], games["left"]
        began, lines = self._began(games, marked.shape[1]), np.zeros_like(marked)
        lines[:, 1] = games["filled"][:, 1] & ~games["emptied"] * (left[:, TOP_GOAL] > 0)
        for index, cells in enumerate(self._level.cells[: self._level.element_count]):
            lines |= marked & cells[began] * (left[:, CLEAR_GOALS + index, None] > 0)
        return lines

    def observe(self, games: Array) -> dict[str, Array]:
        rules, rows = self._rules, self._rules.rows
        filled, low, mid, high = (self.flags(games, games[name], rows) for name in PLANES)
        colors, layers = np.where(filled, low + 2 * mid + 4 * high, _EMPTY), self._layers(games)
        for name, element in rules.used_elements.items():
            if element.slot == "piece" or element.hides:
                colors[layers[name] > 0] = _UNSEEN if element.hides else _PIECE
        if rules.visible_rows:
            unseen = np.arange(rows) < games["height"][:, None] - rules.visible_rows
            colors[unseen] = _UNSEEN
            for grids in layers.values():
                grids[unseen] = 0
        if rules.odd_rows == "short":
            colors[..., -1:][self._indents(games, rows) == 1] = _NO_CELL
        return {"bubbles": colors, **{f"layers_{name}": grids for name, grids in layers.items()}}

    def _layers(self, games: Array) -> dict[str, Array]:
        """Of each element that the level uses or declares."""
        rules, rows = self._rules, self._rules.rows
        shape = (len(games), rows, rules.columns)
        found = {name: np.zeros(shape, np.int8) for name in rules.elements}
        if self._level is not None and rules.used_elements:
            began, lines = self._began(games, rows + 1)[:, 1:], self._level["lines"]
            lost = np.take_along_axis(games["lost"], began[..., None], axis=1)
            left = (lines["layers"][began] - lost)[..., : rules.columns]
            left *= self.flags(games, games["marked"], rows)
            kinds = lines["kinds"][began][..., : rules.columns]
            found |= {name: left * (kinds == n) for n, name in enumerate(rules.used_elements)}
        return found

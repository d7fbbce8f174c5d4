"""The shapes of blasts. None holds a hole or a gap."""

from collections import Counter

from tests.reference.elements.declarations import read_cell
from tests.reference.elements.paths import step


class Blasts:
    def __init__(self, board):
        self.board = board

    def area(self, area, origin, corners=None, turned=False):
        """An area's cells, without its targets.

        Its `cells` count from `corners`, if those are given. It is `turned` for a column clearer.
        """
        cells = set(self.board.cells) if area["board"] else set()
        rows, columns = area["rows"], area["columns"]
        offsets = [read_cell(text) for text in area["cells"]]
        if turned:
            rows, columns, offsets = columns, rows, [offset[::-1] for offset in offsets]
        for cell in origin:
            cells |= self._within(cell, area["square"], max)
            cells |= self._within(cell, area["diamond"], sum)
            for i in rows:
                cells |= self._line(step(cell, (i, 0)), [(0, -1), (0, 1)])
            for i in columns:
                cells |= self._line(step(cell, (0, i)), [(-1, 0), (1, 0)])
        cells |= {step(cell, offset) for cell in corners or origin for offset in offsets}
        return cells & self.board.cells

    def of_color(self, letter):
        shown = self.board.shown_colors()
        return {cell for cell in shown if letter and shown[cell] == letter}

    def random_color(self, chance):
        present = sorted(self._color_counts())
        return present[chance.below(len(present))] if present else None

    def commonest_color(self):
        counts = self._color_counts()
        return max(sorted(counts), key=counts.get, default=None)

    def _color_counts(self):
        return Counter(letter for letter in self.board.shown_colors().values() if letter)

    def _within(self, center, radius, distance):
        if radius is None:
            return set()
        r0, c0 = center
        cells = self.board.cells
        return {(r, c) for r, c in cells if distance([abs(r - r0), abs(c - c0)]) <= radius}

    def _line(self, start, ways):
        cells = {start}
        for way in ways:
            cell = step(start, way)
            while cell in self.board.area:
                cells.add(cell)
                if self._stops_lines(cell):
                    break
                cell = step(cell, way)
        return cells

    def _stops_lines(self, cell):
        piece = self.board.element("piece", cell)
        return bool(piece) and piece["stops_lines"] and not self.board.shielded(cell)

"""The shapes of blasts. None holds a hole or a gap."""

from collections import Counter

from tests.reference.elements.paths import step


class Blasts:
    def __init__(self, rules, board):
        self.rules = rules
        self.board = board

    def line(self, start, direction):
        cells = {start}
        for way in [(0, -1), (0, 1)] if direction == "-" else [(-1, 0), (1, 0)]:
            cell = step(start, way)
            while cell in self.board.area:
                cells.add(cell)
                if self._stops_lines(cell):
                    break
                cell = step(cell, way)
        return cells & self.board.cells

    def three_lines(self, center, direction):
        shifts = [(i, 0) if direction == "-" else (0, i) for i in (-1, 0, 1)]
        return {cell for shift in shifts for cell in self.line(step(center, shift), direction)}

    def bomb(self, center, wider=0):
        distance = sum if self.rules["bomb_shape"] == "diamond" else max
        radius = self.rules["bomb_radius"] + wider
        r0, c0 = center
        cells = self.board.cells
        return {(r, c) for r, c in cells if distance([abs(r - r0), abs(c - c0)]) <= radius}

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

    def _stops_lines(self, cell):
        piece = self.board.element("piece", cell)
        return bool(piece) and piece["stops_lines"] and not self.board.shielded(cell)

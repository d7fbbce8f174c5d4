"""The hexagonal field of a bubble shooter: where its cells are, and what they hold.

A cell is (row, column). Rows and y count down from the ceiling, wherever it now is.
"""

import math

from tests.reference.bubble_elements import write_token

ROW_HEIGHT = math.sqrt(3) / 2


class Field:
    def __init__(self, rules):
        self.columns = rules["columns"]
        self.full_rows = rules.get("odd_rows", "short") == "full"
        self.width = self.columns + 0.5 if self.full_rows else self.columns
        self.pushed = 0  # rows added on top
        self.bubbles = {}  # cell: color
        self.elements = {}  # cell: a rider if the cell has a bubble, and otherwise a piece

    def row(self, r):
        is_short = self._is_shifted(r) and not self.full_rows
        return [(r, c) for c in range(self.columns - 1 if is_short else self.columns)]

    def center(self, cell):
        r, c = cell
        return c + (1.0 if self._is_shifted(r) else 0.5), 0.5 + r * ROW_HEIGHT

    def beside(self, cell):
        # By distance, to avoid a table of offsets: neighbors are 1 apart, the next nearest 1.73.
        rows = range(max(0, cell[0] - 1), cell[0] + 2)
        near = [other for r in rows for other in self.row(r) if other != cell]
        return {other for other in near if math.dist(self.center(cell), self.center(other)) < 1.5}

    def within_steps(self, cell, steps):
        reached = {cell}
        for _ in range(steps):
            reached = reached.union(*map(self.beside, reached))
        return reached

    def connected(self, starts, within):
        reached, waiting = set(starts), list(starts)
        while waiting:
            new = (self.beside(waiting.pop()) & within) - reached
            reached |= new
            waiting.extend(new)
        return reached

    def occupied(self):
        return set(self.bubbles) | set(self.elements)

    def height(self):
        """The number of rows down to the lowest that holds anything."""
        return max((r + 1 for r, _ in self.occupied()), default=0)

    def of_color(self, color):
        return {cell for cell in self.bubbles if self.bubbles[cell] == color}

    def having(self, flag):
        """The cells of the elements for which this property is true."""
        return {cell for cell, element in self.elements.items() if element.properties[flag]}

    def push_down(self):
        self.pushed += 1
        self.bubbles = {(r + 1, c): color for (r, c), color in self.bubbles.items()}
        self.elements = {(r + 1, c): element for (r, c), element in self.elements.items()}

    def text(self, least_rows):
        rows = [self.row(r) for r in range(max(least_rows, self.height()))]
        return [" ".join(self._token(cell) for cell in row) for row in rows]

    def _token(self, cell):
        return write_token(self.bubbles.get(cell), self.elements.get(cell))

    def _is_shifted(self, r):
        return (r + self.pushed) % 2 == 1

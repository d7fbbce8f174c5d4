"""Settling, under each gravity. New tiles are left without a color.

`settle(new_piece, opening)` asks `new_piece(cell)` for the token of each piece that enters, and
returns the board's report for each that left.
"""

from tests.reference.elements.paths import Paths
from tests.reference.match3 import fill_order


class Past:
    def __init__(self, board):
        self.board = board
        self.nexts = {}  # asked for only where pieces exit, and none does here
        self.exits = set()

    def settle(self, new_piece, opening):
        board = self.board
        free = fill_order(board.cells - set(board.slots["piece"]))
        for c in range(board.columns):
            column = [cell for cell in free if cell[1] == c]  # bottom up
            stack = [cell for cell in column if cell in board.tiles]
            board.move(dict(zip(stack, column, strict=False)))
            for cell in column[len(stack) :]:
                board.put(cell, new_piece(cell))
        return []


class Flow:
    def __init__(self, rules, board, chance):
        self.board = board
        self.chance = chance
        self.slide = rules["slide"]
        self.paths = Paths(rules, board)
        self.nexts = self.paths.nexts
        self.exits = self.paths.exits

    def settle(self, new_piece, opening):
        exited = []
        while True:
            if not opening and (leaving := self._exit()):
                exited += leaving
            elif not (self._fall() or self._spawn(new_piece) or self._slide()):
                return exited

    def _exit(self):
        leaving = []
        for cell in fill_order(self.exits):
            piece = self.board.element("piece", cell)
            if piece and piece["exits"] and not self.board.element("cover", cell):
                leaving.append(self.board.remove("piece", cell))
        return leaving

    def _fall(self):
        falls = self._possible(self.nexts)
        self.board.move(falls)
        return bool(falls)

    def _spawn(self, new_piece):
        empty = [cell for cell in fill_order(self.paths.spawners) if self.board.can_receive(cell)]
        for cell in empty:
            self.board.put(cell, new_piece(cell))
        return bool(empty)

    def _slide(self):
        if self.slide == "off":
            return False
        left = self._possible(self.paths.slides["left"])
        right = self._possible(self.paths.slides["right"])
        first = self.slide
        if first == "random" and left and right:
            first = ["left", "right"][self.chance.below(2)]
        slides = (right or left) if first == "right" else (left or right)
        self.board.move(slides)
        return bool(slides)

    def _possible(self, ways):
        """Those of these steps that can be taken now, with at most one into any cell."""
        able = [
            cell
            for cell, target in ways.items()
            if self.board.can_receive(target) and self.board.can("falls", cell)
        ]
        steps = {}
        for cell in sorted(able, key=self.paths.precedence):
            if ways[cell] not in steps.values():
                steps[cell] = ways[cell]
        return steps

"""Where pieces may enter, fall, slide and leave. None of it changes during a game."""

from tests.reference.elements.declarations import read_cell, read_cells
from tests.reference.match3 import parse

STEPS = {"v": (1, 0), ">": (0, 1), "<": (0, -1), "^": (-1, 0)}  # in the order that settles ties
SIDES = {"left": 1, "right": -1}  # the sign of the step across


def step(cell, by):
    return cell[0] + by[0], cell[1] + by[1]


class Paths:
    def __init__(self, rules, board):
        self.board = board
        self.directions = dict.fromkeys(board.cells, "v") | parse(rules["directions"])
        self.portals = dict(read_cells(portal) for portal in rules["portals"])
        self.nexts = {cell: to for cell in board.cells if (to := self._next(cell))}
        self.slides = self._without_loops({side: self._slides(side) for side in SIDES})
        self.spawners = self._named_cells(rules["spawners"])
        self.exits = self._named_cells(rules["exits"])

    def precedence(self, cell):
        return list(STEPS).index(self.directions[cell])

    def _next(self, cell):
        if cell in self.portals:
            return self.portals[cell]
        along = STEPS[self.directions[cell]]
        while True:
            before, cell = cell, step(cell, along)
            if self.board.parted(before, cell):
                return None
            if cell not in self.board.gaps:
                break
        return cell if cell in self.board.cells and cell not in self.portals.values() else None

    def _slides(self, side):
        slides = {}
        for cell in self.board.cells - set(self.portals):
            along = STEPS[self.directions[cell]]
            across = (0, SIDES[side]) if along[0] else (SIDES[side], 0)
            target = step(step(cell, along), across)
            free = any(
                not self.board.parted(cell, corner) and not self.board.parted(corner, target)
                for corner in (step(cell, along), step(cell, across))
            )
            if free and target in self.board.cells:
                slides[cell] = target
        return slides

    def _without_loops(self, slides):
        ways = [self.nexts, *slides.values()]
        reached = {cell: _reached_from(cell, ways) for cell in self.board.cells}
        return {
            side: {cell: to for cell, to in slides[side].items() if cell not in reached[to]}
            for side in SIDES
        }

    def _named_cells(self, rule):
        cells = self.board.cells
        if rule == "all":
            return cells - set(self.nexts.values())
        if rule in ("top", "bottom"):
            pick = min if rule == "top" else max
            columns = {c for _, c in cells}
            return {pick(cell for cell in cells if cell[1] == c) for c in columns}
        return {read_cell(text) for text in rule}


def _reached_from(start, ways):
    reached, waiting = set(), [start]
    while waiting:
        cell = waiting.pop()
        if cell not in reached:
            reached.add(cell)
            waiting += [way[cell] for way in ways if cell in way]
    return reached

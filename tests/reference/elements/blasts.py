"""The cells that specials hit, alone and in pairs."""

from tests.reference.elements.paths import step
from tests.reference.match3 import PAIR_ORDER, fill_order, kind


class Blasts:
    def __init__(self, rules, board, chance):
        self.rules = rules
        self.board = board
        self.chance = chance

    def single(self, cell):
        tile = self.board.tiles[cell]
        if kind(tile) == "line":
            return self.line(cell, tile[-1])
        if kind(tile) == "bomb":
            return self.bomb(cell, self.rules["bomb_radius"])
        present = sorted(set(self.board.shown_colors().values()) - {None})
        return self.of_color(present[self.chance.below(len(present))]) if present else set()

    def pair_kinds(self, a, b):
        """The kinds of the pair that these cells hold, in the counters' order, or None."""
        if any(cell not in self.board.tiles or self.board.shielded(cell) for cell in (a, b)):
            return None
        kinds = tuple(sorted((kind(self.board.tiles[x]) for x in (a, b)), key=PAIR_ORDER.index))
        if "rainbow" in kinds or ("plain" not in kinds and self.rules["pairs"] != "off"):
            return kinds
        return None

    def pair(self, first, second):
        """The cells a pair hits, and its specials that are spent without a blast of their own."""
        tiles = self.board.tiles
        both = {first, second}
        kinds = self.pair_kinds(first, second)
        a, b = (first, second) if kind(tiles[first]) == kinds[0] else (second, first)
        if kinds == ("rainbow", "rainbow"):
            return set(self.board.cells), both
        if kinds[0] == "rainbow":
            targets = self.of_color(self.board.shown_color(b))
            self._convert(targets, kinds[1])
            return both | targets, {a}
        if self.rules["pairs"] == "classic":
            if kinds == ("line", "bomb"):
                return both | self.three_lines(a, tiles[a][-1]), both
            return both, set()  # each fires as usual
        if kinds == ("bomb", "bomb"):
            return both | self.bomb(second, self.rules["bomb_radius"] + 1), both
        lines = self.three_lines if kinds == ("line", "bomb") else self.line
        return both | lines(second, "-") | lines(second, "|"), both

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

    def bomb(self, center, radius):
        distance = sum if self.rules["bomb_shape"] == "diamond" else max
        r0, c0 = center
        cells = self.board.cells
        return {(r, c) for r, c in cells if distance([abs(r - r0), abs(c - c0)]) <= radius}

    def of_color(self, letter):
        shown = self.board.shown_colors()
        return {cell for cell in shown if letter and shown[cell] == letter}

    def _stops_lines(self, cell):
        piece = self.board.element("piece", cell)
        return bool(piece) and piece["stops_lines"] and not self.board.shielded(cell)

    def _convert(self, cells, into):
        tiles = self.board.tiles
        for cell in fill_order(cells):
            if self.board.shielded(cell):
                continue
            if into == "line":
                tiles[cell] = tiles[cell][0] + "-|"[self.chance.below(2)]
            elif into == "bomb":
                tiles[cell] = tiles[cell][0] + "*"

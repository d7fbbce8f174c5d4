"""Giving tiles their colors: deals, refills, boosters, and new arrangements of a dead board."""

from tests.reference.elements.avoiding import Avoiding
from tests.reference.elements.declarations import dealt_colors
from tests.reference.elements.runs import find_runs, runs_through
from tests.reference.elements.tiles import draw_cell, kind, sign_of, special_tile
from tests.reference.match3 import TRIES


class Dealer:
    def __init__(self, rules, board, chance):
        self.rules = rules
        self.board = board
        self.chance = chance
        self.colors = dealt_colors(rules)
        self.queue = list(rules["refill_queue"])
        self.avoiding = Avoiding(rules, board, chance)

    def deal(self):
        for cell in self.board.uncolored():
            self.board.set_color(cell, self.chance.tile(list(self.colors)))

    def refill(self):
        new = self.board.uncolored()
        drawn = new[len(self.queue) :]
        for cell in new:
            letter = self.queue.pop(0) if self.queue else self.chance.tile(list(self.colors))
            self.board.set_color(cell, letter)
        self.avoiding.redraw(new, drawn)

    def deal_without_runs(self):
        before = dict(self.board.tiles)
        for _ in range(TRIES):
            self.board.tiles.update(before)
            self._deal_cleanly()
            if not find_runs(self.rules, self.board.shown_colors()):
                return

    def add_boosters(self):
        tiles = self.board.tiles
        for booster in self.rules["start_with"]:
            plain = [cell for cell in self.board.free_tiles() if kind(tiles[cell]) == "plain"]
            if cell := draw_cell(plain, self.chance.boost):
                sign = sign_of(booster, self.chance.boost)
                tiles[cell] = special_tile(tiles[cell], sign, self.rules["special_colors"])

    def shuffle(self):
        cells = sorted(self._loose(), key=lambda cell: cell[::-1])  # by column, top down
        for i in range(len(cells) - 1, 0, -1):
            self.board.swap(cells[i], cells[self.chance.below(i + 1)])

    def redeal(self):
        self.board.tiles.update(dict.fromkeys(self._loose(), "."))
        self._deal_cleanly()

    def loose_tile_in_run(self):
        shown = self.board.shown_colors()
        return any(runs_through(self.rules, shown, cell) for cell in self._loose())

    def _loose(self):
        cells = [cell for cell in self.board.tiles if self.board.can("swaps", cell)]
        if self.rules["dead_board"] == "redeal_plain":
            return [cell for cell in cells if kind(self.board.tiles[cell]) == "plain"]
        return cells

    def _deal_cleanly(self):
        rules = self.rules | {"walls_stop_runs": False}  # it avoids three alike across a wall too
        shown = self.board.shown_colors()
        for cell in self.board.uncolored():
            safe = self.colors
            if not self.board.hidden(cell):
                safe = [x for x in safe if not runs_through(rules, {**shown, cell: x}, cell)]
            self.board.set_color(cell, self.chance.tile(list(safe or self.colors)))
            shown[cell] = self.board.shown_color(cell)

"""Spawn rules: which token each new piece is."""

from collections import Counter

from tests.reference.elements.declarations import read_cell, read_token
from tests.reference.elements.tiles import kind


class Spawning:
    def __init__(self, rules, board, chance):
        self.rules = rules["spawn"]
        self.board = board
        self.chance = chance
        self.allowance = Counter()
        self.made = Counter()
        self.made_this_settling = Counter()

    def begin_move(self, number):
        for name, rule in self.rules.items():
            if number % rule["every"] == 0:
                self.allowance[name] = rule["count"]

    def begin_settling(self):
        self.made_this_settling.clear()

    def new_piece(self, cell):
        for name in sorted(self.rules):
            if not self._barred(name, cell) and self._claims(name):
                self.made[name] += 1
                self.made_this_settling[name] += 1
                return self.rules[name]["piece"]
        return "."

    def _barred(self, name, cell):
        rule = self.rules[name]
        if rule["from"] not in (None, "all") and cell not in map(read_cell, rule["from"]):
            return True
        if rule["most"] is not None and self._on_board(rule["piece"]) >= rule["most"]:
            return True
        if rule["total"] is not None and self.made[name] >= rule["total"]:
            return True
        # Otherwise pieces could enter and exit for ever.
        enough = self.made_this_settling[name] >= max(rule["least"], rule["count"])
        return enough and self._exits(rule["piece"])

    def _claims(self, name):
        rule = self.rules[name]
        if self._on_board(rule["piece"]) < rule["least"]:
            return True
        if self.allowance[name] == 0 or rule["chance"] == 0:
            return False
        if rule["chance"] == 1 or self.chance.uniform() < rule["chance"]:
            self.allowance[name] -= 1
            return True
        return False

    def _on_board(self, token):
        tile, element = read_token(token, self.board.elements)
        if element:
            return len(self.board.layers_of(element[0]))
        return sum(kind(other) == kind(tile) for other in self.board.tiles.values())

    def _exits(self, token):
        _, element = read_token(token, self.board.elements)
        return bool(element) and self.board.elements[element[0]]["exits"]

"""Spawn rules: which token each new piece is."""

from collections import Counter

from tests.reference.elements.declarations import read_cell, read_token
from tests.reference.elements.tiles import kind
from tests.reference.match3 import fill_order


class Spawning:
    def __init__(self, rules, board, chance):
        self.rules = rules["spawn"]
        self.board = board
        self.chance = chance
        self.allowance = Counter()
        self.made = Counter()
        self.made_this_settling = Counter()
        self.bags = {name: [] for name in self.rules}
        self.moves = 0

    def deal(self, exits):
        """Let each rule claim cells of the opening."""
        free = set(self.board.left_to_chance)
        for name, rule in sorted(self.rules.items()):
            cells = free - exits - set(self.board.slots["cover"]) if self._exits(name) else free
            for cell in sorted(cells) if rule["deal_order"] == "rows" else fill_order(cells):
                if not rule["deal_chance"] or self._at_its_limit(name):
                    break
                if self.chance.uniform() < rule["deal_chance"]:
                    free.remove(cell)
                    del self.board.tiles[cell]
                    self.board.put(cell, self._make(name))

    def begin_move(self, number):
        self.moves = number
        for name, rule in self.rules.items():
            if number % rule["every"] == 0:
                self.allowance[name] = rule["count"]

    def begin_settling(self):
        self.made_this_settling.clear()

    def new_piece(self, cell):
        for name in sorted(self.rules):
            if not self._barred(name, cell) and self._claims(name):
                self.made_this_settling[name] += 1
                return self._make(name)
        return "."

    def _tokens(self, name):
        piece = self.rules[name]["piece"]
        return [piece] if isinstance(piece, str) else list(piece)

    def _make(self, name):
        self.made[name] += 1
        tokens = self._tokens(name)
        if len(tokens) == 1:
            return tokens[0]
        bag = self.bags[name] = self.bags[name] or tokens
        return bag.pop(self.chance.below(len(bag)))

    def _at_its_limit(self, name):
        rule = self.rules[name]
        if rule["most"] is not None and self._on_board(name) >= rule["most"]:
            return True
        return rule["total"] is not None and self.made[name] >= rule["total"]

    def _barred(self, name, cell):
        rule = self.rules[name]
        if rule["from"] not in (None, "all") and cell not in map(read_cell, rule["from"]):
            return True
        if self._at_its_limit(name):
            return True
        # Otherwise pieces could enter and exit for ever.
        enough = self.made_this_settling[name] >= max(rule["least"], rule["count"])
        return enough and self._exits(name)

    def _claims(self, name):
        rule = self.rules[name]
        if self._on_board(name) < rule["least"]:
            return True
        if self.allowance[name] == 0 or rule["chance"] == 0:
            return False
        chance = rule["chance"]
        if due := rule["due"]:
            chance = chance * due / max(due - self.moves, 1)
        if chance >= 1 or self.chance.uniform() < chance:
            self.allowance[name] -= 1
            return True
        return False

    def _on_board(self, name):
        tile, element = read_token(self._tokens(name)[0], self.board.elements)
        if element:
            return len(self.board.layers_of(element[0]))
        return sum(kind(other) == kind(tile) for other in self.board.tiles.values())

    def _exits(self, name):
        elements = [read_token(token, self.board.elements)[1] for token in self._tokens(name)]
        return any(self.board.elements[element[0]]["exits"] for element in elements if element)

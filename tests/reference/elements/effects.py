"""What a trigger does. An element that acts is known by its cells, the top left first."""

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.declarations import dealt_colors, read_token
from tests.reference.elements.tiles import color, draw_cell, kind
from tests.reference.match3 import beside


class Effects:
    """Gathers what the game must account for: layers, breaks, the next blast and time."""

    def __init__(self, rules, board, chance):
        self.rules = rules
        self.board = board
        self.chance = chance
        self.blasts = Blasts(rules, board)
        self.hit, self.broken = [], []
        self.blast = set()
        self.milliseconds = 0

    def do(self, trigger, cells):
        if trigger["damage"]:
            self._damage(trigger["damage"])
        if trigger["place"]:
            self._place(trigger, cells)
        if trigger["blast"]:
            self.blast |= self._shape(trigger["blast"], cells[0]) - set(cells)
        if trigger["recolor"]:
            self._recolor(cells[0])
        self.milliseconds += round(trigger["add_seconds"] * 1000)

    def _damage(self, name):
        element = self.board.elements[name]
        if not element["fuse"]:
            places = [(element["slot"], cells[0]) for cells in self.board.each(name)]
            hit, broken = self.board.take_layers(places)
            self.hit += hit
            self.broken += broken

    def _place(self, trigger, cells):
        tokens = [trigger["place"]] if isinstance(trigger["place"], str) else trigger["place"]
        if trigger["where"] == "here":
            token = self._draw_token(tokens)
            taken = self._slot_of(token) == "piece" and self.board.has_piece(cells[0])
            if not taken and self._fits(token, cells[0]):
                self.board.put(cells[0], token)
            return
        reach = self._beside(cells) if trigger["where"] == "beside" else set(self.board.cells)
        for _ in range(trigger["count"]):
            token = self._draw_token(tokens)
            able = {cell for cell in reach & self.board.free_tiles() if self._fits(token, cell)}
            plain = {cell for cell in able if kind(self.board.tiles[cell]) == "plain"}
            if cell := draw_cell(plain or able, self.chance.below):
                reach.remove(cell)
                if self._slot_of(token) == "piece":
                    del self.board.tiles[cell]
                self.board.put(cell, token)

    def _draw_token(self, tokens):
        return tokens[self.chance.below(len(tokens))] if len(tokens) > 1 else tokens[0]

    def _slot_of(self, token):
        tile, element = read_token(token, self.board.elements)
        return "piece" if tile else self.board.elements[element[0]]["slot"]

    def _fits(self, token, cell):
        slot, tile = self._slot_of(token), self.board.tiles.get(cell)
        if slot == "rider" and not (tile and (color(tile) or tile[0] == ".")):
            return False
        return cell not in self.board.slots[slot]

    def _beside(self, cells):
        return {b for a in cells for b in beside(a) if not self.board.parted(a, b)}

    def _shape(self, shape, cell):
        if shape == "board":
            return self.board.cells
        if shape == "bomb":
            return self.blasts.bomb(cell)
        return self.blasts.line(cell, "-" if shape == "row" else "|")

    def _recolor(self, cell):
        if letter := color(self.board.tiles.get(cell)):
            colors = dealt_colors(self.rules)
            self.board.set_color(cell, min((x for x in colors if x > letter), default=colors[0]))

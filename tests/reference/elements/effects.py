"""What a trigger does. An element that acts is known by its cells, the top left first."""

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.declarations import dealt_colors, read_area
from tests.reference.elements.layers import take_layers
from tests.reference.elements.placing import Placing
from tests.reference.elements.runs import runs_through
from tests.reference.elements.tiles import color


class Effects:
    """Gathers what the game must account for: layers, breaks, the next blast, time and moves."""

    def __init__(self, rules, board, chance, goals):
        self.rules = rules
        self.board = board
        self.chance = chance
        self.placing = Placing(board, chance, goals)
        self.hit, self.broken = [], []
        self.blast = set()
        self.targets = 0
        self.milliseconds = 0
        self.moves = 0
        self.became = set()

    def do(self, trigger, cells, held=None):
        """`held` is the element itself, where it may become another or move."""
        for table in trigger:
            if table["damage"]:
                self._damage(table["damage"])
            if table["place"]:
                self.placing.place(table, cells)
            if table["blast"]:
                self._blast(table["blast"], cells)
            if table["recolor"]:
                self._recolor(table["recolor"], cells[0])
            self.milliseconds += round(table["add_seconds"] * 1000)
            self.moves += table["add_moves"]
            if not held or self.board.held(held.name, cells) is not held:
                continue  # it is gone
            if name := table["become"]:
                held.name, held.layers = name, self.board.elements[name]["layers"]
                self.became.add(held)
            if table["move"]:
                slot = self.board.elements[held.name]["slot"]
                cells = (self.placing.move(table, slot, cells[0]),)

    def _damage(self, name):
        element = self.board.elements[name]
        if not element["fuse"]:
            losses = [(element["slot"], cells[0], None) for cells in self.board.each(name)]
            hit, broken = take_layers(self.board, losses)
            self.hit += hit
            self.broken += broken

    def _blast(self, shape, cells):
        if isinstance(shape, dict):
            area, origin = read_area(shape), cells
        elif shape == "board":
            area, origin = read_area({"board": True}), cells
        else:
            area, origin = self.rules["blasts"]["bomb" if shape == "bomb" else "line"], cells[:1]
        reached = Blasts(self.board).area(area, origin, cells[:1], turned=shape == "column")
        self.blast |= reached - set(cells)
        self.targets += area["targets"]

    def _recolor(self, how, cell):
        letter = color(self.board.tiles.get(cell))
        if not letter:
            return
        colors = dealt_colors(self.rules)
        if how != "random":
            self.board.set_color(cell, min((x for x in colors if x > letter), default=colors[0]))
        elif allowed := [x for x in colors if x != letter and not self._makes_run(cell, x)]:
            self.board.set_color(cell, allowed[self.chance.below(len(allowed))])

    def _makes_run(self, cell, letter):
        shown = self.board.shown_colors() | {cell: letter}
        return not self.board.hidden(cell) and bool(runs_through(self.rules, shown, cell))

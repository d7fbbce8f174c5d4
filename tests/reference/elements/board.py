"""What stands in each cell, and what its properties allow.

A tile is its board text, with "." for a color that is yet to be drawn. Each slot maps a cell to
(element's name, layers), so a cell's piece is either in `tiles` or in the "piece" slot.
"""

from tests.reference.elements.declarations import SLOTS, read_cells, read_token
from tests.reference.match3 import color, fill_order, parse


class Board:
    def __init__(self, rules):
        self.rows, self.columns = rules["rows"], rules["columns"]
        self.elements = rules["elements"]
        self.walls = {frozenset(read_cells(wall)) for wall in rules["walls"]}
        self.area = {(r, c) for r in range(self.rows) for c in range(self.columns)}
        tokens = dict.fromkeys(self.area, ".") | parse(rules["board"])
        self.holes = {cell for cell in self.area if tokens[cell] == "#"}
        self.gaps = {cell for cell in self.area if tokens[cell] == "~"}
        self.cells = self.area - self.holes - self.gaps
        self.tiles = {}
        self.slots = {slot: {} for slot in SLOTS}

        for cell in self.cells:
            if tokens[cell] != "_":
                self.put(cell, tokens[cell])
        for grid in ("cover", "floor"):
            for cell, token in parse(rules[grid]).items():
                if token != ".":
                    self.put(cell, token)
        for cell, digit in parse(rules["jelly"]).items():
            if digit not in "0.":
                self.put(cell, f"jelly{digit}")

    def grids(self):
        return {
            "board": self._rows(self._board_token),
            "cover": self._rows(lambda cell: self._token("cover", cell) or "."),
            "floor": self._rows(lambda cell: self._token("floor", cell) or "."),
        }

    def element(self, slot, cell):
        """The properties of the element in this slot, or None."""
        held = self.slots[slot].get(cell)
        return self.elements[held[0]] if held else None

    def layers_of(self, name):
        """The layers of each such element on the board."""
        held = self.slots[self.elements[name]["slot"]].values()
        return [layers for other, layers in held if other == name]

    def has_piece(self, cell):
        return cell in self.tiles or cell in self.slots["piece"]

    def parted(self, a, b):
        return frozenset((a, b)) in self.walls

    def can(self, action, cell):
        """Whether there is a piece here that "falls", or "swaps"."""
        involved = self._elements(cell, ["cover", "rider", "piece"])
        return self.has_piece(cell) and all(element[action] for element in involved)

    def can_receive(self, cell):
        """Whether a piece may fall, slide or spawn into this cell."""
        cover = self.element("cover", cell)
        return not self.has_piece(cell) and (cover is None or cover["falls"])

    def shielded(self, cell, slot="piece"):
        above = list(SLOTS)[: list(SLOTS).index(slot)]
        return any(element["shields"] for element in self._elements(cell, above))

    def hidden(self, cell):
        return any(element["hides"] for element in self._elements(cell, ["cover", "rider"]))

    def shown_color(self, cell):
        """The color that runs and rainbows see here, or None."""
        letter = color(self.tiles.get(cell))
        return None if letter == "." or self.hidden(cell) else letter

    def shown_colors(self):
        return {cell: self.shown_color(cell) for cell in self.cells}

    def uncolored(self):
        return fill_order(cell for cell, tile in self.tiles.items() if tile[0] == ".")

    def set_color(self, cell, letter):
        self.tiles[cell] = letter + self.tiles[cell][1:]

    def put(self, cell, token):
        tile, element = read_token(token, self.elements)
        if tile:
            self.tiles[cell] = tile
        if element:
            self.slots[self.elements[element[0]]["slot"]][cell] = element

    def take_layer(self, slot, cell):
        """Returns whether that was the last one."""
        name, layers = self.slots[slot].pop(cell)
        if layers > 1:
            self.slots[slot][cell] = (name, layers - 1)
        return layers == 1

    def move(self, targets):
        """Move pieces and their riders, all at once. `targets` maps a cell to where it goes."""
        for held in (self.tiles, self.slots["rider"], self.slots["piece"]):
            lifted = {targets[cell]: held.pop(cell) for cell in targets if cell in held}
            held.update(lifted)

    def swap(self, a, b):
        self.move({a: b, b: a})

    def _elements(self, cell, slots):
        return [self.element(slot, cell) for slot in slots if cell in self.slots[slot]]

    def _rows(self, token):
        return [" ".join(token((r, c)) for c in range(self.columns)) for r in range(self.rows)]

    def _token(self, slot, cell):
        if cell not in self.slots[slot]:
            return None
        name, layers = self.slots[slot][cell]
        return f"{'X' if name == 'crate' else name}{layers}"

    def _board_token(self, cell):
        if cell not in self.cells:
            return "#" if cell in self.holes else "~"
        if rider := self._token("rider", cell):
            return f"{self.tiles[cell]}+{rider}"
        return self.tiles.get(cell) or self._token("piece", cell) or "_"

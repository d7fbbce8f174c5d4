"""What stands in each cell, and what its properties allow.

Each slot maps a cell to a `Held`, so a cell's piece is either in `tiles` or in the "piece" slot.
What happens to an element is reported as (its name, its cells), with the top left cell first.
"""

from dataclasses import dataclass

from tests.reference.elements.declarations import SLOTS, read_token
from tests.reference.elements.tiles import color, kind, special_tile
from tests.reference.match3 import fill_order, parse


@dataclass(eq=False)
class Held:
    """One element on the board. A large one is the same object in each of its cells."""

    name: str
    layers: int | str  # with `needs`, the colors that are left
    block: tuple = ()  # the cells of a large one, which never moves

    def count(self):
        return len(self.layers) if isinstance(self.layers, str) else self.layers


class Board:
    def __init__(self, rules):
        self.rows, self.columns = rules["rows"], rules["columns"]
        self.elements = rules["elements"]
        self.special_colors = rules["special_colors"]
        self.walls = rules["walls"]
        self.area = {(r, c) for r in range(self.rows) for c in range(self.columns)}
        tokens = dict.fromkeys(self.area, ".") | parse(rules["board"])
        self.holes = {cell for cell in self.area if tokens[cell] == "#"}
        self.gaps = {cell for cell in self.area if tokens[cell] == "~"}
        self.cells = self.area - self.holes - self.gaps
        self.left_to_chance = {cell for cell in self.area if tokens[cell] == "."}
        self.tiles = {}
        self.slots = {slot: {} for slot in SLOTS}
        self.lit = {}  # its keys are the pieces that were placed with `fire`; they travel with them

        for cell in self.cells:
            if tokens[cell] != "_":
                self.put(cell, tokens[cell])
        for grid in ("cover", "floor", "buried"):
            for cell, token in parse(rules[grid]).items():
                if token != ".":
                    self.put(cell, token)
        for cell, digit in parse(rules["jelly"]).items():
            if digit not in "0.":
                self.put(cell, f"jelly{digit}")
        for slot in ("piece", "buried"):
            for cell in sorted(self.slots[slot]):
                self.join(slot, cell)

    def element(self, slot, cell):
        """The properties of the element in this slot, or None."""
        held = self.slots[slot].get(cell)
        return self.elements[held.name] if held else None

    def each(self, name):
        """The cells of each such element on the board, in fill order."""
        slot = self.elements[name]["slot"]
        cells = fill_order(cell for cell, held in self.slots[slot].items() if held.name == name)
        return [self.extent(slot, x) for x in cells if self.extent(slot, x)[0] == x]

    def extent(self, slot, cell):
        """All the cells of the element that is here."""
        return self.slots[slot][cell].block or (cell,)

    def held(self, name, cells):
        """What is now in the slot of such an element, at its top left, or None."""
        return self.slots[self.elements[name]["slot"]].get(cells[0])

    def layers_of(self, name):
        """The layers of each such element on the board."""
        held = self.slots[self.elements[name]["slot"]]
        return [held[cells[0]].count() for cells in self.each(name)]

    def painted(self, cell):
        floor = self.element("floor", cell)
        return bool(floor) and floor["paints"]

    def paint(self):
        """The name of the floor that paints. Several may be declared, but only one is in use."""
        return next(self.slots["floor"][cell].name for cell in self.cells if self.painted(cell))

    def bare(self, cell):
        return cell not in self.slots["floor"] or self.painted(cell)

    def free_tiles(self):
        """The cells of the tiles with no cover and no rider."""
        return set(self.tiles) - set(self.slots["cover"]) - set(self.slots["rider"])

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
        cover = self.element("cover", cell)
        spared = slot == "floor" and bool(cover) and cover["spares_floor"]
        return spared or self.under_shield(cell, slot)

    def under_shield(self, cell, slot):
        above = list(SLOTS)[: list(SLOTS).index(slot)]
        return any(element["shields"] for element in self._elements(cell, above))

    def hidden(self, cell):
        return any(element["hides"] for element in self._elements(cell, ["cover", "rider"]))

    def shown_color(self, cell):
        """The color that runs and rainbows see here, or None."""
        return None if self.hidden(cell) else color(self.tiles.get(cell))

    def shown_colors(self):
        return {cell: self.shown_color(cell) for cell in self.cells}

    def uncolored(self):
        return fill_order(cell for cell, tile in self.tiles.items() if tile[0] == ".")

    def set_color(self, cell, letter):
        self.tiles[cell] = letter + self.tiles[cell][1:]

    def put(self, cell, token):
        tile, element = read_token(token, self.elements)
        if tile and kind(tile) != "plain":
            tile = special_tile(color(tile) or ".", tile[-1], self.special_colors)
        if tile:
            self.tiles[cell] = tile
        if element:
            self.slots[self.elements[element[0]]["slot"]][cell] = Held(*element)

    def join(self, slot, corner):
        """If a large element has its top left here, give it all its cells."""
        held = self.slots[slot][corner]
        cells = rectangle(corner, self.elements[held.name]["size"])
        if len(cells) > 1 and not held.block:
            held.block = cells
            self.slots[slot].update(dict.fromkeys(cells, held))

    def remove(self, slot, cell):
        name, cells = self.slots[slot][cell].name, self.extent(slot, cell)
        for other in cells:
            del self.slots[slot][other]
        if slot == "piece":
            self.lit.pop(cell, None)
        return name, cells

    def fuses(self):
        riders = self.slots["rider"]
        return {cell: held for cell, held in riders.items() if self.elements[held.name]["fuse"]}

    def move(self, targets, slots=("rider", "piece")):
        """Move pieces and their riders, all at once. `targets` maps a cell to where it goes."""
        for held in (self.tiles, self.lit, *(self.slots[slot] for slot in slots)):
            lifted = {targets[cell]: held.pop(cell) for cell in targets if cell in held}
            held.update(lifted)

    def turn_belt(self, cells, floors):
        targets = dict(zip(cells, cells[1:] + cells[:1], strict=True))
        self.move(targets, ["cover", "rider", "piece"] + (["floor"] if floors else []))

    def swap(self, a, b):
        self.move({a: b, b: a})

    def _elements(self, cell, slots):
        return [self.element(slot, cell) for slot in slots if cell in self.slots[slot]]


def rectangle(corner, size):
    (r, c), (height, width) = corner, size
    return tuple((r + i, c + j) for i in range(height) for j in range(width))

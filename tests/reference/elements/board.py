"""What stands in each cell, and what its properties allow.

Each slot maps a cell to (element's name, layers), so a cell's piece is either in `tiles` or in the
"piece" slot. A piece with a size is in each of its cells. What happens to an element is reported as
(its name, its cells), with the top left cell first.
"""

from tests.reference.elements.declarations import SLOTS, read_cells, read_token
from tests.reference.elements.tiles import color, kind, special_tile
from tests.reference.match3 import fill_order, parse


class Board:
    def __init__(self, rules):
        self.rows, self.columns = rules["rows"], rules["columns"]
        self.elements = rules["elements"]
        self.special_colors = rules["special_colors"]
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
        self.blocks = self._find_blocks()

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

    def each(self, name):
        """The cells of each such element on the board, in fill order."""
        slot = self.elements[name]["slot"]
        cells = fill_order(cell for cell, held in self.slots[slot].items() if held[0] == name)
        return [self._extent(slot, x) for x in cells if self._extent(slot, x)[0] == x]

    def layers_of(self, name):
        """The layers of each such element on the board."""
        held = self.slots[self.elements[name]["slot"]]
        return [held[cells[0]][1] for cells in self.each(name)]

    def painted(self, cell):
        floor = self.element("floor", cell)
        return bool(floor) and floor["paints"]

    def paint(self):
        """The name of the floor that paints. Several may be declared, but only one is in use."""
        return next(self.slots["floor"][cell][0] for cell in self.cells if self.painted(cell))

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
            self.slots[self.elements[element[0]]["slot"]][cell] = element

    def remove(self, slot, cell):
        name, cells = self.slots[slot][cell][0], self._extent(slot, cell)
        for other in cells:
            del self.slots[slot][other]
            if slot == "piece":
                self.blocks.pop(other, None)
        return name, cells

    def take_layers(self, places):
        """Take one at each (slot, cell). Returns a report for each layer, and for each break."""
        hit, broken = [], []
        for slot, cell in places:
            if cell not in self.slots[slot]:
                continue  # it shared its last layer with another cell
            (name, layers), cells = self.slots[slot][cell], self._extent(slot, cell)
            hit.append((name, cells))
            if self.elements[name]["endless"]:
                broken.append((name, cells))
            elif layers == 1:
                broken.append(self.remove(slot, cell))
            else:
                self.slots[slot].update(dict.fromkeys(cells, (name, layers - 1)))
        return hit, broken

    def drop_fuses(self):
        for cell, (name, moves) in self._fuses().items():
            self.slots["rider"][cell] = (name, moves - 1)

    def fuse_ran_out(self):
        return any(moves == 0 for _, moves in self._fuses().values())

    def move(self, targets, slots=("rider", "piece")):
        """Move pieces and their riders, all at once. `targets` maps a cell to where it goes."""
        for held in (self.tiles, *(self.slots[slot] for slot in slots)):
            lifted = {targets[cell]: held.pop(cell) for cell in targets if cell in held}
            held.update(lifted)

    def turn_belt(self, cells):
        targets = dict(zip(cells, cells[1:] + cells[:1], strict=True))
        self.move(targets, ("cover", "rider", "piece"))

    def swap(self, a, b):
        self.move({a: b, b: a})

    def _find_blocks(self):
        """For each cell of a piece that has several, all of them. Such a piece never moves."""
        blocks = {}
        for r, c in sorted(self.slots["piece"]):
            height, width = self.element("piece", (r, c))["size"]
            if height * width > 1 and (r, c) not in blocks:
                cells = tuple((r + i, c + j) for i in range(height) for j in range(width))
                blocks.update(dict.fromkeys(cells, cells))
        return blocks

    def _extent(self, slot, cell):
        return self.blocks[cell] if slot == "piece" and cell in self.blocks else (cell,)

    def _fuses(self):
        riders = self.slots["rider"]
        return {cell: held for cell, held in riders.items() if self.elements[held[0]]["fuse"]}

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

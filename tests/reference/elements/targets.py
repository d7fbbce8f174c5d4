"""The five classes of cells that targets are drawn from, and the draw."""

from tests.reference.elements.tiles import color, draw_cell
from tests.reference.match3 import fill_order

FROM_THE_TOP = ["cover", "rider", "piece", "floor"]


def draw_target(rules, cells, chance):
    if rules["propeller_aim"] == "goals" or not cells:
        return draw_cell(cells, chance.below)
    while True:
        down, right = 2 * chance.uniform() - 1, 2 * chance.uniform() - 1
        if down**2 + right**2 <= 1:
            break
    r, c = (rules["rows"] - 1) / 2 + 2.5 * down, (rules["columns"] - 1) / 2 + 2.5 * right
    return min(fill_order(cells), key=lambda cell: (cell[0] - r) ** 2 + (cell[1] - c) ** 2)


class Targets:
    def __init__(self, board, goals, nexts, aim):
        self.aim = aim
        self.board = board
        self.goals = goals
        self.nexts = nexts

    def first_class(self, free, tiles, painted):
        """Among the `free` cells, a blast would remove `tiles`, and this one paints `painted`."""
        board = self.board
        needed = self._needed_places()
        colors = self.goals.colors_needed()
        layers = {
            (slot, cell) for slot in FROM_THE_TOP for cell in free if self._blast_hits(slot, cell)
        }
        with_layers = {cell for _, cell in layers}
        for_goals = {cell for slot, cell in layers if self._serves(slot, cell, needed)}
        to_paint = painted if "paint" in self.goals.goals else set()
        in_the_way = {
            self.nexts.get(cell)
            for slot, cell in needed
            if slot == "piece" and board.element(slot, cell)["exits"]
        }
        if self.aim == "blockers":
            return (
                to_paint
                or {cell for slot, cell in layers if slot == "cover"}
                | set(filter(self._is_alone, tiles))
                or in_the_way & (with_layers | tiles)
                or {cell for slot, cell in layers if slot == "piece"}
                or tiles
            )
        return (
            for_goals | to_paint
            or in_the_way & (with_layers | tiles)
            or with_layers
            or {x for x in tiles if color(board.tiles[x]) in colors or ("rider", x) in needed}
            or tiles
        )

    def _is_alone(self, cell):
        steps = ((0, 1), (1, 0), (0, -1), (-1, 0))
        return not any(
            (cell[0] + down, cell[1] + right) in self.board.cells for down, right in steps
        )

    def _blast_hits(self, slot, cell):
        element = self.board.element(slot, cell)
        if not element or self.board.shielded(cell, slot):
            return False
        removes = cell in self.board.tiles and not self.board.shielded(cell)
        return "blast" in element["hit_by"] or ("removal" in element["hit_by"] and removes)

    def _serves(self, slot, cell, needed):
        """Whether the element here is needed, or shields one that is."""
        beneath = FROM_THE_TOP[FROM_THE_TOP.index(slot) + 1 :]
        element = self.board.element(slot, cell)
        shielded = beneath if element["shields"] else ["floor"] if element["spares_floor"] else []
        return any((other, cell) in needed for other in [slot, *shielded])

    def _needed_places(self):
        """The (slot, cell) of each needed element, and of the floors that may hide one."""
        board = self.board
        places, dig = set(), set()
        for name in self.goals.elements_needed():
            slot = board.elements[name]["slot"]
            for cells in board.each(name):
                if slot != "buried":
                    places.update((slot, cell) for cell in cells)
                else:
                    seen = any(map(board.bare, cells))
                    dig.update(cells if seen else board.cells)
        return places | {("floor", cell) for cell in dig if not board.bare(cell)}

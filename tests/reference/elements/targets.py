"""The five classes of cells that targets are drawn from."""

from tests.reference.elements.tiles import color

FROM_THE_TOP = ["cover", "rider", "piece", "floor"]


class Targets:
    def __init__(self, board, goals, nexts):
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
        if "paint" in self.goals.goals:
            for_goals |= painted
        in_the_way = {
            self.nexts.get(cell)
            for slot, cell in needed
            if slot == "piece" and board.element(slot, cell)["exits"]
        }
        return (
            for_goals
            or in_the_way & (with_layers | tiles)
            or with_layers
            or {x for x in tiles if color(board.tiles[x]) in colors or ("rider", x) in needed}
            or tiles
        )

    def _blast_hits(self, slot, cell):
        element = self.board.element(slot, cell)
        return element and "blast" in element["hit_by"] and not self.board.shielded(cell, slot)

    def _serves(self, slot, cell, needed):
        """Whether the element here is needed, or shields one that is."""
        beneath = FROM_THE_TOP[FROM_THE_TOP.index(slot) + 1 :]
        shielded = beneath if self.board.element(slot, cell)["shields"] else []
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

"""One round. It is judged in full before anything is removed, so scan order cannot matter."""

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.declarations import SLOTS
from tests.reference.match3 import RAINBOW, beside, find_groups, find_runs, kind


class Round:
    def __init__(self, rules, board, chance, swap, opening):
        self.rules = rules
        self.board = board
        self.opening = opening
        self.blasts = Blasts(rules, board, chance)
        self.matched = {}  # the color of the run through each cell
        self.made = {}
        self.blasted, self.fired = set(), set()

        self.pair = self.blasts.pair_kinds(*swap) if swap else None
        if self.pair:
            self.blasted, self.fired = self.blasts.pair(*swap)
        else:
            self._match(swap)
        self._fire()
        self.removed = {cell: board.tiles[cell] for cell in self._tiles_hit()}
        self.cleared = set(self.removed) - set(self.made)
        self.damaged = [] if opening else self._elements_hit()

    def does_anything(self):
        return bool(self.removed or self.damaged or self.blasted)

    def apply(self):
        """Returns the (cell, name) of each element that lost a layer, and of each that broke."""
        board = self.board
        hit, broken = [], []
        for slot, cell in self.damaged:
            name = board.element(slot, cell)["name"]
            hit.append((cell, name))
            if board.take_layer(slot, cell):
                broken.append((cell, name))
        for cell in self.removed:
            del board.tiles[cell]
            if cell in board.slots["rider"]:
                name, _ = board.slots["rider"].pop(cell)
                broken.append((cell, name))
        board.tiles.update(self.made)
        return hit, broken

    def _shielded(self, cell):
        # The opening may break no rider, so it must spare the tile too.
        return self.board.shielded(cell) or (self.opening and cell in self.board.slots["rider"])

    def _match(self, swap):
        shown = self.board.shown_colors()
        runs = find_runs(shown)
        self.matched = {cell: shown[cell] for run in runs for cell in run}
        for group in find_groups(runs):
            tile, cell = self._special_for(group), self._place_for(group, swap)
            # Nothing breaks in the opening, so a shielded run there would make specials for ever.
            barred = self.opening and any(map(self._shielded, set().union(*group)))
            if tile and cell and not barred:
                self.made[cell] = tile

    def _special_for(self, group):
        enabled = self.rules["specials"]
        letter = self.matched[min(group[0])]
        fours = [run for run in group if len(run) >= 4]
        if "rainbow" in enabled and any(len(run) >= 5 for run in group):
            return RAINBOW
        if "bomb" in enabled and len(group) > 1:
            return letter + "*"
        if "line" in enabled and fours:
            horizontal = any(min(run)[0] == max(run)[0] for run in fours)
            along = self.rules["line_direction"] == "along"
            return letter + ("-" if horizontal == along else "|")
        return None

    def _place_for(self, group, swap):
        cells = [cell for cell in set().union(*group) if not self._shielded(cell)]
        swapped = [cell for cell in swap if cell in cells]
        crossings = [cell for cell in cells if sum(cell in run for run in group) > 1]
        return min(swapped or crossings or cells, key=lambda x: (-x[0], x[1]), default=None)

    def _fire(self):
        tiles = self.board.tiles
        while waiting := [x for x in self._tiles_hit() - self.fired if kind(tiles[x]) != "plain"]:
            cell = min(waiting)
            self.fired.add(cell)
            self.blasted |= self.blasts.single(cell)

    def _tiles_hit(self):
        reached = set(self.matched) | self.blasted
        return {cell for cell in reached if cell in self.board.tiles and not self._shielded(cell)}

    def _elements_hit(self):
        return [
            (slot, cell)
            for slot in SLOTS
            for cell in self.board.slots[slot]
            if not self.board.shielded(cell, slot) and self._has_cause(slot, cell)
        ]

    def _has_cause(self, slot, cell):
        element = self.board.element(slot, cell)

        def run_through(other):
            return other in self.matched and element["color"] in ("any", self.matched[other])

        applies = {
            "match": run_through(cell),
            "neighbor": any(run_through(other) for other in beside(cell)),
            "blast": cell in self.blasted,
        }
        return any(applies[cause] for cause in element["hit_by"])

"""Which elements a round hits, and how often."""

from tests.reference.elements.declarations import SLOTS
from tests.reference.elements.runs import neighbors
from tests.reference.elements.tiles import color


class Causes:
    def __init__(self, judged):
        self.rules = judged.rules
        self.board = judged.board
        self.matched = judged.matched
        self.pushing = judged.pushing
        self.removed = judged.removed
        self.hit_beside_run = set()  # the names of such elements
        self.blasted = judged.firing.blasted
        self.swapped = judged.swapped
        removed = {cell: color(tile) for cell, tile in judged.removed.items()}
        self.splashed = {x: removed[x] for x in removed if x in self.blasted}
        self.rainbow_splashed = {x: removed[x] for x in removed if x in judged.firing.by_color}
        self.collected = {x: removed[x] for x in judged.counted}

    def layers_lost(self):
        """One (slot, cell, color) for each. Those that name a color of `needs` come first."""
        by_color, others = [], []
        for slot in SLOTS:
            for cell in self.board.slots[slot]:
                if self.board.shielded(cell, slot):
                    continue
                element = self.board.element(slot, cell)
                causes, letters = self._causes(element, cell), set()
                if slot == "floor" and "blast" in element["hit_by"] and self._is_pressed(cell):
                    causes.add("blast")
                if element["needs"] and "neighbor" in causes:
                    causes.remove("neighbor")
                    letters = {self.pushing.get(x) for x in neighbors(self.rules, cell)}
                    letters &= set(self.board.slots[slot][cell].layers)
                    by_color += [(slot, cell, letter) for letter in sorted(letters)]
                if (causes or letters) and neighbors(self.rules, cell) & set(self.pushing):
                    self.hit_beside_run.add(element["name"])
                if causes:
                    others.append((slot, cell, None))
                if "collect" in element["hit_by"] and self.board.extent(slot, cell)[0] == cell:
                    others += [(slot, cell, None)] * len(_counted(element, self.collected))
        return by_color + others

    def _is_pressed(self, cell):
        piece = self.board.element("piece", cell)
        if not piece or not piece["hits_floor"] or self.board.shielded(cell, "piece"):
            return False
        causes = self._causes(piece, cell)
        letters = {self.pushing.get(x) for x in neighbors(self.rules, cell)}
        if piece["needs"] and not letters & set(self.board.slots["piece"][cell].layers):
            causes.discard("neighbor")
        return bool(causes)

    def _causes(self, element, cell):
        """Those that apply here, but for `collect`."""
        beside = neighbors(self.rules, cell)
        matched = cell in _counted(element, self.matched)
        applies = {
            "match": matched,
            "neighbor": beside & _counted(element, self.pushing),
            "removal": cell in self.removed and (matched or cell in self.blasted),
            "blast": cell in self.blasted,
            "splash": beside & _counted(element, self.splashed),
            "rainbow_splash": beside & _counted(element, self.rainbow_splashed),
            "swap": cell in self.swapped,
        }
        return {cause for cause in element["hit_by"] if applies.get(cause)}


def _counted(element, colors):
    """The cells whose color counts for this element. `colors` maps each cell to its color."""
    return {cell for cell, letter in colors.items() if element["color"] in ("any", letter)}

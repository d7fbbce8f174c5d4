"""Which elements a round hits, and how often."""

from tests.reference.elements.declarations import SLOTS
from tests.reference.elements.tiles import color
from tests.reference.match3 import beside


class Causes:
    def __init__(self, judged):
        self.board = judged.board
        self.matched = judged.matched
        self.blasted = judged.firing.blasted
        self.swapped = judged.swapped
        removed = {cell: color(tile) for cell, tile in judged.removed.items()}
        self.splashed = {x: removed[x] for x in removed if x in self.blasted}
        self.rainbow_splashed = {x: removed[x] for x in removed if x in judged.firing.by_color}
        self.collected = {x: removed[x] for x in judged.cleared}

    def layers_lost(self):
        """One (slot, cell, color) for each. Those that name a color of `needs` come first."""
        by_color, others = [], []
        for slot in SLOTS:
            for cell in self.board.slots[slot]:
                if self.board.shielded(cell, slot):
                    continue
                element = self.board.element(slot, cell)
                causes = self._causes(element, cell)
                if element["needs"] and "neighbor" in causes:
                    causes.remove("neighbor")
                    letters = {self.matched[x] for x in beside(cell) if x in self.matched}
                    by_color += [(slot, cell, letter) for letter in sorted(letters)]
                if causes:
                    others.append((slot, cell, None))
                if "collect" in element["hit_by"] and self.board.extent(slot, cell)[0] == cell:
                    others += [(slot, cell, None)] * len(_counted(element, self.collected))
        return by_color + others

    def _causes(self, element, cell):
        """Those that apply here, but for `collect`."""
        applies = {
            "match": cell in _counted(element, self.matched),
            "neighbor": beside(cell) & _counted(element, self.matched),
            "blast": cell in self.blasted,
            "splash": beside(cell) & _counted(element, self.splashed),
            "rainbow_splash": beside(cell) & _counted(element, self.rainbow_splashed),
            "swap": cell in self.swapped,
        }
        return {cause for cause in element["hit_by"] if applies.get(cause)}


def _counted(element, colors):
    """The cells whose color counts for this element. `colors` maps each cell to its color."""
    return {cell for cell, letter in colors.items() if element["color"] in ("any", letter)}

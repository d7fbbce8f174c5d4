"""The specials of one round: pairs, then waves, with a batch of targets whenever those run out.

Nothing leaves the board here, so every blast sees it as the round began.
"""

from dataclasses import dataclass, field

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.declarations import read_area
from tests.reference.elements.targets import draw_target
from tests.reference.elements.tiles import kind, sign_of, special_tile
from tests.reference.match3 import fill_order

THREE_LINES = read_area({"rows": [-1, 0, 1]})


@dataclass
class Carried:
    """What joins the next round's blast."""

    cells: set = field(default_factory=set)
    targets: int = 0


class Firing:
    def __init__(self, rules, board, chance, carried, shielded):
        self.rules = rules
        self.entries = rules["blasts"]
        self.board = board
        self.chance = chance
        self.blasts = Blasts(board)
        rainbows = {x for x in board.tiles if kind(board.tiles[x]) == "rainbow" and not shielded(x)}
        self.left_out = set(rainbows) if rules["blasted_rainbow"] == "stays" else set()
        # The specials that go without firing, if they are hit.
        self.duds = set() if rules["blasted_rainbow"] == "fires" else set(rainbows)
        self.reached = set(carried.cells)  # no target is drawn there, even if it is left out
        self.blasted = self.reached - self.left_out
        self.made = {}  # what a rainbow converted, and left on the board
        self.by_color = set()  # what a rainbow hit for its color
        self.fired = set()
        self.painted = set()
        self.again = set()  # for the next round's blast
        # For each target: the sign of the special dropped there, and whether it paints.
        self.owed = [(None, False)] * carried.targets
        self.painters = {cell for cell in board.cells if board.painted(cell)}

    def set_off(self, cell):
        """A special with no color that the player swapped or tapped."""
        self.left_out.discard(cell)
        self._hit({cell}, paints=False)
        if kind(self.board.tiles[cell]) == "rainbow":
            self.fired.add(cell)
            cells = self.blasts.of_color(self.blasts.commonest_color())
            self._hit_for_color(cells, cell in self.painters)

    def pair(self, first, second, kinds):
        tiles = self.board.tiles
        both = {first, second}
        a, b = (second, first) if kind(tiles[second]) == kinds[0] else (first, second)
        paints = bool(both & self.painters)
        if paints:
            self.painters |= both
        self.left_out -= both
        if kinds[0] == "rainbow" and kinds[1] in self.rules["rainbow_only_makes"]:
            self._only_make(a, b, paints)
            return
        converts = kinds[0] == "rainbow" and kinds[1] not in ("rainbow", "plain")
        if not self.rules["pairs_chain"] and not converts:
            self.duds |= set(tiles) - both
        self._hit(both, paints)
        spent = both  # the others go on to fire as usual
        turned = tiles[a][-1] == "|"
        entry = self.entries.get("_".join(kinds))
        if kinds == ("line", "line") and tiles[a][-1] == tiles[b][-1]:
            entry = self.entries.get("parallel_lines", entry)
        if entry:
            self._blast(entry, both if entry["from"] == "both" else [second], both, paints, turned)
            self._owe(entry["targets"], paints)
        elif kinds == ("rainbow", "rainbow"):
            self.left_out = set()
            self._hit(self.board.cells, paints)
        elif kinds[0] == "rainbow":
            self._hit_for_color(self._convert(b), paints)
            if kinds[1] == "plain" or self.rules["special_colors"]:
                spent = {a}
        elif kinds[0] == "propeller":
            entry = self.entries["propeller"]
            self._blast(entry, [second], both, paints)
            if kinds[1] == "propeller":
                self._owe(3 * entry["targets"], paints)
            else:
                self._owe(entry["targets"], paints, drop=tiles[b][-1])
                if self.rules["carried_special_fires"]:
                    spent = {a}
        elif kinds == ("line", "bomb"):
            self._blast(THREE_LINES, [a], both, paints, turned)
        else:
            spent = set()
        self.fired |= spent

    def finish(self, tiles_hit, targets):
        """`tiles_hit()` and `targets(paints)` are asked afresh, as each blast changes them."""
        tiles = self.board.tiles
        while True:
            waiting = tiles_hit() - self.fired - self.duds
            if wave := [cell for cell in waiting if kind(tiles[cell]) != "plain"]:
                for cell in fill_order(wave):
                    self.fired.add(cell)
                    self._fire(tiles[cell][-1], cell, cell in self.painters)
            elif self.owed:
                self._fly(targets)
            else:
                return

    def _fire(self, sign, cell, paints):
        if kind(sign) == "rainbow":
            self._hit_for_color(self.blasts.of_color(self.blasts.random_color(self.chance)), paints)
        else:
            entry = self.entries[kind(sign)]
            self._blast(entry, [cell], {cell}, paints, turned=sign == "|")
            self._owe(entry["targets"], paints)

    def _fly(self, targets):
        batch = sorted(self.owed, key=lambda owed: (owed[0] is None, not owed[1]))
        self.owed = []
        dropped = []
        for sign, paints in batch:
            if cell := draw_target(self.rules, targets(paints), self.chance):
                self._hit({cell}, paints)
                if sign:
                    dropped.append((sign, cell, paints))
        for special in dropped:
            self._fire(*special)

    def _only_make(self, rainbow, partner, paints):
        self._hit({rainbow}, paints)
        self.fired.add(rainbow)
        before = dict(self.board.tiles)
        for cell in self._convert(partner):
            if cell in self.board.slots["rider"] and not self.rules["special_colors"]:
                self.board.tiles[cell] = before[cell]  # a rider needs a tile with a color
            elif not self.board.shielded(cell):
                letter, sign = self.board.tiles[cell]
                self.made[cell] = special_tile(letter, sign, self.rules["special_colors"])

    def _convert(self, partner):
        """Returns the cells of the color that a rainbow takes with this partner."""
        tiles = self.board.tiles
        into = kind(tiles[partner])
        has_color = into == "plain" or self.rules["special_colors"]
        letter = self.board.shown_color(partner) if has_color else self.blasts.commonest_color()
        cells = self.blasts.of_color(letter)
        for cell in fill_order(cells):
            if into != "plain" and not self.board.shielded(cell):
                # It goes in this round, and is collected as the color that it was.
                tiles[cell] = letter + sign_of(into, self.chance.below)
        return cells

    def _owe(self, count, paints, drop=None):
        self.owed += [(drop, paints)] * count

    def _blast(self, entry, origin, own, paints, turned=False):
        cells = self.blasts.area(entry, origin, turned=turned) | own
        self._hit(cells, paints)
        if entry["twice"]:
            self.again |= cells - self.left_out

    def _hit_for_color(self, cells, paints):
        self._hit(cells, paints)
        self.by_color |= cells

    def _hit(self, cells, paints):
        self.reached |= cells
        cells = cells - self.left_out
        self.blasted |= cells
        if paints:
            self.painted |= cells

"""The specials of one round: pairs, then waves, with a propeller's target whenever those run out.

Nothing leaves the board here, so every blast sees it as the round began.
"""

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.tiles import draw_cell, kind, sign_of
from tests.reference.match3 import fill_order


class Firing:
    def __init__(self, rules, board, chance, carried):
        self.rules = rules
        self.board = board
        self.chance = chance
        self.blasts = Blasts(rules, board)
        self.blasted = set(carried)
        self.fired = set()
        self.painted = set()
        self.again = set()  # for the next round's blast
        self.owed = []  # for each target: the sign of the special dropped there, and if it paints
        self.painters = {cell for cell in board.cells if board.painted(cell)}

    def set_off(self, cell):
        """A special with no color that the player swapped or tapped."""
        self.blasted.add(cell)
        if kind(self.board.tiles[cell]) == "rainbow":
            self.fired.add(cell)
            self._hit(self.blasts.of_color(self.blasts.commonest_color()), cell in self.painters)

    def pair(self, first, second, kinds):
        tiles = self.board.tiles
        both = {first, second}
        a, b = (first, second) if kind(tiles[first]) == kinds[0] else (second, first)
        paints = bool(both & self.painters)
        if paints:
            self.painters |= both
        self._hit(both, paints)
        spent = both  # the others go on to fire as usual
        if kinds == ("rainbow", "rainbow"):
            self._hit(self.board.cells, paints)
        elif kinds[0] == "rainbow":
            self._hit(self._convert(b), paints)
            spent = {a}
        elif kinds == ("propeller", "propeller"):
            self._owe(3, None, paints)
        elif kinds[0] == "propeller":
            self._owe(1, tiles[b][-1], paints)
        elif self.rules["pairs"] == "classic" and kinds == ("line", "bomb"):
            self._hit(self.blasts.three_lines(a, tiles[a][-1]), paints)
        elif self.rules["pairs"] == "classic":
            spent = set()
        elif kinds == ("bomb", "bomb"):
            self._explode(self.blasts.bomb(second, wider=1), paints)
        else:
            lines = self.blasts.three_lines if kinds == ("line", "bomb") else self.blasts.line
            self._hit(lines(second, "-") | lines(second, "|"), paints)
        self.fired |= spent

    def finish(self, tiles_hit, targets):
        """`tiles_hit()` and `targets()` are asked afresh, as each blast changes them."""
        tiles = self.board.tiles
        while True:
            if wave := [x for x in tiles_hit() - self.fired if kind(tiles[x]) != "plain"]:
                for cell in fill_order(wave):
                    self.fired.add(cell)
                    self._fire(tiles[cell][-1], cell, cell in self.painters)
            elif self.owed:
                self._fly(targets())
            else:
                return

    def _fire(self, sign, cell, paints):
        if kind(sign) == "line":
            self._hit(self.blasts.line(cell, sign), paints)
        elif kind(sign) == "bomb":
            self._explode(self.blasts.bomb(cell), paints)
        elif kind(sign) == "propeller":
            self._owe(1, None, paints)
        else:
            self._hit(self.blasts.of_color(self.blasts.random_color(self.chance)), paints)

    def _fly(self, targets):
        sign, paints = min(self.owed, key=lambda owed: (owed[0] is None, not owed[1]))
        self.owed.remove((sign, paints))
        if cell := draw_cell(targets, self.chance.below):
            self._hit({cell}, paints)
            if sign:
                self._fire(sign, cell, paints)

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

    def _owe(self, times, sign, paints):
        self.owed += [(sign, paints)] * (times * self.rules["propeller_targets"])

    def _explode(self, cells, paints):
        self._hit(cells, paints)
        if self.rules["bomb_twice"]:
            self.again |= cells

    def _hit(self, cells, paints):
        self.blasted |= cells
        if paints:
            self.painted |= cells

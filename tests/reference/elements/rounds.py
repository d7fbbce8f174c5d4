"""One round. It is judged in full before anything is removed, so scan order cannot matter."""

from tests.reference.elements.declarations import SLOTS
from tests.reference.elements.firing import Firing
from tests.reference.elements.moves import Moves
from tests.reference.elements.runs import (
    connected,
    crossings,
    find_runs,
    is_horizontal,
    is_straight,
)
from tests.reference.elements.tiles import STRENGTH, sign_of, special_tile
from tests.reference.match3 import beside, find_groups


class Round:
    def __init__(self, rules, board, chance, goals, move, carried, opening):
        self.rules = rules
        self.board = board
        self.chance = chance
        self.goals = goals
        self.opening = opening
        self.firing = firing = Firing(rules, board, chance, carried)
        self.matched = {}  # the color of the run through each cell
        self.made = {}
        self.painted = set()
        self.pair = None

        moves = Moves(rules, board)
        if pair := moves.pair(move):
            self.pair = moves.pair_kinds(*pair)
            firing.pair(*pair, self.pair)
        else:
            self._match(move)
            for cell in moves.set_off(move):
                firing.set_off(cell)
        firing.finish(self._tiles_hit, self._targets)
        self.fired = firing.fired
        self.removed = {cell: board.tiles[cell] for cell in self._tiles_hit()}
        self.cleared = set(self.removed) - set(self.made)
        self.damaged = self._elements_hit()
        self.painted = set(filter(self._takes_paint, self.painted | firing.painted))

    def does_anything(self):
        return bool(self.removed or self.damaged or self.firing.blasted)

    def apply(self):
        """Returns the board's report for each layer taken, and for each element broken."""
        board = self.board
        hit, broken = board.take_layers(self.damaged)
        for cell in self.removed:
            del board.tiles[cell]
            if cell in board.slots["rider"]:
                broken.append(board.remove("rider", cell))
        board.tiles.update(self.made)
        for cell in self.painted:
            board.put(cell, board.paint())
        return hit, broken

    def _shielded(self, cell):
        # The opening may break no rider, so it must spare the tile too.
        return self.board.shielded(cell) or (self.opening and cell in self.board.slots["rider"])

    def _match(self, move):
        shown = self.board.shown_colors()
        tapping = self.rules["input"] == "tap"
        runs = find_runs(self.rules, shown)
        if tapping and move and shown[move[0]]:
            runs = {connected(shown, move[0])}
        self.matched = {cell: shown[cell] for run in runs for cell in run}
        for group in find_groups(runs):
            cells = set().union(*group)
            if any(map(self.board.painted, cells)):
                self.painted |= cells
            # Nothing breaks in the opening, so a shielded run there would make specials for ever.
            barred = self.opening and any(map(self._shielded, cells))
            cell = self._place_for(group, move)
            if barred or not cell:
                continue
            if sign := self._sign_for_tap(len(cells)) if tapping else self._sign_for(group):
                self.made[cell] = special_tile(shown[cell], sign, self.rules["special_colors"])

    def _sign_for(self, group):
        enabled = self.rules["specials"]
        lines = [run for run in group if is_straight(run)]
        fours = [run for run in lines if len(run) >= 4]
        if "rainbow" in enabled and any(len(run) >= 5 for run in lines):
            return "@"
        if "bomb" in enabled and crossings(group):
            return "*"
        if "line" in enabled and fours:
            along = self.rules["line_direction"] == "along"
            return "-" if any(map(is_horizontal, fours)) == along else "|"
        return "^" if len(lines) < len(group) else None

    def _sign_for_tap(self, size):
        least = self.rules["tap_specials"]
        enabled = [name for name in STRENGTH if name in self.rules["specials"] and least.get(name)]
        reached = [name for name in enabled if size >= least[name]]
        return sign_of(max(reached, key=least.get), self.chance.below) if reached else None

    def _place_for(self, group, move):
        cells = {cell for cell in set().union(*group) if not self._shielded(cell)}
        first = cells & set(move) or cells & crossings(group) or cells
        return min(first, key=lambda x: (-x[0], x[1]), default=None)

    def _tiles_hit(self):
        reached = set(self.matched) | self.firing.blasted
        return {cell for cell in reached if cell in self.board.tiles and not self._shielded(cell)}

    def _targets(self):
        """The cells that a propeller draws from."""
        board = self.board
        free = board.cells - set(self.matched) - self.firing.blasted
        layers = {
            (cell, element["name"])
            for _, cell, element in self._exposed()
            if cell in free and "blast" in element["hit_by"]
        }
        tiles = {cell for cell in free if cell in board.tiles and not self._shielded(cell)}
        elements, colors = self.goals.elements_needed(), self.goals.colors_needed()
        return (
            {cell for cell, name in layers if name in elements}
            or {cell for cell, _ in layers}
            or {cell for cell in tiles if board.shown_color(cell) in colors}
            or tiles
        )

    def _exposed(self):
        """The (slot, cell, properties) of each element that a hit can reach."""
        return [
            (slot, cell, self.board.element(slot, cell))
            for slot in SLOTS
            for cell in self.board.slots[slot]
            if not self.opening and not self.board.shielded(cell, slot)
        ]

    def _elements_hit(self):
        return [(slot, cell) for slot, cell, it in self._exposed() if self._has_cause(it, cell)]

    def _has_cause(self, element, cell):
        def run_through(other):
            return other in self.matched and element["color"] in ("any", self.matched[other])

        applies = {
            "match": run_through(cell),
            "neighbor": any(run_through(other) for other in beside(cell)),
            "blast": cell in self.firing.blasted,
        }
        return any(applies[cause] for cause in element["hit_by"])

    def _takes_paint(self, cell):
        bare = cell not in self.board.slots["floor"]
        return bare and not self.opening and not self.board.shielded(cell, "floor")

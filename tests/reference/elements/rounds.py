"""One round. It is judged in full before anything is removed, so scan order cannot matter."""

from tests.reference.elements.burying import uncovered
from tests.reference.elements.causes import Causes
from tests.reference.elements.firing import Firing
from tests.reference.elements.layers import take_layers
from tests.reference.elements.moves import Moves
from tests.reference.elements.runs import (
    connected,
    crossings,
    find_runs,
    is_horizontal,
    is_straight,
)
from tests.reference.elements.targets import Targets
from tests.reference.elements.tiles import STRENGTH, kind, sign_of, special_tile
from tests.reference.match3 import fill_order, find_groups


class Round:
    def __init__(self, rules, board, chance, goals, nexts, move, swipe, carried, opening):
        self.rules = rules
        self.board = board
        self.chance = chance
        self.swipe = None if move else swipe  # only for a line made in a cascade
        self.opening = opening
        self.firing = firing = Firing(rules, board, chance, carried, self._shielded)
        self.targets = Targets(board, goals, nexts, rules["propeller_aim"])
        self.matched = {}  # the color of the run through each cell
        self.pushing = {}  # those of them that are a `neighbor` cause
        self.made = {}
        self.painted = set()
        self.pair = None

        moves = Moves(rules, board)
        self.swapped = moves.hit_by_swap(move)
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
        self.made |= firing.made
        self.cleared = set(self.removed) - set(self.made)
        self.counted = set(self.removed) if rules["count_made"] else self.cleared
        causes = Causes(self)
        self.damaged = [] if opening else causes.layers_lost()
        self.hit_beside_run = causes.hit_beside_run
        self.painted = set(filter(self._takes_paint, self.painted | firing.painted))

    def does_anything(self):
        return bool(self.removed or self.damaged or self.firing.blasted or uncovered(self.board))

    def apply(self):
        """Returns the board's report for each layer taken, and for each element broken."""
        board = self.board
        hit, broken = take_layers(board, self.damaged)
        for cell in self.removed:
            del board.tiles[cell]
            if cell in board.slots["rider"]:
                rider = board.remove("rider", cell)
                if rider not in broken:  # one that has just renewed has broken already
                    broken.append(rider)
        board.tiles.update(self.made)
        for cell in self.painted:
            board.put(cell, board.paint())
        found = [board.remove("buried", cell) for cell in uncovered(board)]
        return hit + found, broken + found

    def _shielded(self, cell):
        # The opening may break no rider, so it must spare the tile too.
        return self.board.shielded(cell) or (self.opening and cell in self.board.slots["rider"])

    def _match(self, move):
        shown = self.board.shown_colors()
        tapping = self.rules["input"] == "tap"
        runs = find_runs(self.rules, shown)
        if tapping and move and shown[move[0]]:
            runs = {connected(self.rules, shown, move[0])}
        self.matched = {cell: shown[cell] for run in runs for cell in run}
        if move and self.rules["paints_every_run"] and any(map(self.board.painted, self.matched)):
            self.painted |= set(self.matched)
        for group in sorted(find_groups(runs), key=_turn):
            cells = set().union(*group)
            if any(map(self.board.painted, cells)):
                self.painted |= cells
            fires = any(kind(self.board.tiles[x]) != "plain" for x in cells & self._tiles_hit())
            if fires and self.rules["run_with_special"] == "only_fires":
                continue
            self.pushing |= {cell: shown[cell] for cell in cells}
            if 0 < self.rules["specials_per_round"] <= len(self.made):
                continue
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
            if self.rules["line_direction"] == "swipe" and self.swipe:
                return self.swipe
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

    def _targets(self, paints):
        """The cells that the next target is drawn from."""
        free = self.board.cells - set(self.matched) - self.firing.reached
        tiles = {cell for cell in free if cell in self.board.tiles and not self._shielded(cell)}
        if self.opening:
            return tiles
        painted = set(filter(self._takes_paint, free)) if paints else set()
        return self.targets.first_class(free, tiles, painted)

    def _takes_paint(self, cell):
        no_floor = cell not in self.board.slots["floor"]
        if self.opening or not no_floor:
            return False
        under = self.board.elements[self.board.paint()]["paints_under"]
        return under or not self.board.under_shield(cell, "floor")


def _turn(group):
    """Groups go in the fill order of a crossing, or of the top left of a four or a square."""
    marks = crossings(group) | {min(run) for run in group if len(run) >= 4}
    r, c = fill_order(marks or group[0])[0]
    return c, -r

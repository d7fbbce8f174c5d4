"""Which moves are legal, and which specials they play. A swap is two cells, and a tap is one."""

from tests.reference.elements.runs import connected, runs_through
from tests.reference.elements.tiles import PAIR_ORDER, STRENGTH, kind
from tests.reference.match3 import beside, fill_order


class Moves:
    def __init__(self, rules, board):
        self.rules = rules
        self.board = board

    def legal(self):
        """One by one, since the first is enough to show that play goes on."""
        cells = self.board.cells
        yield from ((cell,) for cell in cells if self.set_off((cell,)))
        shown = self.board.shown_colors()
        if self.rules["input"] == "tap":
            least = self.rules["group_size"]
            yield from ((x,) for x in cells if len(connected(self.rules, shown, x)) >= least)
        else:
            swaps = [(a, b) for a in cells for b in beside(a) & cells if a < b]
            yield from (swap for swap in swaps if self._allows(*swap, shown))

    def pair(self, move):
        """The two cells of the pair that a move plays, its center last, or None."""
        if len(move) == 2:
            return move if self._is_pair(*move) else None
        if self.rules["input"] != "tap" or not self.set_off(move):
            return None
        partners = fill_order(filter(self._can_fire, beside(move[0])))
        partners.sort(key=lambda cell: STRENGTH.index(kind(self.board.tiles[cell])))
        return (partners[0], move[0]) if partners else None

    def pair_kinds(self, a, b):
        return tuple(sorted((kind(self.board.tiles[x]) for x in (a, b)), key=PAIR_ORDER.index))

    def set_off(self, move):
        """The specials that a move fires without a run. A swap must have been made already."""
        if self.rules["special_colors"] or not all(map(self.board.has_piece, move)):
            return []
        return [cell for cell in move if self._can_fire(cell)]

    def hit_by_swap(self, move):
        """The cells of the pieces that a swap itself hits. It must have been made already."""
        pieces = {cell: self.board.element("piece", cell) for cell in move if len(move) == 2}
        cells = {cell for cell, piece in pieces.items() if piece and "swap" in piece["hit_by"]}
        return {cell for cell in cells if not self.board.shielded(cell)}

    def _can_fire(self, cell):
        tile = self.board.tiles.get(cell)
        return bool(tile) and kind(tile) != "plain" and not self.board.shielded(cell)

    def _is_pair(self, a, b):
        if any(cell not in self.board.tiles or self.board.shielded(cell) for cell in (a, b)):
            return False
        kinds = self.pair_kinds(a, b)
        return "rainbow" in kinds or ("plain" not in kinds and self.rules["pairs"] != "off")

    def _allows(self, a, b, shown):
        board = self.board
        if board.parted(a, b) or not (self._takes_part(a) and self._takes_part(b)):
            return False
        if self._is_pair(a, b):
            return True
        if board.shown_color(a) and board.shown_color(a) == board.shown_color(b):
            return False  # a run that stands already is not made by the swap
        board.swap(a, b)
        shown = shown | {cell: board.shown_color(cell) for cell in (a, b)}
        acts = self.set_off((a, b)) or self.hit_by_swap((a, b))
        board.swap(a, b)
        return bool(acts) or any(runs_through(self.rules, shown, cell) for cell in (a, b))

    def _takes_part(self, cell):
        if self.board.has_piece(cell):
            return self.board.can("swaps", cell)
        return self.rules["swap_into_empty"] and not self.board.element("cover", cell)

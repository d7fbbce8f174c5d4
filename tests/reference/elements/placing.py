"""The effects `place` and `move`: which cells will do, and which token goes there."""

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.declarations import read_area, read_token
from tests.reference.elements.paths import step
from tests.reference.elements.tiles import color, draw_cell, kind, sign_of, special_tile
from tests.reference.match3 import beside, fill_order

DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Placing:
    def __init__(self, board, chance, goals):
        self.board = board
        self.chance = chance
        self.goals = goals

    def place(self, table, cells):
        tokens = [table["place"]] if isinstance(table["place"], str) else table["place"]
        where = table["where"]
        reach = self._reach(table, where, cells)
        if table["count"] == "all":
            slots = {self._slot_of(token) for token in tokens}
            able = [x for x in reach if any(self._will_do(slot, x, where) for slot in slots)]
            for cell in fill_order(able):
                token = self._draw_token(tokens)
                if self._will_do(self._slot_of(token), cell, where):
                    self._put(cell, self._resolve(token), table["fire"])
        elif where == "here":
            token = self._resolve(self._draw_token(tokens))
            if reach and self._will_do(self._slot_of(token), cells[0], where):
                self._put(cells[0], token, table["fire"])
        else:
            for _ in range(table["count"]):
                token = self._resolve(self._draw_token(tokens))
                if table["pick"] == "sideways":
                    cell = self._draw_sideways(self._slot_of(token), reach, cells)
                else:
                    cell = self._draw_cell(self._slot_of(token), reach, where)
                if cell:
                    reach.remove(cell)
                    self._put(cell, token, table["fire"])

    def move(self, table, slot, cell):
        """Move the element that is here. Returns the cell where it ends."""
        way = table["move"]
        reach = self._reach(table, "beside" if way in DIRECTIONS else way, [cell])
        if way in DIRECTIONS:
            to = step(cell, DIRECTIONS[way])
            if to not in reach or not self._will_do(slot, to, "beside"):
                return cell
        elif not (to := self._draw_cell(slot, reach, way)):
            return cell
        if slot == "piece":
            self.board.swap(cell, to)
        else:
            self.board.slots[slot][to] = self.board.slots[slot].pop(cell)
        return to

    def _reach(self, table, where, cells):
        passed_over = () if table["on_floors"] else self.board.slots["floor"]
        return self._cells_of(where, cells) - set(passed_over)

    def _cells_of(self, where, cells):
        board = self.board
        if where == "here":
            return {cells[0]}
        if where == "beside":
            return {b for a in cells for b in beside(a) & board.cells if not board.parted(a, b)}
        if where == "anywhere":
            return set(board.cells)
        return Blasts(board).area(read_area(where), cells, corners=cells[:1])

    def _will_do(self, slot, cell, where):
        board = self.board
        tile = board.tiles.get(cell)
        if cell in board.slots[slot]:
            return False
        if slot == "rider" and not (tile and (color(tile) or tile[0] == ".")):
            return False
        if where == "here":
            return not (slot == "piece" and tile)
        if _anything_will_do(slot, where):
            return True
        if cell in board.slots["cover"] or cell in board.slots["rider"]:
            return False
        return bool(tile) or (slot == "piece" and isinstance(where, dict))

    def _draw_cell(self, slot, reach, where):
        able = {cell for cell in reach if self._will_do(slot, cell, where)}
        specials = {cell for cell, tile in self.board.tiles.items() if kind(tile) != "plain"}
        spared = set() if _anything_will_do(slot, where) else specials
        return draw_cell(able - spared or able, self.chance.below)

    def _draw_sideways(self, slot, reach, cells):
        able = {cell for cell in reach if self._will_do(slot, cell, "beside")}
        spreads_to = {}
        for cell in cells:
            sides = [step(cell, DIRECTIONS[way]) for way in ("left", "right", "down", "up")]
            if open_cells := [x for x in sides if x in able and not self.board.parted(cell, x)]:
                spreads_to[cell] = open_cells[0]
        return spreads_to.get(draw_cell(spreads_to, self.chance.below))

    def _draw_token(self, tokens):
        return tokens[self.chance.below(len(tokens))] if len(tokens) > 1 else tokens[0]

    def _resolve(self, token):
        if token != "?":
            return token
        colors = sorted(self.goals.colors_needed())
        options = colors + self.goals.specials_needed()
        if not options:
            return "."
        option = options[self.chance.below(len(options))]
        if option in colors:
            return option
        return special_tile(".", sign_of(option, self.chance.below), self.board.special_colors)

    def _slot_of(self, token):
        if token == "?":
            return "piece"
        tile, element = read_token(token, self.board.elements)
        return "piece" if tile else self.board.elements[element[0]]["slot"]

    def _put(self, cell, token, fire):
        if self._slot_of(token) == "piece":
            self.board.tiles.pop(cell, None)
            self.board.lit.pop(cell, None)
        self.board.put(cell, token)
        if fire:
            self.board.lit[cell] = True


def _anything_will_do(slot, where):
    """An area takes a floor or a cover whatever else is in the cell."""
    return slot in ("floor", "cover") and isinstance(where, dict)

"""Slow, obvious minesweeper rules, for property tests to hold the fast engine against.

A cell is (row, column), with row 0 on top.
Chance comes from outside: chance.mines(allowed, count) gives the set of mined cells.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def parse(rows):
    return {(r, c): token for r, row in enumerate(rows) for c, token in enumerate(row.split())}


def around(cell):
    """The eight neighbors, including any that lie off the board."""
    r, c = cell
    return {(r + dr, c + dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1)} - {cell}


def probabilities(rows, mines):
    """Each covered cell's chance of being a mine, by trying every layout of `mines` in all."""
    tokens = parse(rows)
    covered = [cell for cell, token in tokens.items() if token in ("#", "F")]  # flags prove nothing
    shown = {cell for cell, token in tokens.items() if token == "*"}
    clues = [(around(cell), int(token)) for cell, token in tokens.items() if token.isdigit()]
    layouts, mined = 0, Counter()
    for hidden in combinations(covered, mines - len(shown)):
        layout = shown.union(hidden)
        if all(len(neighbors & layout) == number for neighbors, number in clues):
            layouts += 1
            mined.update(hidden)
    if not layouts:
        raise ValueError("no layout fits the board")
    return {cell: Fraction(mined[cell], layouts) for cell in covered}


class Minesweeper:
    def __init__(self, rules, chance):
        self.rules = rules
        self.chance = chance
        self.rows = range(rules["rows"])
        self.columns = range(rules["columns"])
        self.cells = {(r, c) for r in self.rows for c in self.columns}
        self.mines = None  # until they are placed
        self.open = set()
        self.shown = set()
        self.flags = set()
        self.lives = rules["lives"]
        self.counters = Counter()
        self.score = 0
        self.moves = 0
        self.combo = 0
        self.end = None
        if rules["board"]:
            tokens = parse(rules["board"].strip().splitlines())
            self._lay({cell for cell, token in tokens.items() if token == "*"})

    def board(self):
        return [" ".join(self._token((r, c)) for c in self.columns) for r in self.rows]

    def flag(self, cell):
        cell = self._covered(cell)
        self.moves += 1
        self.combo = 0
        self.flags ^= {cell}
        return []

    def dig(self, cell):
        cell = self._covered(cell)
        first = not self.open and not self.shown  # flags may have come before it
        if self.mines is None:
            self._place_mines(cell)
        self.moves += 1
        if cell in self.mines:
            opened = set()
            self.shown.add(cell)
            self.lives -= 1
        else:
            opened = self._flood(cell) - self.open
            self.open |= opened
        self.flags -= self.open | self.shown
        self.combo = len(opened)
        self.score += len(opened)

        if self.lives == 0:
            self.end = "mine"
            if first:
                self.counters["first_click_loss"] = 1
        elif self.open == self.cells - self.mines:
            self.end = "won"
        if not opened:
            return []
        cleared = [list(other) for other in sorted(opened)]
        return [{"cleared": cleared, "made": [], "fired": [], "board": self.board()}]

    def _covered(self, cell):
        cell = tuple(cell)
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        if cell not in self.cells - self.open - self.shown:
            raise ValueError(f"{cell} is not a covered cell")
        return cell

    def _token(self, cell):
        if cell in self.open:
            return str(self._number(cell))
        if cell in self.shown:
            return "*"
        return "F" if cell in self.flags else "#"

    def _number(self, cell):
        return len(around(cell) & self.mines)

    def _place_mines(self, first):
        protected = {"unprotected": set(), "safe": {first}, "opening": {first} | around(first)}
        allowed = sorted(self.cells - protected[self.rules["first_click"]])
        # Rules that fit a dig in the corner can still be too dense for one in the middle.
        if self.rules["mines"] > len(allowed):
            raise ValueError(f"{self.rules['mines']} mines do not fit in {len(allowed)} cells")
        self._lay(set(self.chance.mines(allowed, self.rules["mines"])))

    def _lay(self, mines):
        """Fix the layout, and count its 3BV: the fewest digs that would clear it."""
        self.mines = mines
        clear = self.cells - mines
        flooded = set()
        for cell in sorted(clear):
            if self._number(cell) == 0 and cell not in flooded:
                self.counters["openings"] += 1
                flooded |= self._flood(cell)
        self.counters["bbbv"] = self.counters["openings"] + len(clear - flooded)

    def _flood(self, start):
        """The cells that digging this clear cell would open on a fully covered board."""
        reached, waiting = {start}, [start]
        while waiting:
            cell = waiting.pop()
            if self._number(cell) == 0:
                new = (around(cell) & self.cells) - reached
                reached |= new
                waiting.extend(new)
        return reached

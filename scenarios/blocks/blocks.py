"""A block puzzle: place three pieces, clear full rows and columns, and go on while any fits."""

from functools import cache

import simtiles

# Rows are parted by "/". Each is also dealt turned.
SMALL = ("#", "##", "###", "#./##", "##/##")
LARGE = ("####", "#####", "###/#..", "###/..#", "###/.#.", "##./.##", "###/###", "###/#../#..")
HUGE = ("###/###/###",)


@cache
def turnings(shape):
    rows, found = shape.split("/"), set()
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        found.add("/".join(rows))
    return sorted(found)


@cache
def placings(shape, size):
    """The cells that a piece covers, as a bit for each, by the row and column of its top left."""
    rows = shape.split("/")
    bits = sum(
        1 << (r * size + c) for r, row in enumerate(rows) for c, x in enumerate(row) if x == "#"
    )
    return {
        (row, column): bits << (row * size + column)
        for row in range(size - len(rows) + 1)
        for column in range(size - len(rows[0]) + 1)
    }


@cache
def lines(size):
    row, column = (1 << size) - 1, sum(1 << (n * size) for n in range(size))
    return [row << (n * size) for n in range(size)] + [column << n for n in range(size)]


class Blocks(simtiles.Game):
    """Place pieces on a square board, and clear full rows and columns."""

    class Rules(simtiles.Rules):
        size: int = 8
        hand: int = 3  # pieces dealt at a time
        large_share: float = 0.6
        huge_share: float = 0.05
        line_score: int = 10
        goal: int = 0  # lines that win; 0 is endless

    can_win = "goal"
    counters = ("lines", "board_clears")
    combo_means = "run of clears, with at most two moves between any two"
    gauge = "free_cells"

    def deal(self):
        self.filled = self.cleared = self.streak = self.idle = 0
        self.refill()

    def refill(self):
        self.pieces = []
        for kind, shape, turn in self.random.random((self.rules.hand, 3)).tolist():
            is_large = kind < self.rules.huge_share + self.rules.large_share
            shapes = HUGE if kind < self.rules.huge_share else LARGE if is_large else SMALL
            turned = turnings(shapes[int(shape * len(shapes))])
            self.pieces.append(turned[int(turn * len(turned))])

    def legal(self):
        return [
            (piece, row, column)
            for piece, shape in enumerate(self.pieces)
            for (row, column), cells in placings(shape, self.rules.size).items()
            if not cells & self.filled
        ]

    def play(self, move):
        piece, row, column = move
        cells = placings(self.pieces.pop(piece), self.rules.size)[row, column]
        self.filled |= cells
        self.score += cells.bit_count()
        full = [line for line in lines(self.rules.size) if (self.filled & line) == line]
        for line in full:
            self.filled &= ~line
        if full:
            self.streak = self.combo = (self.streak if self.idle <= 2 else 0) + 1
            self.score += self.rules.line_score * len(full) ** 2 * self.streak
            self.cleared += len(full)
            self.count("lines", len(full))
            self.count("board_clears", self.filled == 0)
        self.idle = 0 if full else self.idle + 1
        if 0 < self.rules.goal <= self.cleared:
            self.end = "won"
        elif not self.pieces:
            self.refill()

    @property
    def free_cells(self):
        return self.rules.size**2 - self.filled.bit_count()

    def value(self):
        """Room is what matters, and a ragged edge wastes it."""
        size, filled = self.rules.size, self.filled
        last_row, last_column = lines(size)[size - 1], lines(size)[-1]
        across = (filled ^ (filled >> 1)) & ~last_column
        down = (filled ^ (filled >> size)) & ~last_row
        return self.free_cells - across.bit_count() - down.bit_count()

    def progress(self):
        return self.cleared / self.rules.goal if self.rules.goal else 0

    def show(self):
        size = self.rules.size
        cells = "".join("a" if (self.filled >> n) & 1 else "." for n in range(size * size))
        return "\n".join(cells[start : start + size] for start in range(0, size * size, size))

"""A tile is its board text: a color, a special's sign, or both. "." is a color yet to be drawn."""

KINDS = {"-": "line", "|": "line", "*": "bomb", "^": "propeller", "@": "rainbow"}
SIGNS = {"bomb": "*", "propeller": "^", "rainbow": "@"}
PAIR_ORDER = ["rainbow", "propeller", "line", "bomb", "plain"]  # as in the counters' names
STRENGTH = ["rainbow", "bomb", "line", "propeller"]


def color(tile):
    return tile[0] if tile and tile[0] in "abcdefgh" else None


def kind(tile):
    return KINDS.get(tile[-1], "plain")


def sign_of(special, below):
    """The sign for this kind of special. `below` draws a line's direction."""
    return "-|"[below(2)] if special == "line" else SIGNS[special]


def special_tile(letter, sign, special_colors):
    return letter + sign if special_colors and sign != "@" else sign


def draw_cell(cells, below):
    cells = sorted(cells, key=lambda cell: cell[::-1])  # by column, top down
    return cells[below(len(cells))] if cells else None

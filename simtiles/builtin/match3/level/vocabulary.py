"""The names and marks that match-3's modules share."""

from typing import Literal, get_args

Letter = Literal["a", "b", "c", "d", "e", "f", "g", "h"]
Special = Literal["line", "bomb", "rainbow", "propeller"]
Pair = Literal[
    "line_line",
    "line_bomb",
    "bomb_bomb",
    "rainbow_plain",
    "rainbow_line",
    "rainbow_bomb",
    "rainbow_rainbow",
    "propeller_line",
    "propeller_bomb",
    "propeller_propeller",
    "rainbow_propeller",
]

LETTERS = "".join(get_args(Letter))
SPECIALS: tuple[str, ...] = get_args(Special)
PAIRS: tuple[str, ...] = get_args(Pair)
# In the order of their planes.
MARKS = {"-": "line", "|": "line", "*": "bomb", "@": "rainbow", "^": "propeller"}
HOLE, GAP, EMPTY = "#", "~", "_"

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
# The two elements that traces and observations have names for, and that tiles can fall past.
JELLY, CRATE = "jelly", "crate"


def long_name(name: str) -> str:
    """The element that a token's name stands for."""
    return CRATE if name == "x" else name


def short_name(name: str) -> str:
    """An element's name as a trace writes it."""
    return "X" if name == CRATE else name

"""The names and marks that match-3's modules share."""

HOLE, GAP, EMPTY = "#", "~", "_"
# The two elements that traces and observations have names for, and that tiles can fall past.
JELLY, CRATE = "jelly", "crate"


def long_name(name: str) -> str:
    """The element that a token's name stands for."""
    return CRATE if name == "x" else name


def short_name(name: str) -> str:
    """An element's name as a trace writes it."""
    return "X" if name == CRATE else name

"""The built-in games: one line for each."""

from importlib import import_module

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Declaration

NAMES = (
    "match3",
    "tapmerge",
    "minesweeper",
    "bubble",
)


def find_game(name: str) -> Declaration:
    folded = name.strip().lower()
    if folded not in NAMES:
        raise InputError(f"unknown game {name!r}; {suggest(folded, NAMES)}")
    game: Declaration = import_module(f"{__name__}.{folded}").GAME
    return game

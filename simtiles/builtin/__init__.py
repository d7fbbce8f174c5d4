"""The built-in games: one line for each."""

from importlib import import_module

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Game

NAMES = (
    "match3",
    "tapmerge",
    "minesweeper",
    "bubble",
)


def find_game(name: str) -> Game:
    folded = name.strip().lower()
    if folded not in NAMES:
        raise InputError(f"unknown game {name!r}; {suggest(folded, NAMES)}")
    game: Game = import_module(f"{__name__}.{folded}").GAME
    return game

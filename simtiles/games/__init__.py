"""The registry: one line for each game."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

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


class _Callable(ModuleType):
    """`simtiles.games` is this package, and also the function of the command of that name."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return import_module("simtiles.api.finding").games(*arguments, **keywords)


sys.modules[__name__].__class__ = _Callable

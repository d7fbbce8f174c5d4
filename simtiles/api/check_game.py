"""Checking a game of your own, before its results are trusted."""

from collections.abc import Mapping
from typing import Any

from simtiles.core.errors import InputError, RunError
from simtiles.own.bases import Engine, EngineBot, Game
from simtiles.own.checking import engine_problems, game_problems
from simtiles.own.describing import describe, name_of
from simtiles.own.faults import in_words
from simtiles.scenario.plugins import gather_games
from simtiles.scenario.schema import validate
from simtiles.store.destinations import PathLike


def check_game(
    game: type[Game | Engine] | PathLike, rules: Mapping[str, Any] | None = None, games: int = 20
) -> list[str]:
    """What is wrong with a game, or with those in a file, in words. An empty list is good.

    It finds chance that is not `self.random`, state that games share, and copies that differ.
    """
    classes: list[Any] = (
        [game] if isinstance(game, type) else [p.load() for p in gather_games(game).values()]
    )
    if not classes or not all(issubclass(own, Game | Engine) for own in classes):
        raise InputError(f"{game}: there is no simtiles.Game or simtiles.Engine here")
    problems: list[str] = []
    for own in classes:
        about = describe(own, name_of(own), "check_game")
        given = validate(own.Rules, dict(rules or {}), lambda key: f"rules: {key}")
        try:
            if issubclass(own, Game):
                problems += game_problems(own, given, games)
            else:
                bot = EngineBot(next(iter(about["bots"])))
                bot.settings = about["bots"][bot]["settings"]
                problems += engine_problems(own, given, bot, games)
        except Exception as error:
            problems.append(str(error) if isinstance(error, RunError) else in_words(error))
    return problems

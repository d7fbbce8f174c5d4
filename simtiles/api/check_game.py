"""Checking a game of your own, before its results are trusted."""

from collections.abc import Iterator, Mapping
from typing import Any

from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.core.game import RANDOM_BOT
from simtiles.own.bases import Engine, EngineBot, Game, Rules
from simtiles.own.description import describe, name_of
from simtiles.own.faults import in_words
from simtiles.own.repeatability import MOST_MOVES, engine_problems, game_problems
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.scenario.load import load
from simtiles.scenario.plugins import gather, running
from simtiles.scenario.schema import validate
from simtiles.store.destinations import PathLike


def check_game(
    game: type[Game | Engine] | PathLike, rules: Mapping[str, Any] | None = None, games: int = 20
) -> list[str]:
    """What is wrong with a game, or with those in a file, in words. An empty list is good.

    It finds chance that is not `self.random`, state that games share, copies that differ, and
    games that differ from one process to the next.
    """
    if not (offered := gather([game]).games):
        raise InputError(f"{game}: there is no simtiles.Game or simtiles.Engine here")
    problems: list[str] = []
    for name, plugin in offered.items():
        own: Any = plugin.load() if plugin.file else game
        about = describe(own, name_of(own), "check_game")
        given = validate(own.Rules, dict(rules or {}), lambda key: f"rules: {key}")
        try:
            with running([plugin]):
                found = list(_problems(own, about, given, games))
            problems += found or _problems_in_other_processes(game, name, about, rules, games)
        except Exception as error:
            problems.append(str(error) if isinstance(error, RunError) else in_words(error))
    return problems


def _problems(own: type[Game | Engine], about: Json, rules: Rules, games: int) -> Iterator[str]:
    if issubclass(own, Game):
        return game_problems(own, rules, games)
    bot = EngineBot(next(iter(about["bots"])))
    bot.settings = about["bots"][bot]["settings"]
    return engine_problems(own, rules, bot, games)


def _problems_in_other_processes(
    plugins: Any, name: str, about: Json, rules: Mapping[str, Any] | None, games: int
) -> list[str]:
    bots: Json = {bot: {} for bot in [*[RANDOM_BOT] * about["has_moves"], *about["bots"]]}
    table = {"game": name, "games": games, "max_moves": MOST_MOVES, "bots": bots}
    try:
        with Pool(workers=1) as pool:
            check_repeats(load(table | {"rules": dict(rules or {})}, plugins=plugins), pool)
    except InputError as error:
        return [str(error)]
    return []

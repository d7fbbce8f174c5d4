import json
import os
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simtiles.cli.flags import AsJson, NewFile, PluginFiles, app, argument, option, print_or_save
from simtiles.core.errors import InputError

if TYPE_CHECKING:
    from simtiles.core.game import Declaration
    from simtiles.core.settings import BaseRules


def _names() -> list[str]:
    from simtiles.builtin import NAMES

    return list(NAMES)


GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="A game's name.", autocompletion=_names)
]


@app.command()
def init(
    game: GameName,
    python: Annotated[
        bool, option("--python", None, "Prints a new game of this name, in Python.")
    ] = False,
    from_: Annotated[
        str | None, option("--from", "GLOB", "Drafts a level_format for your own level files.")
    ] = None,
    plugin: PluginFiles = None,
    out: NewFile = None,
) -> None:
    """Print a commented starter scenario, or with --python a game of your own."""
    from simtiles.tools.manual import python_starter, starter

    if from_ is None:
        text = python_starter(game, out) if python else starter(_named(game, plugin))
    elif python:
        raise InputError("--from drafts a scenario, and --python a game; give one of them")
    else:
        from simtiles.tools.from_files import scenario_for

        text = scenario_for(_named(game, plugin), from_, out)
    print_or_save(text, out)


def _named(name: str, plugins: list[str] | None) -> "Declaration":
    from simtiles.scenario.own_games import declared_game, find_own_game
    from simtiles.scenario.plugins import gather

    return declared_game(name, find_own_game(name, gather(plugins or ()).games))


def _declared(name: str, plugins: list[str] | None) -> "tuple[Declaration, list[BaseRules]]":
    """A game by its name; or a scenario's, with all the rules that it plays."""
    from simtiles.scenario.load import load

    if name.endswith(".py"):
        raise InputError(f"{name}: give the game's name or a scenario, and this file with --plugin")
    if name.strip().lower() in _names() or not (os.path.isfile(name) or "." in name):
        return _named(name, plugins), []
    scenario = load(name, plugins=plugins or (), skip_bad_levels=True, players=False)
    return scenario.game, [setup.rules for setup in scenario.setups]


@app.command()
def describe(
    game: Annotated[str, typer.Argument(metavar="GAME_OR_SCENARIO", autocompletion=_names)],
    plugin: PluginFiles = None,
    as_json: AsJson = False,
) -> None:
    """List a game's rules, bots and metrics; for a scenario, with those of its own elements."""
    from simtiles.scenario.values import write_value
    from simtiles.tools import manual

    about = manual.describe(*_declared(game, plugin))
    if as_json:
        print(json.dumps(about, indent=2))
        return
    print(f"{about['game']}: {about['summary']} A move is written {about['move']}.\n\nRules")
    _print_settings(about["rules"], 2, {})
    for kind, entries in about["catalog"].items():
        print(f"\n{kind.capitalize()}")
        for name, entry in entries.items():
            _print_entry(2, name, ", ".join(f"{k} = {write_value(v)}" for k, v in entry.items()))
    if about["level_formats"]:
        print(f"\nLevel formats: {', '.join(about['level_formats'])}")
    print("\nBots")
    for bot in about["bots"]:
        _print_entry(2, bot["name"], bot["meaning"])
        _print_settings(bot["settings"], 4, {})
    print("\nMetrics")
    for metric in about["metrics"]:
        _print_entry(2, metric["name"], f"{metric['meaning']} ({metric['unit']})")
    print("\nExpressions of any per-game column: median(x), p90(x), share(x > 5), share(x in 1..9)")


@app.command()
def schema(
    game: Annotated[
        str | None, argument("[GAME_OR_SCENARIO]", "Only this game, or this scenario's.")
    ] = None,
    plugin: PluginFiles = None,
    out: NewFile = None,
) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from simtiles.tools.json_schema import json_schema

    found = [_declared(name, plugin) for name in ([game] if game else _names())]
    text = json.dumps(json_schema([each for each, _ in found], found[0][1]), indent=2)
    print_or_save(text + "\n", out)


def _print_settings(settings: list[dict[str, Any]], indent: int, shown: dict[str, str]) -> None:
    """`shown` names the tables whose keys were printed, so that none is printed twice."""
    from simtiles.scenario.values import write_value
    from simtiles.tools.manual import explained

    for setting in settings:
        default = "" if setting["default"] is None else f" = {write_value(setting['default'])}"
        name, keys = setting["name"], json.dumps(setting["keys"])
        like = f"; its keys are those of {shown[keys]}" if keys in shown else ""
        _print_entry(indent, name + default, explained(setting) + like)
        if setting["keys"] and not like:
            shown[keys] = name
            _print_settings(setting["keys"], indent + 2, shown)


def _print_entry(indent: int, name: str, text: str) -> None:
    start = f"{' ' * indent}{name} ".ljust(34)
    print(textwrap.fill(text, 100, initial_indent=start, subsequent_indent=" " * 34))

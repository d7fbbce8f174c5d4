import json
import textwrap
from typing import Annotated, Any

import typer

from simtiles.cli.flags import AsJson, argument


def _names() -> list[str]:
    from simtiles.games import NAMES

    return list(NAMES)


GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="A game's name.", autocompletion=_names)
]


def init(game: GameName) -> None:
    """Print a commented starter scenario."""
    from simtiles.games import find_game
    from simtiles.report.manual import starter

    print(starter(find_game(game)), end="")


def describe(game: GameName, as_json: AsJson = False) -> None:
    """List a game's rules, bots and metrics."""
    from simtiles.games import find_game
    from simtiles.report import manual

    about = manual.describe(find_game(game))
    if as_json:
        print(json.dumps(about, indent=2))
        return
    print(f"{about['game']}: {about['summary']} A move is written {about['move']}.\n\nRules")
    _print_settings(about["rules"], 2)
    print("\nBots")
    for bot in about["bots"]:
        _print_entry(2, bot["name"], bot["meaning"])
        _print_settings(bot["settings"], 4)
    print("\nMetrics")
    for metric in about["metrics"]:
        _print_entry(2, metric["name"], f"{metric['meaning']} ({metric['unit']})")
    print("\nExpressions of any per-game column: median(x), p90(x), share(x > 5), share(x in 1..9)")


def schema(game: Annotated[str | None, argument("[GAME]", "Only this game.")] = None) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from simtiles.games import find_game
    from simtiles.report.manual import json_schema

    print(
        json.dumps(
            json_schema([find_game(name) for name in ([game] if game else _names())]), indent=2
        )
    )


def _print_settings(settings: list[dict[str, Any]], indent: int) -> None:
    from simtiles.scenario.values import write_value

    for setting in settings:
        default = "" if setting["default"] is None else f" = {write_value(setting['default'])}"
        facts = "; ".join(filter(None, (setting["allowed"], "also per bot" * setting["player"])))
        _print_entry(
            indent, setting["name"] + default, setting["meaning"] + f" ({facts})" * bool(facts)
        )


def _print_entry(indent: int, name: str, text: str) -> None:
    start = f"{' ' * indent}{name} ".ljust(34)
    print(textwrap.fill(text, 100, initial_indent=start, subsequent_indent=" " * 34))

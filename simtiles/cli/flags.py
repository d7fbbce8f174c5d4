"""The flags that every command that plays shares."""

import functools
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simtiles.core.shell import join_command

if TYPE_CHECKING:
    from simtiles.runner.options import Options


app = typer.Typer(
    name="simtiles",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help is several times quicker
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def option(name: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False, **more)


def argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


Texts = list[str] | None  # of a flag that may be repeated
ScenarioArgument = Annotated[str, argument("SCENARIO", "A scenario's TOML file.")]
AsJson = Annotated[bool, option("--json", None, "Print the results as JSON.")]
Seed = Annotated[int | None, option("--seed", "N", "Overrides the scenario's seed.")]
MaxGames = Annotated[
    int | None, option("--max-games", "N", "Gives up on what is undecided; 20 times the games.")
]
Sets = Annotated[
    Texts,
    option("--set", "KEY=VALUE", "Overrides a rule or bots.NAME.SETTING; += adds."),
]
PluginFiles = Annotated[
    Texts, option("--plugin", "FILE.py", "Loads your own game, bots or level reader.")
]
WorkersFlag = Annotated[int | None, option("--workers", "N", "Default: all usable cores.")]
NewFile = Annotated[Path | None, option("--out", "FILE", "Saves it to this new file.")]
SkipBadLevels = Annotated[
    bool, option("--skip-bad-levels", None, "Plays the levels that load, and lists the rest.")
]
Targets = Annotated[
    str | None, option("--targets", "FILE.csv", "Judges each level against its own row; or none.")
]


def note_plus_signs(flag: str, assignments: list[str]) -> None:
    for text in assignments:
        if found := re.fullmatch(r"\s*([^=]*[^=+\s-])\s*=\s*\+([0-9.]+)\s*", text):
            key, amount = found.groups()
            print(
                f"{flag} {text} sets {key} to {amount}. To add {amount}, write {key}+={amount}.",
                file=sys.stderr,
            )


def overrides_of(sets: list[str] | None) -> dict[str, Any]:
    from simtiles.scenario.values import read_overrides

    note_plus_signs("--set", sets or [])
    return read_overrides(sets or ())


def print_or_save(text: str, out: Path | None) -> None:
    """PowerShell's > writes UTF-16, so commands whose output is a file can save it themselves."""
    if out is None:
        print(text, end="")
        return
    from simtiles.store.destinations import NEW, Destination, check_destinations

    check_destinations([file := Destination("--out", out, NEW)])
    file.write(text)
    print(f"Wrote {out}", file=sys.stderr)


def _options(
    games: Annotated[int | None, option("--games", "N", "For each level, variant and bot.")] = None,
    seed: Seed = None,
    sets: Sets = None,
    level: Annotated[Texts, option("--level", "NAME", "Only this level; repeatable.")] = None,
    variant: Annotated[Texts, option("--variant", "NAME", "Only this variant; repeatable.")] = None,
    bot: Annotated[Texts, option("--bot", "NAME", "Only this bot; repeatable.")] = None,
    plugin: PluginFiles = None,
    skip_bad_levels: SkipBadLevels = False,
    metric: Annotated[
        Texts, option("--metric", "METRIC", "Leads with this one, such as 'p90(moves)'.")
    ] = None,
    precision: Annotated[
        Texts, option("--precision", "METRIC=HALF_WIDTH", "Stops once this narrow, or at --games.")
    ] = None,
    workers: WorkersFlag = None,
    scheduler: Annotated[
        str | None, option("--scheduler", "ADDRESS", "Plays on this dask cluster.")
    ] = None,
    chunk: Annotated[int | None, option("--chunk", "N", "The most games in one part.")] = None,
    out: Annotated[str | None, option("--out", "DIR", "Default: a folder in reports/.")] = None,
    no_report: Annotated[bool, option("--no-report", None, "Writes the tables only.")] = False,
    fresh: Annotated[
        bool, option("--fresh", None, "Plays everything again, even what is unchanged.")
    ] = False,
) -> "Options":
    return {
        "games": games,
        "seed": seed,
        "overrides": overrides_of(sets),
        "levels": level or (),
        "variants": variant or (),
        "bots": bot or (),
        "plugins": plugin or (),
        "skip_bad_levels": skip_bad_levels,
        "metrics": metric or (),
        "precision": precision or (),
        "workers": workers,
        "scheduler": scheduler,
        "chunk": chunk,
        "out": out,
        "report": not no_report,
        "fresh": fresh,
        "command": join_command(["simtiles", *sys.argv[1:]]),
    }


def plays(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared flags, which it receives as its first parameter."""
    shared = inspect.signature(_options).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def with_flags(**values: Any) -> None:
        command(_options(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*own, *shared.values()]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def print_json(value: object, indent: int | None = 2) -> None:
    from simtiles.store.files import to_json

    print(to_json(value, indent))

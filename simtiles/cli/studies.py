"""The flags of the studies that end with a run. Each is a keyword of the study's function."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simtiles.cli.exits import leave
from simtiles.cli.flags import (
    AsJson,
    MaxGames,
    ScenarioArgument,
    Targets,
    Texts,
    app,
    note_plus_signs,
    option,
    plays,
    print_json,
)
from simtiles.core.errors import InputError

if TYPE_CHECKING:
    from simtiles.runner.options import Options
    from simtiles.runner.runner import Finished


def study(flags: Callable[..., None]) -> None:
    """Make a command of these flags. It calls the function of their name, in `studies/NAME`."""

    def command(options: "Options", as_json: bool, **given: Any) -> None:
        from simtiles.cli.progress import watched
        from simtiles.runner.runner import Finished

        function = getattr(import_module(f"simtiles.studies.{flags.__name__}"), flags.__name__)
        with watched(options) as options:
            found = function(**{k: v for k, v in given.items() if v is not None}, **options)
        found = found if isinstance(found, Finished) else Finished(run=found)
        _print(found, as_json)
        leave(found.status)

    kind = Parameter.POSITIONAL_OR_KEYWORD
    as_json = Parameter("as_json", kind, default=False, annotation=AsJson)
    parameters = [Parameter("options", kind), *signature(flags).parameters.values(), as_json]
    wraps(flags)(command).__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    app.command()(plays(command))


def _print(found: "Finished", as_json: bool) -> None:
    from simtiles.report.parts import Line
    from simtiles.report.terminal import show
    from simtiles.store.tables import USUAL
    from simtiles.studies import presenter_of

    run, view = found.run, presenter_of(found.run)
    if not as_json:
        show([*view.screen(), *map(Line, found.notes)])
        return
    about = {"out": str(run.path), "digest": run.digest, "games": run.scenario.games}
    about |= {"kept_games": run.manifest["timing"]["kept_games"], "seed": run.scenario.seed}
    about |= {"checks": run.manifest["checks"], **found.figures(), "skipped": run.scenario.skipped}
    about["findings"] = [{"kind": each.kind, "text": each.text} for each in view.findings()]
    names = filter(run.has, (*USUAL, *view.TABLES))
    print_json(about | {name: run.table(name).to_dicts() for name in names})


def _no_vary(given: Texts) -> None:
    if given:
        raise InputError("--vary: run plays the rules as they are; use `simtiles sweep` or `tune`")


def _noted(given: list[str]) -> list[str]:
    note_plus_signs("--vary", given)
    return given


_Vary = Annotated[
    list[str],
    option("--vary", "KEY=VALUES", "colors=4..7, x=0..0.5:0.1 or x=1,2.", callback=_noted),
]
_Aims = Annotated[Texts, option("--target", "[BOT:]METRIC=X", "Also =A..B, <=X, >=X; repeatable.")]


@study
def run(
    scenario: ScenarioArgument,
    targets: Targets = None,
    vary: Annotated[Texts, typer.Option("--vary", hidden=True, callback=_no_vary)] = None,
) -> None:
    """Play every level, variant and bot, and write the run folder."""


@study
def sweep(scenario: ScenarioArgument, vary: _Vary) -> None:
    """Play a grid of variants, laid over base or over one --variant."""


@study
def tune(
    scenario: ScenarioArgument,
    vary: _Vary,
    target: Annotated[
        Texts, option("--target", "[BOT:]METRIC=A..B", "Also =X (nearest), <=X, >=X.")
    ] = None,
    targets: Annotated[
        str | None, option("--targets", "FILE.csv", "Tunes each level to its own row.")
    ] = None,
    write: Annotated[bool, option("--write", None, "Updates the level files.")] = False,
    max_games: MaxGames = None,
) -> None:
    """Search for rules that meet targets, and confirm them on fresh games."""


@study
def suggest(
    scenario: ScenarioArgument,
    target: _Aims = None,
    targets: Annotated[
        str | None, option("--targets", "FILE.csv", "A row of targets for each level.")
    ] = None,
    edit: Annotated[
        Texts,
        option(
            "--edit",
            "WORDS",
            "What may change, such as layers,goals,moves. By default, moves do not.",
        ),
    ] = None,
    pin: Annotated[
        Texts, option("--pin", "ROW,COLUMN", "A cell to leave alone; repeatable.")
    ] = None,
    count: Annotated[
        int | None, option("--count", "N", "The most for a level; 3 by default.")
    ] = None,
    write: Annotated[
        bool, option("--write", None, "Applies each first suggestion that meets its target.")
    ] = False,
    pick: Annotated[
        int | None, option("--pick", "N", "With --write: the Nth of those found before.")
    ] = None,
    max_games: MaxGames = None,
) -> None:
    """Find small edits that bring levels to their targets, and confirm them on fresh games."""


@study
def generate(
    scenario: ScenarioArgument,
    into: Annotated[str, option("--into", "DIR", "Where the new level files go.")],
    target: _Aims = None,
    targets: Annotated[
        str | None, option("--targets", "FILE.csv", "Makes a level for each row.")
    ] = None,
    count: Annotated[int | None, option("--count", "N", "How many, for --target.")] = None,
    max_games: MaxGames = None,
) -> None:
    """Draft new levels in the style of the scenario's, and bring each to its targets."""


@study
def journey(
    scenario: ScenarioArgument,
    vary: Annotated[
        Texts, option("--vary", "KEY=VALUES", "Compares settings: journey.lives=3..6.")
    ] = None,
) -> None:
    """Follow players through the levels over days, with lives, streaks and offers."""


@study
def deals(
    scenario: ScenarioArgument,
    deals: Annotated[int, option("--deals", "N", "For each setup; 200 by default.")] = 200,
    tries: Annotated[int, option("--tries", "N", "For each deal; 50 by default.")] = 50,
    kindest: Annotated[int, option("--kindest", "N", "Confirms so many on fresh tries.")] = 0,
    harshest: Annotated[int, option("--harshest", "N", "Confirms so many on fresh tries.")] = 0,
    export: Annotated[
        str | None, option("--export", "FILE.jsonl", "Writes the confirmed deals.")
    ] = None,
) -> None:
    """Measure how much of each level is the luck of the deal, and find kind deals."""


@study
def train(
    scenario: ScenarioArgument,
    save: Annotated[str, option("--save", "FILE.json", "Where the weights go.")],
    rounds: Annotated[int, option("--rounds", "N", "How long it searches; 60 by default.")] = 60,
) -> None:
    """Fit the trained bot's weights to these levels, and confirm them on fresh games."""


@study
def calibrate(
    scenario: ScenarioArgument,
    data: Annotated[str, option("--data", "SHEET", "Players' results on live levels.")],
    columns: Annotated[
        Texts,
        option("--column", "[FIGURE=]HEADING", "A column of the sheet to use; repeatable."),
    ] = None,
    save: Annotated[
        str | None, option("--save", "FILE.json", "Keeps the model, if it beats the mean.")
    ] = None,
) -> None:
    """Fit bots' results to players', and predict every level."""

"""The commands that end with verdicts, and not with a run: check, compare, verify and watch."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from simtiles.cli.exits import leave
from simtiles.cli.flags import (
    AsJson,
    MaxGames,
    PluginFiles,
    ScenarioArgument,
    Sets,
    Targets,
    WorkersFlag,
    app,
    argument,
    option,
    overrides_of,
    plays,
    print_json,
)
from simtiles.core.errors import InputError

if TYPE_CHECKING:
    from simtiles.runner.options import Options

_ROWS = 20


@app.command()
@plays
def check(
    options: "Options",
    scenario: ScenarioArgument,
    baseline: Annotated[str | None, option("--baseline", "FILE", "Compares with this.")] = None,
    accepted: Annotated[
        str | None, option("--accepted", "FILE", "A newer baseline, whose changes are meant.")
    ] = None,
    save_baseline: Annotated[
        str | None, option("--save-baseline", "FILE", "Writes this run as a baseline.")
    ] = None,
    junit: Annotated[Path | None, option("--junit", "FILE", "Writes JUnit XML.")] = None,
    markdown: Annotated[Path | None, option("--markdown", "FILE", "Writes a job summary.")] = None,
    undecided: Annotated[
        Literal["pass", "fail"] | None,
        option("--undecided", "pass|fail", "Exits 0 or 1, not 3, if a check is undecided."),
    ] = None,
    missing: Annotated[
        Literal["warn", "fail"],
        option("--missing", "warn|fail", "For a setup that escapes its checks; fail by default."),
    ] = "fail",
    max_games: MaxGames = None,
    as_json: AsJson = False,
) -> None:
    """Judge the scenario's checks."""
    from simtiles.cli.progress import watched
    from simtiles.report.terminal import show
    from simtiles.studies.check import check

    with watched(options) as options:
        found = check(
            scenario,
            baseline=baseline,
            accepted=accepted,
            max_games=max_games,
            save_baseline=save_baseline,
            missing=missing,
            undecided=undecided,
            junit=junit,
            markdown=markdown,
            **options,
        )
    if as_json:
        print_json(found.figures())
    else:
        show(found.screen())
        if save_baseline:
            print(f"Saved the baseline {save_baseline}")
    leave(found.status, undecided)


@app.command()
@plays
def compare(
    options: "Options",
    a: Annotated[str, argument("A", "A scenario or a run folder.")],
    b: Annotated[str | None, argument("[B]", "Another, to compare with A.")] = None,
    tolerance: Annotated[str, option("--tolerance", "1%", "What still counts as the same.")] = "1%",
    show_all: Annotated[bool, option("--all", None, "Prints every row.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compare variants with base, or B with A."""
    from simtiles.cli.progress import watched
    from simtiles.report.terminal import show
    from simtiles.studies.compare import compare, screen_of

    if not (found := re.fullmatch(r"\s*([0-9]*\.?[0-9]+)\s*(%?)\s*", tolerance)):
        raise InputError(f"--tolerance {tolerance}: give a share, like 0.01 or 1%")
    share = float(found[1]) / (100 if found[2] else 1)
    with watched(options) as options:
        comparison = compare(a, b, tolerance=share, **options)
    if as_json:
        about = {"paired": comparison.paired, "tolerance": share, "notes": comparison.notes}
        print_json(about | {"compare": comparison.table.to_dicts()})
    else:
        show(screen_of(comparison, None if show_all else _ROWS))


@app.command()
def verify(
    scenario: ScenarioArgument,
    log: Annotated[str, argument("LOG.jsonl", "A client's games, one to a line.")],
    level: Annotated[str | None, option("--level", "NAME", "In place of each game's own.")] = None,
    variant: Annotated[str | None, option("--variant", "NAME", "Likewise.")] = None,
    undecided: Annotated[
        Literal["pass", "fail"] | None,
        option("--undecided", "pass|fail", "Exits 0 or 1, not 3, if something was not compared."),
    ] = None,
    sets: Sets = None,
    plugin: PluginFiles = None,
    workers: WorkersFlag = None,
    as_json: AsJson = False,
) -> None:
    """Play a client's logged games under the scenario's rules, and say where they differ."""
    from simtiles.studies.verify import verify
    from simtiles.studies.verify.words import verification_lines

    overrides = overrides_of(sets)
    found = verify(
        scenario,
        log,
        level=level,
        variant=variant,
        overrides=overrides,
        plugins=plugin or (),
        workers=workers,
    )
    if as_json:
        print_json(found.figures())
    else:
        print("\n".join(verification_lines(found)))
    leave(found.status, undecided)


@app.command()
@plays
def watch(
    options: "Options", scenario: ScenarioArgument, targets: Targets = None, as_json: AsJson = False
) -> None:
    """Play each level as it is saved, say what changed, and keep the report fresh."""
    from simtiles.report.words import NOT_PEOPLE
    from simtiles.studies.watch import watch

    if not as_json:
        print(f"Ctrl-C stops it. {NOT_PEOPLE}", file=sys.stderr)
    for news in watch(scenario, targets=targets, **options):
        if as_json:
            print_json(news.figures(), indent=None)
        else:
            print("\n".join(news.lines()))
        sys.stdout.flush()

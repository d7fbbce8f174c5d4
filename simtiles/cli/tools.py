"""The commands that show a scenario or a stored run."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from simtiles.cli.flags import (
    AsJson,
    NewFile,
    PluginFiles,
    Seed,
    Sets,
    Targets,
    Texts,
    WorkersFlag,
    app,
    argument,
    option,
    overrides_of,
    print_json,
    print_or_save,
)

if TYPE_CHECKING:
    from simtiles.tools.replay import Choices


@app.command()
def replay(
    source: Annotated[str, argument("SCENARIO_OR_RUN", "A scenario file or a run folder.")],
    game: Annotated[int, option("--game", "N", "Which game; 0 by default.")] = 0,
    moves: Annotated[
        str | None, option("--moves", "MOVES", "Plays these, not the bot's: '5,5-6,5 1,1-1,2'.")
    ] = None,
    level: Annotated[str | None, option("--level", "NAME", "Default: the first.")] = None,
    variant: Annotated[str | None, option("--variant", "NAME", "Default: the first.")] = None,
    bot: Annotated[str | None, option("--bot", "NAME", "Default: the first.")] = None,
    seed: Seed = None,
    sets: Sets = None,
    plugin: PluginFiles = None,
    gif: Annotated[Path | None, option("--gif", "FILE", "Draws it as an animation.")] = None,
    why: Annotated[
        bool, option("--why", None, "Shows what the bot weighed for each move.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show one game, round by round. From a run, also verify its stored row."""
    from simtiles.report.boards import animation, frames
    from simtiles.report.terminal import console, say
    from simtiles.store.destinations import GIF, check_destinations, destination
    from simtiles.store.folder import is_run
    from simtiles.tools.replay import replay_with_setup

    film = destination("--gif", gif, GIF)
    check_destinations([film])
    choices: Choices = {"level": level, "variant": variant, "bot": bot, "seed": seed}
    choices |= {"overrides": overrides_of(sets), "plugins": plugin or (), "why": why}
    trace, setup = replay_with_setup(source, game, moves, choices)
    if film:
        content, whole = animation.animate(trace, setup)
        film.write(content)
        part = "" if whole else f" (the first {animation.MAX_FRAMES:,} frames)"
        print(f"Wrote {gif}{part}", file=sys.stderr)
    if as_json:
        print_json(trace, indent=None)
        return
    if not gif:
        screen = console()
        for block in frames.as_text(trace, setup):
            screen.print(block, soft_wrap=True)
    score = f", score {trace['moves'][-1]['score']:,}" if trace["moves"] else ""
    end = trace["end"] or "not yet"
    say(f"Game {game} of {setup}: moves {len(trace['moves'])}{score}, end {end}")
    if is_run(source) and moves is None:
        say("Verified: it matches the stored row.")


@app.command()
def show(
    scenario: Annotated[str, argument("SCENARIO_OR_RUN", "A scenario file, or a run folder.")],
    level: Annotated[str | None, option("--level", "NAME", "Which level.")] = None,
    variant: Annotated[str, option("--variant", "NAME", "Default: base.")] = "base",
    sets: Sets = None,
    plugin: PluginFiles = None,
    png: Annotated[Path | None, option("--png", "FILE", "Draws it too.")] = None,
    out: NewFile = None,
) -> None:
    """Print a level as a TOML level file, whatever format it came from."""
    from simtiles.store.destinations import NEW, PNG, check_destinations, destination
    from simtiles.tools.show import show

    check_destinations([destination("--png", png, PNG), destination("--out", out, NEW)])
    overrides = overrides_of(sets)
    text = show(
        scenario, level, png=png, variant=variant, overrides=overrides, plugins=plugin or ()
    )
    print_or_save(text, out)
    if png:
        print(f"Wrote {png}", file=sys.stderr)


@app.command()
def games(
    run: Annotated[str, argument("RUN", "A run folder.")],
    where: Annotated[
        Texts,
        option("--where", "CONDITION", '"max_combo >= 10", "end = won"; repeatable.'),
    ] = None,
    sort: Annotated[str | None, option("--sort", "COLUMN", "Lowest first.")] = None,
    descending: Annotated[bool, option("--descending", None, "Sorts highest first.")] = False,
    limit: Annotated[int, option("--limit", "N", "Default: 20.")] = 20,
    export: Annotated[str | None, option("--export", "FILE.jsonl", "Writes their logs.")] = None,
    plugin: PluginFiles = None,
    workers: WorkersFlag = None,
    as_json: AsJson = False,
) -> None:
    """Find a run's games by their columns, each with its replay command."""
    from simtiles.report import terminal
    from simtiles.report.parts import Table
    from simtiles.tools.games import games

    found = games(
        run,
        where or (),
        sort=sort,
        descending=descending,
        limit=limit,
        export=export,
        plugins=plugin or (),
        workers=workers,
    )
    if as_json:
        print_json(found.to_dicts())
    elif found.is_empty():
        print("No game matches.")
    else:
        named = [re.findall(r"\w+", text.lower())[0] for text in (*(where or ()), sort or "game")]
        columns = dict.fromkeys(("game", "end", "moves", "score", *named, "replay"))
        shown = found.select(name for name in columns if name in found and found[name].count())
        rows = [list(map(str, row)) for row in shown.iter_rows()]
        terminal.show([Table(shown.columns, rows, len(shown.columns))])
        if len(found) == limit:
            print(f"These are the first {limit:,}; --limit lists more.")
    if export:
        print(f"Wrote {len(found):,} games to {export}", file=sys.stderr)


@app.command()
def report(
    run: Annotated[str, argument("RUN", "A run folder.")],
    level: Annotated[str | None, option("--level", "NAME", "The level charted in detail.")] = None,
    variant: Annotated[
        str | None, option("--variant", "NAME", "The variant that levels' pages show.")
    ] = None,
    bot: Annotated[str | None, option("--bot", "NAME", "The bot that levels' pages show.")] = None,
    targets: Targets = None,
) -> None:
    """Rebuild charts and reports from stored results."""
    from simtiles.cli.progress import watched
    from simtiles.tools.report import rebuild_report

    with watched({}) as options:
        watcher = options["watcher"]
        found = rebuild_report(
            run, level, variant=variant, bot=bot, targets=targets, watcher=watcher
        )
    print(f"Report: {found.path / 'report.html'}")

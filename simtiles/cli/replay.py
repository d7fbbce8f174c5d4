import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from simtiles.cli.flags import AsJson, PluginFiles, Seed, Sets, argument, option, overrides_of

if TYPE_CHECKING:
    from simtiles.api.replay import Choices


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
    from simtiles.api.replay import replay_with_setup
    from simtiles.report.boards import animation, frames
    from simtiles.report.terminal import console, say
    from simtiles.store.destinations import GIF, check_destinations, destination
    from simtiles.store.files import to_json
    from simtiles.store.run import is_run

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
        print(to_json(trace, indent=None))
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

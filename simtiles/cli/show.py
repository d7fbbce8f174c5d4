import sys
from pathlib import Path
from typing import Annotated

from simtiles.cli.flags import PluginFiles, ScenarioFile, Sets, option


def show(
    scenario: ScenarioFile,
    level: Annotated[str | None, option("--level", "NAME", "Which level.")] = None,
    variant: Annotated[str, option("--variant", "NAME", "Default: base.")] = "base",
    sets: Sets = None,
    plugin: PluginFiles = None,
    png: Annotated[Path | None, option("--png", "FILE", "Draws it too.")] = None,
) -> None:
    """Print a level as a TOML level file, whatever format it came from."""
    from simtiles.api import showing
    from simtiles.scenario.values import read_overrides

    overrides = read_overrides(sets or ())
    text = showing.show(
        scenario, level, png=png, variant=variant, overrides=overrides, plugins=plugin or ()
    )
    print(text, end="")
    if png:
        print(f"Wrote {png}", file=sys.stderr)

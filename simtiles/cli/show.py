import sys
from pathlib import Path
from typing import Annotated

from simtiles.cli.flags import (
    NewFile,
    PluginFiles,
    ScenarioFile,
    Sets,
    option,
    overrides_of,
    print_or_save,
)


def show(
    scenario: ScenarioFile,
    level: Annotated[str | None, option("--level", "NAME", "Which level.")] = None,
    variant: Annotated[str, option("--variant", "NAME", "Default: base.")] = "base",
    sets: Sets = None,
    plugin: PluginFiles = None,
    png: Annotated[Path | None, option("--png", "FILE", "Draws it too.")] = None,
    out: NewFile = None,
) -> None:
    """Print a level as a TOML level file, whatever format it came from."""
    from simtiles.api import show as api
    from simtiles.store.destinations import NEW, PNG, check_destinations, destination

    check_destinations([destination("--png", png, PNG), destination("--out", out, NEW)])
    overrides = overrides_of(sets)
    text = api.show(
        scenario, level, png=png, variant=variant, overrides=overrides, plugins=plugin or ()
    )
    print_or_save(text, out)
    if png:
        print(f"Wrote {png}", file=sys.stderr)

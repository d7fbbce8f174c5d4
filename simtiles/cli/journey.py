from typing import TYPE_CHECKING, Annotated

from simtiles.cli.flags import AsJson, ScenarioFile, option, plays
from simtiles.cli.run import print_run

if TYPE_CHECKING:
    from simtiles.api.options import Options


@plays
def journey(
    options: "Options",
    scenario: ScenarioFile,
    vary: Annotated[
        list[str] | None, option("--vary", "KEY=VALUES", "Compares settings: journey.lives=3..6.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Follow players through the levels over days, with lives, streaks and offers."""
    from simtiles.api import journey as api
    from simtiles.cli.progress import watched

    with watched(options) as options:
        finished = api.journey(scenario, vary or (), **options)
    print_run(finished, as_json, checks=finished.manifest["checks"])


@plays
def deals(
    options: "Options",
    scenario: ScenarioFile,
    deals: Annotated[int, option("--deals", "N", "For each setup; 200 by default.")] = 200,
    tries: Annotated[int, option("--tries", "N", "For each deal; 50 by default.")] = 50,
    kindest: Annotated[int, option("--kindest", "N", "Confirms so many on fresh tries.")] = 0,
    harshest: Annotated[int, option("--harshest", "N", "Confirms so many on fresh tries.")] = 0,
    export: Annotated[
        str | None, option("--export", "FILE.jsonl", "Writes the confirmed deals.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how much of each level is the luck of the deal, and find kind deals."""
    from simtiles.api import deals as api
    from simtiles.cli.progress import watched

    with watched(options) as options:
        found = api.deals(
            scenario,
            deals=deals,
            tries=tries,
            kindest=kindest,
            harshest=harshest,
            export=export,
            **options,
        )
    print_run(found.run, as_json, confirmed=found.confirmed)
    if export and not as_json:
        print(f"Wrote {len(found.confirmed):,} deals to {export}")

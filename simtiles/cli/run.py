from typing import TYPE_CHECKING, Annotated

import typer

from simtiles.cli.flags import AsJson, ScenarioFile, Targets, plays
from simtiles.core.errors import InputError

if TYPE_CHECKING:
    from simtiles.api.options import Options
    from simtiles.store.run import Run


@plays
def run(
    options: "Options",
    scenario: ScenarioFile,
    targets: Targets = None,
    as_json: AsJson = False,
    vary: Annotated[list[str] | None, typer.Option("--vary", hidden=True)] = None,
) -> None:
    """Play every level, variant and bot, and write the run folder."""
    from simtiles.api import run as api
    from simtiles.cli.progress import watched

    if vary:
        raise InputError("--vary: run plays the rules as they are; use `simtiles sweep` or `tune`")
    with watched(options) as options:
        finished = api.run(scenario, targets=targets, **options)
    print_run(finished, as_json)


def print_run(finished: "Run", as_json: bool, **more: object) -> None:
    from simtiles.report.findings import findings
    from simtiles.report.terminal import show_run
    from simtiles.report.view import View
    from simtiles.store.files import to_json

    if not as_json:
        show_run(finished)
        return
    scenario = finished.scenario
    about = {"out": str(finished.path), "digest": finished.digest, "games": scenario.games}
    about["kept_games"] = finished.manifest["timing"].get("kept_games", 0)
    names = filter(
        finished.has,
        (
            "summary",
            "compare",
            "episode",
            "difficulty",
            "levels",
            "players",
            "skill",
            "sweep",
            "suggestions",
            "generated",
            "journey",
            "deals",
            "luck",
        ),
    )
    tables = {name: finished.table(name).to_dicts() for name in names}
    found = {
        "skipped": scenario.skipped,
        "findings": [{"kind": f.kind, "text": f.text} for f in findings(View(finished))],
    }
    print(to_json(about | {"seed": scenario.seed, **more} | found | tables))

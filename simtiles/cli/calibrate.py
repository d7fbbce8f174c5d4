from typing import TYPE_CHECKING, Annotated

from simtiles.cli.exits import FAILED, leave
from simtiles.cli.flags import AsJson, ScenarioFile, option, plays
from simtiles.cli.run import print_run

if TYPE_CHECKING:
    from simtiles.api.options import Options


@plays
def calibrate(
    options: "Options",
    scenario: ScenarioFile,
    data: Annotated[str, option("--data", "SHEET", "Players' results on live levels.")],
    columns: Annotated[
        list[str] | None,
        option("--column", "[FIGURE=]HEADING", "A column of the sheet to use; repeatable."),
    ] = None,
    save: Annotated[
        str | None, option("--save", "FILE.json", "Keeps the model, if it beats the mean.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fit bots' results to players', and predict every level."""
    from simtiles.api import calibrate as api
    from simtiles.cli.progress import watched

    with watched(options) as options:
        found = api.calibrate(scenario, data, columns=columns or (), save=save, **options)
    print_run(found.run, as_json, **found.accuracy, saved=found.saved and str(found.saved))
    if save and not as_json:
        use = f"Saved {save}. Name it in the scenario's `players` key to use it."
        print(use if found.saved else f"{save} was not written.")
    leave(FAILED if save and not found.saved else 0)

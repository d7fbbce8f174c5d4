from typing import TYPE_CHECKING

from simtiles.cli.flags import AsJson, ScenarioFile, Vary, note_plus_signs, plays
from simtiles.cli.run import print_run

if TYPE_CHECKING:
    from simtiles.api.options import Options


@plays
def sweep(options: "Options", scenario: ScenarioFile, vary: Vary, as_json: AsJson = False) -> None:
    """Play a grid of variants, laid over base or over one --variant."""
    from simtiles.api import sweep as api
    from simtiles.cli.progress import watched

    note_plus_signs("--vary", vary)
    with watched(options) as options:
        finished = api.sweep(scenario, vary, **options)
    print_run(finished, as_json)

from typing import TYPE_CHECKING, Annotated

from simtiles.cli.flags import AsJson, ScenarioFile, option, plays
from simtiles.cli.run import print_run

if TYPE_CHECKING:
    from simtiles.api.options import Options


@plays
def train(
    options: "Options",
    scenario: ScenarioFile,
    save: Annotated[str, option("--save", "FILE.json", "Where the weights go.")],
    rounds: Annotated[int, option("--rounds", "N", "How long it searches; 60 by default.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Fit the trained bot's weights to these levels, and confirm them on fresh games."""
    from simtiles.api import train as api
    from simtiles.cli.progress import watched

    with watched(options) as options:
        found = api.train(scenario, save=save, rounds=rounds, **options)
    saved = found.saved and save
    print_run(
        found.run, as_json, gain=found.gain, gained=found.gained, weights=found.weights, saved=saved
    )
    if not as_json:
        use = f"Saved {save}. Name it in a bot's `weights` to use it."
        print(use if saved else f"{save} is left as it was.")

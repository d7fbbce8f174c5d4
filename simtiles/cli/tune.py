from typing import TYPE_CHECKING, Annotated

from simtiles.cli.exits import FAILED, UNDECIDED, leave
from simtiles.cli.flags import AsJson, ScenarioFile, Vary, note_plus_signs, option, plays
from simtiles.cli.run import print_run

if TYPE_CHECKING:
    from simtiles.api.options import Options

_HEADINGS = {
    "reached": "",
    "nearest": "\n# The nearest:",
    "undecided": "\n# The best so far, which is not shown to meet the target:",
    "missed": "\n# The nearest, which misses the target:",
}


@plays
def tune(
    options: "Options",
    scenario: ScenarioFile,
    vary: Vary,
    target: Annotated[
        list[str] | None, option("--target", "[BOT:]METRIC=A..B", "Also =X (nearest), <=X, >=X.")
    ] = None,
    targets: Annotated[
        str | None, option("--targets", "FILE.csv", "Tunes each level to its own row.")
    ] = None,
    write: Annotated[bool, option("--write", None, "Updates the level files.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search for rules that meet targets, and confirm them on fresh games."""
    from simtiles.api import tune as api
    from simtiles.cli.progress import watched

    note_plus_signs("--vary", vary)
    with watched(options) as options:
        found = api.tune(scenario, vary, target or (), targets=targets, write=write, **options)
    written = [str(path) for path in found.written]
    sheet = str(found.sheet) if found.sheet else None
    more = {
        "status": found.status,
        "reached": found.reached,
        "values": found.values,
        "targets": found.outcomes,
    }
    print_run(found.run, as_json, **more, block=found.block, written=written, sheet=sheet)
    if not as_json:
        for path in written:
            print(f"Updated {path}")
        if sheet:
            print(f"Only TOML level files are rewritten. The other changes are listed in {sheet}")
        if found.block:
            print(_HEADINGS[found.status])
            print(found.block)
    leave({"missed": FAILED, "undecided": UNDECIDED}.get(found.status, 0))

import sys
from typing import TYPE_CHECKING, Annotated

from simtiles.cli.exits import FAILED, UNDECIDED, leave
from simtiles.cli.flags import AsJson, ScenarioFile, Targets, option, plays
from simtiles.cli.run import print_run

if TYPE_CHECKING:
    from simtiles.api.options import Options

_Aims = Annotated[
    list[str] | None, option("--target", "[BOT:]METRIC=X", "Also =A..B, <=X, >=X; repeatable.")
]
_STATUSES = {"missed": FAILED, "undecided": UNDECIDED}


@plays
def suggest(
    options: "Options",
    scenario: ScenarioFile,
    target: _Aims = None,
    targets: Annotated[
        str | None, option("--targets", "FILE.csv", "A row of targets for each level.")
    ] = None,
    edit: Annotated[
        list[str] | None,
        option(
            "--edit",
            "WORDS",
            "What may change. For match3: layers,blockers,goals (the default), cells, odds, moves.",
        ),
    ] = None,
    pin: Annotated[
        list[str] | None, option("--pin", "ROW,COLUMN", "A cell to leave alone; repeatable.")
    ] = None,
    count: Annotated[int, option("--count", "N", "The most for a level; 3 by default.")] = 3,
    write: Annotated[bool, option("--write", None, "Applies each first suggestion.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find small edits that bring levels to their targets, and confirm them on fresh games."""
    from simtiles.api import suggest as api
    from simtiles.balance.outcomes import MET
    from simtiles.cli.progress import watched

    with watched(options) as options:
        found = api.suggest(
            scenario,
            target or (),
            targets=targets,
            edit=edit,
            pin=pin or (),
            count=count,
            write=write,
            **options,
        )
    written = list(map(str, found.written))
    print_run(found.run, as_json, status=found.status, written=written)
    if not as_json:
        for path in written:
            print(f"Updated {path}")
        firsts = (level["suggestions"][0] for level in found.levels)
        if write and sum(bool(f["values"]) and f["status"] in MET for f in firsts) > len(written):
            print("Only TOML level files are rewritten. Make the other edits in your own editor.")
    leave(_STATUSES.get(found.status, 0))


@plays
def generate(
    options: "Options",
    scenario: ScenarioFile,
    into: Annotated[str, option("--into", "DIR", "Where the new level files go.")],
    target: _Aims = None,
    targets: Annotated[
        str | None, option("--targets", "FILE.csv", "Makes a level for each row.")
    ] = None,
    count: Annotated[int | None, option("--count", "N", "How many, for --target.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draft new levels in the style of the scenario's, and bring each to its targets."""
    from simtiles.api import generate as api
    from simtiles.cli.progress import watched

    with watched(options) as options:
        found = api.generate(
            scenario, target or (), into=into, targets=targets, count=count, **options
        )
    written = list(map(str, found.written))
    print_run(found.run, as_json, status=found.status, written=written)
    if not as_json:
        print(f"Wrote {len(written)} level file{'s' * (len(written) != 1)} into {into}")
        if len(written) < len(found.levels):
            print(f"Those not shown to meet their targets are in {found.run.path / 'drafts'}")
    leave(_STATUSES.get(found.status, 0))


@plays
def watch(
    options: "Options", scenario: ScenarioFile, targets: Targets = None, as_json: AsJson = False
) -> None:
    """Play each level as it is saved, say what changed, and keep the report fresh."""
    from simtiles.api import watch as api
    from simtiles.report.findings.designs import change_in_words
    from simtiles.report.words import NOT_PEOPLE
    from simtiles.store.files import to_json

    if not as_json:
        print(f"Ctrl-C stops it. {NOT_PEOPLE}", file=sys.stderr)
    for news in api.watch(scenario, targets=targets, **options):
        change = news.change
        text = change_in_words(change) if change else news.text
        if as_json:
            print(
                to_json(
                    {"kind": news.kind, "text": text, **(change.figures if change else {})}, None
                )
            )
        else:
            print({"error": "error: ", "report": "Report: "}.get(news.kind, "") + text)
            for concern in change.concerns if change else ():
                print(f"  Look: {concern}.")
        sys.stdout.flush()

from dataclasses import asdict
from typing import Annotated, Literal

from simtiles.cli.exits import FAILED, UNDECIDED, leave
from simtiles.cli.flags import (
    AsJson,
    PluginFiles,
    ScenarioFile,
    Sets,
    Workers,
    argument,
    option,
    overrides_of,
)


def verify(
    scenario: ScenarioFile,
    log: Annotated[str, argument("LOG.jsonl", "A client's games, one to a line.")],
    level: Annotated[str | None, option("--level", "NAME", "In place of each game's own.")] = None,
    variant: Annotated[str | None, option("--variant", "NAME", "Likewise.")] = None,
    undecided: Annotated[
        Literal["pass", "fail"] | None,
        option("--undecided", "pass|fail", "Exits 0 or 1, not 3, if something was not compared."),
    ] = None,
    sets: Sets = None,
    plugin: PluginFiles = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Play a client's logged games under the scenario's rules, and say where they differ."""
    from simtiles.api import verify as api
    from simtiles.report.differences import verification_lines
    from simtiles.store.files import to_json

    overrides = overrides_of(sets)
    found = api.verify(
        scenario,
        log,
        level=level,
        variant=variant,
        overrides=overrides,
        plugins=plugin or (),
        workers=workers,
    )
    if as_json:
        first = {kind: asdict(difference) for kind, difference in found.first.items()}
        explanations = list(map(asdict, found.explanations))
        shown = {
            "status": found.status,
            "passed": found.passed,
            **{key: value for key, value in vars(found).items() if key != "follower"},
            "first": first,
            "explanations": explanations,
        }
        print(to_json(shown))
    else:
        print("\n".join(verification_lines(found)))
    status = found.status if found.status != "undecided" or not undecided else undecided
    leave({"pass": 0, "fail": FAILED, "undecided": UNDECIDED}[status])

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from simtiles.cli.exits import FAILED, UNDECIDED, leave
from simtiles.cli.flags import AsJson, ScenarioFile, option, plays

if TYPE_CHECKING:
    from simtiles.api.options import Options


@plays
def check(
    options: "Options",
    scenario: ScenarioFile,
    baseline: Annotated[str | None, option("--baseline", "FILE", "Compares with this.")] = None,
    save_baseline: Annotated[
        str | None, option("--save-baseline", "FILE", "Writes this run as a baseline.")
    ] = None,
    junit: Annotated[Path | None, option("--junit", "FILE", "Writes JUnit XML.")] = None,
    markdown: Annotated[Path | None, option("--markdown", "FILE", "Writes a job summary.")] = None,
    undecided: Annotated[
        Literal["pass", "fail"] | None,
        option("--undecided", "pass|fail", "Exits 0 or 1, not 3, if a check is undecided."),
    ] = None,
    missing: Annotated[
        Literal["warn", "fail"],
        option("--missing", "warn|fail", "For a setup that escapes its checks; fail by default."),
    ] = "fail",
    as_json: AsJson = False,
) -> None:
    """Judge the scenario's checks."""
    from simtiles.api.check import check_loaded
    from simtiles.api.options import prepare
    from simtiles.cli.progress import watched
    from simtiles.report import terminal, verdicts
    from simtiles.report.view import View
    from simtiles.store.destinations import JUNIT, SUMMARY, destination
    from simtiles.store.files import to_json

    began = time.monotonic()
    xml, summary = (
        destination("--junit", junit, JUNIT),
        destination("--markdown", markdown, SUMMARY),
    )
    with watched(options) as options:
        loaded = prepare(scenario, options)
        found = check_loaded(loaded, baseline, save_baseline, missing, options, [xml, summary])
    loaded, notes = found.scenario, found.notes
    games = (found.played.scenario if found.played else loaded).games
    results = [dict(vars(result)) for result in found.results]
    of_journeys = [each for _, each in loaded.source.journey_checks] if loaded.source else []
    is_needed = any(each.against == "baseline" for each in (*loaded.checks, *of_journeys))
    given: dict[str, object] = {
        "baseline": baseline or (is_needed and save_baseline),
        "undecided": undecided,
    }
    given |= {"missing": missing if missing != "fail" else None, "out": options["out"]}
    for result in results:
        result["command"] = verdicts.reproduce(result, loaded, games, given.items())
    if xml:
        xml.write(
            verdicts.junit(results, loaded, notes, undecided == "pass", time.monotonic() - began),
        )
    if summary:
        summary.write(
            verdicts.job_summary(
                results, loaded, [*verdicts.remarks(loaded, found.answered), *notes]
            ),
        )
    if as_json:
        print(
            to_json(
                {
                    "status": found.status,
                    "checks": results,
                    "notes": notes,
                    "answered": found.answered,
                    "skipped": loaded.skipped,
                }
            )
        )
    else:
        if found.played:
            terminal.show_heading(found.played)
            terminal.show_asked(View(found.played))
        else:
            terminal.say(loaded.title, "bold")
        terminal.show_remarks(loaded, found.answered)
        terminal.show_checks(results, loaded.game, notes)
        for command in verdicts.commands(results):
            terminal.say(f"Reproduce: {command}")
        terminal.say(verdicts.tally(results), "bold")
        if warning := verdicts.unguarded(results):
            terminal.say(warning, "bold yellow")
        if save_baseline:
            terminal.say(f"Saved the baseline {save_baseline}")
    status = (undecided or "undecided") if found.status == "undecided" else found.status
    leave({"pass": 0, "saved": 0, "fail": FAILED, "undecided": UNDECIDED}[status])

"""What checks came to: on a screen, as JUnit XML, and as a page."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

from simtiles.checks.results import (
    GONE,
    LOST,
    MISSING,
    NO_BASE,
    NO_BASELINE,
    NOTHING,
    UNCHANGED,
    UNLOADED,
    UNSETTLED,
)
from simtiles.core.shell import command
from simtiles.report import tables
from simtiles.report.parts import Line, Screen
from simtiles.report.rendering import render
from simtiles.report.words import remarks, some
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.model import KEYS, Scenario, source_of
from simtiles.scenario.schema import MAIN
from simtiles.scenario.values import write_value
from simtiles.store.files import write_file
from simtiles.store.tables import Row

_ROWS, _SCREEN_ROWS, _FEW_ROWS = 500, 200, 40
_REMEDIES = {
    **dict.fromkeys((LOST, NO_BASE), "narrow the check with `level`, `variant` or `bot`"),
    UNLOADED: "leave it out of `levels`",
}


def status_of(statuses: Collection[str]) -> str:
    """Of the whole command. An unguarded level counts as undecided, and an accepted one passes."""
    counted = {{"unguarded": "undecided", "accepted": "pass"}.get(each, each) for each in statuses}
    return next((word for word in ("fail", "undecided", "pass") if word in counted), "saved")


def title_of(results: Sequence[Row]) -> str:
    counts = Counter(result["status"] for result in results)
    failed, undecided = counts["fail"], counts["undecided"]
    titles = {
        "fail": f"{failed:,} checks fail" if failed > 1 else "A check fails",
        "undecided": f"{undecided:,} checks are undecided"
        if undecided > 1
        else "A check is undecided",
        "pass": "The checks pass",
    }
    return titles.get(status_of(set(counts)), "The baseline is saved")


def tally(results: Sequence[Row]) -> str:
    counts = Counter(result["status"] for result in results)
    if counts.keys() <= {"skipped"} and not escaped(results):
        return "Checks: none was judged, and the baseline is saved."
    words = {"pass": "passed", "fail": "failed", "undecided": "undecided", "skipped": "skipped"}
    words |= {status: status for status in ("unguarded", "accepted") if counts[status]}
    return (
        "Checks: " + ", ".join(f"{word} {counts[status]}" for status, word in words.items()) + "."
    )


def escaped(results: Sequence[Row]) -> str:
    """What to do about setups that nothing could be judged for."""
    missing = [
        result
        for result in results
        if result["reason"] in MISSING and result["status"] != "accepted"
    ]
    if not missing:
        return ""
    places = some(dict.fromkeys(map(tables.check_place, missing)))
    if missing[0]["status"] == "skipped":
        return (
            f"WARNING: some checks were not made on {places}. Without --missing warn, that fails."
        )
    remedies = {_REMEDIES.get(result["reason"], "save the baseline again") for result in missing}
    return (
        f"Some checks could not be made on {places}. If that is meant, "
        f"{', '.join(sorted(remedies))}, or let it pass with --missing warn."
    )


def reproduce(result: Row, scenario: Scenario, given: Iterable[tuple[str, object]]) -> str:
    """The command that plays only what this result rests on. `given` are check's own flags."""
    source, flags = source_of(scenario), list[tuple[str, object]]()
    # These cannot be named alone: nothing would be left, and a journey needs every level.
    if result["reason"] in (UNLOADED, GONE, NOTHING) or result["metric"].startswith(f"{JOURNEY}:"):
        flags += [(key, name) for key, names in source.only.items() for name in names]
    else:
        flags += [(key, result[key]) for key in KEYS if (key, result[key]) != ("level", MAIN)]
    flags += [("seed", scenario.seed)]
    flags += [("set", f"{key}={write_value(value)}") for key, value in source.overrides.items()]
    flags += [("plugin", file) for file in source.plugin_files]
    flags += [("skip-bad-levels", True)] if source.skip_bad_levels else []
    return command("check", scenario.where, [*flags, *(flag for flag in given if flag[1])])


def junit(
    results: Sequence[Row], scenario: Scenario, notes: Sequence[str], lenient: bool, seconds: float
) -> str:
    """An undecided check is an error, unless `lenient`: CI should show why the job is red."""
    tags = {"fail": "failure", "skipped": "skipped"}
    tags |= dict.fromkeys(("undecided", "unguarded"), "skipped" if lenient else "error")
    counts = Counter(tags.get(result["status"]) for result in results)
    totals = {"tests": len(results), "failures": counts["failure"], "errors": counts["error"]}
    attributes = {key: str(n) for key, n in (totals | {"skipped": counts["skipped"]}).items()}
    attributes["time"] = f"{seconds:.3f}"
    share = f"{seconds / max(len(results), 1):.6f}"  # checks share games, so none has its own time
    root = ElementTree.Element("testsuites", attributes, name=scenario.title)
    suite = ElementTree.SubElement(root, "testsuite", attributes, name=scenario.title)
    for result in results:
        name, place = f"{result['metric']} {result['bounds']}", tables.check_place(result)
        case = ElementTree.SubElement(suite, "testcase", classname=place, name=name, time=share)
        numbers = tables.check_numbers(result)
        if tag := tags.get(result["status"]):
            problem = ElementTree.SubElement(case, tag, message=f"{result['status']}: {numbers}")
            problem.text = f"{name}\n{numbers}\nReproduce with: {result['command']}"
        else:
            ElementTree.SubElement(case, "system-out").text = numbers
    if notes:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(notes)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def commands(results: Sequence[Row]) -> list[str]:
    unsettled = (result for result in results if result["status"] in UNSETTLED)
    return list(dict.fromkeys(result["command"] for result in unsettled))


def screen_of(results: Sequence[Row], notes: Sequence[str]) -> Screen:
    is_long = len(results) > _FEW_ROWS
    quiet = {("pass", UNCHANGED)} if is_long else set()
    if all(result["reason"] == NO_BASELINE for result in results):  # a first baseline is saved
        quiet = {("skipped", NO_BASELINE)}
    if shown := [r for r in results if (r["status"], r["reason"]) not in quiet]:
        yield tables.checks(shown, _SCREEN_ROWS)
    yield Line()
    yield from (Line(note, "yellow") for note in notes)
    yield from (Line(f"Reproduce: {each}") for each in commands(results))
    yield Line(tally(results), "bold")
    if warning := escaped(results):
        yield Line(warning, "bold yellow")


def write_pages(folder: Path, results: Sequence[Row], scenario: Scenario) -> None:
    """The report of a check that played no games."""
    notes = remarks(scenario, len(scenario.setups))
    table = tables.checks(results, _ROWS)
    values = {
        "title": title_of(results),
        "subtitle": scenario.title,
        "tally": tally(results),
        "table": table,
        "notes": notes,
    }
    write_file(folder / "report.html", render("checks.html", __package__, **values))
    write_file(folder / "report.md", render("checks.md", __package__, **values))

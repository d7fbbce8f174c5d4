"""The Markdown for a pull request: the verdict, and a line for each level that changed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite, isnan

from simtiles.checks.results import EVERY_METRIC, GONE, LACKING, NO_BASELINE, UNSETTLED, WORST_FIRST
from simtiles.report.rendering import render
from simtiles.report.words import interval, number, remarks, some
from simtiles.scenario.journey import ALL, JOURNEY
from simtiles.scenario.metrics import is_known, parse_metric
from simtiles.scenario.model import KEYS, Scenario, SetupKey
from simtiles.scenario.schema import MAIN
from simtiles.store.tables import Row
from simtiles.studies.check.reports import escaped, status_of, tally

_MOST_LINES, _MOST_NOTES, _TITLE_LENGTH = 15, 4, 200  # so that it fits one screen
_MARKS = dict(zip(WORST_FIRST, "❌🚧❔⚪📝✅", strict=True))
_COUNTED = {"fail": "failed", "pass": "passed", "skipped": "not judged"}
_VERDICTS = {
    "fail": "❌ Failed",
    "undecided": "❔ Undecided",
    "pass": "✅ Passed",
    "saved": "💾 Saved",
}
_UNCOVERED = "No check covers it"


def job_summary(
    results: Sequence[Row],
    scenario: Scenario,
    edits: Mapping[SetupKey, str] | None,
    notes: Sequence[str],
    undecided: str | None,
) -> str:
    """`edits` are None where there is no baseline."""
    by_level, has_baseline = _news(results, edits or {}), edits is not None
    ranked = sorted((min(own, key=_rank) for own in by_level.values()), key=_rank)
    lines = [_line(row, by_level[_place(row)], scenario) for row in ranked[:_MOST_LINES]]
    lines += [_more(ranked[_MOST_LINES:])] if ranked[_MOST_LINES:] else []
    if rest := len({_place(setup.names) for setup in scenario.measured} - by_level.keys()):
        noun = "setup" if MAIN in scenario.names("level") else "level"
        lines.append(_rest(rest, noun, bool(by_level), has_baseline))
    notes = [*remarks(scenario, 0), *notes]
    more = [f"And {len(notes) - _MOST_NOTES:,} more; --json lists them all."]
    status = status_of({row["status"] for row in results})
    verdict = _VERDICTS[status]
    if status == "undecided" and undecided:
        verdict += f", which counts as a {'pass' if undecided == 'pass' else 'failure'}"
    return render(
        "summary.md",
        __package__,
        verdict=verdict,
        title=scenario.title[:_TITLE_LENGTH],
        tally=tally(results),
        warning=escaped(results),
        lines=lines,
        notes=notes[:_MOST_NOTES] + more * (len(notes) > _MOST_NOTES),
        command=next((row["command"] for row in ranked if row["status"] in UNSETTLED), ""),
    )


def _news(results: Sequence[Row], edits: Mapping[SetupKey, str]) -> dict[str, list[Row]]:
    """By level: the results of what was edited, and all that did not pass."""
    by_level = defaultdict(list)
    for row in results:
        if row["edit"] or (row["status"] != "pass" and row["reason"] != NO_BASELINE):
            by_level[_place(row)].append(row)
    for key, edit in edits.items():
        row = {"edit": edit, "status": "skipped", "metric": EVERY_METRIC, "reason": _UNCOVERED}
        row |= zip(KEYS, key, strict=True)
        by_level.setdefault(_place(row), [row])
    return by_level


def _place(row: Row) -> str:
    """What has one line: a level, or each setup where there are no levels."""
    if row["level"] == MAIN:
        return f"{row['variant']} / {row['bot']}"
    return "The journey" if (row["level"], row["bot"]) == (ALL, JOURNEY) else str(row["level"])


def _rank(row: Row) -> tuple[int, float]:
    """The worst verdict first, and among those the largest change for its size."""
    change = abs(row["value"] - row["base"]) if row.get("against") else 0
    size = change if row.get("unit") == "share" else change / (abs(row.get("base", 1)) or 1)
    return WORST_FIRST.index(row["status"]), 0 if isnan(size) else -size


def _line(row: Row, of_level: Sequence[Row], scenario: Scenario) -> str:
    names = [row[key] for key in ("variant", "bot") if len(scenario.names(key)) > 1]
    place = _place(row)
    if row["level"] != MAIN and (names := [name for name in names if name != JOURNEY]):
        place += f" ({', '.join(names)})"
    edit = {LACKING: "new", GONE: "removed"}.get(row["reason"], "")
    sentences = [row["edit"] or edit, _finding(row, scenario)]
    sentences += ["Accepted"] if row["status"] == "accepted" else []
    if others := sum(each["status"] in UNSETTLED for each in of_level if each is not row):
        sentences.append(f"{others} more of its checks did not pass")
    return f"{_MARKS[row['status']]} {place}: " + ". ".join(filter(None, sentences)) + "."


def _finding(row: Row, scenario: Scenario) -> str:
    is_explained = row["status"] == "accepted" and row["reason"] in (LACKING, GONE)
    reason = "" if is_explained else row["reason"]
    if row["metric"] == EVERY_METRIC or isnan(row["value"]):
        about = "" if row["metric"] == EVERY_METRIC else f"{row['metric']}: "
        return about + reason if about else reason[:1].upper() + reason[1:]
    name, unit = row["metric"], row["unit"]
    label = parse_metric(name, scenario.game).label if is_known(name, scenario.game) else name
    if not row["against"]:
        figures = interval(row["value"], row["low"], row["high"], unit)
    else:
        half = (row["high"] - row["low"]) / 2
        before, after = (number(row[side], unit, half) for side in ("base", "value"))
        change = row["value"] - row["base"] if isfinite(row["value"] + row["base"]) else None
        moved = interval(change, row["diff_low"], row["diff_high"], unit, signed=True)
        moved = moved.replace("%", "").replace(" (", ", from ").removesuffix(")")
        figures = f"{before} → {after}" + (f" ({moved})" if change is not None else "")
        figures += " against base" * (row["against"] != "baseline")
    return ", ".join(filter(None, (f"{label} {figures}", reason)))


def _more(rows: Sequence[Row]) -> str:
    counts = Counter(row["status"] for row in rows)
    parts = []
    for status in filter(counts.get, WORST_FIRST):
        names = some((_place(row) for row in rows if row["status"] == status), 8)
        listed = f" ({names})" if status in UNSETTLED else ""
        parts.append(f"{counts[status]:,} {_COUNTED.get(status, status)}{listed}")
    return f"And {len(rows):,} more, which the report lists: {', '.join(parts)}."


def _rest(count: int, noun: str, has_others: bool, has_baseline: bool) -> str:
    levels = f"{count:,}{' other' * has_others} {noun}{'s' * (count != 1)}"
    verb = "is" if count == 1 else "are"
    return f"{levels} {verb} unchanged." if has_baseline else f"{levels} broke no bound."

"""The few plain sentences that a report opens with, computed from the run."""

from simtiles.report.findings import levels, players, runs, studies
from simtiles.report.findings.finding import Finding
from simtiles.report.view import View

_FINDERS = (
    runs.outdated,
    players.accuracy,
    players.flagged,
    studies.tuning,
    studies.sweep,
    studies.idle_axes,
    studies.tips,
    studies.changes,
    runs.checks,
    levels.skipped,
    levels.concerns,
    runs.capped,
    levels.off_target,
    levels.hard,
    levels.stars,
    runs.unusual,
    runs.skill,
    runs.precision,
)


def findings(view: View) -> list[Finding]:
    found = [finding for finder in _FINDERS for finding in finder(view)]
    if view.study or (len(view.levels) == 1 and any(f.kind == "change" for f in found)):
        return found
    return [runs.overview(view), *found]

"""The few plain sentences that a report opens with, computed from the run."""

from collections.abc import Callable, Iterable

from simtiles.report.findings import designs, levels, players, runs, studies
from simtiles.report.findings.finding import Finding
from simtiles.report.journeys import answers, luck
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
    runs.headline_measures,
    runs.checks,
    levels.skipped,
    levels.concerns,
    runs.capped,
    levels.off_target,
    levels.hard,
    levels.bot_matters,
    levels.stars,
    runs.unusual,
    runs.skill,
    runs.precision,
)
# These say little of the levels' design, so nothing else stands under their verdicts.
_ALWAYS = (runs.outdated, levels.skipped, runs.capped)
_OF_A_STUDY: dict[str, tuple[Callable[[View], Iterable[Finding]], ...]] = {
    "calibrate": (players.accuracy, players.flagged, *_ALWAYS),
    "train": (studies.training, *_ALWAYS),
    "suggest": (designs.suggested, *_ALWAYS),
    "generate": (designs.generated, *_ALWAYS),
    "journey": (answers.findings, runs.checks, runs.outdated, levels.skipped),
    "deals": (luck.findings, *_ALWAYS),
}


def findings(view: View) -> list[Finding]:
    finders = _OF_A_STUDY.get(view.study.get("kind", ""), _FINDERS)
    found = [finding for finder in finders for finding in finder(view)]
    if view.study or (len(view.levels) == 1 and any(f.kind == "change" for f in found)):
        return found
    return [runs.overview(view), *found]

"""The page of a check that played games."""

from collections.abc import Iterator

from typing_extensions import TypedDict

from simtiles.checks.results import BASELINE
from simtiles.report import commands, tables
from simtiles.report.findings import runs
from simtiles.report.parts import Alert, Finding, Step, Table
from simtiles.report.presenter import StudyPresenter
from simtiles.studies.check.reports import escaped, tally, title_of

_ROWS = 120


class Checking(TypedDict):
    """Its verdicts are the manifest's `checks`, as any run's are."""


class CheckPresenter(StudyPresenter[Checking]):
    def title(self) -> str:
        return title_of(self.run.manifest["checks"])

    def own_findings(self) -> Iterator[Finding]:
        results = self.run.manifest["checks"]
        yield Finding("answer", tally(results))
        yield from runs.checks(self)
        if warning := escaped(results):
            yield Alert("escaped", warning)

    def answer(self) -> list[Table]:
        return [tables.checks(self.run.manifest["checks"], _ROWS)]

    def next_steps(self) -> Iterator[Step]:
        results = self.run.manifest["checks"]
        changed = [r for r in results if r["against"] == BASELINE and r["status"] == "fail"]
        own = commands.given(self, "accepted") or commands.given(self, "baseline")
        if changed and own and not commands.given(self, "set"):  # a trial is no baseline
            usual = ((flag, None) for flag in ("accepted", "games", "seed"))
            flags = *usual, ("baseline", own[0]), ("save-baseline", own[0])
            if command := commands.again(self, "check", *flags):
                text = (
                    "Undo the change. Or if it is meant, save the baseline again and commit both."
                )
                yield Step(text, command)
        elif any(result["status"] == "fail" for result in results):
            text = "Bring what fails within its bounds, or change its check, and check again."
            yield Step(text, commands.again(self, "check", ("save-baseline", None)))
        needed = [r["games_needed"] or 0 for r in results if r["status"] == "undecided"]
        if any(needed) and (
            command := commands.again(self, "check", ("max-games", 2 * max(needed)))
        ):
            yield Step("Allow more games, to decide what is undecided.", command)

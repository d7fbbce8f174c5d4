"""How a run is told: in findings, in sections of its page, and on one screen.

A command with a result of its own subclasses `StudyPresenter`, and so `report/` need not know it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar, Generic, TypeAlias, TypeVar, cast

from simtiles.report import next_steps, tables
from simtiles.report.findings import levels, players, runs, variants
from simtiles.report.parts import Finding, Line, Screen, Section, Step, Table
from simtiles.report.view import Focus, View
from simtiles.report.words import NOT_PEOPLE, remarks
from simtiles.scenario.model import Scenario
from simtiles.store.run import Run

if TYPE_CHECKING:
    from simtiles.report.canvas import Canvas


S = TypeVar("S")
Finder: TypeAlias = Callable[[View], Iterable[Finding]]
SCREEN_ROWS = 16
_CHANGES, _COLUMNS, _SKIPPED = 6, 4, 100

# Where the figures come from; and what is wrong with the levels, or with the run.
PREMISES: tuple[Finder, ...] = (runs.outdated, players.model, players.flagged)
TROUBLES: tuple[Finder, ...] = (
    *(runs.checks, levels.skipped, levels.concerns, runs.capped, levels.off_target, levels.hard),
    *(levels.stalling, levels.bot_matters, levels.stars, runs.unusual, runs.skill, runs.precision),
)
# Those that hold for any answer.
CAVEATS: tuple[Finder, ...] = (runs.outdated, players.model, levels.skipped, runs.capped)


class Presenter(View):
    """That of a plain run."""

    TABLES: ClassVar[tuple[str, ...]] = ()  # its own that --json has
    IS_CONFIRMATION: ClassVar[bool] = False  # its games confirm what a search has found
    IS_STUDY: ClassVar[bool] = False  # its page has its own answer, and only links to the run's

    def title(self) -> str:
        return self.scenario.title

    def findings(self) -> Iterator[Finding]:
        found = list(self.found_by(*PREMISES, variants.changes, runs.headline_measures, *TROUBLES))
        if self.levels[1:] or not any(finding.kind == "change" for finding in found):
            yield runs.overview(self)
        yield from found

    def found_by(self, *finders: Finder, but: Collection[Finder] = ()) -> Iterator[Finding]:
        return (finding for finder in finders if finder not in but for finding in finder(self))

    def answer(self) -> list[Table]:
        """The small tables under the findings."""
        return list(filter(None, [tables.answer(self)]))

    def next_steps(self) -> Iterable[Step]:
        return next_steps.of_a_run(self)

    def about_level(self, level: str) -> Iterable[str]:
        """What a study adds to a level's page."""
        return ()

    def sections(self, canvas: "Canvas") -> Iterable[Section]:
        """Those that come before any run's. Import charts here: matplotlib loads slowly."""
        return ()

    def screen(self) -> Screen:
        yield from self.heading()
        is_big = len(self.levels) > SCREEN_ROWS
        if is_big or self.run.has("difficulty"):
            yield from self.asked()  # which any other run has first among its main metrics
        yield from self._big_pack() if is_big else self._small_pack()
        yield from self.footing(self.scenario.has_pages)

    def _small_pack(self) -> Screen:
        yield from remarks_on(self.scenario)
        yield from (
            self.difficulties() if self.run.has("difficulty") else [self.figures(SCREEN_ROWS)]
        )
        if self.variants[1:] and self.episode:
            yield from self.answer()
        elif self.main_changes:
            yield tables.rises_and_falls(self, _CHANGES, labels=False)
        yield from said(filter(is_news, self.findings()))

    def _big_pack(self) -> Screen:
        """What to do, the totals, and the hardest levels."""
        yield from (Line(text, "yellow") for text in next_steps.to_do(self))
        yield from (Line(text, "dim") for text in remarks(self.scenario, 0))
        yield from filter(None, [tables.answer(self, _COLUMNS)])
        if self.run.has("difficulty"):
            yield tables.hardest(self, _CHANGES)

    def heading(self) -> Screen:
        scenario, seconds = self.scenario, self.run.manifest["timing"]["seconds"]
        total, each = self.game_counts
        games = f"{total} games of {scenario.game_name} ({each} each) in {seconds:.1f} s"
        if self.IS_CONFIRMATION:  # the search took most of the games, and of the time
            games = (
                f"Figures are from fresh games of {scenario.game_name} that the search never saw"
            )
        yield Line(scenario.title, "bold")
        yield Line(f"{games}, seed {scenario.seed}; ± is a 95% interval", "dim")

    def asked(self, but: Collection[str] = ()) -> Screen:
        """The metrics of --metric."""
        if asked := [self.metric(name) for name in self.run.manifest["asked"] if name not in but]:
            yield tables.by_setup(self, asked, self.scenario.setups, 2 * SCREEN_ROWS, labels=False)

    def difficulties(self) -> Screen:
        yield tables.difficulty(self, 2 * SCREEN_ROWS)
        yield Line("Win rate, then attempts per win.", "dim")

    def figures(self, most: int = 60, labels: bool = False) -> Table:
        """The main metrics of each setup."""
        setups = self.scenario.measured
        if len(setups) <= _COLUMNS:
            return tables.by_metric(self, self.headline, setups, labels)
        return tables.by_setup(self, self.headline[:4], setups, most, labels)

    def footing(self, has_pages: bool = False) -> Screen:
        report = self.run.path / "report.html"
        yield Line(NOT_PEOPLE, "dim")
        if has_pages and report.exists():
            yield Line(
                "Each level's page in the report shows where it is lost, and its star scores.",
                "dim",
            )
        yield Line(f"Report: {report}" if report.exists() else f"Tables: {self.run.path}")


class StudyPresenter(Presenter, Generic[S]):
    """That of a command whose result, as `run.json` keeps it, is an `S`."""

    IS_STUDY = True

    def __init__(self, run: Run, focus: Focus | None = None) -> None:
        super().__init__(run, focus)
        self.study = cast(S, run.manifest["study"])

    def own_findings(self) -> Iterable[Finding]:
        return ()

    def findings(self) -> Iterator[Finding]:
        yield from self.own_findings()
        yield from self.found_by(*CAVEATS)

    def answer(self) -> list[Table]:
        return []

    def next_steps(self) -> Iterable[Step]:
        return ()

    def own_screen(self) -> Screen:
        yield from self.answer()
        yield from said(self.findings())

    def screen(self) -> Screen:
        yield from self.heading()
        yield from self.asked()
        yield from remarks_on(self.scenario)
        yield from self.own_screen()
        yield from self.footing()


def is_news(finding: Finding) -> bool:
    """Whether a screen's tables leave it unsaid."""
    return finding.warns or finding.kind in ("no_change", "players")


def said(findings: Iterable[Finding]) -> Screen:
    yield Line()
    yield from (Line(finding.text, "yellow" if finding.warns else "") for finding in findings)


def remarks_on(scenario: Scenario, answered: int = 0) -> Screen:
    yield from (Line(text, "dim") for text in remarks(scenario, answered))
    if scenario.skipped:
        yield tables.skipped(scenario, _SKIPPED)

"""What an edit did to a level, told at once and then more sharply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from simtiles.core.batch import Json
from simtiles.core.game import RANDOM_BOT
from simtiles.core.text import fold_name
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.report.words import in_points, interval, number
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.metrics import Metric, applies, headline
from simtiles.scenario.model import Scenario, Setup
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.stats.difference import Difference, difference
from simtiles.stats.estimate import estimate
from simtiles.stats.intervals import Estimate
from simtiles.store.sample import SetupSample

_FIRST_GAMES, _GROWTH, _MOST_GAMES = 200, 8, 100_000
_MOST_KEPT = 8  # setups whose games are held, since a designer works on a few levels at a time


@dataclass(frozen=True)
class Change:
    level: str
    bot: str
    metric: Metric
    games: int
    is_final: bool
    after: Estimate
    difference: Difference | None  # None for a new level
    concerns: list[str] = field(default_factory=list)  # likely mistakes that the edit brought

    @property
    def figures(self) -> Json:
        after, moved = self.after, self.difference
        found: Json = {"level": self.level, "bot": self.bot, "metric": self.metric.name}
        found |= {"games": self.games, "final": self.is_final, "concerns": self.concerns}
        found |= {"after": after.mean, "low": after.low, "high": after.high}
        if moved:
            low, high = moved.interval()
            found |= {"before": moved.base.mean, "diff_low": low, "diff_high": high}
        return found

    @property
    def words(self) -> str:
        """As "05: 23% to 31% (+8 ±3)"."""
        unit, after, moved = self.metric.unit, self.after, self.difference
        what = "" if self.metric.name == "win_rate" else f"{self.metric.label.lower()} "
        text = interval(after.mean, after.low, after.high, unit)
        if moved:
            low, high = moved.interval()
            before, now = (number(e.mean, unit, (high - low) / 2) for e in (moved.base, after))
            by = in_points(interval(moved.diff, low, high, unit, signed=True)).removesuffix(" pts")
            text = f"{before} to {now} ({by.replace(' (', ', ').rstrip(')')})"
        return f"{self.level}: {what}{text}, {self.bot} bot, {self.games:,} games"


@dataclass(frozen=True)
class _Version:
    """It holds no scenario, or each level could keep another copy of the pack in memory."""

    setup: Setup
    key: str
    seed: int
    max_moves: int
    games: int


class Tracker:
    """Follows one bot under the first variant: the first bot that tries to win."""

    def __init__(self, scenario: Scenario, pool: Pool, asked: Sequence[Metric] = ()) -> None:
        self._pool, self._asked = pool, asked
        self._versions = _versions(scenario)
        self._waiting: dict[str, _Version | None] = {}  # by level, what it is compared with
        self._played: dict[str, tuple[Setup, MemoryEvaluator]] = {}  # by fingerprint

    def warm_up(self) -> None:
        """So that the first save does not wait for kernels or imports."""
        versions = {each.setup.kernels: each for each in self._versions.values()}
        for version in versions.values():
            metric, (sample,) = headline([version.setup])[0], self._samples([version], 16)
            difference(metric, sample, sample, paired=True)

    def take_in_plugins(self, scenario: Scenario) -> None:
        """They were loaded again. If what they read has changed, the old games cannot be played."""
        pool = self._pool
        if pool.evidence.unseen or pool.evidence.changed():
            self._versions, self._played = {}, {}
        pool.evidence = pool.first_evidence = Evidence()
        check_repeats(scenario, pool)

    def update(self, scenario: Scenario, is_whole: bool) -> None:
        """Take in levels that were read again."""
        versions = _versions(scenario)
        for level, version in versions.items():
            if (before := self._versions.get(level)) is None or before.key != version.key:
                self._waiting[level] = before
        self._versions = versions if is_whole else self._versions | versions
        self._waiting = {k: v for k, v in self._waiting.items() if k in self._versions}

    def changes(self, is_outdated: Callable[[], bool]) -> Iterator[Change]:
        """Each waiting level, on ever more games, until they are done or another save comes."""
        games = _FIRST_GAMES
        while self._waiting:
            for level in list(self._waiting):
                if is_outdated():
                    return
                change = self._change(self._versions[level], self._waiting[level], games)
                if change.is_final:
                    del self._waiting[level]
                yield change
            games *= _GROWTH

    def _change(self, new: _Version, old: _Version | None, games: int) -> Change:
        setup, most = new.setup, min(new.games, _MOST_GAMES)
        metric = next((m for m in self._asked if applies(m, setup)), headline([setup])[0])
        concerns = setup.game.concerns(setup.rules)
        if old:
            concerns = [c for c in concerns if c not in old.setup.game.concerns(old.setup.rules)]
        both = [new, old] if old and applies(metric, old.setup) else [new]
        after, *before = self._samples(both, count := min(games, most))
        is_paired = new.seed == both[-1].seed
        moved = difference(metric, before[0], after, is_paired) if before else None
        figures = (count, count == most, estimate(metric, after), moved)
        return Change(setup.level, setup.bot, metric, *figures, concerns * (games == _FIRST_GAMES))

    def _samples(self, versions: list[_Version], games: int) -> list[SetupSample]:
        samples = []
        for version in versions:
            new = version.setup, MemoryEvaluator(version.seed, version.max_moves, self._pool)
            # The newest goes last.
            setup, evaluator = self._played[version.key] = self._played.pop(version.key, new)
            evaluator.play([setup], games, "Playing")
            samples.append(evaluator.sample(setup, games))
        self._played = dict(list(self._played.items())[-_MOST_KEPT:])
        return samples


def _versions(scenario: Scenario) -> dict[str, _Version]:
    versions = {}
    for level in scenario.names("level"):
        setups = scenario.by_level[fold_name(level)]
        setup = next((s for s in setups if s.kind != RANDOM_BOT), setups[0]).rests_on[0]
        versions[level] = _Version(
            setup, fingerprint(scenario, setup), scenario.seed, scenario.max_moves, scenario.games
        )
    return versions

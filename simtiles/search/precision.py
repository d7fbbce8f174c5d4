"""--precision: playing until intervals are narrow enough."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.scenario.metrics import Metric, applies, metric_for
from simtiles.scenario.model import Scenario
from simtiles.scenario.values import NUMBER, read_number
from simtiles.stats.analysis import analyze
from simtiles.stats.bounds import is_precise
from simtiles.stats.estimate import estimate
from simtiles.store.run import Run
from simtiles.store.stored_games import StoredGames


@dataclass(frozen=True)
class Precision:
    metric: Metric
    half_width: float
    relative: bool

    def is_met(self, run: Run, pool: Pool) -> bool:
        setups = [setup for setup in run.scenario.setups if applies(self.metric, setup)]
        return all(analyze(pool, [(self._is_met_by, [run.stored(setup)]) for setup in setups]))

    def _is_met_by(self, stored: StoredGames) -> bool:
        found = estimate(self.metric, stored.sample())
        return is_precise(found, self.half_width * (found.mean if self.relative else 1))


def read_precisions(texts: Sequence[str], scenario: Scenario) -> list[Precision]:
    wanted = []
    for text in texts:
        name, _, width = text.rpartition("=")
        found = re.fullmatch(rf"\s*({NUMBER})\s*(%?)\s*", width)
        if not name or not found or read_number(found[1]) <= 0:
            raise InputError(
                f"--precision {text[:60]}: write METRIC=HALF_WIDTH, like moves=0.1 or score=1%"
            )
        metric = metric_for(name, scenario.setups, "--precision")
        wanted.append(
            Precision(metric, read_number(found[1]) / (100 if found[2] else 1), bool(found[2]))
        )
    return wanted


def stops(games: int) -> Iterator[int]:
    """The counts at which a run may stop. They are fixed, so that timing cannot change a result."""
    count = 1000
    while count < games:
        yield count
        if count * 3 // 2 < games:
            yield count * 3 // 2
        count *= 2
    yield games

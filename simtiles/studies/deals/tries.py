"""Playing each deal many times, and writing the kindest or the harshest down as rules."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from pydantic import ValidationError

from simtiles.core.batch import CAPPED, END, WON, Array, Json
from simtiles.play.compiling import compile_kernels
from simtiles.play.job import Job
from simtiles.play.lockstep import Lockstep
from simtiles.play.pool import Pool
from simtiles.scenario.layers import with_values
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.plugins import running
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.stats.intervals import of_share

_BATCH = 1024
_SHORTLIST, _LEAST_CONFIRMING = 3, 400


@dataclass(frozen=True, eq=False)
class _Tries(Job):
    """Its result is how each game ended."""

    setup: Setup
    seed: int
    max_moves: int
    deals: Array
    tries: Array

    def __str__(self) -> str:
        return f"deals {self.deals[0]} to {self.deals[-1]} of {self.setup}"

    @property
    def games(self) -> int:
        return len(self.deals)

    @property
    def is_risky(self) -> bool:
        return self.setup.is_users

    def played(self, result: Array) -> int:
        return self.games

    def do(self, seconds: float) -> Array:
        compile_kernels([self.setup])
        with running(self.setup.plugins):
            loop = Lockstep(self.setup, self.seed, self.max_moves, len(self.deals))
            loop.deal_again(self.deals, self.tries)
            while len(loop.live):
                loop.move()
        return loop.words[:, END].astype(np.int8)


def play_deals(
    scenario: Scenario, deals: dict[Setup, Array], tries: range, pool: Pool
) -> dict[Setup, tuple[Array, Array]]:
    """For each setup's deals: the wins in these tries, and the games that were capped."""
    total = sum(map(len, deals.values())) * len(tries)
    pool.expect(total // _BATCH, total, any(setup.is_users for setup in deals))
    pool.compile(deals)
    pool.watcher.stage("Playing deals", total)

    def jobs() -> Iterator[_Tries]:
        for setup, own in deals.items():
            for start in range(0, len(own) * len(tries), _BATCH):
                games = np.arange(start, min(start + _BATCH, len(own) * len(tries)))
                which, turn = np.divmod(games, len(tries))
                yield _Tries(setup, scenario.seed, scenario.max_moves, own[which], tries[0] + turn)

    found = {setup: np.zeros((2, len(own)), np.int64) for setup, own in deals.items()}
    for job, ends in pool.streamed(jobs()):
        places = np.searchsorted(deals[job.setup], job.deals)
        for counts, end in zip(found[job.setup], (WON, CAPPED), strict=True):
            np.add.at(counts, places, ends == end)
        pool.watcher.played(len(ends))
    return {setup: (wins, capped) for setup, (wins, capped) in found.items()}


def extremes(wins: Array, count: int, kind: bool) -> Array:
    """The numbers of the deals that won most, or least."""
    return np.sort(np.argsort(-wins if kind else wins, kind="stable")[:count])


def confirmed_deals(
    scenario: Scenario, setup: Setup, wins: Array, count: int, kind: bool, tries: int, pool: Pool
) -> list[Json]:
    """They are played as they are written down, since not all of a deal can be.

    The best few are tried again in that form, and those chosen then play fresh tries.
    """
    written = _written(scenario, setup, extremes(wins, _SHORTLIST * count, kind).tolist())
    setups = {deal: own for deal, (own, _) in written.items()}

    def wins_of(evaluator: MemoryEvaluator, deal: int, *ends: int) -> int:
        return int(np.isin(evaluator.sample(setups[deal])["end"], ends).sum())

    again = MemoryEvaluator.of(scenario, pool, ["end"])
    again.play(setups.values(), 2 * tries, "Confirming deals")
    order = sorted(setups, key=lambda d: (wins_of(again, d, WON) + wins[d]) * (-1 if kind else 1))
    fresh, games, found = again.fresh(), max(_LEAST_CONFIRMING, tries), list[Json]()
    fresh.play((setups[deal] for deal in order[:count]), games, "Confirming deals")
    for deal in order[:count]:
        rate = of_share(wins_of(fresh, deal, WON), games)
        hopeful = of_share(wins_of(fresh, deal, WON, CAPPED), games)  # had capped games been won
        found.append(
            {**setup.names, "deal": deal, "is": "kind" if kind else "harsh", "refill_queue": []}
            | written[deal][1]
            | {"win_rate": rate.mean, "low": rate.low, "high": hopeful.high}
        )
    return found


def _written(
    scenario: Scenario, setup: Setup, deals: Sequence[int]
) -> dict[int, tuple[Setup, Json]]:
    bare = replace(setup, rules=with_values(setup.rules, setup.game.after_the_deal))
    loop, written = Lockstep(bare, scenario.seed, scenario.max_moves, 1), {}
    for deal in deals:
        with running(setup.plugins):
            loop.deal(deal, 1)
        values = loop.batch.written_deal()
        with suppress(ValidationError):  # such as an opening in which no run could be avoided
            written[deal] = replace(setup, rules=with_values(setup.rules, values)), values
    return written

"""Fitting a bot's weights by play, with CMA-ES (Hansen and Ostermeier, 2001).

Each round draws some sets of weights around the best guess, plays them on the same games, and moves
toward those that did better. Every round has new games, so that none is learned by heart.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simtiles.core.batch import WON, Array
from simtiles.core.game import Training
from simtiles.play.chunk import play_table
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.play.table import Table
from simtiles.scenario.model import Setup
from simtiles.store.parts import numbers_of

CANDIDATES = 32
_LEAST_GAMES = 8  # on one level, below which setting it up costs more than playing it
_LEAST_SPREAD = 0.4  # in steps; noise would otherwise make the search close in too soon


@dataclass(frozen=True)
class Effort:
    rounds: int
    games: int = 480  # for each candidate in each round, over all levels


@dataclass(frozen=True, eq=False)
class _Trial(Job):
    """Every candidate's games on one level. Its result is how well each did, in deviations."""

    setup: Setup
    candidates: Sequence[Mapping[str, float]]
    seed: int
    max_moves: int
    numbers: range

    def __str__(self) -> str:
        return f"training on {self.setup}"

    @property
    def games(self) -> int:
        return len(self.candidates) * len(self.numbers)

    def do(self, seconds: float) -> Array:
        table, merits = Table(self.setup, self.seed, self.max_moves, len(self.numbers)), []
        for weights in self.candidates:
            table.batch.change_bot(self.setup.settings.model_copy(update={"weights": weights}))
            games = numbers_of(self.setup, play_table(table, self.numbers.start))
            merits.append(merit(self.setup, games))
        return np.asarray(np.mean(merits, axis=1) / max(float(np.std(merits)), 1e-9))


def merit(setup: Setup, games: Mapping[str, Array]) -> Array:
    """Quick wins and near misses count too, since they tell candidates apart in fewer games."""
    if not setup.can_win:
        return games["score"].astype(float)
    needed = games[setup.game.needed_limit(setup.rules)]
    spare = 1 - needed / setup.limit_to_win if setup.limit_to_win else 0
    done = 1 - np.clip(setup.game.diagnosis.distance(games), 0, 1)
    return np.where(games["end"] == WON, 1 + spare, 0.7 * done**3)


def fit_weights(
    setups: Sequence[Setup],
    training: Training,
    pool: Pool,
    seed: int,
    max_moves: int,
    effort: Effort,
    played: Sequence[Sequence[float]] = (),
    keep: Callable[[list[list[float]]], None] = lambda _: None,
) -> dict[str, float]:
    """`keep` hears the results of all rounds so far. Given those as `played`, it resumes."""
    with warnings.catch_warnings(action="ignore"):
        import cma

    given = {**training.shipped(), **setups[0].settings.model_dump()["weights"]}
    start, steps = (
        np.array([each[name] for name in training.steps]) for each in (given, training.steps)
    )

    def weights_at(point: Array) -> dict[str, float]:
        # Only their proportions choose moves, so their size is held as it was.
        found = start + steps * point
        found *= np.abs(start / steps).sum() / np.abs(found / steps).sum() if start.any() else 1
        return dict(zip(training.steps, found.round(4).tolist(), strict=True))

    draws = np.random.default_rng(seed)
    options: dict[str, object] = {
        "popsize": CANDIDATES,
        "CMA_diagonal": True,
        "minstd": _LEAST_SPREAD,
        "verbose": -9,
    }
    options |= {"seed": np.nan, "randn": lambda *shape: draws.standard_normal(shape)}
    search = cma.CMAEvolutionStrategy(np.zeros(len(steps)), 1, options | {"maxstd": 1.5})
    levels = min(len(setups), effort.games // _LEAST_GAMES)
    games, results, guesses = effort.games // levels, list(map(list, played)), []
    pool.expect(effort.rounds * levels, effort.rounds * effort.games * CANDIDATES)
    pool.compile(setups)
    in_a_round = CANDIDATES * games * levels
    pool.watcher.stage("Training", effort.rounds * in_a_round, len(results) * in_a_round)
    for number in range(effort.rounds):
        points, chosen = search.ask(), draws.permutation(len(setups))[:levels]
        if number >= len(results):
            candidates = [weights_at(point) for point in points]
            numbers = range(number * games, (number + 1) * games)
            trials = [
                _Trial(setups[place], candidates, seed, max_moves, numbers) for place in chosen
            ]
            results.append(np.mean(pool.results(trials), axis=0).round(9).tolist())
            pool.watcher.played(in_a_round)
            keep(results)
        search.tell(points, [-result for result in results[number]])
        guesses.append(np.array(search.mean))
    # The guess wanders about the best weights, so its average is nearer them than its last place.
    return weights_at(np.mean(guesses[2 * len(guesses) // 3 :], axis=0))

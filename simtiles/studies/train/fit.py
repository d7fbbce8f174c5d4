"""Fitting a bot's weights by play, with CMA-ES (Hansen and Ostermeier, 2001).

Each round draws some sets of weights around the best guess, plays them on the same games, and moves
toward those that did better. Every round has new games, so that none is learned by heart.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.game import Training
from simtiles.play.chunk import play_whole
from simtiles.play.job import Job
from simtiles.play.lockstep import Lockstep
from simtiles.play.pool import Pool
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import Scenario, Setup
from simtiles.search.merit import merit
from simtiles.store.parts import numbers_of
from simtiles.store.shelf import Checkpoints

CANDIDATES = 32
_LEAST_GAMES = 8  # on one level, below which setting it up costs more than playing it
_LEAST_SPREAD = 0.4  # in steps; noise would otherwise make the search close in too soon


@dataclass(frozen=True)
class Effort:
    rounds: int
    games: int = 480  # for each candidate in each round, over all levels


@dataclass(frozen=True, eq=False)
class _RoundOnALevel(Job):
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

    def played(self, result: Array) -> int:
        return self.games

    def do(self, seconds: float) -> Array:
        loop, merits = Lockstep(self.setup, self.seed, self.max_moves, len(self.numbers)), []
        for weights in self.candidates:
            loop.batch.change_bot(self.setup.settings.model_copy(update={"weights": weights}))
            games = numbers_of(self.setup, play_whole(loop, self.numbers.start))
            merits.append(merit(self.setup, games))
        return np.asarray(np.mean(merits, axis=1) / max(float(np.std(merits)), 1e-9))


def fit_weights(
    scenario: Scenario,
    training: Training,
    pool: Pool,
    effort: Effort,
    checkpoints: Checkpoints | None = None,
) -> dict[str, float]:
    """The scenario has each level once, for the bot that learns."""
    setups, seed, max_moves = scenario.setups, scenario.seed, scenario.max_moves
    key = repr((effort.games, [fingerprint(scenario, setup) for setup in setups]))
    results: list[list[float]] = ((checkpoints and checkpoints.get(key)) or [])[: effort.rounds]
    if results:
        pool.watcher.say(f"Resuming after round {len(results)} of {effort.rounds}.")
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
    games, guesses = effort.games // levels, []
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
                _RoundOnALevel(setups[place], candidates, seed, max_moves, numbers)
                for place in chosen
            ]
            results.append(np.mean(pool.results(trials), axis=0).round(9).tolist())
            pool.watcher.played(in_a_round)
            if checkpoints:
                checkpoints.put(key, results)
        search.tell(points, [-result for result in results[number]])
        guesses.append(np.array(search.mean))
    # The guess wanders about the best weights, so its average is nearer them than its last place.
    return weights_at(np.mean(guesses[2 * len(guesses) // 3 :], axis=0))

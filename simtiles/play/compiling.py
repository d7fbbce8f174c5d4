"""Compiling what some setups need, before any game is timed with it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simtiles.compile.jit import Unit, listing
from simtiles.play import tally
from simtiles.play.job import Job
from simtiles.scenario.model import Setup

_loaded: set[tuple[str, ...]] = set()  # in this process


@dataclass(frozen=True, eq=False)
class Compile(Job):
    """Its result is the shared routines that it calls, and that are still to be compiled."""

    unit: Unit
    asked: set[Unit]  # by any job, so that no worker waits for another

    def __str__(self) -> str:
        return f"compiling {self.unit.name}"

    def do(self, seconds: float) -> list[Unit]:
        return [unit for callee in self.unit.code()[1] for unit in callee.uncompiled()]

    def left_after(self, result: list[Unit]) -> list["Compile"]:
        return compile_jobs(result, self.asked)


def compile_jobs(units: Iterable[Unit], asked: set[Unit]) -> list[Compile]:
    new = [unit for unit in dict.fromkeys(units) if unit not in asked]
    asked.update(new)
    return [Compile(unit, asked) for unit in new]


def uncompiled(setups: Iterable[Setup]) -> list[Unit]:
    return [lacking for unit in _unloaded(setups) for lacking in unit.uncompiled()]


def compile_kernels(setups: Iterable[Setup]) -> None:
    """Compile, or load, in this process."""
    wanted = {setup.kernels: setup for setup in setups if setup.kernels not in _loaded}
    for unit in _unloaded(wanted.values()):
        unit.address()
    _loaded.update(wanted)


def _unloaded(setups: Iterable[Setup]) -> list[Unit]:
    """The kernels that a round of play would call; the largest first."""
    nobody, words = np.empty(0, np.int64), np.zeros((1, 16), np.int64)
    batches = [(s, s.game.batch_type()(s.rules, s.settings, 1)) for s in setups]
    with listing(nobody, words) as units:
        for setup, batch in (each for each in batches if not each[0].own):
            batch.deal(nobody)
            batch.step(nobody, nobody, False)
            batch.choose(nobody, nobody)
            if setup.plugin:
                batch.review(nobody, nobody)
        for setup, batch in batches:
            if not setup.own:
                batch.choose_at_random(nobody, nobody)
            tally.start_games(words, 0, 0, 0)
            tally.tally_moves(words, nobody, 1, words[0], words)
            tally.tally_goals(words, nobody, 1, nobody, np.zeros((1, 1, 2, 2), np.int64))
            tally.draw_mistakes(words, nobody, 0.0, np.empty(0, bool))
            tally.collect_rows(words, 0, words, words, 0, nobody)
    return units

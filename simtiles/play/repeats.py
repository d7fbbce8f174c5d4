"""Testing that a plugin's games repeat, before any figure rests on them.

Its first games are played one at a time in a fresh process, whose `hash` has another seed. They
are then played side by side where the command will play, and must come out the same.
"""

import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import pairwise, product
from string import ascii_letters

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.errors import InputError, RunError
from simtiles.play.chunk import play_whole, slow_games_notice
from simtiles.play.compiling import compile_kernels
from simtiles.play.job import Job
from simtiles.play.lockstep import Lockstep
from simtiles.play.pool import Pool
from simtiles.play.workers import HASH_SEED
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.plugins import evidence_of, running

_STOPS = (0, 2, 8, 32, 128, 256)  # a setup's games after each round
_SECONDS = 0.15  # after these, only each bot's first round is still played
_MOST_SETUPS = 16
_OTHER_HASH_SEED = HASH_SEED + 1


def marks_of(games: Mapping[str, Array]) -> str:
    """A letter for each of a setup's first games, which is likely to differ if the game does."""
    rows = np.array([games[name][: _STOPS[-1]] for name in ("end", "moves", "score")], "<i8")
    hashes = (zlib.crc32(row.tobytes(), number) for number, row in enumerate(rows.T))
    return "".join(ascii_letters[each % len(ascii_letters)] for each in hashes)


def marks_agree(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


@dataclass(frozen=True)
class _Replayed:
    """A setup's first games."""

    rows: list[dict[str, int]]
    moves: list[str]

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class _FirstGames(Job):
    """Its result is those of each setup, and the evidence."""

    setups: Sequence[Setup]
    seed: int
    max_moves: int
    most: int
    counts: Sequence[int] | None = None  # without these, as many as there is time for
    alone: bool = True  # one at a time and from the last, or else side by side
    of_all: bool = False  # each setup has its first round, however long that takes

    def __str__(self) -> str:
        return f"the first games of {self.setups[0]}" + " and others" * (len(self.setups) > 1)

    @property
    def is_risky(self) -> bool:
        return True

    def stall_notice(self, seconds: float) -> tuple[str, str]:
        return slow_games_notice(self.setups[0], f"{self} after {seconds:.0f} s")

    def do(self, seconds: float) -> tuple[list[_Replayed], Evidence]:
        compile_kernels(self.setups)
        plugins = [plugin for setup in self.setups for plugin in setup.plugins]
        found = [_Replayed([], []) for _ in self.setups]
        with running(plugins):
            for place, numbers in self._rounds():
                self._play(self.setups[place], numbers, found[place])
        return found, evidence_of(plugins)

    def _rounds(self) -> Iterator[tuple[int, range]]:
        bots, spent = len({setup.bot for setup in self.setups}), [0.0] * len(self.setups)
        for (start, stop), place in product(pairwise(_STOPS), range(len(self.setups))):
            numbers, began = range(start, min(stop, self.most)), time.monotonic()
            # A round takes up to three times as long as all of that setup's before it.
            is_optional = start or (place >= bots and not self.of_all)
            is_late = is_optional and sum(spent) + 3 * spent[place] > _SECONDS
            if not numbers or (is_late if self.counts is None else start >= self.counts[place]):
                return
            yield place, numbers
            spent[place] += time.monotonic() - began

    def _play(self, setup: Setup, numbers: range, into: _Replayed) -> None:
        size, played = 1 if self.alone else len(numbers), {}
        loop = Lockstep(setup, self.seed, self.max_moves, size)
        if self.counts is None and not numbers.start:
            loop.batch.self_test()
        for first in numbers[::size][::-1]:
            loop.batch.moves_played = moves = dict[int, list[str]]()
            columns = play_whole(loop, first)
            for place in range(size):
                row = {name: int(column[place]) for name, column in columns.items()}
                played[first + place] = row, " ".join(moves.get(place, ()))
        for number in numbers:
            into.rows.append(played[number][0])
            into.moves.append(played[number][1])


@dataclass(frozen=True, eq=False)
class _TestOnACluster(Job):
    """What a plugin needs may be only on the cluster's machines."""

    job: _FirstGames

    def __str__(self) -> str:
        return str(self.job)

    @property
    def is_risky(self) -> bool:
        return True

    def do(self, seconds: float) -> tuple[list[_Replayed], Evidence]:
        with Pool(workers=1) as pool:
            return _tested(self.job, pool)


def check_repeats(scenario: Scenario, pool: Pool, of_all: bool = False) -> None:
    """Raises InputError, with the likely cause, unless the games of its plugins repeat."""
    if not (setups := _chosen([setup for setup in scenario.setups if setup.plugins])):
        return
    most = max(scenario.games, _STOPS[1])
    job = _FirstGames(setups, scenario.seed, scenario.max_moves, most, of_all=of_all)
    pool.connect()
    pool.compile(setups)
    pool.watcher.stage("Testing that the plugin's games repeat")
    found, evidence = (
        pool.results([_TestOnACluster(job)])[0] if pool.is_remote else _tested(job, pool)
    )
    if not setups[0].game.has_moves:
        evidence = replace(evidence, unseen="is an engine")
    pool.evidence |= evidence
    pool.first_evidence |= evidence
    for setup, games in zip(setups, found, strict=True):
        if games:
            columns = {name: np.array([row[name] for row in games.rows]) for name in games.rows[0]}
            pool.first_games[fingerprint(scenario, setup)] = marks_of(columns)


def _chosen(setups: Sequence[Setup]) -> list[Setup]:
    """One for each bot, and then others from all over the scenario."""
    firsts = {setup.bot: setup for setup in reversed(setups)}
    spread = np.linspace(0, len(setups) - 1, _MOST_SETUPS).round().astype(int) if setups else ()
    own = [setup for setup in setups if firsts[setup.bot] is setup]
    return list(dict.fromkeys([*own, *(setups[place] for place in spread)]))


def _tested(job: _FirstGames, pool: Pool) -> tuple[list[_Replayed], Evidence]:
    first = job.setups[0]
    with ExitStack() as stack:
        # This process's own hash seed is chance, so the workers' is tried too.
        has_no_workers = pool.is_this_process and first.game.has_moves
        seeds = [_OTHER_HASH_SEED, *[HASH_SEED] * has_no_workers]
        fresh = [stack.enter_context(Pool(1, watcher=pool.watcher, hash_seed=s)) for s in seeds]
        for each in (*fresh, pool):  # so that they start side by side
            each.expect(1, 0, risky=True)
        try:
            expected, evidence = fresh[0].results([job])[0]
        except (InputError, RunError):
            # The command's own process tells of it best, and a debugger can reach it there.
            fresh[0].close()
            pool.results([replace(job, alone=False)])
            raise
        fresh[0].close()  # two of an engine may not fit on one machine
        job = replace(job, counts=[len(games) for games in expected])
        others = [pool, *fresh[1:]]
        # A function or a class reaches workers by its name, without what was done to it here.
        is_named = any(not plugin.file for setup in job.setups for plugin in setup.plugins)
        if is_named and first.game.has_moves and not pool.is_this_process:
            others.append(stack.enter_context(Pool(1)))
        for other in others:
            found, seen = other.results([replace(job, alone=False)])[0]
            evidence |= seen
            for place, (one, again) in enumerate(zip(expected, found, strict=True)):
                if one != again:
                    raise _refusal(job, place, one, again)
    return expected, evidence


def _refusal(job: _FirstGames, place: int, one: _Replayed, other: _Replayed) -> InputError:
    setup, pairs = job.setups[place], (zip(g.rows, g.moves, strict=True) for g in (one, other))
    game = next(n for n, (a, b) in enumerate(zip(*pairs, strict=True)) if a != b)
    return InputError(
        f"the games of {' and '.join(map(str, setup.plugins))} do not repeat: game {game} of "
        f"{setup} came out in two ways. {_likely_cause(job, setup)}"
    )


def _likely_cause(job: _FirstGames, setup: Setup) -> str:
    """Fresh processes play the same games, each with one thing changed."""
    chance = "its seed" if not setup.game.has_moves else "self.random"
    chance = 'seen["random"]' if setup.plugin and not setup.own else chance
    trials = {
        "It probably takes chance from elsewhere, such as an unseeded generator, Math.random or "
        f"the clock; take all chance from {chance}": (HASH_SEED, True),
        "It probably depends on the order of a set, or on hash(), which differ from one process "
        "to the next; sort the set, or use a list": (_OTHER_HASH_SEED, True),
        "Its games probably share state, such as a list in the class or the module; "
        "make all state anew for each game": (HASH_SEED, False),
    }
    with ExitStack() as stack:
        ways = [(HASH_SEED, True), *trials.values()]
        pools = [stack.enter_context(Pool(1, hash_seed=seed)) for seed, _ in ways]
        for pool in pools:
            pool.expect(1, 0, risky=True)
        results = []
        for pool, (_, alone) in zip(pools, ways, strict=True):
            results.append(pool.results([replace(job, alone=alone)])[0][0])
            pool.close()
    causes = (
        cause for cause, games in zip(trials, results[1:], strict=True) if games != results[0]
    )
    return next(
        causes,
        "It probably depends on something that this process has and a new one lacks, such as a "
        "module's variable that was set after its import; put that in the plugin's own file",
    )

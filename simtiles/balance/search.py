"""Finding the point of a grid that best meets some targets, with few games spent on poor ones.

Candidates race on the same games: each round doubles the games and drops at least the worse half.
A grid too large to try whole is sampled first, and then refined around its best points.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import isfinite, prod

import numpy as np

from simtiles.balance.grid import Grid, Point
from simtiles.balance.targets import Target, loss
from simtiles.core.batch import CAPPED, OUT_OF_MOVES, WON, Array
from simtiles.play.chunk import Chunk
from simtiles.play.in_memory import play_chunks
from simtiles.play.pool import Pool
from simtiles.scenario.load import with_variants
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.stats.estimate import Sample, estimate, with_capped
from simtiles.stats.intervals import Estimate
from simtiles.store.parts import numbers_of
from simtiles.store.sample import sample_of

_FIRST_GAMES, _REFINING_GAMES, _MOST_GAMES = 128, 512, 1_000_000
_FIELD, _FINALISTS = 128, 24


@dataclass(frozen=True)
class Reading:
    target: Target
    setup: Setup
    found: Estimate
    wide: Estimate  # allowing for capped games

    @classmethod
    def of(cls, target: Target, setup: Setup, sample: Sample) -> "Reading":
        found = estimate(target.metric, sample)
        return cls(target, setup, found, with_capped(target.metric, sample, setup.game, found))

    @property
    def rules_out(self) -> bool:
        return not self.target.nearest and self.target.bounds.excludes(self.wide)


class Search:
    def __init__(
        self,
        scenario: Scenario,
        grid: Grid,
        targets: Sequence[Target],
        pool: Pool,
    ) -> None:
        self._scenario, self._grid, self._targets, self._pool = scenario, grid, targets, pool
        self._bots = [bot for target in targets for bot in target.bots]
        self._columns = {"end", "moves", "won", *(target.metric.column for target in targets)}
        self._for_players = bool(scenario.players) and PLAYERS in self._bots
        if self._for_players:
            self._columns.update(game_columns(scenario.game))
        self._setups: dict[Point, tuple[Setup, ...]] = {}
        self._samples: dict[Setup, dict[str, Array]] = {}
        self._played: dict[Point, int] = {}
        self._games = min(scenario.games, _MOST_GAMES)
        self.readings: dict[Point, list[Reading]] = {}  # the latest for each point tried

    def best(self) -> Point:
        sizes = [len(axis.values) for axis in self._grid.axes]
        if self._is_move_limit() and not self._for_players:
            return self._read_off_limits()
        if self._is_move_limit() and len(self._targets) == len(self._scenario.names("level")) == 1:
            target = self._targets[0]
            if isfinite(middle := (target.least + target.most) / 2):
                return self._bisect_limits(middle)
        if prod(sizes) <= _FIELD:
            leader = self._race(list(product(*map(range, sizes))), _FIRST_GAMES)
        else:
            leader = self._race(self._refine(sizes), _REFINING_GAMES)
        ranges = (reading for reading in self.readings[leader] if not reading.target.nearest)
        if any(reading.target.miss(reading.found.mean) > 0 for reading in ranges):
            return self._look_again(leader)
        return leader

    def possible(self) -> list[Point]:
        """The points tried that no range has ruled out."""
        tried = self.readings.items()
        return [point for point, all_of in tried if all_of and not any(r.rules_out for r in all_of)]

    def _look_again(self, leader: Point) -> Point:
        """The race drops points on a hint. Before giving up, play each until it is ruled out."""
        games = _FIRST_GAMES
        while games < self._games and self.possible():
            games *= 2
            self._play([p for p in self.possible() if self._played[p] < games], games)
        return min([*self.possible(), leader], key=self._loss)

    def _race(self, field: list[Point], games: int) -> Point:
        while True:
            self._play(field, games)
            field.sort(key=self._loss)
            worst_case = self._loss(field[0], 1)
            close = [point for point in field if self._loss(point, -1) <= worst_case]
            field = close[: max((len(field) + 1) // 2, 2)]
            if len(field) == 1 or games >= self._games:
                return field[0]
            kept = {setup for point in field for setup in self._setups[point]}
            self._samples = {
                setup: self._samples[setup] for setup in kept if setup in self._samples
            }
            games *= 2

    def _refine(self, sizes: list[int]) -> list[Point]:
        rng = np.random.default_rng(self._scenario.seed)
        spread = [rng.permutation(np.linspace(0, size - 1, _FIELD).round()) for size in sizes]
        field: list[Point] = list(dict.fromkeys(map(tuple, np.array(spread, int).T.tolist())))
        self._play(field, _FIRST_GAMES)
        field = sorted(field, key=self._loss)[:_FINALISTS]
        steps = [max(size // 4, 1) for size in sizes]
        for _ in range(40):
            near = [other for point in field[:3] for other in _neighbors(point, steps, sizes)]
            leader, field = field[0], list(dict.fromkeys(field + near))
            self._play(field, _REFINING_GAMES)
            field = sorted(field, key=self._loss)[:_FINALISTS]
            if field[0] == leader:
                if max(steps) == 1:
                    break
                steps = [max(step // 2, 1) for step in steps]
        return field

    def _is_move_limit(self) -> bool:
        axis, *others = self._grid.axes
        on_wins = all(t.metric.column == "won" and t.metric.among == "all" for t in self._targets)
        whole = all(type(value) is int and value > 0 for value in axis.values)
        has_moves = self._scenario.game.has_moves  # an engine's bots may see the limit
        return has_moves and on_wins and not others and axis.key == "move_limit" and whole

    def _read_off_limits(self) -> Point:
        """Bots never see the limit, so one run at the highest gives every other's wins exactly."""
        limits = self._grid.axes[0].values
        highest = (limits.index(max(limits)),)
        self._play([highest], self._games)
        for place, limit in enumerate(limits):
            self.readings[place,] = []
            for target, setup in self._aims(highest):
                sample = self._samples[setup]
                needed = sample[setup.game.needed_limit(setup.rules)]
                won = (sample["end"] == WON) & (needed <= limit)
                # A game that was capped at or beyond this limit has lost under it.
                cut_off = (sample["end"] == CAPPED) & (needed < limit + (needed != sample["moves"]))
                ends = np.where(cut_off, CAPPED, np.where(won, WON, OUT_OF_MOVES))
                self.readings[place,].append(Reading.of(target, setup, {"won": won, "end": ends}))
        return min(self.readings, key=self._loss)

    def _bisect_limits(self, aim: float) -> Point:
        """A model of players needs to see what each limit leaves undone, so each is played."""
        limits = self._grid.axes[0].values
        points = [(place,) for place in sorted(range(len(limits)), key=limits.__getitem__)]

        def is_easier(point: Point) -> bool:
            self._play([point], self._games)
            return all(
                (reading.found.mean > aim) != (reading.target.metric.kind == "inverse")
                for reading in self.readings[point]
            )

        place = bisect_left(points, True, key=is_easier)
        return min(points[max(place - 1, 0) : place + 1], key=self._loss)

    def _aims(self, point: Point) -> list[tuple[Target, Setup]]:
        pairs = product(self._targets, self._setups[point])
        return [(target, setup) for target, setup in pairs if target.covers(setup)]

    def _play(self, points: list[Point], games: int) -> None:
        scenario, grid, games = self._scenario, self._grid, min(games, self._games)
        for point in points:
            if point not in self._setups:
                variant = {grid.name(point): grid.layer(grid.values(point))}
                self._setups[point] = with_variants(scenario, variant, bot=self._bots).measured
        aimed = (setup for point in points for _, setup in self._aims(point))
        setups = dict.fromkeys(played for setup in aimed for played in setup.rests_on)
        starts = {s: len(self._samples[s]["end"]) if s in self._samples else 0 for s in setups}
        chunks = [
            Chunk(setup, scenario.seed, scenario.max_moves, start, games)
            for setup, start in starts.items()
            if start < games
        ]
        found = play_chunks(self._pool, chunks, f"Trying {len(points)} candidates")
        for chunk, played in zip(chunks, found, strict=True):
            columns, before = (
                numbers_of(chunk.setup, played.columns),
                self._samples.get(chunk.setup),
            )
            self._samples[chunk.setup] = {
                name: np.concatenate([before[name], columns[name]]) if before else columns[name]
                for name in self._columns & columns.keys()
            }
        for point in points:
            self._played[point] = games
            self.readings[point] = [
                Reading.of(target, setup, sample_of(setup, lambda s, name: self._samples[s][name]))
                for target, setup in self._aims(point)
            ]

    def _loss(self, point: Point, lean: int = 0) -> float:
        """`lean` takes the best (-1) or the worst (1) that the intervals allow."""
        misses = []
        for reading in self.readings[point]:
            target, found = reading.target, reading.found
            middle = (max(target.least, -1e300) + min(target.most, 1e300)) / 2
            values = {
                -1: [min(max(middle, found.low), found.high) if found.n else found.mean],
                0: [found.mean],
                1: [found.low, found.high],
            }
            misses.append((target, max(map(target.miss, values[lean]))))
        return loss(misses) if misses else np.inf


def _neighbors(point: Point, steps: list[int], sizes: list[int]) -> Iterable[Point]:
    for axis, sign in product(range(len(point)), (-1, 1)):
        place = min(max(point[axis] + sign * steps[axis], 0), sizes[axis] - 1)
        yield (*point[:axis], place, *point[axis + 1 :])

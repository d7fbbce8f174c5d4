"""Finding the point of a grid that best meets some targets, with few games spent on poor ones.

Candidates race on the same games: each round doubles the games and drops at least the worse half.
A grid too large to try whole is sampled first, and then refined around its best points. Last, the
leader and any that could still change its verdict play on.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from math import isfinite, prod

import numpy as np

from simtiles.balance.evaluator import Evaluator
from simtiles.balance.grid import Grid, Point
from simtiles.balance.outcomes import Claim, Reading, Rival, is_open, judge_claim, looks
from simtiles.balance.targets import Target, loss
from simtiles.core.batch import CAPPED, OUT_OF_MOVES, WON
from simtiles.core.diagnosis import saw_limit
from simtiles.play.chunk import Played
from simtiles.play.pool import Pool
from simtiles.scenario.load import with_variants
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS

_FIRST_GAMES, _REFINING_GAMES, _MOST_GAMES = 128, 512, 1_000_000
_FIELD, _FINALISTS = 128, 24


class Search:
    def __init__(
        self,
        scenario: Scenario,
        grid: Grid,
        targets: Sequence[Target],
        pool: Pool,
    ) -> None:
        self._scenario, self._grid, self._targets = scenario, grid, targets
        self._bots = [bot for target in targets for bot in target.bots]
        self._for_players = bool(scenario.players) and PLAYERS in self._bots
        self._evaluator = Evaluator(scenario, pool, columns_for(targets, scenario))
        self._setups: dict[Point, tuple[Setup, ...]] = {}
        self._played: dict[Point, int] = {}
        self._games = min(scenario.games, _MOST_GAMES)
        self._reads_off_limits = self._is_move_limit() and not self._for_players
        self.readings: dict[Point, list[Reading]] = {}  # the latest for each point tried

    def best(self) -> Point:
        return self._settled(self._leader())

    def _leader(self) -> Point:
        sizes = [len(axis.values) for axis in self._grid.axes]
        if self._reads_off_limits and self._read_off_limits(self._games):
            return min(self.readings, key=self._loss)
        if self._is_move_limit() and self._for_players and len(self._scenario.names("level")) == 1:
            target, *others = self._targets
            if not others and isfinite(middle := (target.least + target.most) / 2):
                return self._bisect_limits(middle)
        if prod(sizes) <= _FIELD:
            return self._race(list(product(*map(range, sizes))), _FIRST_GAMES)
        return self._race(self._refine(sizes), _REFINING_GAMES)

    def claims(self, leader: Point) -> list[Claim]:
        """What it is to meet, each with the other points that no range has ruled out."""
        others, own = self._possible(leader), self.readings[leader]
        rivals = defaultdict(list)
        for point in others:
            for reading in self.readings[point]:
                rivals[_aim_of(reading)].append(Rival(self._grid.values(point), reading))
        return [Claim(r.target, r.setup, rivals[_aim_of(r)], len(own) > 1) for r in own]

    def _possible(self, but: Point) -> list[Point]:
        tried = ((point, own) for point, own in self.readings.items() if own and point != but)
        return [point for point, own in tried if not any(reading.rules_out for reading in own)]

    def _settled(self, leader: Point) -> Point:
        """The race drops points on a hint. Those that could change the verdict play on."""
        steps = [_FIRST_GAMES << n for n in range(self._games.bit_length())]
        for games in [*(n for n in steps if n < self._games), *looks(self._games)]:
            if not (field := self._contenders(leader)):
                break
            behind = [point for point in (leader, *field) if self._played[point] < games]
            if behind and not (self._reads_off_limits and self._read_off_limits(games)):
                self._play(behind, games)
            if self._played[leader] <= games:
                leader = min([leader, *field], key=self._loss)
        return leader

    def _contenders(self, leader: Point) -> list[Point]:
        own = self.readings[leader]
        verdicts = list(map(judge_claim, self.claims(leader), own))
        if not is_open(verdicts):
            return []
        worst = self._loss(leader, 1, surely=True)
        doubted = {_aim_of(r): r for r, v in zip(own, verdicts, strict=True) if v.is_open}

        def may_be_nearer(reading: Reading) -> bool:
            other = doubted.get(_aim_of(reading))
            return bool(other and reading.target.nearest and reading.may_be_nearer_than(other))

        return [
            point
            for point in self._possible(leader)
            if self._loss(point, -1, surely=True) <= worst
            or any(map(may_be_nearer, self.readings[point]))
        ]

    def _race(self, field: list[Point], games: int) -> Point:
        while True:
            self._play(field, min(games, self._games))
            field.sort(key=self._loss)
            worst_case = self._loss(field[0], 1)
            close = [point for point in field if self._loss(point, -1) <= worst_case]
            field = close[: max((len(field) + 1) // 2, 2)]
            if len(field) == 1 or games >= self._games:
                return field[0]
            self._evaluator.keep_only({setup for point in field for setup in self._setups[point]})
            games *= 2

    def _refine(self, sizes: list[int]) -> list[Point]:
        rng = np.random.default_rng(self._scenario.seed)
        spread = [rng.permutation(np.linspace(0, size - 1, _FIELD).round()) for size in sizes]
        field: list[Point] = list(dict.fromkeys(map(tuple, np.array(spread, int).T.tolist())))
        self._play(field, min(_FIRST_GAMES, self._games))
        field = sorted(field, key=self._loss)[:_FINALISTS]
        steps = [max(size // 4, 1) for size in sizes]
        for _ in range(40):
            near = [other for point in field[:3] for other in _neighbors(point, steps, sizes)]
            leader, field = field[0], list(dict.fromkeys(field + near))
            self._play(field, min(_REFINING_GAMES, self._games))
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

    def _read_off_limits(self, games: int) -> bool:
        """One run at the highest limit gives every other's wins exactly, unless the game saw it."""
        limits = self._grid.axes[0].values
        highest = (limits.index(max(limits)),)
        if any(saw_limit(played.histograms) for played in self._play([highest], games)):
            self._reads_off_limits = False
            return False
        for place, limit in enumerate(limits):
            self.readings[place,], self._played[place,] = [], games
            for target, setup in self._aims(highest):
                sample = self._evaluator.sample(setup)
                needed = sample[setup.game.needed_limit(setup.rules)]
                won = (sample["end"] == WON) & (needed <= limit)
                # A game that was capped at or beyond this limit has lost under it.
                cut_off = (sample["end"] == CAPPED) & (needed < limit + (needed != sample["moves"]))
                ends = np.where(cut_off, CAPPED, np.where(won, WON, OUT_OF_MOVES))
                self.readings[place,].append(Reading.of(target, setup, {"won": won, "end": ends}))
        return True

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

    def _play(self, points: list[Point], games: int) -> list[Played]:
        for point in points:
            if point not in self._setups:
                variant = {self._grid.name(point): self._grid.layer(self._grid.values(point))}
                self._setups[point] = with_variants(
                    self._scenario, variant, bot=self._bots
                ).measured
        aimed = (setup for point in points for _, setup in self._aims(point))
        played = self._evaluator.play(aimed, games, f"Trying {len(points)} candidates")
        for point in points:
            self._played[point] = games
            self.readings[point] = [
                Reading.of(target, setup, self._evaluator.sample(setup, games))
                for target, setup in self._aims(point)
            ]
        return played

    def _loss(self, point: Point, lean: int = 0, surely: bool = False) -> float:
        """`lean` takes the best (-1) or the worst (1) that the intervals allow."""
        misses = []
        for reading in self.readings[point]:
            target, found = reading.target, reading.sure if surely else reading.found
            middle = (max(target.least, -1e300) + min(target.most, 1e300)) / 2
            values = {
                -1: [min(max(middle, found.low), found.high) if found.n else found.mean],
                0: [found.mean],
                1: [found.low, found.high],
            }
            misses.append((target, max(map(target.miss, values[lean]))))
        return loss(misses) if misses else np.inf


def columns_for(targets: Sequence[Target], scenario: Scenario) -> Collection[str]:
    if scenario.players and any(PLAYERS in target.bots for target in targets):
        return {"end", *game_columns(scenario.game)}
    limits = (setup.game.needed_limit(setup.rules) for setup in scenario.setups)
    return {"end", "moves", "won", *limits, *(target.metric.column for target in targets)}


def _aim_of(reading: Reading) -> tuple[Target, str, str]:
    return reading.target, reading.setup.level, reading.setup.bot


def _neighbors(point: Point, steps: list[int], sizes: list[int]) -> Iterable[Point]:
    for axis, sign in product(range(len(point)), (-1, 1)):
        place = min(max(point[axis] + sign * steps[axis], 0), sizes[axis] - 1)
        yield (*point[:axis], place, *point[axis + 1 :])

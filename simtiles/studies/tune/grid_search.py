"""Finding the point of a grid that best meets some targets, with few games spent on poor ones.

The points race. A grid too large to try whole is sampled first, and then refined around its best
points. Last, the leader and any that could still change its verdict play on.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from math import isfinite, prod

import numpy as np

from simtiles.core.batch import CAPPED, OUT_OF_MOVES, WON
from simtiles.core.diagnosis import saw_limit
from simtiles.play.chunk import Played
from simtiles.play.pool import Pool
from simtiles.scenario.derived import with_variants
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.search.candidates import Candidates
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.search.grid import ParameterGrid, Point
from simtiles.search.verdicts import Claim, Measurement, Rival, is_open, judge_claim, looks_of
from simtiles.stats.targets import Target, loss

_FIRST_GAMES, _REFINING_GAMES, _MOST_GAMES = 128, 512, 1_000_000
_FIELD, _FINALISTS = 128, 24


class GridSearch(Candidates[Point]):
    def __init__(
        self, scenario: Scenario, grid: ParameterGrid, targets: Sequence[Target], pool: Pool
    ) -> None:
        super().__init__(
            targets, MemoryEvaluator.of(scenario, pool, columns_for(targets, scenario))
        )
        self._scenario, self._grid = scenario, grid
        self._bots = [bot for target in targets for bot in target.bots]
        self._for_players = bool(scenario.players) and PLAYERS in self._bots
        self._played: dict[Point, int] = {}
        self._games = min(scenario.games, _MOST_GAMES)
        self._reads_off_limits = self._is_move_limit() and not self._for_players
        self.measurements: dict[Point, list[Measurement]] = {}  # the latest for each point tried

    def build(self, point: Point) -> Sequence[Setup]:
        return with_variants(self._scenario, self._grid.variants([point]), bot=self._bots).measured

    def play(self, field: Sequence[Point], games: int, only: Target | None = None) -> list[Played]:
        played = super().play(field, games, only)
        for point in field:
            self._played[point], self.measurements[point] = games, self.measure(point, games)
        return played

    def narrowed_to(self, field: Sequence[Point]) -> None:
        self.evaluator.keep_only({setup for point in field for setup in self.setups(point)})

    def best(self) -> Point:
        return self._settled(self._leader())

    def _leader(self) -> Point:
        if self._reads_off_limits and self._read_off_limits(self._games):
            return min(self.measurements, key=self.cost)
        if self._is_move_limit() and self._for_players and len(self._scenario.names("level")) == 1:
            target, *others = self.targets
            if not others and isfinite(middle := (target.least + target.most) / 2):
                return self._bisect_limits(middle)
        if prod(self._grid.sizes) <= _FIELD:
            return self.race(self._grid.points(), _FIRST_GAMES, self._games)
        return self.race(self._refine(self._grid.sizes), _REFINING_GAMES, self._games)

    def claims(self, leader: Point) -> list[Claim]:
        """What it is to meet, each with the other points that no range has ruled out."""
        others, own = self._possible(leader), self.measurements[leader]
        rivals = defaultdict(list)
        for point in others:
            values = self._grid.values(point)
            for m in self.measurements[point]:
                rivals[_aim_of(m)].append(Rival(values, m.found, m.sure, m.wide, m.games))
        return [Claim(r.target, r.setup, rivals[_aim_of(r)], len(own) > 1) for r in own]

    def _possible(self, but: Point) -> list[Point]:
        tried = ((point, own) for point, own in self.measurements.items() if own and point != but)
        return [
            point for point, own in tried if not any(measurement.rules_out for measurement in own)
        ]

    def _settled(self, leader: Point) -> Point:
        """The race drops points on a hint. Those that could change the verdict play on."""
        steps = [_FIRST_GAMES << n for n in range(self._games.bit_length())]
        looks = looks_of(self._games, self._scenario.most_games)
        for games in [*(n for n in steps if n < self._games), *looks.steps]:
            if not (field := self._contenders(leader)):
                break
            behind = [point for point in (leader, *field) if self._played[point] < games]
            if behind and not (self._reads_off_limits and self._read_off_limits(games)):
                self.play(behind, games)
            if self._played[leader] <= games:
                leader = min([leader, *field], key=self.cost)
        return leader

    def _contenders(self, leader: Point) -> list[Point]:
        own = self.measurements[leader]
        verdicts = list(map(judge_claim, self.claims(leader), own))
        if not is_open(verdicts):
            return []
        worst = self.cost(leader, 1, surely=True)
        doubted = {_aim_of(r): r for r, v in zip(own, verdicts, strict=True) if v.is_open}

        def may_be_nearer(measurement: Measurement) -> bool:
            other = doubted.get(_aim_of(measurement))
            return bool(
                other and measurement.target.nearest and measurement.may_be_nearer_than(other)
            )

        return [
            point
            for point in self._possible(leader)
            if self.cost(point, -1, surely=True) <= worst
            or any(map(may_be_nearer, self.measurements[point]))
        ]

    def _refine(self, sizes: list[int]) -> list[Point]:
        rng = np.random.default_rng(self._scenario.seed)
        spread = [rng.permutation(np.linspace(0, size - 1, _FIELD).round()) for size in sizes]
        field: list[Point] = list(dict.fromkeys(map(tuple, np.array(spread, int).T.tolist())))
        self.play(field, min(_FIRST_GAMES, self._games))
        field = sorted(field, key=self.cost)[:_FINALISTS]
        steps = [max(size // 4, 1) for size in sizes]
        for _ in range(40):
            near = [other for point in field[:3] for other in _neighbors(point, steps, sizes)]
            leader, field = field[0], list(dict.fromkeys(field + near))
            self.play(field, min(_REFINING_GAMES, self._games))
            field = sorted(field, key=self.cost)[:_FINALISTS]
            if field[0] == leader:
                if max(steps) == 1:
                    break
                steps = [max(step // 2, 1) for step in steps]
        return field

    def _is_move_limit(self) -> bool:
        axis, *others = self._grid.axes
        on_wins = all(target.is_about_wins for target in self.targets)
        whole = all(type(value) is int and value > 0 for value in axis.values)
        has_moves = self._scenario.game.has_moves  # an engine's bots may see the limit
        return has_moves and on_wins and not others and axis.key == "move_limit" and whole

    def _read_off_limits(self, games: int) -> bool:
        """One run at the highest limit gives every other's wins exactly, unless the game saw it."""
        limits = self._grid.axes[0].values
        highest = (limits.index(max(limits)),)
        if any(saw_limit(played.histograms) for played in self.play([highest], games)):
            self._reads_off_limits = False
            return False
        for place, limit in enumerate(limits):
            self.measurements[place,], self._played[place,] = [], games
            for target, setup in self.aims(highest):
                sample = self.evaluator.sample(setup)
                needed = sample[setup.game.needed_limit(setup.rules)]
                won = (sample["end"] == WON) & (needed <= limit)
                # A game that was capped at or beyond this limit has lost under it.
                cut_off = (sample["end"] == CAPPED) & (needed < limit + (needed != sample["moves"]))
                ends = np.where(cut_off, CAPPED, np.where(won, WON, OUT_OF_MOVES))
                self.measurements[place,].append(
                    Measurement.of(target, setup, {"won": won, "end": ends})
                )
        return True

    def _bisect_limits(self, aim: float) -> Point:
        """A model of players needs to see what each limit leaves undone, so each is played."""
        limits = self._grid.axes[0].values
        points = [(place,) for place in sorted(range(len(limits)), key=limits.__getitem__)]

        def is_easier(point: Point) -> bool:
            self.play([point], self._games)
            return all(
                (measurement.found.mean > aim) != (measurement.target.metric.kind == "inverse")
                for measurement in self.measurements[point]
            )

        place = bisect_left(points, True, key=is_easier)
        return min(points[max(place - 1, 0) : place + 1], key=self.cost)

    def cost(self, point: Point, lean: int = 0, surely: bool = False) -> float:
        misses = []
        for measurement in self.measurements[point]:
            target, found = measurement.target, measurement.sure if surely else measurement.found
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


def _aim_of(measurement: Measurement) -> tuple[Target, str, str]:
    return measurement.target, measurement.setup.level, measurement.setup.bot


def _neighbors(point: Point, steps: list[int], sizes: list[int]) -> Iterable[Point]:
    for axis, sign in product(range(len(point)), (-1, 1)):
        place = min(max(point[axis] + sign * steps[axis], 0), sizes[axis] - 1)
        yield (*point[:axis], place, *point[axis + 1 :])

"""Edited copies of one level, the games that each has played, and how near it is to its targets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf, isfinite, log1p, sqrt
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import ValidationError

from simtiles.core.batch import Array
from simtiles.core.editor import Changes, Editor, Place
from simtiles.edits.pace import Pace
from simtiles.play.chunk import Played
from simtiles.play.pool import Pool
from simtiles.scenario.layers import with_values
from simtiles.scenario.metrics import PLAYERS_METRICS
from simtiles.scenario.model import Scenario, Setup
from simtiles.search.candidates import Candidates
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.search.verdicts import Measurement
from simtiles.stats.estimate import estimate
from simtiles.stats.intervals import UNDEFINED, Estimate
from simtiles.stats.levels import heat_maps, median_stall
from simtiles.stats.targets import Target, lead_target

if TYPE_CHECKING:
    from simtiles.scenario.mapping.writer import LevelWriter

# The changes to a level, in a form that can be a key.
Edit: TypeAlias = tuple[tuple[Place, Any], ...]
NO_EDIT: Edit = ()
_AIM = 0.5  # of the margin that a single value has, so that fresh games fall within it too
_MISS_OF_SIZE, _SMALL = 0.02, 10  # an edit of ten cells must bring a target 1.4% nearer
_SIZE_OF_A_CLAUSE = 3  # in cells, for each beyond the first: one idea is better than several
_MOST_CLAUSES = 3  # for each target
_SAFE_SHARE = 0.48  # of games that stall: below a half, so that fresh games agree
_MOST_MISS = 10


def edit_of(changes: Changes) -> Edit:
    frozen = ((p, tuple(v) if isinstance(v, list) else v) for p, v in changes.items())
    return tuple(sorted(frozen, key=lambda item: (item[0][0], item[0][1] or ())))


def changes_of(edit: Edit) -> Changes:
    return {place: list(value) if isinstance(value, tuple) else value for place, value in edit}


class Trials(Candidates[Edit]):
    """`scenario` has one level under one variant. Its `games` are what a decision may take."""

    def __init__(
        self,
        scenario: Scenario,
        editor: Editor,
        targets: Sequence[Target],
        pool: Pool,
        writer: "LevelWriter | None" = None,
    ) -> None:
        super().__init__(targets, MemoryEvaluator.of(scenario, pool))
        self.scenario, self.editor, self._writer = scenario, editor, writer
        self._concerns = len(scenario.game.concerns(editor.rules))
        self._setups[NO_EDIT] = scenario.measured
        self._measurements: dict[Edit, list[Measurement]] = {}
        self._paces: dict[Setup, Pace] = {}
        self._sizes: dict[Edit, float] = {NO_EDIT: 0}  # of those that were built

    def sharpen(self, times: int) -> None:
        """From now on, a decision may take so many times the games."""
        self.scenario = replace(self.scenario, games=times * self.scenario.games)

    def joined(self, edit: Edit, step: Changes) -> Edit:
        """A step may undo some of the edit."""
        undone = {(k, c) for (k, c), new in step.items() if c and self.editor.is_there(k, c, new)}
        changes = {**changes_of(edit), **step}
        return edit_of({place: new for place, new in changes.items() if place not in undone})

    def build(self, edit: Edit) -> Sequence[Setup]:
        """None if it breaks the level, loses its idea, is long or mistaken, or fits no file."""
        values = self.editor.values(changes := changes_of(edit))
        first, *others = self.scenario.setups
        try:
            rules = with_values(first.rules, values)
        except ValidationError:
            return ()
        if not self.editor.keeps_its_idea(rules):
            return ()
        clauses = len(list(self.editor.clauses(changes)))
        if clauses > _MOST_CLAUSES * max(len(self.targets), 1):
            return ()
        if len(self.scenario.game.concerns(rules)) > self._concerns:
            return ()
        if self._writer and self._writer.with_values(values, rules) is None:
            return ()
        self._sizes[edit] = self.editor.size(changes) + _SIZE_OF_A_CLAUSE * max(clauses - 1, 0)
        setups = [replace(first, rules=rules)]
        for setup in others:
            is_shared = setup.written_rules == first.written_rules
            setups.append(
                replace(setup, rules=rules if is_shared else with_values(setup.rules, values))
            )
        return replace(self.scenario, setups=tuple(setups)).measured

    def play(self, field: Sequence[Edit], games: int, only: Target | None = None) -> list[Played]:
        self._paces.clear()
        for edit in field:
            self._measurements.pop(edit, None)
        return super().play(field, games, only)

    def heat(self, games: int) -> dict[str, Array]:
        """The level's own maps. These must be the first games that it plays."""
        setup = self.aims(NO_EDIT)[0][1].rests_on[0]
        (played,) = self.evaluator.play([setup], games, "Mapping the level", heat=True)
        maps = heat_maps(setup, self.evaluator.sample(setup), played.histograms)
        return {name: value.reshape(rows[-1] + 1, -1) for name, rows, _, value, *_ in maps}

    def measurement(self, edit: Edit, target: Target) -> Measurement:
        """For the target's first bot."""
        setup = next(setup for own, setup in self.aims(edit) if own == target)
        return Measurement.of(target, setup, self.evaluator.sample(setup))

    def measurements(self, edit: Edit) -> list[Measurement]:
        if edit not in self._measurements:
            self._measurements[edit] = self.measure(edit)
        return self._measurements[edit]

    def miss(self, measurement: Measurement, lean: float = 0) -> float:
        """How far it is from safely meeting its target. `lean` takes its best or its worst."""
        target, found = measurement.target, measurement.found
        if not isfinite(found.mean):
            return min(max(target.miss(found.mean), 0), _MOST_MISS)
        size = max((abs(e) for e in (target.least, target.most) if abs(e) < inf), default=1) or 1
        reach = min(found.below, found.above) / size
        final = reach * sqrt(min(measurement.games / self.scenario.games, 1))
        if target.nearest:
            room = _AIM * target.margin / size
        else:  # a whole interval must fit inside the range
            room = -min(1.5 * final, (target.most - target.least) / size / 3)
        return min(max(target.miss(found.mean) - room + lean * reach, 0), _MOST_MISS)

    def _lead(self, edit: Edit, target: Target | None = None) -> Setup:
        """What the first bot of a target plays, by default of the one on wins."""
        target = target or lead_target(self.targets)
        return next(setup for own, setup in self.aims(edit) if own == target).rests_on[0]

    def _pace(self, setup: Setup) -> Pace:
        if setup not in self._paces:
            self._paces[setup] = Pace.of(setup, self.evaluator.sample(setup))
        return self._paces[setup]

    def win_rate(self, edit: Edit) -> Estimate:
        sample = self.evaluator.sample(setup := self._lead(edit))
        return estimate(PLAYERS_METRICS["win_rate"], sample) if setup.can_win else UNDEFINED

    def median_stall(self, edit: Edit) -> Estimate:
        return median_stall(setup := self._lead(edit), self.evaluator.sample(setup))

    def stalls(
        self, edit: Edit, only: Target | None = None, lean: float = 0, share: float = _SAFE_SHARE
    ) -> bool:
        """Whether it makes the level stall, for any bot that a target is for."""
        pairs = zip(self.aims(NO_EDIT), self.aims(edit), strict=True) if edit else ()
        return any(
            self._pace(new.rests_on[0]).stalls_unlike(self._pace(old.rests_on[0]), lean, share)
            for (target, old), (_, new) in pairs
            if only in (None, target)
        )

    def shortfall(self, edit: Edit, lean: float = 0) -> float:
        """An edit that makes the level stall is further off than any other."""
        misses = [self.miss(measurement, lean) for measurement in self.measurements(edit)]
        return sum(misses) + (_MOST_MISS * len(misses) + 1) * self.stalls(edit, lean=lean)

    def size(self, edit: Edit) -> float:
        return self._sizes[edit]

    def burden(self, edit: Edit, target: Target | None = None) -> float:
        """Its size, and what it adds to the longest stall, in cells."""
        before, after = (self._pace(self._lead(each, target)) for each in (NO_EDIT, edit))
        return self.size(edit) + after.cells_over(before)

    def cost(self, edit: Edit, lean: float = 0) -> float:
        """Burdens count for ever less, so that a heavy edit on target beats one that is far off."""
        return self.shortfall(edit, lean) + _MISS_OF_SIZE * log1p(self.burden(edit) / _SMALL)

    def winner(self, field: Iterable[Edit], games: int) -> Edit:
        """Of a race that starts with so many games. It has played all that a decision may take."""
        best = self.race(field, games, self.scenario.games)
        self.play([best], self.scenario.games)
        return best

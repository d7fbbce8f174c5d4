"""Edited copies of one level, the games that each has played, and how near it is to its targets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf, isfinite, sqrt
from typing import Any, TypeAlias

from pydantic import ValidationError

from simtiles.balance.evaluator import Evaluator
from simtiles.balance.outcomes import Reading
from simtiles.balance.targets import Target
from simtiles.core.batch import Array
from simtiles.core.editor import Changes, Editor, Place
from simtiles.play.pool import Pool
from simtiles.scenario.layers import with_values
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.levels import heat_maps
from simtiles.store.sample import SetupSample

# The changes to a level, in a form that can be a key.
Edit: TypeAlias = tuple[tuple[Place, Any], ...]
NO_EDIT: Edit = ()
_AIM = 0.5  # of the margin that a single value has, so that fresh games fall within it too
_MISS_OF_A_CELL = 0.002  # ten more cells must bring a target 2% nearer
_MOST_MISS = 10


def edit_of(changes: Changes) -> Edit:
    frozen = ((p, tuple(v) if isinstance(v, list) else v) for p, v in changes.items())
    return tuple(sorted(frozen, key=lambda item: (item[0][0], item[0][1] or ())))


def changes_of(edit: Edit) -> Changes:
    return {place: list(value) if isinstance(value, tuple) else value for place, value in edit}


class Trials:
    """`scenario` has one level under one variant. Its `games` are what a decision may take."""

    def __init__(
        self, scenario: Scenario, editor: Editor, targets: Sequence[Target], pool: Pool
    ) -> None:
        self.scenario, self.editor, self.targets = scenario, editor, targets
        self.evaluator = Evaluator(scenario, pool)
        self._concerns = len(scenario.game.concerns(editor.rules))
        self._setups: dict[Edit, Sequence[Setup]] = {NO_EDIT: scenario.measured}
        self._readings: dict[Edit, list[Reading]] = {}

    def sharpen(self, times: int) -> None:
        """From now on, a decision may take so many times the games."""
        self.scenario = replace(self.scenario, games=times * self.scenario.games)

    def setups(self, edit: Edit) -> Sequence[Setup]:
        """None if the edit breaks the level, loses its idea, or brings in a likely mistake."""
        if edit not in self._setups:
            self._setups[edit] = self._edited(self.editor.values(changes_of(edit)))
        return self._setups[edit]

    def _edited(self, values: Mapping[str, Any]) -> Sequence[Setup]:
        first, *others = self.scenario.setups
        try:
            rules = with_values(first.rules, values)
        except ValidationError:
            return ()
        if not self.editor.keeps_its_idea(rules):
            return ()
        if len(self.scenario.game.concerns(rules)) > self._concerns:
            return ()
        setups = [replace(first, rules=rules)]
        for setup in others:
            is_shared = setup.written_rules == first.written_rules
            setups.append(
                replace(setup, rules=rules if is_shared else with_values(setup.rules, values))
            )
        return replace(self.scenario, setups=tuple(setups)).measured

    def aims(self, edit: Edit) -> list[tuple[Target, Setup]]:
        return [(t, setup) for t in self.targets for setup in self.setups(edit) if t.covers(setup)]

    def play(self, edits: Iterable[Edit], games: int, only: Target | None = None) -> None:
        """Bring each up to so many games, with the bots of all targets or of `only` one."""
        edits = list(dict.fromkeys(edits))
        aimed = (s for edit in edits for target, s in self.aims(edit) if only in (None, target))
        self.evaluator.play(aimed, games, f"Trying {len(edits)} edits")
        for edit in edits:
            self._readings.pop(edit, None)

    def heat(self, games: int) -> dict[str, Array]:
        """The level's own maps. These must be the first games that it plays."""
        setup = self.aims(NO_EDIT)[0][1].rests_on[0]
        (played,) = self.evaluator.play([setup], games, "Mapping the level", heat=True)
        maps = heat_maps(setup, self.sample(setup), played.histograms)
        return {name: value.reshape(rows[-1] + 1, -1) for name, rows, _, value, *_ in maps}

    def sample(self, setup: Setup, games: int | None = None) -> SetupSample:
        return self.evaluator.sample(setup, games)

    def reading(self, edit: Edit, target: Target) -> Reading:
        """For the target's first bot."""
        setup = next(setup for own, setup in self.aims(edit) if own == target)
        return Reading.of(target, setup, self.sample(setup))

    def readings(self, edit: Edit) -> list[Reading]:
        if edit not in self._readings:
            self._readings[edit] = [Reading.of(t, s, self.sample(s)) for t, s in self.aims(edit)]
        return self._readings[edit]

    def miss(self, reading: Reading, lean: int = 0) -> float:
        """How far it is from safely meeting its target. `lean` takes its best or its worst."""
        target, found = reading.target, reading.found
        if not isfinite(found.mean):
            return min(max(target.miss(found.mean), 0), _MOST_MISS)
        size = max((abs(e) for e in (target.least, target.most) if abs(e) < inf), default=1) or 1
        reach = min(found.below, found.above) / size
        final = reach * sqrt(min(reading.games / self.scenario.games, 1))
        if target.nearest:
            room = _AIM * target.margin / size
        else:  # a whole interval must fit inside the range
            room = -min(1.5 * final, (target.most - target.least) / size / 3)
        return min(max(target.miss(found.mean) - room + lean * reach, 0), _MOST_MISS)

    def shortfall(self, edit: Edit, lean: int = 0) -> float:
        return sum(self.miss(reading, lean) for reading in self.readings(edit))

    def size(self, edit: Edit) -> float:
        return self.editor.size(changes_of(edit))

    def cost(self, edit: Edit, lean: int = 0) -> float:
        return self.shortfall(edit, lean) + _MISS_OF_A_CELL * self.size(edit)

    def race(self, field: Iterable[Edit], games: int, places: int = 1) -> list[Edit]:
        """The best few, each fully played. Every round doubles the games and drops half."""
        field = list(dict.fromkeys(field))
        while True:
            self.play(field, games := min(games, self.scenario.games))
            field.sort(key=self.cost)
            if games == self.scenario.games:
                return field[:places]
            worst_case = self.cost(field[0], 1)
            close = sum(self.cost(edit, -1) <= worst_case for edit in field)
            field = field[: max(min(close, max((len(field) + 1) // 2, 2)), places)]
            games *= 2

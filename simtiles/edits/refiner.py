"""Finding small edits that bring one level to its targets.

1. Each site is tried by itself, to rank them (`screening`).
2. Each family of sites, and all of them together, make a chain of ever larger edits. Probes find
   where each chain crosses the target that matters most (`chains`).
3. The edits near those crossings race on the same games. Where one step jumps far over the target,
   chains also lead back from there.
4. If another target is missed, each family is pushed toward it, and the first is restored with
   the others.
5. While the winner falls short, it races against random changes to itself (`variations`).
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from simtiles.core.editor import Site, by_family
from simtiles.core.text import Cell
from simtiles.edits.chains import Chain, find_crossings, is_below
from simtiles.edits.screening import ranked_sites
from simtiles.edits.trials import NO_EDIT, Edit, Trials, changes_of
from simtiles.edits.variations import variations
from simtiles.stats.targets import Target

_MOST_CHAINS, _MOST_PUSHES = 5, 4
_SHARPER = 4  # times the games, for a close call
_MIXED, _MOST_PRUNED = "mixed", 10
_JUMP = 0.1  # a miss that no fine step would mend
_LUCK = -0.5  # a miss within so much of its interval calls for more games, not more edits
_VARIATIONS, _GENERATIONS = 24, 6
_FAR = 0.015  # an edit that misses by more gets all the generations, and twice the variations
_NOT_WORTH_OFFERING = 0.03  # so much further from the targets than the best


class Refiner:
    def __init__(self, trials: Trials, kinds: Collection[str], pins: Collection[Cell]) -> None:
        self._trials, games, editor = trials, trials.scenario.games, trials.editor
        self._screen, self._probe = max(games // 20, 8), max(games // 10, 8)
        self._kinds, self._pins, self._heat = kinds, set(pins), trials.heat(max(games // 5, 1))
        self.sites = self._unpinned(editor.sites(kinds, self._heat))
        self._random = np.random.default_rng(trials.scenario.seed)
        self._ranked: dict[tuple[Target, bool], list[Site]] = {}
        self._fields: dict[str, list[Edit]] = defaultdict(list)  # by the idea behind them

    def best(self, count: int) -> list[Edit]:
        """Different ways to meet the targets, or else the nearest found. The best comes first."""
        trials = self._trials
        trials.play([NO_EDIT], 4 * self._probe)
        if not trials.shortfall(NO_EDIT, -2):
            trials.play([NO_EDIT], trials.scenario.games)
        if not trials.shortfall(NO_EDIT) and self._is_in_doubt(NO_EDIT):
            trials.play([NO_EDIT], _SHARPER * trials.scenario.games)
        if not trials.shortfall(NO_EDIT):
            return [NO_EDIT]
        main = self._main_target()
        best = self._winner(NO_EDIT, chains := self._cross(self._chains(NO_EDIT, main), main))
        best = self._winner(best, self._turning_back(chains, best, main))
        for turn in range(2 * (len(trials.targets) - 1)):
            missed = [
                m.target for m in trials.measurements(best) if m.target != main and trials.miss(m)
            ]
            if missed:
                starts = [best] if turn else [NO_EDIT, best]
                best = self._pruned(self._winner(best, self._trade(starts, missed[0], main)))
        best = self._varied(best, _LUCK)
        if self._is_in_doubt(best):
            trials.sharpen(_SHARPER)
            best = self._varied(self._winner(best, []))
        return self._different(best, count)

    def _unpinned(self, sites: Iterable[Site]) -> list[Site]:
        cells = self._trials.editor.cells
        return [s for s in sites if all(self._pins.isdisjoint(cells(step)) for step in s.steps)]

    def _is_in_doubt(self, edit: Edit) -> bool:
        """Whether it may meet its targets, but these games are too few to choose it by."""
        measurements = self._trials.measurements(edit)
        may_meet = not any(r.target.bounds.excludes(r.wide) for r in measurements)
        return may_meet and not all(r.target.bounds.holds(r.found) for r in measurements)

    def _varied(self, best: Edit, lean: float = 0) -> Edit:
        """An edit opens new sites, such as the cells beside what it adds."""
        trials, numbers = self._trials, [site for site in self.sites if site.is_number]
        for generation in range(_GENERATIONS):
            is_far = trials.shortfall(best) > _FAR
            if not trials.shortfall(best, lean) or (generation > 1 and not is_far):
                break
            rules = trials.setups(best)[0].rules
            cells = self._unpinned(trials.editor.further_sites(rules, self._kinds, self._heat))
            count = _VARIATIONS * (1 + is_far)
            field = variations(trials, best, cells + numbers, count, self._random)
            best = trials.winner([best, *field], self._screen)
        return best

    def _main_target(self) -> Target:
        """Nearly any edit moves the win rate, so a target on it is the one to steer by."""
        trials = self._trials
        measurements = trials.measurements(NO_EDIT)
        return max(measurements, key=lambda r: (r.target.is_about_wins, trials.miss(r))).target

    def _is_below(self, edit: Edit, target: Target) -> bool:
        self._trials.play([edit], self._probe)
        return is_below(self._trials, edit, target)

    def _sites_for(self, start: Edit, target: Target) -> list[Site]:
        key = target, self._is_below(start, target)
        if key not in self._ranked:
            self._ranked[key] = ranked_sites(self._trials, self.sites, *key, self._screen)
        return self._ranked[key]

    def _chains(self, start: Edit, target: Target, most: int = _MOST_CHAINS) -> list[Chain]:
        sites = self._sites_for(start, target)
        families = by_family(sites)
        chosen = dict(list(families.items())[:most])
        if len(families) > 1:  # numbers come last, as each could do it all by itself
            chosen[_MIXED] = sorted(sites, key=lambda site: site.is_number)
        return [Chain(self._trials, start, own, name) for name, own in chosen.items()]

    def _cross(self, chains: list[Chain], target: Target) -> list[Chain]:
        find_crossings(self._trials, chains, target, self._probe)
        return chains

    def _turning_back(self, chains: Sequence[Chain], best: Edit, target: Target) -> list[Chain]:
        """A small step may be what the level needs, but go so far that others must undo some."""
        trials = self._trials
        beyond = [chain[chain.far] for chain in chains if chain.far]
        jumps = [
            edit for edit in beyond if trials.miss(trials.measurement(edit, target), -1) > _JUMP
        ]
        jump = min(
            (edit for edit in jumps if not trials.stalls(edit, target)),
            key=trials.size,
            default=None,
        )
        is_hopeless = trials.miss(trials.measurement(best, target)) > _JUMP
        if not (jump and (is_hopeless or 2 * trials.size(jump) < trials.size(best))):
            return []
        return self._cross(self._chains(jump, target, _MOST_PUSHES), target)

    def _trade(self, starts: Sequence[Edit], other: Target, main: Target) -> list[Chain]:
        """Push toward another target, and then bring the main one back."""
        trials, restoring = self._trials, []
        for start in dict.fromkeys(starts):
            for push in self._cross(self._chains(start, other, _MOST_PUSHES), other):
                self._fields[push.name] += push.near_crossing()
                places = {push.reach(max(push.far, 1) * times) for times in (1, 2)}
                for place in sorted(places - {0}):
                    chains = self._chains(push[place], main, 3)
                    for chain in chains:
                        chain.name = f"{push.name}, {chain.name}"
                    restoring += chains
        find_crossings(trials, restoring, main, self._probe)
        return restoring

    def _pruned(self, edit: Edit) -> Edit:
        """Pushing one way and then the other leaves changes that are not needed."""
        for _ in range(_MOST_PRUNED):
            changes = changes_of(edit).items()
            parts = (step for site in self.sites for step in site.steps if step.items() <= changes)
            smaller = (tuple(item for item in edit if item[0] not in part) for part in parts)
            field = [edit, *filter(self._trials.setups, smaller)]
            if edit == (edit := self._trials.winner(field, self._screen)):
                break
        return edit

    def _winner(self, so_far: Edit, chains: Sequence[Chain]) -> Edit:
        for chain in chains:
            self._fields[chain.name] += chain.near_crossing()
        field = [so_far, *(edit for edits in self._fields.values() for edit in edits)]
        return self._trials.winner(field, self._probe)

    def _different(self, best: Edit, count: int) -> list[Edit]:
        """The best of each other idea, unless it is much the same edit or much further off."""
        trials, chosen = self._trials, [best]
        fields = [own for own in self._fields.values() if own and best not in own]
        for field in sorted(fields, key=lambda own: min(map(trials.cost, own)))[: count + 1]:
            field = [
                edit for edit in field if not any(self._is_like(edit, each) for each in chosen)
            ]
            worst = trials.shortfall(best) + _NOT_WORTH_OFFERING
            field = sorted((e for e in field if trials.shortfall(e, -1) <= worst), key=trials.cost)
            if field and len(chosen) < count:
                winner = trials.winner(field[:3], 2 * self._probe)
                chosen += [winner] if trials.shortfall(winner) <= worst else []
        return sorted(chosen, key=trials.cost)

    def _is_like(self, one: Edit, other: Edit) -> bool:
        """Whether they change the same cells, or most places of the smaller are in the other."""
        cells = [self._trials.editor.cells(changes_of(edit)) for edit in (one, other)]
        ours, theirs = ({place for place, _ in edit} for edit in (one, other))
        is_within = 3 * len(ours & theirs) > 2 * min(len(ours), len(theirs))
        return is_within or set() != cells[0] == cells[1]

"""Finding small edits that bring one level to its targets.

1. Each site is tried by itself, to rank them (`screening`).
2. Each family of sites, and all of them together, make a chain of ever larger edits. Probes find
   where each chain crosses the target that matters most (`chains`).
3. The edits near those crossings race on the same games.
   If the winner is large, its first steps are kept, and the sites are ranked again from there.
4. If the winner still falls short, finer steps are added to it. If another target is missed, each
   family is pushed one way, and the first target is restored with the others. What is then not
   needed is taken out again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from simtiles.core.editor import EASIER, HARDER, Site
from simtiles.core.text import Cell
from simtiles.edits.chains import Chain, find_crossings, is_below
from simtiles.edits.screening import ranked_sites
from simtiles.edits.trials import NO_EDIT, Edit, Trials, changes_of
from simtiles.stats.targets import Target

_MOST_CHAINS, _MOST_PUSHES, _ROUNDS = 5, 4, 2
_SHARPER = 4  # times the games, for a close call
_MIXED, _MOST_PRUNED = "mixed", 10
_LARGE, _FAR = 12, 0.02  # an edit that is larger, or misses by more, gets a second look
_FIRST_STEPS = 4
_NOT_WORTH_OFFERING = 0.1  # so much further from the targets than the best


class Refiner:
    def __init__(self, trials: Trials, kinds: Collection[str], pins: Collection[Cell]) -> None:
        self._trials, games, editor = trials, trials.scenario.games, trials.editor
        self._screen, self._probe = max(games // 16, 8), max(games // 10, 8)
        self._kinds, self._pins, self._heat = kinds, set(pins), trials.heat(max(games // 5, 1))
        self.sites = self._unpinned(editor.sites(kinds, self._heat))
        self._has_traded = False
        self._ranked: dict[tuple[Target, bool], list[Site]] = {}
        self._fields: dict[str, list[Edit]] = defaultdict(list)  # by the idea behind them

    def best(self, count: int) -> list[Edit]:
        """Different ways to meet the targets, or else the nearest found. The best comes first."""
        trials = self._trials
        trials.play([NO_EDIT], trials.scenario.games)
        if not trials.shortfall(NO_EDIT) and self._is_in_doubt(NO_EDIT):
            trials.play([NO_EDIT], _SHARPER * trials.scenario.games)
        if not trials.shortfall(NO_EDIT):
            return [NO_EDIT]
        main = self._main_target()
        chains = self._cross(self._chains(NO_EDIT, main), main)
        best = self._winner(NO_EDIT, chains)
        if trials.burden(best) > _LARGE and not self._is_far(best, main):
            chains += (second := self._further(_first_steps(chains), main))
            best = self._winner(best, second)
        best, chains = self._polished(best, chains, main)
        for _ in range(_ROUNDS):
            if not self._is_far(best, main):
                break
            if best == (best := self._winner(best, further := self._further(best, main))):
                break
            best, chains = self._polished(best, further, main)
        if self._is_in_doubt(best):
            trials.sharpen(_SHARPER)
            best = self._polished(self._winner(best, []), chains, main)[0]
        return self._different(self._pruned(best) if self._goes_both_ways(best) else best, count)

    def _unpinned(self, sites: Iterable[Site]) -> list[Site]:
        cells = self._trials.editor.cells
        return [s for s in sites if all(self._pins.isdisjoint(cells(step)) for step in s.steps)]

    def _is_far(self, edit: Edit, target: Target) -> bool:
        return self._trials.miss(self._trials.measurement(edit, target)) > _FAR

    def _is_in_doubt(self, edit: Edit) -> bool:
        """Whether it may meet its targets, but these games are too few to choose it by."""
        measurements = self._trials.measurements(edit)
        may_meet = not any(r.target.bounds.excludes(r.wide) for r in measurements)
        return may_meet and not all(r.target.bounds.holds(r.found) for r in measurements)

    def _polished(self, best: Edit, chains: list[Chain], main: Target) -> tuple[Edit, list[Chain]]:
        trials = self._trials
        for _ in range(_ROUNDS * len(trials.targets)):
            missed, before = [r.target for r in trials.measurements(best) if trials.miss(r)], best
            if others := [target for target in missed if target != main]:
                chains = self._trade(best, others[0], main)
                best = self._winner(best, chains)
            if trials.miss(trials.measurement(best, main)):
                chains = self._cross(self._finer(best, chains, main), main)
                best = self._winner(best, chains)
            if best == before:
                break
        return best, chains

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
            self._ranked[key] = ranked_sites(self._trials, NO_EDIT, self.sites, *key, self._screen)
        return self._ranked[key]

    def _chains(self, start: Edit, target: Target, most: int = _MOST_CHAINS) -> list[Chain]:
        sites = self._sites_for(start, target)
        families = defaultdict(list)
        for site in sites:
            families[site.family].append(site)
        chosen = dict(list(families.items())[:most])
        if len(families) > 1:  # numbers come last, as each could do it all by itself
            chosen[_MIXED] = sorted(sites, key=lambda site: site.is_number)
        return [Chain(self._trials, start, own, name) for name, own in chosen.items()]

    def _cross(self, chains: list[Chain], target: Target) -> list[Chain]:
        find_crossings(self._trials, chains, target, self._probe)
        return chains

    def _further(self, start: Edit, target: Target) -> list[Chain]:
        """Sites act together, and an edit opens new ones, so they are found and ranked again."""
        trials = self._trials
        if not start:
            return []
        found = trials.editor.further_sites(trials.setups(start)[0].rules, self._kinds, self._heat)
        upward = self._is_below(start, target)
        sites = ranked_sites(trials, start, self._unpinned(found), target, upward, self._screen)
        halves = (sites, sites[len(sites) // 2 :])
        return self._cross([Chain(trials, start, own, _MIXED, True) for own in halves], target)

    def _finer(self, best: Edit, chains: Sequence[Chain], target: Target) -> list[Chain]:
        """From just short of the target, with the weakest sites first, or with a number."""
        trials, sites = self._trials, self._sites_for(NO_EDIT, target)
        nearest = sorted(chains, key=lambda chain: best not in chain.near_crossing())[:2]
        finer = []
        for chain in nearest:
            cells = [site for site in sites if not site.is_number]
            kinds = [cells[len(cells) // 2 :], cells[1::3], *([s] for s in sites if s.is_number)]
            start = chain[chain.short]
            finer += [Chain(trials, start, own, chain.name) for own in kinds[:4] if own]
        starts = {best: nearest[0].name} if nearest else {}
        may_turn = self._is_far(best, target) or bool(trials.targets[1:])
        if may_turn:  # one step may go so far that others must bring the level back
            beyond = sorted((c for c in chains if c.far), key=lambda c: trials.size(c[c.far]))
            starts |= {chain[chain.far]: chain.name for chain in beyond[:2]}
        for start, name in starts.items():
            if (onward := self._sites_for(start, target)) is sites or may_turn:
                halves = onward[len(onward) // 2 :], onward
                finer += [Chain(trials, start, own, name) for own in halves]
        return finer

    def _trade(self, best: Edit, other: Target, main: Target) -> list[Chain]:
        """Push toward another target, and then bring the main one back."""
        trials, restoring = self._trials, []
        for start in [best] if self._has_traded else dict.fromkeys([NO_EDIT, best]):
            for push in self._cross(self._chains(start, other, _MOST_PUSHES), other):
                self._fields[push.name] += push.near_crossing()
                places = {push.reach(max(push.far, 1) * times) for times in (1, 2)}
                for place in sorted(places - {0}):
                    chains = self._chains(push[place], main, 3)
                    for chain in chains:
                        chain.name = f"{push.name}, {chain.name}"
                    restoring += chains
        find_crossings(trials, restoring, main, self._probe)
        self._has_traded = True
        return restoring

    def _goes_both_ways(self, edit: Edit) -> bool:
        changes = changes_of(edit).items()
        ways = {s.way for s in self.sites if any(step.items() <= changes for step in s.steps)}
        return self._has_traded or {EASIER, HARDER} <= ways

    def _pruned(self, edit: Edit) -> Edit:
        """Pushing one way and then the other leaves changes that are not needed."""
        for _ in range(_MOST_PRUNED):
            changes = changes_of(edit).items()
            parts = (step for site in self.sites for step in site.steps if step.items() <= changes)
            smaller = (tuple(item for item in edit if item[0] not in part) for part in parts)
            field = [edit, *filter(self._trials.setups, smaller)]
            if edit == (edit := self._trials.winner(field, self._probe)):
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
            field = [edit for edit in field if not any(_is_like(edit, each) for each in chosen)]
            worst = trials.shortfall(best) + _NOT_WORTH_OFFERING
            field = sorted((e for e in field if trials.shortfall(e, -1) <= worst), key=trials.cost)
            if field and len(chosen) < count:
                winner = trials.winner(field[:3], 2 * self._probe)
                chosen += [winner] if trials.shortfall(winner) <= worst else []
        return sorted(chosen, key=trials.cost)


def _first_steps(chains: Sequence[Chain]) -> Edit:
    """Of the chain that has all families."""
    chain = next((c for c in chains if c.name == _MIXED), chains[0])
    return chain[min((chain.far or chain.short) // 3, _FIRST_STEPS)]


def _is_like(one: Edit, other: Edit) -> bool:
    """Whether most of the places of the smaller are in the other too."""
    ours, theirs = ({place for place, _ in edit} for edit in (one, other))
    return 3 * len(ours & theirs) > 2 * min(len(ours), len(theirs))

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
from collections.abc import Collection, Sequence

from simtiles.balance.targets import Target
from simtiles.core.editor import EASIER, HARDER, Site
from simtiles.core.text import Cell
from simtiles.design.chains import Chain, aim_of, find_crossings
from simtiles.design.screening import is_about_wins, ranked_sites
from simtiles.design.trials import NO_EDIT, Edit, Trials, changes_of

_MOST_CHAINS, _MOST_PUSHES, _ROUNDS = 5, 4, 2
_SHARPER = 4  # times the games, for a close call
_MIXED, _MOST_PRUNED = "mixed", 10
_LARGE, _FAR, _FIRST_STEPS = (
    6,
    0.05,
    4,
)  # an edit that is larger, or misses by more, gets a second look
_NOT_WORTH_OFFERING = 0.1  # so much further from the targets than the best


class Refiner:
    def __init__(self, trials: Trials, kinds: Collection[str], pins: Collection[Cell]) -> None:
        self._trials, games, editor = trials, trials.scenario.games, trials.editor
        self._screen, self._probe = max(games // 16, 8), max(games // 10, 8)
        offered = editor.sites(kinds, trials.heat(max(games // 5, 1)))
        self.sites = [s for s in offered if not editor.cells(s.steps[-1]) & set(pins)]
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
        if trials.size(best) > _LARGE or trials.miss(trials.reading(best, main)) > _FAR:
            chains += (second := self._second_half(chains, main))
            best = self._winner(best, second)
        best, chains = self._polished(best, chains, main)
        if self._is_in_doubt(best):
            trials.sharpen(_SHARPER)
            best = self._polished(self._winner(best, []), chains, main)[0]
        return self._different(self._pruned(best) if self._goes_both_ways(best) else best, count)

    def _is_in_doubt(self, edit: Edit) -> bool:
        """Whether it may meet its targets, but these games are too few to choose it by."""
        readings = self._trials.readings(edit)
        may_meet = not any(r.target.bounds.excludes(r.wide) for r in readings)
        return may_meet and not all(r.target.bounds.holds(r.found) for r in readings)

    def _polished(self, best: Edit, chains: list[Chain], main: Target) -> tuple[Edit, list[Chain]]:
        trials = self._trials
        for _ in range(_ROUNDS * len(trials.targets)):
            missed, before = [r.target for r in trials.readings(best) if trials.miss(r)], best
            if others := [target for target in missed if target != main]:
                chains = self._trade(best, others[0], main)
                best = self._winner(best, chains)
            if trials.miss(trials.reading(best, main)):
                chains = self._cross(self._finer(best, chains, main), main)
                best = self._winner(best, chains)
            if best == before:
                break
        return best, chains

    def _main_target(self) -> Target:
        """Nearly any edit moves the win rate, so a target on it is the one to steer by."""
        trials = self._trials
        readings = trials.readings(NO_EDIT)
        return max(readings, key=lambda r: (is_about_wins(r.target), trials.miss(r))).target

    def _sites_for(self, start: Edit, target: Target) -> list[Site]:
        self._trials.play([start], self._probe)
        reading = self._trials.reading(start, target)
        key = target, reading.found.mean < aim_of(target, reading)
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

    def _second_half(self, chains: Sequence[Chain], target: Target) -> list[Chain]:
        """Sites act together, so after the strongest few they are ranked again."""
        trials = self._trials
        if not (
            chain := next((c for c in chains if c.name == _MIXED), chains[0] if chains else None)
        ):
            return []
        start = chain[min((chain.far or chain.short) // 3, _FIRST_STEPS)]
        reading = trials.reading(NO_EDIT, target)
        upward, taken = reading.found.mean < aim_of(target, reading), changes_of(start)
        free = [
            s
            for s in self._sites_for(NO_EDIT, target)
            if not (s.is_number or taken.keys() & s.steps[-1])
        ]
        sites = ranked_sites(trials, start, free, target, upward, self._screen) if start else []
        return self._cross([Chain(trials, start, sites, _MIXED)], target) if sites else []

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
        may_turn = trials.miss(trials.reading(best, target)) > _FAR or bool(trials.targets[1:])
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
            if edit == (edit := self._trials.race(field, self._probe)[0]):
                break
        return edit

    def _winner(self, so_far: Edit, chains: Sequence[Chain]) -> Edit:
        for chain in chains:
            self._fields[chain.name] += chain.near_crossing()
        field = [so_far, *(edit for edits in self._fields.values() for edit in edits)]
        return self._trials.race(field, self._probe)[0]

    def _different(self, best: Edit, count: int) -> list[Edit]:
        """The best of each other idea, unless it is much the same edit or much further off."""
        trials, chosen = self._trials, [best]
        fields = [own for own in self._fields.values() if own and best not in own]
        for field in sorted(fields, key=lambda own: min(map(trials.cost, own)))[: count + 1]:
            field = [edit for edit in field if not any(_is_like(edit, each) for each in chosen)]
            worst = trials.shortfall(best) + _NOT_WORTH_OFFERING
            field = sorted((e for e in field if trials.shortfall(e, -1) <= worst), key=trials.cost)
            if field and len(chosen) < count:
                winner = trials.race(field[:3], 2 * self._probe)[0]
                chosen += [winner] if trials.shortfall(winner) <= worst else []
        return sorted(chosen, key=trials.cost)


def _is_like(one: Edit, other: Edit) -> bool:
    """Whether most of the places of the smaller are in the other too."""
    ours, theirs = ({place for place, _ in edit} for edit in (one, other))
    return 3 * len(ours & theirs) > 2 * min(len(ours), len(theirs))

"""Finding small edits that bring one level to its targets.

1. Each site is tried by itself, to rank them (`screening`).
2. Each family of sites, and all of them together, make a chain of ever larger edits. Probes find
   where each chain crosses the target that matters most (`chains`).
3. The edits near those crossings race on the same games.
4. If the winner still falls short, finer steps are added to it. If another target is missed, each
   family is pushed one way, and the first target is restored with the others.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from simtiles.balance.targets import Target
from simtiles.core.editing import Site
from simtiles.core.text import Cell
from simtiles.design.chains import Chain, aim_of, find_crossings
from simtiles.design.screening import is_about_wins, ranked_sites
from simtiles.design.trials import NO_EDIT, Edit, Trials

_MOST_CHAINS, _MOST_PUSHES, _ROUNDS = 5, 4, 3
_MIXED = "mixed"
_NOT_WORTH_OFFERING = 0.1  # so much further from the targets than the best


class Refiner:
    def __init__(self, trials: Trials, kinds: Collection[str], pins: Collection[Cell]) -> None:
        self._trials, games, editor = trials, trials.scenario.games, trials.editor
        self._screen, self._probe = max(games // 16, 8), max(games // 10, 8)
        offered = editor.sites(kinds, trials.heat(max(games // 5, 1)))
        self.sites = [s for s in offered if not editor.cells(s.steps[-1]) & set(pins)]
        self._ranked: dict[tuple[Target, bool], list[Site]] = {}
        self._fields: dict[str, list[Edit]] = defaultdict(list)  # by the idea behind them

    def best(self, count: int) -> list[Edit]:
        """Different ways to meet the targets, or else the nearest found. The best comes first."""
        trials = self._trials
        trials.play([NO_EDIT], trials.scenario.games)
        if not trials.shortfall(NO_EDIT):
            return [NO_EDIT]
        main = self._main_target()
        chains = self._cross(self._chains(NO_EDIT, main), main)
        best = self._winner(NO_EDIT, chains)
        for _ in range(_ROUNDS):
            missed = [r.target for r in trials.readings(best) if trials.miss(r)]
            if others := [target for target in missed if target != main]:
                chains = self._trade(best, others[0], main)
            elif missed:
                chains = self._cross(self._finer(best, chains, main), main)
            if not missed or best == (best := self._winner(best, chains)):
                break
        return self._different(best, count)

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
            self._ranked[key] = ranked_sites(self._trials, self.sites, *key, self._screen)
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
        if self._sites_for(best, target) is sites:
            finer += [Chain(trials, best, sites[::-1], nearest[0].name)] if nearest else []
        return finer

    def _trade(self, best: Edit, other: Target, main: Target) -> list[Chain]:
        """Push toward another target, and then bring the main one back."""
        trials, restoring = self._trials, []
        for start in dict.fromkeys([NO_EDIT, best]):
            for push in self._cross(self._chains(start, other, _MOST_PUSHES), other):
                self._fields[push.name] += push.near_crossing()
                places = {push.reach(max(push.far, 1) * times) for times in (1, 2)}
                for place in sorted(places - {0}):
                    chains = self._chains(push[place], main, 2)
                    for chain in chains:
                        chain.name = f"{push.name}, {chain.name}"
                    restoring += chains
        find_crossings(trials, restoring, main, self._screen)
        return restoring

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

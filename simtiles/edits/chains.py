"""Chains of edits, each a step further than the last, and where each crosses a target."""

from collections.abc import Iterator, Sequence
from math import inf

from simtiles.core.editor import Site
from simtiles.edits.trials import Edit, Trials, changes_of
from simtiles.stats.targets import Target

_LONGEST = 150


class Chain:
    """Takes each site through its steps in turn. Link 0 is the edit that it starts from."""

    def __init__(self, trials: Trials, start: Edit, sites: Sequence[Site], name: str) -> None:
        self.name, self._trials, self._links = name, trials, [start]
        self._growing = self._grow(sites)
        # The last link that is known to fall short, and the first that is known not to.
        self.short, self.far = 0, 0
        self._stride = 1

    def _grow(self, sites: Sequence[Site]) -> Iterator[Edit]:
        for site in sites:
            start, steps = self._links[-1], site.steps
            made = site.step_made(before := changes_of(start))
            if made < 0 and any(place in before for step in steps for place in step):
                continue  # another site has changed these places
            for step in steps[made + 1 :]:
                if not self._trials.setups(edit := self._trials.joined(start, step)):
                    break
                yield edit

    def reach(self, place: int) -> int:
        """That place, or the last one that the chain has."""
        while len(self._links) <= min(place, _LONGEST) and (link := next(self._growing, None)):
            self._links.append(link)
        return min(place, len(self._links) - 1)

    def __getitem__(self, place: int) -> Edit:
        return self._links[place]

    def next_probe(self) -> int | None:
        """Strides grow until one goes too far, and then the gap is halved."""
        place = (self.short + self.far) // 2 if self.far else self.reach(self.short + self._stride)
        self._stride *= 3
        return place if place > self.short else None

    def near_crossing(self) -> list[Edit]:
        """With room for the noise of the probes, which matters more where steps are small."""
        middle = self.far or self.short
        stride = max(middle // 8, 1)
        places = (middle + step * stride for step in ((0, -1, 1, -2) if self.far else (0, -1)))
        return [self[self.reach(place)] for place in places if self.reach(place) > 0]


def is_below(trials: Trials, edit: Edit, target: Target) -> bool:
    """It steers for the middle of a range, or for a little inside a single bound."""
    found, least, most = trials.measurement(edit, target).found, target.least, target.most
    margin = min(found.below, found.above)
    aim = most - margin if least == -inf else least + margin if most == inf else (least + most) / 2
    return found.mean < aim


def find_crossings(trials: Trials, chains: Sequence[Chain], target: Target, games: int) -> None:
    """All chains are probed together, so that workers have enough to share.

    A link that makes the level stall has gone too far as well.
    """
    trials.play([chain[0] for chain in chains], games, target)
    sides = {chain: is_below(trials, chain[0], target) for chain in chains}
    while probes := {c: place for c in sides if (place := c.next_probe())}:
        trials.play([chain[place] for chain, place in probes.items()], games, target)
        sides = {chain: sides[chain] for chain in probes}
        for chain, place in probes.items():
            has_crossed = is_below(trials, chain[place], target) != sides[chain]
            if not has_crossed and not trials.stalls(chain[place], target):
                chain.short = place
            else:
                chain.far = place

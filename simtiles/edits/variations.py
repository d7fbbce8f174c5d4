"""Random small changes to an edit, for what no chain reaches."""

from collections.abc import Sequence

import numpy as np

from simtiles.core.editor import Changes, Site, by_family
from simtiles.edits.trials import Edit, Trials, changes_of

_TRIES = 5  # for each that is wanted, as some break the level


def variations(
    trials: Trials, edit: Edit, sites: Sequence[Site], count: int, random: np.random.Generator
) -> list[Edit]:
    """Half take one more step, a quarter two, and so on. Each family is as likely as another."""
    families, found = list(by_family(sites).values()), dict[Edit, None]()
    for _ in range(_TRIES * count if sites else 0):
        varied = edit
        for family in random.integers(len(families), size=random.geometric(0.5)):
            site = families[family][random.integers(len(families[family]))]
            if (step := _step_of(site, changes_of(edit), random)) < 0:
                varied = tuple(item for item in varied if item[0] not in site.steps[-1])
            else:
                varied = trials.joined(varied, site.steps[step])
        if varied and varied != edit and trials.setups(varied):
            found[varied] = None
        if len(found) == count:
            break
    return list(found)


def _step_of(site: Site, made: Changes, random: np.random.Generator) -> int:
    """More often a near one than a far one, from the step that is made already. -1 is none."""
    steps, now = site.steps, site.step_made(made)
    stride = int((len(steps) + 1) ** random.random()) * (1 if now < 0 else random.choice((-1, 1)))
    return int(min(max(now + stride, -1), len(steps) - 1))

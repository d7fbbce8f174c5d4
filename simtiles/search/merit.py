"""How well each game went, more finely than by winning alone."""

from collections.abc import Mapping

import numpy as np

from simtiles.core.batch import WON, Array
from simtiles.scenario.model import Setup


def merit(setup: Setup, games: Mapping[str, Array]) -> Array:
    """Quick wins and near misses count too, since they tell candidates apart in fewer games."""
    if not setup.can_win:
        return games["score"].astype(float)
    needed = games[setup.game.needed_limit(setup.rules)]
    spare = 1 - needed / setup.limit_to_win if setup.limit_to_win else 0
    done = 1 - np.clip(setup.game.diagnosis.distance(games), 0, 1)
    return np.where(games["end"] == WON, 1 + spare, 0.7 * done**3)

"""How often a check errs when it looks at its games again and again, on synthetic levels.

`python -m tests.stats.verdicts` prints the figures. Every level lies on its bound or just beside
it, where errors are likeliest, and its true figures are closed forms.
"""

from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace

import numpy as np

import simtiles
from simtiles.checks.gate import Gate
from simtiles.checks.questions import answer
from simtiles.core.batch import FIRST_LOSS, WON
from simtiles.stats.looks import Looks

GAMES = 400
# No interval clears a bound from so few standard errors away, so none is made there. In a pack, a
# level that would have passed by chance plays on, which can only add to the failures.
_TOO_NEAR, _TOO_NEAR_IN_A_PACK = 1.7, 3.2
_OLD, _NEW = np.array([[1, 1, 0, 0], [1, 0, 1, 0]], bool)  # the four kinds of pair


@dataclass(frozen=True)
class Wins:
    check: dict
    rate: float  # of the old side
    bound: float  # of the new one
    shared: float = 0  # the share of games in which both sides have the same luck

    def draw(self, rng, levels, games, beyond):
        """Each level's totals, their distance from the bound, and its variance in one game."""
        old, new = self.rate, self.bound * (1 - beyond)
        both = self.shared * min(old, new) + (1 - self.shared) * old * new
        chances = np.array([both, old - both, new - both, 1 - old - new + both])
        totals = rng.multinomial(games, chances, levels)
        weights = _NEW - self.bound
        if "against" in self.check:
            is_halved = self.bound == old / 2
            weights = _NEW - _OLD / 2 if is_halved else 1.0 * _NEW - _OLD + old - self.bound
        return totals, totals @ weights, chances @ weights**2 - (chances @ weights) ** 2

    def samples(self, totals, games):
        return [sample_of(np.repeat(side, totals), None) for side in (_NEW, _OLD)]


class Scores:
    """They are exponential, so given their total they are any such scores, scaled to it."""

    def __init__(self):
        self.check = {"metric": "score", "against": "base", "max_drop": "5%"}
        self._rng = np.random.default_rng(0)

    def draw(self, rng, levels, games, beyond):
        totals = rng.standard_gamma(games, (levels, 2)) * [950 * (1 - beyond), 1000]
        return totals, totals @ [1, -0.95], 2 * 950**2

    def samples(self, totals, games):
        scores = self._rng.dirichlet(np.ones(games), 2) * np.array(totals)[:, None]
        return [sample_of(np.zeros(games, bool), side) for side in scores]


_DROP = {"metric": "win_rate", "against": "base", "max_drop": 0.05}
WORLDS = {
    "a win rate of at least 30%": Wins({"metric": "win_rate", "min": 0.3}, 0, 0.3),
    "a win rate of at least 2%": Wins({"metric": "win_rate", "min": 0.02}, 0, 0.02),
    "a drop of 5 points from 40%, paired": Wins(_DROP, 0.4, 0.35, shared=0.9),
    "half of a win rate of 4%": Wins(_DROP, 0.04, 0.02),
    "a drop of 5% in a skewed score": Scores(),
}


def sample_of(won, score):
    return {"won": won, "end": np.where(won, WON, FIRST_LOSS), "score": score}


def gate_of(world, levels):
    rules = {"move_limit": 10, "goals": {"score": 1}}
    scenario = {"game": "match3", "games": GAMES, "rules": rules, "checks": [world.check]}
    variants = {f"v{n}": {} for n in range(levels - ("against" not in world.check))}
    loaded = simtiles.load(scenario | {"variants": variants})
    return Gate(loaded, loaded, Looks.growing(GAMES, loaded.most_games))


def shares(name, levels, packs, beyond=0.0):
    """Of the packs: those that fail, and those that pass. `beyond` is a share of the bound."""
    world, rng, count = WORLDS[name], np.random.default_rng(1), levels * packs
    gate, too_near = gate_of(world, levels), _TOO_NEAR if levels == 1 else _TOO_NEAR_IN_A_PACK
    steps, question = gate.looks.steps, gate.questions[0]

    @cache
    def judged(totals, games):
        sides = zip(question.setups, world.samples(totals, games), strict=False)
        stored = [SimpleNamespace(setup=setup, sample=own.copy) for setup, own in sides]
        ((results, is_open),) = answer([(question, gate.look(gate.looks, games))], *stored)
        return results[0].status, is_open

    found, waiting, totals, distance = np.full(count, "undecided"), np.ones(count, bool), 0, 0
    for start, games in zip((0, *steps), steps, strict=False):
        more, further, variance = world.draw(rng, count, games - start, beyond)
        totals, distance = totals + more, distance + further
        for level in np.flatnonzero(waiting & (distance**2 > too_near**2 * variance * games)):
            found[level], waiting[level] = judged(tuple(totals[level]), games)
    found = found.reshape(packs, levels)
    return (found == "fail").any(axis=1).mean(), (found == "pass").all(axis=1).mean()


if __name__ == "__main__":
    print("| check | 1 level fails | a pack of 1,000 fails | a level just beyond passes |")
    for name in WORLDS:
        one, many = shares(name, 1, 20_000)[0], shares(name, 1000, 2000)[0]
        print(f"| {name} | {one:.1%} | {many:.1%} | {shares(name, 1, 20_000, 1e-3)[1]:.1%} |")

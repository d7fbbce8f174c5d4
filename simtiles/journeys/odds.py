"""The chances of an attempt's outcomes, from whole played games, and the doubt in them.

Doubt is Rubin's Bayesian bootstrap over game numbers. Games of one number share their tiles on
every level and variant, so each draw weighs them alike everywhere.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simtiles.core.batch import CAPPED, OUT_OF_MOVES, WON, Array
from simtiles.core.diagnosis import LATE_GAMES, LATE_WINS, saw_limit
from simtiles.core.errors import InputError
from simtiles.scenario.journey import Offer
from simtiles.scenario.model import PlayersSetup, Setup
from simtiles.stats.players import predicted
from simtiles.store.sample import PlayersSample, SetupSample

# An attempt wins; is offered moves that would win, or that would not; loses; or was cut off.
WIN, OFFER_WINS, OFFER_LOSES, LOSS, CUT_OFF = range(5)
_MOST_BLOCKS = 1024
_ENOUGH_WINS = 60  # with these, a level's doubt moves a journey's figures in a straight line

# A setup's games, and its histograms.
GamesReader = Callable[[Setup], tuple[SetupSample, Mapping[str, Array]]]


@dataclass(frozen=True)
class Outcomes:
    counts: Array  # by block of game numbers, and outcome
    predicted: tuple[float, float, float] | None = None  # for players: a win rate and its interval

    @property
    def wins(self) -> int:
        return int(self.counts[:, WIN].sum())


def outcomes_of(setup: Setup, offer: Offer | None, read: GamesReader) -> Outcomes:
    """Players lose in the ways that the first of their model's bots does."""
    own = setup.rests_on[0]
    sample, histograms = read(own)
    ends = sample["end"]
    outcomes = np.select([ends == WON, ends == CAPPED], [WIN, CUT_OFF], LOSS)
    if offer and own.limit_to_win:
        if saw_limit(histograms):
            raise InputError(
                f"{own}: the game or its bot reads rules.move_limit, so an offer of more moves "
                "cannot be measured; leave the limit to simtiles, or remove the offer"
            )
        if 0 in histograms[LATE_WINS][0]:
            raise InputError(
                f"{own}: the plugin failed beyond the move limit, which an offer needs"
            )
        offered = ends == OUT_OF_MOVES
        if offer.when == "close_loss":
            offered &= own.game.diagnosis.is_near_miss(sample)
        games, needed = histograms[LATE_GAMES]
        wins = np.isin(np.arange(len(ends)), games[needed <= offer.moves])
        outcomes[offered] = np.where(wins[offered], OFFER_WINS, OFFER_LOSES)
    blocks = np.arange(len(ends)) % _MOST_BLOCKS
    counts = np.bincount(5 * blocks + outcomes, minlength=5 * (blocks.max() + 1)).reshape(-1, 5)
    if not isinstance(setup, PlayersSetup):
        return Outcomes(counts.astype(np.int32))
    rate = predicted(PlayersSample(setup, [read(source)[0] for source in setup.sources]))
    return Outcomes(counts.astype(np.int32), (rate.mean, rate.low, rate.high))


class Odds:
    """Of some setups' outcomes: as measured, and in `draws` other worlds that the games allow.

    With many games those worlds differ too little for a few players to show it. They are then
    drawn as if there were fewer games, and `stretch` says by how much to shrink what they do.
    """

    def __init__(self, outcomes: Sequence[Outcomes], draws: int, seed: int) -> None:
        self._outcomes, self._draws, self._seed = outcomes, draws, seed
        self._totals = np.array([each.counts.sum(axis=0) for each in outcomes], float)
        self.measured = self._with_players(self._totals, np.zeros(()))

    def drawn(self, attempts: Array) -> tuple[Array, float]:
        """The chances by draw, setup and outcome; and `stretch`. `attempts` are made at each."""
        wins, games = self._totals[:, WIN], self._totals[0].sum()
        is_modeled = any(each.predicted for each in self._outcomes)
        fewest = wins[attempts > 0].min(initial=games)
        stretch = 1.0 if is_modeled else max(fewest / _ENOUGH_WINS, 1) ** 0.5
        random = np.random.default_rng([self._seed, 1])
        luck = random.exponential(size=(self._draws, len(self._outcomes[0].counts)))
        weights = 1 + stretch * (luck / luck.mean(axis=1, keepdims=True) - 1)
        masses = np.stack([weights @ each.counts for each in self._outcomes], axis=1)
        masses = np.maximum(masses, 0) / stretch**2
        # Games that no run showed stay possible. A capped game might have gone either way.
        unseen = np.zeros(5)
        unseen[WIN] = 1 + (self._prior_wins(attempts) - 1) / stretch
        unseen[LOSS] = 0.5 / stretch
        masses += random.gamma(unseen, size=masses.shape)
        hope = np.clip(random.uniform(-0.5, 1.5, (self._draws, 1)), 0, 1) * stretch
        masses[..., WIN] += masses[..., CUT_OFF] * hope
        masses[..., CUT_OFF] *= np.maximum(1 - hope, 0)
        return self._with_players(masses, random.standard_normal(self._draws)), stretch

    def _prior_wins(self, attempts: Array) -> float:
        """Jeffreys' half a win where one level holds the doubt; up to two where many share it.

        A journey adds up attempts per win, 1/p, which the games overstate a little on each level.
        Over many levels that would outgrow the doubt, and two wins take it out.
        """
        wins, games = self._totals[:, WIN] + 0.5, self._totals[0].sum() + 1
        doubts = attempts**2 * (1 - wins / games) / wins
        sharing = doubts.sum() ** 2 / (doubts**2).sum() if doubts.any() else 1
        return float(2 - 1.5 / sharing**0.5)

    def _with_players(self, masses: Array, errors: Array) -> Array:
        """A model errs alike on every level here, which gives the widest interval that it could."""
        chances = masses / masses.sum(axis=-1, keepdims=True)
        for place, outcomes in enumerate(self._outcomes):
            if outcomes.predicted:
                rates = np.clip(outcomes.predicted, 1e-6, 1 - 1e-6)
                middle, low, high = np.log(rates / (1 - rates))
                arm = np.where(errors < 0, middle - low, high - middle) / 1.96
                rate = 1 / (1 + np.exp(-middle - errors * arm))
                losses = chances[..., place, 1:] + np.eye(5)[LOSS, 1:] * 1e-12
                chances[..., place, 1:] = losses * ((1 - rate) / losses.sum(axis=-1))[..., None]
                chances[..., place, WIN] = rate
        return np.asarray(chances)

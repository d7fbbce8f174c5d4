"""A journey's figures, with intervals that hold both the players' luck and the games' doubt."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simtiles.core.batch import Array
from simtiles.journeys import walking
from simtiles.journeys.odds import GamesReader, Odds, Outcomes, outcomes_of
from simtiles.journeys.plan import Plan, Variation
from simtiles.journeys.walking import Counts, Walk
from simtiles.play.pool import Pool
from simtiles.scenario.journey import ALL, OF_A_LEVEL, OF_THE_WHOLE
from simtiles.stats.intervals import CONFIDENCE, Estimate, t_value, unseen

DAILY = ("playing", "finished", "quit", "levels_passed", "lives_at_start", "lives_at_end")
_GROUPS, _TOGETHER = 100, 40_000  # so many players fit the processor's cache
DRAWS, _PLAYERS_OF_A_DRAW = 300, 600

_MOST_WATCHED, _ALL_WATCHED, _PILOT = 20, 4000, 20_000  # levels a day, those of all days, players

Place = str | int | tuple[int, str]  # a level, a day from 1, or a level on a day
FigureKey = tuple[Place, str]  # with a metric


@dataclass(frozen=True)
class Figures:
    """Arrays have a last axis over `keys`."""

    keys: dict[FigureKey, int]
    players: int
    means: Array
    without_a_group: Array  # the jackknife's
    doubts: Array  # how far each world that the games allow moves them, for two sets of players
    most: Array  # the greatest that each can be
    digest: str  # equal for journeys that are the same in every way

    @cached_property
    def _ends(self) -> Array:
        low, high = _interval(self.means, self.without_a_group, self.doubts, self.players)
        return np.array([np.maximum(low, 0), np.minimum(high, self.most)])

    def estimate(self, key: FigureKey) -> Estimate:
        place = self.keys[key]
        low, high = self._ends[:, place].tolist()
        return Estimate(float(self.means[place]), low, high, n=self.players)

    def change(self, base: "Figures", key: FigureKey, factor: float = 1) -> Estimate:
        """This less `factor` times base, on the same players and in the same worlds."""
        if self.digest == base.digest and factor == 1:
            return Estimate(0, 0, 0)
        ours, theirs = self.keys[key], base.keys[key]
        mean = self.means[ours] - factor * base.means[theirs]
        doubts = self.doubts[..., ours] - factor * base.doubts[..., theirs]
        parts = self.without_a_group[:, ours], -factor * base.without_a_group[:, theirs]
        if self.players == base.players:
            luck = parts[0] + parts[1]
        else:  # the groups are other players, so their errors are taken to add up in full
            luck = np.sort(parts[0]) + np.quantile(parts[1], np.linspace(0, 1, len(parts[0])))
        low, high = _interval(mean, luck, doubts, min(self.players, base.players))
        return Estimate(float(mean), float(low), float(high))


def _interval(means: Array, without_a_group: Array, doubts: Array, players: int) -> Array:
    groups, tail = len(without_a_group), (1 - CONFIDENCE) / 2
    spread = np.sqrt((groups - 1) * without_a_group.var(axis=0))
    luck = t_value(groups, CONFIDENCE) * spread if groups > 1 else np.inf
    luck = np.maximum(luck, unseen(players, CONFIDENCE))
    worlds = doubts.mean(axis=1)
    low, middle, high = np.quantile(worlds, [tail, 0.5, 1 - tail], axis=0, method="weibull")
    # What differs between a world's two sets of players is their own luck, and no doubt.
    noise = np.var(doubts[:, 0] - doubts[:, 1], axis=0) / 4
    real = np.sqrt(np.maximum(1 - noise / (worlds.var(axis=0) + 1e-300), len(worlds) ** -0.5))
    below, above = np.hypot(real * (middle - low), luck), np.hypot(real * (high - middle), luck)
    return np.array([means + np.minimum(middle - below, 0), means + np.maximum(middle + above, 0)])


@dataclass(frozen=True)
class _Followed:
    """One variation's players: as measured, and some more in each world and in the measured one."""

    measured: Counts
    moved: Counts
    usual: Counts
    weights: Array  # of each bot's players among those last two
    watched: Array


class Journeys:
    def __init__(
        self, plan: Plan, read: GamesReader, pool: Pool, draws: int = DRAWS, in_full: bool = False
    ) -> None:
        """`in_full` adds the figures of each kind of player, and each day's stalls."""
        self.plan, self.levels, self._pool = plan, plan.scenario.names("level"), pool
        self.outcomes: list[Outcomes] = []
        self._numbers: dict[object, int] = {}
        self.places = {v.name: self._places(v, read) for v in plan.variations}
        self._odds = Odds(self.outcomes, draws, plan.scenario.seed)
        total = sum(v.journey.players + 2 * draws * _PLAYERS_OF_A_DRAW for v in plan.variations)
        pool.expect(0, total * len(self.levels) // 50)
        pool.watcher.stage("Following players", total)
        watched = {v.name: self._watched(v, in_full) for v in plan.variations}
        counts = {v.name: self._as_measured(v, watched[v.name]) for v in plan.variations}
        attempts = np.zeros(len(self.outcomes))
        for name, own in counts.items():  # the usual variant's count stands for the others' too
            made = own.levels[..., walking.ATTEMPTS].sum(axis=(0, 1)) / own.players.sum()
            for places in self.places[name].reshape(-1, len(made)):
                attempts[places] = np.maximum(attempts[places], made * (made > 1e-3))
        self._worlds, self._stretch = self._odds.drawn(attempts)
        self.figures: dict[str, Figures] = {}
        self.by_bot: dict[str, dict[str, Figures]] = defaultdict(dict)  # and then by variation
        for each in plan.variations:
            followed = self._follow(each, counts.pop(each.name), watched[each.name])
            self.figures[each.name] = whole = self._figures(each, followed, None)
            for place, bot in enumerate(each.mix) if in_full else ():
                if followed.measured.players[:, place].any():
                    alone = self._figures(each, followed, place) if len(each.mix) > 1 else whole
                    self.by_bot[bot][each.name] = alone

    def _places(self, variation: Variation, read: GamesReader) -> Array:
        """In `outcomes`, by bot, variant and level."""
        offer, places = variation.journey.offer, []
        for setup in map(variation.setups.__getitem__, variation.keys):
            key = setup, offer and (offer.moves, offer.when)
            if key not in self._numbers:
                self._numbers[key] = len(self.outcomes)
                self.outcomes.append(outcomes_of(setup, offer, read))
            places.append(self._numbers[key])
        return np.reshape(places, (len(variation.mix), -1, len(variation.levels)))

    def _watched(self, variation: Variation, in_full: bool) -> Array:
        """For each day: all levels, or those of many at which a first few players stall most."""
        days, levels = variation.journey.days, len(self.levels)
        every = np.broadcast_to(np.arange(levels), (days, levels))
        most = min(max(_ALL_WATCHED // days, 3), _MOST_WATCHED) * in_full
        if most == 0 or levels <= most:
            return every[:, :most]
        firsts, shares = np.array([0, min(variation.journey.players, _PILOT)]), _shares(variation)
        pilot = self._walk(variation, shares, self._odds.measured[None], firsts, every)
        return np.sort(np.argsort(-pilot.stalled.sum(axis=(0, 1)), kind="stable")[:, :most])

    def _as_measured(self, variation: Variation, watched: Array) -> Counts:
        """In groups, of which several may be stepped together, or each in several parts."""
        players, chances = variation.journey.players, self._odds.measured[None]
        groups = min(players, _GROUPS)
        parts = -(-players // (groups * _TOGETHER))
        firsts = np.arange(groups * parts + 1) * players // (groups * parts)
        found = self._walk(variation, _shares(variation), chances, firsts, watched)
        return found.each(lambda each: each.reshape(groups, parts, *each.shape[1:]).sum(axis=1))

    def _follow(self, variation: Variation, measured: Counts, watched: Array) -> _Followed:
        # A rare kind of player gets more than its share of these few, so that its own doubt shows.
        shares = np.maximum(_shares(variation), 0.5 / len(variation.mix))
        firsts = np.arange(2 * len(self._worlds) + 1) * _PLAYERS_OF_A_DRAW // 2
        moved, usual = (
            self._walk(variation, shares / shares.sum(), chances, firsts, watched)
            for chances in (self._worlds.repeat(2, axis=0), self._odds.measured[None])
        )
        return _Followed(measured, moved, usual, _shares(variation) / shares, watched)

    def _walk(
        self, variation: Variation, shares: Array, chances: Array, firsts: Array, watched: Array
    ) -> Counts:
        step, places = max(_TOGETHER // int(np.diff(firsts).max()), 1), self.places[variation.name]
        walks = [
            Walk(
                variation.journey,
                shares,
                (chances[start : start + step] if len(chances) > 1 else chances)[:, places],
                firsts[start : start + step + 1],
                watched,
                self.plan.scenario.seed,
            )
            for start in range(0, len(firsts) - 1, step)
        ]
        found = {}
        for walk, counts in self._pool.each(walks):
            found[walk] = counts
            self._pool.watcher.played(int(counts.players.sum()))
        return Counts(
            *map(np.concatenate, zip(*(vars(found[w]).values() for w in walks), strict=True))
        )

    def _figures(self, variation: Variation, followed: _Followed, bot: int | None) -> Figures:
        """Of one bot's players, given its place in the mix, or else of all."""

        def chosen(counts: Counts, weights: Array) -> Counts:
            if bot is not None or len(weights) == 1:
                return counts.each(lambda each: each[:, bot or 0])
            return counts.each(lambda each: np.einsum("gb...,b->g...", each, weights))

        journey, counts = (
            variation.journey,
            chosen(followed.measured, np.ones_like(followed.weights)),
        )
        moved, usual = (
            _values(chosen(c, followed.weights)) for c in (followed.moved, followed.usual)
        )
        totals = counts.each(lambda each: each.sum(axis=0, keepdims=True))
        others = counts.each(lambda each: each.sum(axis=0) - each)
        means, keys = _values(totals)[0], _keys(variation.levels, followed.watched)
        is_off = _is_off(variation)
        units = {**OF_A_LEVEL, **OF_THE_WHOLE, "playing": ("share", "")}
        most = [
            0 if is_off(name) else 1 if units.get(name, "?")[0] == "share" else np.inf
            for _, name in keys
        ]
        inputs = (journey, variation.mix, variation.levels, self.plan.scenario.seed)
        chances = self._odds.measured[self.places[variation.name]]
        return Figures(
            {key: place for place, key in enumerate(keys)},
            int(totals.players[0]),
            means,
            np.where(np.isnan(jackknife := _values(others)), means, jackknife),
            np.nan_to_num(moved - usual).reshape(len(self._worlds), 2, -1) / self._stretch,
            np.array(most),
            hashlib.sha256(repr(inputs).encode() + chances.round(12).tobytes()).hexdigest()[:32],
        )


def _shares(variation: Variation) -> Array:
    return np.array(list(variation.mix.values()))


def _is_off(variation: Variation) -> Callable[[str], bool]:
    """What its settings rule out is 0 for certain."""
    journey, offer = variation.journey, variation.journey.offer
    off = {"quit": not journey.quit, "out_of_lives": not journey.lives}
    off |= dict.fromkeys(("offers", "offers_that_would_win"), not offer)
    off |= dict.fromkeys(("offers_taken", "offers_won"), not (offer and offer.take))
    return lambda name: off.get(name, False)


def _keys(levels: Sequence[str], watched: Array) -> list[FigureKey]:
    keys: list[FigureKey] = [(level, name) for level in levels for name in OF_A_LEVEL]
    keys += [(ALL, name) for name in OF_THE_WHOLE]
    keys += [(day, name) for day in range(1, len(watched) + 1) for name in DAILY]
    days = enumerate(watched.tolist(), 1)
    return keys + [((day, levels[level]), "stalled") for day, own in days for level in own]


def _values(counts: Counts) -> Array:
    """For each group, in the order of `_keys`. Lives are undefined once nobody is left."""
    with np.errstate(invalid="ignore", divide="ignore"):
        levels, days, stalled = (
            each / counts.players[:, None, None]
            for each in (counts.levels, counts.days, counts.stalled)
        )
        attempts, passed, quit, *events = np.moveaxis(levels, -1, 0)
        reached = np.hstack([np.ones((len(passed), 1)), passed[:, :-1]])
        by_level = np.stack([reached, passed, reached - passed, quit, attempts, *events], axis=-1)
        sums = (each.sum(axis=1) for each in (passed, quit, attempts, *events))
        playing, finished, won, starts, at_starts, ends, at_ends = np.moveaxis(days, -1, 0)
        gone = (counts.players[:, None] - counts.days[..., :2].sum(axis=-1)) / counts.players[
            :, None
        ]
        by_day = np.stack(
            [playing, finished, gone, won, at_starts / starts, at_ends / ends], axis=-1
        )
    whole = np.stack([passed[:, -1], *sums], axis=-1)
    return np.hstack([each.reshape(len(whole), -1) for each in (by_level, whole, by_day, stalled)])

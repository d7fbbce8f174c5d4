"""Players going through the levels, all at once, one attempt at a time.

A player's luck is a hash of (player, level, attempt there). So it is the same under every
variation, and whichever players are stepped together.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.streams import mixed_words
from simtiles.journeys.odds import OFFER_LOSES, OFFER_WINS, WIN
from simtiles.play.job import Job
from simtiles.scenario.journey import DAY_MINUTES, Journey

# What is counted for each level, and for each day.
_EVENTS = 8
ATTEMPTS, PASSED, QUIT, OFFERS, WOULD_WIN, TAKEN, SAVED, OUT_OF_LIVES = range(_EVENTS)
PLAYING, FINISHED, LEVELS, STARTS, LIVES_AT_STARTS, ENDS, LIVES_AT_ENDS = range(7)
_TICKS = 60_000  # in a minute; whole numbers keep a life that is due this instant from being late
_CERTAIN = 2**32


@dataclass(frozen=True)
class Counts:
    """Each has a first axis over groups of players. A walk's have a second, over their bots."""

    players: Array
    levels: Array  # by level, and ATTEMPTS...
    days: Array  # by day, and PLAYING...
    stalled: Array  # by day, and watched level

    def each(self, change: Callable[[Array], Array]) -> "Counts":
        return Counts(*map(change, vars(self).values()))


@dataclass(frozen=True, eq=False)
class Walk(Job):
    journey: Journey
    shares: Array  # of each bot
    chances: Array  # by group (or one for all), bot, variant, level and outcome
    firsts: Array  # each group's first player, and then the end of the last group
    watched: Array  # for each day, the levels at which its stalled players are counted
    seed: int

    def __str__(self) -> str:
        return f"the journey of players {self.firsts[0]} to {self.firsts[-1] - 1}"

    def do(self, seconds: float) -> Counts:
        crowd = _Crowd(self)
        for day in range(self.journey.days):
            for session in range(self.journey.sessions_per_day if len(crowd.level) else 0):
                crowd.play_session(day, day + session / self.journey.sessions_per_day)
            crowd.count_day(day)
        by_bot = (len(self.firsts) - 1, len(self.shares))
        return crowd.counts.each(lambda counts: counts.reshape(*by_bot, *counts.shape[1:]))


class _Crowd:
    """Its arrays have only the players who have neither finished nor quit."""

    def __init__(self, walk: Walk) -> None:
        self._journey, sizes = walk.journey, np.diff(walk.firsts)
        tables, bots, variants, self._levels, _ = walk.chances.shape
        limits = np.round(walk.chances.cumsum(axis=-1) * _CERTAIN).astype(np.uint64)
        self._limits = [limits[..., outcome].ravel() for outcome in (WIN, OFFER_WINS, OFFER_LOSES)]
        self._refill = round(self._journey.refill_minutes * _TICKS)
        seed = mixed_words(np.array([walk.seed], np.uint64))
        self._luck = mixed_words(np.arange(walk.firsts[0], walk.firsts[-1], dtype=np.uint64) + seed)
        bot = np.searchsorted(walk.shares.cumsum()[:-1] * _CERTAIN, self._luck >> 32, "right")
        group, groups, self._watched = (
            np.repeat(np.arange(len(sizes)), sizes),
            len(sizes) * bots,
            walk.watched,
        )
        self._table = ((group if tables > 1 else 0) * bots + bot) * variants * self._levels
        self._group = group * bots + bot  # each bot's players are counted apart
        shapes = (self._levels, _EVENTS), (self._journey.days, 7), walk.watched.shape
        zeros = (np.zeros((groups, *shape), np.int64) for shape in shapes)
        self.counts = Counts(np.bincount(self._group, minlength=groups), *zeros)
        # `_full_at` is when all lives will be back. It stands for both the lives and their timer.
        self.level, self._wins, self._losses, self._full_at = np.zeros((4, len(bot)), np.int64)

    def play_session(self, day: int, start: float) -> None:
        journey, now = self._journey, round(start * DAY_MINUTES * _TICKS)
        self._count_lives(day, STARTS, now)
        playing = np.flatnonzero(self._has_a_life(self._full_at, now))
        gone, last_played = np.zeros(len(self.level), bool), np.full(len(self.level), now)
        for _ in range(journey.attempts_that_fit):
            if not len(playing):
                break
            last_played[playing] = now = now + round(journey.minutes_per_attempt * _TICKS)
            leaves, can_go_on = self._attempt(playing, now)
            gone[playing[leaves]] = True
            playing = playing[can_go_on & ~leaves]
        self._count_lives(day, ENDS, last_played)
        if gone.any():
            for name in ("level", "_wins", "_losses", "_full_at", "_luck", "_group", "_table"):
                setattr(self, name, getattr(self, name)[~gone])

    def _attempt(self, playing: Array, now: int) -> tuple[Array, Array]:
        """Who leaves for good, and who still has a life."""
        level, losses = self.level[playing], self._losses[playing]
        luck = mixed_words(self._luck[playing] + ((level << 32) + losses).view(np.uint64))
        table = self._table[playing] + level + self._levels * self._variant(playing, losses)
        place = (self._group[playing] * self._levels + level) * _EVENTS
        won = (luck >> 32) < self._limits[WIN][table]
        if self._journey.offer:
            self._make_offers(won, luck, table, place)
        self._count(place, ATTEMPTS)
        self._count(place[won], PASSED)
        self.level[playing], self._losses[playing] = level + won, (losses + 1) * ~won
        if self._journey.streak:
            self._wins[playing] = (self._wins[playing] + 1) * won
        has_a_life = np.ones(len(playing), bool)
        if self._journey.lives:
            lost = np.flatnonzero(~won)
            full_at = np.maximum(self._full_at[playing[lost]], now) + self._refill
            self._full_at[playing[lost]], has_a_life[lost] = full_at, self._has_a_life(full_at, now)
            self._count(place[~has_a_life], OUT_OF_LIVES)
        leaves = level + won == self._levels
        if odds := self._journey.quit:
            chance = np.where(
                won, odds.after_win, odds.after_loss + odds.per_loss_in_a_row * losses
            )
            quits = np.flatnonzero(((luck & (_CERTAIN - 1)) < chance * _CERTAIN) & ~leaves)
            self._count(place[quits] + _EVENTS * won[quits], QUIT)  # a win has moved them on
            leaves[quits] = True
        return leaves, has_a_life

    def _variant(self, playing: Array, losses: Array) -> Array | int:
        streak, help = len(self._journey.streak), self._journey.help
        variant = np.minimum(self._wins[playing], streak) if streak else 0
        return np.where(losses >= help.after_losses, streak + 1, variant) if help else variant

    def _make_offers(self, won: Array, luck: Array, table: Array, place: Array) -> None:
        assert self._journey.offer
        offered = np.flatnonzero(~won & ((luck >> 32) < self._limits[OFFER_LOSES][table]))
        takes = (mixed_words(luck[offered]) >> 32) < self._journey.offer.take * _CERTAIN
        wins = (luck[offered] >> 32) < self._limits[OFFER_WINS][table[offered]]
        won[offered[takes & wins]] = True
        self._count(place[offered], OFFERS)
        for some, what in ((wins, WOULD_WIN), (takes, TAKEN), (takes & wins, SAVED)):
            self._count(place[offered[some]], what)

    def _has_a_life(self, full_at: Array, now: int) -> Array:
        return full_at - now <= max(self._journey.lives - 1, 0) * self._refill

    def _count(self, places: Array, what: int) -> None:
        np.add.at(self.counts.levels.ravel(), places + what, 1)

    def _by_group(self, values: Array | None = None) -> Array:
        return np.bincount(self._group, values, len(self.counts.players))

    def _count_lives(self, day: int, moments: int, now: Array | int) -> None:
        if self._journey.lives:
            missing = -(-np.maximum(self._full_at - now, 0) // self._refill)
            self.counts.days[:, day, moments] += self._by_group()
            lives = self._by_group(self._journey.lives - missing)
            self.counts.days[:, day, moments + 1] += lives.astype(np.int64)

    def count_day(self, day: int) -> None:
        passed, today = self.counts.levels[:, :, PASSED], self.counts.days[:, day]
        today[:, PLAYING], today[:, FINISHED] = self._by_group(), passed[:, -1]
        today[:, LEVELS] = passed.sum(axis=1)
        levels = self._watched[day]
        reached = np.where(levels, passed[:, levels - 1], self.counts.players[:, None])
        self.counts.stalled[:, day] = reached - passed[:, levels]

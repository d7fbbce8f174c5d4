"""Tap-merge's bots. They look ahead in a copy whose refills are unknown, or their own guesses."""

import numpy as np

from simtiles.builtin.common.goals import SCORE_GOAL
from simtiles.builtin.tapmerge.goals import still_wanted
from simtiles.builtin.tapmerge.groups import (
    gather,
    merging,
    misses_to_merge,
    neediest,
    toward_cheapest,
)
from simtiles.builtin.tapmerge.moves import begin_move, finish_move, group_of, next_round, place_of
from simtiles.builtin.tapmerge.records import PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import SIDE, cell, everywhere_if, lane, load, nowhere, whole_rows
from simtiles.core.batch import Array
from simtiles.core.cells import count, first
from simtiles.core.records import Record, Records
from simtiles.core.streams import BOT, TILES, below, draw

MAX_PLANS = 1024
_MOST_TAPS = 6
_IMAGINED_ROUNDS = 30  # bounds the work on rules whose cascades never end
# What a board is worth, in units of energy.
_OUT_OF_ENERGY, _DOOMED = -10.0, 3.0  # the second, if the next merge costs all that is left
_MERGE, _MERGES_COUNTED, _JOIN = 0.25, 4, 0.07  # each merging tap, and each pair of equal neighbors
_TOP_TILE = 0.7  # a higher one widens the range of refills, which makes every later merge rarer
# Goals: a win, all the points that are wanted, and a step toward the tile.
_WIN, _ALL_POINTS, _TILE_STEP = 1000.0, 20.0, 2.0


class GroupPlan(Record):
    """Raise the group gathered around a tile."""

    seed: int  # that tile, or -1 if one tap merges
    taps: int
    last: int  # the spot to tap last, where the new tile stays


@inline
def _action(rules: PackedRules, spot: int) -> int:
    return int((spot & 15) * rules.columns + (spot >> 4))


@kernel
def choose_at_random(
    games: Records[State], boxed_rules: Records[PackedRules], live: Array, actions: Array
) -> None:
    rules = boxed_rules[0]
    for index in live:
        actions[index] = below(games[index].streams, BOT, rules.rows * rules.columns)


@kernel
def choose_first_merge(
    games: Records[State], boxed_rules: Records[PackedRules], live: Array, actions: Array
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        taps = merging(game, rules)
        if taps:
            row = lowest_bit(lane(whole_rows(taps), 0))
            actions[index] = _action(rules, first(taps & whole_rows(cell(row))))
        else:
            actions[index] = below(game.streams, BOT, rules.rows * rules.columns)


@inline
def _imagine(game: State, rules: PackedRules, rollouts: Records[State], luck: int) -> State:
    """With a `luck` of 0 its refills are unknown; otherwise they follow from `luck`."""
    rollouts[0] = game
    rollout = rollouts[0]
    rollout.queued, rollout.blind, rollout.streams[TILES] = rules.queue_length, luck == 0, luck
    return rollout


@routine
def _cascade(rollout: State, rules: PackedRules) -> float:
    """Play out a move that has begun. Gives what it leaves the goals worth.

    The sooner a win comes the surer it is, since refills have no part in a first merge.
    """
    while rollout.resolving and rollout.combo < _IMAGINED_ROUNDS and next_round(rollout, rules):
        if rules.goals_in_use and still_wanted(rollout, rules) == (0, 0):
            return _WIN + _IMAGINED_ROUNDS - rollout.combo
    if not rules.goals_in_use:
        return 0.0
    points, steps = still_wanted(rollout, rules)
    return -_ALL_POINTS * points / max(rules.goal_totals[SCORE_GOAL], 1) - _TILE_STEP * steps


@inline
def _best_merge(game: State, rules: PackedRules, rollouts: Records[State]) -> tuple[int, float]:
    """The spot to tap, or -1 if none merges, and its worth."""
    near, best, most, ties = merging(game, rules), -1, -np.inf, 0
    while near:
        spot = first(near)
        near ^= cell(spot)
        rollout = _imagine(game, rules, rollouts, 0)
        begin_move(rollout, rules, spot)
        worth = _cascade(rollout, rules)
        worth += rollout.combo if worth < _WIN else 0
        if worth >= most:
            ties = ties + 1 if worth == most else 1
            if not below(game.streams, BOT, ties):
                best, most = spot, worth
    return best, most


@kernel
def choose_best_cascade(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    rollouts: Records[State],
    spots: Array,
    live: Array,
    actions: Array,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        best = _best_merge(game, rules, rollouts)[0]
        actions[index] = _action(rules, best if best >= 0 else toward_cheapest(game, rules, spots))


@inline
def _list_plans(game: State, rules: PackedRules, plans: Records[GroupPlan], spots: Array) -> int:
    """Every merging tap, and each tile's cheapest group once for each tap that could finish it."""
    listed, near = 0, merging(game, rules)
    while near:
        spot = first(near)
        near ^= cell(spot)
        plan = plans[listed]
        plan.seed, plan.taps, plan.last = -1, 1, spot
        listed += 1
    for column in range(rules.columns):
        for seed in range(SIDE * column, SIDE * column + rules.rows):
            taps = gather(game, rules, spots, seed, _MOST_TAPS)
            if not 1 < taps <= _MOST_TAPS:
                continue
            cells, value = nowhere(), game.values[place_of(seed)]
            for spot in spots:
                cells |= cell(spot) & everywhere_if(game.values[place_of(spot)] < value)
            while cells and listed < MAX_PLANS:
                spot = first(cells)
                cells ^= cell(spot)
                plan = plans[listed]
                plan.seed, plan.taps, plan.last = seed, taps, spot
                listed += 1
    return listed


@routine
def _carry_out(rollout: State, rules: PackedRules, plan: GroupPlan, spots: Array) -> int:
    """Tap until something is about to merge, since chance has no part until then.

    Gives the first tap.
    """
    if plan.seed < 0:
        begin_move(rollout, rules, plan.last)
        return int(plan.last)
    value, opening = rollout.values[place_of(plan.seed)], -1
    gather(rollout, rules, spots, plan.seed, _MOST_TAPS)
    for _ in range(plan.taps):
        spot = neediest(rollout, spots, plan.last)
        spot = spot if rollout.values[place_of(spot)] < value else plan.last
        opening = spot if opening < 0 else opening
        begin_move(rollout, rules, spot)
        if count(group_of(rollout, cell(spot))) >= rules.group_size:
            break
        finish_move(rollout, rules)
        if rollout.end:
            break
    return opening


@inline
def _prospects(rollout: State, rules: PackedRules, spots: Array) -> float:
    """The energy left after the next merge is paid for, and a little for a promising board."""
    if not rollout.energy:
        return _OUT_OF_ENERGY
    merges = count(merging(rollout, rules))
    misses = 0 if merges else misses_to_merge(rollout, rules, spots, 2 * _MOST_TAPS)
    left = rollout.energy + misses * rules.miss_energy
    joins = count(load(rollout.joins_right)) + count(load(rollout.joins_below))
    promise = _MERGE * min(merges, _MERGES_COUNTED) + _JOIN * joins - _TOP_TILE * rollout.highest
    return float(left - _DOOMED * (left <= 0) + promise)


@kernel
def choose_by_planning(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    width: int,
    samples: int,
    plans: Records[GroupPlan],
    rollouts: Records[State],
    spots: Array,
    live: Array,
    actions: Array,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        if rules.goals_in_use:
            best, worth = _best_merge(game, rules, rollouts)
            if worth >= _WIN:
                actions[index] = _action(rules, best)
                continue
        listed = _list_plans(game, rules, plans, spots)
        # Every plan meets the same refills, so that luck cancels when they are compared.
        luck, tried, best, most = draw(game.streams, BOT), 0, -1, -np.inf
        for taps in range(1, _MOST_TAPS + 1):
            for place in range(listed):
                if plans[place].taps == taps and tried < width:
                    rollouts[1] = game
                    opening = _carry_out(rollouts[1], rules, plans[place], spots)
                    tried, worth = tried + 1, 0.0
                    for sample in range(samples):
                        rollout = _imagine(rollouts[1], rules, rollouts, (luck ^ (sample << 1)) | 1)
                        goals = _cascade(rollout, rules)
                        worth += (
                            _WIN - taps
                            if goals >= _WIN
                            else goals + _prospects(rollout, rules, spots)
                        )
                    if worth > most:
                        best, most = opening, worth
        actions[index] = _action(rules, best if tried else toward_cheapest(game, rules, spots))

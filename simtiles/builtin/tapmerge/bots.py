"""Tap-merge's bots. They look ahead in a copy whose refills are unknown, or their own guesses."""

import numpy as np

from simtiles.builtin.tapmerge.moves import begin_move, group_of, next_round, one_short, place_of
from simtiles.builtin.tapmerge.records import PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import (
    SIDE,
    Plane,
    cell,
    everywhere_if,
    lane,
    load,
    nowhere,
    shift,
    whole_rows,
)
from simtiles.core.batch import Array
from simtiles.core.cells import beside, count, first
from simtiles.core.records import Record, Records
from simtiles.core.streams import BOT, TILES, below, draw

MAX_PLANS = 1024
_FAR = 10**12
_MOST_TAPS = 6
_IMAGINED_ROUNDS = 30  # bounds the work on rules whose cascades never end
# What a board is worth, in units of energy.
_OUT_OF_ENERGY, _DOOMED = -10.0, 3.0  # the second, if the next merge costs all that is left
_MERGE, _MERGES_COUNTED, _JOIN = 0.25, 4, 0.07  # each merging tap, and each pair of equal neighbors
_TOP_TILE = 0.7  # a higher one widens the range of refills, which makes every later merge rarer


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


@inline
def _merges(game: State, rules: PackedRules, spot: int) -> bool:
    place, joined = place_of(spot), nowhere()
    for step, over in ((1, SIDE), (-1, -SIDE), (SIDE, 1), (-SIDE, -1)):
        if game.values[place + step] == game.values[place] + 1:
            joined |= cell(spot + over)
    return bool(count(group_of(game, joined)) + 1 >= rules.group_size)


@routine
def _merging(game: State, rules: PackedRules) -> Plane:
    """The taps that merge."""
    right, left = one_short(game, rules, 1, 1), one_short(game, rules, -1, 1)
    down, up = one_short(game, rules, SIDE, 1), one_short(game, rules, -SIDE, 1)
    if rules.group_size == 2:
        return right | left | down | up
    # For three, the tile must reach two neighbors, or one that already has an equal.
    across, upright = load(game.joins_right), load(game.joins_below)
    paired = across | shift(across, 0, 1) | upright | shift(upright, 1, 0)
    taps = (right & left) | (down & up) | ((right | left) & (down | up))
    taps |= (right & shift(paired, 0, -1)) | (left & shift(paired, 0, 1))
    taps |= (down & shift(paired, -1, 0)) | (up & shift(paired, 1, 0))
    unsure = taps if rules.group_size > 3 else nowhere()
    while unsure:
        spot = first(unsure)
        unsure ^= cell(spot)
        taps ^= cell(spot) & everywhere_if(not _merges(game, rules, spot))
    return taps


@kernel
def choose_first_merge(
    games: Records[State], boxed_rules: Records[PackedRules], live: Array, actions: Array
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        taps = _merging(game, rules)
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
def _tap(rollout: State, rules: PackedRules, spot: int) -> int:
    begin_move(rollout, rules, spot)
    while rollout.combo < _IMAGINED_ROUNDS and next_round(rollout, rules):
        pass
    return int(rollout.combo)


@routine
def _gather(game: State, rules: PackedRules, seed: int, most: int) -> tuple[Plane, int]:
    """Grow a group from a tile by the neighbor that is fewest taps short of it. Gives its taps."""
    value, cells, taps = game.values[place_of(seed)], cell(seed), 0
    for _ in range(rules.group_size - 1):
        around, best, least = beside(cells) & ~cells, 0, _FAR
        while around:
            spot = first(around)
            around ^= cell(spot)
            other = game.values[place_of(spot)]
            if 0 < other <= value and value - other < least:
                best, least = spot, value - other
        taps += least
        if taps > most:
            return cells, _FAR
        cells |= cell(best)
    return cells, taps


@inline
def _neediest(game: State, cells: Plane) -> int:
    best = first(cells)
    while cells:
        spot = first(cells)
        cells ^= cell(spot)
        if game.values[place_of(spot)] < game.values[place_of(best)]:
            best = spot
    return best


@routine
def _cheapest(game: State, rules: PackedRules, streams: Array) -> tuple[int, int]:
    """A tap toward the group that needs the fewest, and that number. Ties are broken at random."""
    best, least, ties = 0, _FAR - 1, 0
    for column in range(rules.columns):
        for seed in range(SIDE * column, SIDE * column + rules.rows):
            cells, taps = _gather(game, rules, seed, least)
            if taps <= least:
                ties = ties + 1 if taps == least else 1
                if not below(streams, BOT, ties):
                    best, least = _neediest(game, cells), taps
    return best, least


@kernel
def choose_longest_cascade(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    rollouts: Records[State],
    live: Array,
    actions: Array,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        near, best, longest, ties = _merging(game, rules), 0, 0, 0
        while near:
            spot = first(near)
            near ^= cell(spot)
            combo = _tap(_imagine(game, rules, rollouts, 0), rules, spot)
            if combo >= longest:
                ties = ties + 1 if combo == longest else 1
                if not below(game.streams, BOT, ties):
                    best, longest = spot, combo
        best = best if longest else _cheapest(game, rules, game.streams)[0]
        actions[index] = _action(rules, best)


@inline
def _list_plans(game: State, rules: PackedRules, plans: Records[GroupPlan]) -> int:
    """Every merging tap, and each tile's cheapest group once for each tap that could finish it."""
    listed, near = 0, _merging(game, rules)
    while near:
        spot = first(near)
        near ^= cell(spot)
        plan = plans[listed]
        plan.seed, plan.taps, plan.last = -1, 1, spot
        listed += 1
    for column in range(rules.columns):
        for seed in range(SIDE * column, SIDE * column + rules.rows):
            cells, taps = _gather(game, rules, seed, _MOST_TAPS)
            while 1 < taps <= _MOST_TAPS and cells and listed < MAX_PLANS:
                spot = first(cells)
                cells ^= cell(spot)
                if game.values[place_of(spot)] < game.values[place_of(seed)]:
                    plan = plans[listed]
                    plan.seed, plan.taps, plan.last = seed, taps, spot
                    listed += 1
    return listed


@routine
def _carry_out(rollout: State, rules: PackedRules, plan: GroupPlan) -> int:
    """Tap until something merges. Gives the first tap."""
    if plan.seed < 0:
        _tap(rollout, rules, plan.last)
        return int(plan.last)
    value, opening = rollout.values[place_of(plan.seed)], -1
    others = _gather(rollout, rules, plan.seed, _MOST_TAPS)[0] ^ cell(plan.last)
    for _ in range(plan.taps):
        spot = _neediest(rollout, others)
        spot = spot if rollout.values[place_of(spot)] < value else plan.last
        opening = spot if opening < 0 else opening
        if _tap(rollout, rules, spot) or rollout.end:
            break
    return opening


@inline
def _prospects(rollout: State, rules: PackedRules) -> float:
    """The energy left after the next merge is paid for, and a little for a promising board."""
    if not rollout.energy:
        return _OUT_OF_ENERGY
    merges = count(_merging(rollout, rules))
    misses = 0 if merges else min(_cheapest(rollout, rules, rollout.streams)[1] - 1, 2 * _MOST_TAPS)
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
    live: Array,
    actions: Array,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        listed = _list_plans(game, rules, plans)
        # Every plan meets the same refills, so that luck cancels when they are compared.
        luck, tried, best, most = draw(game.streams, BOT), 0, -1, -np.inf
        for taps in range(1, _MOST_TAPS + 1):
            for place in range(listed):
                if plans[place].taps == taps and tried < width:
                    tried, worth, opening = tried + 1, 0.0, 0
                    for sample in range(samples):
                        rollout = _imagine(game, rules, rollouts, (luck ^ (sample << 1)) | 1)
                        opening = _carry_out(rollout, rules, plans[place])
                        worth += _prospects(rollout, rules)
                    if worth > most:
                        best, most = opening, worth
        actions[index] = _action(rules, best if tried else _cheapest(game, rules, game.streams)[0])

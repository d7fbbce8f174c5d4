"""What a bot sees on a board: the taps that merge, and the groups that more taps would make."""

from simtiles.builtin.tapmerge.moves import group_of, one_short, place_of
from simtiles.builtin.tapmerge.records import PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import SIDE, Plane, cell, everywhere_if, load, nowhere, shift
from simtiles.core.batch import Array
from simtiles.core.cells import count, first
from simtiles.core.streams import BOT, below

_FAR, _SPOTS = 10**12, SIDE * SIDE


@inline
def _merges(game: State, rules: PackedRules, spot: int) -> bool:
    place, joined = place_of(spot), nowhere()
    for step, over in ((1, SIDE), (-1, -SIDE), (SIDE, 1), (-SIDE, -1)):
        if game.values[place + step] == game.values[place] + 1:
            joined |= cell(spot + over)
    return bool(count(group_of(game, joined)) + 1 >= rules.group_size)


@routine
def merging(game: State, rules: PackedRules) -> Plane:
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


@inline
def _nearest(game: State, value: int, spot: int, best: int) -> int:
    """The least of `best` and a tile's neighbors, each as `taps * _SPOTS + fill order`."""
    place = place_of(spot)
    for step, over in ((1, SIDE), (-1, -SIDE), (SIDE, 1), (-SIDE, -1)):
        other = game.values[place + step]
        rank = (value - other) * _SPOTS + ((spot + over) ^ (SIDE - 1))
        best = min(best, rank if (other > 0) & (other <= value) else _FAR * _SPOTS)
    return best


@routine
def gather(game: State, rules: PackedRules, spots: Array, seed: int, most: int) -> int:
    """Grow a group from a tile by the neighbor that is fewest taps short of it. Gives its taps.

    Unless those are over `most`, `spots` then has the group's tiles.
    """
    values, taps, size = game.values, 0, 0
    value, spot = values[place_of(seed)], seed
    while size < rules.group_size - 1 and taps <= most:
        spots[size] = spot
        size += 1
        values[place_of(spot)] *= -1  # for now, so that it is no neighbor
        best = _FAR * _SPOTS
        for member in spots[:size]:
            best = _nearest(game, value, member, best)
        taps, spot = taps + best // _SPOTS, (best % _SPOTS) ^ (SIDE - 1)
    spots[size] = spot
    for member in spots[:size]:
        values[place_of(member)] *= -1
    return taps


@inline
def neediest(game: State, spots: Array, but: int) -> int:
    """The lowest of these tiles but one; of equals, the first in fill order."""
    best = _FAR * _SPOTS
    for spot in spots:
        rank = game.values[place_of(spot)] * _SPOTS + (spot ^ (SIDE - 1))
        best = min(best, best if spot == but else rank)
    return (best % _SPOTS) ^ (SIDE - 1)


@inline
def toward_cheapest(game: State, rules: PackedRules, spots: Array) -> int:
    """A tap toward the group that needs the fewest. Ties are broken at random."""
    best, least, ties = 0, _FAR - 1, 0
    for column in range(rules.columns):
        for seed in range(SIDE * column, SIDE * column + rules.rows):
            taps = gather(game, rules, spots, seed, least)
            if taps <= least:
                ties = ties + 1 if taps == least else 1
                if not below(game.streams, BOT, ties):
                    best, least = neediest(game, spots, -1), taps
    return best


@inline
def misses_to_merge(game: State, rules: PackedRules, spots: Array, most: int) -> int:
    """For a board on which no tap merges."""
    least = most + 1
    for column in range(rules.columns):
        for seed in range(SIDE * column, SIDE * column + rules.rows):
            least = min(least, gather(game, rules, spots, seed, least - 1))
            if least == 2 and not game.resolving:  # a board at rest has no cheaper group
                return 1
    return least - 1

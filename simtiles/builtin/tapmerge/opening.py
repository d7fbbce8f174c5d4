"""The opening: tiles drawn one by one, so that no group is on the board."""

from simtiles.builtin.tapmerge.moves import draw_value, find_joins, refill_range
from simtiles.builtin.tapmerge.records import PackedRules, State
from simtiles.compile.jit import inline, kernel
from simtiles.compile.plane import SIDE, cell, everywhere_if, nowhere, shift, store
from simtiles.core.batch import Array
from simtiles.core.cells import count, flood
from simtiles.core.records import Records


@inline
def _deal_without_threes(game: State, rules: PackedRules) -> None:
    """As `_deal_opening`, for the usual group size. A bit by column marks a tile in a pair."""
    values, paired_under, highest = game.values, 0, 0
    for row in range(rules.rows - 1, -1, -1):
        paired = to_left = 0
        for column in range(rules.columns):
            place, draws = SIDE * (row + 1) + column, 0
            while True:
                draws += 1
                value = draw_value(game, rules, 1, rules.opening_max + max(draws - 10, 0))
                left, under = int(value == to_left), int(value == values[place + SIDE])
                left_pair, under_pair = (paired << 1) >> column, paired_under >> column
                if not (left & under) | (left & left_pair) | (under & under_pair):
                    break
            paired |= ((left | under) << column) | ((left << column) >> 1)
            values[place] = to_left = value
            highest = max(highest, value)
        paired_under = paired
    game.highest = highest
    find_joins(game, rules)


@inline
def _deal_opening(game: State, rules: PackedRules) -> None:
    values, joins_right, joins_below = game.values, nowhere(), nowhere()
    for row in range(rules.rows - 1, -1, -1):
        for column in range(rules.columns):
            place, here, draws = SIDE * (row + 1) + column, cell(SIDE * column + row), 0
            while True:
                draws += 1
                value = draw_value(game, rules, 1, rules.opening_max + max(draws - 10, 0))
                left, under = value == values[place - 1], value == values[place + SIDE]
                if not left | under:
                    break
                right = joins_right | (shift(here, 0, -1) & everywhere_if(left))
                down = joins_below | (here & everywhere_if(under))
                if count(flood(here, right, down)) < rules.group_size:
                    joins_right, joins_below = right, down
                    break
            values[place], game.highest = value, max(game.highest, value)
    store(game.joins_right, joins_right)
    store(game.joins_below, joins_below)


@kernel
def deal(games: Records[State], boxed_rules: Records[PackedRules], live: Array) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        game.energy = game.gauge = rules.energy
        if rules.fixed:
            for place in range(len(game.values)):
                game.values[place] = rules.values[place]
                game.highest = max(game.highest, rules.values[place])
            find_joins(game, rules)
        elif rules.group_size == 3:
            _deal_without_threes(game, rules)
        else:
            _deal_opening(game, rules)


@kernel
def draw_refills(games: Records[State], boxed_rules: Records[PackedRules], values: Array) -> int:
    """The first game's, if their range is at its cap, and so cannot change. Gives their number."""
    game, rules = games[0], boxed_rules[0]
    low, top = refill_range(game, rules)
    count = len(values) if top == rules.refill_cap else 0
    for place in range(count):
        values[place] = draw_value(game, rules, low, top)
    return count

"""The board as bits. A line is a word with a bit for every half cell, so both parities are alike:

line 0    1 1 1 1 1 1 1     the ceiling
line 1    a . b . c . d     a long row
line 2    . e . f . g .     a short one; neighbors are 2 bits along, or 1 bit on the next line
"""

from math import hypot

import numpy as np

from simtiles.builtin.bubble.flight import SLACK, Stop
from simtiles.builtin.bubble.records import PackedRules, State
from simtiles.builtin.bubble.rules import ROW_HEIGHT
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import popcount
from simtiles.core.batch import Array
from simtiles.core.records import Records


@inline
def is_short(game: State, rules: PackedRules, line: int) -> int:
    return int((line + 1 + (game.state if rules.adds_rows else 0)) & 1)


@inline
def of_color(game: State, line: int, color: int) -> int:
    low, mid = game.low[line] ^ -(color & 1), game.mid[line] ^ -((color >> 1) & 1)
    return int(game.filled[line] & ~(low | mid | (game.high[line] ^ -(color >> 2))))


@inline
def place(game: State, line: int, half: int, color: int) -> None:
    bit = 1 << half
    game.filled[line] |= bit
    game.low[line] = (game.low[line] & ~bit) | (bit & -(color & 1))
    game.mid[line] = (game.mid[line] & ~bit) | (bit & -((color >> 1) & 1))
    game.high[line] = (game.high[line] & ~bit) | (bit & -(color >> 2))
    game.present |= 1 << color
    game.height = max(game.height, line)
    game.bubbles_left += 1


@inline
def _spread(lines: Array, line: int, within: int) -> bool:
    """Grow one line from itself and from the lines beside it. True if it grew."""
    before, near = lines[line], lines[line - 1] | lines[line + 1]
    reached, grown = 0, before | (((near << 1) | (near >> 1)) & within)
    while grown != reached:
        reached = grown
        grown |= ((grown << 2) | (grown >> 2)) & within
    lines[line] = grown
    return bool(grown != before)


@routine
def find_group(game: State, line: int, half: int, color: int) -> int:
    """Mark the group that a bubble of this color would be in at this cell. Gives its size."""
    for old in range(game.group_top, game.group_bottom + 1):
        game.group[old] = 0
    game.group[line], top, bottom, growing = 1 << half, line, line, True
    while growing:
        growing = False
        for at in range(bottom + 1, max(top - 2, 0), -1):
            if _spread(game.group, at, of_color(game, at, color)):
                top, bottom, growing = min(top, at), max(bottom, at), True
    game.group_top, game.group_bottom, size = top, bottom, 0
    for at in range(top, bottom + 1):
        size += popcount(game.group[at])
    return size


@routine
def find_held(game: State) -> int:
    """Mark what would still hang with the group gone. Gives the number that would drop."""
    game.held[0] = -1
    for line in range(1, game.height + 2):
        game.held[line] = 0
    while True:
        loose, grown = 0, False
        for line in range(1, game.height + 1):
            staying = game.filled[line] & ~game.group[line]
            grown |= _spread(game.held, line, staying)
            loose += popcount(staying & ~game.held[line])
        if not (grown and loose):
            return loose


@routine
def nearest_to_shooter(game: State, rules: PackedRules) -> tuple[int, int]:
    best, least = (0, 0), np.inf
    for line in range(1, game.height + 2):
        near = game.filled[line - 1] | game.filled[line + 1]
        beside = (near << 1) | (near >> 1) | (game.filled[line] << 2) | (game.filled[line] >> 2)
        down = rules.shooter_depth - 0.5 - (game.lowered + line - 1) * ROW_HEIGHT
        for half in range(is_short(game, rules, line), 2 * rules.columns - 1, 2):
            distance = hypot((half + 1 - rules.columns) / 2, down)
            if ((beside & ~game.filled[line]) >> half) & 1 and distance < least - SLACK:
                best, least = (line, half), distance
    return best


@inline
def fly(
    game: State, rules: PackedRules, stops: Records[Stop], starts: Array, angle: int
) -> tuple[int, int, int]:
    """The line and half cell where a shot lands, and whether it met a wall."""
    at = starts[game.state, angle, game.height]
    while not (game.filled[stops[at].line] >> stops[at].half) & 1:
        at += 1
    stop = stops[at]
    if stop.blocked:
        line, half = nearest_to_shooter(game, rules)
        return line, half, 0
    return int(stop.landing_line), int(stop.landing_half), int(stop.banked)

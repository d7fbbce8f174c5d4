"""The board as bits. A line is a word with a bit for every half cell, so both parities are alike:

line 0                      the ceiling, which has only the bit `CEILING`
line 1    a . b . c . d     an even row
line 2    . e . f . g .     an odd one; neighbors are 2 bits along, or 1 bit on the next line
"""

from math import hypot

import numpy as np

from simtiles.builtin.bubble.engine.flight import NEAR_TABLE, SLACK, Stop
from simtiles.builtin.bubble.level.keys import ROW_HEIGHT
from simtiles.builtin.bubble.records import ElementLine, MaybeLevel, PackedLevel, PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import popcount
from simtiles.core.batch import Array
from simtiles.core.records import Records


@inline
def is_indented(game: State, line: int) -> int:
    return int((line + 1 + game.flipped) & 1)


@inline
def beside(lines: Array, line: int) -> int:
    """The cells of a line that have a neighbor among these. It may have bits that are no cells."""
    near, own = lines[line - 1] | lines[line + 1], lines[line]
    return int((near << 1) | (near >> 1) | (own << 2) | (own >> 2))


@inline
def around(half: int, down: int) -> int:
    """The neighbors of a cell, on the line so far below its own."""
    bit, step = 1 << half, 2 - abs(down)
    return (bit << step) | (bit >> step)


@inline
def elements_of(game: State, level: PackedLevel, line: int) -> ElementLine:
    """Only the cells that are `marked` still have theirs."""
    return level.lines[max(line - game.pushed, 0)]


@inline
def bubbles(game: State, level: MaybeLevel, line: int) -> int:
    if level is None:
        return int(game.filled[line])
    return int(game.colored[line])


@inline
def of_color(game: State, level: MaybeLevel, line: int, color: int) -> int:
    low, mid = game.low[line] ^ -(color & 1), game.mid[line] ^ -((color >> 1) & 1)
    return int(bubbles(game, level, line) & ~(low | mid | (game.high[line] ^ -(color >> 2))))


@inline
def color_at(game: State, line: int, half: int) -> int:
    """Of the bubble that is there, or that was there last."""
    low, mid = (game.low[line] >> half) & 1, (game.mid[line] >> half) & 1
    return int(low + 2 * mid + 4 * ((game.high[line] >> half) & 1))


@inline
def place(game: State, level: MaybeLevel, line: int, half: int, color: int) -> None:
    bit = 1 << half
    game.filled[line] |= bit
    game.low[line] = (game.low[line] & ~bit) | (bit & -(color & 1))
    game.mid[line] = (game.mid[line] & ~bit) | (bit & -((color >> 1) & 1))
    game.high[line] = (game.high[line] & ~bit) | (bit & -(color >> 2))
    game.present |= 1 << color
    game.height = max(game.height, line)
    game.bubbles_left += 1
    if level is not None:
        game.colored[line] |= bit
        game.counts[color] += 1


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
def find_group(game: State, level: MaybeLevel, line: int, half: int, color: int) -> int:
    """Mark the group that a bubble of this color would be in at this cell. Gives its size."""
    for old in range(game.group_top, game.group_bottom + 1):
        game.group[old] = 0
    game.group[line], top, bottom, growing = 1 << half, line, line, True
    while growing:
        growing = False
        for at in range(bottom + 1, max(top - 2, 0), -1):
            if _spread(game.group, at, of_color(game, level, at, color)):
                top, bottom, growing = min(top, at), max(bottom, at), True
    game.group_top, game.group_bottom, size = top, bottom, 0
    for at in range(top, bottom + 1):
        size += popcount(game.group[at])
    return size


@routine
def find_held(game: State, level: MaybeLevel, gone: Array) -> int:
    """Mark what would still hang with some cells gone. Gives the number that would drop."""
    game.held[0] = -1
    for line in range(1, game.height + 2):
        game.held[line] = 0
        if level is not None:
            game.held[line] = game.marked[line] & elements_of(game, level, line).anchors
    while True:
        loose, grown = 0, False
        for line in range(1, game.height + 1):
            staying = game.filled[line] & ~gone[line]
            grown |= _spread(game.held, line, staying)
            loose += popcount(staying & ~game.held[line])
        if not (grown and loose):
            return loose


@inline
def move_shooter(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    """Choose the paths of the next shot."""
    game.shift = game.lowered
    if level is not None:
        if rules.scroll_gap:
            if game.height + game.lowered <= rules.near_lines:
                game.table = NEAR_TABLE
                return
            game.shift = rules.rows - game.height
    game.table = (game.flipped + game.shift) & 1


@routine
def nearest_to_shooter(game: State, rules: PackedRules) -> tuple[int, int]:
    best, least = (0, 0), np.inf
    for line in range(1, game.height + 2):
        free = (beside(game.filled, line) | -(line == 1)) & ~game.filled[line]
        down = rules.shooter_depth - 0.5 - (game.lowered + line - 1) * ROW_HEIGHT
        for half in range(is_indented(game, line), rules.halves, 2):
            distance = hypot((2 * half + 1 - rules.halves) / 4, down)
            if (free >> half) & 1 and distance < least - SLACK:
                best, least = (line, half), distance
    return best


@inline
def fly(
    game: State, rules: PackedRules, stops: Records[Stop], starts: Array, angle: int
) -> tuple[int, int, int]:
    """The line and half cell where a shot lands, and whether it met a wall."""
    at, shift = starts[game.table, angle, game.height + game.shift], game.shift
    while not (game.filled[stops[at].line - shift] >> stops[at].half) & 1:
        at += 1
    stop = stops[at]
    if stop.blocked:
        line, half = nearest_to_shooter(game, rules)
        return line, half, 0
    return int(stop.landing_line - shift), int(stop.landing_half), int(stop.banked)

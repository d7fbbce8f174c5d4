"""The bubble shooter's bots. They choose a landing, and aim for the middle of its widest range."""

import numpy as np

from simtiles.core.batch import WON, Array, Record
from simtiles.core.jit import inline, kernel, routine
from simtiles.core.native import popcount
from simtiles.core.streams import BOT, TILES, below, draw
from simtiles.games.bubble.grid import LINES, find_group, find_held, fly, of_color
from simtiles.games.bubble.moves import land, settle
from simtiles.games.bubble.rules import MAX_SIDE

OPTION = np.dtype(
    [*((name, np.int64) for name in ("line", "half", "angle", "width")), ("worth", np.float64)]
)
MAX_OPTIONS = LINES * MAX_SIDE
_REMOVAL, _DECISIVE = 100.0, 1e6


@kernel
def choose_at_random(games: Array, boxed_rules: Array, live: Array, actions: Array) -> None:
    for index in live:
        actions[index] = below(games[index].streams, BOT, boxed_rules[0].angles)


@inline
def _offer(options: Array, count: int, line: int, half: int, start: int, stop: int) -> int:
    at = 0
    while at < count and (options[at].line != line or options[at].half != half):
        at += 1
    option = options[at]
    if at == count or stop - start > option.width:
        option.line, option.half = line, half
        option.angle, option.width = (start + stop - 1) // 2, stop - start
    return max(count, at + 1)


@inline
def _round(lines: Array, line: int, half: int) -> int:
    """How many neighbors of a cell are set."""
    near = 5 << half >> 1
    return (
        popcount(lines[line] & 17 << half >> 2)
        + popcount(lines[line - 1] & near)
        + popcount(lines[line + 1] & near)
    )


@inline
def _greedy_worth(game: Record, rules: Record, option: Record, size: int) -> float:
    room = rules.rows - game.lowered - option.line
    if size >= rules.group_size:
        # The lower the bubbles, the more their removal relieves.
        return float(_REMOVAL * (size + find_held(game)) + option.line)
    strangers = _round(game.filled, option.line, option.half) - _round(
        game.group, option.line, option.half
    )
    strangers -= 2 * (option.line == 1)  # the ceiling is no bubble
    danger = _DECISIVE if room < 0 else 12.0 / (room + 1)
    return float(12.0 * (size > 1) - option.line - 0.5 * strangers - danger)


@routine
def _rate_landings(
    game: Record, rules: Record, stops: Array, starts: Array, scripted: bool, options: Array
) -> int:
    count = start = 0
    line, half, _ = fly(game, rules, stops, starts, 0)
    for angle in range(1, rules.angles):
        next_line, next_half, _ = fly(game, rules, stops, starts, angle)
        if (next_line != line) | (next_half != half):
            count = _offer(options, count, line, half, start, angle)
            line, half, start = next_line, next_half, angle
    count = _offer(options, count, line, half, start, rules.angles)
    for at in range(count):
        option = options[at]
        size = find_group(game, option.line, option.half, game.queue[0])
        if scripted:
            option.worth = 2 if size >= rules.group_size else 1 if size > 1 else -option.line
        else:  # among equals, the easiest shot
            option.worth = _greedy_worth(game, rules, option, size) + option.width / rules.angles
    return count


@inline
def _best(game: Record, options: Array, start: int, stop: int) -> int:
    """Where the best option stands, with ties broken at random."""
    best, ties = start, 1
    for at in range(start + 1, stop):
        if options[at].worth >= options[best].worth:
            ties = ties + 1 if options[at].worth == options[best].worth else 1
            best = best if below(game.streams, BOT, ties) else at
    return best


@kernel
def choose_by_landing(
    games: Array,
    boxed_rules: Array,
    stops: Array,
    starts: Array,
    options: Array,
    scripted: bool,
    live: Array,
    actions: Array,
) -> None:
    for index in live:
        game = games[index]
        count = _rate_landings(game, boxed_rules[0], stops, starts, scripted, options)
        actions[index] = options[_best(game, options, 0, count)].angle


@inline
def _tidiness(dream: Record) -> float:
    """Few bubbles, high up, beside their own color: each such pair is a shot saved."""
    worth = 0.0
    for line in range(1, dream.height + 1):
        worth -= popcount(dream.filled[line]) * (1 + 0.08 * line)
        for color in range(8):
            here, under = of_color(dream, line, color), of_color(dream, line + 1, color)
            worth += 0.7 * popcount(here & (here << 2 | under << 1 | under >> 1))
    return worth - popcount(dream.present)


@routine
def _play_out(
    dream: Record,
    rules: Record,
    stops: Array,
    starts: Array,
    sequels: Array,
    first: Record,
    depth: int,
) -> float:
    """A shot and its greedy sequels, aimed true. The move limit plays no part."""
    line, half, worth = first.line, first.half, 0.0
    for ply in range(depth):
        if ply:
            best = sequels[
                _best(
                    dream, sequels, 0, _rate_landings(dream, rules, stops, starts, False, sequels)
                )
            ]
            line, half = best.line, best.half
        land(dream, rules, line, half)
        settle(dream, rules, 0)
        if dream.end:
            return _DECISIVE * (depth - ply) * (1 if dream.end == WON else -1)
        # Gains count for more the sooner they come, since aim and new rows may spoil the line.
        worth += _tidiness(dream) * (1.0 if ply == depth - 1 else 0.15)
    return worth


@kernel
def choose_by_queue(
    games: Array,
    boxed_rules: Array,
    stops: Array,
    starts: Array,
    options: Array,
    sequels: Array,
    dreams: Array,
    depth: int,
    width: int,
    live: Array,
    actions: Array,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        count = _rate_landings(game, rules, stops, starts, False, options)
        luck, most = draw(game.streams, BOT), -np.inf
        for _ in range(min(count, width)):
            first = options[_best(game, options, 0, count)]
            dreams[0] = game
            dream = dreams[0]
            dream.drawn, dream.streams[TILES] = rules.given, luck
            worth = _play_out(
                dream, rules, stops, starts, sequels, first, min(depth, rules.queue + 1)
            )
            if worth > most:
                actions[index], most = first.angle, worth
            first.worth = -np.inf

"""The bubble shooter's bots. They choose a landing, and aim for the middle of its widest range."""

import numpy as np

from simtiles.builtin.bubble.grid import find_group, find_held, of_color
from simtiles.builtin.bubble.landings import Flights, Option, Scratch, list_landings
from simtiles.builtin.bubble.moves import land, settle
from simtiles.builtin.bubble.records import PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import popcount
from simtiles.core.batch import WON, Array
from simtiles.core.cells import pop_bit
from simtiles.core.records import Records
from simtiles.core.streams import BOT, TILES, below, draw

_REMOVAL, _DECISIVE = 100.0, 1e6
# For a shot that pops nothing: joining its own color, each other color that it covers, and
# coming near the loss line.
_PAIRING, _STRANGER, _DANGER = 12.0, 0.5, 12.0
# For a board: a bubble costs more by each line down, and less for each neighbor of its color.
_DEPTH, _NEIGHBOR = 0.08, 0.7
_EARLIER_BOARDS = 0.15  # their weight beside the last of a line of play


@kernel
def choose_at_random(
    games: Records[State], boxed_rules: Records[PackedRules], live: Array, actions: Array
) -> None:
    for index in live:
        actions[index] = below(games[index].streams, BOT, boxed_rules[0].angle_count)


@inline
def _neighbors(lines: Array, line: int, half: int) -> int:
    """How many neighbors of a cell are set."""
    bit = 1 << half
    diagonal, sideways = (bit << 1) | (bit >> 1), (bit << 2) | (bit >> 2)
    above, below = lines[line - 1] & diagonal, lines[line + 1] & diagonal
    return popcount(above | (lines[line] & sideways)) + popcount(below)


@inline
def _keeping_worth(game: State, rules: PackedRules, line: int, half: int, friends: int) -> float:
    """Of a shot that pops nothing, and lands beside so many of its own color."""
    room = rules.rows - game.lowered - line
    strangers = _neighbors(game.filled, line, half) - friends
    strangers -= 2 * (line == 1)  # the ceiling is no bubble
    danger = _DECISIVE if room < 0 else _DANGER / (room + 1)
    return float(_PAIRING * (friends > 0) - line - _STRANGER * strangers - danger)


@inline
def _find_friends(game: State, scratch: Scratch) -> None:
    same = scratch.same
    for line in range(1, game.height + 3):
        same[line] = of_color(game, line, game.queue[0])
    for line in range(1, game.height + 2):
        near, own = same[line - 1] | same[line + 1], same[line]
        scratch.paired[line] = own & ((near << 1) | (near >> 1) | (own << 2) | (own >> 2))
    scratch.paired[game.height + 2] = 0


@routine
def _rate_landings(
    game: State, rules: PackedRules, flights: Flights, scripted: bool, options: Records[Option]
) -> int:
    count, scratch = list_landings(game, rules, flights, options), flights[3][0]
    _find_friends(game, scratch)
    for at in range(count):
        option = options[at]
        line, half = option.line, option.half
        friends = _neighbors(scratch.same, line, half)
        size = 1 + friends  # unless one of them leads on
        if (size >= rules.group_size) | (_neighbors(scratch.paired, line, half) > 0):
            size = find_group(game, line, half, game.queue[0])
        pops = size >= rules.group_size
        if scripted:
            option.worth = 2 if pops else 1 if friends else -line
            continue
        if pops:  # the lower the bubbles, the more their removal relieves
            worth = _REMOVAL * (size + find_held(game)) + line
        else:
            worth = _keeping_worth(game, rules, line, half, friends)
        option.worth = worth + option.width / rules.angle_count  # among equals, the easiest shot
    return count


@inline
def _best(game: State, options: Records[Option], start: int, stop: int) -> int:
    """Where the best option stands, with ties broken at random."""
    best, ties = start, 1
    for at in range(start + 1, stop):
        if options[at].worth >= options[best].worth:
            ties = ties + 1 if options[at].worth == options[best].worth else 1
            best = best if below(game.streams, BOT, ties) else at
    return best


@kernel
def choose_by_landing(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    ranks: Array,
    first_stops: Array,
    landings: Array,
    boxed_scratch: Records[Scratch],
    options: Records[Option],
    scripted: bool,
    live: Array,
    actions: Array,
) -> None:
    flights = ranks, first_stops, landings, boxed_scratch
    for index in live:
        game = games[index]
        count = _rate_landings(game, boxed_rules[0], flights, scripted, options)
        actions[index] = options[_best(game, options, 0, count)].angle


@inline
def _like(game: State, line: int, other: int, right: int) -> int:
    """The cells of a line whose color the other line has, so many half cells to the right."""
    up, down = max(-right, 0), max(right, 0)
    low = game.low[line] ^ ((game.low[other] << up) >> down)
    mid = game.mid[line] ^ ((game.mid[other] << up) >> down)
    high = game.high[line] ^ ((game.high[other] << up) >> down)
    return int(((game.filled[other] << up) >> down) & ~(low | mid | high))


@inline
def _tidiness(rollout: State) -> float:
    """Few bubbles, high up, beside their own color: each such pair is a shot saved."""
    worth = 0.0
    for line in range(1, rollout.height + 1):
        worth -= popcount(rollout.filled[line]) * (1 + _DEPTH * line)
        paired = _like(rollout, line, line, -2) | _like(rollout, line, line + 1, -1)
        paired, colors = paired | _like(rollout, line, line + 1, 1), rollout.present
        while colors:
            color, colors = pop_bit(colors)
            worth += _NEIGHBOR * popcount(paired & of_color(rollout, line, color))
    return worth - popcount(rollout.present)


@routine
def _play_out(
    rollout: State,
    rules: PackedRules,
    flights: Flights,
    sequels: Records[Option],
    first: Option,
    depth: int,
) -> float:
    """A shot and its greedy sequels, aimed true. The move limit plays no part."""
    line, half, worth = first.line, first.half, 0.0
    for ply in range(depth):
        if ply:
            count = _rate_landings(rollout, rules, flights, False, sequels)
            best = sequels[_best(rollout, sequels, 0, count)]
            line, half = best.line, best.half
        land(rollout, rules, line, half)
        settle(rollout, rules, 0)
        if rollout.end:
            return _DECISIVE * (depth - ply) * (1 if rollout.end == WON else -1)
        # Gains count for more the sooner they come, since aim and new rows may spoil the line.
        worth += _tidiness(rollout) * (1.0 if ply == depth - 1 else _EARLIER_BOARDS)
    return worth


@kernel
def choose_by_queue(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    ranks: Array,
    first_stops: Array,
    landings: Array,
    boxed_scratch: Records[Scratch],
    options: Records[Option],
    sequels: Records[Option],
    rollouts: Records[State],
    depth: int,
    width: int,
    live: Array,
    actions: Array,
) -> None:
    flights = ranks, first_stops, landings, boxed_scratch
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        count = _rate_landings(game, rules, flights, False, options)
        luck, most = draw(game.streams, BOT), -np.inf
        for _ in range(min(count, width)):
            first = options[_best(game, options, 0, count)]
            rollouts[0] = game
            rollout = rollouts[0]
            rollout.drawn, rollout.streams[TILES] = rules.given, luck
            worth = _play_out(rollout, rules, flights, sequels, first, min(depth, rules.queue + 1))
            if worth > most:
                actions[index], most = first.angle, worth
            first.worth = -np.inf

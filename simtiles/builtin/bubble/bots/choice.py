"""The kernels that choose a move: at random, by its landing, or by playing out the queue."""

import numpy as np

from simtiles.builtin.bubble.bots.aim import allow_for_aim
from simtiles.builtin.bubble.bots.goal_progress import standing, survey
from simtiles.builtin.bubble.bots.landings import Flights, Option, Scratch
from simtiles.builtin.bubble.bots.rating import DECISIVE, REMOVAL, best_of, rate_landings, shoot
from simtiles.builtin.bubble.bots.view import ROLLOUT, copy_of, view_of
from simtiles.builtin.bubble.engine.grid import bubbles
from simtiles.builtin.bubble.engine.moves import can_swap, settle
from simtiles.builtin.bubble.records import MaybeBoxedLevel, MaybeLevel, PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import popcount, unboxed
from simtiles.core.batch import WON, Array
from simtiles.core.records import Records
from simtiles.core.streams import BOT, TILES, below, draw

# For a board: a bubble costs more by each line down, and less for each neighbor of its color.
_DEPTH, _NEIGHBOR = 0.08, 0.7
_GOALS = 0.5  # their weight beside those
_EARLIER_BOARDS = 0.15  # beside the last of a line of play


@inline
def _action_count(game: State, rules: PackedRules, level: MaybeLevel) -> int:
    if level is not None:
        if can_swap(game, rules):
            return 2 * rules.angle_count
    return rules.angle_count


@kernel
def choose_at_random(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: MaybeBoxedLevel,
    live: Array,
    actions: Array,
) -> None:
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        game = games[index]
        actions[index] = below(game.streams, BOT, _action_count(game, rules, level))


@inline
def _first_shots(
    view: State,
    rules: PackedRules,
    level: MaybeLevel,
    flights: Flights,
    copies: Records[State],
    scripted: bool,
    best_only: bool,
    options: Records[Option],
) -> int:
    if level is not None:
        survey(view, level, flights[3][0])
    count = rate_landings(view, rules, level, flights, copies, scripted, options)
    if rules.aim_reach and not scripted:
        allow_for_aim(view, rules, flights[3][0], options, count, best_only)
    return count


@kernel
def choose_by_landing(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: MaybeBoxedLevel,
    ranks: Array,
    first_stops: Array,
    landings: Array,
    boxed_scratch: Records[Scratch],
    copies: Records[State],
    options: Records[Option],
    scripted: bool,
    live: Array,
    actions: Array,
) -> None:
    flights = ranks, first_stops, landings, boxed_scratch
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        view = view_of(games[index], rules, level, copies)
        count = _first_shots(view, rules, level, flights, copies, scripted, True, options)
        actions[index] = options[best_of(view, options, count)].action


@inline
def _like(game: State, level: MaybeLevel, line: int, other: int, right: int) -> int:
    """The cells of a line whose color the other line has, so many half cells to the right."""
    up, down = max(-right, 0), max(right, 0)
    low = game.low[line] ^ ((game.low[other] << up) >> down)
    mid = game.mid[line] ^ ((game.mid[other] << up) >> down)
    high = game.high[line] ^ ((game.high[other] << up) >> down)
    return int(((bubbles(game, level, other) << up) >> down) & ~(low | mid | high))


@inline
def _tidiness(rollout: State, level: MaybeLevel) -> float:
    """Few bubbles, high up, beside their own color: each such pair is a shot saved."""
    worth = 0.0
    for line in range(1, rollout.height + 1):
        own = bubbles(rollout, level, line)
        paired = _like(rollout, level, line, line, -2) | _like(rollout, level, line, line + 1, -1)
        paired |= _like(rollout, level, line, line + 1, 1)
        worth += _NEIGHBOR * popcount(paired & own) - popcount(own) * (1 + _DEPTH * line)
    return worth - popcount(rollout.present)


@routine
def _play_out(
    view: State,
    rules: PackedRules,
    level: MaybeLevel,
    flights: Flights,
    copies: Records[State],
    sequels: Records[Option],
    shot: Option,
    luck: int,
    depth: int,
) -> float:
    """A shot and its greedy sequels. New bubbles follow from `luck`.

    Each lands where it is aimed, but is charged its risk. Were only the first, a bot would put off
    every hard shot to a later ply, in which it never misses.
    """
    rollout, worth = copy_of(view, level, copies, ROLLOUT), 0.0
    rollout.drawn, rollout.streams[TILES] = rules.given, luck
    for ply in range(depth):
        if ply:
            count = rate_landings(rollout, rules, level, flights, copies, False, sequels)
            if rules.aim_reach:
                allow_for_aim(rollout, rules, flights[3][0], sequels, count, True)
            shot = sequels[best_of(rollout, sequels, count)]
        if rules.aim_reach:
            worth -= max(shot.risk, 0) / REMOVAL
        shoot(rollout, rules, level, shot)
        settle(rollout, rules, level)
        if rollout.end:
            return DECISIVE * (depth - ply) * (1 if rollout.end == WON else -1)
        board = _tidiness(rollout, level)
        if level is not None:
            board += _GOALS * standing(rollout, rules, level, flights[3][0])
        # Gains count for more the sooner they come, since aim and new rows may spoil the line.
        worth += board * (1.0 if ply == depth - 1 else _EARLIER_BOARDS)
    return worth


@kernel
def choose_by_queue(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: MaybeBoxedLevel,
    ranks: Array,
    first_stops: Array,
    landings: Array,
    boxed_scratch: Records[Scratch],
    copies: Records[State],
    options: Records[Option],
    sequels: Records[Option],
    depth: int,
    width: int,
    live: Array,
    actions: Array,
) -> None:
    flights = ranks, first_stops, landings, boxed_scratch
    rules, level = boxed_rules[0], unboxed(boxed_level)
    depth = min(depth, rules.queue + 1)
    for index in live:
        view = view_of(games[index], rules, level, copies)
        count = _first_shots(view, rules, level, flights, copies, False, width == 1, options)
        luck, most = draw(view.streams, BOT), -np.inf
        for _ in range(min(count, width)):
            first = options[best_of(view, options, count)]
            worth = _play_out(view, rules, level, flights, copies, sequels, first, luck, depth)
            if worth > most:
                actions[index], most = first.action, worth
            first.worth = -np.inf

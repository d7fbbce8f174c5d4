"""Match-3's bots. They read the board and the goals, and draw only from their own stream."""

from typing import get_args

import numpy as np

from simtiles.builtin.match3.bot_settings import Greedy, Lookahead, Scripted, Wish
from simtiles.builtin.match3.kernels.appraisal import appraise, progress
from simtiles.builtin.match3.kernels.firing import is_pair
from simtiles.builtin.match3.kernels.legal import bare_threes, legal_taps, partner_of
from simtiles.builtin.match3.kernels.matching import Round, hit_tiles, plan_round
from simtiles.builtin.match3.kernels.moves import action_of, tap_action
from simtiles.builtin.match3.kernels.planes import exchange, traveling_planes, union
from simtiles.builtin.match3.kernels.records import MODERN, SCORE_GOAL
from simtiles.builtin.match3.kernels.tiles import Tiles, color_changes, group_of, swapped, view
from simtiles.builtin.match3.kernels.winning import favor_sure_wins, may_win
from simtiles.core.batch import Array, Record, record_of
from simtiles.core.cells import count, nth, take_first
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.plane import SIDE, cell, column_bits, everywhere_if, load, nowhere, store
from simtiles.core.settings import Bot
from simtiles.core.streams import BOT, below

MAX_MOVES = 5 * SIDE * SIDE
RATED_MOVE = np.dtype([("action", np.int64), ("worth", np.float64), ("may_win", np.int64)])
_PAIR, _RAINBOW, _BOMB, _LINE, _LOWEST, _PROPELLER = range(6)
_WEIGHT_NAMES = (
    "cell_weight",
    "line_weight",
    "bomb_weight",
    "rainbow_weight",
    "propeller_weight",
    "goal_weight",
)
_ACROSS, _DOWN, _TAP = range(3)
_WEIGHTS = np.dtype(
    [
        *((name, np.float64) for name in _WEIGHT_NAMES),
        *((name, np.int64) for name in ("scripted", "seeks_goals", "depth", "samples", "width")),
        ("ranks", np.int64, (6,)),  # of each wish: higher is better, and 0 is not wished for
    ]
)


def weights_record(bot: Bot) -> Record:
    weights = record_of(_WEIGHTS, scripted=isinstance(bot, Scripted))
    weights["seeks_goals"] = not isinstance(bot, Greedy) or bot.goal_weight > 0
    if isinstance(bot, Scripted):
        weights["ranks"] = [
            len(bot.prefer) - bot.prefer.index(wish) if wish in bot.prefer else 0
            for wish in get_args(Wish)
        ]
    if isinstance(bot, Greedy):
        for name in _WEIGHT_NAMES:
            weights[name] = getattr(bot, name)
    if isinstance(bot, Lookahead):
        weights["depth"], weights["samples"], weights["width"] = bot.depth, bot.samples, bot.width
    return weights


@kernel
def choose_at_random(
    games: Array, boxed_rules: Array, boxed_level: Array | None, live: Array, actions: Array
) -> None:
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        game = games[index]
        across, down, taps = load(game.swaps_across), load(game.swaps_down), legal_taps(game, level)
        sideways, swaps = count(across), count(across) + count(down)
        # The ticket's lowest bit says which end of a swap moves.
        ticket = below(game.streams, BOT, 2 * (swaps + count(taps)))
        if taps and (ticket >> 1) >= swaps:
            actions[index] = tap_action(rules, nth(taps, (ticket >> 1) - swaps))
            continue
        upright = int((ticket >> 1) >= sideways)
        chosen = across ^ ((across ^ down) & everywhere_if(upright))
        spot = nth(chosen, (ticket >> 1) - upright * sideways)
        actions[index] = action_of(rules, spot, upright, ticket & 1)


@inline
def _greedy_worth(tiles: Tiles, found: Round, weights: Record) -> float:
    worth = weights.cell_weight * count(hit_tiles(tiles, found) & ~found.kept)
    if found.kept:
        worth += weights.line_weight * count(found.made.row | found.made.column)
        worth += weights.bomb_weight * count(found.made.bomb)
        worth += weights.rainbow_weight * count(found.made.rainbow)
        worth += weights.propeller_weight * count(found.made.propeller)
    return float(worth)


@inline
def _scripted_worth(found: Round, weights: Record, service: int, row: int) -> float:
    """Orders swaps by the wish met, then by service to the goals, then by depth for `lowest`."""
    rank = max(
        weights.ranks[_PAIR] * (not found.runs),
        weights.ranks[_RAINBOW] * bool(found.made.rainbow),
        weights.ranks[_BOMB] * bool(found.made.bomb),
        weights.ranks[_LINE] * bool(found.made.row | found.made.column),
        weights.ranks[_PROPELLER] * bool(found.made.propeller),
        weights.ranks[_LOWEST],
    )
    depth = row if rank and rank == weights.ranks[_LOWEST] else 0
    return float((rank << 32) + (service << 4) + depth)


@routine
def rate_moves(game: Record, rules: Record, level: Record, weights: Record, rated: Array) -> int:
    """List each legal move with the worth of its first round. Gives their number."""
    before, layered, listed, steps = view(game, level), nowhere(), 0, 0
    has_goals = bool(rules.goals_in_use)
    kinds, caring = _TAP, has_goals
    if level is not None:
        layered = ~before.exposed | union(game, level.riders | level.covers)
        kinds, caring, steps = _TAP + level.colorless, True, appraise(game, rules, level)
    threes_across = threes_down = nowhere()
    if level is None and not (caring or weights.scripted):
        threes_across, threes_down = bare_threes(before, 0, 1), bare_threes(before, 1, 0)
    for kind in range(kinds):
        waiting = load(game.swaps_down) if kind == _DOWN else load(game.swaps_across)
        threes = threes_down if kind == _DOWN else threes_across
        changes = color_changes(before, 1, 0) if kind == _DOWN else color_changes(before, 0, 1)
        tapping = level is not None and bool(level.colorless) and kind == _TAP
        if tapping:
            waiting = legal_taps(game, level)
        columns = column_bits(store(rules.unrated, waiting))
        while columns:
            spot, columns = take_first(rules.unrated, columns)
            near, far = cell(spot), cell(spot + (1 if kind == _DOWN else SIDE))
            if level is None and near & threes:
                rated[listed].action = action_of(rules, spot, kind, 0)
                rated[listed].worth, rated[listed].may_win = 3 * weights.cell_weight, False
                listed += 1
                continue
            if tapping:
                near, far = cell(partner_of(before, level, spot)), near
                # One cell stands for its group.
                others = load(rules.unrated) & ~group_of(before, far)
                columns = column_bits(store(rules.unrated, others))
            # Bare tiles can be swapped in a copy. Others are swapped in the game, and back again.
            tiles, in_place = before, not tapping and bool(layered & (near | far))
            if in_place:
                exchange(game, traveling_planes(level), near, far)
                tiles = view(game, level)
            elif not tapping:
                tiles = swapped(before, changes, near, far)
            # Only a modern pair depends on which cell the move starts from.
            ways = 1 + (rules.pairs == MODERN and not tapping and is_pair(tiles, rules, near, far))
            for backward in range(ways):
                found = plan_round(game, rules, level, tiles, near, far, BOT)
                taken = (
                    progress(game, rules, level, tiles, found, near, far, steps) if caring else 0.0
                )
                if weights.scripted:
                    scoring = count(hit_tiles(tiles, found)) if game.left[SCORE_GOAL] else 0
                    row = spot % SIDE + (kind == _DOWN)
                    worth = _scripted_worth(found, weights, int(4 * taken) + scoring, row)
                else:
                    worth = _greedy_worth(tiles, found, weights) + weights.goal_weight * taken
                action = (
                    tap_action(rules, spot) if tapping else action_of(rules, spot, kind, backward)
                )
                rated[listed].action, rated[listed].worth = action, worth
                rated[listed].may_win = has_goals and may_win(game, rules, level, tiles, found)
                listed += 1
                near, far = far, near
            if in_place:
                exchange(game, traveling_planes(level), near, far)
    return listed


@inline
def best_move(game: Record, rated: Array, start: int, stop: int) -> int:
    """Where the best move stands, with ties broken at random."""
    best, ties = -np.inf, 0
    for place in range(start, stop):
        best = max(best, rated[place].worth)
    for place in range(start, stop):
        ties += rated[place].worth == best
    ticket, place = below(game.streams, BOT, ties), start - 1
    while ticket >= 0:
        place += 1
        ticket -= rated[place].worth == best
    return place


@kernel
def choose_by_first_round(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    boxed_weights: Array,
    rated: Array,
    rollouts: Array,
    live: Array,
    actions: Array,
) -> None:
    rules, level, weights = boxed_rules[0], unboxed(boxed_level), boxed_weights[0]
    for index in live:
        game = games[index]
        listed = rate_moves(game, rules, level, weights, rated)
        if weights.seeks_goals and rules.goals_in_use:
            favor_sure_wins(game, rules, level, rollouts, rated, listed)
        actions[index] = rated[best_move(game, rated, 0, listed)].action

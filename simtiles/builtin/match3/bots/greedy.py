"""The bots that choose at random, or by a move's first round."""

import numpy as np

from simtiles.builtin.match3.bots.goal_progress import appraise, progress
from simtiles.builtin.match3.bots.sure_wins import favor_sure_wins, may_win
from simtiles.builtin.match3.engine.legal import bare_threes, legal_taps, partner_of
from simtiles.builtin.match3.engine.matches import Round, hit_tiles, plan_round
from simtiles.builtin.match3.engine.moves import action_of, tap_action
from simtiles.builtin.match3.engine.planes import exchange, traveling_planes, union
from simtiles.builtin.match3.engine.tiles import Tiles, as_seen, group_of, specials, swapped, view
from simtiles.builtin.match3.packing.records import SCORE_GOAL
from simtiles.compile.jit import inline, kernel, shared, unboxed
from simtiles.core.batch import Array, Record
from simtiles.core.cells import beside, count, first, nth, take_first
from simtiles.core.plane import SIDE, Plane, cell, column_bits, everywhere_if, load, nowhere, store
from simtiles.core.streams import BOT, below

MAX_MOVES = 5 * SIDE * SIDE + 1
# `is_plain` if it clears three tiles and does nothing else, where that is cheap to tell.
_MOVE_FIELDS = ("action", "origin", "target", "is_plain", "may_win")
_MOVE_WORTHS = ("worth", "for_tiles", "for_goals", "whim")  # the first includes the others
RATED_MOVE = np.dtype(
    [*((name, np.int64) for name in _MOVE_FIELDS), *((name, np.float64) for name in _MOVE_WORTHS)]
)
_PAIR, _RAINBOW, _BOMB, _LINE, _LOWEST, _PROPELLER = range(6)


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
def _specials_worth(found: Round, weights: Record) -> float:
    worth = -weights.firing_cost * count(found.fired) if found.fired else 0.0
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
        weights.ranks[_PAIR] * (not found.matches),
        weights.ranks[_RAINBOW] * bool(found.made.rainbow),
        weights.ranks[_BOMB] * bool(found.made.bomb),
        weights.ranks[_LINE] * bool(found.made.row | found.made.column),
        weights.ranks[_PROPELLER] * bool(found.made.propeller),
        weights.ranks[_LOWEST],
    )
    depth = row if rank and rank == weights.ranks[_LOWEST] else 0
    return float((rank << 32) + (service << 4) + depth)


@inline
def _list_swaps(
    game: Record,
    rules: Record,
    scratch: Record,
    rated: Array,
    listed: int,
    upright: int,
    plain: Plane,
) -> int:
    columns = column_bits(
        store(scratch.unrated, load(game.swaps_down if upright else game.swaps_across))
    )
    while columns:
        spot, columns = take_first(scratch.unrated, columns)
        move = rated[listed]
        move.action, move.is_plain = action_of(rules, spot, upright, 0), bool(cell(spot) & plain)
        move.origin, move.target = spot, spot + (1 if upright else SIDE)
        listed += 1
    return listed


@inline
def list_moves(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    tiles: Tiles,
    rated: Array,
    spots_plain: bool,
) -> int:
    """Each legal move that differs from the others. Gives their number."""
    across = down = nowhere()
    if level is None and spots_plain:
        across, down = bare_threes(tiles, 0, 1), bare_threes(tiles, 1, 0)
    listed = _list_swaps(game, rules, scratch, rated, 0, 0, across)
    listed = _list_swaps(game, rules, scratch, rated, listed, 1, down)
    # What two specials hit can depend on which of them is moved.
    turning = specials(tiles) & ~tiles.rainbow
    for place in range(listed if turning & beside(turning) else 0):
        move, other = rated[place], rated[listed]
        if not (cell(move.origin) | cell(move.target)) & ~turning:
            other.origin, other.target, other.is_plain = move.target, move.origin, False
            other.action = action_of(rules, move.origin, move.action & 1, 1)
            listed += 1
    taps = legal_taps(game, level)
    while taps:
        spot, move = first(taps), rated[listed]
        taps &= ~(cell(spot) | group_of(tiles, cell(spot)))  # one cell stands for its group
        move.action, move.is_plain = tap_action(rules, spot), False
        move.origin, move.target = partner_of(tiles, level, spot), spot
        listed += 1
    return listed


@inline
def _rate(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    weights: Record,
    tiles: Tiles,
    move: Record,
    steps: int,
) -> None:
    """By its first round. `tiles` are as the move leaves them."""
    origin, target, taken = cell(move.origin), cell(move.target), 0.0
    found = plan_round(game, rules, level, scratch, tiles, origin, target, BOT)
    if level is not None or rules.goals_in_use:
        taken = progress(game, rules, level, scratch, tiles, found, origin, target, steps)
    if weights.scripted:
        scoring = count(hit_tiles(tiles, found)) if game.left[SCORE_GOAL] else 0
        row = max(move.origin % SIDE, move.target % SIDE)
        move.worth = _scripted_worth(found, weights, int(4 * taken) + scoring, row)
    else:
        move.for_tiles, move.for_goals = (
            weights.cell_weight * count(found.counted),
            weights.goal_weight * taken,
        )
        move.worth = move.for_tiles + move.for_goals + _specials_worth(found, weights)
    move.may_win = bool(rules.goals_in_use) and may_win(game, rules, level, scratch, tiles, found)


@shared
def rate_moves(
    game: Record, rules: Record, level: Record, scratch: Record, weights: Record, rated: Array
) -> int:
    """List each legal move with the worth of its first round. Gives their number."""
    before, steps = as_seen(view(game, level)), 0
    layered = ~before.exposed
    if level is not None:
        layered |= union(game, level.in_slot.rider | level.in_slot.cover)
        steps = appraise(game, rules, level, scratch)
    spots_plain = not (rules.goals_in_use or weights.scripted)
    listed = list_moves(game, rules, level, scratch, before, rated, spots_plain)
    for place in range(listed):
        move = rated[place]
        if level is None and move.is_plain:
            move.worth = move.for_tiles = 3 * weights.cell_weight
            move.for_goals, move.may_win = 0.0, False
            continue
        one, other = cell(move.origin), cell(move.target)
        is_swap = level is None or move.action < rules.first_tap
        # Bare tiles can be swapped in a copy. Others are swapped in the game, and back again.
        tiles, in_place = before, is_swap and bool(layered & (one | other))
        if in_place:
            exchange(game, traveling_planes(level), one, other)
            tiles = as_seen(view(game, level))
        elif is_swap:
            tiles = swapped(before, one, other)
        _rate(game, rules, level, scratch, weights, tiles, move, steps)
        if in_place:
            exchange(game, traveling_planes(level), one, other)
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


@inline
def take_best(game: Record, rated: Array, place: int, stop: int) -> Record:
    """Bring the best of the moves from this place on to it. The last place is spare."""
    best = best_move(game, rated, place, stop)
    rated[-1] = rated[best]
    rated[best] = rated[place]
    rated[place] = rated[-1]
    return rated[place]


@kernel
def choose_by_first_round(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    boxed_scratch: Array,
    boxed_weights: Array,
    rated: Array,
    rollouts: Array,
    live: Array,
    actions: Array,
) -> None:
    rules, level, weights = boxed_rules[0], unboxed(boxed_level), boxed_weights[0]
    scratch = boxed_scratch[0]
    for index in live:
        game = games[index]
        listed = rate_moves(game, rules, level, scratch, weights, rated)
        if weights.seeks_goals and rules.goals_in_use:
            favor_sure_wins(game, rules, level, scratch, rollouts, rated, listed)
        actions[index], scratch.listed = rated[best_move(game, rated, 0, listed)].action, listed

"""The bots that choose at random, or by a move's first round."""

import numpy as np

from simtiles.builtin.common.goals import SCORE_GOAL
from simtiles.builtin.match3.bots.goal_progress import appraise, progress
from simtiles.builtin.match3.bots.records import Mind, RatedMove
from simtiles.builtin.match3.bots.sure_wins import favor_sure_wins, may_win
from simtiles.builtin.match3.engine.legal import bare_threes, legal_taps, partner_of
from simtiles.builtin.match3.engine.marks import kind_count, of_kind
from simtiles.builtin.match3.engine.matches import Round, hit_tiles, plan_round
from simtiles.builtin.match3.engine.moves import action_of, tap_action
from simtiles.builtin.match3.engine.planes import exchange, traveling_planes, union
from simtiles.builtin.match3.engine.tiles import Tiles, as_seen, group_of, rainbows, swapped, view
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, kernel, shared
from simtiles.compile.native import unboxed
from simtiles.compile.plane import (
    SIDE,
    Plane,
    cell,
    column_bits,
    everywhere_if,
    load,
    nowhere,
    store,
)
from simtiles.core.batch import Array
from simtiles.core.cells import beside, count, first, nth, take_first
from simtiles.core.records import Records
from simtiles.core.streams import BOT, below


@kernel
def choose_at_random(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: Records[PackedLevel] | None,
    live: Array,
    actions: Array,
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
def _specials_worth(level: MaybeLevel, mind: Mind, found: Round) -> float:
    worth = -mind.firing_cost * count(found.fired) if found.fired else 0.0
    if found.kept:
        for kind in range(kind_count(level)):
            worth += mind.special_weights[kind] * count(of_kind(found.made, found.kept, kind))
    return worth


@inline
def _scripted_worth(level: MaybeLevel, mind: Mind, found: Round, service: int, row: int) -> float:
    """Orders swaps by the wish met, then by service to the goals, then by depth for `lowest`."""
    rank = max(mind.pair_rank * (not found.matches), mind.lowest_rank)
    if found.kept:
        for kind in range(kind_count(level)):
            rank = max(rank, mind.special_ranks[kind] * bool(of_kind(found.made, found.kept, kind)))
    depth = row if rank and rank == mind.lowest_rank else 0
    return float((rank << 32) + (service << 4) + depth)


@inline
def _list_swaps(
    rules: PackedRules, scratch: Scratch, mind: Mind, swaps: Plane, upright: int, plain: Plane
) -> None:
    columns, listed = column_bits(store(scratch.unrated, swaps)), mind.listed
    while columns:
        spot, columns = take_first(scratch.unrated, columns)
        move = mind.rated[listed]
        move.action, move.is_plain = action_of(rules, spot, upright, 0), bool(cell(spot) & plain)
        move.origin, move.target = spot, spot + (1 if upright else SIDE)
        listed += 1
    mind.listed = listed


@inline
def _list_moves(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, mind: Mind, tiles: Tiles
) -> None:
    """Each legal move that differs from the others."""
    across = down = nowhere()
    if level is None and not (rules.goals_in_use or mind.scripted):
        across, down = bare_threes(tiles, 0, 1), bare_threes(tiles, 1, 0)
    mind.listed = 0
    _list_swaps(rules, scratch, mind, load(game.swaps_across), 0, across)
    _list_swaps(rules, scratch, mind, load(game.swaps_down), 1, down)
    rated, listed = mind.rated, mind.listed
    # What two specials hit can depend on which of them is moved.
    turning = tiles.special & ~rainbows(tiles)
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
    mind.listed = listed


@inline
def _rate(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    mind: Mind,
    tiles: Tiles,
    move: RatedMove,
) -> None:
    """By its first round. `tiles` are as the move leaves them."""
    origin, target, taken = cell(move.origin), cell(move.target), 0.0
    found = plan_round(game, rules, level, scratch, tiles, origin, target, BOT)
    if level is not None or rules.goals_in_use:
        taken = progress(game, rules, level, scratch, tiles, found)
    if mind.scripted:
        scoring = count(hit_tiles(tiles, found)) if game.left[SCORE_GOAL] else 0
        row = max(move.origin % SIDE, move.target % SIDE)
        move.worth = _scripted_worth(level, mind, found, int(4 * taken) + scoring, row)
    else:
        move.for_tiles = mind.cell_weight * count(found.counted)
        move.for_goals = mind.goal_weight * taken
        move.worth = move.for_tiles + move.for_goals + _specials_worth(level, mind, found)
    move.may_win = bool(rules.goals_in_use) and may_win(game, rules, level, scratch, tiles, found)


@shared
def rate_moves(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, mind: Mind
) -> None:
    """List each legal move with the worth of its first round."""
    before = as_seen(view(game, level))
    layered = ~before.exposed
    if level is not None:
        layered |= union(game, level.in_slot.rider | level.in_slot.cover)
        appraise(game, rules, level, scratch)
    _list_moves(game, rules, level, scratch, mind, before)
    for place in range(mind.listed):
        move = mind.rated[place]
        if level is None and move.is_plain:
            move.worth = move.for_tiles = 3 * mind.cell_weight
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
        _rate(game, rules, level, scratch, mind, tiles, move)
        if in_place:
            exchange(game, traveling_planes(level), one, other)


@inline
def _best_move(game: State, mind: Mind, start: int) -> int:
    """Where the best move from `start` on stands, with ties broken at random."""
    rated, best, ties, tied = mind.rated, -np.inf, 0, mind.tied
    for place in range(start, mind.listed):
        worth = rated[place].worth
        best = worth if worth > best else best  # `max` would look for NaN
    for place in range(start, mind.listed):
        tied[ties] = place
        ties += rated[place].worth == best
    return int(tied[below(game.streams, BOT, ties)])


@inline
def take_best(game: State, mind: Mind, place: int) -> RatedMove:
    """Bring the best of the moves from this place on to it. The last place is spare."""
    rated, best = mind.rated, _best_move(game, mind, place)
    spare = len(rated) - 1
    rated[spare] = rated[best]
    rated[best] = rated[place]
    rated[place] = rated[spare]
    return rated[place]


@kernel
def choose_by_first_round(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: Records[PackedLevel] | None,
    boxed_scratch: Records[Scratch],
    boxed_mind: Records[Mind],
    rollouts: Records[State],
    live: Array,
    actions: Array,
) -> None:
    rules, level = boxed_rules[0], unboxed(boxed_level)
    scratch, mind = boxed_scratch[0], boxed_mind[0]
    for index in live:
        game = games[index]
        rate_moves(game, rules, level, scratch, mind)
        if mind.seeks_goals and rules.goals_in_use:
            favor_sure_wins(game, rules, level, scratch, mind, rollouts)
        actions[index] = mind.rated[_best_move(game, mind, 0)].action

"""Match-3's bots. They read the board and the goals, and draw only from their own stream."""

from typing import get_args

import numpy as np

from simtiles.core.batch import Array, Record, record_of
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.plane import SIDE, cell, count, everywhere_if, first, load, nowhere, nth
from simtiles.core.settings import Bot
from simtiles.core.streams import BOT, EFFECTS, TILES, below, draw
from simtiles.games.match3.bot_settings import Greedy, Lookahead, Scripted, Wish
from simtiles.games.match3.kernels.blasts import Round, hit_tiles, is_pair, plan_round
from simtiles.games.match3.kernels.damage import struck
from simtiles.games.match3.kernels.goals import collected, count_remaining, goals_met, total_left
from simtiles.games.match3.kernels.moves import action_of, begin_move, next_round
from simtiles.games.match3.kernels.planes import exchange, traveling_planes, union
from simtiles.games.match3.kernels.records import CLEAR_GOALS, COLLECT_GOAL, MODERN, SCORE_GOAL
from simtiles.games.match3.kernels.tiles import Tiles, find_swaps, swapped, view

MAX_SWAPS = 4 * SIDE * SIDE
SWAP = np.dtype([("action", np.int64), ("worth", np.float64)])
_PAIR, _RAINBOW, _BOMB, _LINE, _LOWEST = range(5)
_WEIGHT_NAMES = ("cell_weight", "line_weight", "bomb_weight", "rainbow_weight", "goal_weight")
_IMAGINED_ROUNDS = 20  # bounds the work on rules whose cascades never end
_STIRRING = 0.25  # cells that no goal needs only stir the board
_WINNING = 1000.0  # more than any move that does not win
_DISCOUNT = 0.9  # later moves are less sure
_WEIGHTS = np.dtype(
    [
        *((name, np.float64) for name in _WEIGHT_NAMES),
        *((name, np.int64) for name in ("scripted", "depth", "samples", "width")),
        ("ranks", np.int64, (5,)),  # of each wish: higher is better, and 0 is not wished for
    ]
)


def weights_record(bot: Bot) -> Record:
    weights = record_of(_WEIGHTS, scripted=isinstance(bot, Scripted))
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
def choose_at_random(games: Array, boxed_rules: Array, live: Array, actions: Array) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        across, down = load(game.swaps_across), load(game.swaps_down)
        sideways = count(across)
        ticket = below(game.streams, BOT, 2 * (sideways + count(down)))
        upright = int((ticket >> 1) >= sideways)
        swaps = across ^ ((across ^ down) & everywhere_if(upright))
        spot = nth(swaps, (ticket >> 1) - upright * sideways)
        actions[index] = action_of(rules, spot, upright, ticket & 1)


@inline
def _progress(game: Record, level: Record, tiles: Tiles, found: Round) -> int:
    """How many tiles and layers that the goals still need this round would take."""
    taken = 0
    if game.left[COLLECT_GOAL]:
        emptied = hit_tiles(tiles, found) & tiles.colored & ~found.kept
        for color in range(8):
            taken += collected(game, tiles, emptied, color)
    if level is not None:
        for index in range(level.element_count):
            if game.left[CLEAR_GOALS + index]:
                taken += count(struck(game, level.elements[index], tiles, found))
    return taken


@inline
def _greedy_worth(tiles: Tiles, found: Round, weights: Record) -> float:
    worth = weights.cell_weight * count(hit_tiles(tiles, found) & ~found.kept)
    if found.kept:
        worth += weights.line_weight * count(found.made.row | found.made.column)
        worth += weights.bomb_weight * count(found.made.bomb)
        worth += weights.rainbow_weight * count(found.made.rainbow)
    return float(worth)


@inline
def _scripted_worth(found: Round, weights: Record, service: int, row: int) -> float:
    """Orders swaps by the wish met, then by service to the goals, then by depth for `lowest`."""
    rank = max(
        weights.ranks[_PAIR] * (not found.runs),
        weights.ranks[_RAINBOW] * bool(found.made.rainbow),
        weights.ranks[_BOMB] * bool(found.made.bomb),
        weights.ranks[_LINE] * bool(found.made.row | found.made.column),
        weights.ranks[_LOWEST],
    )
    depth = row if rank and rank == weights.ranks[_LOWEST] else 0
    return float((rank << 32) + (service << 4) + depth)


@routine
def _rate_swaps(game: Record, rules: Record, level: Record, weights: Record, rated: Array) -> int:
    """List each legal swap with the worth of its first round. Gives their number."""
    before, layered, listed = view(game, level), nowhere(), 0
    if level is not None:
        layered = ~before.exposed | union(game, level.riders | level.covers)
    for upright in range(2):
        swaps = load(game.swaps_down) if upright else load(game.swaps_across)
        while swaps:
            spot = first(swaps)
            near, far = cell(spot), cell(spot + (1 if upright else SIDE))
            swaps ^= near
            # Bare tiles can be swapped in a copy. Others are swapped in the game, and back again.
            in_place = bool(layered & (near | far))
            if in_place:
                exchange(game, traveling_planes(level), near, far)
            tiles = view(game, level) if in_place else swapped(before, near, far)
            # Only a modern pair depends on which cell the move starts from.
            ways = 1 + (rules.pairs == MODERN and is_pair(tiles, rules, near | far))
            for backward in range(ways):
                found = plan_round(game, rules, level, tiles, near, far, BOT)
                taken = _progress(game, level, tiles, found) if rules.goals_in_use else 0
                if weights.scripted:
                    scoring = count(hit_tiles(tiles, found)) if game.left[SCORE_GOAL] else 0
                    row = spot % SIDE + upright
                    worth = _scripted_worth(found, weights, 4 * taken + scoring, row)
                else:
                    worth = _greedy_worth(tiles, found, weights) + weights.goal_weight * taken
                rated[listed].action = action_of(rules, spot, upright, backward)
                rated[listed].worth = worth
                listed += 1
                near, far = far, near
            if in_place:
                exchange(game, traveling_planes(level), near, far)
    return listed


@inline
def _best(game: Record, rated: Array, start: int, stop: int) -> int:
    """Where the best swap stands, with ties broken at random."""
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
    live: Array,
    actions: Array,
) -> None:
    rules, level, weights = boxed_rules[0], unboxed(boxed_level), boxed_weights[0]
    for index in live:
        game = games[index]
        listed = _rate_swaps(game, rules, level, weights, rated)
        actions[index] = rated[_best(game, rated, 0, listed)].action


@inline
def _earned(game: Record, rules: Record, weights: Record, cell_weight: float) -> float:
    """Greedy's weights, applied to a whole game so far."""
    cells = game.cleared * cell_weight
    made = game.made_line * weights.line_weight + game.made_bomb * weights.bomb_weight
    made += game.made_rainbow * weights.rainbow_weight
    wanted = total_left(game, rules.goals_in_use & ~(1 << SCORE_GOAL))
    return float(cells + made - weights.goal_weight * wanted)


@routine
def _play_out(
    rollout: Record, rules: Record, level: Record, weights: Record, rated: Array, action: int
) -> float:
    """The worth of a move and its greedy sequels. The clock and the move limit play no part."""
    scoring = not rules.goals_in_use or rollout.left[SCORE_GOAL] > 0
    worth, cell_weight = 0.0, weights.cell_weight * (1.0 if scoring else _STIRRING)
    for ply in range(weights.depth):
        if ply:
            if not find_swaps(rollout, rules, level):
                break
            listed = _rate_swaps(rollout, rules, level, weights, rated)
            action = rated[_best(rollout, rated, 0, listed)].action
        before = _earned(rollout, rules, weights, cell_weight)
        begin_move(rollout, rules, level, action)
        while rollout.combo < _IMAGINED_ROUNDS and next_round(rollout, rules, level):
            pass
        count_remaining(rollout, level)
        if goals_met(rollout, rules):
            return worth + _WINNING * int(weights.depth - ply)
        worth += (_earned(rollout, rules, weights, cell_weight) - before) * _DISCOUNT**ply
        if rollout.combo == _IMAGINED_ROUNDS:
            break
    return worth


@kernel
def choose_by_sampling(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    boxed_weights: Array,
    rated: Array,
    sequels: Array,
    rollouts: Array,
    live: Array,
    actions: Array,
) -> None:
    rules, level, weights = boxed_rules[0], unboxed(boxed_level), boxed_weights[0]
    for index in live:
        game = games[index]
        listed = _rate_swaps(game, rules, level, weights, rated)
        tried = min(listed, weights.width)
        # Every swap meets the same refills, so that luck cancels when they are compared.
        luck = draw(game.streams, BOT)
        for place in range(tried):
            best = _best(game, rated, place, listed)
            action = rated[best].action
            rated[best] = rated[place]
            rated[place].action, rated[place].worth = action, 0.0
            for sample in range(weights.samples):
                rollouts[0] = game
                rollout = rollouts[0]
                rollout.tracing, rollout.queued = False, rules.queue_length
                rollout.streams[BOT] = luck ^ sample
                rollout.streams[TILES] = draw(rollout.streams, BOT)
                rollout.streams[EFFECTS] = draw(rollout.streams, BOT)
                rated[place].worth += _play_out(rollout, rules, level, weights, sequels, action)
        actions[index] = rated[_best(game, rated, 0, tried)].action

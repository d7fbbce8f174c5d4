"""Match-3's bots. They read the board and the goals, and draw only from their own stream."""

from typing import get_args

import numpy as np

from simtiles.core.batch import Array, Record, record_of
from simtiles.core.jit import inline, kernel, routine
from simtiles.core.plane import SIDE, cell, count, everywhere_if, first, load, nth
from simtiles.core.settings import Bot
from simtiles.core.streams import BOT, EFFECTS, TILES, below, draw
from simtiles.games.match3.blasts import Round, hit_tiles, is_pair, plan_round
from simtiles.games.match3.goals import goals_met, progress
from simtiles.games.match3.moves import action_of, begin_move, next_round
from simtiles.games.match3.records import MODERN, PAIRS_OFF, SCORE_GOAL
from simtiles.games.match3.rules import Greedy, Lookahead, Scripted, Wish
from simtiles.games.match3.tiles import Tiles, find_swaps, read, swapped

MAX_SWAPS = 4 * SIDE * SIDE
SWAP = np.dtype([("action", np.int64), ("worth", np.float64)])
_PAIR, _RAINBOW, _BOMB, _LINE, _LOWEST = range(5)
_WEIGHTS = ("cell_weight", "line_weight", "bomb_weight", "rainbow_weight", "goal_weight")
_IMAGINED_ROUNDS = 20  # bounds the work on rules whose cascades never end
_TASTE = np.dtype(
    [
        *((name, np.float64) for name in _WEIGHTS),
        *((name, np.int64) for name in ("scripted", "depth", "samples", "width")),
        ("ranks", np.int64, (5,)),  # of each wish: higher is better, and 0 is not wished for
    ]
)


def taste_record(bot: Bot) -> Record:
    taste = record_of(_TASTE, scripted=isinstance(bot, Scripted))
    if isinstance(bot, Scripted):
        taste["ranks"] = [
            len(bot.prefer) - bot.prefer.index(wish) if wish in bot.prefer else 0
            for wish in get_args(Wish)
        ]
    if isinstance(bot, Greedy):
        for name in _WEIGHTS:
            taste[name] = getattr(bot, name)
    if isinstance(bot, Lookahead):
        taste["depth"], taste["samples"], taste["width"] = bot.depth, bot.samples, bot.width
    return taste


@kernel
def choose_at_random(games: Array, boxed_rules: Array, live: Array, actions: Array) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        across, down = load(game.swaps.across), load(game.swaps.down)
        sideways = count(across)
        ticket = below(game.streams, BOT, 2 * (sideways + count(down)))
        upright = int(ticket >> 1 >= sideways)
        swaps = across ^ (across ^ down) & everywhere_if(upright)
        spot = nth(swaps, (ticket >> 1) - upright * sideways)
        actions[index] = action_of(rules, spot, upright, ticket & 1)


@inline
def _greedy_worth(tiles: Tiles, found: Round, taste: Record) -> float:
    worth = taste.cell_weight * count(hit_tiles(tiles, found) & ~found.kept)
    if found.kept:
        worth += taste.line_weight * count(found.made.row | found.made.column)
        worth += taste.bomb_weight * count(found.made.bomb)
        worth += taste.rainbow_weight * count(found.made.rainbow)
    return float(worth)


@inline
def _scripted_worth(found: Round, taste: Record, service: int, row: int) -> float:
    """Orders swaps by the wish met, then by service to the goals, then by depth for `lowest`."""
    rank = max(
        taste.ranks[_PAIR] * (not found.runs),
        taste.ranks[_RAINBOW] * bool(found.made.rainbow),
        taste.ranks[_BOMB] * bool(found.made.bomb),
        taste.ranks[_LINE] * bool(found.made.row | found.made.column),
        taste.ranks[_LOWEST],
    )
    depth = row if rank and rank == taste.ranks[_LOWEST] else 0
    return float((rank << 32) + (service << 4) + depth)


@routine
def _rate_swaps(game: Record, rules: Record, taste: Record, rated: Array) -> int:
    """List each legal swap with the worth of its first round. Gives their number."""
    before, listed = read(game.tiles), 0
    for upright in range(2):
        swaps = load(game.swaps.down) if upright else load(game.swaps.across)
        while swaps:
            spot = first(swaps)
            near, far = cell(spot), cell(spot + (1 if upright else SIDE))
            swaps ^= near
            tiles = swapped(before, near, far)
            # Only a modern pair depends on which cell the move starts from.
            for backward in range(
                1 + (rules.pairs == MODERN and is_pair(tiles, rules, near | far))
            ):
                found = plan_round(tiles, rules, near, far, game.streams, BOT)
                taken = progress(game, tiles, found) if rules.has_goals else 0
                if taste.scripted:
                    scoring = count(hit_tiles(tiles, found)) if game.left[SCORE_GOAL] else 0
                    worth = _scripted_worth(
                        found, taste, 4 * taken + scoring, spot % SIDE + upright
                    )
                else:
                    worth = _greedy_worth(tiles, found, taste) + taste.goal_weight * taken
                rated[listed].action = action_of(rules, spot, upright, backward)
                rated[listed].worth = worth
                listed += 1
                near, far = far, near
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
    games: Array, boxed_rules: Array, boxed_taste: Array, rated: Array, live: Array, actions: Array
) -> None:
    rules, taste = boxed_rules[0], boxed_taste[0]
    for index in live:
        game = games[index]
        listed = _rate_swaps(game, rules, taste, rated)
        actions[index] = rated[_best(game, rated, 0, listed)].action


@inline
def _earned(game: Record, taste: Record, cell_weight: float) -> float:
    """Greedy's weights, applied to a whole game so far."""
    cells = game.cleared * cell_weight
    made = game.made_line * taste.line_weight + game.made_bomb * taste.bomb_weight
    made += game.made_rainbow * taste.rainbow_weight
    return float(cells + made - taste.goal_weight * (game.left[1] + game.left[2] + game.left[3]))


@routine
def _play_out(dream: Record, rules: Record, taste: Record, rated: Array, action: int) -> float:
    """The worth of a move and its greedy sequels. The clock and the move limit play no part."""
    # Cells that no goal needs only stir the board.
    scoring = not rules.has_goals or dream.left[SCORE_GOAL] > 0
    worth, cell_weight = 0.0, taste.cell_weight * (1.0 if scoring else 0.25)
    for ply in range(taste.depth):
        if ply:
            if not find_swaps(dream, rules.pairs != PAIRS_OFF):
                break
            action = rated[_best(dream, rated, 0, _rate_swaps(dream, rules, taste, rated))].action
        before = _earned(dream, taste, cell_weight)
        begin_move(dream, rules, action)
        while dream.combo < _IMAGINED_ROUNDS and next_round(dream, rules):
            pass
        if goals_met(dream, rules):
            return worth + 1000.0 * int(taste.depth - ply)
        worth += (_earned(dream, taste, cell_weight) - before) * 0.9**ply
        if dream.combo == _IMAGINED_ROUNDS:
            break
    return worth


@kernel
def choose_by_sampling(
    games: Array,
    boxed_rules: Array,
    boxed_taste: Array,
    rated: Array,
    sequels: Array,
    dreams: Array,
    live: Array,
    actions: Array,
) -> None:
    rules, taste = boxed_rules[0], boxed_taste[0]
    for index in live:
        game = games[index]
        listed = _rate_swaps(game, rules, taste, rated)
        tried = min(listed, taste.width)
        # Every swap meets the same refills, so that luck cancels when they are compared.
        luck = draw(game.streams, BOT)
        for place in range(tried):
            best = _best(game, rated, place, listed)
            action = rated[best].action
            rated[best] = rated[place]
            rated[place].action, rated[place].worth = action, 0.0
            for sample in range(taste.samples):
                dreams[0] = game
                dream = dreams[0]
                dream.queued = rules.queue_length
                dream.streams[BOT] = luck ^ sample
                dream.streams[TILES] = draw(dream.streams, BOT)
                dream.streams[EFFECTS] = draw(dream.streams, BOT)
                rated[place].worth += _play_out(dream, rules, taste, sequels, action)
        actions[index] = rated[_best(game, rated, 0, tried)].action

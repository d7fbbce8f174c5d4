"""The course of a game: the opening, a move round by round, and the end.

An action is `4 * (row * columns + column) + direction`, where the move's first cell goes
right (0), down (1), left (2) or up (3).
Taps follow those: `4 * rows * columns + row * columns + column`.
"""

from simtiles.builtin.common.goal_kernels import (
    advance_goal,
    goal_gauge,
    goals_met,
    is_out_of_moves,
    measure_goals,
    start_goals,
    win,
)
from simtiles.builtin.match3.constants import (
    AFTER_MOVE,
    COLORED,
    FUSE_RAN_OUT,
    OUT_OF_TIME,
    PAIR_GOALS,
    STUCK,
)
from simtiles.builtin.match3.engine.deals import add_boosters, deal_opening, revive
from simtiles.builtin.match3.engine.firing import is_pair, pair_of
from simtiles.builtin.match3.engine.goals import count_remaining, measure_work, nearly_met
from simtiles.builtin.match3.engine.legal import find_moves, legal_taps, partner_of
from simtiles.builtin.match3.engine.planes import exchange, traveling_planes
from simtiles.builtin.match3.engine.rounds import advance, advance_to_round, spend
from simtiles.builtin.match3.engine.tiles import view
from simtiles.builtin.match3.engine.triggers import fuse_ran_out
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Heat, Scratch, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import lowest_bit, unboxed
from simtiles.compile.plane import SIDE, Plane, cell, get_plane, load, set_plane, shift, whole_rows
from simtiles.core.batch import CAPPED, GROUP, MAX_ROUNDS, OUT_OF_MOVES, Array
from simtiles.core.cells import count, pop_bit
from simtiles.core.records import Records


@inline
def action_of(rules: PackedRules, spot: int, upright: int, backward: int) -> int:
    """The action for a swap as a game marks it, made from its other end if `backward`."""
    place = (spot & 15) * rules.columns + (spot >> 4)
    place += backward * (rules.columns if upright else 1)
    return 4 * place + upright + 2 * backward


@inline
def tap_action(rules: PackedRules, spot: int) -> int:
    return rules.first_tap + (spot & 15) * rules.columns + (spot >> 4)


@inline
def spots_of(rules: PackedRules, action: int) -> tuple[int, int]:
    origin: int = rules.spots[action >> 2]
    return origin, origin + (1 if action & 1 else SIDE) * (1 - (action & 2))


@routine
def _count_pair(
    game: State, rules: PackedRules, level: MaybeLevel, origin: Plane, target: Plane
) -> None:
    kind = pair_of(rules, view(game, level), origin, target).kind
    game.pairs += 1
    if kind >= 0:
        game.pairs_by_kind[kind] += 1
        if level is not None:
            advance_goal(game, PAIR_GOALS + kind, 1)


@inline
def begin_move(game: State, rules: PackedRules, level: MaybeLevel, action: int) -> None:
    tiles = view(game, level)
    if level is not None and level.colorless and action >= rules.first_tap:
        game.target = rules.spots[action - rules.first_tap]
        game.origin = partner_of(tiles, level, game.target)
    else:
        game.origin, game.target = spots_of(rules, action)
    origin, target = cell(game.origin), cell(game.target)
    if is_pair(tiles, rules, origin, target):
        _count_pair(game, rules, level, origin, target)
    if level is None and not tiles.special & (origin | target):
        exchange(game, COLORED + 1, origin, target)  # in a bot's copy, one may have no color
    elif action < rules.first_tap:
        exchange(game, traveling_planes(level), origin, target)
    game.legal_moves += count(load(game.swaps_across)) + count(load(game.swaps_down))
    game.moves += 1
    game.combo = game.shuffled = 0
    game.resolving = True
    spend(game, rules.think_time + rules.swap_time)
    if level is not None:
        game.legal_moves += count(legal_taps(game, level))
        game.needed_limit = max(game.needed_limit, game.moves - game.moves_added)
        game.phase, game.disturbed = AFTER_MOVE, 0
        for index in range(level.spawn_rule_count):
            if game.moves % level.spawn_rules[index].every == 0:
                game.spawning[index].allowance = level.spawn_rules[index].count


@inline
def _has_move(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> bool:
    if find_moves(game, rules, level):
        return True
    game.dead_boards += game.moves > 0
    game.shuffled = revive(game, rules, level, scratch)
    return bool(game.shuffled)


@inline
def _judge(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> None:
    if level is not None:
        if not game.dealt:
            add_boosters(game, level)
    game.resolving, game.dealt = False, True
    endless = game.combo >= MAX_ROUNDS
    if rules.goals_in_use:
        count_remaining(game, rules, level)
        measure_goals(game, rules)
        measure_work(game, rules, level)
    game.gauge = game.clock // 100 if rules.time_limit else goal_gauge(game)
    if goals_met(game, rules):
        win(game, rules)
    elif fuse_ran_out(game, level):
        game.end = FUSE_RAN_OUT
    elif rules.time_limit and game.clock <= rules.think_time:
        game.end = OUT_OF_TIME
    elif not endless and not _has_move(game, rules, level, scratch):
        game.end = STUCK
    elif is_out_of_moves(game, rules):
        game.end = OUT_OF_MOVES
    elif endless:
        game.end = CAPPED
    if game.end and rules.goals_in_use:
        game.nearly_met = nearly_met(game, rules, level)


@routine
def _begin_game(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> None:
    game.resolving = True
    game.clock = rules.time_limit
    start_goals(game, rules)
    for color in range(8):
        game.to_collect[color] = rules.to_collect[color]
    deal_opening(game, rules, level, scratch)


@inline
def _count_emptied(game: State, rules: PackedRules, heat: Heat) -> None:
    emptied, one = load(game.emptied), whole_rows(cell(0))
    for row in range(rules.rows):
        set_plane(heat, row, get_plane(heat, row) + (emptied & one))
        emptied = shift(emptied, -1, 0)


@kernel
def play(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: Records[PackedLevel] | None,
    boxed_scratch: Records[Scratch],
    heat: Records[Heat],
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    """Play each game's opening, or else its move. With `pause`, only the next step of that.

    Unless `heat` is empty, it counts each game's cleared tiles by cell.
    """
    rules, level, scratch = boxed_rules[0], unboxed(boxed_level), boxed_scratch[0]
    if pause:
        scratch.journal_length = 0
    for start in range(0, len(live), GROUP):
        group, waiting, resting = live[start : start + GROUP], 0, 0  # a bit for each game
        for place in range(len(group)):
            game = games[group[place]]
            game.tracing = pause
            waiting |= (bool(game.resolving) or not pause) << place
            if not game.resolving and game.dealt:
                begin_move(game, rules, level, actions[group[place]])
            elif not game.resolving:
                _begin_game(game, rules, level, scratch)
        while waiting:
            turn, waiting = waiting, 0
            while turn:
                place, turn = pop_bit(turn)
                game = games[group[place]]
                rounds, advanced = game.rounds, advance(game, rules, level, scratch)
                if len(heat) and game.rounds > rounds:
                    _count_emptied(game, rules, heat[group[place]])
                goes_on = advanced
                if level is None or (advanced and not pause):  # spares a plain board a branch
                    goes_on &= pause | advance_to_round(game, rules, level, scratch)
                waiting |= (goes_on & (not pause)) << place
                resting |= (not goes_on) << place
        while resting:
            _judge(games[group[lowest_bit(resting)]], rules, level, scratch)
            resting &= resting - 1


@kernel
def refresh_moves(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: Records[PackedLevel] | None,
    live: Array,
) -> None:
    """Find the legal moves of boards that were put in from outside."""
    for index in live:
        find_moves(games[index], boxed_rules[0], unboxed(boxed_level))

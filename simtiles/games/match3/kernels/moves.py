"""The course of a game: the opening, a move round by round, and the end.

An action is `4 * (row * columns + column) + direction`, where the move's first cell goes
right (0), down (1), left (2) or up (3).
"""

from simtiles.core.batch import CAPPED, MAX_ROUNDS, OUT_OF_MOVES, WON, Array, Record
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.plane import SIDE, Plane, cell, count, get_plane, load, nowhere, set_plane
from simtiles.core.streams import EFFECTS
from simtiles.games.match3.kernels.blasts import Round, hit_tiles, is_pair, plan_round
from simtiles.games.match3.kernels.damage import damage
from simtiles.games.match3.kernels.dealing import deal_opening, revive, settle
from simtiles.games.match3.kernels.goals import (
    advance_goal,
    collect,
    count_fired,
    count_remaining,
    goals_met,
    measure_goals,
)
from simtiles.games.match3.kernels.planes import drop, exchange, note, traveling_planes
from simtiles.games.match3.kernels.records import (
    CLEARED,
    COLLECT_GOAL,
    COLORED,
    FIRED,
    LOW,
    MADE,
    OUT_OF_TIME,
    PAIR_GOALS,
    ROW,
    SCORE_GOAL,
    STUCK,
)
from simtiles.games.match3.kernels.tiles import Tiles, find_swaps, specials, view


@inline
def action_of(rules: Record, spot: int, upright: int, backward: int) -> int:
    """The action for a swap as a game marks it, made from its other end if `backward`."""
    place = (spot & 15) * rules.columns + (spot >> 4)
    place += backward * (rules.columns if upright else 1)
    return int(4 * place + upright + 2 * backward)


@inline
def spots_of(rules: Record, action: int) -> tuple[int, int]:
    row, column = divmod(action >> 2, rules.columns)
    origin = SIDE * column + row
    return origin, origin + (1 if action & 1 else SIDE) * (1 - (action & 2))


@inline
def _spend(game: Record, milliseconds: int) -> None:
    game.clock -= milliseconds
    game.seconds += milliseconds


@inline
def pair_kind(tiles: Tiles, both: Plane) -> int:
    """Its place in `PAIRS`."""
    lines = count(both & (tiles.row | tiles.column))
    bombs, rainbows = count(both & tiles.bomb), count(both & tiles.rainbow)
    if rainbows:
        return 3 + lines + 2 * bombs + 3 * (rainbows - 1)
    return bombs


@routine
def _count_pair(game: Record, level: Record, both: Plane) -> None:
    kind = pair_kind(view(game, level), both)
    game.pairs += 1
    game.pairs_by_kind[kind] += 1
    if level is not None:
        advance_goal(game, PAIR_GOALS + kind, 1)


@inline
def begin_move(game: Record, rules: Record, level: Record, action: int) -> None:
    game.origin, game.target = spots_of(rules, action)
    origin, target = cell(game.origin), cell(game.target)
    tiles = view(game, level)
    if is_pair(tiles, rules, origin | target):
        _count_pair(game, level, origin | target)
    if level is None and not specials(tiles) & (origin | target):
        exchange(game, COLORED, origin, target)  # they differ in nothing but color
    else:
        exchange(game, traveling_planes(level), origin, target)
    game.legal_moves += count(load(game.swaps_across)) + count(load(game.swaps_down))
    game.moves += 1
    game.combo = game.shuffled = 0
    game.resolving = True
    _spend(game, rules.think_time + rules.swap_time)
    if level is not None:
        for index in range(level.spawn_rule_count):
            if game.moves % level.spawn_rules[index].every == 0:
                game.spawning[index].allowance = level.spawn_rules[index].count


@inline
def _place_specials(game: Record, rules: Record, found: Round) -> None:
    made = found.made
    for kind in range(len(made)):
        set_plane(game, ROW + kind, (get_plane(game, ROW + kind) & ~found.kept) | made[kind])
        note(game, rules, MADE, ROW + kind, made[kind])
    for index in range(LOW, COLORED + 1):
        drop(game, index, made.rainbow)
    if game.dealt:
        game.made_line += count(made.row | made.column)
        game.made_bomb += count(made.bomb)
        game.made_rainbow += count(made.rainbow)
        game.made_in_cascade += count(found.kept) * (game.combo > 0)


@routine
def next_round(game: Record, rules: Record, level: Record) -> bool:
    """Play one round of a move, or of the opening. False if it would change nothing."""
    if game.combo >= MAX_ROUNDS:
        return False
    tiles, origin, target = view(game, level), nowhere(), nowhere()
    if game.dealt and not game.combo:
        origin, target = cell(game.origin), cell(game.target)
    found = plan_round(game, rules, level, tiles, origin, target, EFFECTS)
    emptied = hit_tiles(tiles, found) & ~found.kept
    # After the opening, a run always takes a tile or a layer.
    if not (found.runs if game.dealt else emptied) | found.blast:
        return False

    cells, fired = count(emptied), count(found.fired) if found.fired else 0
    points = cells * (rules.tile_score + rules.combo_bonus * game.combo)
    game.clock += fired * rules.special_time
    _spend(game, rules.round_time)
    note(game, rules, CLEARED, 0, emptied)
    note(game, rules, FIRED, 0, found.fired)
    if game.dealt:
        game.cleared += cells
        game.fired += fired
        game.rounds += 1
        if level is not None:
            points += damage(game, rules, level, tiles, found)
            if fired:
                count_fired(game, tiles, found, origin | target)
        advance_goal(game, SCORE_GOAL, points)
        if game.left[COLLECT_GOAL]:
            collect(game, tiles, emptied & get_plane(game, COLORED))
    else:
        game.opening_rounds += 1
    game.score += points
    if found.kept:
        _place_specials(game, rules, found)
    settle(game, rules, level, emptied)
    game.combo += 1
    return True


@inline
def _has_swap(game: Record, rules: Record, level: Record) -> bool:
    if find_swaps(game, rules, level):
        return True
    game.dead_boards += game.moves > 0
    game.shuffled = revive(game, rules, level)
    return bool(game.shuffled)


@inline
def _judge(game: Record, rules: Record, level: Record) -> None:
    game.resolving, game.dealt = False, True
    endless = game.combo >= MAX_ROUNDS
    if rules.goals_in_use:
        count_remaining(game, level)
        measure_goals(game, rules, level)
    game.gauge = game.clock // 100 if rules.time_limit else (game.goal_left + 49) // 50
    if goals_met(game, rules):
        game.end = WON
        game.score += rules.leftover_score * game.moves_left
    elif rules.time_limit and game.clock <= rules.think_time:
        game.end = OUT_OF_TIME
    elif not endless and not _has_swap(game, rules, level):
        game.end = STUCK
    elif rules.move_limit and game.moves >= rules.move_limit:
        game.end = OUT_OF_MOVES
    elif endless:
        game.end = CAPPED


@routine
def _begin_game(game: Record, rules: Record, level: Record) -> None:
    game.resolving = True
    game.clock = rules.time_limit
    for goal in range(len(game.left)):
        game.left[goal] = rules.goals[goal]
    for color in range(8):
        game.to_collect[color] = rules.to_collect[color]
    deal_opening(game, rules, level)


@kernel
def play(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    """Play each game's opening, or else its move. With `pause`, only the next step of that."""
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        game = games[index]
        game.tracing = pause
        if not game.resolving:
            if game.dealt:
                begin_move(game, rules, level, actions[index])
            else:
                _begin_game(game, rules, level)
            if pause:
                continue
        while game.resolving:
            if not next_round(game, rules, level):
                _judge(game, rules, level)
            if pause:
                break

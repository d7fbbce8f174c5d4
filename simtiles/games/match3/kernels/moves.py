"""The course of a game: the opening, a move round by round, and the end.

An action is `4 * (row * columns + column) + direction`, where the move's first cell goes
right (0), down (1), left (2) or up (3).
Taps follow those: `4 * rows * columns + row * columns + column`.
"""

from simtiles.core.batch import CAPPED, MAX_ROUNDS, OUT_OF_MOVES, WON, Array, Record
from simtiles.core.cells import count, first
from simtiles.core.jit import inline, kernel, routine, unboxed
from simtiles.core.plane import SIDE, Plane, cell, get_plane, load, nowhere, set_plane, store
from simtiles.core.streams import EFFECTS
from simtiles.games.match3.kernels.damage import damage
from simtiles.games.match3.kernels.dealing import add_boosters, deal_opening, revive, settle
from simtiles.games.match3.kernels.firing import is_pair, pair_kind
from simtiles.games.match3.kernels.goals import (
    add_points,
    advance_goal,
    collect,
    count_remaining,
    goals_met,
    measure_goals,
)
from simtiles.games.match3.kernels.legal import find_moves, legal_taps, partner_of
from simtiles.games.match3.kernels.matching import Round, hit_tiles, plan_round
from simtiles.games.match3.kernels.planes import (
    exchange,
    note,
    put_token,
    tile_planes,
    traveling_planes,
    wipe,
)
from simtiles.games.match3.kernels.records import (
    AFTER_ACTS,
    AFTER_BELTS,
    AFTER_MOVE,
    CLEARED,
    COLLECT_GOAL,
    COLORED,
    FIRE_GOALS,
    FIRED,
    FUSE_RAN_OUT,
    MADE,
    OUT_OF_TIME,
    PAIR_GOALS,
    ROW,
    STUCK,
)
from simtiles.games.match3.kernels.tiles import Tiles, specials, view
from simtiles.games.match3.kernels.triggers import act_after_move, fuse_ran_out, react, turn_belts


@inline
def action_of(rules: Record, spot: int, upright: int, backward: int) -> int:
    """The action for a swap as a game marks it, made from its other end if `backward`."""
    place = (spot & 15) * rules.columns + (spot >> 4)
    place += backward * (rules.columns if upright else 1)
    return int(4 * place + upright + 2 * backward)


@inline
def tap_action(rules: Record, spot: int) -> int:
    return int(rules.first_tap + (spot & 15) * rules.columns + (spot >> 4))


@inline
def spots_of(rules: Record, action: int) -> tuple[int, int]:
    origin = int(rules.spots[action >> 2])
    return origin, origin + (1 if action & 1 else SIDE) * (1 - (action & 2))


@inline
def _spend(game: Record, milliseconds: int) -> None:
    game.clock -= milliseconds
    game.seconds += milliseconds


@routine
def _count_pair(game: Record, level: Record, both: Plane) -> None:
    kind = pair_kind(view(game, level), both)
    game.pairs += 1
    game.pairs_by_kind[kind] += 1
    if level is not None:
        advance_goal(game, PAIR_GOALS + kind, 1)


@inline
def begin_move(game: Record, rules: Record, level: Record, action: int) -> None:
    tiles = view(game, level)
    if level is not None and level.colorless and action >= rules.first_tap:
        game.target = rules.spots[action - rules.first_tap]
        game.origin = partner_of(tiles, level, game.target)
    else:
        game.origin, game.target = spots_of(rules, action)
    origin, target = cell(game.origin), cell(game.target)
    if is_pair(tiles, rules, origin, target):
        _count_pair(game, level, origin | target)
    if level is None and not specials(tiles) & (origin | target):
        exchange(game, COLORED, origin, target)  # they differ in nothing but color
    elif action < rules.first_tap:
        exchange(game, traveling_planes(level), origin, target)
    game.legal_moves += count(load(game.swaps_across)) + count(load(game.swaps_down))
    game.moves += 1
    game.combo = game.shuffled = 0
    game.resolving = True
    _spend(game, rules.think_time + rules.swap_time)
    if level is not None:
        game.legal_moves += count(legal_taps(game, level))
        game.phase, game.disturbed = AFTER_MOVE, 0
        for index in range(level.spawn_rule_count):
            if game.moves % level.spawn_rules[index].every == 0:
                game.spawning[index].allowance = level.spawn_rules[index].count


@inline
def _place_specials(game: Record, rules: Record, level: Record, found: Round) -> None:
    made, colorless = found.made, found.made.rainbow
    for index in range(ROW, tile_planes(level)):
        set_plane(game, index, (get_plane(game, index) & ~found.kept) | made[index - ROW])
        note(game, rules, MADE, index, made[index - ROW])
    if level is not None:
        if level.colorless:
            colorless = found.kept
    wipe(game, COLORED + 1, colorless)
    if game.dealt:
        game.made_line += count(made.row | made.column)
        game.made_bomb += count(made.bomb)
        game.made_rainbow += count(made.rainbow)
        game.made_propeller += count(made.propeller)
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
        store(game.emptied, emptied)
        game.cleared += cells
        game.fired += fired
        game.rounds += 1
        add_points(game, points)
        if game.left[COLLECT_GOAL]:
            collect(game, tiles, emptied & get_plane(game, COLORED))
    else:
        game.opening_rounds += 1
        game.score += points
    if found.kept:
        _place_specials(game, rules, level, found)
    if level is not None:
        emptied = _play_elements(game, rules, level, tiles, found, emptied)
    settle(game, rules, level, emptied)
    game.combo += 1
    return True


@inline
def _play_elements(
    game: Record, rules: Record, level: Record, tiles: Tiles, found: Round, emptied: Plane
) -> Plane:
    """What a round does beyond its tiles. Gives those that are still to be removed."""
    store(game.carried, load(level.firing.again) if found.fired else nowhere())
    if not game.dealt:
        return emptied
    for kind in range(len(level.firing.fired) if found.fired else 0):
        advance_goal(game, FIRE_GOALS + kind, level.firing.fired[kind])
    reacting = damage(game, rules, level, tiles, found) & level.reacting
    if found.painted:
        put_token(game, level, level.paint, found.painted)
    if not reacting:
        return emptied
    wipe(game, level.traveling_planes, emptied)
    react(game, rules, level, reacting)
    return nowhere()


@routine
def _next_phase(game: Record, rules: Record, level: Record) -> bool:
    """Turn the belts, or else let the elements act. False if the move has no more to it."""
    turning = game.phase < AFTER_BELTS and level.belt_routes > level.slide_routes
    acting = game.phase < AFTER_ACTS and bool(level.acting | level.fuses)
    if not (turning or acting) or not game.dealt or game.combo >= MAX_ROUNDS:
        return False
    count_remaining(game, rules, level)
    if goals_met(game, rules):
        return False
    game.phase = AFTER_BELTS if turning else AFTER_ACTS
    if turning:
        turn_belts(game, level)
    else:
        act_after_move(game, rules, level)
    settle(game, rules, level, nowhere())
    return True


@inline
def advance(game: Record, rules: Record, level: Record) -> bool:
    """One step of a move or of the opening: a round, or else the start of the next phase."""
    if next_round(game, rules, level):
        return True
    if level is not None:
        return _next_phase(game, rules, level)
    return False


@inline
def _has_move(game: Record, rules: Record, level: Record) -> bool:
    if find_moves(game, rules, level):
        return True
    game.dead_boards += game.moves > 0
    game.shuffled = revive(game, rules, level)
    return bool(game.shuffled)


@inline
def _judge(game: Record, rules: Record, level: Record) -> None:
    if level is not None:
        if not game.dealt:
            add_boosters(game, level)
    game.resolving, game.dealt = False, True
    endless = game.combo >= MAX_ROUNDS
    if rules.goals_in_use:
        count_remaining(game, rules, level)
        measure_goals(game, rules, level)
    game.gauge = game.clock // 100 if rules.time_limit else (game.goal_left + 49) // 50
    if goals_met(game, rules):
        game.end = WON
        game.score += rules.leftover_score * game.moves_left
    elif fuse_ran_out(game, level):
        game.end = FUSE_RAN_OUT
    elif rules.time_limit and game.clock <= rules.think_time:
        game.end = OUT_OF_TIME
    elif not endless and not _has_move(game, rules, level):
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


@routine
def _count_emptied(game: Record, heat: Array, index: int) -> None:
    cells = load(game.emptied)
    while cells:
        spot = first(cells)
        cells ^= cell(spot)
        heat[index, spot & 15, spot >> 4] += 1


@kernel
def play(
    games: Array,
    boxed_rules: Array,
    boxed_level: Array | None,
    heat: Array,
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    """Play each game's opening, or else its move. With `pause`, only the next step of that.

    Unless `heat` is empty, it counts each game's cleared tiles by cell.
    """
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        game = games[index]
        game.tracing = pause
        if pause:
            rules.journal_length = 0
        if not game.resolving:
            if game.dealt:
                begin_move(game, rules, level, actions[index])
            else:
                _begin_game(game, rules, level)
            if pause:
                continue
        while game.resolving:
            rounds = game.rounds
            if not advance(game, rules, level):
                _judge(game, rules, level)
            elif len(heat) and game.rounds > rounds:
                _count_emptied(game, heat, index)
            if pause:
                break


@kernel
def refresh_moves(games: Array, boxed_rules: Array, boxed_level: Array | None, live: Array) -> None:
    """Find the legal moves of boards that were put in from outside."""
    for index in live:
        find_moves(games[index], boxed_rules[0], unboxed(boxed_level))

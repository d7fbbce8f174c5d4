"""The course of a game: the opening, a move round by round, and the end.

An action is `4 * (row * columns + column) + direction`, where the move's first cell goes
right (0), down (1), left (2) or up (3).
"""

from simtiles.core.batch import CAPPED, MAX_ROUNDS, OUT_OF_MOVES, WON, Array, Record
from simtiles.core.jit import inline, kernel, routine
from simtiles.core.plane import SIDE, Plane, cell, count, load, nowhere, store
from simtiles.core.streams import EFFECTS
from simtiles.games.match3.blasts import Round, hit_tiles, is_pair, plan_round
from simtiles.games.match3.dealing import deal_opening, refill, revive
from simtiles.games.match3.goals import count_goals, goals_met, wear_ground
from simtiles.games.match3.records import OUT_OF_TIME, PAIRS_OFF, STUCK
from simtiles.games.match3.tiles import Tiles, fall, find_swaps, read, swapped, write


@inline
def action_of(rules: Record, spot: int, upright: int, backward: int) -> int:
    """The action for a swap as `game.swaps` marks it, made from its other end if `backward`."""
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


@routine
def _count_pair(game: Record, both: Plane) -> None:
    tiles = read(game.tiles)
    lines = count(both & (tiles.row | tiles.column))
    bombs, rainbows = count(both & tiles.bomb), count(both & tiles.rainbow)
    game.pairs += 1
    game.pair_line_line += lines == 2
    game.pair_line_bomb += lines * bombs
    game.pair_bomb_bomb += bombs == 2
    game.pair_rainbow_plain += lines + bombs + rainbows == 1
    game.pair_rainbow_line += rainbows * lines
    game.pair_rainbow_bomb += rainbows * bombs
    game.pair_rainbow_rainbow += rainbows == 2


@inline
def begin_move(game: Record, rules: Record, action: int) -> None:
    game.origin, game.target = spots_of(rules, action)
    origin, target = cell(game.origin), cell(game.target)
    tiles = read(game.tiles)
    if is_pair(tiles, rules, origin | target):
        _count_pair(game, origin | target)
    write(game.tiles, swapped(tiles, origin, target))
    game.legal_moves += count(load(game.swaps.across)) + count(load(game.swaps.down))
    game.moves += 1
    game.combo = game.shuffled = 0
    game.resolving = True
    _spend(game, rules.think_time + rules.swap_time)


@inline
def _place_specials(game: Record, tiles: Tiles, found: Round) -> Tiles:
    made, others = found.made, ~found.kept
    tiles = Tiles(
        tiles.low,
        tiles.mid,
        tiles.high,
        tiles.colored & ~made.rainbow,
        tiles.row & others | made.row,
        tiles.column & others | made.column,
        tiles.bomb & others | made.bomb,
        tiles.rainbow | made.rainbow,
    )
    write(game.last_tiles, tiles)
    if game.moves:
        game.made_line += count(made.row | made.column)
        game.made_bomb += count(made.bomb)
        game.made_rainbow += count(made.rainbow)
        game.made_in_cascade += count(found.kept) * (game.combo > 0)
    return tiles


@routine
def next_round(game: Record, rules: Record) -> bool:
    """Play one round of a move, or of the opening. False if it would clear nothing."""
    if game.combo >= MAX_ROUNDS:
        return False
    tiles, origin, target = read(game.tiles), nowhere(), nowhere()
    if game.moves and not game.combo:
        origin, target = cell(game.origin), cell(game.target)
    found = plan_round(tiles, rules, origin, target, game.streams, EFFECTS)
    emptied = hit_tiles(tiles, found) & ~found.kept
    if not emptied:
        return False

    cells, fired = count(emptied), count(found.fired) if found.fired else 0
    points = cells * (rules.tile_score + rules.combo_bonus * game.combo)
    game.score += points
    game.clock += fired * rules.special_time
    _spend(game, rules.round_time)
    store(game.last.cleared, emptied)
    store(game.last.fired, found.fired)
    store(game.last.made, found.kept)
    if game.moves:
        game.cleared += cells
        game.fired += fired
        game.rounds += 1
        if rules.has_goals or rules.has_ground:
            emptied |= wear_ground(game, tiles, found, points)
    if found.kept:
        tiles = _place_specials(game, tiles, found)
    tiles = fall(tiles, emptied, load(game.ground.free))
    write(game.tiles, refill(game, rules, tiles, rules.queue_length))
    game.combo += 1
    return True


@inline
def _has_swap(game: Record, rules: Record) -> bool:
    if find_swaps(game, rules.pairs != PAIRS_OFF):
        return True
    game.dead_boards += game.moves > 0
    game.shuffled = revive(game, rules)
    return bool(game.shuffled)


@inline
def _finish(game: Record, rules: Record) -> None:
    game.resolving = False
    endless = game.combo >= MAX_ROUNDS
    if rules.has_goals:
        count_goals(game, rules)
    game.gauge = game.clock // 100 if rules.time_limit else (game.goal_left + 49) // 50
    if goals_met(game, rules):
        game.end = WON
    elif rules.time_limit and game.clock <= rules.think_time:
        game.end = OUT_OF_TIME
    elif not endless and not _has_swap(game, rules):
        game.end = STUCK
    elif rules.move_limit and game.moves >= rules.move_limit:
        game.end = OUT_OF_MOVES
    elif endless:
        game.end = CAPPED


@kernel
def deal(games: Array, boxed_rules: Array, live: Array) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        game["ground"] = rules.ground
        game.clock = rules.time_limit
        for goal in range(4):
            game.left[goal] = rules.goals[goal]
        for color in range(8):
            game.to_collect[color] = rules.to_collect[color]
        deal_opening(game, rules)
        while next_round(game, rules):
            game.opening_rounds += 1
        _finish(game, rules)


@kernel
def step(games: Array, boxed_rules: Array, live: Array, actions: Array, pause: bool) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        if not game.resolving:
            begin_move(game, rules, actions[index])
        while game.resolving:
            if not next_round(game, rules):
                _finish(game, rules)
            elif pause:
                break

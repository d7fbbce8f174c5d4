"""The course of a game. An action is the number of an angle, and then of one after a swap."""

from math import cos, floor, log, pi, sqrt

from simtiles.builtin.bubble.engine.flight import Stop
from simtiles.builtin.bubble.engine.grid import (
    find_group,
    find_held,
    fly,
    is_indented,
    move_shooter,
    of_color,
    place,
)
from simtiles.builtin.bubble.engine.rounds import begin_rounds, is_charged, play_round
from simtiles.builtin.bubble.records import (
    NO_COLOR,
    MaybeBoxedLevel,
    MaybeLevel,
    PackedRules,
    State,
)
from simtiles.builtin.common.goal_kernels import (
    are_near,
    goal_gauge,
    goals_met,
    is_out_of_moves,
    measure_goals,
    measure_stall,
    win,
)
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import lowest_bit, popcount, unboxed
from simtiles.core.batch import FIRST_LOSS, OUT_OF_MOVES, PLAYING, Array
from simtiles.core.records import Records
from simtiles.core.streams import EFFECTS, TILES, below, uniform

OVERFLOW = FIRST_LOSS


@inline
def _shot_colors(game: State, rules: PackedRules) -> int:
    return int((1 << rules.colors) - 1 if rules.any_color or not game.present else game.present)


@routine
def draw_color(game: State, purpose: int, colors: int) -> int:
    for _ in range(below(game.streams, purpose, popcount(colors))):
        colors &= colors - 1
    return lowest_bit(colors)


@inline
def load(game: State, rules: PackedRules, place_in_queue: int) -> None:
    game.drawn += 1
    if game.drawn <= rules.given:
        game.queue[place_in_queue] = rules.given_colors[game.drawn - 1]
        game.given |= 1 << place_in_queue
    else:
        game.queue[place_in_queue] = draw_color(game, TILES, _shot_colors(game, rules))


@inline
def _reload(game: State, rules: PackedRules) -> None:
    for place_in_queue in range(rules.queue):
        game.queue[place_in_queue] = game.queue[place_in_queue + 1]
    game.given >>= 1
    colors = _shot_colors(game, rules)
    if not ((colors >> game.queue[0]) | game.given) & 1 and rules.queue and rules.redraw:
        game.queue[0] = draw_color(game, TILES, colors)
    load(game, rules, rules.queue)


@inline
def can_swap(game: State, rules: PackedRules) -> bool:
    return bool(rules.swap and not is_charged(game, rules))


@inline
def swap(game: State) -> None:
    game.swaps += 1
    game.queue[0], game.queue[1] = game.queue[1], game.queue[0]
    game.given = (game.given & ~3) | ((game.given & 1) << 1) | ((game.given >> 1) & 1)


@inline
def _pop_group(game: State, rules: PackedRules) -> None:
    """The one round of a plain board."""
    place(game, None, game.line, game.half, game.color)
    popped = find_group(game, None, game.line, game.half, game.color)
    if popped < rules.group_size:
        game.misses += 1
        return
    dropped = find_held(game, None, game.group)
    height, game.height, game.present = game.height, 0, 0
    for line in range(1, height + 1):
        game.filled[line] = game.held[line]
        game.height = line if game.filled[line] else game.height
        for color in range(8):
            game.present |= (of_color(game, None, line, color) != 0) << color
    game.combo = popped + dropped
    game.popped += popped
    game.dropped += dropped
    game.bubbles_left -= game.combo
    game.score += popped * rules.pop_score + dropped * rules.drop_score


@routine
def land(
    game: State, rules: PackedRules, level: MaybeLevel, line: int, half: int, pause: bool
) -> None:
    """Play the move's rounds; with `pause`, only its first."""
    game.moves += 1
    game.line, game.half, game.color, game.combo = line, half, game.queue[0], 0
    if level is None:
        _pop_group(game, rules)
    else:
        begin_rounds(game, rules, level)
        play_round(game, rules, level)
        while game.round_due and not pause:
            play_round(game, rules, level)


@inline
def _press(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    game.rows_added += 1
    if rules.lowers_ceiling:
        game.lowered += 1
        return
    game.flipped ^= 1
    game.height += 1
    for line in range(game.height, 1, -1):
        game.filled[line], game.low[line] = game.filled[line - 1], game.low[line - 1]
        game.mid[line], game.high[line] = game.mid[line - 1], game.high[line - 1]
        if level is not None:
            game.colored[line], game.marked[line] = game.colored[line - 1], game.marked[line - 1]
    game.filled[1], colors = 0, _shot_colors(game, rules)
    if level is not None:
        game.colored[1] = game.marked[1] = 0
        game.pushed += 1
    for half in range(is_indented(game, 1), rules.halves, 2):
        place(game, level, 1, half, draw_color(game, TILES, colors))


@inline
def is_won(game: State, rules: PackedRules, level: MaybeLevel) -> bool:
    if level is not None:
        if rules.goals_in_use or game.unseen:
            return goals_met(game, rules)
    return not game.present


@inline
def free_rows(game: State, rules: PackedRules) -> int:
    return int(rules.rows - game.lowered - game.height)


@routine
def settle(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    """All that follows the rounds, but for the move limit, which bots do not see."""
    if level is not None:
        game.misses += not game.has_popped
        if rules.charge_every and (game.color != NO_COLOR or rules.fireball_charges):
            game.charge += game.has_popped + game.has_dropped
    has_pressure = rules.adds_rows | rules.lowers_ceiling
    if has_pressure and game.present and game.moves % rules.pressure_every == 0:
        _press(game, rules, level)
    move_shooter(game, rules, level)
    if is_won(game, rules, level):
        win(game, rules)
    elif free_rows(game, rules) < 0:
        game.end = OVERFLOW
    elif game.color != NO_COLOR:
        _reload(game, rules)


@inline
def measure(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    game.gauge = free_rows(game, rules)
    if level is not None:
        measure_goals(game, rules)
        game.gauge = goal_gauge(game) if rules.gauges_goals else game.gauge
        if rules.goals_in_use:
            measure_stall(game, rules.goals_in_use, False)
            game.nearly_met = game.end != PLAYING and are_near(game, rules, rules.goals_in_use)


@inline
def _aim(game: State, rules: PackedRules, angle: int) -> int:
    if not rules.aim_error_steps:
        return angle
    size, turn = uniform(game.streams, EFFECTS), uniform(game.streams, EFFECTS)
    error = rules.aim_error_steps * sqrt(-2 * log(1 - size)) * cos(2 * pi * turn)  # Box and Muller
    return int(min(max(angle + floor(error + 0.5), 0), rules.angle_count - 1))


@inline
def _step(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    paths: tuple[Records[Stop], Array],
    action: int,
    pause: bool,
) -> None:
    if level is not None:
        if game.round_due:
            play_round(game, rules, level)
            return
        if action >= rules.angle_count and not game.resolving:
            swap(game)
            action -= rules.angle_count
    if not game.resolving:
        game.angle = _aim(game, rules, action)
        line, half, banked = fly(game, rules, paths[0], paths[1], game.angle)
        game.bank_shots += banked
        land(game, rules, level, line, half, pause)
    game.resolving = pause and not game.resolving
    if not game.resolving:
        settle(game, rules, level)
        if not game.end and is_out_of_moves(game, rules):
            game.end = OUT_OF_MOVES
        measure(game, rules, level)


@kernel
def step(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: MaybeBoxedLevel,
    stops: Records[Stop],
    starts: Array,
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        _step(games[index], rules, level, (stops, starts), actions[index], pause)

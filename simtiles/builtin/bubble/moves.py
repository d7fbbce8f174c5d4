"""The course of a game. An action is the number of an angle, from `min_angle` up."""

from math import cos, floor, log, pi, sqrt

from simtiles.builtin.bubble.flight import Stop
from simtiles.builtin.bubble.grid import find_group, find_held, fly, is_short, of_color, place
from simtiles.builtin.bubble.records import PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.native import lowest_bit, popcount
from simtiles.core.batch import FIRST_LOSS, OUT_OF_MOVES, PLAYING, WON, Array
from simtiles.core.records import Records
from simtiles.core.streams import EFFECTS, TILES, below, uniform

OVERFLOW = FIRST_LOSS


@inline
def _shot_colors(game: State, rules: PackedRules) -> int:
    return int((1 << rules.colors) - 1 if rules.any_color else game.present)


@routine
def _draw_color(game: State, colors: int) -> int:
    for _ in range(below(game.streams, TILES, popcount(colors))):
        colors &= colors - 1
    return lowest_bit(colors)


@inline
def _fill_line(game: State, rules: PackedRules, line: int, colors: int) -> None:
    for half in range(is_short(game, rules, line), 2 * rules.columns - 1, 2):
        place(game, line, half, _draw_color(game, colors))


@inline
def _next_shot(game: State, rules: PackedRules) -> int:
    game.drawn += 1
    if game.drawn <= rules.given:
        return int(rules.given_colors[game.drawn - 1])
    return _draw_color(game, _shot_colors(game, rules))


@inline
def _remove(game: State) -> None:
    height, game.height, game.present = game.height, 0, 0
    for line in range(1, height + 1):
        game.filled[line] = game.held[line]
        game.height = line if game.filled[line] else game.height
        for color in range(8):
            game.present |= (of_color(game, line, color) != 0) << color


@routine
def land(game: State, rules: PackedRules, line: int, half: int) -> None:
    game.moves += 1
    game.line, game.half, game.color, game.combo = line, half, game.queue[0], 0
    place(game, line, half, game.color)
    popped = find_group(game, line, half, game.color)
    if popped < rules.group_size:
        game.misses += 1
        return
    dropped = find_held(game)
    _remove(game)
    game.combo = popped + dropped
    game.popped += popped
    game.dropped += dropped
    game.bubbles_left -= game.combo
    game.score += popped * rules.pop_score + dropped * rules.drop_score


@inline
def _press(game: State, rules: PackedRules) -> None:
    game.rows_added += 1
    if rules.lowers_ceiling:
        game.state = game.lowered = game.lowered + 1
        return
    game.state ^= 1
    game.height += 1
    for line in range(game.height, 1, -1):
        game.filled[line], game.low[line] = game.filled[line - 1], game.low[line - 1]
        game.mid[line], game.high[line] = game.mid[line - 1], game.high[line - 1]
    game.filled[1] = 0
    _fill_line(game, rules, 1, _shot_colors(game, rules))


@inline
def _reload(game: State, rules: PackedRules) -> None:
    for place_in_queue in range(rules.queue):
        game.queue[place_in_queue] = game.queue[place_in_queue + 1]
    colors = _shot_colors(game, rules)
    if rules.queue and game.moves >= rules.given and not (colors >> game.queue[0]) & 1:
        game.queue[0] = _draw_color(game, colors)
    game.queue[rules.queue] = _next_shot(game, rules)


@routine
def settle(game: State, rules: PackedRules, move_limit: int) -> None:
    """All that follows a landing: pressure, the end, and the next bubble."""
    has_pressure = rules.adds_rows | rules.lowers_ceiling
    if has_pressure and game.height and game.moves % rules.pressure_every == 0:
        _press(game, rules)
    game.gauge = rules.rows - game.lowered - game.height
    if not game.height:
        game.end = WON
    elif game.gauge < 0:
        game.end = OVERFLOW
    elif move_limit and game.moves >= move_limit:
        game.end = OUT_OF_MOVES
    else:
        _reload(game, rules)


@kernel
def deal(games: Records[State], boxed_rules: Records[PackedRules], live: Array) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        game.filled[0] = -1
        for row in range(rules.rows if rules.fixed else rules.filled_rows):
            if not rules.fixed:
                _fill_line(game, rules, row + 1, (1 << rules.colors) - 1)
                continue
            for column in range(rules.columns):
                if rules.opening[row, column] >= 0:
                    place(game, row + 1, 2 * column + row % 2, rules.opening[row, column])
        for waiting in range(rules.queue + 1):
            game.queue[waiting] = _next_shot(game, rules)
        game.gauge = rules.rows - game.height


@kernel
def resume(games: Records[State], boxed_rules: Records[PackedRules], live: Array) -> None:
    """Go on with games that ran out of moves."""
    for index in live:
        games[index].end = PLAYING
        _reload(games[index], boxed_rules[0])


@inline
def _aim(game: State, rules: PackedRules, angle: int) -> int:
    if not rules.aim_error_steps:
        return angle
    size, turn = uniform(game.streams, EFFECTS), uniform(game.streams, EFFECTS)
    error = rules.aim_error_steps * sqrt(-2 * log(1 - size)) * cos(2 * pi * turn)  # Box and Muller
    return int(min(max(angle + floor(error + 0.5), 0), rules.angle_count - 1))


@kernel
def step(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    stops: Records[Stop],
    starts: Array,
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        if not game.resolving:
            game.angle = _aim(game, rules, actions[index])
            line, half, banked = fly(game, rules, stops, starts, game.angle)
            game.bank_shots += banked
            land(game, rules, line, half)
        game.resolving = pause and not game.resolving
        if not game.resolving:
            settle(game, rules, rules.move_limit)

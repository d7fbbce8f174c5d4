"""What each landing is worth to a bot that looks no further."""

from simtiles.builtin.bubble.bots.goal_progress import standing
from simtiles.builtin.bubble.bots.landings import Flights, Option, Scratch, list_landings
from simtiles.builtin.bubble.bots.view import TRIAL, copy_of, guess_colors
from simtiles.builtin.bubble.engine.grid import around, beside, find_group, find_held, of_color
from simtiles.builtin.bubble.engine.moves import can_swap, is_won, land, swap
from simtiles.builtin.bubble.engine.rounds import is_charged, touched
from simtiles.builtin.bubble.records import MaybeLevel, PackedLevel, PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import popcount
from simtiles.core.batch import Array
from simtiles.core.records import Records
from simtiles.core.streams import BOT, below, draw

REMOVAL, DECISIVE = 100.0, 1e6
# For a shot that pops nothing: joining its own color, each other color that it covers, and
# coming near the loss line.
_PAIRING, _STRANGER, _DANGER = 12.0, 0.5, 12.0
_WANTED = 3.0  # and having a color that a goal wants
_MOST_GAIN = 5000.0  # so that no `worth` of an element outweighs a win
_SWAPPING = 1e-3  # so that no bot swaps for nothing
_ALL_COLORS = 255
_GUESSES = 16  # at hidden colors, to tell a sure win from a lucky one


@inline
def _neighbors(lines: Array, line: int, half: int) -> int:
    """How many neighbors of a cell are set."""
    diagonal, sideways = around(half, 1), around(half, 0)
    above, below = lines[line - 1] & diagonal, lines[line + 1] & diagonal
    return popcount(above | (lines[line] & sideways)) + popcount(below)


@inline
def _keeping_worth(game: State, rules: PackedRules, line: int, half: int, friends: int) -> float:
    """Of a shot that pops nothing, and lands beside so many of its own color."""
    room = rules.rows - game.lowered - line
    strangers = _neighbors(game.filled, line, half) - friends
    danger = DECISIVE if room < 0 else _DANGER / (room + 1)
    return float(_PAIRING * (friends > 0) - line - _STRANGER * strangers - danger)


@inline
def _find_friends(game: State, level: MaybeLevel, color: int, scratch: Scratch) -> None:
    same = scratch.same
    for line in range(1, game.height + 3):
        same[line] = of_color(game, level, line, color)
    for line in range(1, game.height + 2):
        scratch.paired[line] = same[line] & beside(same, line)
    scratch.paired[game.height + 2] = 0


@inline
def shoot(copy: State, rules: PackedRules, level: MaybeLevel, option: Option) -> None:
    """Aimed true."""
    if level is not None:
        if option.action >= rules.angle_count:
            swap(copy)
    land(copy, rules, level, option.line, option.half, False)


@routine
def _share_won(
    game: State, rules: PackedRules, level: PackedLevel, option: Option, copies: Records[State]
) -> float:
    """Of guesses at the hidden colors, given that this shot wins by the first."""
    wins = 1
    for _ in range(_GUESSES - 1):
        luck = draw(game.streams, BOT)
        trial = copy_of(game, level, copies, TRIAL)
        trial.streams[BOT] = luck
        guess_colors(trial, level, _ALL_COLORS)
        shoot(trial, rules, level, option)
        wins += is_won(trial, rules, level)
    return wins / _GUESSES


@routine
def _tried_worth(
    game: State,
    rules: PackedRules,
    level: PackedLevel,
    scratch: Scratch,
    option: Option,
    copies: Records[State],
    kept: float,
) -> float:
    """Of a shot that does something. `kept` is its worth if its bubble only stays there."""
    trial = copy_of(game, level, copies, TRIAL)
    shoot(trial, rules, level, option)
    if is_won(trial, rules, level):
        share = _share_won(game, rules, level, option, copies) if level.hides else 1.0
        return float(DECISIVE * share + trial.combo + option.line)
    gain = min(standing(trial, rules, level, scratch) - scratch.standing, _MOST_GAIN)
    stays = (trial.filled[option.line] >> option.half) & 1
    return float(REMOVAL * (trial.combo + gain) + (kept if stays else option.line))


@inline
def _hits_something(game: State, rules: PackedRules, level: PackedLevel, option: Option) -> bool:
    cells = 0
    for down in range(-1, 2):
        cells |= touched(game, level, option.line, option.half, down)
    return cells != 0 or is_charged(game, rules)


@inline
def _rate(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    copies: Records[State],
    option: Option,
    color: int,
    scripted: bool,
) -> float:
    line, half = option.line, option.half
    friends = _neighbors(scratch.same, line, half)
    size = 1 + friends  # unless one of them leads on
    if (size >= rules.group_size) | (_neighbors(scratch.paired, line, half) > 0):
        size = find_group(game, level, line, half, color)
    pops = size >= rules.group_size
    if scripted:
        return 2 if pops else 1 if friends else -line
    if level is None:
        if pops:  # the lower the bubbles, the more their removal relieves
            removed = size + find_held(game, None, game.group)
            wins = removed > game.bubbles_left
            return float((DECISIVE + removed if wins else REMOVAL * removed) + line)
    kept = _keeping_worth(game, rules, line, half, friends)
    if level is not None:
        if pops or _hits_something(game, rules, level, option):
            return _tried_worth(game, rules, level, scratch, option, copies, kept)
        kept += _WANTED * (game.to_collect[color] > 0)
    return kept


@routine
def rate_landings(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    flights: Flights,
    copies: Records[State],
    scripted: bool,
    options: Records[Option],
) -> int:
    """Those without a swap, and then the same with one. Gives their number."""
    count, scratch = list_landings(game, rules, flights, options), flights[3][0]
    swaps = 0
    if level is not None:
        scratch.standing = standing(game, rules, level, scratch)
        swaps = can_swap(game, rules) and game.queue[1] != game.queue[0]
        for at in range(count * swaps):
            options[count + at] = options[at]
            options[count + at].action += rules.angle_count
    for swapped in range(1 + swaps):
        color = game.queue[swapped]
        _find_friends(game, level, color, scratch)
        for at in range(swapped * count, (swapped + 1) * count):
            worth = _rate(game, rules, level, scratch, copies, options[at], color, scripted)
            ease = 0 if scripted else options[at].width / rules.angle_count  # decides among equals
            options[at].worth = worth + ease - _SWAPPING * swapped
    return count * (1 + swaps)


@inline
def best_of(game: State, options: Records[Option], count: int) -> int:
    """Where the best option stands, with ties broken at random."""
    best, ties = 0, 1
    for at in range(1, count):
        if options[at].worth >= options[best].worth:
            ties = ties + 1 if options[at].worth == options[best].worth else 1
            best = best if below(game.streams, BOT, ties) else at
    return best

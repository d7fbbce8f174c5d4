"""The rules. An action is `row * columns + column` to dig; add `rows * columns` to flag.

Grids are flat, with a border all round, so that no neighbor lies off the board or round an edge.
Each game has `hidden` (counts, or MINE), `seen`, and `log`: the cells shown so far, in order.
`trial` starts as a copy of `seen`, on which the board's openings are counted.
"""

from simtiles.builtin.minesweeper import GAUGE_SCALE, PROGRESS_SCALE
from simtiles.builtin.minesweeper.records import PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.core.batch import FIRST_LOSS, WON, Array
from simtiles.core.records import Records
from simtiles.core.streams import TILES, below

COVERED, FLAGGED, MINE, BORDER = 9, 10, 16, 32  # a hidden mine is MINE plus its own count
BLOWN_UP = FIRST_LOSS


@inline
def action_at(rules: PackedRules, place: int) -> int:
    row, column = divmod(place, rules.columns + 2)
    return int((row - 1) * rules.columns + column - 1)


@inline
def _scatter(game: State, rules: PackedRules, hidden: Array, spare: Array, first: int) -> None:
    """A partial shuffle of the cells allowed, which takes no longer on a dense board."""
    for action in range(rules.cells):
        spare[action] = rules.places[action]
    allowed, (row, column) = rules.cells, divmod(first, rules.columns)
    reach = rules.reach
    for r in range(min(row + reach, rules.rows - 1), max(row - reach, 0) - 1, -1):
        for c in range(min(column + reach, rules.columns - 1), max(column - reach, 0) - 1, -1):
            allowed -= 1
            spare[r * rules.columns + c] = spare[allowed]
    for left in range(allowed, allowed - rules.mines, -1):
        drawn = below(game.streams, TILES, left)
        _plant(rules, hidden, spare[drawn])
        spare[drawn] = spare[left - 1]


@inline
def _plant(rules: PackedRules, hidden: Array, place: int) -> None:
    hidden[place] += MINE
    for step in rules.around:
        hidden[place + step] += 1


@inline
def _flood(
    rules: PackedRules, hidden: Array, seen: Array, log: Array, logged: int, place: int
) -> int:
    """Open a clear cell, and all around each 0. The log is the queue. Gives its new length."""
    seen[place], log[logged] = hidden[place], place
    done, logged = logged, logged + 1
    while done < logged:
        place = log[done]
        done += 1
        if not hidden[place]:
            for step in rules.around:
                near = place + step
                fresh = COVERED <= seen[near] <= FLAGGED
                log[logged] = near
                logged += fresh
                seen[near] = hidden[near] if fresh else seen[near]
    return logged


@routine
def _lay_mines(
    game: State, rules: PackedRules, hidden: Array, spare: Array, trial: Array, first: int
) -> None:
    if not rules.fixed:
        _scatter(game, rules, hidden, spare, first)
    # 3BV: a click for each opening, and one for each clear cell that no opening reaches.
    reached = 0
    for place in range(len(hidden)):
        if (hidden[place] == 0) & (trial[place] == COVERED):
            game.openings += 1
            reached = _flood(rules, hidden, trial, spare, reached, place)
    game.bbbv = game.openings + rules.cells - rules.mines - reached


@inline
def _dig(
    game: State, rules: PackedRules, hidden: Array, seen: Array, log: Array, place: int
) -> None:
    game.guesses += game.digs > 0 and not game.proved
    game.digs += 1
    if hidden[place] >= MINE:
        seen[place], log[game.logged] = MINE, place
        game.logged += 1
        game.blown += 1
    else:
        game.combo = _flood(rules, hidden, seen, log, game.logged, place) - game.logged
        game.logged += game.combo
        game.score += game.combo
    clear = rules.cells - rules.mines
    game.progress = game.score * PROGRESS_SCALE // max(clear, 1)
    game.gauge = game.progress // (PROGRESS_SCALE // GAUGE_SCALE)
    if game.blown == rules.lives:
        game.end, game.first_click_loss = BLOWN_UP, game.digs == 1
    elif game.score == clear:
        game.end, game.no_guess = WON, game.guesses == 0


@kernel
def step(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    hiddens: Array,
    seens: Array,
    logs: Array,
    trials: Array,
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game, seen, action = games[index], seens[index], actions[index]
        if game.resolving:  # a dig has one round, which is over
            game.resolving = False
            continue
        game.moves += 1
        game.combo = 0
        if action >= rules.cells:
            place = rules.places[action - rules.cells]
            seen[place] = COVERED + FLAGGED - seen[place]
        else:
            if not game.digs:
                _lay_mines(game, rules, hiddens[index], logs[index], trials[index], action)
            _dig(game, rules, hiddens[index], seen, logs[index], rules.places[action])
        game.proved, game.resolving = False, pause and game.combo > 0

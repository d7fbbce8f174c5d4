"""The rules. An action is `row * columns + column` to dig; add `rows * columns` to flag.

Grids are flat, with a border all round, so that no neighbor lies off the board or round an edge.
Each game has `hidden` (counts, or MINE), `seen`, and `log`: the cells shown so far, in order.
"""

import numpy as np

from simtiles.builtin.minesweeper import COUNTERS, GAUGE_SCALE, PROGRESS_SCALE
from simtiles.builtin.minesweeper.rules import MAX_SIDE
from simtiles.compile.jit import inline, kernel, routine
from simtiles.core.batch import FIRST_LOSS, WON, Array, Record, game_record
from simtiles.core.streams import TILES, below

MAX_CELLS = (MAX_SIDE + 2) ** 2
COVERED, FLAGGED, MINE, BORDER = 9, 10, 16, 32  # a hidden mine is MINE plus its own count
BLOWN_UP = FIRST_LOSS

RECORD = game_record(
    COUNTERS,
    *((name, np.int64) for name in ("digs", "blown", "logged", "proved")),
    # The bot's own: how much of the log it has read, and what it has concluded.
    *((name, np.int64) for name in ("read", "pending", "settled", "found")),
)
RULES = np.dtype(
    [
        *((name, np.int64) for name in ("rows", "columns", "cells", "mines", "lives", "start")),
        ("reach", np.int64),  # mines keep further than this from the first dig; -1 for anywhere
        ("fixed", np.int64),
        ("around", np.int64, (8,)),
        ("blank", np.int8, (MAX_CELLS,)),  # 0, BORDER, and a fixed board's MINE
        ("neighbors", np.int8, (MAX_CELLS,)),
        ("places", np.int16, (MAX_SIDE**2,)),  # of each action
    ]
)


@inline
def action_at(rules: Record, place: int) -> int:
    row, column = divmod(place, rules.columns + 2)
    return int((row - 1) * rules.columns + column - 1)


@inline
def _scatter(game: Record, rules: Record, hidden: Array, spare: Array, first: int) -> None:
    """A partial shuffle of the cells allowed, which takes no longer on a dense board."""
    for action in range(rules.cells):
        spare[action] = rules.places[action]
    allowed, (row, column) = rules.cells, divmod(first, rules.columns)
    for r in range(min(row + rules.reach, rules.rows - 1), max(row - rules.reach, 0) - 1, -1):
        for c in range(
            min(column + rules.reach, rules.columns - 1), max(column - rules.reach, 0) - 1, -1
        ):
            allowed -= 1
            spare[r * rules.columns + c] = spare[allowed]
    for left in range(allowed, allowed - rules.mines, -1):
        drawn = below(game.streams, TILES, left)
        _plant(rules, hidden, spare[drawn])
        spare[drawn] = spare[left - 1]


@inline
def _plant(rules: Record, hidden: Array, place: int) -> None:
    hidden[place] += MINE
    for step in rules.around:
        hidden[place + step] += 1


@inline
def _flood(rules: Record, hidden: Array, seen: Array, log: Array, logged: int, place: int) -> int:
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


@inline
def _cover(rules: Record, seen: Array) -> None:
    for place in range(len(seen)):
        seen[place] = BORDER if rules.blank[place] == BORDER else COVERED


@routine
def _lay_mines(
    game: Record, rules: Record, hidden: Array, spare: Array, trial: Array, first: int
) -> None:
    for place in range(len(hidden)):
        hidden[place] = rules.blank[place] & BORDER
    if rules.fixed:
        for place in range(len(hidden)):
            if rules.blank[place] == MINE:
                _plant(rules, hidden, place)
    else:
        _scatter(game, rules, hidden, spare, first)
    # 3BV: a click for each opening, and one for each clear cell that no opening reaches.
    _cover(rules, trial)
    reached = 0
    for place in range(len(hidden)):
        if (hidden[place] == 0) & (trial[place] == COVERED):
            game.openings += 1
            reached = _flood(rules, hidden, trial, spare, reached, place)
    game.bbbv = game.openings + rules.cells - rules.mines - reached


@kernel
def deal(boxed_rules: Array, seens: Array, live: Array) -> None:
    for index in live:
        _cover(boxed_rules[0], seens[index])


@inline
def _dig(game: Record, rules: Record, hidden: Array, seen: Array, log: Array, place: int) -> None:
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
    games: Array,
    boxed_rules: Array,
    hiddens: Array,
    seens: Array,
    logs: Array,
    trial: Array,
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
                _lay_mines(game, rules, hiddens[index], logs[index], trial, action)
            _dig(game, rules, hiddens[index], seen, logs[index], rules.places[action])
        game.proved, game.resolving = False, pause and game.combo > 0

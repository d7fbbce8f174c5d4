"""The solver's first stage: what single cells prove. It is kept from move to move.

A game's memory is four rows over the cells. It is built from `seen` and `log` alone.
"""

import numpy as np

from simtiles.builtin.minesweeper.moves import BORDER, MINE
from simtiles.builtin.minesweeper.records import PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Array

# KNOWN: one of the states below. FREE: unknown neighbors. NEED: mines among them, for an open
# cell. SAFE: a stack of cells proved clear, `game.pending` deep.
KNOWN, FREE, NEED, SAFE = range(4)
UNKNOWN, CLEAR, OPEN, MINED = range(4)  # the border counts as MINED: it never tells anything
_UNOPENED = 100  # added to NEED, so that a covered cell never looks like a clue


def first_memory(rules: PackedRules, seen: Array) -> Array:
    """Of a board that is all covered."""
    memory = np.zeros((4, len(seen)), np.int16)
    memory[KNOWN] = np.where(seen == BORDER, MINED, UNKNOWN)
    memory[FREE], memory[NEED] = rules.neighbors[: len(seen)], _UNOPENED
    return memory


@inline
def _is_decisive(memory: Array, place: int) -> bool:
    free, need = memory[FREE, place], memory[NEED, place]
    return bool((free > 0) & ((need == 0) | (need == free)))


@inline
def _settle(
    game: State, rules: PackedRules, memory: Array, todo: Array, top: int, place: int, mined: bool
) -> int:
    """Record what an unknown cell is, and push the clues that this decides. Gives the new top."""
    memory[KNOWN, place] = MINED if mined else CLEAR
    game.settled += 1
    game.found += mined
    for step in rules.around:
        near = place + step
        memory[FREE, near] -= 1
        memory[NEED, near] -= mined
        todo[top] = near
        top += _is_decisive(memory, near)
    return top


@inline
def _prove(
    game: State, rules: PackedRules, memory: Array, todo: Array, top: int, place: int, mined: bool
) -> int:
    memory[SAFE, game.pending] = place
    game.pending += not mined
    return _settle(game, rules, memory, todo, top, place, mined)


@routine
def _follow_up(game: State, rules: PackedRules, memory: Array, todo: Array, top: int) -> None:
    while top:
        top -= 1
        clue = todo[top]
        if memory[FREE, clue]:
            mined = memory[NEED, clue] > 0
            for step in rules.around:
                if memory[KNOWN, clue + step] == UNKNOWN:
                    top = _prove(game, rules, memory, todo, top, clue + step, mined)


@routine
def conclude(
    game: State, rules: PackedRules, memory: Array, todo: Array, place: int, mined: bool
) -> None:
    """Take in what a later stage has proved."""
    if memory[KNOWN, place] == UNKNOWN:
        _follow_up(game, rules, memory, todo, _prove(game, rules, memory, todo, 0, place, mined))


@routine
def catch_up(
    game: State, rules: PackedRules, memory: Array, todo: Array, seen: Array, log: Array
) -> None:
    """Read the cells shown since last time, and deduce all that single cells allow."""
    top = 0
    for place in log[game.read : game.logged]:
        if memory[KNOWN, place] == UNKNOWN:
            top = _settle(game, rules, memory, todo, top, place, seen[place] == MINE)
        if seen[place] != MINE:
            memory[KNOWN, place] = OPEN
            memory[NEED, place] += seen[place] - _UNOPENED
            todo[top] = place
            top += _is_decisive(memory, place)
    game.read = game.logged
    _follow_up(game, rules, memory, todo, top)


@inline
def next_safe(game: State, memory: Array) -> int:
    """A covered cell that is proved clear, or 0."""
    while game.pending:
        game.pending -= 1
        place = memory[SAFE, game.pending]
        if memory[KNOWN, place] == CLEAR:
            return int(place)
    return 0

"""How well a position stands with the goals, in bubbles removed."""

from math import isnan

from simtiles.builtin.bubble.bots.landings import Scratch
from simtiles.builtin.bubble.engine.grid import beside
from simtiles.builtin.bubble.records import CLEAR_GOALS, TOP_GOAL, PackedLevel, PackedRules, State
from simtiles.builtin.common.goals import COLLECT_GOAL, SCORE_GOAL
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import popcount

_LAYER = 10.0  # that a goal needs, and likewise a cell of the top row
_OTHER_LAYER = 1.0
_COLLECTED = 2.0
_LOST_COLOR = 60.0  # one that is still wanted has left the board, and so is shot no more
_IN_THE_WAY = 2.0
_ROW_IN_VIEW = 2.0  # while there are more above


@routine
def survey(view: State, level: PackedLevel, scratch: Scratch) -> None:
    """Once for a move: what each layer is worth, and the way to what the goals need."""
    needed, height = scratch.same, view.height
    for line in range(height + 3):
        needed[line] = 0
    if view.left[TOP_GOAL] and not view.unseen:
        needed[1] = view.filled[1] & ~view.emptied
    for index in range(level.element_count):
        is_needed, worth = view.left[CLEAR_GOALS + index] > 0, level.elements[index].worth
        usual = _LAYER if is_needed else _OTHER_LAYER
        scratch.layer_worth[index] = usual if isnan(worth) else _LAYER * worth
        for line in range(1, height + 1 if is_needed else 0):
            needed[line] |= view.marked[line] & level.cells[index, max(line - view.pushed, 0)]
    scratch.way[:], beneath = 0, 0
    for line in range(1, height + 2):
        scratch.way[line] = beside(needed, line) | beneath | (beneath << 1) | (beneath >> 1)
        beneath |= needed[line]


@inline
def standing(game: State, rules: PackedRules, level: PackedLevel, scratch: Scratch) -> float:
    worth = -_LAYER * game.left[TOP_GOAL] - _COLLECTED * game.left[COLLECT_GOAL]
    if game.left[COLLECT_GOAL] and game.present and not (game.unseen or rules.any_color):
        for color in range(8):
            worth -= _LOST_COLOR * (game.to_collect[color] > 0) * (game.counts[color] == 0)
    worth -= game.left[SCORE_GOAL] / max(rules.pop_score, rules.drop_score, 1)
    for index in range(level.element_count):
        worth += scratch.layer_worth[index] * game.hits[index]
    in_the_way = 0
    for line in range(1, game.height + 1):
        in_the_way += popcount(game.filled[line] & scratch.way[line])
    return float(worth - _IN_THE_WAY * in_the_way - _ROW_IN_VIEW * game.height * game.unseen)

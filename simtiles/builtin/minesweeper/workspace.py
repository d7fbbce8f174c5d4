"""The solver's workspace: one position as a player knows it, and room to work on it.

One record serves a whole batch. It is sized for the largest board, but only the pages that are
touched take memory, and kernels pass it as a single pointer.
"""

from math import lgamma
from typing import Any

import numpy as np

from simtiles.builtin.minesweeper.deductions import FREE, KNOWN, NEED, OPEN
from simtiles.builtin.minesweeper.moves import MAX_CELLS
from simtiles.builtin.minesweeper.rules import MAX_LAYOUTS, MAX_NODES, Greedy, Lookahead
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Array, Record

MAX_EDGES = 3 * MAX_NODES
MAX_TERMS = 2**20
MAX_ENDGAME_CELLS = 62
MEMO_SIZE = 2**15


def _record(numbers: str, *more: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype([*((name, np.int64) for name in numbers.split()), *more], align=True)


# A clue is an open cell with unknown neighbors: `cells` of them, which hold `need` mines.
_CLUE = _record("place need cells room slot waiting box_count", ("boxes", np.int32, (8,)))
# A box is all the unknown cells that touch exactly the same clues.
_BOX = _record(
    "size clue_count placed nodes edges_start edges_stop",
    ("chance", np.float64),
    ("clues", np.int32, (8,)),
)
_SPLIT = _record("size parent clue by into box")
# A part is a stretch of `order`: boxes that share no clue with the rest.
_PART = _record("start stop last_nodes end_nodes least span terms before")
_NODE = _record("state", ("ways", np.float64), ("onward", np.float64))
_EDGE = np.dtype([("source", np.int32), ("target", np.int32), ("mines", np.int64)])
_FRAME = _record(
    "start size key lively options option best best_cell value won left",
    ("ranked", np.int64, (MAX_ENDGAME_CELLS,)),
    ("bounds", np.int64, (11,)),
)

WORKSPACE = _record(
    "max_nodes candidates endgame places unknown mines capped inside "
    "clue_count box_count part_count node_count edge_count touched_count search work",
    ("inside_chance", np.float64),  # of a mine, on a cell that touches no clue
    ("log_layouts", np.float64),
    ("weights", np.float64, (9, 9)),
    ("limits", np.int64, (8, 3)),
    ("log_factorial", np.float64, (MAX_CELLS,)),
    ("known", np.int8, (MAX_CELLS,)),
    ("split_of", np.int32, (MAX_CELLS,)),  # 0 for a cell that touches no clue
    ("touched", np.int32, (MAX_CELLS,)),
    ("clues", _CLUE, (MAX_CELLS,)),
    ("splits", _SPLIT, (4 * MAX_CELLS,)),
    ("boxes", _BOX, (MAX_CELLS,)),
    ("order", np.int32, (MAX_CELLS,)),
    ("active", np.int32, (MAX_CELLS,)),
    ("parts", _PART, (MAX_CELLS,)),
    ("nodes", _NODE, (MAX_NODES + MAX_CELLS,)),
    ("edges", _EDGE, (MAX_EDGES,)),
    ("table", np.int32, (2**20,)),
    ("terms", np.float64, (MAX_TERMS,)),
    ("rest", np.float64, (MAX_CELLS,)),
    # Guessing
    ("chances", np.float64, (MAX_CELLS,)),
    ("marks", np.int8, (MAX_CELLS,)),
    ("chain", np.int32, (MAX_CELLS,)),
    ("shortlist", np.int64, (64,)),
    ("merits", np.float64, (64,)),
    # The endgame, in which cell i is bit i of a layout
    ("cell_places", np.int64, (MAX_ENDGAME_CELLS,)),
    ("near", np.int64, (MAX_ENDGAME_CELLS,)),
    ("clue_masks", np.int64, (8 * MAX_ENDGAME_CELLS,)),
    ("frames", _FRAME, (MAX_ENDGAME_CELLS + 2,)),
    ("memo", _record("key search wins"), (MEMO_SIZE,)),
    ("layouts", np.int64, ((MAX_ENDGAME_CELLS + 2) * MAX_LAYOUTS,)),
)


def new_workspace(bot: Greedy, cells: int) -> Array:
    workspace = np.zeros(1, WORKSPACE)
    workspace["max_nodes"] = bot.nodes
    if isinstance(bot, Lookahead):
        workspace["candidates"], workspace["endgame"] = bot.candidates, bot.endgame
    workspace["log_factorial"][0, : cells + 1] = [lgamma(n + 1) for n in range(cells + 1)]
    return workspace


@routine
def set_out(game: Record, rules: Record, workspace: Record, memory: Array) -> None:
    count = 0
    for place in range(memory.shape[1]):
        workspace.known[place] = memory[KNOWN, place]
        workspace.active[count] = place
        count += (memory[KNOWN, place] == OPEN) & (memory[FREE, place] > 0)
    for number in range(count):
        place = workspace.active[number]
        workspace.clues[number].place, workspace.clues[number].need = place, memory[NEED, place]
    workspace.places, workspace.clue_count = memory.shape[1], count
    workspace.unknown, workspace.mines = rules.cells - game.settled, rules.mines - game.found


@inline
def chance_at(workspace: Record, place: int) -> float:
    """Of a mine on an unknown cell, once the position is solved."""
    split = workspace.split_of[place]
    return float(
        workspace.boxes[workspace.splits[split].box].chance if split else workspace.inside_chance
    )

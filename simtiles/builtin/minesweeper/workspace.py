"""The solver's workspace: one position as a player knows it, and room to work on it.

One record serves a whole batch. It is sized for the largest board, but only the pages that are
touched take memory, and kernels pass it as a single pointer.
"""

from math import lgamma
from typing import Annotated

import numpy as np

from simtiles.builtin.minesweeper.deductions import FREE, KNOWN, NEED, OPEN
from simtiles.builtin.minesweeper.records import MAX_CELLS, PackedRules, State
from simtiles.builtin.minesweeper.rules import MAX_LAYOUTS, MAX_NODES, Greedy, Lookahead
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Array
from simtiles.core.records import Record, Records

MAX_EDGES = 3 * MAX_NODES
MAX_TERMS = 2**20
MAX_ENDGAME_CELLS = 62
MEMO_SIZE = 2**15


class Clue(Record):
    """An open cell with unknown neighbors."""

    place: int
    cells: int  # those neighbors
    need: int  # the mines among them
    room: int  # how many of them the count has yet to decide
    slot: int  # in a node's state
    waiting: int  # its boxes that are not yet in `order`
    box_count: int
    boxes: Annotated[Array, np.int32, 8]


class Box(Record):
    """All the unknown cells that touch exactly the same clues."""

    size: int
    placed: int  # in `order`
    nodes: int  # the first of those from which it is decided
    edges_start: int
    edges_stop: int
    chance: float  # of a mine, on each of its cells
    clue_count: int
    clues: Annotated[Array, np.int32, 8]


class Split(Record):
    """The cells that `clue` took out of the split `parent`. What is left of one becomes a box."""

    size: int
    parent: int
    clue: int
    by: int  # the last clue that took cells out of it
    into: int  # where those went
    box: int


class FrontierPart(Record):
    """A stretch of `order`: boxes that share no clue with the rest."""

    start: int
    stop: int
    last_nodes: int  # from here to `end_nodes`, all its boxes are decided
    end_nodes: int
    least: int  # the fewest mines that it can hold
    span: int  # and how many more
    terms: int  # where its polynomial starts
    before: int  # and the product of the earlier parts'


class Node(Record):
    state: int
    ways: float
    onward: float


class Edge(Record):
    source: Annotated[int, np.int32]
    target: Annotated[int, np.int32]
    mines: int


class SearchFrame(Record):
    """A position in the endgame's search."""

    start: int  # of its layouts
    size: int
    key: int  # their hash
    lively: int  # a bit for each cell that could still show two different numbers
    options: int  # how many cells are `ranked`
    option: int  # the one being tried
    value: int  # the next number for it to show
    won: int  # the layouts that it has won so far
    left: int  # and those still to try
    best: int  # the most layouts that an option has won
    best_cell: int
    ranked: Annotated[Array, np.int64, MAX_ENDGAME_CELLS]
    bounds: Annotated[Array, np.int64, 11]


class SolvedPosition(Record):
    key: int
    search: int
    wins: int


class Workspace(Record):
    max_nodes: int  # these three are the bot's settings
    candidates: int
    endgame: int
    places: int
    unknown: int  # cells
    mines: int  # among them
    inside: int  # those that touch no clue
    inside_chance: float  # of a mine, on one of them
    log_layouts: float
    capped: int  # some part was beyond the bound
    clue_count: int
    box_count: int
    part_count: int
    node_count: int
    edge_count: int
    touched_count: int
    weights: Annotated[Array, np.float64, 9, 9]  # of a box, by its size and its mines
    limits: Annotated[Array, np.int64, 8, 3]  # of each clue of a box: its shift, need and room
    log_factorial: Annotated[Array, np.float64, MAX_CELLS]
    known: Annotated[Array, np.int8, MAX_CELLS]
    split_of: Annotated[Array, np.int32, MAX_CELLS]  # 0 for a cell that touches no clue
    touched: Annotated[Array, np.int32, MAX_CELLS]
    clues: Annotated[Records[Clue], MAX_CELLS]
    splits: Annotated[Records[Split], 4 * MAX_CELLS]
    boxes: Annotated[Records[Box], MAX_CELLS]
    order: Annotated[Array, np.int32, MAX_CELLS]
    active: Annotated[Array, np.int32, MAX_CELLS]
    parts: Annotated[Records[FrontierPart], MAX_CELLS]
    nodes: Annotated[Records[Node], MAX_NODES + MAX_CELLS]
    edges: Annotated[Records[Edge], MAX_EDGES]
    table: Annotated[Array, np.int32, 2**20]
    terms: Annotated[Array, np.float64, MAX_TERMS]
    rest: Annotated[Array, np.float64, MAX_CELLS]
    # Guessing
    chances: Annotated[Array, np.float64, MAX_CELLS]
    marks: Annotated[Array, np.int8, MAX_CELLS]
    chain: Annotated[Array, np.int32, MAX_CELLS]
    shortlist: Annotated[Array, np.int64, 64]
    merits: Annotated[Array, np.float64, 64]
    # The endgame, in which cell i is bit i of a layout
    search: int  # its number, so that `memo` need not be cleared
    work: int  # that it may still do
    cell_places: Annotated[Array, np.int64, MAX_ENDGAME_CELLS]
    near: Annotated[Array, np.int64, MAX_ENDGAME_CELLS]
    clue_masks: Annotated[Array, np.int64, 8 * MAX_ENDGAME_CELLS]
    frames: Annotated[Records[SearchFrame], MAX_ENDGAME_CELLS + 2]
    memo: Annotated[Records[SolvedPosition], MEMO_SIZE]
    layouts: Annotated[Array, np.int64, (MAX_ENDGAME_CELLS + 2) * MAX_LAYOUTS]


def new_workspace(bot: Greedy, cells: int) -> Records[Workspace]:
    box = Workspace.boxed()
    workspace = box[0]
    workspace.max_nodes = bot.nodes
    if isinstance(bot, Lookahead):
        workspace.candidates, workspace.endgame = bot.candidates, bot.endgame
    workspace.log_factorial[: cells + 1] = [lgamma(n + 1) for n in range(cells + 1)]
    return box


@routine
def set_out(game: State, rules: PackedRules, workspace: Workspace, memory: Array) -> None:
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
def chance_at(workspace: Workspace, place: int) -> float:
    """Of a mine on an unknown cell, once the position is solved."""
    split = workspace.split_of[place]
    return float(
        workspace.boxes[workspace.splits[split].box].chance if split else workspace.inside_chance
    )

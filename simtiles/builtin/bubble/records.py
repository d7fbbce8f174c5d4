"""The records of a game, its rules and its level. `engine/grid.py` explains lines and halves."""

from typing import Annotated, TypeAlias

import numpy as np

from simtiles.builtin.bubble.level.elements import BLASTS
from simtiles.builtin.bubble.level.keys import (
    MAX_COLUMNS,
    MAX_QUEUE,
    MAX_ROWS,
    MAX_VISIBLE,
    BubbleKeys,
)
from simtiles.builtin.bubble.measures import BubbleCounters, ShotCounters
from simtiles.builtin.bubble.rules import PLAIN_ROWS
from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.common.goal_measures import GoalState, LimitCounters
from simtiles.builtin.common.goals import COLLECT_GOAL
from simtiles.core.batch import Array, GameRecord
from simtiles.core.records import NumbersOf, Record, Records

_MORE_LINES = 4  # the ceiling, a landing and a new row beyond the loss line, and a blank one
LINES, PLAIN_LINES = MAX_ROWS + _MORE_LINES, PLAIN_ROWS + _MORE_LINES
Lines: TypeAlias = Annotated[Array, np.int64, LINES]
_PlainLines: TypeAlias = Annotated[Array, np.int64, PLAIN_LINES]

MAX_ANGLES = 1800
TOP_GOAL, CLEAR_GOALS = COLLECT_GOAL + 1, COLLECT_GOAL + 2  # places in a game's `left`
_Goals: TypeAlias = Annotated[Array, np.int64, CLEAR_GOALS + MAX_ELEMENTS]
NO_BLAST, RING, ROW, COLOR = range(len(BLASTS))
NO_COLOR = -1  # of a fireball
NO_BUBBLE, ANY_COLOR = -1, 8  # in an opening


class _AnyState(GameRecord, BubbleCounters, LimitCounters):
    height: int  # the last line that holds anything
    flipped: int  # the top row stands half a cell in
    lowered: int  # rows lost to the ceiling; in a bot's view, also those out of sight
    table: int  # of the paths that a shot takes: see `flight.paths`
    shift: int  # a line of the board lies so much lower in that table
    present: int  # a bit for each color on the board
    drawn: int  # how many bubbles have joined the queue
    given: int  # a bit for each place in the queue whose bubble is from `refill_queue`
    # The last shot, and where it landed.
    angle: int
    color: int
    line: int
    half: int
    group_top: int  # the lines that `group` spans
    group_bottom: int
    queue: Annotated[Array, np.int8, MAX_VISIBLE + 1]


class PlainState(_AnyState):
    filled: _PlainLines
    low: _PlainLines  # this and the next two are the bits of the color
    mid: _PlainLines
    high: _PlainLines
    group: _PlainLines  # the last one found
    held: _PlainLines  # what still hangs


class State(_AnyState, ShotCounters, GoalState):
    """A game with a level. Kernels read its further fields only where `level is not None`."""

    charge: int
    pushed: int  # an element lies so many lines below where it began
    unseen: int  # in a bot's view: there are rows above it
    emptied: int  # the cells of the top row that have been
    # Of the move in hand.
    vanished: int  # its shot did not stay as a bubble
    round_due: int
    touching: int  # its first round is to come
    color_blast: int  # its next round has one
    has_popped: int
    has_dropped: int
    counts: Annotated[Array, np.int32, 8]  # of bubbles, by color
    to_collect: Annotated[Array, np.int32, 8]
    left: _Goals
    unmet: _Goals
    share_left: _Goals
    hits: Annotated[Array, np.int64, MAX_ELEMENTS]
    broken: Annotated[Array, np.int64, MAX_ELEMENTS]
    # Of what follows, a bot copies only the lines that it needs.
    filled: Lines
    low: Lines
    mid: Lines
    high: Lines
    group: Lines
    held: Lines
    colored: Lines  # the bubbles
    marked: Lines  # the cells that still have their element
    matched: Lines  # this and the next are for the coming round
    blast: Lines
    lost: Annotated[Array, np.int8, LINES, MAX_COLUMNS]  # by those left, where each began


class PackedRules(Record, NumbersOf[BubbleKeys]):
    halves: int
    angle_count: int
    any_color: int  # is shot, on the board or not
    adds_rows: int  # these two are the kinds of pressure
    lowers_ceiling: int
    near_lines: int  # with scrolling: up to this height, the shooter is at `shooter_depth`
    gauges_goals: int
    aim_error_steps: float
    aim_reach: int  # bots allow for so many steps of it
    goals_in_use: int
    goal_totals: _Goals
    near_miss: _Goals
    to_collect: Annotated[Array, np.int32, 8]
    opening_rows: int
    opening: Annotated[Array, np.int8, MAX_ROWS, MAX_COLUMNS]  # its colors
    given: int  # the length of `given_colors`, which is the rules' `refill_queue`
    given_colors: Annotated[Array, np.int8, MAX_QUEUE]
    aim_odds: Annotated[Array, np.float64, MAX_ANGLES]  # of missing by so many steps to one side


class ElementLine(Record):
    """The elements that a line begins with: a mask for each cause and each switch."""

    touch: int
    match: int
    blast: int
    neighbor: int
    shields: int
    hides: int
    anchors: int
    takes_shot: int
    pieces: int
    riders: int
    kinds: Annotated[Array, np.int8, MAX_COLUMNS]
    layers: Annotated[Array, np.int8, MAX_COLUMNS]


class PackedElement(Record):
    score: int
    blast: int
    radius: int
    places: int
    clear_all: int  # its goal counts layers
    worth: float  # of a layer to bots; NaN leaves that to them


class LastRound(Record):
    height: int  # as it began; the lines below are stale
    popping: Lines
    struck: Lines  # elements
    falling: Lines
    placed: Lines


class PackedLevel(Record):
    """Elements never move but with their row, so a game need only note which are left."""

    element_count: int
    hides: int  # some element does
    has_layers: int  # some element has more than one
    elements: Annotated[Records[PackedElement], MAX_ELEMENTS]
    lines: Annotated[Records[ElementLine], LINES]
    cells: Annotated[Array, np.int64, MAX_ELEMENTS, LINES]  # of each element
    last: LastRound  # all games share it


MaybeLevel: TypeAlias = PackedLevel | None
MaybeBoxedLevel: TypeAlias = Records[PackedLevel] | None

"""The records of a game and of its rules. `grid.py` explains lines and half cells."""

from typing import Annotated, TypeAlias

import numpy as np

from simtiles.builtin.bubble import BubbleCounters
from simtiles.builtin.bubble.rules import MAX_QUEUE, MAX_SIDE, MAX_VISIBLE, BubbleRules
from simtiles.core.batch import Array, GameRecord
from simtiles.core.records import NumbersOf, Record

LINES = MAX_SIDE + 4  # the ceiling, a landing and a new row beyond the loss line, and a blank one
Lines: TypeAlias = Annotated[Array, np.int64, LINES]


class State(GameRecord, BubbleCounters):
    height: int  # the last line that has a bubble
    state: int  # which paths a shot takes: see `flight.paths`
    lowered: int  # rows lost to the ceiling
    present: int  # a bit for each color on the board
    drawn: int  # how many bubbles have joined the queue
    # The last shot, and where it landed.
    angle: int
    color: int
    line: int
    half: int
    group_top: int  # the lines that `group` spans
    group_bottom: int
    queue: Annotated[Array, np.int8, MAX_VISIBLE + 1]
    filled: Lines
    low: Lines  # this and the next two are the bits of the color
    mid: Lines
    high: Lines
    group: Lines  # the last one found
    held: Lines  # what would still hang without it


class PackedRules(Record, NumbersOf[BubbleRules]):
    angle_count: int
    any_color: int  # is shot, on the board or not
    adds_rows: int  # these two are the kinds of pressure
    lowers_ceiling: int
    aim_error_steps: float
    fixed: int  # `opening` is the board
    opening: Annotated[Array, np.int8, MAX_SIDE, MAX_SIDE]
    given: int  # the length of `given_colors`, which is the rules' `refill_queue`
    given_colors: Annotated[Array, np.int8, MAX_QUEUE]

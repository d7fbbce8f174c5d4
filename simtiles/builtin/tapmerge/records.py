"""The records that tap-merge's kernels work on."""

from typing import Annotated, TypeAlias

import numpy as np

from simtiles.builtin.common.goal_measures import GoalState, LimitCounters
from simtiles.builtin.common.goals import COLLECT_GOAL
from simtiles.builtin.tapmerge import ReviveCounters, TapMergeCounters
from simtiles.builtin.tapmerge.rules import MAX_QUEUE, TapMergeRules
from simtiles.compile.plane import SIDE, StoredPlane
from simtiles.core.batch import Array, GameRecord
from simtiles.core.records import NumbersOf, Record

# Tiles as numbers, each at its place: `16 * (row + 1) + column`. 0 is off the board, or unknown.
PLACES = 12 * SIDE
Numbers: TypeAlias = Annotated[Array, np.int32, PLACES]
TILE_GOAL = COLLECT_GOAL + 1  # its place in a game's `left`
_Goals: TypeAlias = Annotated[Array, np.int64, TILE_GOAL + 1]


class State(GameRecord, TapMergeCounters):
    energy: int
    energy_before: int  # this move
    queued: int  # how much of the refill queue is used
    blind: int  # in a bot's copy: refills are unknown
    at: int  # the spot that was tapped, and then that of each merge's new tile
    made: int  # that tile's value
    highest_made: int  # by any merge
    joins_right: StoredPlane  # the tiles that equal their right neighbor
    joins_below: StoredPlane
    cleared: StoredPlane  # by the last merge
    values: Numbers


class LevelState(State, ReviveCounters, GoalState, LimitCounters):
    left: _Goals
    unmet: _Goals
    share_left: _Goals


class PackedRules(Record, NumbersOf[TapMergeRules]):
    falling: int  # low values are likelier
    fixed: int  # `values` is the opening
    queue_length: int
    revived_energy: int
    goals_in_use: int
    goal_totals: _Goals
    near_miss: _Goals
    values: Numbers
    spots: Annotated[Array, np.uint8, SIDE * SIDE]  # of each action
    queue: Annotated[Array, np.int32, MAX_QUEUE]

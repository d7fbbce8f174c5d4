"""What a bot keeps while it thinks."""

from typing import Annotated

import numpy as np

from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.match3.bots.features import FEATURES
from simtiles.builtin.match3.constants import GOAL_COUNT, KINDS
from simtiles.compile.plane import SIDE, StoredPlane
from simtiles.core.batch import Array
from simtiles.core.records import Record, Records

FEATURE_COUNT = len(FEATURES)
_MOST_MOVES = 5 * SIDE * SIDE
_MOST_WEIGHED = 64
SPARE = _MOST_WEIGHED + 1  # the first of two places in `weighed`, after its end mark


class RatedMove(Record):
    """A legal move, with the worth of its first round."""

    action: int
    origin: int
    target: int
    is_plain: int  # it clears three tiles and does nothing else, where that is cheap to tell
    may_win: int
    worth: float  # this includes the three that follow
    for_tiles: float
    for_goals: float
    whim: float


class WeighedMove(Record):
    """A move that was looked into, and what it was worth, summed over its `trials`."""

    action: int
    trials: int
    worth: float
    ending: float
    whim: float
    parts: Annotated[Array, np.float64, FEATURE_COUNT]


class ElementOutlook(Record):
    hard: StoredPlane  # where few matches can reach it
    cut_off: StoredPlane  # where none can
    over: StoredPlane  # where it would lie over something wanted
    is_wanted: int
    supply: float  # the worth of what one hit on it sets off


class Outlook(Record):
    """How things stood before the move. All that a move could lead to is measured against this."""

    low: StoredPlane  # the bits of the colors that show
    mid: StoredPlane
    high: StoredPlane
    wanted: StoredPlane
    upstream: StoredPlane
    nearby: StoredPlane
    digging: StoredPlane
    elements: Annotated[Records[ElementOutlook], MAX_ELEMENTS]
    goal_shares: Annotated[Array, np.float64, GOAL_COUNT]  # of what is left, for one unit of each
    before: Annotated[Array, np.float64, FEATURE_COUNT]
    after: Annotated[Array, np.float64, FEATURE_COUNT]


class Mind(Record):
    """A bot's weights, and the moves that it has in mind."""

    cell_weight: float
    goal_weight: float
    special_weights: Annotated[Array, np.float64, KINDS]
    firing_cost: float
    temperature: float
    scripted: int
    pair_rank: int  # of each wish: higher is better, and 0 is not wished for
    lowest_rank: int
    special_ranks: Annotated[Array, np.int64, KINDS]
    seeks_goals: int
    depth: int
    samples: int
    width: int
    features: Annotated[Array, np.float64, FEATURE_COUNT]
    outlook: Outlook
    listed: int  # how many moves were last rated
    rated: Annotated[Records[RatedMove], _MOST_MOVES + 1]  # with one spare
    tied: Annotated[Array, np.int64, _MOST_MOVES + 1]  # the places of the best
    weighed: Annotated[Records[WeighedMove], SPARE + 2]

"""The records that kernels change: each game's state, and a scratch that all games share."""

from typing import Annotated

import numpy as np

from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.common.goal_measures import GoalState, LimitCounters
from simtiles.builtin.match3.constants import (
    FIRE_GOALS,
    GOAL_COUNT,
    HITS_GOALS,
    JOURNAL_LENGTH,
    KINDS,
    LEVEL_PLANES,
    PAINT_GOAL,
    PLAIN_PLANES,
    SHOWN_PLACES,
)
from simtiles.builtin.match3.level.layout import MAX_SPAWN_RULES
from simtiles.builtin.match3.level.specials import PAIRS
from simtiles.builtin.match3.measures import (
    CourseCounters,
    MoveCounters,
    SpecialCounters,
)
from simtiles.builtin.match3.records import PackedToken
from simtiles.compile.plane import SIDE, StoredPlane
from simtiles.core.batch import Array, GameRecord
from simtiles.core.records import Record, Records


class _AnyState(
    GameRecord, MoveCounters, SpecialCounters, CourseCounters, GoalState, LimitCounters
):
    dealt: int  # the opening is over
    tracing: int  # it is being replayed, and so writes the journal
    clock: int  # in milliseconds
    queued: int  # how much of the refill queue is used
    shuffled: int
    origin: int  # the spots of the move
    target: int
    leaves_blank: int  # in a bot's copy: new tiles get no color
    made: Annotated[Array, np.int64, KINDS]
    pairs_by_kind: Annotated[Array, np.int64, len(PAIRS)]
    left: Annotated[Array, np.int64, FIRE_GOALS]
    unmet: Annotated[Array, np.int64, FIRE_GOALS]
    share_left: Annotated[Array, np.int64, FIRE_GOALS]
    to_collect: Annotated[Array, np.int32, 8]
    swaps_across: StoredPlane  # the legal ones, marked on the left or upper cell
    swaps_down: StoredPlane
    emptied: StoredPlane  # by the last round


class PlainState(_AnyState):
    planes: Annotated[Array, np.uint16, PLAIN_PLANES, SIDE]


class SpawnState(Record):
    allowance: int
    made: int
    made_now: int  # in this settling
    drawn: int  # a bit for each token that is out of the bag


class State(_AnyState):
    """A game with a level. Kernels read its further fields only where `level is not None`."""

    left: Annotated[Array, np.int64, GOAL_COUNT]
    unmet: Annotated[Array, np.int64, GOAL_COUNT]
    share_left: Annotated[Array, np.int64, GOAL_COUNT]
    work: Annotated[Array, np.int32, HITS_GOALS - PAINT_GOAL]  # left of the goals that can rise
    phase: int
    disturbed: int  # a bit for each element whose on_calm this move holds back
    taps: StoredPlane  # the legal ones
    carried: StoredPlane  # what joins the next round's blast
    carried_targets: int
    side_stream: Annotated[Array, np.int64, 1]  # for burying and boosters, which change no deal
    hits: Annotated[Array, np.int64, MAX_ELEMENTS]
    broken: Annotated[Array, np.int64, MAX_ELEMENTS]
    spawning: Annotated[Records[SpawnState], MAX_SPAWN_RULES]
    planes: Annotated[Array, np.uint16, LEVEL_PLANES, SIDE]


class Heat(Record):
    """A game's cleared tiles by row, with a count in each column's lane."""

    planes: Annotated[Array, np.uint16, SIDE, SIDE]


class Firing(Record):
    """Of a round in which specials fire. A plain board uses only the first."""

    stream: int  # that chance is drawn from
    painters: StoredPlane  # a blast that starts here paints
    painted: StoredPlane
    again: StoredPlane  # what the next round hits too
    converted: StoredPlane  # what a rainbow turned into specials, and did not fire
    planes: Annotated[Array, np.uint16, 3, SIDE]  # their marks
    targets: int  # these three are yet to be drawn
    painting_targets: int
    loaded_targets: int  # a special is dropped on each
    load: int  # its mark
    load_paints: int
    fired: Annotated[Array, np.int64, KINDS]


class ElementState(Record):
    struck: StoredPlane  # where this round takes a layer
    spent: StoredPlane  # where it broke in this round
    carried_off: StoredPlane  # where this round takes it with its tile
    counting: StoredPlane  # where it counts the tiles that this round collects
    present: StoredPlane  # due to act, and not yet gone
    fresh: StoredPlane  # just made by `become`
    expired: StoredPlane  # fuses that have just run out
    value: float  # to bots, of a layer on this move


class JournalEntry(Record):
    event: int
    subject: int  # an element's index, or a special's mark
    cells: StoredPlane


class Scratch(Record):
    firing: Firing
    elements: Annotated[Records[ElementState], MAX_ELEMENTS]
    token: PackedToken  # what "?" came to
    # For colors that avoid matches.
    shown: Annotated[Array, np.uint16, SHOWN_PLACES]
    depths: Annotated[Array, np.uint16, SHOWN_PLACES]
    lengths: Annotated[Array, np.uint16, SHOWN_PLACES]
    uncolored: StoredPlane
    # For bots.
    unrated: StoredPlane
    needed: StoredPlane  # the cells that a goal wants hit
    upstream: StoredPlane  # those whose pieces would fall there
    nearby: StoredPlane
    digging: StoredPlane
    steps_out: int  # that wanted pieces still have to go to exits
    unmet: int  # a bit for each element that a goal needs
    unseen: Annotated[Array, np.int64, MAX_ELEMENTS]  # how many are still wholly buried
    # What the last step did, written only for a replay.
    journal_length: int
    effects_before_settling: int
    journal: Annotated[Records[JournalEntry], JOURNAL_LENGTH]

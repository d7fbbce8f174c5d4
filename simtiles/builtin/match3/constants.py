"""The numbers by which kernels know ends, phases, choices, planes, specials and goals."""

from collections import namedtuple
from typing import Any, cast

import numpy as np

from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.common.goals import COLLECT_GOAL, LETTERS
from simtiles.builtin.match3.level.effects import EFFECTS, OCCASIONS
from simtiles.builtin.match3.level.specials import (
    MARKS,
    PAIRS,
    RAINBOW_MARK,
    SPECIALS,
    STRONGEST_FIRST,
    USUAL_SPECIALS,
)
from simtiles.compile.plane import SIDE
from simtiles.core.batch import FIRST_LOSS

OUT_OF_TIME, STUCK, FUSE_RAN_OUT = range(FIRST_LOSS, FIRST_LOSS + 3)
AFTER_MOVE, AFTER_BELTS, AFTER_ACTS = range(3)  # the phases of a move, each with its rounds
ON_HIT, ON_BREAK, ON_MOVE, ON_CALM, ON_EXPIRE = range(len(OCCASIONS))
HERE, BESIDE, ANYWHERE, IN_AREA = range(4)
EVERY_CELL = -1  # as the `count` of an effect
END_GAME, REDEAL, SHUFFLE, REDEAL_PLAIN = range(4)
FROM_LEFT, FROM_RIGHT, FROM_EITHER = range(3)
FIRES, REMOVED, STAYS = range(3)  # a rainbow in a blast
NO_RUNS_AVOIDED, NEW_RUNS, RUNS_FROM_LEFT, NEAR_SPAWNERS, MIRRORED = range(5)
WEIGHT_TOTAL = 2**30
SHOWN_WIDTH = 2 * SIDE  # of the grid in `shown_colors.py`, whose rows then start on a vector
SHOWN_PLACES = SHOWN_WIDTH * (SIDE + 5)
# The `kind` of each effect's rows, as in `EFFECT.blast`. Kernels can read a named tuple.
EFFECT: Any = cast(Any, namedtuple)("Effect", EFFECTS)(*range(len(EFFECTS)))

# A special's kind is its row in the table. Its mark is its place in `MARKS`, where a line has two.
KINDS, USUAL_KINDS, NO_MARK = len(SPECIALS), len(USUAL_SPECIALS), len(MARKS)
KIND_NAMED = {name: kind for kind, name in enumerate(SPECIALS)}
MARK_NUMBERS = {mark: number for number, mark in enumerate(MARKS)}
# These are arrays because a kernel branches to index a tuple.
KIND_OF_MARK = np.array([KIND_NAMED[special.name] for special in MARKS.values()])
FIRST_MARK = np.searchsorted(KIND_OF_MARK, range(KINDS))  # of each kind
TURNS = np.bincount(KIND_OF_MARK) - 1  # 1 for a kind whose next mark stands upright, else 0
STRONGEST_KINDS = tuple(KIND_NAMED[name] for name in STRONGEST_FIRST)
RAINBOW = MARK_NUMBERS[RAINBOW_MARK]

# A game's planes. A tile's color is a three-bit number, with a plane for each bit, and so is the
# mark of a special. The usual marks need only two bits, so a plain board stops short of the third.
LOW, MID, HIGH, COLORED, SPECIAL, MARK_LOW, MARK_MID, MARK_HIGH = range(8)
PLAIN_PLANES = MARK_HIGH
assert len(MARKS) <= 8 and all(s.usual == (n < 4) for n, s in enumerate(MARKS.values()))
# A level also has the cells that hold any piece, and then the planes that `Numbering` gives out.
OCCUPIED = MARK_HIGH + 1
# A set of elements is a word with a bit for each one's plane. Only the layers of what travels come
# before those planes, so they end at 34 of its 64 bits, and a new slot takes none.
LAYER_PLANES = len(LETTERS)
LEVEL_PLANES = OCCUPIED + 2 + MAX_ELEMENTS + 4 * LAYER_PLANES

# Each goal has its own place in a game's `left`, and its bit in a word.
FIRE_GOALS = COLLECT_GOAL + 1
PAIR_GOALS = FIRE_GOALS + KINDS
PAINT_GOAL = PAIR_GOALS + len(PAIRS)
CLEAR_GOALS = PAINT_GOAL + 1
HITS_GOALS = CLEAR_GOALS + MAX_ELEMENTS
GOAL_COUNT = HITS_GOALS + MAX_ELEMENTS
assert GOAL_COUNT < 64

# What the journal can note of some cells.
CLEARED, FIRED, MADE, HIT, BROKEN, ARRIVED = EVENTS = range(6)
JOURNAL_LENGTH = 16_384

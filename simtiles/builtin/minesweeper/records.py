"""The records of a game and of its rules. The solver's are in `workspace.py`."""

from typing import Annotated

import numpy as np

from simtiles.builtin.minesweeper import MinesweeperCounters
from simtiles.builtin.minesweeper.rules import MAX_SIDE, MinesweeperRules
from simtiles.core.batch import Array, GameRecord
from simtiles.core.records import NumbersOf, Record

MAX_CELLS = (MAX_SIDE + 2) ** 2


class State(GameRecord, MinesweeperCounters):
    digs: int
    blown: int  # mines dug
    logged: int  # the length of its log
    proved: int  # the next dig is known to be safe
    # The bot's own.
    read: int  # how much of the log it has read
    pending: int  # cells on its stack of those proved clear
    settled: int  # cells that it knows
    found: int  # the mines among them


class PackedRules(Record, NumbersOf[MinesweeperRules]):
    cells: int
    first_dig: int  # every bot's, as an action
    reach: int  # mines keep further than this from the first dig; -1 for anywhere
    fixed: int  # the mines are given
    around: Annotated[Array, np.int64, 8]  # the steps to a cell's neighbors
    neighbors: Annotated[Array, np.int8, MAX_CELLS]  # how many lie on the board
    places: Annotated[Array, np.int16, MAX_SIDE**2]  # of each action

"""The contract for following a log: one game, whose board and tiles come from outside."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import numpy as np
from pydantic import ConfigDict, Field, StringConstraints, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from simtiles.core.batch import END, RESOLVING, SCORE, Batch, Json
from simtiles.core.errors import InputError
from simtiles.core.streams import EFFECTS, TILES
from simtiles.core.text import Grid, check_cells, split_rows

B = TypeVar("B", bound=Batch)
CELL = "[0-9]{1,3},[0-9]{1,3}"

# The types of a log's values.
Word = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=100)]
Rows = Annotated[list[Annotated[str, Field(max_length=5000)]], Field(min_length=1, max_length=200)]
LoggedCell = Annotated[list[int], Field(min_length=2, max_length=2)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
lenient = with_config(ConfigDict(coerce_numbers_to_str=True))


@lenient
class _Made(TypedDict):
    cell: LoggedCell
    tile: Word


@dataclass(frozen=True)
class Event:
    """A key of a logged round."""

    words: str  # what a difference in it is called
    item: Any = LoggedCell  # the type of what it lists
    single: bool = False  # it is one item, and no list
    while_settling: bool = False  # it can also happen as pieces come to rest


class Chance(IntEnum):
    """How much of a step was drawn at random, so that a client's may have gone otherwise."""

    NONE = 0
    NEW_TILES = 1  # only what a board can be asked: the new tiles, or the order of a shuffle
    SETTLING = 2  # also where pieces came to rest
    ALL = 3


class Follower(ABC, Generic[B]):
    MOVE: ClassVar[re.Pattern[str]]  # the form of a move, legal or not
    TILE: ClassVar[re.Pattern[str]]  # of an item of `refill_queue`
    TOKEN: ClassVar[str]  # of a cell of `board`
    NOTES: ClassVar[tuple[str, ...]] = ()  # what is compared of a move, with its score and grids
    OF_ONE_MOVE: ClassVar[tuple[str, ...]] = ()  # the notes that say nothing of a refused move
    RUNNING: ClassVar[tuple[str, ...]] = ("score",)  # the values that a move hands on to the next
    ADVICE: ClassVar[str] = ""  # what else a client can log, to leave less to chance
    # A log's own keys for this game, with their types: of the whole game, and of each move.
    GAME_KEYS: ClassVar[Mapping[str, Any]] = {}
    MOVE_KEYS: ClassVar[Mapping[str, Any]] = {}
    # What else our traces hold. Only a game that is played from its seed can be held to these.
    TRACED_MOVE_KEYS: ClassVar[tuple[str, ...]] = ()
    TRACED_ROUND_KEYS: ClassVar[tuple[str, ...]] = ()
    GRIDS: ClassVar[tuple[str, ...]] = ("board",)  # those that a log may give of a position
    EVENTS: ClassVar[Mapping[str, Event]] = {
        "cleared": Event("the cells cleared"),
        "made": Event("what is made", _Made),
        "fired": Event("the specials fired"),
    }
    GIVEN: ClassVar[tuple[str, ...]] = ("rows", "columns", "refill_queue")  # rules that a log sets
    FALLS: ClassVar[bool] = False  # pieces fall, so a client's may land elsewhere

    def __init__(self, batch: B) -> None:
        self.batch, self.game = batch, batch.games[0]
        self.words = batch.words[0]
        self.live, self.actions = np.zeros((2, 1), np.int64)
        self.move_limit: int | None = None
        self.adds_moves = False  # then a game may go on beyond that
        self.one_tile_a_move = False  # then no move loses the place in `refill_queue`
        self._used_before_step = 0
        self._written: tuple[bytes | None, Json] = None, {}

    @cached_property
    def grids(self) -> set[str]:
        """Those that make a whole position under these rules."""
        return set(self.batch.position())

    def position(self) -> Json:
        """The batch's. A move's is mostly that of its last round, and is then not written again."""
        if (stored := self.stored_position()) is None or stored != self._written[0]:
            self._written = stored, self.batch.position()
        return self._written[1]

    def stored_position(self) -> bytes | None:
        """All that the position is written from, if that is quick to give."""
        return None

    @classmethod
    def fit(cls, rules: Any, log: Json) -> Json:
        """The changes, if any, that let these rules hold a log's opening."""
        board = cls.read_rows("board", log["board"])
        size = {"rows": len(board), "columns": len(board[0])}
        return {key: value for key, value in size.items() if getattr(rules, key) != value}

    @classmethod
    def read_rows(cls, key: str, rows: Sequence[str]) -> Grid:
        """A logged grid as tokens. Raises InputError if it is malformed."""
        if not (grid := split_rows("\n".join(rows))):
            raise InputError(f"{key}: it has no rows; give each as text, like the rows of a trace")
        check_cells(key, grid, f"(?i){cls.TOKEN}", "the tokens of a trace")
        return grid

    def tidy(self, key: str, rows: Sequence[str]) -> Grid:
        """A grid as a trace would write it."""
        return [[token.lower() for token in row] for row in self.read_rows(key, rows)]

    @abstractmethod
    def begin(self, log: Json) -> set[str]:
        """Take up a log's opening. Gives the running values, such as the score, left to a guess."""

    def opening_facts(self, log: Json) -> Iterator[tuple[str, Any, Any]]:
        """Keys of the opening, once it is in place, that the rules decide: ours, and the log's."""
        for key, ours in {"score": int(self.words[SCORE]), **self.opening_notes()}.items():
            if log.get(key) is not None:
                yield key, ours, round(log[key], 3)

    @abstractmethod
    def place(self, position: Json) -> bool:
        """Put a logged position in place of ours. False if it lacks a grid, or cannot be held."""

    def resume(self, position: Json) -> bool:
        """Drop the move in hand, and go on from this position."""
        self.words[RESOLVING] = self.words[END] = 0
        return self.place(position)

    def adopt(self, values: Json) -> set[str]:
        """Take the running values from a log. Gives those that it lacks."""
        self.words[SCORE] = values.get("score") or 0
        return {"score"} if values.get("score") is None else set()

    def lacks(self, values: Json) -> set[str]:
        """The running values that these do not settle."""
        kept = self.words.copy()
        lacking = self.adopt(values)
        self.words[:] = kept
        return lacking

    def values(self, keys: Collection[str]) -> Json:
        """Our score, and at least these notes."""
        notes = self.batch.notes() if any(key != "score" for key in keys) else {}
        return {"score": int(self.words[SCORE]), **notes}

    def hangs_on(self, unsure: set[str], is_last_move: bool) -> bool:
        """Whether the last step could have gone otherwise, if our guess at these is wrong."""
        return False

    def supply(self, tiles: Sequence[Any]) -> None:
        """Have the next new tiles be these, or as many of them as a queue holds."""

    def used(self) -> int:
        """How many of the tiles supplied have arrived."""
        return 0

    def refills(self, used_before: int, drew: bool) -> int | None:
        """How many tiles the move took from a log's queue, unless that cannot be told."""
        return None if drew else self.used() - used_before

    def action(self, move: Json) -> int:
        """Raises InputError, with the reason, if the rules forbid the logged move."""
        return self.batch.action(move["move"])

    def check_form(self, move: Json) -> None:
        """Likewise, if no board that could follow ours allows it."""
        self.batch.action(move["move"])

    def step(self) -> Chance:
        """Play `actions` to the next pause. All that it changes must lie in the game's record."""
        before, self._used_before_step = self.words[:4].tolist(), self.used()
        self.batch.step(self.live, self.actions, True)
        after = self.words[:4].tolist()
        if before[EFFECTS] != after[EFFECTS]:
            return Chance.ALL
        if before[TILES] != after[TILES]:
            return Chance.NEW_TILES if self.words[RESOLVING] else Chance.ALL
        return Chance.NONE

    def drawn_cells(self) -> list[list[int]]:
        """The cells whose new tiles the last step drew, as the queue had run out."""
        return [cell for cell, _ in self.batch.arrivals()][self.used() - self._used_before_step :]

    def could_arrive(self, token: str, drawn: str | None = None) -> bool:
        """Whether the rules ever deal this, as a tile of the queue or in place of a `drawn` one."""
        return True

    def hides_a_draw(self) -> bool:
        """Whether the last round may have drawn something that only the next will show."""
        return False

    def shuffled(self) -> bool:
        """Whether the last step ended the move with a shuffle."""
        return False

    def take_shuffle(self, position: Json) -> bool:
        """Put the pieces that we shuffled in the logged order. False if that cannot be theirs."""
        return False

    # What can be told without following a move.

    def unrest(self) -> str | None:
        """Why no move could have left the position in hand, if none could."""
        return None

    def contradiction(self) -> str | None:
        """Why what was taken on trust from the log's boards cannot be so, if it cannot."""
        return None

    def rules_out(self, end: str, last: Json, has_position: bool) -> bool:
        """Whether a game surely did not end so, given its last logged move."""
        return False

    def opening_notes(self) -> Json:
        """What a log says of an opening, beyond its grids."""
        return {}

    def hidden(self) -> Json:
        """What a log of the finished game needs, and no position shows."""
        return {}

    def properties(self) -> Mapping[str, tuple[Any, Any]]:
        """Dotted keys to try beyond the rules' own fields, each with its type and its value."""
        return {}

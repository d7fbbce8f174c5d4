"""The running half of the game contract: a batch of games, played in lockstep."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simtiles.core.errors import InputError
from simtiles.core.records import Record, aligned_zeros
from simtiles.core.settings import BaseRules, Bot

Array: TypeAlias = NDArray[Any]
Json: TypeAlias = dict[str, Any]

# Values of `end`. A game's own losses follow, in the order that it declares them.
PLAYING, WON, OUT_OF_MOVES, CAPPED, FIRST_LOSS = range(5)
MAX_ROUNDS = 1000
COMBO_LIMIT = 10_000  # a larger `combo` counts as this in the distribution of combos
# A kernel may take this many games through each round in turn. Whether a game goes on is then a
# bit to note, not a branch to mispredict, and the processor can overlap one game with the next.
GROUP = 32


class GameRecord(Record):
    """Every game's record starts with these, so the loop needs no knowledge of the game."""

    streams: Annotated[Array, np.int64, 4]
    resolving: int  # the move has rounds still to play
    combo: int
    gauge: int
    game: int  # its number in the run
    end: int
    moves: int
    score: int
    max_combo: int


# The same as places, for kernels that see a record as plain words.
RESOLVING, COMBO, GAUGE, GAME_NUMBER, END, MOVES, SCORE, LONGEST_COMBO = range(4, 12)


def cells_of(grid: Array) -> list[list[int]]:
    """The sorted cells that are set in a grid, as a trace lists them."""
    return list(np.argwhere(grid).tolist())


class Batch(ABC):
    """Games under one set of rules and one bot.

    `live` holds indexes into `games`. `actions` has a place for every game, live or not.
    """

    RECORD: np.dtype[np.void]
    # Only for a user's game, and if it is given a dict: the moves that were played, by place.
    moves_played: dict[int, list[str]] | None = None

    def __init__(self, rules: BaseRules, bot: Bot, size: int) -> None:
        self.games = aligned_zeros(size, self.RECORD)
        self.words = self.games.view(np.int64).reshape(size, -1)  # the same, as plain words
        # For messages. Given a game's number: whose it is, and the command that replays it.
        self.whereabouts: Callable[[int], tuple[str, str]] = lambda game: (f"game {game}", "")

    def word_of(self, column: str) -> int:
        """Which word of a record holds a per-game column."""
        fields = self.RECORD.fields
        assert fields
        field, place = (column, 0) if column in fields else self.array_columns[column]
        return int(fields[field][1]) // 8 + place

    @cached_property
    def array_columns(self) -> dict[str, tuple[str, int]]:
        """Those that lie within an array of the record: its name, and their place in it."""
        return {}

    @abstractmethod
    def deal(self, live: Array) -> None:
        """Set up the opening. The records are zeroed, and their streams started."""

    @abstractmethod
    def step(self, live: Array, actions: Array, pause: bool) -> None:
        """Play a legal move: count it in `moves`, and set `combo`, `gauge` and `end`.

        With `pause`, stop after each round with `resolving` set, and go on when called again.
        """

    @abstractmethod
    def choose(self, live: Array, actions: Array) -> None:
        """Fill in the bot's moves."""

    @abstractmethod
    def choose_at_random(self, live: Array, actions: Array) -> None:
        """Fill in the random bot's moves."""

    def saw_limit(self) -> bool:
        """Whether a user's game, or its bot, has read the move limit."""
        return False

    def self_test(self) -> None:  # noqa: B027 (built-in games are tested before a release)
        """Raise InputError for a fault in a user's game that would repeat, but be wrong."""

    def write_counters(self, count: int) -> None:  # noqa: B027 (kernels count in the records)
        """Bring the counters of the first games' records up to date."""

    def review(self, live: Array, actions: Array) -> None:  # noqa: B027 (most games need nothing)
        """Look over moves that a plugin or a person chose, for counters that judge a choice."""

    @abstractmethod
    def observe(self, live: Array) -> dict[str, Array]:
        """Copies of what a player sees, with a first axis over `live`."""

    @abstractmethod
    def legal(self, live: Array) -> Array:
        """A (live, actions) mask."""

    # Only for a game that declares heat maps, or has a move limit and can be won.

    def change_bot(self, bot: Bot) -> None:
        """For a game that declares `training`: play on with other weights."""
        raise NotImplementedError

    def start_heat(self) -> None:  # noqa: B027 (some heat is read off finished games alone)
        """Count, from the next deal on, whatever the heat maps need during play."""

    def heat(self, name: str, count: int) -> Array:
        """A (count, rows, columns) array for the first games, which have ended."""
        raise NotImplementedError

    def extend(self, live: Array, extra: int) -> None:
        """Allow so many moves beyond the limit, and let these games, which ran out, go on."""
        raise NotImplementedError

    # Replay plays a batch of one game, so the rest concerns game 0.

    @abstractmethod
    def board(self) -> list[str]:
        """The board as spaced rows."""

    def position(self) -> Json:
        """The grids of a trace: `board`, and any layers that lie over or under it."""
        return {"board": self.board()}

    @abstractmethod
    def last_round(self) -> Json:
        """What the round before this pause did: `cleared`, `made`, `fired` and the game's own."""

    def written_deal(self) -> Json:
        """For a game just dealt: rules, such as `board` and `refill_queue`, that deal it again."""
        raise InputError("--export: this game's deals cannot be written as rules")

    def arrivals(self) -> list[tuple[list[int], Any]]:
        """The cell and the color or number of each tile that the last paused step brought."""
        return []

    def reasons(self) -> list[tuple[int, Json]]:
        """If the bot can say: the actions that it last weighed, and the parts of their worth."""
        return []

    def notes(self) -> Json:
        """What a trace says of the move just played, beyond its score and board."""
        return {}

    @abstractmethod
    def action(self, move: str) -> int:
        """The action for a typed move. Raises InputError, with the reason, unless it is legal."""

    @abstractmethod
    def move(self, action: int) -> str:
        """The typed form of an action."""

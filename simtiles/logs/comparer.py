"""Holding our game, as it stands, against one logged round or move."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from simtiles.core.batch import Json
from simtiles.core.follower import Follower
from simtiles.core.game import Declaration
from simtiles.core.text import Grid, write_grid
from simtiles.logs.outcome import LANDING, Discrepancy

Cells = Sequence[list[int]]
_ANY = "?"


class Mismatch(Exception):
    """It is a difference, unless chance or an unknown value could be its cause."""

    def __init__(
        self, kind: str, ours: Any, theirs: Any, grids: tuple[Grid, Grid] | None = None
    ) -> None:
        self.kind, self.ours, self.theirs, self.grids = kind, ours, theirs, grids


class Comparer:
    def __init__(self, follower: Follower[Any], game: Declaration, log: Json) -> None:
        self.stops_at_landing = False
        self.follower, self._batch, self._game, self._log = follower, follower.batch, game, log
        self.move = self.round = 0
        self.done: list[str] = []  # the keys that have been compared, once for each time
        self.landing: Discrepancy | None = None  # the first
        self.shown: list[str] = log["board"]  # the last board that both sides had, if still ours

    def same(self, kind: str, ours: Any, theirs: Any) -> None:
        self.done.append(kind)
        if ours != theirs:
            raise Mismatch(kind, ours, theirs)

    def events(self, ours: Json, theirs: Json, settling: bool | None = None) -> None:
        """`settling` picks only those that can, or cannot, happen as pieces come to rest."""
        for key, event in self.follower.EVENTS.items():
            if key in theirs and settling in (None, event.while_settling):
                self.done.append(key)
                own = ours.get(key, [])
                if own != theirs[key] and (event.single or _sorted(own) != _sorted(theirs[key])):
                    raise Mismatch(key, own, theirs[key])

    def values(self, theirs: Json, unsure: Collection[str]) -> list[str]:
        """The score and the notes. Gives those of the `unsure` that are not as logged."""
        keys = [key for key in ("score", *self.follower.NOTES) if theirs.get(key) is not None]
        ours, missed = self.follower.values(keys), []
        for key in keys:
            own, other = ours.get(key), theirs[key]
            if own != other and isinstance(own, dict):
                own = {name: own.get(name) for name in other}
            elif own != other and isinstance(own, float):
                own, other = round(own, 3), round(other, 3)
            if own != other and key in unsure:
                missed.append(key)
            else:
                self.same(key, own, other)
        return missed

    def grids(self, theirs: Json, new: Cells = (), may_land_apart: bool = False) -> None:
        """The tiles in the cells `new` were drawn, so the log's take their place."""
        if theirs.keys().isdisjoint(self.follower.GRIDS):
            self.shown = []
            return
        keys = [key for key in self.follower.GRIDS if key in theirs]
        position, landed_apart, is_ours = self.follower.position(), False, True
        self.done += keys
        for key in keys:
            if position.get(key) == theirs[key] and not new:
                continue
            other = self.follower.tidy(key, theirs[key])
            blank = [" ".join("." * len(row)) for row in other]
            own = self.follower.tidy(key, position.get(key, blank))
            if key == "board":
                is_ours = own == other
                landed_apart = not self._board_fits(own, other, new, may_land_apart)
                boards = own, other
            elif own != other:
                raise Mismatch(key, None, None, (own, other))
        self.shown = theirs.get("board") or position["board"]
        if landed_apart and self.stops_at_landing:
            raise Mismatch(LANDING, None, None, boards)
        if landed_apart and not self.landing:
            self.landing = self.describe(Mismatch(LANDING, None, None, boards))
        if not is_ours and not self.follower.place(position | {"board": theirs["board"]}):
            raise Mismatch("board", None, None, boards)

    def _board_fits(self, own: Grid, other: Grid, new: Cells, may_land_apart: bool) -> bool:
        """False if the pieces only landed elsewhere. Marks the new cells in `own`."""
        drawn = {(row, column): own[row][column] for row, column in new}
        for row, column in drawn:
            own[row][column] = _ANY
        if not _fits(own, other):
            if may_land_apart and self.follower.FALLS and _same_pieces(own, other):
                return False
            raise Mismatch("board", None, None, (own, other))
        for (row, column), token in drawn.items():
            if not self.follower.could_arrive(other[row][column], token):
                own[row][column] = token
                raise Mismatch("board", None, None, (own, other))
        return True

    def take_tiles(self, rows: list[str], new: Cells) -> None:
        """Have the new tiles be those that a later board shows in their cells."""
        position = self._batch.position()
        own, other = (self.follower.tidy("board", each) for each in (position["board"], rows))
        if list(map(len, own)) == list(map(len, other)):
            for row, column in new:
                if self.follower.could_arrive(other[row][column], own[row][column]):
                    own[row][column] = other[row][column]
            self.follower.place(position | {"board": write_grid(own)})

    def refuse_board(self, rows: list[str], reason: str) -> Mismatch:
        ours, theirs = (self.follower.tidy("board", each) for each in (self._batch.board(), rows))
        return Mismatch("board", reason, "the position shown", (ours, theirs))

    def describe(self, found: Mismatch) -> Discrepancy:
        shown = self.shown or self._batch.board()
        if found.kind in self.follower.EVENTS and self.round == 1 and self.shown:
            # The move as we played it: the log's may lack details, or name cells off the board.
            move = {"move": self._log["moves"][self.move - 1]["move"], **self._batch.notes()}
            move["rounds"] = [self._batch.last_round()]
            board = self.follower.tidy("board", shown)
            shown = write_grid(self._game.first_round_board(board, move))
        ours, theirs = map(write_grid, found.grids) if found.grids else (shown, shown)
        place = self.move, self.round or None
        return Discrepancy(found.kind, *place, found.ours, found.theirs, ours, theirs)


def _sorted(events: list[Any]) -> list[Any]:
    return sorted([*event.values()] if isinstance(event, dict) else event for event in events)


def _fits(ours: Grid, theirs: Grid) -> bool:
    return list(map(len, ours)) == list(map(len, theirs)) and all(
        own in (other, _ANY)
        for rows in zip(ours, theirs, strict=True)
        for own, other in zip(*rows, strict=True)
    )


def _same_pieces(ours: Grid, theirs: Grid) -> bool:
    own, other = (Counter(token for row in grid for token in row) for grid in (ours, theirs))
    return own.total() == other.total() and (own - other).keys() <= {_ANY}

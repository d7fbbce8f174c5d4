"""One logged game, played again under our rules, move by move."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from simtiles.core.batch import END, RESOLVING, SCORE, Json
from simtiles.core.errors import InputError
from simtiles.core.follower import Chance, Follower
from simtiles.core.game import Game
from simtiles.core.text import Grid, write_grid

LANDING = "landing"  # the kind of a difference in nothing but where pieces came to rest
_RESUPPLY = 5000  # half of what a game's queue holds
_ANY = "?"


@dataclass(frozen=True)
class Difference:
    kind: str  # a key of the log, or "legal", "rounds", "end" or LANDING
    move: int  # from 1; 0 is the opening
    round: int | None
    ours: Any
    theirs: Any
    # Rows of tokens. For a round's events, both are the board that the round began with.
    our_grid: list[str]
    their_grid: list[str]


@dataclass
class Outcome:
    differences: list[Difference] = field(default_factory=list)  # at most one landing, then another
    # Moves by how far they were compared: "whole", "first_round", "chance" or "unreached".
    moves: Counter[str] = field(default_factory=Counter)
    compared: Counter[str] = field(default_factory=Counter)  # by key


class _Differs(Exception):
    pass


def follow(follower: Follower[Any], game: Game, log: Json) -> Outcome:
    referee = _Referee(follower, game, dict(log))
    with suppress(_Differs):
        referee.play()
    outcome = referee.outcome
    outcome.moves["unreached"] += len(log["moves"]) - outcome.moves.total()
    return outcome


class _Referee:
    def __init__(self, follower: Follower[Any], game: Game, log: Json) -> None:
        self.outcome = Outcome()
        self._follower, self._batch, self._game, self._log = follower, follower.batch, game, log
        self._unknown = follower.begin(log)
        self._tiles: list[str] = log.get("refill_queue", [])
        self._supplied_from, self._move, self._round = 0, 0, 0
        self._shown: list[str] = log["board"]  # the last board that both sides had
        self._end_is_known = True

    def play(self) -> None:
        follower, log = self._follower, self._log
        if not follower.resume(log):
            self._cannot_hold(log)
        follower.supply(self._tiles)
        for self._move, move in enumerate(log["moves"], 1):
            self._round = 0
            if follower.words[END]:
                if self._end_is_known:
                    self._differ("end", self._end(), "play goes on")
                follower.resume(self._batch.position())
            first_tile = self._first_tile()
            if self._is_played(move) and not self._play(move, first_tile):
                return
        if log.get("end") and self._end_is_known and log["end"] != "capped":
            self._compare("end", self._end() or "play goes on", log["end"])

    def _end(self) -> str:
        return self._game.end_names[int(self._follower.words[END])]

    def _is_played(self, move: Json) -> bool:
        self.outcome.compared["legal"] += 1
        try:
            self._follower.actions[0] = self._follower.action(move)
        except InputError as error:
            if move.get("legal", True):
                self._differ("legal", f"illegal: {error}", f"{move['move']} was played")
            self.outcome.moves["whole"] += 1
            return False
        if not move.get("legal", True):
            self._differ("legal", "legal", f"{move['move']} was refused")
        return True

    def _play(self, move: Json, first_tile: int) -> bool:
        """False if there is no board to go on from."""
        follower, rounds = self._follower, move.get("rounds")
        may_stop_early = self._move == len(self._log["moves"]) and follower.cuts_short(
            self._unknown
        )
        while (chance := follower.step()) < Chance.ALL and follower.words[RESOLVING]:
            self._round += 1
            if rounds is not None:
                if self._round > len(rounds):
                    self._differ("rounds", f"{self._round} or more", len(rounds))
                self._compare_round(rounds[self._round - 1], chance)
            if chance or may_stop_early:
                chance = chance or Chance.ALL
                break
        if chance:
            self.outcome.moves["first_round" if chance == Chance.NEW_TILES else "chance"] += 1
            return self._take_over(move, first_tile)
        played, self._round = self._round, 0
        if rounds is not None:
            self._compare("rounds", played, len(rounds))
        self._compare_move(move)
        self.outcome.moves["whole"] += 1
        return True

    def _first_tile(self) -> int:
        """The place in the log's queue of the coming move's first tile."""
        place = self._supplied_from + (used := self._follower.used())
        if used > _RESUPPLY:
            self._supply(place)
        return place

    def _supply(self, place: int) -> None:
        self._supplied_from = place
        self._follower.supply(self._tiles[place : place + 2 * _RESUPPLY])

    def _take_over(self, move: Json, first_tile: int) -> bool:
        """Go on from the log's own position and figures."""
        follower, self._end_is_known, self._round = self._follower, False, 0
        if any(key not in move for key in self._batch.position()):
            return False
        taken = follower.used() + self._supplied_from - first_tile
        if not follower.resume(move):
            self._cannot_hold(move)
        self._unknown, self._shown = follower.adopt(move), move["board"]
        if "refills" in move or follower.ONE_TILE_A_MOVE:
            self._supply(first_tile + move.get("refills", taken))
        else:  # nothing says how many tiles the rest of the move took
            self._supply(len(self._tiles))
        return True

    def _compare_round(self, theirs: Json, chance: Chance) -> None:
        ours = self._batch.last_round()
        for key, event in self._follower.EVENTS.items():
            if key in theirs and not (event.while_settling and chance == Chance.SETTLING):
                self.outcome.compared[key] += 1
                own = ours.get(key, [])
                if own != theirs[key] and (event.single or _sorted(own) != _sorted(theirs[key])):
                    self._differ(key, own, theirs[key])
        if chance < Chance.SETTLING:
            new = [cell for cell, _ in self._batch.arrivals()] if chance else []
            self._compare_grids(theirs, new)

    def _compare_move(self, theirs: Json) -> None:
        self._compare_grids(theirs, [])
        follower = self._follower
        ours = {"score": int(follower.words[SCORE]), **self._batch.notes()}
        for key in ("score", *follower.NOTES):
            if theirs.get(key) is not None and key not in self._unknown:
                own, other = ours.get(key), theirs[key]
                if isinstance(own, dict):
                    own = {name: own.get(name) for name in other}
                self._compare(key, own, round(other, 3) if isinstance(other, float) else other)
        self._end_is_known = not (self._unknown - {"score"})
        if self._unknown:
            known = {key: value for key, value in ours.items() if key not in self._unknown}
            self._unknown = follower.adopt(theirs | known)

    def _compare_grids(self, theirs: Json, new: list[list[int]]) -> None:
        """The tiles in the cells `new` may be any."""
        if "board" not in theirs and theirs.keys().isdisjoint(self._game.grids):
            self._shown = []
            return
        position, landed_apart = self._batch.position(), None
        for key in (key for key in self._game.grids if key in theirs):
            self.outcome.compared[key] += 1
            if position.get(key) == theirs[key]:
                continue
            other = self._follower.tidy(key, theirs[key])
            blank = [" ".join("." * len(row)) for row in other]
            own = self._follower.tidy(key, position.get(key, blank))
            for row, column in new if key == "board" else ():
                own[row][column] = _ANY
            if not _fits(own, other):
                if key != "board" or not self._follower.FALLS or not _same_pieces(own, other):
                    self._differ(key, None, None, (own, other))
                landed_apart = own, other
        self._shown = theirs.get("board") or position["board"]
        if landed_apart:
            if not self.outcome.differences:
                self._note(LANDING, None, None, landed_apart)
            if not self._follower.place(position | {"board": theirs["board"]}):
                self._differ("board", None, None, landed_apart)

    def _compare(self, kind: str, ours: Any, theirs: Any) -> None:
        self.outcome.compared[kind] += 1
        if ours != theirs:
            self._differ(kind, ours, theirs)

    def _cannot_hold(self, theirs: Json) -> None:
        ours, other = (
            self._follower.tidy("board", p["board"]) for p in (self._batch.position(), theirs)
        )
        reason = "this level has other cells, elements or layers"
        self._differ("board", reason, "the position shown", (ours, other))

    def _note(self, kind: str, ours: Any, theirs: Any, grids: tuple[Grid, Grid] | None) -> None:
        shown = self._shown or self._batch.board()
        if grids is None and kind in self._follower.EVENTS and self._round == 1 and self._shown:
            move = self._log["moves"][self._move - 1]
            board = self._follower.tidy("board", shown)
            shown = write_grid(self._game.first_round_board(board, move))
        rows = (shown, shown) if grids is None else (write_grid(grids[0]), write_grid(grids[1]))
        difference = Difference(kind, self._move, self._round or None, ours, theirs, *rows)
        self.outcome.differences.append(difference)

    def _differ(
        self, kind: str, ours: Any, theirs: Any, grids: tuple[Grid, Grid] | None = None
    ) -> None:
        self._note(kind, ours, theirs, grids)
        raise _Differs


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

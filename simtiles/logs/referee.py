"""One logged game, played again under our rules, move by move."""

from collections import Counter
from dataclasses import replace
from math import inf
from typing import Any

from simtiles.core.batch import CAPPED, END, MOVES, OUT_OF_MOVES, SCORE, Json
from simtiles.core.errors import InputError
from simtiles.core.follower import Follower
from simtiles.core.game import Declaration
from simtiles.logs.comparer import Comparer, Mismatch
from simtiles.logs.logged_move import Knowledge, LoggedMove, Unfollowed
from simtiles.logs.outcome import (
    EARLIER_VALUES,
    NEW_TILES,
    NO_DRAW,
    NO_MOVES,
    NO_POSITION,
    Outcome,
)

DRAWS = 4096  # the most that are tried, from one logged position to the next
_LATER_DRAWS = 32  # in a game that is undecided already, so that a wrong log does not take hours
_RESUPPLY = 5000  # half of what a game's queue holds
_GOES_ON = "play goes on"
_CANNOT_HOLD = "this level has other cells, elements or layers"


def follow(follower: Follower[Any], game: Declaration, log: Json, draws: int = DRAWS) -> Outcome:
    return Referee(follower, game, log, draws).judge()


class Referee:
    def __init__(self, follower: Follower[Any], game: Declaration, log: Json, draws: int) -> None:
        self._outcome, self._follower, self._game = Outcome(), follower, game
        self._log = dict(log)  # a follower may fill in the opening
        self._comparer = Comparer(follower, game, self._log)
        self._known = Knowledge(set(), draws)
        self._tiles: list[str] = log.get("refill_queue", [])
        self._supplied_from = 0
        self._played = 0  # moves that the client did not refuse
        self._least_score = 0
        self._has_position = self._has_end = True  # ours are surely the client's
        self._has_notes = False  # they are up to date, as after a move that we played
        self._reason = EARLIER_VALUES  # for which the last move left something unknown

    def judge(self) -> Outcome:
        outcome, comparer = self._outcome, self._comparer
        try:
            self._open()
            for comparer.move, move in enumerate(self._log["moves"], 1):
                comparer.round = 0
                self._follow(move)
            self._finish()
        except Mismatch as found:
            difference = comparer.describe(found)
            if not self._has_position:  # ours is then a board that the client never had
                difference = replace(difference, our_grid=[], their_grid=[])
            outcome.differences.append(difference)
        outcome.differences[:0] = [comparer.landing] if comparer.landing else []
        outcome.compared.update(comparer.done)
        outcome.moves["unreached"] += len(self._log["moves"]) - outcome.moves.total()
        return outcome

    def _open(self) -> None:
        follower, log = self._follower, self._log
        self._known.unsure = follower.begin(log)
        deal_ended = bool(follower.words[END])
        if not follower.resume(log):
            raise self._comparer.refuse_board(log["board"], _CANNOT_HOLD)
        for key, ours, theirs in follower.opening_facts(log):
            if ours != theirs:
                raise Mismatch(key, ours, theirs)
        for tile in sorted(set(self._tiles)):
            if not follower.could_arrive(tile):
                raise Mismatch("refill_queue", f"{tile} is never dealt", f"{tile} arrives")
        follower.supply(self._tiles)
        self._least_score = int(follower.words[SCORE])
        if not log["moves"]:  # whether a game ends at once is judged as it is dealt
            self._has_end = not deal_ended and follower.batch.legal(follower.live).any()

    def _follow(self, move: Json) -> None:
        follower, comparer, is_played = self._follower, self._comparer, move.get("legal", True)
        if follower.words[END]:
            if self._has_end:
                raise Mismatch("end", self._end(), _GOES_ON)
            self._play_on()
        if is_played and self._played == follower.move_limit and not follower.adds_moves:
            raise Mismatch("end", self._game.end_names[OUT_OF_MOVES], _GOES_ON)
        self._played += is_played
        first_tile, done = self._first_tile(), len(comparer.done)
        try:
            self._choose(move)
        except InputError as error:
            if is_played:
                comparer.same("legal", f"illegal: {error}", f"{move['move']} was played")
        else:
            if not is_played and self._has_position:
                comparer.same("legal", "legal", f"{move['move']} was refused")
        if not self._has_position:
            self._outcome.moves["unreached"] += 1
            self._note_gap(self._reason)
            self._note_gap(NO_POSITION)
            self._list_missed(move, done)
            self._take_over(move, first_tile, 0)
            return
        comparer.done.append("legal")
        if is_played:
            self._play(move, first_tile, done)
        else:
            self._stand_still(move)

    def _choose(self, move: Json) -> None:
        """Raises InputError if the move is illegal here, or, with no position, on any board."""
        if self._has_position:
            self._follower.actions[0] = self._follower.action(move)
        else:
            self._follower.check_form(move)

    def _new_move(self, move: Json) -> LoggedMove:
        is_last = self._comparer.move == len(self._log["moves"])
        return LoggedMove(self._comparer, self._known, move, is_last)

    def _play(self, move: Json, first_tile: int, done: int) -> None:
        played, known = self._new_move(move), self._known
        try:
            played.play()
        except Unfollowed as stop:
            self._outcome.moves["first_round" if stop.reason == NEW_TILES else "chance"] += 1
            self._outcome.had_chance, self._reason = True, stop.reason
            self._list_missed(move, done)
            self._take_over(move, first_tile, played.earned)
            return
        self._outcome.had_chance |= played.had_chance
        self._outcome.moves["whole"] += 1
        self._reason = EARLIER_VALUES if played.has_position else NO_POSITION
        if played.missed or not played.has_position:
            self._list_missed(move, done)
        self._check_score(move, played.earned)
        unsure = known.unsure
        if unsure or played.doubt:
            # Another draw might have given the same position, and other figures.
            lacking = self._follower.lacks(move)
            known.unsure = lacking if played.doubt else lacking & unsure
        self._has_position, self._has_notes = played.has_position, not played.missed
        self._has_end = played.has_end and (known.unsure | set(played.missed)) <= {"score"}
        if played.missed:
            given = {key: value for key, value in move.items() if value is not None}
            known.unsure |= self._follower.adopt(
                self._follower.values(self._follower.NOTES) | given
            )

    def _stand_still(self, move: Json) -> None:
        """A refused move changes nothing."""
        comparer, follower = self._comparer, self._follower
        for each in move.get("rounds", ()):
            comparer.events({}, each)
            comparer.grids(each)
        comparer.grids(move)
        lasting = {key: value for key, value in move.items() if key not in follower.OF_ONE_MOVE}
        unsure = self._known.unsure | set(() if self._has_notes else follower.NOTES)
        self._outcome.moves["whole"] += 1
        if missed := comparer.values(lasting, unsure):
            self._outcome.not_compared.update(missed)
            self._note_gap(EARLIER_VALUES)
        self._check_score(move, 0)

    def _note_gap(self, reason: str) -> None:
        self._outcome.gaps.setdefault(reason, self._comparer.move)
        if reason in (NO_DRAW, NEW_TILES):
            self._known.draws = min(self._known.draws, _LATER_DRAWS)

    def _list_missed(self, move: Json, done: int) -> None:
        follower = self._follower
        of_round = (*follower.GRIDS, *follower.EVENTS)
        of_move = (*follower.GRIDS, "score", *follower.NOTES, "rounds")
        logged = Counter(key for key in of_move if move.get(key) is not None)
        logged.update(key for each in move.get("rounds", ()) for key in of_round if key in each)
        if missed := logged - Counter(self._comparer.done[done:]):
            self._outcome.not_compared += missed
            self._note_gap(self._reason)

    def _check_score(self, move: Json, earned: int) -> None:
        """No step of any game takes points away."""
        self._least_score += earned
        if (score := move.get("score")) is not None:
            if score < self._least_score:
                raise Mismatch("score", f"{self._least_score} or more", score)
            self._least_score = score

    def _take_over(self, move: Json, first_tile: int, earned: int) -> None:
        """Go on from the log's own position and figures, if it has them."""
        follower, comparer = self._follower, self._comparer
        comparer.round = 0
        self._has_end = self._has_notes = False
        self._has_position = follower.grids <= move.keys()
        follower.words[MOVES], follower.words[END] = self._played, 0
        if self._has_position:
            if not follower.resume(move):
                raise comparer.refuse_board(move["board"], _CANNOT_HOLD)
            if self._played and (reason := follower.unrest()):
                raise comparer.refuse_board(move["board"], reason)
            self._known.unsure, comparer.shown = follower.adopt(move), move["board"]
        self._check_score(move, earned)
        if not move.get("legal", True):
            self._supply(first_tile)
        elif follower.one_tile_a_move:
            self._supply(first_tile + 1)
        elif "refills" in move:
            self._supply(first_tile + move["refills"])
        else:  # nothing says how many tiles the rest of the move took
            self._supply(len(self._tiles))

    def _play_on(self) -> None:
        """Our game ended on a guess, and the client's went on."""
        follower, wrong = self._follower, self._known.unsure - {"score"}
        follower.resume(follower.batch.position())
        ours = follower.values(follower.NOTES)
        self._known.unsure |= follower.adopt({key: ours[key] for key in ours.keys() - wrong})

    def _first_tile(self) -> int:
        """The place in the log's queue of the coming move's first tile."""
        place = self._supplied_from + (used := self._follower.used())
        if used > _RESUPPLY:
            self._supply(place)
        return place

    def _supply(self, place: int) -> None:
        self._supplied_from = place
        self._follower.supply(self._tiles[place : place + 2 * _RESUPPLY])

    def _end(self) -> str:
        return self._game.end_names[int(self._follower.words[END])] or _GOES_ON

    def _finish(self) -> None:
        comparer, has_moves = self._comparer, bool(self._log["moves"])
        if reason := self._follower.contradiction():
            raise Mismatch("board", reason, "the position shown")
        if theirs := self._log.get("end"):
            # A client may stop a game wherever it likes, as `max_moves` does.
            stopped = (self._end(), theirs) == (_GOES_ON, self._game.end_names[CAPPED])
            ours = theirs if stopped else self._end()
            if self._has_end or (self._has_notes and ours == theirs):
                comparer.same("end", ours, theirs)
            elif self._cannot_end(theirs):
                raise Mismatch("end", f"it cannot be {theirs}", theirs)
            else:
                self._outcome.not_compared["end"] += 1
                self._note_gap(self._reason if has_moves else NO_MOVES)
        if not has_moves and not (self._outcome.seeded and theirs):
            self._note_gap(NO_MOVES)

    def _may_have_run_out(self) -> bool:
        limit = self._follower.move_limit
        return self._played == limit or (
            self._follower.adds_moves and self._played > (limit or inf)
        )

    def _cannot_end(self, end: str) -> bool:
        """Whatever it is that we do not know."""
        names, last = self._game.end_names, [self._log, *self._log["moves"]][-1]
        return (
            end not in (*self._game.ends, names[CAPPED])
            or (end == names[OUT_OF_MOVES] and not self._may_have_run_out())
            or self._follower.rules_out(end, last, self._has_position)
        )

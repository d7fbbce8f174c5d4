"""One logged move, played round by round.

While nothing is in doubt, a mismatch is a difference. Once chance has stepped in, it only shows
that our draw was not the client's, so we go back to that step and draw again. A draw stands when
it gives the next logged position exactly. If the log has each round's, the draws of one round are
settled before the next is played: two draws of 1 in 50 take 100 tries, and not 2,500.
"""

from dataclasses import dataclass
from typing import NamedTuple

from simtiles.core.batch import RESOLVING, SCORE, Array, Json
from simtiles.core.follower import Chance
from simtiles.core.streams import EFFECTS, TILES
from simtiles.logs.comparer import Comparer, Mismatch
from simtiles.logs.outcome import EARLIER_VALUES, NEW_TILES, NO_DRAW, NO_POSITION

# A search gives up once this many draws, and so many more for each result seen, gave no new result.
_PATIENCE, _PATIENCE_FOR_EACH = 256, 8


class Unfollowed(Exception):
    """The rest of the move cannot be compared."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass
class Knowledge:
    """What the referee knows as a move begins."""

    unsure: set[str]  # running values, such as the score, of which ours are only a guess
    draws: int  # the most that one search may try


class _Fork(NamedTuple):
    """How things stood before a step that drew."""

    words: Array
    round: int
    done: int
    doubt: str
    guessed: bool


class LoggedMove:
    def __init__(self, comparer: Comparer, known: Knowledge, move: Json, is_last: bool) -> None:
        self._comparer, self._follower, self._known = comparer, comparer.follower, known
        self._move, self._is_last = move, is_last
        self._rounds: list[Json] | None = move.get("rounds")
        words = self._follower.words
        self._first_score, self._first_tiles = int(words[SCORE]), words[TILES]
        self._first_used = self._follower.used()
        self._fork: _Fork | None = None
        self._guessed = False  # new tiles were taken from the board after the whole move
        self._certain = 0  # how many of the comparer's `done` stand, if the rest is given up
        self.doubt = ""  # why a mismatch would now prove nothing
        self.earned = 0  # points, whatever the rest of the move holds
        self.had_chance = False
        self.has_position = self.has_end = True  # ours are the client's, once it is played
        self.missed: list[str] = []  # unsure values that were not as logged

    def play(self) -> None:
        """Raises Mismatch for a difference, or Unfollowed."""
        finished = False
        while not finished:
            self._fork = None
            try:
                finished = self._play_to_position()
            except (Mismatch, Unfollowed) as failure:
                if not self.doubt:
                    raise
                finished = self._search(self._reason_for(failure))
            self._certain = len(self._comparer.done)

    def _search(self, reason: str) -> bool:
        """Draw again, until the next logged position comes of it."""
        comparer, words, fork = self._comparer, self._follower.words, self._fork
        results, last_new, certain = set[bytes](), 0, self._certain
        for draw in range(self._known.draws):
            if not fork or draw - last_new > _PATIENCE + _PATIENCE_FOR_EACH * len(results):
                break
            words[:], comparer.round, done, self.doubt, self._guessed = fork
            del comparer.done[done:]
            words[EFFECTS] = draw
            try:
                return self._play_to_position()
            except (Mismatch, Unfollowed) as failure:
                if not self.doubt:
                    raise  # a shuffle fits, and something that it cannot change does not
                # A wrong draw can run beyond a queue that is enough for the right one.
                if reason == NEW_TILES and words[TILES] == self._first_tiles:
                    reason = self._reason_for(failure)
            if (result := words[RESOLVING:].tobytes()) not in results:
                results.add(result)
                last_new = draw
        del comparer.done[certain:]
        raise Unfollowed(reason)

    def _reason_for(self, failure: Exception) -> str:
        if isinstance(failure, Unfollowed):
            return failure.reason
        return NEW_TILES if self._guessed else self.doubt

    def _play_to_position(self) -> bool:
        """Up to the next whole position that is logged. True if that is the end of the move."""
        comparer, follower, words = self._comparer, self._follower, self._follower.words
        rounds = self._rounds
        while True:
            before = (words.copy(), comparer.round, len(comparer.done), self.doubt, self._guessed)
            was_sure, chance = not self.doubt, self._step()
            if chance:
                self.had_chance = True
                if chance > Chance.NEW_TILES or follower.shuffled():
                    self._fork = self._fork or _Fork(*before)
            if self._known.unsure and follower.hangs_on(self._known.unsure, self._is_last):
                self._begin_doubt(EARLIER_VALUES)
            if chance == Chance.ALL:
                self._begin_chance(comparer.round)
            if not self.doubt:
                self.earned = int(words[SCORE]) - self._first_score
            if not words[RESOLVING]:
                self._close(chance)
                return True
            comparer.round += 1
            if rounds is not None and comparer.round > len(rounds):
                raise Mismatch("rounds", f"{comparer.round} or more", len(rounds))
            if not (rounds or chance):
                comparer.shown = []
                continue
            theirs = rounds[comparer.round - 1] if rounds else {}
            ours = self._compare_round(theirs, chance)
            if self.doubt and follower.grids <= theirs.keys():
                # If the log tells all that a round did, any draw that fits leaves the same game.
                told = chance == Chance.SETTLING or all(
                    key in theirs and key in follower.EVENTS for key in ours
                )
                if was_sure and told and self.doubt == NO_DRAW and not follower.hides_a_draw():
                    self.doubt = ""
                return False

    def _step(self) -> Chance:
        return self._follower.step()

    def _begin_doubt(self, reason: str) -> None:
        if not self.doubt:
            self.doubt, self._certain = reason, len(self._comparer.done)

    def _begin_chance(self, rounds_past: int) -> None:
        later = [*(self._rounds or ())[rounds_past:], self._move]
        if not any(self._follower.grids <= each.keys() for each in later):
            raise Unfollowed(NO_POSITION)
        self._begin_doubt(NO_DRAW)

    def _compare_round(self, theirs: Json, chance: Chance) -> Json:
        comparer, follower = self._comparer, self._follower
        ours = follower.batch.last_round() if self._rounds else {}
        if chance == Chance.SETTLING:
            comparer.events(ours, theirs, settling=False)
            self._begin_chance(comparer.round - 1)
            comparer.events(ours, theirs, settling=True)
        else:
            comparer.events(ours, theirs)
        new = follower.drawn_cells() if chance else ()
        comparer.grids(theirs, new, may_land_apart=not self.doubt)
        if new and "board" not in theirs:
            may_be_last = self._rounds is None or comparer.round == len(self._rounds)
            if self._guessed and may_be_last:
                raise Mismatch("rounds", comparer.round, "fewer")
            if not (may_be_last and follower.grids <= self._move.keys()):
                raise Unfollowed(NEW_TILES)
            # It stays a guess: new tiles can match among themselves, and leave no other trace.
            self._begin_doubt(NEW_TILES)
            self._guessed = True
            comparer.take_tiles(self._move["board"], new)
        return ours

    def _close(self, chance: Chance) -> None:
        comparer, follower, move = self._comparer, self._follower, self._move
        played, comparer.round = comparer.round, 0
        if self._rounds is not None:
            comparer.same("rounds", played, len(self._rounds))
        shuffled = bool(chance) and follower.shuffled()
        new = follower.drawn_cells() if chance and not shuffled else ()
        if self.doubt and "score" in move and "score" not in self._known.unsure:
            # Most draws fail here, which is much quicker than on the board.
            comparer.values({"score": move["score"]}, ())
            comparer.done.pop()
        if (shuffled or new) and "board" not in move:
            self.has_position = False
            comparer.grids({} if shuffled else move)
        else:
            if shuffled and not follower.take_shuffle(move):
                self._begin_doubt(NO_DRAW)
                raise Mismatch("board", "a shuffle of the same pieces", "other pieces")
            comparer.grids(move, new, may_land_apart=not (self.doubt or chance))
        self.has_end = not (new and self.doubt)  # it was judged with other tiles
        self.missed = comparer.values(move, self._known.unsure)
        self._compare_refills()

    def _compare_refills(self) -> None:
        follower, theirs = self._follower, self._move.get("refills")
        ours = follower.refills(self._first_used, follower.words[TILES] != self._first_tiles)
        if theirs is not None and ours is not None:
            self._comparer.same("refills", ours, theirs)

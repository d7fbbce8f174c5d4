"""A game that we exported, played again from its seed, so that all of its chance is followed."""

from collections.abc import Iterable
from typing import Any

from simtiles.core.batch import END, SCORE, Json
from simtiles.core.follower import Chance, Follower
from simtiles.core.game import Declaration
from simtiles.logs.comparer import Comparer, Mismatch
from simtiles.logs.logged_move import Knowledge, LoggedMove
from simtiles.logs.outcome import Outcome
from simtiles.logs.reader import SEED
from simtiles.logs.referee import Referee
from simtiles.play import tally


def follow_seed(follower: Follower[Any], game: Declaration, log: Json) -> Outcome | None:
    """None unless the seed deals the log's opening. The follower must have followed no client."""
    seed, index = map(int, log[SEED].split(":"))
    follower.words[:] = 0
    tally.start_games(follower.words.reshape(1, -1), 1, seed, index)
    follower.batch.deal(follower.live)
    dealt = follower.batch.position() | {"score": int(follower.words[SCORE])}
    dealt |= follower.opening_notes()
    if any(log[key] != dealt.get(key) for key in (*dealt, *follower.GRIDS) if key in log):
        return None
    return _SeededReferee(follower, game, log, 0).judge()


class _SeededReferee(Referee):
    def _open(self) -> None:
        self._outcome.seeded = self._has_notes = self._comparer.stops_at_landing = True
        self._arrived: list[Any] = []

    def _choose(self, move: Json) -> None:
        self._follower.actions[0] = self._follower.batch.action(move["move"])

    def _first_tile(self) -> int:
        return 0

    def _new_move(self, move: Json) -> LoggedMove:
        is_last, queue = move is self._log["moves"][-1], self._log.get("refill_queue")
        return _SeededMove(self._comparer, self._known, move, is_last, queue, self._arrived)

    def _finish(self) -> None:
        if self._log.get("end") and self._tiles:
            self._comparer.same("refill_queue", _count(self._arrived), _count(self._tiles))
        super()._finish()


class _SeededMove(LoggedMove):
    def __init__(
        self,
        comparer: Comparer,
        known: Knowledge,
        move: Json,
        is_last: bool,
        queue: list[str] | None,
        arrived: list[Any],
    ) -> None:
        super().__init__(comparer, known, move, is_last)
        self._queue, self._arrived, self._first = queue, arrived, len(arrived)

    def _step(self) -> Chance:
        follower = self._follower
        follower.batch.step(follower.live, follower.actions, True)
        self._arrived += follower.batch.arrivals()
        return Chance.NONE

    def _compare_round(self, theirs: Json, chance: Chance) -> Json:
        ours = super()._compare_round(theirs, chance)
        self._compare_trace(ours, theirs, self._follower.TRACED_ROUND_KEYS)
        return ours

    def _compare_refills(self) -> None:
        ours = [str(tile) for _, tile in self._arrived[self._first :]]
        if self._queue is not None:
            theirs = self._queue[self._first : len(self._arrived)]
            self._comparer.same("refill_queue", " ".join(ours), " ".join(theirs))
        if "refills" in self._move:
            self._comparer.same("refills", len(ours), self._move["refills"])
        # A trace that `max_moves` cut off tells of its last move as of one that ended the game.
        is_cut_off = self._is_last and not self._follower.words[END]
        if not is_cut_off and (keys := self._move.keys() & self._follower.TRACED_MOVE_KEYS):
            self._compare_trace(self._follower.batch.notes(), self._move, sorted(keys))

    def _compare_trace(self, ours: Json, theirs: Json, keys: Iterable[str]) -> None:
        for key in keys:
            if key in theirs and ours.get(key) != theirs[key]:
                raise Mismatch(f"the trace's {key}", str(ours.get(key)), ascii(theirs[key])[:500])


def _count(tiles: list[Any]) -> str:
    return f"{len(tiles)} tiles"

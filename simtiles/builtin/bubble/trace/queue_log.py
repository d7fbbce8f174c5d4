"""The bubbles of a game in the order in which they were dealt, for a log's `refill_queue`."""

from simtiles.builtin.bubble.records import NO_COLOR, State


class QueueLog:
    """Each has the color that it was shot with, so that the list deals the same game again.

    One that a swap holds back may yet be redrawn, so it and those that pass it have to wait.
    """

    def __init__(self) -> None:
        self.settled: list[int] = []  # by the last step
        self._held, self._passed = 0, list[int]()

    def note(self, game: State, before: State, can_swap: bool) -> None:
        has_shot, self.settled = not before.resolving and game.color != NO_COLOR, []
        if has_shot and can_swap and game.swaps > before.swaps:
            self._held = int(game.queue[1])
            self._passed.append(int(game.color))
        elif has_shot or (game.end and self._passed):
            first = int(game.color) if has_shot else self._held
            self.settled, self._passed = [first, *self._passed], []

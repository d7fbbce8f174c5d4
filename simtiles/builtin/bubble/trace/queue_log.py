"""The bubbles of a game in the order in which they were dealt, for a log's `refill_queue`."""

from simtiles.builtin.bubble.records import NO_COLOR, State


def has_shot(game: State, before: State) -> bool:
    """Whether the step from `before` took a bubble from the queue."""
    return not before.resolving and bool(game.color != NO_COLOR)


class QueueLog:
    """With swaps. Each has the color that it was shot with, so the list deals the game again.

    One that a swap holds back may yet be redrawn, so it and those that pass it have to wait.
    """

    def __init__(self) -> None:
        self.settled: list[int] = []  # by the last step
        self._held, self._passed = 0, list[int]()

    def note(self, game: State, before: State) -> None:
        shot, self.settled = has_shot(game, before), []
        if shot and game.swaps > before.swaps:
            self._held = int(game.queue[1])
            self._passed.append(int(game.color))
        elif shot or (game.end and self._passed):
            first = int(game.color) if shot else self._held
            self.settled, self._passed = [first, *self._passed], []

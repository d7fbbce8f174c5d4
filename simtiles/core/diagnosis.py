"""What a game measures of a level, to say why it is hard."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

EXTRA_MOVES = 5  # what a game that ran out of moves is played on for
GOAL_MOVES, GOAL_PARTS = 1000, 10_000  # goals are followed for so many moves, in so many parts

# The sums that playing a level adds to its histograms, beside each heat map's.
# By move, goal, whether the game ended there, and the value or its square.
GOALS_LEFT = "goals"
# Wins by the number of extra moves. At 0: the times that a plugin could not play on.
LATE_WINS = "late_wins"
# Only for a journey with offers: by game number, the extra moves with which it wins.
LATE_GAMES = "late_games"
# Only for a user's game: the batches in which its code read the move limit. Games under one limit
# then say nothing of another.
SAW_LIMIT = "saw_limit"
_NEAR = 0.1


@dataclass(frozen=True)
class Heat:
    """A whole number for each cell of a finished game, averaged over games."""

    name: str
    title: str
    meaning: str
    rows: int
    columns: int
    # Among lost games it is 0 or 1, and its mean is a share. Among all it is a count.
    among: Literal["all", "lost"] = "all"
    # Goes before a place, as in "Bubbles are left" (in the top row). Without one, it is only drawn.
    phrase: str = ""

    @property
    def key(self) -> str:
        """Of its histogram, which holds each cell's sum and then its sum of squares."""
        return f"heat_{self.name}"


@dataclass(frozen=True)
class Diagnosis:
    """The functions are given the rules, but for `distance`."""

    heat: Callable[[Any], Sequence[Heat]] = lambda _: ()
    # Each goal has a counter `left_NAME`, in `GOAL_PARTS` of it, and a metric `bottleneck_NAME`.
    goals: Callable[[Any], Sequence[str]] = lambda _: ()
    # Given per-game columns: the share of the way to a win that each game had still to go.
    distance: Callable[[Mapping[str, Any]], Any] = lambda games: 1.0 - games["won"]
    # The named mechanics of a level, which a model of players may never have met.
    mechanics: Callable[[Any], Collection[str]] = lambda _: ()
    # What else that model takes of a level: its kinds of goal, and its number of colors.
    goal_kinds: Callable[[Any], Collection[str]] = lambda _: ()
    colors: Callable[[Any], int] = lambda _: 0
    near_misses: str = ""  # the metric for the losses that nearly won
    near_miss_column: str = ""  # the flag behind that metric
    stall_column: str = ""  # the most moves in a row that brought no goal nearer
    leftover_rule: str = ""  # the rule that pays for unused moves

    def is_near_miss(self, games: Mapping[str, Any]) -> Any:
        if self.near_miss_column:
            return games[self.near_miss_column] > 0
        return self.distance(games) <= _NEAR


def saw_limit(histograms: Mapping[str, Any]) -> bool:
    return SAW_LIMIT in histograms and histograms[SAW_LIMIT].size > 0

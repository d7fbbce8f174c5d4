"""What following one logged game found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

LANDING = "landing"  # the kind of a difference in nothing but where pieces came to rest

# Why something in a log was not compared.
NO_MOVES = "no_moves"
NEW_TILES = "new_tiles"  # neither a queue nor a board shows them
NO_POSITION = "no_position"  # none is logged to hold a draw against, or to go on from
NO_DRAW = "no_draw"  # none that was tried gives what is logged
EARLIER_VALUES = "earlier_values"  # such as the score before the move


@dataclass(frozen=True)
class Discrepancy:
    kind: str  # a key of the log, or "legal", "rounds", "end" or LANDING
    move: int  # from 1; 0 is the opening
    round: int | None
    ours: Any
    theirs: Any
    # Rows of tokens. For a round's events, both are the board that the round began with.
    # They are empty if the position was not known.
    our_grid: list[str]
    their_grid: list[str]


@dataclass
class Outcome:
    differences: list[Discrepancy] = field(default_factory=list)  # a landing, then one other
    # Moves by how far they were compared: "whole", "first_round", "chance" or "unreached".
    moves: Counter[str] = field(default_factory=Counter)
    compared: Counter[str] = field(default_factory=Counter)  # by key
    not_compared: Counter[str] = field(default_factory=Counter)  # likewise
    gaps: dict[str, int] = field(default_factory=dict)  # each reason for that, with its first move
    had_chance: bool = False  # the log's own tiles did not decide every step
    seeded: bool = False  # all its chance was followed from its seed

    @property
    def status(self) -> str:
        return "fail" if self.differences else "undecided" if self.gaps else "pass"

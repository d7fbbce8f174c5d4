"""How a game's positions and traces are shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from simtiles.core.scene import Painter
from simtiles.core.text import Grid
from simtiles.core.wording import Wording


@dataclass(frozen=True, eq=False, kw_only=True)
class Presentation:
    move_example: str
    painter: Callable[[Any], Painter]  # given the rules
    wording: Callable[[Any], Wording] = Wording  # likewise
    # The board that a move's first round acts on, given the one before and the trace's move.
    first_round_board: Callable[[Grid, Mapping[str, Any]], Grid] = lambda board, _: board
    staggered: bool = False  # a hexagonal grid, whose scenes have `indents`
    grids: tuple[str, ...] = ("board",)  # the keys of a trace that hold a position
    removals: tuple[str, ...] = ("cleared",)  # the keys of a round that list cells that it emptied
    # The keys of a round that list a `cell` and an `element`. The first one's cells are marked.
    element_events: tuple[str, ...] = ()
    # Given a trace's move: whether what changed after its last round was the doing of elements.
    may_have_acted: Callable[[Mapping[str, Any]], bool] = lambda _: False
    cell_notation: str = ""  # how a cell of several layers reads as text
    # The position that some rules declare, before any deal. Without it, one is dealt to show.
    sketch: Callable[[Any], Mapping[str, Any]] | None = None

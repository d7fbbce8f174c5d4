"""Match-3: a timed swap game with line, bomb and rainbow specials, and levels with goals."""

from collections.abc import Mapping
from typing import Any

from simtiles.core.game import Bars, Game, Look, Measure, Spread
from simtiles.core.text import Grid
from simtiles.games.match3 import measures, rules


def _look(token: str) -> Look:
    if token[0] in rules.LETTERS:
        return Look(rules.LETTERS.index(token[0]), token[1:])
    return Look(solid=False) if token == "#" else Look(mark=token)


def _after_swap(board: Grid, move: Mapping[str, Any]) -> Grid:
    (r1, c1), (r2, c2) = (map(int, cell.split(",")) for cell in move["move"].split("-"))
    board = [list(row) for row in board]
    board[r1][c1], board[r2][c2] = board[r2][c2], board[r1][c1]
    return board


GAME = Game(
    name="match3",
    summary="Swap neighbors to make runs of three, with line, bomb and rainbow specials.",
    rules_version=1,
    rules=rules.Match3Rules,
    bots={
        "random": rules.Random,
        "scripted": rules.Scripted,
        "greedy": rules.Greedy,
        "lookahead": rules.Lookahead,
    },
    ends={
        "won": "all goals were met",
        "time": "the clock ran out",
        "stuck": "the board was dead",
        "moves": "the move limit was reached",
    },
    can_win=measures.has_goals,
    counters=measures.COUNTERS,
    derived=measures.DERIVED,
    combo=Measure("combo", "Combo", "rounds", "rounds in one move"),
    gauge=measures.gauge,
    usual=measures.usual,
    headline=(
        "seconds",
        "rounds_per_move",
        *(f"made_{kind}_per_move" for kind in measures.SPECIALS),
        "moves_left_on_wins",
        "near_miss_share",
    ),
    charts=(
        Bars(
            "spawn_rates",
            "Spawn rates",
            "How often a move makes each special.",
            tuple(f"made_{k}_per_move" for k in measures.SPECIALS),
        ),
        Bars(
            "pairs",
            "Pairs swapped",
            "How often a game swaps each pair of specials.",
            tuple(f"pair_{pair}" for pair in measures.PAIRS),
        ),
        Bars(
            "bottleneck",
            "Goals unmet",
            "The goals that lost games missed; the longest bar is the bottleneck.",
            tuple(f"bottleneck_{goal}" for goal in measures.GOALS),
        ),
        Spread("seconds", "How long the clock lasts", "seconds"),
        Spread("moves_left", "Moves left on wins", "moves_left", "won"),
        Spread("goal_left", "Goal left on losses", "goal_left", "lost"),
    ),
    move_example="5,5-6,5",
    look=_look,
    first_round_board=_after_swap,
    batch="simtiles.games.match3.batch:Match3Batch",
)

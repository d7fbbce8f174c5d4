"""A bubble shooter on a hexagonal grid."""

from collections.abc import Mapping
from typing import Any

from simtiles.builtin.bubble import frozen_bubble, rules
from simtiles.core.diagnosis import Diagnosis, Heat
from simtiles.core.game import Declaration
from simtiles.core.measures import Bars, Counters, Gauge, Measure, Spread, counter
from simtiles.core.scene import Look, colored_tile, token_painter
from simtiles.core.settings import by_name
from simtiles.core.text import Grid


class BubbleCounters(Counters):
    popped: int = counter("Popped", "bubbles", "bubbles popped in groups", per_move=True)
    dropped: int = counter("Dropped", "bubbles", "bubbles cut off from the top row", per_move=True)
    misses: int = counter("Misses", "shots", "shots that popped nothing", per_move=True)
    bank_shots: int = counter("Bank shots", "shots", "shots that bounced off a wall", per_move=True)
    rows_added: int = counter("Rows added", "rows", "rows added, or lost to the ceiling")
    bubbles_left: int = counter(
        "Bubbles left", "bubbles", "bubbles left at the end", trend="varies"
    )


_GAUGE = Gauge("free_rows", "Free rows", "rows", "empty rows above the loss line")


def _look(token: str) -> Look:
    return Look(mark=".", solid=False) if token == "-" else colored_tile(rules.LETTERS.index(token))


def _heat(given: rules.BubbleRules) -> list[Heat]:
    meaning = "lost games that end with a bubble there, counting rows from the ceiling"
    size = given.rows + 2, given.columns  # a landing and a new row can lie beyond the loss line
    return [Heat("left_on_losses", "Left on losses", meaning, *size, "lost", "Bubbles are left")]


def _share_left(games: Mapping[str, Any]) -> Any:
    left = games["bubbles_left"].astype(float)
    return left / (left + games["popped"] + games["dropped"]).clip(1)


def _after_landing(board: Grid, move: Mapping[str, Any]) -> Grid:
    row, column = move["rounds"][0]["landed"]
    board = [list(tokens) for tokens in board]
    if row == len(board):
        board.append(["-"] * (len(board[-2]) if row > 1 else len(board[0]) - 1))
    board[row][column : column + 1] = [move["color"]]
    return board


GAME = Declaration(
    name="bubble",
    summary="Shoot bubbles into groups of a color, and clear the board before it overflows.",
    rules_version=2,
    rules=rules.BubbleRules,
    bots=by_name(rules.Random, rules.Scripted, rules.Greedy, rules.Lookahead),
    ends={
        "won": "the board was cleared",
        "overflow": "a bubble crossed the loss line",
        "moves": "the move limit was reached",
    },
    counters=BubbleCounters.declared(),
    diagnosis=Diagnosis(_heat, distance=_share_left),
    combo=Measure("combo", "Combo", "bubbles", "bubbles removed by one shot"),
    gauge=lambda _: _GAUGE,
    headline=("misses_per_move", "dropped_per_move", "bubbles_left"),
    charts=(
        Bars(
            "removal",
            "How bubbles go",
            "Bubbles popped and dropped by each shot.",
            ("popped_per_move", "dropped_per_move"),
        ),
        Spread("shots_to_win", "Shots needed to win", "moves", "won"),
        Spread("bubbles_left", "Bubbles left on losses", "bubbles_left", "lost"),
    ),
    move_example="72, an angle",
    painter=token_painter(_look),
    first_round_board=_after_landing,
    batch="simtiles.builtin.bubble.batch:BubbleBatch",
    follower="simtiles.builtin.bubble.follower:BubbleFollower",
    editor="simtiles.builtin.bubble.editor:BubbleEditor",
    staggered=True,
    level_formats={"frozen-bubble": frozen_bubble.FORMAT},
    removals=("cleared", "dropped"),
)

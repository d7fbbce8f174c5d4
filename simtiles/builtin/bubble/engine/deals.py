"""The opening: its elements, its bubbles and the first queue."""

from simtiles.builtin.bubble.engine.flight import CEILING
from simtiles.builtin.bubble.engine.grid import is_indented, move_shooter, place
from simtiles.builtin.bubble.engine.moves import load, measure
from simtiles.builtin.bubble.records import (
    ANY_COLOR,
    NO_BUBBLE,
    MaybeBoxedLevel,
    MaybeLevel,
    PackedLevel,
    PackedRules,
    State,
)
from simtiles.builtin.common.goal_kernels import start_goals
from simtiles.compile.jit import inline, kernel
from simtiles.compile.native import unboxed
from simtiles.core.batch import Array
from simtiles.core.records import Records
from simtiles.core.streams import TILES, below


@inline
def _set_out(game: State, rules: PackedRules, level: PackedLevel) -> None:
    start_goals(game, rules)
    for color in range(8):
        game.to_collect[color] = rules.to_collect[color]
    for line in range(1, rules.opening_rows + 1):
        game.filled[line] = level.lines[line].pieces
        game.marked[line] = level.lines[line].pieces | level.lines[line].riders
    game.height = rules.opening_rows


@inline
def _put_bubbles(game: State, rules: PackedRules, level: MaybeLevel, colors: Array) -> None:
    for row in range(len(colors)):
        for half in range(is_indented(game, row + 1), rules.halves, 2):
            color = int(colors[row, half >> 1])
            if color == ANY_COLOR:
                color = below(game.streams, TILES, rules.colors)
            if color != NO_BUBBLE:
                place(game, level, row + 1, half, color)
    move_shooter(game, rules, level)


@kernel
def put_bubbles(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: MaybeBoxedLevel,
    colors: Array,
) -> None:
    """For following a log: on the first game's board, which has none."""
    _put_bubbles(games[0], boxed_rules[0], unboxed(boxed_level), colors)


@inline
def _deal(game: State, rules: PackedRules, level: MaybeLevel) -> None:
    game.filled[0] = 1 << CEILING
    if level is not None:
        _set_out(game, rules, level)
    _put_bubbles(game, rules, level, rules.opening[: rules.opening_rows])
    for waiting in range(rules.queue + 1):
        load(game, rules, waiting)
    measure(game, rules, level)


@kernel
def deal(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    boxed_level: MaybeBoxedLevel,
    live: Array,
) -> None:
    rules, level = boxed_rules[0], unboxed(boxed_level)
    for index in live:
        _deal(games[index], rules, level)

"""What a player sees of a game, as a copy that a bot can play on."""

from simtiles.builtin.bubble.engine.grid import (
    elements_of,
    move_shooter,
    of_color,
    place,
)
from simtiles.builtin.bubble.engine.moves import draw_color
from simtiles.builtin.bubble.engine.rounds import rows_unseen
from simtiles.builtin.bubble.records import MaybeLevel, PackedLevel, PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import popcount
from simtiles.core.cells import pop_bit
from simtiles.core.records import Records
from simtiles.core.streams import BOT, draw

VIEW, TRIAL, ROLLOUT, COPIES = range(4)  # the places of a bot's copies of a game


@inline
def _cut_off(view: State, unseen: int) -> None:
    """The highest row in view becomes the top row, as if the ceiling had come down to it."""
    for line in range(1, view.height + 1):
        source = min(line + unseen, view.height + 1)
        view.filled[line], view.colored[line] = view.filled[source], view.colored[source]
        view.low[line], view.mid[line] = view.low[source], view.mid[source]
        view.high[line], view.marked[line] = view.high[source], view.marked[source]
    view.height -= unseen
    view.lowered += unseen
    view.pushed -= unseen
    view.flipped ^= unseen & 1
    view.unseen = True


@inline
def _hidden(game: State, level: PackedLevel, line: int) -> int:
    return int(game.marked[line] & elements_of(game, level, line).hides)


@routine
def guess_colors(copy: State, level: PackedLevel) -> None:
    """Count the colors that show, and give each hidden bubble one of those, or the loaded one's."""
    copy.present = 0
    for color in range(8):
        count = 0
        for line in range(1, copy.height + 1):
            count += popcount(of_color(copy, level, line, color) & ~_hidden(copy, level, line))
        copy.counts[color] = count
        copy.present |= (count > 0) << color
    if level.hides:
        colors = copy.present | (1 << copy.queue[0])
        for line in range(1, copy.height + 1):
            cells = _hidden(copy, level, line)
            while cells:
                half, cells = pop_bit(cells)
                place(copy, level, line, half, draw_color(copy, BOT, colors))


@inline
def view_of(game: State, rules: PackedRules, level: MaybeLevel, copies: Records[State]) -> State:
    """The game itself, if it hides nothing."""
    if level is not None:
        unseen = rows_unseen(game, rules)
        if unseen or level.hides:
            luck = draw(game.streams, BOT)
            copies[VIEW] = game
            view = copies[VIEW]
            view.streams[BOT] = luck
            if unseen:
                _cut_off(view, unseen)
                move_shooter(view, rules, level)
            guess_colors(view, level)
            return view
    return game

"""What a player sees of a game, as a copy that a bot can play on."""

from simtiles.builtin.bubble.engine.grid import elements_of, move_shooter, of_color, place
from simtiles.builtin.bubble.engine.moves import draw_color
from simtiles.builtin.bubble.engine.rounds import rows_unseen
from simtiles.builtin.bubble.records import MaybeLevel, PackedLevel, PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import copier, popcount
from simtiles.core.cells import pop_bit
from simtiles.core.records import Records
from simtiles.core.streams import BOT, draw

VIEW, TRIAL, ROLLOUT, COPIES = range(4)  # the places of a bot's copies of a game
_copy_all_but_lines = copier(State.DTYPE, "filled")


@routine
def copy_game(copy: State, game: State, level: PackedLevel, unseen: int) -> None:
    """Between moves. It leaves out `unseen` rows, as if the ceiling had come down past them."""
    for line in range(copy.group_top, copy.group_bottom + 1):
        copy.group[line] = 0
    for line in range(1, max(copy.height, game.height - unseen) + 1):
        source = min(line + unseen, game.height + 1)
        copy.filled[line], copy.colored[line] = game.filled[source], game.colored[source]
        copy.low[line], copy.mid[line] = game.low[source], game.mid[source]
        copy.high[line], copy.marked[line] = game.high[source], game.marked[source]
        cells, began = game.marked[source] * level.has_layers, source - game.pushed
        while cells:
            half, cells = pop_bit(cells)
            copy.lost[began, half >> 1] = game.lost[began, half >> 1]
    _copy_all_but_lines(copy, game)
    copy.filled[0] = game.filled[0]
    copy.height -= unseen
    copy.lowered += unseen
    copy.pushed -= unseen
    copy.flipped ^= unseen & 1
    copy.unseen |= unseen > 0


@inline
def copy_of(game: State, level: MaybeLevel, copies: Records[State], place: int) -> State:
    if level is None:
        copies[place] = game
    else:
        copy_game(copies[place], game, level, 0)
    return copies[place]


@inline
def _hidden(game: State, level: PackedLevel, line: int) -> int:
    return int(game.marked[line] & elements_of(game, level, line).hides)


@routine
def guess_colors(copy: State, level: PackedLevel, others: int) -> None:
    """Count the colors that show, and give each hidden bubble one of those, or of the `others`."""
    copy.present = 0
    for color in range(8):
        count = 0
        for line in range(1, copy.height + 1):
            count += popcount(of_color(copy, level, line, color) & ~_hidden(copy, level, line))
        copy.counts[color] = count
        copy.present |= (count > 0) << color
    if level.hides:
        colors = copy.present | others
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
            view, luck = copies[VIEW], draw(game.streams, BOT)
            copy_game(view, game, level, unseen)
            view.streams[BOT] = luck
            move_shooter(view, rules, level)
            guess_colors(view, level, 1 << view.queue[0])
            return view
    return game

"""Refills that avoid matches."""

from simtiles.builtin.match3.constants import (
    COLORED,
    MIRRORED,
    NEAR_SPAWNERS,
    RUNS_FROM_LEFT,
    SHOWN_WIDTH,
)
from simtiles.builtin.match3.engine.marks import colors_on, give_color, value_at
from simtiles.builtin.match3.engine.new_colors import color_tiles, draw_allowed
from simtiles.builtin.match3.engine.planes import wipe
from simtiles.builtin.match3.engine.shown_colors import (
    color_one,
    measure_stacks,
    place_of,
    show_colors,
)
from simtiles.builtin.match3.engine.tiles import joined, view
from simtiles.builtin.match3.records import PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, shared
from simtiles.compile.native import popcount
from simtiles.compile.plane import (
    Plane,
    cell,
    column_bits,
    everywhere_if,
    get_plane,
    load,
    shift,
    store,
)
from simtiles.core.cells import count, extend, first, take_first
from simtiles.core.streams import TILES, skip


@inline
def _avoid_mirror_image(game: State, rules: PackedRules, scratch: Scratch, cells: Plane) -> None:
    """Draw each among the colors not found around the cell with its row and column swapped."""
    shown, columns = scratch.shown, column_bits(store(scratch.uncolored, cells))
    while columns:
        spot, columns = take_first(scratch.uncolored, columns)
        row, column = spot & 15, spot >> 4
        image = place_of(column, row)
        banned = shown[image + 1] | (shown[image - SHOWN_WIDTH] * (column > 1))
        banned |= shown[image + SHOWN_WIDTH] * (column < rules.columns - 1)
        color_one(game, scratch, row, column, draw_allowed(game, rules, banned))


@inline
def _shown_meanwhile(scratch: Scratch, place: int, step: int) -> int:
    """A bit for the color in a cell while the new tiles of its column are `step` cells in."""
    at_rest = place + SHOWN_WIDTH * max(scratch.lengths[place] - step, 0)
    return int(scratch.shown[at_rest * (scratch.depths[place] <= step)])  # place 0 is empty


@inline
def _counted_twice(scratch: Scratch, place: int, step: int) -> int:
    once = twice = 0
    for way in (SHOWN_WIDTH, -SHOWN_WIDTH, 1, -1):
        near = _shown_meanwhile(scratch, place + way, step)
        far = _shown_meanwhile(scratch, place + 2 * way, step)
        once, twice = once | near | far, (twice & ~near) | ((once | near) & far)
    return twice


@inline
def _color_as_they_enter(
    game: State, rules: PackedRules, level: PackedLevel, scratch: Scratch, new: Plane
) -> None:
    """Draw each tile that falls straight from a spawner by what then lies around."""
    measure_stacks(rules, scratch, new)
    spawners, step = new & load(level.spawners), 0
    while spawners:
        columns, step = column_bits(store(scratch.uncolored, spawners)), step + 1
        while columns:
            spot, columns = take_first(scratch.uncolored, columns)
            row, column = spot & 15, spot >> 4
            place = place_of(row, column)
            landing = row + 1 - step + scratch.lengths[place] - scratch.depths[place]
            if scratch.shown[place_of(landing, column)]:
                continue  # it came from another spawner
            twice = _counted_twice(scratch, place, step)
            banned = twice if popcount(level.dealt_colors & ~twice) > 1 else 0
            color_one(game, scratch, landing, column, draw_allowed(game, rules, banned))
        new = shift(new, -1, 0)
        spawners &= new


@inline
def _completing(game: State, level: PackedLevel, new: Plane) -> Plane:
    """The new tiles that complete a match they should avoid, with tiles colored before them."""
    tiles = view(game, level)
    across, down = joined(tiles, 0, 1), joined(tiles, 1, 0)
    rightward, downward = across & shift(across, 0, -1), down & shift(down, -1, 0)
    leftward = shift(rightward, 0, 2)
    new_left, new_below = shift(new, 0, 1) & shift(new, 0, 2), shift(new, -1, 0) & shift(new, -2, 0)
    cells = downward & new_below
    cells |= leftward & (new_left | everywhere_if(level.refill_avoids == RUNS_FROM_LEFT))
    return cells & new


@inline
def _drawn_by_surroundings(level: PackedLevel, new: Plane) -> Plane:
    if level.refill_avoids == NEAR_SPAWNERS:
        return extend(new & load(level.spawners), new, 1, 0)
    return new & everywhere_if(level.refill_avoids == MIRRORED)


@shared
def refill_avoiding(
    game: State, rules: PackedRules, level: PackedLevel, scratch: Scratch, new: Plane
) -> None:
    """Color the new tiles. Then draw again, in fill order, for each that completes a match.

    That comes to drawing each among the colors that complete none, and most refills need no draw.
    A tile from the queue keeps its color.
    """
    waiting, banned, last = new, 0, -1
    for _ in range(min(rules.queue_length - game.queued, count(new))):
        waiting ^= cell(first(waiting))
    redrawn = _drawn_by_surroundings(level, waiting)
    if new ^ redrawn:
        color_tiles(game, rules, new, rules.queue_length)
        wipe(game, COLORED + 1, redrawn)
    else:
        skip(game.streams, TILES, count(new))  # none of those colors would stay
    if redrawn:
        show_colors(rules, scratch, colors_on(game), get_plane(game, COLORED))
    if level.refill_avoids == MIRRORED:
        _avoid_mirror_image(game, rules, scratch, waiting)
    elif level.refill_avoids == NEAR_SPAWNERS:
        _color_as_they_enter(game, rules, level, scratch, waiting)
        waiting ^= redrawn
    while waiting:
        cells = _completing(game, level, new) & waiting
        if not cells:
            return
        spot = first(cells)
        place = cell(spot)
        banned = (banned if spot == last else 0) | (1 << value_at(colors_on(game), place))
        if not level.dealt_colors & ~banned:
            waiting ^= place
        wipe(game, COLORED, place)
        give_color(game, place, draw_allowed(game, rules, banned))
        last = spot

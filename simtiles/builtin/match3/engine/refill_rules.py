"""Refills that avoid matches."""

from simtiles.builtin.match3.constants import (
    COLORED,
    HIGH,
    LOW,
    MID,
    MIRRORED,
    NEAR_SPAWNERS,
    RUNS_FROM_LEFT,
)
from simtiles.builtin.match3.engine.marks import give_color
from simtiles.builtin.match3.engine.new_colors import draw_allowed
from simtiles.builtin.match3.engine.planes import pop_spot, wipe
from simtiles.builtin.match3.engine.tiles import joined, view
from simtiles.builtin.match3.records import PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine, shared
from simtiles.compile.native import highest_bit, lowest_bit, popcount
from simtiles.compile.plane import SIDE, Plane, cell, everywhere_if, lane, load, nowhere, shift
from simtiles.core.cells import extend, first


@inline
def _color_bit(game: State, row: int, column: int) -> int:
    """A bit for the color of this cell, or 0 if it has none."""
    if not (0 <= row < SIDE and 0 <= column < SIDE):
        return 0
    planes = game.planes
    low, mid = (planes[LOW, column] >> row) & 1, (planes[MID, column] >> row) & 1
    color = low + 2 * mid + 4 * ((planes[HIGH, column] >> row) & 1)
    return int(((planes[COLORED, column] >> row) & 1) << color)


@inline
def _avoid_mirror_image(game: State, rules: PackedRules, cells: Plane) -> None:
    """Draw each among the colors not found around the cell with its row and column swapped."""
    wipe(game, COLORED + 1, cells)
    while cells:
        spot, cells = pop_spot(cells)
        row, column = spot >> 4, spot & 15
        banned = _color_bit(game, row, column + 1)
        banned |= _color_bit(game, row - 1, column) if row > 1 else 0
        banned |= _color_bit(game, row + 1, column) if row < rules.columns - 1 else 0
        give_color(game, cell(spot), draw_allowed(game, rules, banned))


@inline
def _stack_length(new: Plane, row: int, column: int) -> int:
    """The new tiles in one piece from this cell down."""
    return lowest_bit(~(lane(new, column) >> row))


@routine
def _shown_meanwhile(game: State, new: Plane, row: int, column: int, step: int) -> int:
    """A bit for the color in a cell while the new tiles of its column are `step` cells in."""
    if 0 <= row < SIDE and 0 <= column < SIDE and (lane(new, column) >> row) & 1:
        top = highest_bit(((~lane(new, column) & ((1 << row) - 1)) << 1) | 1)
        length = _stack_length(new, top, column)
        if row - top >= step:
            return 0
        row += max(length - step, 0)
    return _color_bit(game, row, column)


@inline
def _color_as_they_enter(game: State, rules: PackedRules, level: PackedLevel, new: Plane) -> Plane:
    """Draw each tile that falls straight from a spawner by what then lies around. Gives those."""
    waiting = new & load(level.spawners)
    stacks = extend(waiting, new, 1, 0)
    wipe(game, COLORED + 1, stacks)
    for step in range(1, SIDE + 1):
        spawners, waiting = waiting, nowhere()
        while spawners:
            spot, spawners = pop_spot(spawners)
            row, column = spot & 15, spot >> 4
            length, once, twice = _stack_length(new, row, column), 0, 0
            waiting |= cell(spot) & everywhere_if(step < length)
            if _color_bit(game, row + length - step, column):
                continue  # it came from another spawner
            for down, right in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                near = _shown_meanwhile(game, new, row + down, column + right, step)
                far = _shown_meanwhile(game, new, row + 2 * down, column + 2 * right, step)
                once, twice = once | near, twice & ~near
                once, twice = once | far, twice | (once & far)
            banned = twice if popcount(level.dealt_colors & ~twice) > 1 else 0
            give_color(game, cell(spot + length - step), draw_allowed(game, rules, banned))
        if not waiting:
            break
    return stacks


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


@shared
def avoid_matches(
    game: State, rules: PackedRules, level: PackedLevel, new: Plane, queued: int
) -> None:
    """Draw again for each tile that completes a match, in fill order, but for the first `queued`.

    That comes to drawing each among the colors that complete none, and most refills need no draw.
    """
    waiting, banned, last = new, 0, -1
    for _ in range(queued):
        waiting ^= cell(first(waiting))
    if level.refill_avoids == MIRRORED:
        _avoid_mirror_image(game, rules, waiting)
    elif level.refill_avoids == NEAR_SPAWNERS:
        waiting &= ~_color_as_they_enter(game, rules, level, waiting)
    while True:
        cells = _completing(game, level, new) & waiting
        if not cells:
            return
        spot = first(cells)
        place = cell(spot)
        banned = (banned if spot == last else 0) | _color_bit(game, spot & 15, spot >> 4)
        if not level.dealt_colors & ~banned:
            waiting ^= place
        wipe(game, COLORED, place)
        give_color(game, place, draw_allowed(game, rules, banned))
        last = spot

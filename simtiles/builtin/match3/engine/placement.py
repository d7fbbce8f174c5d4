"""The effects that choose cells: `place`, and `move`."""

from simtiles.builtin.match3.constants import (
    BESIDE,
    EVERY_CELL,
    FIRE_GOALS,
    HERE,
    IN_AREA,
    KINDS,
    OCCUPIED,
    PAINT_GOAL,
    PAIR_GOALS,
    SPECIAL,
)
from simtiles.builtin.match3.engine.blasts import area_at
from simtiles.builtin.match3.engine.layers import (
    bare_tiles,
    number_at,
    put_element,
    put_token,
    remove_element,
    tile_cells,
)
from simtiles.builtin.match3.engine.marks import colorless_specials, draw_mark
from simtiles.builtin.match3.engine.planes import add, draw_bit, draw_cell, exchange, union, wipe
from simtiles.builtin.match3.engine.tiles import beside_through, view
from simtiles.builtin.match3.level.effects import EFFECTS as DECLARED
from simtiles.builtin.match3.records import PackedEffect, PackedLevel, PackedToken
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, shift
from simtiles.core.cells import first
from simtiles.core.streams import EFFECTS, below

_BESIDE, _ANYWHERE, _UP, _DOWN, _LEFT, _RIGHT = map(
    DECLARED["move"].metadata["choices"].index,
    ("beside", "anywhere", "up", "down", "left", "right"),
)


@routine
def _beside(level: PackedLevel, cells: Plane) -> Plane:
    return beside_through(cells, ~load(level.walls_across), ~load(level.walls_down))


@routine
def _free_for(
    game: State, level: PackedLevel, effect: PackedEffect, element: int, rivals: int
) -> Plane:
    """Where the slot of a floor, cover or rider is free. A rider needs a tile that has a color."""
    cells = ~union(game, rivals | (0 if effect.on_floors else level.in_slot.floor))
    if rivals and level.elements[element].in_slot.rider:
        cells &= tile_cells(game, level) & ~colorless_specials(game, level)
    return cells


@routine
def _able(
    game: State, level: PackedLevel, effect: PackedEffect, token: PackedToken
) -> tuple[Plane, Plane]:
    """The cells that will do for a token, and those that are taken only for want of others."""
    cells = _free_for(game, level, effect, token.element, token.rivals)
    empty = ~get_plane(game, OCCUPIED) & everywhere_if(token.occupies)
    if effect.where == HERE:
        return cells & empty if token.occupies else cells, nowhere()
    if effect.where != IN_AREA:
        empty = nowhere()
    elif not (token.occupies or level.elements[token.element].in_slot.rider):
        return cells, nowhere()
    cells &= bare_tiles(game, level) | (empty & ~union(game, level.in_slot.cover))
    return cells, get_plane(game, SPECIAL)


@inline
def _draw_place(game: State, cells: Plane, last: Plane) -> Plane:
    return draw_cell(game.streams, EFFECTS, cells & ~last if cells & ~last else cells)


@inline
def _pick_sideways(game: State, level: PackedLevel, own: Plane, cells: Plane) -> Plane:
    """Draw one of its own cells that can spread, and take the first way that is open from there."""
    start = draw_cell(game.streams, EFFECTS, own & _beside(level, cells))
    cells &= _beside(level, start)
    for way in (shift(start, 0, -1), shift(start, 0, 1), shift(start, 1, 0)):
        if cells & way:
            return way
    return cells


@routine
def _choose_wanted(game: State, level: PackedLevel, token: PackedToken) -> None:
    """Make this token a tile of a color, or a special of a kind, that a goal still needs."""
    colors = kinds = 0
    for color in range(8):
        colors |= (game.to_collect[color] > 0) << color
    for kind in range(KINDS):
        kinds |= (game.left[FIRE_GOALS + kind] > 0) << kind
    for pair in range(PAINT_GOAL - PAIR_GOALS):
        kinds |= level.pair_specials[pair] * (game.left[PAIR_GOALS + pair] > 0)
    token.occupies, token.element, token.color, token.mark = True, -1, -1, -1
    if colors | kinds:
        choice = draw_bit(game, EFFECTS, colors | (kinds << 8))
        if choice < 8:
            token.color = choice
        else:
            token.mark = draw_mark(game.streams, EFFECTS, choice - 8)


@routine
def place(
    game: State, level: PackedLevel, scratch: Scratch, effect: PackedEffect, own: Plane, spot: int
) -> None:
    """`own` are the cells of the element that acts, and `spot` is its top left."""
    reach = load(level.cells)
    if effect.where == HERE:
        reach = cell(spot)
    elif effect.where == BESIDE:
        reach &= _beside(level, own)
    elif effect.where == IN_AREA:
        reach &= area_at(effect.area, level, view(game, level).stops, spot)
    takes_all, left = effect.count == EVERY_CELL, 1 if effect.where == HERE else effect.count
    if takes_all:
        possible = nowhere()
        for choice in range(effect.token_count):
            possible |= _able(game, level, effect, effect.tokens[choice])[0]
        reach &= possible
    while bool(reach) if takes_all else left > 0:
        choice = below(game.streams, EFFECTS, effect.token_count) if effect.token_count > 1 else 0
        token, left = effect.tokens[choice], left - 1
        cells, last = _able(game, level, effect, token)
        cells &= cell(first(reach)) if takes_all else reach
        if token.wanted and (cells or not takes_all):
            token = scratch.token
            _choose_wanted(game, level, token)
        if takes_all:
            reach ^= cell(first(reach))
        elif effect.where != HERE:
            if effect.sideways:
                cells = _pick_sideways(game, level, own, cells)
            else:
                cells = _draw_place(game, cells, last)
            reach &= ~cells
        if token.occupies:
            wipe(game, level.traveling_planes, cells)
        put_token(game, level, token, cells)
        if effect.fire:
            add(game, level.fired_plane, cells)


@routine
def move(game: State, level: PackedLevel, effect: PackedEffect, index: int, spot: int) -> int:
    """Gives the spot where the element now is."""
    element, here, way = level.elements[index], cell(spot), effect.amount
    slots = level.in_slot
    rivals = slots.floor * element.in_slot.floor + slots.rider * element.in_slot.rider
    cells = bare_tiles(game, level) & _free_for(game, level, effect, index, rivals)
    if way != _ANYWHERE:
        cells &= _beside(level, here)
    if way in (_BESIDE, _ANYWHERE):
        there = _draw_place(game, cells, get_plane(game, SPECIAL))
    else:
        there = cells & shift(here, (way == _DOWN) - (way == _UP), (way == _RIGHT) - (way == _LEFT))
    if not there:
        return spot
    number = number_at(game, element, here)
    remove_element(game, element, here)
    if element.in_slot.piece:
        exchange(game, level.traveling_planes, here, there)
    put_element(game, element, number, there)
    return first(there)

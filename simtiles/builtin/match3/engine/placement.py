"""The effects that choose cells: `place`, and `move`."""

from simtiles.builtin.match3.engine.blasts import area_at
from simtiles.builtin.match3.engine.layers import (
    bare_tiles,
    number_at,
    put_element,
    put_token,
    remove_element,
    tile_cells,
)
from simtiles.builtin.match3.engine.planes import add, draw_bit, draw_cell, exchange, union, wipe
from simtiles.builtin.match3.engine.tiles import view
from simtiles.builtin.match3.level.effects import EFFECTS as DECLARED
from simtiles.builtin.match3.packing.records import (
    BESIDE,
    EVERY_CELL,
    FIRE_GOALS,
    HERE,
    IN_AREA,
    OCCUPIED,
    PAINT_GOAL,
    PAIR_GOALS,
    RAINBOW,
    ROW,
    SPECIAL_PLANES,
)
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Record
from simtiles.core.cells import first
from simtiles.core.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, shift
from simtiles.core.streams import EFFECTS, below

_BESIDE, _ANYWHERE, _UP, _DOWN, _LEFT, _RIGHT = map(
    DECLARED["move"].metadata["choices"].index,
    ("beside", "anywhere", "up", "down", "left", "right"),
)


@routine
def _beside(level: Record, cells: Plane) -> Plane:
    across, down = ~load(level.walls_across), ~load(level.walls_down)
    sideways = shift(cells & across, 0, 1) | (shift(cells, 0, -1) & across)
    return sideways | shift(cells & down, 1, 0) | (shift(cells, -1, 0) & down)


@routine
def _free_for(game: Record, level: Record, effect: Record, element: int, rivals: int) -> Plane:
    """Where the slot of a floor, cover or rider is free. A rider needs a tile that has a color."""
    cells = ~union(game, rivals | (0 if effect.on_floors else level.in_slot.floor))
    if rivals and level.elements[element].in_slot.rider:
        colorless = SPECIAL_PLANES if level.colorless else 1 << RAINBOW
        cells &= tile_cells(game, level) & ~union(game, colorless)
    return cells


@routine
def _able(game: Record, level: Record, effect: Record, token: Record) -> tuple[Plane, Plane]:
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
    return cells, union(game, SPECIAL_PLANES)


@inline
def _draw_place(game: Record, cells: Plane, last: Plane) -> Plane:
    return draw_cell(game.streams, EFFECTS, cells & ~last if cells & ~last else cells)


@inline
def _pick_sideways(game: Record, level: Record, own: Plane, cells: Plane) -> Plane:
    """Draw one of its own cells that can spread, and take the first way that is open from there."""
    start = draw_cell(game.streams, EFFECTS, own & _beside(level, cells))
    cells &= _beside(level, start)
    for way in (shift(start, 0, -1), shift(start, 0, 1), shift(start, 1, 0)):
        if cells & way:
            return way
    return cells


@routine
def _choose_wanted(game: Record, level: Record, token: Record) -> None:
    """Make this token a tile of a color, or a special of a kind, that a goal still needs."""
    colors = kinds = 0
    for color in range(8):
        colors |= (game.to_collect[color] > 0) << color
    for kind in range(PAIR_GOALS - FIRE_GOALS):
        kinds |= (game.left[FIRE_GOALS + kind] > 0) << kind
    for pair in range(PAINT_GOAL - PAIR_GOALS):
        kinds |= level.pair_specials[pair] * (game.left[PAIR_GOALS + pair] > 0)
    token.occupies, token.element, token.color, token.special = True, -1, -1, 0
    if colors | kinds:
        choice = draw_bit(game, EFFECTS, colors | (kinds << 8))
        if choice < 8:
            token.color = choice
        else:  # the planes are a row's, a column's, and then one for each further kind
            token.special = ROW + (below(game.streams, EFFECTS, 2) if choice == 8 else choice - 7)


@routine
def place(
    game: Record,
    rules: Record,
    level: Record,
    scratch: Record,
    effect: Record,
    own: Plane,
    spot: int,
) -> None:
    """`own` are the cells of the element that acts, and `spot` is its top left."""
    reach = load(rules.cells)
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
def move(game: Record, level: Record, effect: Record, index: int, spot: int) -> int:
    """Gives the spot where the element now is."""
    element, here, way = level.elements[index], cell(spot), effect.amount
    slots = level.in_slot
    rivals = slots.floor * element.in_slot.floor + slots.rider * element.in_slot.rider
    cells = bare_tiles(game, level) & _free_for(game, level, effect, index, rivals)
    if way != _ANYWHERE:
        cells &= _beside(level, here)
    if way in (_BESIDE, _ANYWHERE):
        there = _draw_place(game, cells, union(game, SPECIAL_PLANES))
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

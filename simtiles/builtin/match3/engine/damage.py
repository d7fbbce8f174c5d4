"""What a round does to the elements."""

from simtiles.builtin.common.goal_kernels import add_points, advance_goal
from simtiles.builtin.match3.constants import BROKEN, CLEAR_GOALS, HIT, HITS_GOALS
from simtiles.builtin.match3.engine.buried import uncovered
from simtiles.builtin.match3.engine.layers import (
    count_down,
    needing,
    nonzero,
    put_element,
    remove_element,
    touching,
    unshielded,
)
from simtiles.builtin.match3.engine.marks import with_value
from simtiles.builtin.match3.engine.matches import Round, hit_tiles
from simtiles.builtin.match3.engine.planes import drop, note
from simtiles.builtin.match3.engine.tiles import Tiles, neighbors, of_color
from simtiles.builtin.match3.records import PackedElement, PackedLevel
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, store
from simtiles.core.cells import count, first

FIRST_COLOR = -1  # of those that an element with `needs` has left


@inline
def _counting_for(element: PackedElement, tiles: Tiles, cells: Plane) -> Plane:
    """Those of these cells that its `color` lets count."""
    color = element.only_color
    return cells if color < 0 else with_value(tiles.color, cells & tiles.countable, color)


@inline
def _further_causes(element: PackedElement, tiles: Tiles, found: Round) -> Plane:
    where = element.where_hit_by
    splashing = (found.blast & load(where.splash)) | (found.by_color & load(where.rainbow_splash))
    splashing = _counting_for(element, tiles, splashing & tiles.exposed)
    removing = _counting_for(element, tiles, found.matches) | found.blast
    removed = removing & tiles.exposed & load(where.removal)
    return neighbors(tiles, splashing) | (found.swapped & load(where.swap)) | removed


@inline
def _beside_color(
    game: State, element: PackedElement, tiles: Tiles, matches: Plane, color: int
) -> Plane:
    """Where it still needs this color, and has a match of it beside it."""
    return neighbors(tiles, matches & of_color(tiles, color)) & needing(game, element, color)


@routine
def _beside_its_colors(game: State, element: PackedElement, tiles: Tiles, matches: Plane) -> Plane:
    cells = nowhere()
    for color in range(element.layers_bits):
        cells |= _beside_color(game, element, tiles, matches, color)
    return cells


@inline
def causes(game: State, element: PackedElement, tiles: Tiles, found: Round) -> Plane:
    """Where this round would take a layer of the element, if it lay there unshielded.

    That is by any cause but `collect`.
    """
    matches, where = _counting_for(element, tiles, found.matches), element.where_hit_by
    cells = (matches & load(where.match)) | (found.blast & load(where.blast))
    pushing = matches & found.pushing & load(where.neighbor)
    if element.has_further_causes:
        cells |= _further_causes(element, tiles, found)
        if element.has_needs:
            return cells | _beside_its_colors(game, element, tiles, pushing)
    return cells | neighbors(tiles, pushing)


@inline
def tiles_counted(element: PackedElement, tiles: Tiles, found: Round) -> int:
    """The layers that this round takes of each one by `collect`."""
    return count(_counting_for(element, tiles, found.counted))


@inline
def carried_off(game: State, element: PackedElement, tiles: Tiles, found: Round) -> Plane:
    """Where this round would take a rider with its tile."""
    riders = get_plane(game, element.plane) & everywhere_if(element.in_slot.rider)
    return hit_tiles(tiles, found) & riders


@inline
def _count_broken(game: State, scratch: Scratch, index: int, pieces: Plane) -> None:
    broken = count(pieces)
    game.broken[index] += broken
    advance_goal(game, CLEAR_GOALS + index, broken)
    note(game, scratch, BROKEN, index, pieces)


@routine
def break_element(
    game: State, level: PackedLevel, scratch: Scratch, index: int, cells: Plane
) -> None:
    _count_broken(game, scratch, index, cells)
    remove_element(game, level.elements[index], cells)


@routine
def take_layer(
    game: State, level: PackedLevel, scratch: Scratch, index: int, cells: Plane, color: int
) -> Plane:
    """From each piece in these cells, a large one being given whole. Gives those that broke."""
    element = level.elements[index]
    if element.has_needs:
        waiting = cells
        for each in range(max(color, 0), element.layers_bits):
            taken = waiting & needing(game, element, each)
            drop(game, element.layers_plane + each, taken)
            waiting ^= taken
    spent = _take_layer(game, level, scratch, index, cells)
    if element.renews:
        put_element(game, element, element.full_number, spent)
    return spent


@inline
def _take_layer(
    game: State, level: PackedLevel, scratch: Scratch, index: int, cells: Plane
) -> Plane:
    element = level.elements[index]
    pieces = cells & load(element.top_lefts)
    hits = count(pieces)
    game.hits[index] += hits
    game.disturbed |= (hits > 0 and not element.calm_after_blast) << index
    advance_goal(game, HITS_GOALS + index, hits)
    add_points(game, hits * element.score)
    note(game, scratch, HIT, index, pieces)
    if element.endless:
        _count_broken(game, scratch, index, pieces)
        return nowhere()
    spent = cells & ~nonzero(game, element)
    if not element.has_needs:
        count_down(game, element, cells & ~spent)
    _count_broken(game, scratch, index, spent & pieces)
    remove_element(game, element, spent)
    return spent


@routine
def _take_from_whole(
    game: State, level: PackedLevel, scratch: Scratch, index: int, cells: Plane, color: int
) -> None:
    """A layer from each piece that has one of these cells, unless it has broken in this round."""
    element, state = level.elements[index], scratch.elements[index]
    cells &= ~load(state.spent)
    if cells:
        cells = touching(game, element, cells) if element.large else cells
        store(state.struck, load(state.struck) | (cells & load(element.top_lefts)))
        spent = take_layer(game, level, scratch, index, cells, color)
        store(state.spent, load(state.spent) | spent)


@routine
def _take_layers(
    game: State, level: PackedLevel, scratch: Scratch, index: int, tiles: Tiles, found: Round
) -> Plane:
    """Of an element whose hits must be told apart, since it can lose several. Gives what broke."""
    element, state = level.elements[index], scratch.elements[index]
    cells = load(state.struck)
    game.disturbed |= bool(cells & neighbors(tiles, found.pushing)) << index
    store(state.struck, nowhere())
    store(state.spent, nowhere())
    if element.has_needs:
        for color in range(element.layers_bits if element.is_hit_by.neighbor else 0):
            near = _beside_color(game, element, tiles, found.pushing, color)
            _take_from_whole(game, level, scratch, index, cells & near, color)
        blasted = found.blast & load(element.where_hit_by.blast)
        cells &= blasted | _further_causes(element, tiles, found)
    while cells:  # each cell of a large piece takes a layer
        part = cell(first(cells)) if element.large else cells
        cells ^= part
        _take_from_whole(game, level, scratch, index, part, FIRST_COLOR)
    for _ in range(tiles_counted(element, tiles, found) if element.is_hit_by.collect else 0):
        _take_from_whole(game, level, scratch, index, load(state.counting), FIRST_COLOR)
    return load(state.spent) & load(element.top_lefts)


@routine
def _dig_up(game: State, level: PackedLevel, scratch: Scratch) -> int:
    found = 0
    for index in range(level.element_count):
        if (level.buried >> index) & 1:
            cells, state = uncovered(game, level, level.elements[index]), scratch.elements[index]
            store(state.spent, take_layer(game, level, scratch, index, cells, FIRST_COLOR))
            found |= bool(cells) << index
    return found


@routine
def _pressed(game: State, level: PackedLevel, tiles: Tiles, found: Round) -> Plane:
    """Where this round hits a piece that passes that on to the floor."""
    cells = nowhere()
    for index in range(level.element_count):
        element = level.elements[index]
        if element.hits_floor:
            cells |= unshielded(game, element) & causes(game, element, tiles, found)
    return cells


@inline
def _find_hits(
    game: State, level: PackedLevel, scratch: Scratch, tiles: Tiles, found: Round
) -> int:
    """Note where this round hits each element. Gives a bit for each that it touches."""
    touched = 0
    pressed = _pressed(game, level, tiles, found) if level.having.hits_floor else nowhere()
    for index in range(level.element_count):
        element, state = level.elements[index], scratch.elements[index]
        open_cells = unshielded(game, element)
        if_floor = load(element.where_hit_by.blast) & everywhere_if(element.in_slot.floor)
        cells = open_cells & (causes(game, element, tiles, found) | (pressed & if_floor))
        store(state.struck, cells)
        cells |= store(state.carried_off, carried_off(game, element, tiles, found))
        if element.is_hit_by.collect:
            cells |= store(state.counting, open_cells & load(element.top_lefts))
        touched |= bool(cells) << index
    return touched


@inline
def _take_hits(
    game: State, level: PackedLevel, scratch: Scratch, index: int, tiles: Tiles, found: Round
) -> None:
    """Take the layers that were hit. Then a rider whose tile goes breaks, whatever it has left."""
    element, state = level.elements[index], scratch.elements[index]
    riders = load(state.carried_off)
    if element.loses_one_layer:
        spent = _take_layer(game, level, scratch, index, load(state.struck))
    else:
        spent = _take_layers(game, level, scratch, index, tiles, found)
        remove_element(game, element, riders & spent)  # it does not renew without its tile
    if riders & ~spent:
        break_element(game, level, scratch, index, riders & ~spent)
    store(state.spent, spent | riders)


@inline
def damage(game: State, level: PackedLevel, scratch: Scratch, tiles: Tiles, found: Round) -> int:
    """Find every hit, then take them, then dig up what that lays bare.

    Hits are found first because a cell is judged as it stood when the round began: a match that
    breaks a lock does not go on to the jelly beneath it.

    Gives a bit for each element that it touched, whose `struck` and `spent` then say where.
    """
    touched = _find_hits(game, level, scratch, tiles, found)
    # With few elements, taking nothing from a simple one costs less than a branch that skips it.
    waiting = touched | level.always_damaged
    while waiting:
        _take_hits(game, level, scratch, lowest_bit(waiting), tiles, found)
        waiting &= waiting - 1
    return touched | _dig_up(game, level, scratch) if level.buried else touched

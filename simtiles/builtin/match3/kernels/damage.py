"""What a round does to the elements."""

from simtiles.builtin.match3.kernels.goals import add_points, advance_goal
from simtiles.builtin.match3.kernels.matching import Round, hit_tiles
from simtiles.builtin.match3.kernels.planes import (
    count_down,
    note,
    on_last_layer,
    pieces_of,
    remove_element,
    shape_at,
    union,
)
from simtiles.builtin.match3.kernels.records import BROKEN, CLEAR_GOALS, HIT
from simtiles.builtin.match3.kernels.tiles import Tiles, of_color
from simtiles.core.batch import Record
from simtiles.core.cells import beside, count, first
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit
from simtiles.core.plane import Plane, cell, everywhere_if, get_plane, load, nowhere, store


@inline
def struck(game: Record, element: Record, tiles: Tiles, found: Round) -> Plane:
    """Where this round would take a layer of the element."""
    runs = found.runs if element.color < 0 else found.runs & of_color(tiles, element.color)
    causes = (runs & load(element.match_cells)) | (found.blast & load(element.blast_cells))
    if element.by_neighbor:
        causes |= beside(runs)
    return causes & get_plane(game, element.plane) & ~union(game, element.shielded_by)


@inline
def carried_off(game: Record, element: Record, tiles: Tiles, found: Round) -> Plane:
    """Where this round would take a rider with its tile."""
    return (
        hit_tiles(tiles, found) & get_plane(game, element.plane) & everywhere_if(element.is_rider)
    )


@inline
def _count_broken(game: Record, rules: Record, index: int, pieces: Plane) -> None:
    broken = count(pieces)
    game.broken[index] += broken
    advance_goal(game, CLEAR_GOALS + index, broken)
    note(game, rules, BROKEN, index, pieces)


@routine
def break_element(game: Record, rules: Record, level: Record, index: int, cells: Plane) -> None:
    _count_broken(game, rules, index, cells)
    remove_element(game, level.elements[index], cells)


@routine
def take_layer(game: Record, rules: Record, level: Record, index: int, cells: Plane) -> Plane:
    """From each piece in these cells, a large one being given whole. Gives those that broke."""
    return _take_layer(game, rules, level, index, cells)


@inline
def _take_layer(game: Record, rules: Record, level: Record, index: int, cells: Plane) -> Plane:
    element = level.elements[index]
    pieces = cells & load(element.top_lefts)
    hits = count(pieces)
    game.hits[index] += hits
    game.disturbed |= 1 << index
    add_points(game, hits * element.score)
    note(game, rules, HIT, index, pieces)
    if element.endless:
        _count_broken(game, rules, index, pieces)
        return nowhere()
    spent = cells & on_last_layer(game, element)
    count_down(game, element, cells & ~spent)
    _count_broken(game, rules, index, spent & pieces)
    remove_element(game, element, spent)
    return spent & pieces


@routine
def _damage_large(game: Record, rules: Record, level: Record, index: int) -> None:
    element = level.elements[index]
    cells, waiting = load(element.struck), pieces_of(game, element)
    hit = spent = nowhere()
    while waiting:
        spot = first(waiting)
        waiting ^= cell(spot)
        shape = shape_at(element, spot)
        for _ in range(count(cells & shape)):
            hit |= cell(spot)
            if not spent & shape:
                spent |= take_layer(game, rules, level, index, shape)
    store(element.struck, hit)
    store(element.spent, spent)


@inline
def damage(game: Record, rules: Record, level: Record, tiles: Tiles, found: Round) -> int:
    """Remove the layers that this round hit, and the riders of its tiles.

    Gives a bit for each element that it touched, whose `struck` and `spent` then say where.
    """
    touched = 0
    # Every cell is judged as it stood when the round began, so nothing changes in this loop.
    for index in range(level.element_count):
        element = level.elements[index]
        cells = store(element.struck, struck(game, element, tiles, found))
        cells |= store(element.spent, carried_off(game, element, tiles, found))
        touched |= bool(cells) << index
    # With few elements, taking nothing from one costs less than a branch that skips it.
    regardless = level.element_count <= 2 and not (level.with_move_triggers or game.tracing)
    waiting = (1 << level.element_count) - 1 if regardless else touched
    while waiting:
        index = lowest_bit(waiting)
        waiting &= waiting - 1
        element = level.elements[index]
        if element.large:
            _damage_large(game, rules, level, index)
            continue
        cells, riders, spent = load(element.struck), load(element.spent), nowhere()
        if regardless or cells:
            spent = _take_layer(game, rules, level, index, cells)
        if riders & ~spent:
            break_element(game, rules, level, index, riders & ~spent)
        store(element.spent, spent | riders)
    return touched

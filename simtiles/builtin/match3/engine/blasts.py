"""What a blast hits: an area, a rainbow's color, and targets that it chooses."""

from simtiles.builtin.match3.constants import PAINT_GOAL
from simtiles.builtin.match3.engine.buried import worth_digging
from simtiles.builtin.match3.engine.layers import is_needed, unshielded
from simtiles.builtin.match3.engine.marks import with_value
from simtiles.builtin.match3.engine.planes import draw_bit, draw_cell, pop_spot, union
from simtiles.builtin.match3.engine.tiles import Tiles, of_color
from simtiles.builtin.match3.records import MaybeLevel, PackedArea, PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import highest_bit, lowest_bit
from simtiles.compile.plane import (
    SIDE,
    Plane,
    cell,
    column_bits,
    everywhere_if,
    get_plane,
    lane,
    load,
    nowhere,
    shift,
    stamp_at,
)
from simtiles.core.cells import beside, count, extend, pop_bit
from simtiles.core.streams import uniform

_DISC = 2.5  # cells
Classes = tuple[Plane, Plane, Plane, Plane, Plane]


@inline
def area_at(area: PackedArea, level: MaybeLevel, stops: Plane, spot: int) -> Plane:
    """It may reach beyond the board."""
    if level is not None:
        if area.has_lines and stops:
            return _with_stopped_lines(area, stops, spot)
    return stamp_at(area.whole, spot)


@inline
def _ray(starts: Plane, stops: Plane, down: int, right: int) -> Plane:
    return extend(shift(starts, down, right), ~shift(stops, down, right), down, right)


@routine
def _with_stopped_lines(area: PackedArea, stops: Plane, spot: int) -> Plane:
    rows, columns = stamp_at(area.row_starts, spot), stamp_at(area.column_starts, spot)
    across = rows | _ray(rows, stops, 0, 1) | _ray(rows, stops, 0, -1)
    down = columns | _ray(columns, stops, 1, 0) | _ray(columns, stops, -1, 0)
    return stamp_at(area.cells, spot) | across | down


@inline
def random_color(game: State, tiles: Tiles, stream: int) -> Plane:
    present = 0
    for color in range(8):
        present |= bool(of_color(tiles, color)) << color
    return of_color(tiles, draw_bit(game, stream, present)) if present else nowhere()


@routine
def commonest_color(tiles: Tiles) -> Plane:
    best = nowhere()
    for color in range(8):
        if count(of_color(tiles, color)) > count(best):
            best = of_color(tiles, color)
    return best


@inline
def paintable(game: State, level: PackedLevel) -> Plane:
    shields = 0 if level.having.paints_under & level.having.paints else level.having.shields
    return load(level.cells) & ~union(game, level.in_slot.floor | shields)


@routine
def target_classes(game: State, level: PackedLevel, tiles: Tiles) -> Classes:
    """The cells of each class, best first."""
    needed = nexts = layers = wanted = covers = pieces = nowhere()
    digging = worth_digging(game, level) if level.buried else nowhere()
    for index in range(level.element_count if game.dealt else 0):
        element = level.elements[index]
        where = element.where_hit_by
        open_cells = unshielded(game, element) & (
            load(where.blast) | (load(where.removal) & tiles.exposed)
        )
        layers |= open_cells
        covers |= open_cells & everywhere_if(element.in_slot.cover)
        pieces |= open_cells & everywhere_if(element.in_slot.piece)
        cells = get_plane(game, element.plane) & everywhere_if(not element.in_slot.buried)
        if not is_needed(game, element, index):
            cells &= digging & everywhere_if(element.in_slot.floor)
        # A blast there takes a layer of it, or else of the highest thing that shields it.
        needed |= cells & (open_cells | _shields_hit(game, level, tiles, element.shielded_by))
        wanted |= cells & everywhere_if(element.in_slot.rider)
        while element.exits and cells:
            spot, cells = pop_spot(cells)
            nexts |= load(level.ways[spot].next)
    for color in range(8):
        if game.to_collect[color] and game.dealt:
            wanted |= with_value(tiles.color, tiles.countable, color)
    nexts &= layers | tiles.exposed
    if level.propeller_aim:
        return nowhere(), covers, nexts, pieces, tiles.exposed
    return needed, nexts, layers, wanted & tiles.exposed, tiles.exposed


@inline
def _shields_hit(game: State, level: PackedLevel, tiles: Tiles, shields: int) -> Plane:
    """Where a blast takes a layer of one of these elements."""
    hit, covers = shields & level.hit_by.blast, shields & level.in_slot.cover
    # A cover that only spares the floor lets the blast through to the piece.
    beneath = union(game, hit) & ~union(game, covers & level.having.shields)
    removed = union(game, shields & level.hit_by.removal) & tiles.exposed
    return union(game, hit & covers) | beneath | removed


@routine
def _near_the_middle(game: State, rules: PackedRules, cells: Plane, stream: int) -> Plane:
    """The one of these that is nearest to a point drawn evenly in a disc about the middle."""
    down = right = 1.0
    while down * down + right * right > 1:
        down, right = 2 * uniform(game.streams, stream) - 1, 2 * uniform(game.streams, stream) - 1
    row, column = (rules.rows - 1) / 2 + _DISC * down, (rules.columns - 1) / 2 + _DISC * right
    under = cell(SIDE * int(column + 0.5) + int(row + 0.5)) if min(row, column) >= 0 else nowhere()
    if under & cells:
        return under
    nearest, least, columns = 0, 1e9, column_bits(cells)
    above = (1 << max(int(row + 1), 0)) - 1
    while columns:
        each, columns = pop_bit(columns)
        # Only two cells of a column can be nearest. One that it lacks comes out far off the board.
        rows = lane(cells, each)
        upper, lower = highest_bit(rows & above) if rows & above else -64, lowest_bit(rows & ~above)
        own = upper if row - upper < lower - row else lower
        distance = (own - row) * (own - row) + (each - column) * (each - column)
        nearest, least = SIDE * each + own if distance < least else nearest, min(distance, least)
    return cell(nearest)


@routine
def draw_targets(
    game: State,
    rules: PackedRules,
    level: PackedLevel,
    classes: Classes,
    hit: Plane,
    wanted: int,
    paints: bool,
    stream: int,
) -> Plane:
    """So many cells that are not yet hit, each from the best class that has any."""
    chosen, free = nowhere(), load(rules.cells) & ~hit
    best = classes[0]
    if paints and game.dealt and rules.goal_totals[PAINT_GOAL]:
        best |= paintable(game, level)
    second = classes[1]
    if level.propeller_aim:
        second |= classes[4] & ~beside(load(rules.cells))
    for cells in (best, second, classes[2], classes[3], classes[4]):
        while wanted and cells & free & ~chosen:
            if level.propeller_aim:
                chosen |= _near_the_middle(game, rules, cells & free & ~chosen, stream)
            else:
                chosen |= draw_cell(game.streams, stream, cells & free & ~chosen)
            wanted -= 1
    return chosen

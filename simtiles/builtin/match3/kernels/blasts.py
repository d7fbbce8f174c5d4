"""The cells that each kind of special hits."""

from simtiles.builtin.match3.kernels.planes import union
from simtiles.builtin.match3.kernels.records import CLEAR_GOALS
from simtiles.builtin.match3.kernels.tiles import Tiles, of_color
from simtiles.core.batch import Record
from simtiles.core.cells import beside, count, extend, nth
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit, popcount
from simtiles.core.plane import (
    Plane,
    cell,
    get_plane,
    load,
    nowhere,
    shift,
    whole_columns,
    whole_rows,
)
from simtiles.core.streams import below


@inline
def _ray(starts: Plane, stops: Plane, down: int, right: int) -> Plane:
    return extend(shift(starts, down, right), ~shift(stops, down, right), down, right)


@routine
def _stopped_lines(rows: Plane, columns: Plane, stops: Plane) -> Plane:
    across = _ray(rows, stops, 0, 1) | _ray(rows, stops, 0, -1)
    return rows | across | columns | _ray(columns, stops, 1, 0) | _ray(columns, stops, -1, 0)


@inline
def line_blast(tiles: Tiles, level: Record, rows: Plane, columns: Plane) -> Plane:
    """What the lines that start in these cells hit."""
    if level is not None:
        if tiles.stops:
            return _stopped_lines(rows, columns, tiles.stops)
    return whole_rows(rows) | whole_columns(columns)


@inline
def three_high(cells: Plane) -> Plane:
    return cells | shift(cells, 1, 0) | shift(cells, -1, 0)


@inline
def three_wide(cells: Plane) -> Plane:
    return cells | shift(cells, 0, 1) | shift(cells, 0, -1)


@inline
def bomb_blast(bombs: Plane, rules: Record, radius: int) -> Plane:
    for _ in range(radius):
        bombs = three_high(three_wide(bombs)) if rules.square else bombs | beside(bombs)
    return bombs


@inline
def random_color(game: Record, tiles: Tiles, stream: int) -> Plane:
    present = 0
    for color in range(8):
        present |= bool(of_color(tiles, color)) << color
    if not present:
        return nowhere()
    for _ in range(below(game.streams, stream, popcount(present))):
        present &= present - 1
    return of_color(tiles, lowest_bit(present))


@routine
def commonest_color(tiles: Tiles) -> Plane:
    best = nowhere()
    for color in range(8):
        if count(of_color(tiles, color)) > count(best):
            best = of_color(tiles, color)
    return best


@inline
def draw_cell(game: Record, cells: Plane, stream: int) -> Plane:
    """One of these cells, or none if there are none."""
    return cell(nth(cells, below(game.streams, stream, count(cells)))) if cells else cells


@routine
def propeller_target(
    game: Record, rules: Record, level: Record, tiles: Tiles, hit: Plane, stream: int
) -> Plane:
    """Drawn from the first class that has a cell which is not yet hit."""
    needed = layers = wanted = nowhere()
    for index in range(level.element_count if game.dealt else 0):
        element = level.elements[index]
        if element.by_blast:
            cells = get_plane(game, element.plane) & ~union(game, element.shielded_by)
            layers |= cells
            if element.clear_all or game.left[CLEAR_GOALS + index]:
                needed |= cells
    for color in range(8):
        if game.to_collect[color]:
            wanted |= of_color(tiles, color) & tiles.exposed
    free = load(rules.cells) & ~hit
    for cells in (needed, layers, wanted):
        if cells & free:
            return draw_cell(game, cells & free, stream)
    return draw_cell(game, tiles.exposed & free, stream)

"""The cells that an area reaches, and those that a rainbow takes."""

from simtiles.builtin.match3.engine.planes import draw_bit
from simtiles.builtin.match3.engine.tiles import Tiles, of_color
from simtiles.builtin.match3.packing.records import MaybeLevel, PackedArea
from simtiles.builtin.match3.packing.state import State
from simtiles.compile.jit import inline, routine
from simtiles.core.cells import count, extend
from simtiles.core.plane import Plane, nowhere, shift, stamp_at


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

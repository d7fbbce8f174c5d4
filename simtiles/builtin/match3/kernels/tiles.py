"""The tiles as a round sees them: colors, runs and groups."""

from typing import NamedTuple

from simtiles.builtin.match3.kernels.planes import exchanged, union
from simtiles.builtin.match3.kernels.records import (
    BOMB,
    COLORED,
    COLUMN,
    HIGH,
    LOW,
    MID,
    PROPELLER,
    RAINBOW,
    ROW,
)
from simtiles.core.batch import Record
from simtiles.core.cells import flood
from simtiles.core.jit import inline
from simtiles.core.plane import Plane, everywhere_if, get_plane, nowhere, shift

Changes = tuple[Plane, Plane, Plane, Plane, Plane, Plane]


class Tiles(NamedTuple):
    low: Plane  # low, mid and high are the bits of the color
    mid: Plane
    high: Plane
    colored: Plane  # hidden tiles are not among them
    row: Plane  # row clearers; a special that is shielded counts as a plain tile
    column: Plane
    bomb: Plane
    rainbow: Plane
    propeller: Plane
    exposed: Plane  # the tiles that nothing shields
    stops: Plane  # where a line's blast ends


@inline
def view(game: Record, level: Record) -> Tiles:
    colored, unshielded, stops = get_plane(game, COLORED), ~nowhere(), nowhere()
    tiles, propeller = colored | get_plane(game, RAINBOW), nowhere()
    if level is not None:
        propeller = get_plane(game, PROPELLER)
        tiles |= get_plane(game, ROW) | get_plane(game, COLUMN) | get_plane(game, BOMB) | propeller
        # In the opening a rider cannot break, so it protects its tile.
        unshielded = ~union(game, level.shielding | (0 if game.dealt else level.riders))
        colored &= ~union(game, level.hiding)
        if level.stopping:
            stops = union(game, level.stopping) & ~union(game, level.shielding & level.covers)
    return Tiles(
        get_plane(game, LOW),
        get_plane(game, MID),
        get_plane(game, HIGH),
        colored,
        get_plane(game, ROW) & unshielded,
        get_plane(game, COLUMN) & unshielded,
        get_plane(game, BOMB) & unshielded,
        get_plane(game, RAINBOW) & unshielded,
        propeller & unshielded,
        tiles & unshielded,
        stops,
    )


@inline
def specials(tiles: Tiles) -> Plane:
    return tiles.row | tiles.column | tiles.bomb | tiles.rainbow | tiles.propeller


@inline
def without_specials(tiles: Tiles) -> Tiles:
    colored, none = tiles.colored & ~specials(tiles), nowhere()
    return Tiles(
        tiles.low, tiles.mid, tiles.high, colored, none, none, none, none, none, colored, none
    )


@inline
def with_color(tiles: Tiles, colored: Plane, color: int) -> Plane:
    """Those of some colored tiles, hidden or not, that have this color."""
    low = tiles.low ^ everywhere_if(color)
    mid = tiles.mid ^ everywhere_if(color >> 1)
    high = tiles.high ^ everywhere_if(color >> 2)
    return colored & ~(low | mid | high)


@inline
def of_color(tiles: Tiles, color: int) -> Plane:
    return with_color(tiles, tiles.colored, color)


@inline
def color_at(tiles: Tiles, place: Plane) -> int:
    return bool(tiles.low & place) + 2 * bool(tiles.mid & place) + 4 * bool(tiles.high & place)


@inline
def color_changes(tiles: Tiles, down: int, right: int) -> Changes:
    """Where each bit of the color differs from the next cell's, marked on each of the two cells."""
    low = tiles.low ^ shift(tiles.low, -down, -right)
    mid = tiles.mid ^ shift(tiles.mid, -down, -right)
    high = tiles.high ^ shift(tiles.high, -down, -right)
    return (
        low,
        mid,
        high,
        shift(low, down, right),
        shift(mid, down, right),
        shift(high, down, right),
    )


@inline
def swapped(tiles: Tiles, changes: Changes, one: Plane, other: Plane) -> Tiles:
    """For two tiles with no rider or cover, of which `other` is the next cell in `changes`."""
    colored, row, column, bomb, rainbow, propeller = tiles[3:9]
    if specials(tiles) & (one | other):
        colored = exchanged(colored, one, other)
        row = exchanged(row, one, other)
        column = exchanged(column, one, other)
        bomb = exchanged(bomb, one, other)
        rainbow = exchanged(rainbow, one, other)
        propeller = exchanged(propeller, one, other)
    low = tiles.low ^ (changes[0] & one) ^ (changes[3] & other)
    mid = tiles.mid ^ (changes[1] & one) ^ (changes[4] & other)
    high = tiles.high ^ (changes[2] & one) ^ (changes[5] & other)
    return Tiles(
        low, mid, high, colored, row, column, bomb, rainbow, propeller, tiles.exposed, tiles.stops
    )


@inline
def finds(tiles: Tiles, down: int, right: int) -> Plane:
    """The cells whose color, if they have one, shows so far down and to the right of them."""
    # Looking back is looking ahead from the other cell, which the compiler has often seen before.
    if right < 0 or (right == 0 and down < 0):
        return shift(tiles.colored & _same_bits(tiles, -down, -right), -down, -right)
    return shift(tiles.colored, -down, -right) & _same_bits(tiles, down, right)


@inline
def _same_bits(tiles: Tiles, down: int, right: int) -> Plane:
    changes = color_changes(tiles, down, right)
    return ~(changes[0] | changes[1] | changes[2])


@inline
def alike(tiles: Tiles, down: int, right: int) -> Plane:
    """The tiles that have the color of the tile so far down and to the right of them."""
    return tiles.colored & finds(tiles, down, right)


@inline
def _runs(tiles: Tiles, down: int, right: int) -> Plane:
    twos = alike(tiles, down, right)
    middles = twos & shift(twos, down, right)
    return shift(middles, -down, -right) | middles | shift(middles, down, right)


@inline
def runs(tiles: Tiles) -> tuple[Plane, Plane]:
    """The cells of horizontal runs, and of vertical ones."""
    return _runs(tiles, 0, 1), _runs(tiles, 1, 0)


@inline
def square_corners(tiles: Tiles, level: Record) -> Plane:
    """The top left cell of each 2x2 square of one color, where those are runs."""
    if level is not None:
        if level.propellers:
            return alike(tiles, 0, 1) & alike(tiles, 1, 0) & alike(tiles, 1, 1)
    return nowhere()


@inline
def squares(corners: Plane) -> Plane:
    corners |= shift(corners, 0, 1)
    return corners | shift(corners, 1, 0)


@inline
def group_of(tiles: Tiles, cells: Plane) -> Plane:
    """All that one color joins to these cells."""
    return flood(cells & tiles.colored, alike(tiles, 0, 1), alike(tiles, 1, 0))

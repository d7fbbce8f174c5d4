"""The tiles as a round sees them: colors, matches and groups."""

from typing import NamedTuple

from simtiles.builtin.match3.engine.planes import exchanged, union
from simtiles.builtin.match3.packing.records import (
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
from simtiles.compile.jit import inline, routine
from simtiles.core.batch import Record
from simtiles.core.cells import flood
from simtiles.core.plane import Plane, everywhere_if, get_plane, load, nowhere, shift

Marks = tuple[Plane, Plane, Plane, Plane, Plane]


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
    countable: Plane  # the tiles whose color counts when they go: hidden ones too, but not for bots
    joins_across: Plane  # where no wall parts a match from the cell to the right
    joins_down: Plane


@inline
def view(game: Record, level: Record) -> Tiles:
    colored, unshielded, stops = get_plane(game, COLORED), ~nowhere(), nowhere()
    tiles, propeller = colored | get_plane(game, RAINBOW), nowhere()
    across = down = ~nowhere()
    if level is not None:
        across, down = load(level.joins_across), load(level.joins_down)
        propeller = get_plane(game, PROPELLER)
        tiles |= get_plane(game, ROW) | get_plane(game, COLUMN) | get_plane(game, BOMB) | propeller
        # In the opening a rider cannot break, so it protects its tile.
        unshielded = ~union(game, level.having.shields | (0 if game.dealt else level.in_slot.rider))
        colored &= ~union(game, level.having.hides)
        if level.having.stops_lines:
            stops = union(game, level.having.stops_lines) & ~union(
                game, level.having.shields & level.in_slot.cover
            )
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
        get_plane(game, COLORED),
        across,
        down,
    )


@inline
def with_specials(tiles: Tiles, colored: Plane, marks: Marks) -> Tiles:
    """As a player would see them, with these tiles colored and these specials."""
    low, mid, high = tiles[:3]
    row, column, bomb, rainbow, propeller = marks
    exposed, stops, _, across, down = tiles[9:]
    return Tiles(
        low,
        mid,
        high,
        colored,
        row,
        column,
        bomb,
        rainbow,
        propeller,
        exposed,
        stops,
        colored,
        across,
        down,
    )


@inline
def as_seen(tiles: Tiles) -> Tiles:
    """Without the colors that a player cannot see."""
    return with_specials(tiles, tiles.colored, tiles[4:9])


@inline
def mark_at(tiles: Tiles, place: Plane) -> int:
    """0 for no special, and then in the order of their planes."""
    lines = bool(place & tiles.row) + 2 * bool(place & tiles.column)
    others = 3 * bool(place & tiles.bomb) + 4 * bool(place & tiles.rainbow)
    return lines + others + 5 * bool(place & tiles.propeller)


@inline
def specials(tiles: Tiles) -> Plane:
    return tiles.row | tiles.column | tiles.bomb | tiles.rainbow | tiles.propeller


@inline
def without_specials(tiles: Tiles) -> Tiles:
    none = nowhere()
    return with_specials(tiles, tiles.colored & ~specials(tiles), (none, none, none, none, none))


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
def swapped(tiles: Tiles, one: Plane, other: Plane) -> Tiles:
    """As a player would see them, for two tiles with no rider or cover."""
    colored, row, column, bomb, rainbow, propeller = tiles[3:9]
    if specials(tiles) & (one | other):
        colored = exchanged(colored, one, other)
        row = exchanged(row, one, other)
        column = exchanged(column, one, other)
        bomb = exchanged(bomb, one, other)
        rainbow = exchanged(rainbow, one, other)
        propeller = exchanged(propeller, one, other)
    low, mid = exchanged(tiles.low, one, other), exchanged(tiles.mid, one, other)
    high = exchanged(tiles.high, one, other)
    exposed, stops, _, across, down = tiles[9:]
    return Tiles(
        low,
        mid,
        high,
        colored,
        row,
        column,
        bomb,
        rainbow,
        propeller,
        exposed,
        stops,
        colored,
        across,
        down,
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
    low = tiles.low ^ shift(tiles.low, -down, -right)
    mid = tiles.mid ^ shift(tiles.mid, -down, -right)
    return ~(low | mid | (tiles.high ^ shift(tiles.high, -down, -right)))


@inline
def alike(tiles: Tiles, down: int, right: int) -> Plane:
    """The tiles that have the color of the tile so far down and to the right of them."""
    return tiles.colored & finds(tiles, down, right)


@inline
def joined(tiles: Tiles, down: int, right: int) -> Plane:
    """The tiles that can share a match with the next one down, or to the right."""
    return alike(tiles, down, right) & (tiles.joins_down if down else tiles.joins_across)


@inline
def neighbors(tiles: Tiles, cells: Plane) -> Plane:
    across, down = tiles.joins_across, tiles.joins_down
    sideways = shift(cells & across, 0, 1) | (shift(cells, 0, -1) & across)
    return sideways | shift(cells & down, 1, 0) | (shift(cells, -1, 0) & down)


@inline
def _matches(tiles: Tiles, down: int, right: int) -> Plane:
    twos = joined(tiles, down, right)
    middles = twos & shift(twos, down, right)
    return shift(middles, -down, -right) | middles | shift(middles, down, right)


@inline
def matches(tiles: Tiles) -> tuple[Plane, Plane]:
    """The cells of horizontal matches, and of vertical ones."""
    return _matches(tiles, 0, 1), _matches(tiles, 1, 0)


@inline
def square_corners(tiles: Tiles, level: Record) -> Plane:
    """The top left cell of each 2x2 square of one color, where those are matches."""
    if level is not None:
        if level.propellers:
            across, down = joined(tiles, 0, 1), joined(tiles, 1, 0)
            return across & down & shift(across, -1, 0) & shift(down, 0, -1)
    return nowhere()


@inline
def squares(corners: Plane) -> Plane:
    corners |= shift(corners, 0, 1)
    return corners | shift(corners, 1, 0)


@routine
def in_matches(game: Record, level: Record) -> Plane:
    if level is not None:
        if level.tapping:
            return nowhere()
    tiles = view(game, level)
    across, down = matches(tiles)
    return across | down | squares(square_corners(tiles, level))


@inline
def group_of(tiles: Tiles, cells: Plane) -> Plane:
    """All that one color joins to these cells."""
    return flood(cells & tiles.colored, joined(tiles, 0, 1), joined(tiles, 1, 0))

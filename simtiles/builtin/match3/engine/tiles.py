"""The tiles as a round sees them: colors, matches and groups."""

from typing import NamedTuple

from simtiles.builtin.match3.constants import COLORED, NO_MARK, RAINBOW, SPECIAL
from simtiles.builtin.match3.engine.marks import (
    Bits,
    colors_on,
    exchanged_bits,
    marks_on,
    value_at,
    with_value,
)
from simtiles.builtin.match3.engine.planes import exchanged, union
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, get_plane, load, nowhere, shift
from simtiles.core.cells import flood


class Tiles(NamedTuple):
    color: Bits
    colored: Plane  # hidden tiles are not among them
    mark: Bits
    special: Plane  # one that is shielded counts as a plain tile
    exposed: Plane  # the tiles that nothing shields
    stops: Plane  # where a line's blast ends
    countable: Plane  # the tiles whose color counts when they go: hidden ones too, but not for bots
    joins_across: Plane  # where no wall parts a match from the cell to the right
    joins_down: Plane


@inline
def view(game: State, level: MaybeLevel) -> Tiles:
    color = colors_on(game)
    colored = countable = get_plane(game, COLORED)
    mark, special = marks_on(game, level), get_plane(game, SPECIAL)
    exposed, stops = colored | special, nowhere()
    across = down = ~nowhere()
    if level is not None:
        across, down = load(level.joins_across), load(level.joins_down)
        # In the opening a rider cannot break, so it protects its tile.
        exposed &= ~union(game, level.having.shields | (0 if game.dealt else level.in_slot.rider))
        special &= exposed
        colored &= ~union(game, level.having.hides)
        if level.having.stops_lines:
            stops = union(game, level.having.stops_lines) & ~shielding_covers(game, level)
    return Tiles(color, colored, mark, special, exposed, stops, countable, across, down)


@inline
def shielding_covers(game: State, level: PackedLevel) -> Plane:
    return union(game, level.having.shields & level.in_slot.cover)


@inline
def changed(
    tiles: Tiles, color: Bits, colored: Plane, mark: Bits, special: Plane, countable: Plane
) -> Tiles:
    """Other tiles among the same elements and walls."""
    exposed, stops, across, down = tiles.exposed, tiles.stops, tiles.joins_across, tiles.joins_down
    return Tiles(color, colored, mark, special, exposed, stops, countable, across, down)


@inline
def as_seen(tiles: Tiles) -> Tiles:
    """Without the colors that a player cannot see."""
    return changed(tiles, tiles.color, tiles.colored, tiles.mark, tiles.special, tiles.colored)


@inline
def without_specials(tiles: Tiles) -> Tiles:
    colored = tiles.colored & ~tiles.special
    return changed(tiles, tiles.color, colored, tiles.mark, nowhere(), colored)


@inline
def swapped(tiles: Tiles, one: Plane, other: Plane) -> Tiles:
    """As a player would see them, for two tiles with no rider or cover."""
    colored, mark, special = tiles.colored, tiles.mark, tiles.special
    if special & (one | other):
        colored, special = exchanged(colored, one, other), exchanged(special, one, other)
        mark = exchanged_bits(mark, one, other)
    return changed(tiles, exchanged_bits(tiles.color, one, other), colored, mark, special, colored)


@inline
def mark_at(tiles: Tiles, place: Plane) -> int:
    return value_at(tiles.mark, place) if place & tiles.special else NO_MARK


@inline
def rainbows(tiles: Tiles) -> Plane:
    return with_value(tiles.mark, tiles.special, RAINBOW)


@inline
def of_color(tiles: Tiles, color: int) -> Plane:
    return with_value(tiles.color, tiles.colored, color)


@inline
def finds(tiles: Tiles, down: int, right: int) -> Plane:
    """The cells whose color, if they have one, shows so far down and to the right of them."""
    # Looking back is looking ahead from the other cell, which the compiler has often seen before.
    if right < 0 or (right == 0 and down < 0):
        return shift(tiles.colored & _same_bits(tiles, -down, -right), -down, -right)
    return shift(tiles.colored, -down, -right) & _same_bits(tiles, down, right)


@inline
def _same_bits(tiles: Tiles, down: int, right: int) -> Plane:
    low, mid, high = tiles.color
    differ = (low ^ shift(low, -down, -right)) | (mid ^ shift(mid, -down, -right))
    return ~(differ | (high ^ shift(high, -down, -right)))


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
    return beside_through(cells, tiles.joins_across, tiles.joins_down)


@inline
def beside_through(cells: Plane, across: Plane, down: Plane) -> Plane:
    """Their neighbors, given the cells that are open to the right, and below."""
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
def square_corners(tiles: Tiles, level: MaybeLevel) -> Plane:
    """The top left cell of each 2x2 square of one color, where those are matches."""
    if level is not None:
        if level.squares:
            across, down = joined(tiles, 0, 1), joined(tiles, 1, 0)
            return across & down & shift(across, -1, 0) & shift(down, 0, -1)
    return nowhere()


@inline
def squares(corners: Plane) -> Plane:
    corners |= shift(corners, 0, 1)
    return corners | shift(corners, 1, 0)


@routine
def in_matches(game: State, level: MaybeLevel) -> Plane:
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

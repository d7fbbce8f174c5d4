"""The tiles as a round sees them: colors, runs and legal swaps."""

from typing import NamedTuple

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, everywhere_if, get_plane, load, nowhere, shift, store
from simtiles.games.match3.kernels.planes import exchanged, union
from simtiles.games.match3.kernels.records import (
    BOMB,
    COLORED,
    COLUMN,
    HIGH,
    LOW,
    MID,
    OCCUPIED,
    PAIRS_OFF,
    RAINBOW,
    ROW,
)


class Tiles(NamedTuple):
    low: Plane  # low, mid and high are the bits of the color
    mid: Plane
    high: Plane
    colored: Plane  # hidden tiles are not among them
    row: Plane  # row clearers; a special that is shielded counts as a plain tile
    column: Plane
    bomb: Plane
    rainbow: Plane
    exposed: Plane  # the tiles that nothing shields
    stops: Plane  # where a line's blast ends


@inline
def view(game: Record, level: Record) -> Tiles:
    colored, unshielded, stops = get_plane(game, COLORED), ~nowhere(), nowhere()
    tiles = colored | get_plane(game, RAINBOW)
    if level is not None:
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
        tiles & unshielded,
        stops,
    )


@inline
def specials(tiles: Tiles) -> Plane:
    return tiles.row | tiles.column | tiles.bomb | tiles.rainbow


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
    """For two tiles with no rider or cover."""
    colored, row, column, bomb, rainbow = tiles[3:8]
    if specials(tiles) & (one | other):
        colored = exchanged(colored, one, other)
        row = exchanged(row, one, other)
        column = exchanged(column, one, other)
        bomb = exchanged(bomb, one, other)
        rainbow = exchanged(rainbow, one, other)
    low = exchanged(tiles.low, one, other)
    mid = exchanged(tiles.mid, one, other)
    high = exchanged(tiles.high, one, other)
    return Tiles(low, mid, high, colored, row, column, bomb, rainbow, tiles.exposed, tiles.stops)


@inline
def _finds(tiles: Tiles, down: int, right: int) -> Plane:
    """The cells whose color, if they have one, shows so far down and to the right of them."""
    low = tiles.low ^ shift(tiles.low, -down, -right)
    mid = tiles.mid ^ shift(tiles.mid, -down, -right)
    high = tiles.high ^ shift(tiles.high, -down, -right)
    return shift(tiles.colored, -down, -right) & ~(low | mid | high)


@inline
def alike(tiles: Tiles, down: int, right: int) -> Plane:
    """The tiles that have the color of the tile so far down and to the right of them."""
    return tiles.colored & _finds(tiles, down, right)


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
def _makes_run(tiles: Tiles, down: int, right: int) -> Plane:
    """The cells whose color makes a run by moving one step. For a step right, `o` needs two of

    . L . .      L with l, l with r, or r with R; or both A
    . l . .
    o _ A A
    . r . .
    . R . .
    """
    ahead = _finds(tiles, 2 * down, 2 * right) & _finds(tiles, 3 * down, 3 * right)
    near_left = _finds(tiles, down - right, right - down)
    far_left = _finds(tiles, down - 2 * right, right - 2 * down)
    near_right = _finds(tiles, down + right, right + down)
    far_right = _finds(tiles, down + 2 * right, right + 2 * down)
    return ahead | (near_left & (far_left | near_right)) | (near_right & far_right)


@inline
def _both(one: Plane, other: Plane, down: int, right: int) -> Plane:
    """The neighbors of which one is in each plane, marked on the left or upper cell."""
    return (one & shift(other, -down, -right)) | (other & shift(one, -down, -right))


@inline
def swappable(game: Record, rules: Record, level: Record) -> Plane:
    """The pieces that swap."""
    if level is None:
        return load(rules.cells)
    return get_plane(game, OCCUPIED) & ~union(game, level.unswappable)


@inline
def _swaps(
    game: Record, rules: Record, level: Record, tiles: Tiles, down: int, right: int
) -> Plane:
    movers = partners = swappable(game, rules, level)
    forward, backward = _makes_run(tiles, down, right), _makes_run(tiles, -down, -right)
    shown, twins = tiles.colored, nowhere()
    if level is not None:
        # A rider hides its tile wherever it goes; a cover hides whichever tile comes under it.
        shown = get_plane(game, COLORED) & ~union(game, level.hiding & level.riders)
        veiled = union(game, level.hiding & level.covers)
        forward &= ~shift(veiled, -down, -right)
        backward &= ~shift(veiled, down, right)
        # A run can stand under covers after the opening, and swapping within it makes nothing.
        twins = alike(tiles, down, right)
        if level.swap_into_empty:
            partners |= load(rules.cells) & ~(get_plane(game, OCCUPIED) | union(game, level.covers))
    matches = ((forward & shown) | shift(backward & shown, -down, -right)) & ~twins
    pairing = specials(tiles) & everywhere_if(rules.pairs != PAIRS_OFF)
    pairs = _both(pairing, pairing, down, right) | _both(tiles.rainbow, tiles.exposed, down, right)
    return (matches | pairs) & _both(movers, partners, down, right)


@routine
def find_swaps(game: Record, rules: Record, level: Record) -> bool:
    """Store the legal swaps of a board at rest, and say if there is one."""
    tiles = view(game, level)
    across, down = _swaps(game, rules, level, tiles, 0, 1), _swaps(game, rules, level, tiles, 1, 0)
    if level is not None:
        across &= ~load(level.walls_across)
        down &= ~load(level.walls_down)
    return bool(store(game.swaps_across, across) | store(game.swaps_down, down))

"""The tiles on a board, as planes: colors, runs, legal swaps and gravity."""

from typing import NamedTuple

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.plane import (
    Plane,
    everywhere_if,
    load,
    nowhere,
    shift,
    store,
    whole_columns,
)


class Tiles(NamedTuple):
    low: Plane  # low, mid and high are the bits of the color
    mid: Plane
    high: Plane
    colored: Plane
    row: Plane  # row clearers
    column: Plane
    bomb: Plane
    rainbow: Plane


@inline
def read(stored: Record) -> Tiles:
    return Tiles(
        load(stored.low),
        load(stored.mid),
        load(stored.high),
        load(stored.colored),
        load(stored.row),
        load(stored.column),
        load(stored.bomb),
        load(stored.rainbow),
    )


@inline
def write(stored: Record, tiles: Tiles) -> None:
    store(stored.low, tiles.low)
    store(stored.mid, tiles.mid)
    store(stored.high, tiles.high)
    store(stored.colored, tiles.colored)
    store(stored.row, tiles.row)
    store(stored.column, tiles.column)
    store(stored.bomb, tiles.bomb)
    store(stored.rainbow, tiles.rainbow)


@inline
def no_tiles() -> Tiles:
    none = nowhere()
    return Tiles(none, none, none, none, none, none, none, none)


@inline
def specials(tiles: Tiles) -> Plane:
    return tiles.row | tiles.column | tiles.bomb | tiles.rainbow


@inline
def of_color(tiles: Tiles, color: int) -> Plane:
    low = tiles.low ^ everywhere_if(color)
    mid = tiles.mid ^ everywhere_if(color >> 1)
    high = tiles.high ^ everywhere_if(color >> 2)
    return tiles.colored & ~(low | mid | high)


@inline
def color_at(tiles: Tiles, place: Plane) -> int:
    return bool(tiles.low & place) + 2 * bool(tiles.mid & place) + 4 * bool(tiles.high & place)


@inline
def with_tile(tiles: Tiles, place: Plane, color: int) -> Tiles:
    """Put a plain tile on an empty cell."""
    return Tiles(
        tiles.low | place & everywhere_if(color),
        tiles.mid | place & everywhere_if(color >> 1),
        tiles.high | place & everywhere_if(color >> 2),
        tiles.colored | place,
        tiles.row,
        tiles.column,
        tiles.bomb,
        tiles.rainbow,
    )


@inline
def _exchange(plane: Plane, one: Plane, other: Plane) -> Plane:
    return plane ^ (one | other) & everywhere_if(bool(plane & one) ^ bool(plane & other))


@inline
def swapped(tiles: Tiles, one: Plane, other: Plane) -> Tiles:
    low = _exchange(tiles.low, one, other)
    mid = _exchange(tiles.mid, one, other)
    high = _exchange(tiles.high, one, other)
    if not specials(tiles) & (one | other):
        return Tiles(
            low, mid, high, tiles.colored, tiles.row, tiles.column, tiles.bomb, tiles.rainbow
        )
    return Tiles(
        low,
        mid,
        high,
        _exchange(tiles.colored, one, other),
        _exchange(tiles.row, one, other),
        _exchange(tiles.column, one, other),
        _exchange(tiles.bomb, one, other),
        _exchange(tiles.rainbow, one, other),
    )


@inline
def alike(tiles: Tiles, down: int, right: int) -> Plane:
    """The tiles that have the color of the tile so far down and to the right of them."""
    low = tiles.low ^ shift(tiles.low, -down, -right)
    mid = tiles.mid ^ shift(tiles.mid, -down, -right)
    high = tiles.high ^ shift(tiles.high, -down, -right)
    return tiles.colored & shift(tiles.colored, -down, -right) & ~(low | mid | high)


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
    """The tiles that make a run by moving one step. For a step to the right, `o` needs two of

    . L . .      L with l, l with r, or r with R; or both A
    . l . .
    o _ A A
    . r . .
    . R . .
    """
    ahead = alike(tiles, 2 * down, 2 * right) & alike(tiles, 3 * down, 3 * right)
    near_left = alike(tiles, down - right, right - down)
    far_left = alike(tiles, down - 2 * right, right - 2 * down)
    near_right = alike(tiles, down + right, right + down)
    far_right = alike(tiles, down + 2 * right, right + 2 * down)
    return ahead | near_left & (far_left | near_right) | near_right & far_right


@inline
def _swaps(tiles: Tiles, pairing: Plane, down: int, right: int) -> Plane:
    present = tiles.colored | tiles.rainbow
    forward = _makes_run(tiles, down, right) | tiles.rainbow
    backward = _makes_run(tiles, -down, -right) | tiles.rainbow
    wanted = forward | shift(backward, -down, -right) | pairing & shift(pairing, -down, -right)
    return wanted & present & shift(present, -down, -right)


@routine
def find_swaps(game: Record, pairs_swap: bool) -> bool:
    """Store the legal swaps of a board at rest, and say if there is one."""
    tiles = read(game.tiles)
    pairing = specials(tiles) & everywhere_if(pairs_swap)
    across = store(game.swaps.across, _swaps(tiles, pairing, 0, 1))
    down = store(game.swaps.down, _swaps(tiles, pairing, 1, 0))
    return bool(across | down)


@inline
def _drop(plane: Plane, gap: Plane, above: Plane, free: Plane) -> Plane:
    # Adding the blocked cells carries a tile that lands on one to the next free cell below.
    return plane & ~(gap | above) | (shift(plane & above, 1, 0) + ~free) & free


@inline
def fall(tiles: Tiles, emptied: Plane, free: Plane) -> Tiles:
    """Remove tiles and close the gaps: in every column at once, the top gap first."""
    while emptied:
        gap = emptied & (nowhere() - emptied)
        above = (gap + ~nowhere()) & whole_columns(gap)
        tiles = Tiles(
            _drop(tiles.low, gap, above, free),
            _drop(tiles.mid, gap, above, free),
            _drop(tiles.high, gap, above, free),
            _drop(tiles.colored, gap, above, free),
            _drop(tiles.row, gap, above, free),
            _drop(tiles.column, gap, above, free),
            _drop(tiles.bomb, gap, above, free),
            _drop(tiles.rainbow, gap, above, free),
        )
        emptied ^= gap
    return tiles

"""Which swaps and taps are legal."""

from simtiles.builtin.match3.constants import COLORED, OCCUPIED, SPECIAL, STRONGEST_KINDS
from simtiles.builtin.match3.engine.marks import of_kind
from simtiles.builtin.match3.engine.planes import exchange, union
from simtiles.builtin.match3.engine.tiles import (
    Tiles,
    alike,
    finds,
    group_of,
    in_matches,
    joined,
    rainbows,
    shielding_covers,
    view,
    without_specials,
)
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine, shared
from simtiles.compile.plane import (
    Plane,
    cell,
    everywhere_if,
    get_plane,
    load,
    nowhere,
    shift,
    store,
)
from simtiles.core.cells import beside, count, first


@inline
def match_shapes(tiles: Tiles, down: int, right: int) -> tuple[Plane, Plane, Plane, Plane]:
    """The cells whose color makes a match by moving one step. For a step right, `o` needs two of

    . L . .      both A; or L with l, l with r, or r with R
    . l . .
    o _ A A
    . r . .
    . R . .
    """
    ahead = finds(tiles, 2 * down, 2 * right) & _twins(tiles, 2 * down, 2 * right, down, right)
    near_left = finds(tiles, down - right, right - down)
    far_left = _twins(tiles, down - right, right - down, -right, -down)
    near_right = finds(tiles, down + right, right + down)
    far_right = _twins(tiles, down + right, right + down, right, down)
    return ahead, near_left & far_left, near_left & near_right, near_right & far_right


@inline
def makes_match(tiles: Tiles, down: int, right: int) -> Plane:
    ahead, left, between, other = match_shapes(tiles, down, right)
    return ahead | left | between | other


@inline
def makes_more(tiles: Tiles, down: int, right: int) -> Plane:
    """The cells whose step makes a longer match than three, or two matches."""
    ahead, left, between, other = match_shapes(tiles, down, right)
    return (ahead & (left | between | other)) | (between & (left | other))


@inline
def bare_threes(tiles: Tiles, down: int, right: int) -> Plane:
    """On a plain board, the swaps that clear three tiles and do nothing else, as most do."""
    special = tiles.special
    bare = without_specials(tiles)
    forward = makes_match(tiles, down, right)
    backward = shift(makes_match(tiles, -down, -right), -down, -right)
    threes = makes_match(bare, down, right) | shift(makes_match(bare, -down, -right), -down, -right)
    more = makes_more(tiles, down, right) | shift(makes_more(tiles, -down, -right), -down, -right)
    return threes & ~(more | (forward & backward) | special | shift(special, -down, -right))


@inline
def _twins(tiles: Tiles, down: int, right: int, further_down: int, further_right: int) -> Plane:
    """The cells that have a tile so far away, and another of its color one step further."""
    return shift(alike(tiles, further_down, further_right), -down, -right)


@inline
def makes_square(tiles: Tiles, down: int, right: int) -> Plane:
    """As `makes_match`: `o` needs the first A, and l or r with the cell between it and A."""
    left = finds(tiles, down - right, right - down)
    left &= finds(tiles, 2 * down - right, 2 * right - down)
    other = finds(tiles, down + right, right + down)
    other &= finds(tiles, 2 * down + right, 2 * right + down)
    return finds(tiles, 2 * down, 2 * right) & (left | other)


@inline
def _both(one: Plane, other: Plane, down: int, right: int) -> Plane:
    """The neighbors of which one is in each plane, marked on the left or upper cell."""
    return (one & shift(other, -down, -right)) | (other & shift(one, -down, -right))


@inline
def swappable(game: State, rules: PackedRules, level: MaybeLevel) -> Plane:
    """The pieces that swap."""
    if level is None:
        return load(rules.cells)
    return get_plane(game, OCCUPIED) & ~union(game, level.lacking.swaps)


@routine
def _tried(game: State, level: PackedLevel, swaps: Plane, down: int, right: int) -> Plane:
    """Those of these swaps that make a match, since the shapes above know of no walls."""
    walls = ~(load(level.joins_across) & load(level.joins_down))
    for _ in range(3):  # no match of a swap further from a wall can meet it
        walls |= beside(walls)
    waiting = swaps & (walls | beside(walls))
    while waiting:
        near = cell(first(waiting))
        both = near | shift(near, down, right)
        waiting ^= near
        exchange(game, level.traveling_planes, near, both ^ near)
        swaps &= ~(near & everywhere_if(not in_matches(game, level) & both))
        exchange(game, level.traveling_planes, near, both ^ near)
    return swaps


@inline
def _swaps(
    game: State, rules: PackedRules, level: MaybeLevel, tiles: Tiles, down: int, right: int
) -> Plane:
    movers = partners = swappable(game, rules, level)
    forward, backward = makes_match(tiles, down, right), makes_match(tiles, -down, -right)
    shown, twins, firing = tiles.colored, nowhere(), nowhere()
    if level is not None:
        if level.squares:
            forward |= makes_square(tiles, down, right)
            backward |= makes_square(tiles, -down, -right)
        if level.colorless:
            # It fires from where it lands, unless a cover shields it there.
            landing = movers & ~shielding_covers(game, level)
            firing = _both(get_plane(game, SPECIAL), landing, down, right)
        if level.swap_into_empty:
            taken = get_plane(game, OCCUPIED) | union(game, level.in_slot.cover)
            partners |= load(rules.cells) & ~taken
        if level.hit_by.swap:
            landing = partners & ~shielding_covers(game, level)
            firing |= _both(union(game, level.hit_by.swap), landing, down, right)
        # A rider hides its tile wherever it goes; a cover hides whichever tile comes under it.
        shown = get_plane(game, COLORED) & ~union(game, level.having.hides & level.in_slot.rider)
        veiled = union(game, level.having.hides & level.in_slot.cover)
        forward &= ~shift(veiled, -down, -right)
        backward &= ~shift(veiled, down, right)
        # A match can stand under covers after the opening, and swapping within it makes nothing.
        twins = alike(tiles, down, right)
    matching = ((forward & shown) | shift(backward & shown, -down, -right)) & ~twins
    possible = _both(movers, partners, down, right)
    if level is not None:
        if level.walls_stop_runs:
            matching = _tried(game, level, matching & possible, down, right)
    pairing = tiles.special & everywhere_if(rules.pairs)
    pairs = _both(pairing, pairing, down, right) | _both(
        rainbows(tiles), tiles.exposed, down, right
    )
    return (matching | pairs | firing) & possible


@inline
def groups(tiles: Tiles, least: int) -> Plane:
    """The tiles in groups of one color that have at least so many."""
    if least == 1:
        return tiles.colored
    across, down = joined(tiles, 0, 1), joined(tiles, 1, 0)
    grouped = waiting = across | shift(across, 0, 1) | down | shift(down, 1, 0)
    while least > 2 and waiting:
        group = group_of(tiles, cell(first(waiting)))
        waiting ^= group
        if count(group) < least:
            grouped ^= group
    return grouped


@shared
def find_moves(game: State, rules: PackedRules, level: MaybeLevel) -> bool:
    """Store the legal moves of a board at rest, and say if there is one."""
    tiles, taps = view(game, level), nowhere()
    if level is not None:
        if level.tapping:
            return bool(store(game.taps, tiles.special | groups(tiles, level.group_size)))
        taps = store(game.taps, tiles.special & everywhere_if(level.colorless))
    across, down = _swaps(game, rules, level, tiles, 0, 1), _swaps(game, rules, level, tiles, 1, 0)
    if level is not None:
        across &= ~load(level.walls_across)
        down &= ~load(level.walls_down)
    return bool(store(game.swaps_across, across) | store(game.swaps_down, down) | taps)


@inline
def legal_taps(game: State, level: MaybeLevel) -> Plane:
    if level is not None and level.colorless:
        return load(game.taps)
    return nowhere()


@inline
def partner_of(tiles: Tiles, level: MaybeLevel, spot: int) -> int:
    """The special that a tapped one pairs with: the strongest beside it. Else the spot itself."""
    if level is not None:
        if level.tapping and cell(spot) & tiles.special:
            for kind in STRONGEST_KINDS:
                partners = of_kind(tiles.mark, tiles.special & beside(cell(spot)), kind)
                if partners:
                    return first(partners)
    return spot

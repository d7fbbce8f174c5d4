"""Gravity: tiles that fall past obstacles, or pieces that flow around them."""

from simtiles.builtin.match3.constants import FROM_EITHER, FROM_RIGHT, OCCUPIED
from simtiles.builtin.match3.engine.damage import break_element
from simtiles.builtin.match3.engine.planes import drop, union
from simtiles.builtin.match3.engine.spawners import spawn
from simtiles.builtin.match3.records import PackedLevel, Route
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine, shared
from simtiles.compile.plane import (
    Plane,
    cell,
    get_plane,
    high_product,
    load,
    nowhere,
    set_plane,
    shift,
    upside_down,
    whole_columns,
    whole_rows,
)
from simtiles.core.cells import extend
from simtiles.core.streams import EFFECTS, below


@inline
def _ones() -> Plane:
    """The number 1 in each column."""
    return whole_rows(cell(0))


@inline
def _top_cells(cells: Plane) -> Plane:
    return cells & (nowhere() - cells)


@inline
def _factor(gap: Plane, top: Plane) -> Plane:
    """2**n in each column, for a gap of n cells that starts at `top`."""
    return high_product(gap, shift(upside_down(top), 1, 0)) + _ones()


@inline
def _fall_straight(game: State, planes: int, emptied: Plane) -> None:
    """Close the top gap of every column at once, until none is left.

    Row r is bit r of its column, so to fall n cells is to be multiplied by 2**n:

        row 0   a        .       above = rows 0 and 1
        row 1   b        .       top   = row 2
        row 2   _   ->   a       gap   = rows 2 and 3 = top * (2**2 - 1)
        row 3   _        b
        row 4   c        c
    """
    while emptied:
        top = _top_cells(emptied)
        gap, above = emptied & ~(emptied + top), (top - _ones()) & whole_columns(top)
        factor = _factor(gap, top)
        for index in range(planes):
            plane = get_plane(game, index)
            set_plane(game, index, (plane & ~(gap | above)) | ((plane & above) * factor))
        emptied ^= gap


@inline
def fall_past(game: State, planes: int, emptied: Plane, free: Plane) -> None:
    """Remove tiles and close the gaps: in every column at once, the top gap first."""
    if not (free + _top_cells(free)) & free:  # each column's free cells are in one piece
        _fall_straight(game, planes, emptied)
        return
    while emptied:
        gap = _top_cells(emptied)
        above = (gap - _ones()) & whole_columns(gap)
        for index in range(planes):
            plane = get_plane(game, index)
            # Adding the blocked cells carries a tile that lands on one to the next free cell.
            landed = (shift(plane & above, 1, 0) + ~free) & free
            set_plane(game, index, (plane & ~(gap | above)) | landed)
        emptied ^= gap


@inline
def _carry(game: State, level: PackedLevel, movers: Plane, down: int, right: int) -> None:
    for index in range(level.traveling_planes):
        plane = get_plane(game, index)
        set_plane(game, index, (plane & ~movers) | shift(plane & movers, down, right))


@inline
def _movers(route: Route, loose: Plane, empty: Plane) -> Plane:
    return shift(load(route.targets) & empty, -route.down, -route.right) & loose


@routine
def _follow(
    game: State, level: PackedLevel, start: int, stop: int, loose: Plane, empty: Plane
) -> Plane:
    """One step along some routes, of which the earlier win a tie. Gives the cells that it left."""
    moved = nowhere()
    for index in range(start, stop):
        route = level.routes[index]
        movers = _movers(route, loose, empty)
        if movers:
            # A shift by a known number of columns is several times quicker.
            if route.right == 0:
                _carry(game, level, movers, route.down, 0)
            elif route.right == 1:
                _carry(game, level, movers, route.down, 1)
            elif route.right == -1:
                _carry(game, level, movers, route.down, -1)
            else:
                _carry(game, level, movers, route.down, route.right)
            empty &= ~get_plane(game, OCCUPIED)
            moved |= movers
    return moved


@inline
def _fall(game: State, level: PackedLevel, loose: Plane, empty: Plane) -> bool:
    """Where no two cells share a next, the order of falls cannot matter.

    Then the pieces above each column's top gap go down as one train, all the way at once.
    """
    able = loose & load(level.trains)
    heads = able & shift(empty, -1, 0)
    if not heads:
        routed = empty & load(level.routed)
        return bool(routed) and bool(_follow(game, level, 0, level.fall_routes, loose, empty))
    head = _top_cells(heads)
    top = shift(head, 1, 0)
    # Where it could pass an exit, it goes a step at a time, since a piece may leave there.
    passing = whole_columns(load(level.trains) & load(level.exits))
    track = top | (empty & shift(load(level.trains), 1, 0) & ~passing)
    train, factor = extend(head, able, -1, 0), _factor(track & ~(track + top), top)
    for index in range(OCCUPIED + 1):  # a loop of known length is unrolled
        _drop_train(game, index, train, factor)
    for index in range(OCCUPIED + 1, level.traveling_planes):
        _drop_train(game, index, train, factor)
    return True


@inline
def _drop_train(game: State, index: int, train: Plane, factor: Plane) -> None:
    plane = get_plane(game, index)
    set_plane(game, index, (plane & ~train) | ((plane & train) * factor))


@inline
def _can_follow(level: PackedLevel, start: int, stop: int, loose: Plane, empty: Plane) -> bool:
    movers = nowhere()
    for index in range(start, stop):
        movers |= _movers(level.routes[index], loose, empty)
    return bool(movers)


@inline
def _slide(game: State, level: PackedLevel, loose: Plane, empty: Plane) -> bool:
    start, middle, stop = level.fall_routes, level.left_routes, level.slide_routes
    from_left = _can_follow(level, start, middle, loose, empty)
    from_right = _can_follow(level, middle, stop, loose, empty)
    if not (from_left or from_right):
        return False
    if from_left and from_right:
        side = below(game.streams, EFFECTS, 2) if level.slide == FROM_EITHER else level.slide
        from_left = side != FROM_RIGHT
    start, stop = (start, middle) if from_left else (middle, stop)
    _follow(game, level, start, stop, loose, empty)
    return True


@inline
def _leave(game: State, level: PackedLevel, scratch: Scratch) -> None:
    leaving = union(game, level.having.exits) & load(level.exits)
    if leaving:
        leaving &= ~union(game, level.in_slot.cover)
        for index in range(level.element_count):
            cells = leaving & get_plane(game, level.elements[index].plane)
            if level.elements[index].exits and cells:
                break_element(game, level, scratch, index, cells)
        if level.fired_plane:
            drop(game, level.fired_plane, leaving)


@shared
def flow(game: State, level: PackedLevel, scratch: Scratch) -> None:
    """Exits, falls, new pieces and slides, back to the first whenever one changes anything."""
    for index in range(level.spawn_rule_count):
        game.spawning[index].made_now = 0
    enterable = load(level.cells) & ~union(game, level.lacking.falls & level.in_slot.cover)
    while True:
        if game.dealt:
            _leave(game, level, scratch)
        occupied = get_plane(game, OCCUPIED)
        empty, loose = enterable & ~occupied, occupied & ~union(game, level.lacking.falls)
        if not empty:
            return
        if _fall(game, level, loose, empty):
            continue
        waiting = empty & load(level.spawners)
        if waiting:
            spawn(game, level, waiting, empty)
        elif not _slide(game, level, loose, empty):
            return

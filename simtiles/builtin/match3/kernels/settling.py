"""Gravity: tiles that fall past obstacles, or pieces that flow around them."""

from simtiles.builtin.match3.kernels.damage import break_element
from simtiles.builtin.match3.kernels.planes import add, put_token, union
from simtiles.builtin.match3.kernels.records import FROM_EITHER, FROM_RIGHT, OCCUPIED
from simtiles.core.batch import Record
from simtiles.core.cells import count, extend, first
from simtiles.core.jit import inline, routine
from simtiles.core.plane import (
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
)
from simtiles.core.streams import EFFECTS, below, uniform

_NOT_DUE, _TOO_FEW, _ALLOWED = range(3)


@inline
def _top_cells(cells: Plane) -> Plane:
    return cells & (nowhere() - cells)


@inline
def _fall_straight(game: Record, planes: int, emptied: Plane) -> None:
    """Where nothing is in the way, a gap of n cells closes by multiplying all above it by 2**n."""
    while emptied:
        top = _top_cells(emptied)
        gap, above = emptied & ~(emptied + top), (top + ~nowhere()) & whole_columns(top)
        # The gap is `top * (2**n - 1)`. This divides it by `top`.
        factor = high_product(gap, shift(upside_down(top), 1, 0)) - ~nowhere()
        for index in range(planes):
            plane = get_plane(game, index)
            set_plane(game, index, (plane & ~(gap | above)) | ((plane & above) * factor))
        emptied ^= gap


@inline
def fall_past(game: Record, planes: int, emptied: Plane, free: Plane) -> None:
    """Remove tiles and close the gaps: in every column at once, the top gap first."""
    if not (free + _top_cells(free)) & free:  # each column's free cells are in one piece
        _fall_straight(game, planes, emptied)
        return
    while emptied:
        gap = _top_cells(emptied)
        above = (gap + ~nowhere()) & whole_columns(gap)
        for index in range(planes):
            plane = get_plane(game, index)
            # Adding the blocked cells carries a tile that lands on one to the next free cell.
            landed = (shift(plane & above, 1, 0) + ~free) & free
            set_plane(game, index, (plane & ~(gap | above)) | landed)
        emptied ^= gap


@inline
def _carry(game: Record, level: Record, movers: Plane, down: int, right: int) -> None:
    for index in range(level.traveling_planes):
        plane = get_plane(game, index)
        set_plane(game, index, (plane & ~movers) | shift(plane & movers, down, right))


@inline
def _movers(route: Record, loose: Plane, empty: Plane) -> Plane:
    return shift(load(route.targets) & empty, -route.down, -route.right) & loose


@routine
def _follow(
    game: Record, level: Record, start: int, stop: int, loose: Plane, empty: Plane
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
def _fall(game: Record, level: Record, loose: Plane, empty: Plane) -> bool:
    """Where no two cells share a next, the order of falls cannot matter.

    Then the pieces above a gap need not wait for each other, and go down as one train.
    """
    moved = nowhere()
    if empty & load(level.routed):
        moved = _follow(game, level, 0, level.fall_routes, loose, empty)
    able = loose & load(level.trains)
    heads = able & shift(empty | moved, -1, 0)
    if heads:
        _carry(game, level, extend(heads, able, -1, 0), 1, 0)
    return bool(heads | moved)


@inline
def _can_follow(level: Record, start: int, stop: int, loose: Plane, empty: Plane) -> bool:
    movers = nowhere()
    for index in range(start, stop):
        movers |= _movers(level.routes[index], loose, empty)
    return bool(movers)


@inline
def _slide(game: Record, level: Record, loose: Plane, empty: Plane) -> bool:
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
def _leave(game: Record, rules: Record, level: Record) -> None:
    leaving = union(game, level.exiting) & load(level.exits)
    if leaving:
        leaving &= ~union(game, level.covers)
        for index in range(level.element_count):
            cells = leaving & get_plane(game, level.elements[index].plane)
            if level.elements[index].exits and cells:
                break_element(game, rules, level, index, cells)


@inline
def _due(game: Record, level: Record, index: int, spawners: Plane) -> int:
    """Whether a spawn rule could claim a new piece at one of these spawners, and on what ground."""
    rule, state = level.spawn_rules[index], game.spawning[index]
    if not (rule.least or state.allowance) or not spawners & load(rule.spawners):
        return _NOT_DUE
    present = count(union(game, rule.counted))
    if present >= rule.most or state.made >= rule.total or state.made_now >= rule.most_at_once:
        return _NOT_DUE
    if present < rule.least:
        return _TOO_FEW
    return _ALLOWED if state.allowance else _NOT_DUE


@routine
def _spawn_one_each(game: Record, level: Record, waiting: Plane) -> None:
    add(game, OCCUPIED, waiting)
    while waiting:
        place = cell(first(waiting))
        waiting ^= place
        for index in range(level.spawn_rule_count):
            rule, state = level.spawn_rules[index], game.spawning[index]
            due = _due(game, level, index, place)
            if (
                due == _ALLOWED
                and rule.chance < 1
                and uniform(game.streams, EFFECTS) >= rule.chance
            ):
                continue
            if due != _NOT_DUE:
                state.allowance -= due == _ALLOWED
                state.made += 1
                state.made_now += 1
                put_token(game, level, rule.token, place)
                break


@inline
def _spawn(game: Record, level: Record, waiting: Plane, empty: Plane) -> None:
    for index in range(level.spawn_rule_count if game.dealt else 0):
        if _due(game, level, index, waiting) != _NOT_DUE:
            _spawn_one_each(game, level, waiting)
            return
    # New tiles are all alike until they are colored, so they can fill straight down at once.
    add(game, OCCUPIED, extend(waiting, empty & shift(load(level.straight), 1, 0), 1, 0))


@routine
def flow(game: Record, rules: Record, level: Record) -> None:
    """Exits, falls, new pieces and slides, back to the first whenever one changes anything."""
    for index in range(level.spawn_rule_count):
        game.spawning[index].made_now = 0
    enterable = load(rules.cells) & ~union(game, level.pinned & level.covers)
    while True:
        if game.dealt:
            _leave(game, rules, level)
        occupied = get_plane(game, OCCUPIED)
        empty, loose = enterable & ~occupied, occupied & ~union(game, level.pinned)
        if not empty:
            return
        if _fall(game, level, loose, empty):
            continue
        waiting = empty & load(level.spawners)
        if waiting:
            _spawn(game, level, waiting, empty)
        elif not _slide(game, level, loose, empty):
            return

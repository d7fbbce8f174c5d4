"""When elements act: in a round, and after a move. Also the belts, which turn in between."""

from simtiles.builtin.match3.constants import ON_BREAK, ON_CALM, ON_EXPIRE, ON_HIT, ON_MOVE
from simtiles.builtin.match3.engine.effects import act
from simtiles.builtin.match3.engine.layers import (
    count_down,
    on_last_layer,
    remove_element,
    shape_at,
    touching,
    unshielded,
)
from simtiles.builtin.match3.engine.planes import pop_cell, pop_spot
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, get_plane, load, nowhere, set_plane, shift, store
from simtiles.core.cells import pop_bit


@routine
def _each_acts(
    game: State, level: PackedLevel, scratch: Scratch, index: int, when: int, waiting: Plane
) -> None:
    element = level.elements[index]
    while waiting and element.acts[when].active:
        spot, waiting = pop_spot(waiting)
        act(game, level, scratch, index, when, shape_at(element, spot), spot)


@routine
def react(game: State, level: PackedLevel, scratch: Scratch, touched: int) -> None:
    """`on_hit` and `on_break`, for the elements that a round's damage touched."""
    for index in range(level.element_count):
        state = scratch.elements[index]
        store(state.present, load(state.struck) & ~load(state.spent))
    while touched:
        index, touched = pop_bit(touched)
        struck, spent = load(scratch.elements[index].struck), load(scratch.elements[index].spent)
        waiting = struck | spent
        while waiting:
            here, waiting = pop_cell(waiting)
            _each_acts(game, level, scratch, index, ON_HIT, here & struck)
            _each_acts(game, level, scratch, index, ON_BREAK, here & spent)


@inline
def _drop_fuses(game: State, level: PackedLevel, scratch: Scratch) -> None:
    for index in range(level.element_count):
        element = level.elements[index]
        expired = nowhere()
        if element.fuse:
            burning = get_plane(game, element.plane) & ~on_last_layer(game, element)
            count_down(game, element, burning)
            if element.acts[ON_EXPIRE].active:
                expired = on_last_layer(game, element)
                remove_element(game, element, expired)
        store(scratch.elements[index].expired, expired)
    for index in range(level.element_count):
        expired = load(scratch.elements[index].expired)
        if expired:
            _each_acts(game, level, scratch, index, ON_EXPIRE, expired)


@routine
def act_after_move(game: State, level: PackedLevel, scratch: Scratch) -> None:
    """Fuses drop; then `on_calm`, and then `on_move`."""
    if level.having.fuse:
        _drop_fuses(game, level, scratch)
    for when in (ON_CALM, ON_MOVE):
        elements = level.with_move_triggers
        while elements:
            index, elements = pop_bit(elements)
            element, state = level.elements[index], scratch.elements[index]
            trigger = element.acts[when]
            if not trigger.active or game.moves % trigger.every:
                continue
            waiting = unshielded(game, element) & load(element.top_lefts)
            if when == ON_MOVE:
                waiting = store(state.present, waiting & ~load(state.fresh))
                _each_acts(game, level, scratch, index, when, waiting)
            elif waiting and not (game.disturbed >> index) & 1:
                together = touching(game, element, waiting) if element.large else waiting
                act(game, level, scratch, index, when, together, 0)
    for index in range(level.element_count):
        store(scratch.elements[index].fresh, nowhere())


@inline
def fuse_ran_out(game: State, level: MaybeLevel) -> bool:
    if level is not None:
        for index in range(level.element_count if level.having.fuse else 0):
            if level.elements[index].fuse and on_last_layer(game, level.elements[index]):
                return True
    return False


@routine
def turn_belts(game: State, level: PackedLevel) -> None:
    for place in range(level.belted_count):
        before = after = get_plane(game, level.belted[place])
        for number in range(level.slide_routes, level.belt_routes):
            route = level.routes[number]
            targets = load(route.targets)
            after = (after & ~targets) | (shift(before, route.down, route.right) & targets)
        set_plane(game, level.belted[place], after)

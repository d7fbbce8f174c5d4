"""What a trigger does: its effects, one row after another."""

from simtiles.builtin.match3.constants import COLORED, EFFECT, OCCUPIED, ON_MOVE
from simtiles.builtin.match3.engine.blasts import area_at
from simtiles.builtin.match3.engine.damage import FIRST_COLOR, take_layer
from simtiles.builtin.match3.engine.layers import put_element, remove_element, shape_at
from simtiles.builtin.match3.engine.marks import give_color, value_at
from simtiles.builtin.match3.engine.placement import move, place
from simtiles.builtin.match3.engine.planes import draw_bit, drop, wipe
from simtiles.builtin.match3.engine.tiles import in_matches, view
from simtiles.builtin.match3.level.effects import EFFECTS as DECLARED
from simtiles.builtin.match3.records import PackedLevel
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine, shared
from simtiles.compile.native import lowest_bit
from simtiles.compile.plane import Plane, cell, get_plane, load, store
from simtiles.core.streams import EFFECTS

_AT_RANDOM = DECLARED["recolor"].metadata["choices"].index("random")


@shared
def act(
    game: State, level: PackedLevel, scratch: Scratch, index: int, when: int, own: Plane, spot: int
) -> None:
    """One element does a trigger. `own` are its cells, and `spot` is its top left."""
    trigger = level.elements[index].acts[when]
    is_there, has_changed = bool(cell(spot) & load(scratch.elements[index].present)), False
    for row in range(trigger.start, trigger.stop):
        effect, element = level.effects[row], level.elements[index]
        if effect.kind == EFFECT.damage:
            _damage_all(game, level, scratch, effect.amount)
            is_there &= bool(cell(spot) & get_plane(game, element.plane))
        elif effect.kind == EFFECT.place:
            place(game, level, scratch, effect, own, spot)
        elif effect.kind == EFFECT.blast:
            cells = area_at(effect.area, level, view(game, level).stops, spot) & load(level.cells)
            store(game.carried, load(game.carried) | (cells & ~own))
            game.carried_targets += effect.area.targets
        elif effect.kind == EFFECT.recolor:
            _recolor(game, level, cell(spot), effect.amount == _AT_RANDOM)
        elif effect.kind == EFFECT.add_seconds:
            game.clock += effect.amount
        elif effect.kind == EFFECT.add_moves:
            game.moves_added += effect.amount
        elif effect.kind == EFFECT.become and is_there:
            index, has_changed = effect.amount, True
            remove_element(game, element, own)
            put_element(game, level.elements[index], level.elements[index].full_number, own)
        elif effect.kind == EFFECT.move and is_there:
            spot = move(game, level, effect, index, spot)
            own = shape_at(element, spot)
    if has_changed and is_there and when == ON_MOVE:
        store(scratch.elements[index].fresh, load(scratch.elements[index].fresh) | own)


@inline
def _damage_all(game: State, level: PackedLevel, scratch: Scratch, index: int) -> None:
    if index < 0 or level.elements[index].fuse:
        return
    plane, state = level.elements[index].plane, scratch.elements[index]
    take_layer(game, level, scratch, index, get_plane(game, plane), FIRST_COLOR)
    store(state.present, load(state.present) & get_plane(game, plane))
    store(state.fresh, load(state.fresh) & get_plane(game, plane))
    if level.fired_plane:
        drop(game, level.fired_plane, ~get_plane(game, OCCUPIED))


@routine
def _set_color(game: State, here: Plane, color: int) -> None:
    wipe(game, COLORED, here)
    give_color(game, here, color)


@inline
def _recolor(game: State, level: PackedLevel, here: Plane, at_random: bool) -> None:
    if not here & get_plane(game, COLORED):
        return
    color = value_at(view(game, level).color, here)
    if at_random:
        allowed = level.dealt_colors & ~(1 << color)
        for other in range(8):
            _set_color(game, here, other)
            allowed &= ~(bool(in_matches(game, level) & here) << other)
        _set_color(game, here, draw_bit(game, EFFECTS, allowed) if allowed else color)
    else:
        later = level.dealt_colors & -(2 << color)
        _set_color(game, here, lowest_bit(later if later else level.dealt_colors))

"""Elements that act: when they do, and the effects."""

from simtiles.builtin.match3.kernels.blasts import bomb_blast, draw_cell, line_blast
from simtiles.builtin.match3.kernels.damage import take_layer
from simtiles.builtin.match3.kernels.planes import (
    count_down,
    give_color,
    on_last_layer,
    pieces_of,
    put_token,
    shape_at,
    union,
    wipe,
)
from simtiles.builtin.match3.kernels.records import (
    BESIDE,
    BOARD_BLAST,
    BOMB_BLAST,
    COLORED,
    HERE,
    OCCUPIED,
    ON_BREAK,
    ON_CALM,
    ON_HIT,
    ON_MOVE,
    RAINBOW,
    ROW_BLAST,
    SPECIAL_PLANES,
)
from simtiles.builtin.match3.kernels.tiles import color_at, view
from simtiles.core.batch import Record
from simtiles.core.cells import first
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit
from simtiles.core.plane import (
    Plane,
    cell,
    everywhere_if,
    get_plane,
    load,
    nowhere,
    set_plane,
    shift,
    store,
)
from simtiles.core.streams import EFFECTS, below


@inline
def _tiles(game: Record, level: Record) -> Plane:
    return get_plane(game, OCCUPIED) & ~union(game, level.pieces)


@inline
def bare_tiles(game: Record, level: Record) -> Plane:
    return _tiles(game, level) & ~union(game, level.covers | level.riders)


@inline
def _fitting(game: Record, level: Record, token: Record) -> Plane:
    """The cells whose slot is free for this token. A rider needs a tile that can have a color."""
    cells = ~union(game, token.rivals)
    if not token.occupies and level.elements[token.element].is_rider:
        colorless = SPECIAL_PLANES if level.colorless else 1 << RAINBOW
        cells &= _tiles(game, level) & ~union(game, colorless)
    return cells


@inline
def _beside(level: Record, cells: Plane) -> Plane:
    across, down = ~load(level.walls_across), ~load(level.walls_down)
    sideways = shift(cells & across, 0, 1) | (shift(cells, 0, -1) & across)
    return sideways | shift(cells & down, 1, 0) | (shift(cells, -1, 0) & down)


@inline
def _place(game: Record, level: Record, trigger: Record, cells: Plane, here: Plane) -> None:
    reach = _beside(level, cells) if trigger.where == BESIDE else ~nowhere()
    for _ in range(1 if trigger.where == HERE else trigger.count):
        choice = below(game.streams, EFFECTS, trigger.token_count) if trigger.token_count > 1 else 0
        token = trigger.tokens[choice]
        able = _fitting(game, level, token)
        if trigger.where == HERE:
            place = able & here & ~(get_plane(game, OCCUPIED) & everywhere_if(token.occupies))
        else:
            able &= reach & bare_tiles(game, level)
            plain = able & ~union(game, SPECIAL_PLANES)
            place = draw_cell(game, plain if plain else able, EFFECTS)
            reach &= ~place
            wipe(game, OCCUPIED, place & everywhere_if(token.occupies))
        put_token(game, level, token, place)


@inline
def _blast(game: Record, rules: Record, level: Record, shape: int, here: Plane) -> Plane:
    if shape == BOARD_BLAST:
        return ~nowhere()
    if shape == BOMB_BLAST:
        return bomb_blast(here, rules, rules.bomb_radius)
    rows = here & everywhere_if(shape == ROW_BLAST)
    return line_blast(view(game, level), level, rows, here ^ rows)


@routine
def _apply_effects(
    game: Record, rules: Record, level: Record, trigger: Record, cells: Plane, here: Plane
) -> None:
    """`cells` are those of the element that acts, and `here` is its top left."""
    if trigger.damaged_element >= 0:
        victims = get_plane(game, level.elements[trigger.damaged_element].plane)
        if victims:
            take_layer(game, rules, level, trigger.damaged_element, victims)
    if trigger.token_count:
        _place(game, level, trigger, cells, here)
    if trigger.blast:
        blast = _blast(game, rules, level, trigger.blast, here) & load(rules.cells) & ~cells
        store(game.carried, load(game.carried) | blast)
    if trigger.recolor and here & get_plane(game, COLORED):
        color = level.next_color[color_at(view(game, level), here)]
        wipe(game, COLORED, here)
        give_color(game, here, color)
    game.clock += trigger.add_milliseconds


@routine
def react(game: Record, rules: Record, level: Record, touched: int) -> None:
    """`on_hit` and `on_break`, for the elements that a round's damage touched."""
    while touched:
        element = level.elements[lowest_bit(touched)]
        touched &= touched - 1
        waiting = load(element.struck) | load(element.spent)
        while waiting:
            spot = first(waiting)
            here = cell(spot)
            waiting ^= here
            for when in (ON_HIT, ON_BREAK):
                due = here & load(element.struck if when == ON_HIT else element.spent)
                if due and element.triggers[when].active:
                    _apply_effects(
                        game, rules, level, element.triggers[when], shape_at(element, spot), here
                    )


@inline
def _acting(game: Record, element: Record, when: int) -> Plane:
    trigger = element.triggers[when]
    if not trigger.active or game.moves % trigger.every:
        return nowhere()
    return pieces_of(game, element) & ~union(game, element.shielded_by)


@routine
def act_after_move(game: Record, rules: Record, level: Record) -> None:
    """Fuses drop; then `on_calm`, and then `on_move`."""
    for index in range(level.element_count if level.fuses else 0):
        element = level.elements[index]
        if element.fuse:
            count_down(
                game, element, get_plane(game, element.plane) & ~on_last_layer(game, element)
            )
    for when in (ON_CALM, ON_MOVE):
        elements = level.with_move_triggers
        while elements:
            index = lowest_bit(elements)
            elements &= elements - 1
            element = level.elements[index]
            if when == ON_CALM and (game.disturbed >> index) & 1:
                continue
            waiting = together = _acting(game, element, when)
            while waiting and (when == ON_MOVE or element.large):
                spot = first(waiting)
                waiting ^= cell(spot)
                together |= shape_at(element, spot)
                if when == ON_MOVE:
                    _apply_effects(
                        game,
                        rules,
                        level,
                        element.triggers[when],
                        shape_at(element, spot),
                        cell(spot),
                    )
            if together and when == ON_CALM:
                _apply_effects(game, rules, level, element.triggers[when], together, nowhere())


@inline
def fuse_ran_out(game: Record, level: Record) -> bool:
    if level is not None:
        for index in range(level.element_count if level.fuses else 0):
            if level.elements[index].fuse and on_last_layer(game, level.elements[index]):
                return True
    return False


@routine
def turn_belts(game: Record, level: Record) -> None:
    for index in range(level.belted_planes):
        before = after = get_plane(game, index)
        for number in range(level.slide_routes, level.belt_routes):
            route = level.routes[number]
            targets = load(route.targets)
            after = (after & ~targets) | (shift(before, route.down, route.right) & targets)
        set_plane(game, index, after)

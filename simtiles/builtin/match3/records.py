"""The records that kernels only read: the rules that every board has, and a level's."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

import numpy as np

from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.match3.constants import GOAL_COUNT, KINDS, LEVEL_PLANES, NO_MARK
from simtiles.builtin.match3.level.effects import MAX_CHOICES, OCCASIONS
from simtiles.builtin.match3.level.elements import NUMBERS, SWITCHES, Element
from simtiles.builtin.match3.level.keys import MAX_BAG
from simtiles.builtin.match3.level.layout import MAX_SPAWN_RULES
from simtiles.builtin.match3.level.paths import MAX_PORTALS
from simtiles.builtin.match3.level.specials import PAIRS
from simtiles.builtin.match3.level.used_elements import MAX_EFFECTS
from simtiles.builtin.match3.rules import MAX_BOOSTERS, MAX_QUEUE
from simtiles.compile.plane import SIDE, Stamp, StoredPlane
from simtiles.core.batch import Array
from simtiles.core.records import Record, Records

# Falls of up to 15 cells in four directions, portals, slides from two sides, and belts.
_MAX_ROUTES = 4 * 15 + MAX_PORTALS + 2 * 4 + SIDE * SIDE

# A property is declared once, in `Element`. As a base, this lets mypy check its name in kernels.
if TYPE_CHECKING:
    _Properties = Element
else:
    _Properties = object


class PackedArea(Record):
    whole: Stamp  # for a board on which nothing stops a line
    cells: Stamp  # otherwise these, and lines from their starts
    row_starts: Stamp
    column_starts: Stamp
    has_lines: int
    targets: int
    twice: int


class PackedPair(Record):
    """What two marks do when they are swapped. A rainbow's pairs have only their `kind`."""

    area: PackedArea
    kind: int  # its place in `PAIRS`, or -1
    from_origin: int  # the area lies around the move's first cell
    from_target: int  # or around its second. With neither, each special fires as itself
    load: int  # the mark that the other carries to its targets, or -1


class PackedRules(Record):
    rows: int
    columns: int
    first_tap: int  # as an action
    time_limit: int  # times are in milliseconds
    move_limit: int
    special_time: int
    think_time: int
    swap_time: int
    round_time: int
    tile_score: int
    combo_bonus: int
    of_five: int  # the kind of special that each shape of match makes, or -1
    of_crossing: int
    of_four: int
    of_square: int
    along: int
    swipe: int
    pairs: int
    clean: int
    dead_board: int
    colors: int
    queue_length: int
    leftover_score: int
    plane_count: int
    goals_in_use: int  # a bit for each goal that is on
    areas: Annotated[Records[PackedArea], NO_MARK]  # of each mark
    pair_table: Annotated[Records[PackedPair], (NO_MARK + 1) ** 2]  # by first and second mark
    # For each set of banned colors, the least 32-bit draw that passes over each color.
    color_draws: Annotated[Array, np.int64, 256, 8]
    spots: Annotated[Array, np.uint8, SIDE * SIDE]  # of each cell, in the order of actions
    goal_totals: Annotated[Array, np.int64, GOAL_COUNT]
    near_miss: Annotated[Array, np.int64, GOAL_COUNT]  # the most work that a near miss leaves
    to_collect: Annotated[Array, np.int32, 8]
    cells: StoredPlane  # all but holes and gaps
    planes: Annotated[Array, np.uint16, LEVEL_PLANES, SIDE]  # the board before the deal
    queue: Annotated[Array, np.uint8, MAX_QUEUE]


class PackedToken(Record):
    occupies: int
    wanted: int
    color: int  # these three are -1 for none
    mark: int
    element: int
    number: int
    rivals: int  # the elements that fill the same slot


class PackedEffect(Record):
    kind: int
    amount: int
    where: int
    count: int
    on_floors: int
    sideways: int
    fire: int
    token_count: int
    worth: float
    area: PackedArea
    tokens: Annotated[Records[PackedToken], MAX_CHOICES]


class PackedTrigger(Record):
    active: int
    every: int
    start: int  # its effects are the level's from `start` to `stop`
    stop: int
    goes_on: int  # they can serve a goal at once


class BySlot(Record):
    buried: int
    floor: int
    piece: int
    rider: int
    cover: int


class ByCause(Record):
    match: int
    neighbor: int
    blast: int
    splash: int
    rainbow_splash: int
    swap: int
    collect: int
    removal: int


class CellsByCause(Record):
    match: StoredPlane
    neighbor: StoredPlane
    blast: StoredPlane
    splash: StoredPlane
    rainbow_splash: StoredPlane
    swap: StoredPlane
    collect: StoredPlane
    removal: StoredPlane


class BySwitch(Record, _Properties, words=SWITCHES):
    """A word for each property that is on or off."""


class PackedElement(Record, _Properties, words=(*SWITCHES, *NUMBERS)):
    in_slot: BySlot
    is_hit_by: ByCause
    where_hit_by: CellsByCause  # all cells or none, which saves a branch
    plane: int
    layers_plane: int  # the first of those that hold its layers
    layers_bits: int
    shielded_by: int
    only_color: int  # or -1
    has_needs: int
    full_number: int  # what its layers' planes hold when it has all that it declares
    clear_all: int
    large: int
    has_further_causes: int  # beyond match, neighbor and blast
    loses_one_layer: int  # a round takes one layer of it, in each cell by itself
    one_hit: int  # any hit counts it as broken
    work_unseen: int  # of one that is yet to come
    top_lefts: StoredPlane  # all cells, unless it is large
    shape: StoredPlane
    in_the_way: int  # this and the next three are for bots
    spreads: int
    has_worth: int
    given_worth: float
    acts: Annotated[Records[PackedTrigger], len(OCCASIONS)]


class PackedSpawnRule(Record):
    counted: int  # the elements that `least` and `most` count
    counted_marks: int  # and the specials
    least: int
    most: int
    total: int
    every: int
    count: int
    most_at_once: int
    due: int
    token_count: int
    deals_by_rows: int
    chance: float
    deal_chance: float
    spawners: StoredPlane
    dealt_on: StoredPlane
    tokens: Annotated[Records[PackedToken], MAX_BAG]


class Route(Record):
    """Falls, slides or steps of belts that all go the same distance."""

    down: int
    right: int
    targets: StoredPlane  # the cells where they end


class WayOut(Record):
    cells: StoredPlane  # that a piece falls through to an exit
    next: StoredPlane


class PackedLevel(Record):
    element_count: int
    spawn_rule_count: int
    traveling_planes: int
    flows: int
    slide: int
    swap_into_empty: int
    fall_routes: int  # where each sort of route ends in `routes`
    left_routes: int
    slide_routes: int
    belt_routes: int
    belted_count: int
    has_phases: int  # belts turn, or elements act, after a move
    fired_plane: int  # marks the pieces that an effect fires, until they come to rest
    # Sets of elements, by their planes.
    in_slot: BySlot
    having: BySwitch
    lacking: BySwitch
    hit_by: ByCause
    # Sets of elements, by their indexes.
    with_hit_triggers: int
    with_move_triggers: int
    cleared: int  # they must all go
    buried: int
    always_damaged: int  # for speed alone; see `damage`
    # Specials and taps.
    squares: int  # a 2x2 square is a match
    colorless: int
    tapping: int
    group_size: int
    booster_count: int
    dealt_colors: int
    # `HOUSE_RULES`: a word as its place among the choices, and a list as a bit for each mark.
    refill_avoids: int
    count_made: int
    special_score: int
    specials_per_round: int
    run_with_special: int
    blasted_rainbow: int
    rainbow_only_makes: int
    pairs_chain: int
    propeller_aim: int
    walls_stop_runs: int
    carried_special_fires: int
    paints_every_run: int
    tap_specials: Annotated[Array, np.int64, KINDS]  # the least group for each; 0 is never
    pair_specials: Annotated[Array, np.int64, len(PAIRS)]  # a bit for each kind in each pair
    boosters: Annotated[Array, np.int64, MAX_BOOSTERS]  # their kinds
    bury: Annotated[Array, np.int64, MAX_ELEMENTS]
    belted: Annotated[Array, np.int64, LEVEL_PLANES]  # the planes that belts carry
    paint: PackedToken
    cells: StoredPlane  # as in the rules
    spawners: StoredPlane
    exits: StoredPlane
    walls_across: StoredPlane
    walls_down: StoredPlane
    free_ground: StoredPlane
    joins_across: StoredPlane  # where a match may go on to the right
    joins_down: StoredPlane
    straight: StoredPlane  # cells whose next is the one below
    trains: StoredPlane  # the same, unless some cells share a next
    routed: StoredPlane  # where the falls of `routes` end
    elements: Annotated[Records[PackedElement], MAX_ELEMENTS]
    spawn_rules: Annotated[Records[PackedSpawnRule], MAX_SPAWN_RULES]
    routes: Annotated[Records[Route], _MAX_ROUTES]
    longest_way: int
    way_length: Annotated[Array, np.int64, SIDE * SIDE]  # from each spot, the steps to an exit
    ways: Annotated[Records[WayOut], SIDE * SIDE]
    effects: Annotated[Records[PackedEffect], MAX_EFFECTS]


MaybeLevel: TypeAlias = PackedLevel | None  # a plain board has none

"""The records that match-3's kernels work on.

Kernels change a game and the scratch, and only read the rules and the level.
"""

from collections import namedtuple
from typing import Any, cast

import numpy as np

from simtiles.builtin.match3.level.areas import PAIRS_WITH_AREAS
from simtiles.builtin.match3.level.effects import EFFECTS, MAX_CHOICES, OCCASIONS
from simtiles.builtin.match3.level.elements import CAUSES, MAX_ELEMENTS, NUMBERS, SLOTS, SWITCHES
from simtiles.builtin.match3.level.keys import HOUSE_RULES, MAX_BAG
from simtiles.builtin.match3.level.layout import MAX_SPAWN_RULES
from simtiles.builtin.match3.level.paths import MAX_PORTALS
from simtiles.builtin.match3.level.used_elements import MAX_EFFECTS
from simtiles.builtin.match3.level.vocabulary import LETTERS, MARKS, PAIRS, SPECIALS
from simtiles.builtin.match3.measures import TALLIES
from simtiles.builtin.match3.rules import MAX_BOOSTERS, MAX_QUEUE
from simtiles.core.batch import FIRST_LOSS, aligned_record, game_record
from simtiles.core.plane import SIDE, STAMP, STORED, stack

OUT_OF_TIME, STUCK, FUSE_RAN_OUT = range(FIRST_LOSS, FIRST_LOSS + 3)
AFTER_MOVE, AFTER_BELTS, AFTER_ACTS = range(3)  # the phases of a move, each with its rounds
ON_HIT, ON_BREAK, ON_MOVE, ON_CALM, ON_EXPIRE = range(len(OCCASIONS))
HERE, BESIDE, ANYWHERE, IN_AREA = range(4)
EVERY_CELL = -1  # as the `count` of an effect
FROM_SECOND, FROM_BOTH, FROM_LINE = range(3)
END_GAME, REDEAL, SHUFFLE, REDEAL_PLAIN = range(4)
FROM_LEFT, FROM_RIGHT, FROM_EITHER = range(3)
FIRES, REMOVED, STAYS = range(3)  # a rainbow in a blast
NO_RUNS_AVOIDED, NEW_RUNS, RUNS_FROM_LEFT, NEAR_SPAWNERS, MIRRORED = range(5)
PARALLEL_LINES, TWO_PROPELLERS = map(
    PAIRS_WITH_AREAS.index, ("parallel_lines", "propeller_propeller")
)
WEIGHT_TOTAL = 2**30
SHOWN_SIDE = SIDE + 4  # with a margin of two cells
# The `kind` of each effect's rows, as in `EFFECT.blast`. Kernels can read a named tuple.
EFFECT: Any = cast(Any, namedtuple)("Effect", EFFECTS)(*range(len(EFFECTS)))

# A game's planes. A tile's color is a three-bit number, with a plane for each bit.
LOW, MID, HIGH, COLORED, ROW, COLUMN, BOMB, RAINBOW = range(8)
TILE_PLANES = 8
# A level has more: propellers, the cells that hold any piece, and those that `Numbering` gives out.
PROPELLER, OCCUPIED = TILE_PLANES, TILE_PLANES + 1
SPECIAL_PLANES = sum(1 << plane for plane in range(ROW, PROPELLER + 1))
# A set of elements is a word with a bit for each one's plane. Only the layers of what travels come
# before those planes, so they end at 35 of its 64 bits, and a new slot takes none.
LAYER_PLANES = len(LETTERS)
_LEVEL_PLANES = OCCUPIED + 2 + MAX_ELEMENTS + 4 * LAYER_PLANES

# Each goal has its own place in a game's `left`, and its bit in a word.
SCORE_GOAL, COLLECT_GOAL, FIRE_GOALS = range(3)
PAIR_GOALS = FIRE_GOALS + len(SPECIALS)
PAINT_GOAL = PAIR_GOALS + len(PAIRS)
CLEAR_GOALS = PAINT_GOAL + 1
HITS_GOALS = CLEAR_GOALS + MAX_ELEMENTS
_GOALS = HITS_GOALS + MAX_ELEMENTS

# What the journal can note of some cells.
CLEARED, FIRED, MADE, HIT, BROKEN, ARRIVED = EVENTS = range(6)
JOURNAL_LENGTH = 16_384

# Falls of up to 15 cells in four directions, portals, slides from two sides, and belts.
_MAX_ROUTES = 4 * 15 + MAX_PORTALS + 2 * 4 + SIDE * SIDE

_Field = tuple[Any, ...]


def _planes(*names: str) -> list[_Field]:
    return [(name, *STORED) for name in names]


def _numbers(*names: str) -> list[_Field]:
    return [(name, np.int64) for name in names]


def _record(*fields: _Field) -> np.dtype[np.void]:
    return aligned_record(fields)


def _game(planes: int, goals: int, *fields: _Field) -> np.dtype[np.void]:
    return game_record(
        TALLIES,
        *_numbers("dealt", "tracing", "clock", "queued", "shuffled", "origin", "target"),
        *_numbers("leaves_blank"),  # in a bot's copy: new tiles get no color
        ("pairs_by_kind", np.int64, (len(PAIRS),)),
        ("left", np.int64, (goals,)),
        ("unmet", np.int64, (goals,)),
        ("share_left", np.int64, (goals,)),
        ("to_collect", np.int32, (8,)),
        *_planes("swaps_across", "swaps_down"),  # the legal ones, marked on the left or upper cell
        *_planes("emptied"),  # by the last round
        *fields,
        stack(planes),
    )


PLAIN_GAME = _game(TILE_PLANES, FIRE_GOALS)
LEVEL_GAME = _game(
    _LEVEL_PLANES,
    _GOALS,
    *_numbers("phase", "disturbed"),  # a bit for each element whose on_calm this move holds back
    *_planes("taps"),  # the legal ones
    *_planes("carried"),  # what joins the next round's blast
    *_numbers("carried_targets"),
    ("side_stream", np.int64, (1,)),  # for burying and boosters, so that they change no deal
    ("hits", np.int64, (MAX_ELEMENTS,)),
    ("broken", np.int64, (MAX_ELEMENTS,)),
    ("spawning", np.dtype(_numbers("allowance", "made", "made_now", "drawn")), (MAX_SPAWN_RULES,)),
)

# `whole` is for a board on which nothing stops a line. Otherwise lines run from their starts.
_AREA = _record(
    *((name, *STAMP) for name in ("whole", "cells", "row_starts", "column_starts")),
    *_numbers("is_given", "has_lines", "targets", "twice", "origin"),
)

RULES = _record(
    *_numbers(
        "rows", "columns", "first_tap", "time_limit", "move_limit", "special_time", "think_time"
    ),
    *_numbers("swap_time", "round_time", "tile_score", "combo_bonus", "lines", "bombs"),
    *_numbers("rainbows", "along", "swipe", "pairs", "clean", "dead_board"),
    *_numbers("colors", "weighted", "queue_length", "leftover_score", "plane_count"),
    *_numbers("goals_in_use"),  # a bit for each goal that is on
    ("areas", _AREA, (len(MARKS),)),  # of each special, in the order of their planes
    ("pair_areas", _AREA, (2 * len(PAIRS_WITH_AREAS),)),  # of each, with a row and with a column
    ("pair_kinds", np.int8, (len(MARKS) + 1, len(MARKS) + 1)),  # places in `PAIRS`, by `mark_at`
    # For each set of banned colors, the least 32-bit draw that passes over each color.
    ("color_draws", np.int64, (256, 8)),
    ("spots", np.uint8, (SIDE * SIDE,)),  # of each cell, in the order of actions
    ("goals", np.int64, (_GOALS,)),
    ("near_miss", np.int64, (_GOALS,)),  # the most work that a near miss leaves of each
    ("to_collect", np.int32, (8,)),
    *_planes("cells"),  # all but holes and gaps
    stack(_LEVEL_PLANES),  # the board before the deal
    ("queue", np.uint8, (MAX_QUEUE,)),
)

# `special` is a plane, or 0. `color` and `element` are -1 for none. `rivals` fill the same slot.
TOKEN = np.dtype(_numbers("occupies", "wanted", "color", "special", "element", "number", "rivals"))
_EFFECT = _record(
    *_numbers("kind", "amount", "where", "count", "on_floors", "sideways", "fire", "token_count"),
    ("worth", np.float64),
    ("area", _AREA),
    ("tokens", TOKEN, (MAX_CHOICES,)),
)
# Its effects are the level's from `start` to `stop`. `goes_on` if they can serve a goal at once.
_TRIGGER = np.dtype(_numbers("active", "every", "start", "stop", "goes_on"))
_ELEMENT = _record(
    *_numbers(*SWITCHES, *NUMBERS),
    ("in_slot", np.dtype(_numbers(*SLOTS))),
    ("hit_by", np.dtype(_numbers(*CAUSES))),
    ("where_hit_by", _record(*_planes(*CAUSES))),  # all cells or none, which saves a branch
    *_numbers("plane", "layers_plane", "layers_bits", "shielded_by", "color", "needs"),
    *_numbers("full_number"),  # what its layers' planes hold when it has all that it declares
    *_numbers("clear_all", "large"),
    *_numbers("has_further_causes"),  # beyond match, neighbor and blast
    *_numbers("loses_one_layer"),  # a round takes one layer of it, in each cell by itself
    *_numbers("one_hit", "work_unseen"),  # any hit counts it; the work of one that is yet to come
    *_planes("top_lefts", "shape"),  # all cells and one, unless it is large
    *_numbers("in_the_way", "spreads", "has_worth"),  # for bots
    ("worth", np.float64),
    ("triggers", _TRIGGER, (len(OCCASIONS),)),
)
_SPAWN_RULE = _record(
    *_numbers("counted", "least", "most", "total", "every", "count", "most_at_once"),
    *_numbers("due", "token_count", "deals_by_rows"),
    *((name, np.float64) for name in ("chance", "deal_chance")),
    *_planes("spawners", "dealt_on"),
    ("tokens", TOKEN, (MAX_BAG,)),
)
# Falls, slides or steps of belts that all go the same distance, marked on the cells where they end.
_ROUTE = _record(*_numbers("down", "right"), *_planes("targets"))

LEVEL = _record(
    *_numbers("element_count", "spawn_rule_count", "traveling_planes"),
    *_numbers("flows", "slide", "swap_into_empty", "fall_routes", "left_routes", "slide_routes"),
    *_numbers("belt_routes", "belted_count"),
    *_numbers("fired_plane"),  # marks the pieces that an effect fires, until they come to rest
    # Sets of elements, by their planes.
    ("in_slot", np.dtype(_numbers(*SLOTS))),
    ("having", np.dtype(_numbers(*SWITCHES))),
    ("lacking", np.dtype(_numbers(*SWITCHES))),
    ("hit_by", np.dtype(_numbers(*CAUSES))),
    # A bit for the index of each element that acts in a round, acts after a move, must all go, or
    # is buried.
    *_numbers("with_hit_triggers", "with_move_triggers", "cleared", "buried"),
    *_numbers("propellers", "colorless", "tapping", "group_size", "booster_count", "dealt_colors"),
    *_numbers(*HOUSE_RULES),  # a word as its place among the choices, and a list as bits
    ("tap_specials", np.int64, (len(SPECIALS),)),  # the least group for each; 0 is never
    ("pair_specials", np.int64, (len(PAIRS),)),  # a bit for each kind of special in each pair
    ("boosters", np.int64, (MAX_BOOSTERS,)),
    ("bury", np.int64, (MAX_ELEMENTS,)),
    ("belted", np.int64, (_LEVEL_PLANES,)),  # the planes that belts carry
    ("paint", TOKEN),
    *_planes("spawners", "exits", "walls_across", "walls_down", "free_ground"),
    *_planes("joins_across", "joins_down"),  # where a match may go on to the right, and down
    # Cells whose next is the one below; and the same, unless some cells share a next.
    *_planes("straight", "trains"),
    *_planes("routed"),  # where the falls of `routes` end
    ("elements", _ELEMENT, (MAX_ELEMENTS,)),
    ("spawn_rules", _SPAWN_RULE, (MAX_SPAWN_RULES,)),
    ("routes", _ROUTE, (_MAX_ROUTES,)),
    # From each spot: the steps to an exit, the cells on the way, and its next.
    *_numbers("longest_way"),
    ("way_length", np.int64, (SIDE * SIDE,)),
    ("ways", _record(*_planes("cells", "next")), (SIDE * SIDE,)),
    ("effects", _EFFECT, (MAX_EFFECTS,)),
)

# Of a round in which specials fire.
_FIRING = _record(
    *_planes("painters", "painted", "again"),
    *_planes("rows_made", "columns_made", "bombs_made", "propellers_made"),  # and not fired
    # Targets yet to draw: bare, painting, and those that get the special whose area is `load`.
    *_numbers("targets", "painting_targets", "loaded_targets", "load", "load_paints"),
    ("fired", np.int64, (len(SPECIALS),)),
)
_OF_AN_ELEMENT = _record(
    *_planes("struck", "spent"),  # where this round took a layer, and the last one
    *_planes("counting"),  # where it counts the tiles that this round collects
    *_planes("present", "fresh"),  # due to act and not yet gone; just made by `become`
    ("value", np.float64),  # to bots, of a layer on this move
)
_ENTRY = np.dtype([*_numbers("event", "subject"), *_planes("cells")])

SCRATCH = _record(
    ("firing", _FIRING),
    ("elements", _OF_AN_ELEMENT, (MAX_ELEMENTS,)),
    ("token", TOKEN),  # what "?" came to
    ("shown", np.uint8, (SHOWN_SIDE * SHOWN_SIDE,)),  # for dealing without matches
    *_planes("unrated", "needed", "upstream", "nearby", "digging"),  # for bots
    *_numbers("listed"),  # for bots: the moves last rated
    *_numbers("unmet"),  # for bots: a bit for each element that a goal needs
    ("unseen", np.int64, (MAX_ELEMENTS,)),  # for bots: how many of each are still wholly buried
    # What the last step did, written only for a replay.
    *_numbers("journal_length", "effects_before_settling"),
    ("journal", _ENTRY, (JOURNAL_LENGTH,)),
)

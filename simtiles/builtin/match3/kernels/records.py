"""The records that match-3's kernels work on."""

from typing import Any

import numpy as np

from simtiles.builtin.match3.level.elements import MAX_ELEMENTS, MAX_LAYERS
from simtiles.builtin.match3.level.layout import MAX_SPAWN_RULES
from simtiles.builtin.match3.level.paths import MAX_PORTALS
from simtiles.builtin.match3.level.triggers import MAX_CHOICES, OCCASIONS
from simtiles.builtin.match3.level.vocabulary import PAIRS, SPECIALS
from simtiles.builtin.match3.measures import TALLIES
from simtiles.builtin.match3.rules import MAX_BOOSTERS, MAX_QUEUE
from simtiles.core.batch import FIRST_LOSS, aligned_record, game_record
from simtiles.core.plane import SIDE, STORED, stack

OUT_OF_TIME, STUCK, FUSE_RAN_OUT = range(FIRST_LOSS, FIRST_LOSS + 3)
AFTER_MOVE, AFTER_BELTS, AFTER_ACTS = range(3)  # the phases of a move, each with its rounds
ON_HIT, ON_BREAK, ON_MOVE, ON_CALM = range(4)
HERE, BESIDE, ANYWHERE = range(3)
NO_BLAST, ROW_BLAST, COLUMN_BLAST, BOMB_BLAST, BOARD_BLAST = range(5)
PAIRS_OFF, CLASSIC, MODERN = range(3)
END_GAME, REDEAL, SHUFFLE = range(3)
FROM_LEFT, FROM_RIGHT, FROM_EITHER = range(3)
WEIGHT_TOTAL = 2**30
SHOWN_SIDE = SIDE + 4  # with a margin of two cells

# A game's planes. A tile's color is a three-bit number, with a plane for each bit.
LOW, MID, HIGH, COLORED, ROW, COLUMN, BOMB, RAINBOW = range(8)
TILE_PLANES = 8
# A level has more: propellers, the cells that hold any piece, a plane for each element, and the
# elements' layers. Those are binary numbers too, which the elements of one slot share. All that
# can travel comes first, so that a swap or a fall is one loop.
PROPELLER, OCCUPIED = TILE_PLANES, TILE_PLANES + 1
SPECIAL_PLANES = sum(1 << plane for plane in range(ROW, PROPELLER + 1))
_LEVEL_PLANES = OCCUPIED + 1 + MAX_ELEMENTS + 4 * MAX_LAYERS.bit_length()

# Each goal has its own place in a game's `left`.
SCORE_GOAL, COLLECT_GOAL, FIRE_GOALS = range(3)
PAIR_GOALS = FIRE_GOALS + len(SPECIALS)
PAINT_GOAL = PAIR_GOALS + len(PAIRS)
CLEAR_GOALS = PAINT_GOAL + 1
_GOALS = CLEAR_GOALS + MAX_ELEMENTS

# What the journal can note of some cells.
CLEARED, FIRED, MADE, HIT, BROKEN, ARRIVED = EVENTS = range(6)
JOURNAL_LENGTH = 2048

# Falls of up to 15 cells in four directions, portals, slides from two sides, and belts.
_MAX_ROUTES = 4 * 15 + MAX_PORTALS + 2 * 4 + SIDE * SIDE


def _planes(*names: str) -> list[tuple[str, type, tuple[int]]]:
    return [(name, *STORED) for name in names]


def _numbers(*names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names]


def _game(planes: int, goals: int, *fields: tuple[object, ...]) -> np.dtype[np.void]:
    return game_record(
        TALLIES,
        *_numbers("dealt", "tracing", "clock", "queued", "shuffled", "origin", "target"),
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
    *_numbers("phase", "disturbed"),  # a bit for each element that has lost a layer in this move
    *_planes("taps", "carried"),  # the legal ones; what joins the next round's blast
    ("booster_stream", np.int64, (1,)),
    ("hits", np.int64, (MAX_ELEMENTS,)),
    ("broken", np.int64, (MAX_ELEMENTS,)),
    ("spawning", np.dtype(_numbers("allowance", "made", "made_now")), (MAX_SPAWN_RULES,)),
)

_ENTRY = np.dtype([*_numbers("event", "subject"), *_planes("cells")])

RULES = aligned_record(
    [
        *_numbers("columns", "first_tap", "time_limit", "move_limit", "special_time", "think_time"),
        *_numbers("swap_time", "round_time", "tile_score", "combo_bonus", "bomb_radius"),
        *_numbers("lines", "bombs", "rainbows", "along", "square", "pairs", "clean", "dead_board"),
        *_numbers("colors", "weighted", "queue_length", "leftover_score", "plane_count"),
        *_numbers("goals_in_use", "journal_length"),  # a bit for each goal that is on
        # For each set of banned colors, the least 32-bit draw that passes over each color.
        ("color_draws", np.int64, (256, 8)),
        ("shown", np.uint8, (SHOWN_SIDE * SHOWN_SIDE,)),  # scratch, for a clean deal
        *_planes("unrated"),  # scratch, for bots
        ("spots", np.uint8, (SIDE * SIDE,)),  # of each cell, in the order of actions
        ("goals", np.int64, (_GOALS,)),
        ("near_miss", np.int64, (_GOALS,)),  # the most work that a near miss leaves of each
        ("to_collect", np.int32, (8,)),
        *_planes("cells"),  # all but holes and gaps
        stack(_LEVEL_PLANES),  # the board before the deal
        ("queue", np.uint8, (MAX_QUEUE,)),
        ("journal", _ENTRY, (JOURNAL_LENGTH,)),  # what the last step did, written only for a replay
    ],
)

# Sets of elements are words with a bit for each one's plane.
# `special` is a plane, or 0. `color` and `element` are -1 for none. `rivals` fill the same slot.
_TOKEN = np.dtype(_numbers("occupies", "color", "special", "element", "number", "rivals"))
_TRIGGER = np.dtype(
    [
        *_numbers(
            "active",
            "every",
            "damaged_element",
            "token_count",
            "where",
            "count",
            "blast",
            "recolor",
        ),
        *_numbers("add_milliseconds"),
        ("tokens", _TOKEN, (MAX_CHOICES,)),
    ]
)
_ELEMENT: list[tuple[Any, ...]] = [
    *_numbers("plane", "layers_plane", "layers_bits", "shielded_by", "color", "score"),
    *_numbers("by_neighbor", "by_blast", "is_piece", "is_rider", "exits"),
    *_planes("match_cells", "blast_cells"),  # all, if that cause takes a layer; else none
    *_numbers("clear_all", "fuse", "endless", "large"),
    *_numbers("one_hit", "work_unseen"),  # any hit counts it; the work of one that is yet to come
    *_planes("top_lefts", "shape"),  # all cells and one, unless it is large
    *_planes("struck", "spent"),  # scratch: where this round took a layer, and the last one
    # For bots. `value` is scratch: a layer's worth on this move.
    *_numbers("shields", "in_the_way", "spreads", "has_worth"),
    *_numbers("hit_goes_on", "break_goes_on"),  # whether that trigger can serve a goal
    *((name, np.float64) for name in ("worth", "value")),
    ("triggers", _TRIGGER, (len(OCCASIONS),)),
]
_SPAWN_RULE = np.dtype(
    [
        *_numbers("counted", "least", "most", "total", "every", "count", "most_at_once"),
        ("chance", np.float64),
        ("token", _TOKEN),
        *_planes("spawners"),
    ]
)
# Falls, slides or steps of belts that all go the same distance, marked on the cells where they end.
_ROUTE = aligned_record([*_numbers("down", "right"), *_planes("targets")])

# Scratch for a round in which specials fire.
_FIRING = aligned_record(
    [
        *_planes("painters", "painted", "again"),
        # Propellers' targets yet to draw: bare, painting, and those that get the special `load`.
        *_numbers("flights", "painting_flights", "loaded_flights", "load", "load_paints"),
        ("fired", np.int64, (len(SPECIALS),)),
    ]
)

_LEVEL: list[tuple[Any, ...]] = [
    *_numbers("element_count", "spawn_rule_count", "traveling_planes"),
    *_numbers("flows", "slide", "swap_into_empty", "fall_routes", "left_routes", "slide_routes"),
    *_numbers("belt_routes", "belted_planes"),
    *_numbers("pieces", "riders", "covers", "hiding", "shielding", "pinned", "unswappable"),
    *_numbers("stopping", "exiting", "floors", "fuses", "painting"),
    # A bit for each element that acts in a round, acts after a move, or must all go.
    *_numbers("with_hit_triggers", "with_move_triggers", "cleared"),
    *_numbers("propellers", "propeller_targets", "bomb_twice", "colorless", "tapping"),
    *_numbers("group_size", "booster_count"),
    ("tap_specials", np.int64, (len(SPECIALS),)),  # the least group for each; 0 is never
    ("boosters", np.int64, (MAX_BOOSTERS,)),
    ("next_color", np.int64, (8,)),
    ("paint", _TOKEN),
    ("firing", _FIRING),
    *_planes("spawners", "exits", "walls_across", "walls_down"),
    # Cells whose next is the one below; and the same, unless some cells share a next.
    *_planes("straight", "trains"),
    *_planes("routed"),  # where the falls of `routes` end
    ("spawn_rules", _SPAWN_RULE, (MAX_SPAWN_RULES,)),
    ("routes", _ROUTE, (_MAX_ROUTES,)),
    # From each spot, the steps to an exit and the cells on the way. The planes are bots' scratch.
    *_numbers("longest_way"),
    *_planes("needed", "upstream", "nearby"),
    ("way_length", np.int64, (SIDE * SIDE,)),
    ("ways", np.dtype(_planes("cells")), (SIDE * SIDE,)),
]
LEVEL = aligned_record([*_LEVEL, ("elements", aligned_record(_ELEMENT), (MAX_ELEMENTS,))])

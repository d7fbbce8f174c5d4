"""The records that match-3's kernels work on."""

import numpy as np

from simtiles.core.batch import FIRST_LOSS, Record, game_record, record_of
from simtiles.core.plane import STORED, pack
from simtiles.core.text import split_rows
from simtiles.games.match3.measures import COUNTERS
from simtiles.games.match3.rules import LETTERS, MAX_QUEUE, Goals, Match3Rules

OUT_OF_TIME, STUCK = FIRST_LOSS, FIRST_LOSS + 1
PAIRS_OFF, CLASSIC, MODERN = range(3)
END_GAME, REDEAL, SHUFFLE = range(3)
SCORE_GOAL, COLLECT_GOAL, JELLY_GOAL, CRATES_GOAL = range(4)
WEIGHT_TOTAL = 2**30
MARKS = {"row": "-", "column": "|", "bomb": "*", "rainbow": "@"}


def _planes(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, *STORED) for name in names])


def _numbers(*names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names]


# A tile's color is a three-bit number, with a plane for each bit.
TILES = _planes("low", "mid", "high", "colored", *MARKS)
# `free` cells can hold a tile. `jelly2` holds the cells with two layers or more, and so on.
GROUND = _planes("free", "jelly1", "jelly2", "crate1", "crate2", "crate3")

GAME = game_record(
    COUNTERS,
    *_numbers("clock", "queued", "shuffled", "origin", "target"),
    ("left", np.int64, (4,)),
    ("to_collect", np.int32, (8,)),
    ("tiles", TILES),
    ("swaps", _planes("across", "down")),  # the legal ones, marked on the left or upper cell
    ("ground", GROUND),
    ("last", _planes("cleared", "fired", "made")),  # the last round, for replay
    ("last_tiles", TILES),
)

RULES = np.dtype(
    [
        *_numbers("columns", "time_limit", "move_limit", "special_time", "think_time"),
        *_numbers("swap_time", "round_time", "tile_score", "combo_bonus", "bomb_radius"),
        *_numbers("lines", "bombs", "rainbows", "along", "square", "pairs", "clean", "dead_board"),
        *_numbers("colors", "weighted", "has_goals", "has_ground", "queue_length"),
        ("weights", np.int64, (8,)),
        ("goals", np.int64, (4,)),
        ("to_collect", np.int32, (8,)),
        ("tiles", TILES),
        ("ground", GROUND),
        ("queue", np.uint8, (MAX_QUEUE,)),
    ],
    align=True,
)


def rules_record(rules: Match3Rules) -> Record:
    """Times become whole milliseconds, so that no sum depends on its order."""
    record = record_of(
        RULES,
        columns=rules.columns,
        time_limit=max(round(rules.time_limit * 1000), rules.time_limit > 0),
        move_limit=rules.move_limit,
        special_time=round(rules.special_seconds * 1000),
        think_time=round(rules.think_seconds * 1000),
        swap_time=round(rules.swap_seconds * 1000),
        round_time=round(rules.round_seconds * 1000),
        tile_score=rules.tile_score,
        combo_bonus=rules.combo_bonus,
        bomb_radius=rules.bomb_radius,
        lines="line" in rules.specials,
        bombs="bomb" in rules.specials,
        rainbows="rainbow" in rules.specials,
        along=rules.line_direction == "along",
        square=rules.bomb_shape == "square",
        pairs=("off", "classic", "modern").index(rules.pairs),
        clean=rules.opening == "clean",
        dead_board=("end", "redeal", "shuffle").index(rules.dead_board),
        colors=rules.colors,
        weighted=len(set(rules.weights)) > 1,
        has_goals=rules.goals is not None,
        has_ground=rules.jelly is not None or "X" in (rules.board or ""),
        queue_length=len(rules.refill_queue),
    )
    bounds = np.cumsum([0, *rules.weights])
    record["weights"][: rules.colors] = np.diff(np.round(bounds / bounds[-1] * WEIGHT_TOTAL))
    record["queue"][: len(rules.refill_queue)] = [LETTERS.index(c) for c in rules.refill_queue]
    _lay_out(record, rules)
    return record


def _lay_out(record: Record, rules: Match3Rules) -> None:
    grid = np.array(rules.grid)
    color = np.array([[LETTERS.find(token[0]) for token in row] for row in rules.grid])
    crates = sum(layers * (grid == f"X{layers}") for layers in (1, 2, 3)) + np.zeros_like(color)
    jelly = np.array(split_rows(rules.jelly), int) if rules.jelly else np.zeros_like(color)

    tiles, ground = record["tiles"], record["ground"]
    tiles["colored"] = pack(color >= 0)
    for bit, name in enumerate(("low", "mid", "high")):
        tiles[name] = pack((color >= 0) & (color >> bit & 1))
    for name, mark in MARKS.items():
        tiles[name] = pack(np.char.endswith(grid, mark))
    ground["free"] = pack((grid != "#") & (crates == 0))
    for name, layers, most in (("jelly", jelly, 2), ("crate", crates, 3)):
        for least in range(1, most + 1):
            ground[f"{name}{least}"] = pack(layers >= least)

    goals = rules.goals or Goals()
    record["to_collect"] = [goals.collect.get(letter, 0) for letter in LETTERS]  # type: ignore[call-overload]
    record["goals"] = (
        goals.score,
        sum(goals.collect.values()),
        goals.jelly * jelly.sum(),
        goals.crates * crates.sum(),
    )

"""The rules that every board has."""

from functools import lru_cache, partial
from itertools import product
from typing import get_args

import numpy as np

from simtiles.builtin.common.goal_places import GoalPlaces
from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.level.areas import Blast
from simtiles.builtin.match3.level.near_misses import near_miss_work
from simtiles.builtin.match3.level.specials import BLASTING, MARKS, PAIRS, MatchShape
from simtiles.builtin.match3.packing.areas import pack_area
from simtiles.builtin.match3.packing.numbering import Numbering
from simtiles.builtin.match3.records import PackedPair, PackedRules
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array
from simtiles.core.cells import pack_cells
from simtiles.core.records import Records


def pack_rules(rules: Match3Rules, numbering: Numbering, goals: GoalPlaces) -> Records[PackedRules]:
    """Times become whole milliseconds, so that no sum depends on its order."""
    box, swapping = PackedRules.zeros(1), rules.input == "swap"
    box.view(np.uint8)[:] = _with_specials(tuple(rules.layout.blasts.items()))
    record: PackedRules = box[0]
    record.take_numbers(rules)
    record.first_tap = 4 * rules.rows * rules.columns
    record.time_limit = max(round(rules.time_limit * 1000), rules.time_limit > 0)
    record.special_time = round(rules.special_seconds * 1000)
    record.think_time = round(rules.think_seconds * 1000)
    record.swap_time = round(rules.swap_seconds * 1000)
    record.round_time = round(rules.round_seconds * 1000)
    for shape in get_args(MatchShape):
        record[f"of_{shape}"] = constants.KIND_NAMED.get(rules.made_by(shape) or "", -1)
    record.along = rules.line_direction == "along"
    record.pairs = rules.pairs != "off" or not swapping
    record.swipe = rules.line_direction == "swipe" and swapping
    record.clean = rules.opening == "clean" and swapping
    record.dead_board = ("end", "redeal", "shuffle", "redeal_plain").index(rules.dead_board)
    record.queue_length = len(rules.refill_queue)
    record.plane_count = constants.PLAIN_PLANES if rules.is_plain else numbering.count
    record.cells[:] = pack_cells(rules.layout.cells)
    record.color_draws = _color_draws(tuple(rules.weights))
    spots = SIDE * np.arange(rules.columns) + np.arange(rules.rows)[:, None]
    record.spots[: spots.size] = spots.ravel()
    record.queue[: len(rules.refill_queue)] = [LETTERS.index(c) for c in rules.refill_queue]

    for token, cells in rules.layout.cells_by_token:
        if token.element and token.element.slot == "buried":
            cells = list(rules.layout.pieces(token.element.name))
        plane = np.array(pack_cells(cells), np.uint16)
        for index in numbering.planes_of(token):
            record.planes[index] |= plane

    goals.pack(record, partial(near_miss_work, rules.layout))
    return box


@lru_cache(maxsize=64)
def _color_draws(weights: tuple[float, ...]) -> Array:
    """A draw r of 32 bits is ticket `(r * total) >> 32` of the allowed colors' total weight."""
    bounds = np.cumsum([0, *weights])
    shares = np.zeros(8, np.int64)
    shares[: len(weights)] = np.diff(np.round(bounds / bounds[-1] * constants.WEIGHT_TOTAL))
    allowed = shares * (1 - ((np.arange(256)[:, None] >> np.arange(8)) & 1))
    # A ban on no color that is dealt, or on all of them, is no ban.
    no_ban = np.isin(allowed.sum(axis=1), (0, constants.WEIGHT_TOTAL))
    allowed[no_ban] = shares if len(set(weights)) > 1 else np.arange(8) < len(weights)
    sums = allowed.cumsum(axis=1)
    return np.asarray(-(-(sums << 32) // sums[:, -1:]))


@lru_cache(maxsize=64)
def _with_specials(given: tuple[tuple[str, Blast], ...]) -> Array:
    """Rules that have only each mark's area, and each pair's. As bytes, they are quick to copy."""
    box, blasts = PackedRules.zeros(1), dict(given)
    record: PackedRules = box[0]
    for area, (mark, special) in zip(record.areas, MARKS.items(), strict=True):
        pack_area(area, blasts[special.name], upright=_is_upright(mark))
    for pair, marks in zip(record.pair_table, product([*MARKS, ""], repeat=2), strict=True):
        one, other = (MARKS[mark].name if mark else "plain" for mark in marks)
        names = {f"{one}_{other}", f"{other}_{one}"}
        pair.kind, pair.load = next((PAIRS.index(n) for n in names if n in PAIRS), -1), -1
        if one in BLASTING and other in BLASTING:
            _pack_pair(pair, marks, names, blasts)
    return box.view(np.uint8)


def _pack_pair(
    pair: PackedPair, marks: tuple[str, ...], names: set[str], blasts: dict[str, Blast]
) -> None:
    """`marks` lie on the move's first and second cell, and `names` are the pair's, either way."""
    one, other = (MARKS[mark] for mark in marks)
    if one.carries != other.carries:
        carrier, load = (one, marks[1]) if one.carries else (other, marks[0])
        pack_area(pair.area, blasts[carrier.name])
        pair.from_target, pair.load = True, constants.MARK_NUMBERS[load]
        return
    if marks[0] == marks[1] and one.name == "line":
        names = {"parallel_lines"}
    for blast in (blasts[name] for name in names & blasts.keys()):
        line = 1 if len(other.marks) > 1 else 0  # of two lines, the second decides
        pack_area(pair.area, blast, upright=_is_upright(marks[line]))
        cells = {"second": [1], "both": [0, 1], "line": [line]}[blast.origin]
        pair.from_origin, pair.from_target = 0 in cells, 1 in cells


def _is_upright(mark: str) -> bool:
    return list(MARKS[mark].marks).index(mark) == 1

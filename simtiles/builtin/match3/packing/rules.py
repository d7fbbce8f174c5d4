"""The rules that every board has."""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import product

import numpy as np

from simtiles.builtin.match3.level.areas import PAIRS_WITH_AREAS, Blast
from simtiles.builtin.match3.level.near_misses import near_miss_work
from simtiles.builtin.match3.level.tokens import Token
from simtiles.builtin.match3.level.vocabulary import LETTERS, MARKS, PAIRS
from simtiles.builtin.match3.packing import records
from simtiles.builtin.match3.packing.areas import pack_area
from simtiles.builtin.match3.packing.numbering import Numbering
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array, aligned_zeros, fill, record_of
from simtiles.core.cells import pack_cells
from simtiles.core.plane import SIDE
from simtiles.core.text import Cell


def pack_rules(rules: Match3Rules, numbering: Numbering) -> Array:
    """Times become whole milliseconds, so that no sum depends on its order."""
    box = aligned_zeros(1, records.RULES)
    record, swapping = box[0], rules.input == "swap"
    fill(
        record,
        rows=rules.rows,
        columns=rules.columns,
        first_tap=4 * rules.rows * rules.columns,
        time_limit=max(round(rules.time_limit * 1000), rules.time_limit > 0),
        move_limit=rules.move_limit,
        special_time=round(rules.special_seconds * 1000),
        think_time=round(rules.think_seconds * 1000),
        swap_time=round(rules.swap_seconds * 1000),
        round_time=round(rules.round_seconds * 1000),
        tile_score=rules.tile_score,
        combo_bonus=rules.combo_bonus,
        lines="line" in rules.specials,
        bombs="bomb" in rules.specials,
        rainbows="rainbow" in rules.specials,
        along=rules.line_direction == "along",
        pairs=rules.pairs != "off" or not swapping,
        swipe=rules.line_direction == "swipe" and swapping,
        pair_kinds=_pair_kinds(),
        clean=rules.opening == "clean" and swapping,
        dead_board=("end", "redeal", "shuffle", "redeal_plain").index(rules.dead_board),
        colors=rules.colors,
        weighted=len(set(rules.weights)) > 1,
        queue_length=len(rules.refill_queue),
        leftover_score=rules.leftover_score,
        plane_count=records.TILE_PLANES if rules.is_plain else numbering.count,
        cells=pack_cells(rules.layout.cells),
    )
    record["areas"], record["pair_areas"] = _areas(tuple(rules.layout.blasts.items()))
    record["color_draws"] = _color_draws(tuple(rules.weights))
    spots = SIDE * np.arange(rules.columns) + np.arange(rules.rows)[:, None]
    record["spots"][: spots.size] = spots.ravel()
    record["queue"][: len(rules.refill_queue)] = [LETTERS.index(c) for c in rules.refill_queue]

    cells_of: dict[Token, list[Cell]] = defaultdict(list)
    for grid in rules.layout.grids.values():
        for cell, token in grid.items():
            cells_of[token].append(cell)
    for token, cells in cells_of.items():
        if token.element and token.element.slot == "buried":
            cells = list(rules.layout.pieces(token.element.name))
        record["planes"][numbering.planes_of(token)] |= np.array(pack_cells(cells), np.uint16)

    for goal in rules.named_goals.values():
        record["goals"][numbering.goal(goal)] = goal.total
        record["near_miss"][numbering.goal(goal)] = near_miss_work(rules.layout, goal)
        record["goals_in_use"] |= 1 << numbering.goal(goal)
    for letter, wanted in rules.goals.collect.items() if rules.goals else ():
        record["to_collect"][LETTERS.index(letter)] = wanted
    return box


@lru_cache(maxsize=64)
def _color_draws(weights: tuple[float, ...]) -> Array:
    """A draw r of 32 bits is ticket `(r * total) >> 32` of the allowed colors' total weight."""
    bounds = np.cumsum([0, *weights])
    shares = np.zeros(8, np.int64)
    shares[: len(weights)] = np.diff(np.round(bounds / bounds[-1] * records.WEIGHT_TOTAL))
    allowed = shares * (1 - ((np.arange(256)[:, None] >> np.arange(8)) & 1))
    # A ban on no color that is dealt, or on all of them, is no ban.
    no_ban = np.isin(allowed.sum(axis=1), (0, records.WEIGHT_TOTAL))
    allowed[no_ban] = shares if len(set(weights)) > 1 else np.arange(8) < len(weights)
    sums = allowed.cumsum(axis=1)
    return np.asarray(-(-(sums << 32) // sums[:, -1:]))


@lru_cache(maxsize=64)
def _areas(given: tuple[tuple[str, Blast], ...]) -> tuple[Array, Array]:
    record, blasts = record_of(records.RULES), dict(given)
    for area, (mark, kind) in zip(record["areas"], MARKS.items(), strict=True):
        pack_area(area, blasts.get(kind, Blast()), upright=mark == "|")
    for place, (pair, upright) in enumerate(product(PAIRS_WITH_AREAS, (False, True))):
        if pair in blasts:
            pack_area(record["pair_areas"][place], blasts[pair], upright=upright)
    return record["areas"], record["pair_areas"]


@cache
def _pair_kinds() -> list[list[int]]:
    places = {tuple(sorted(pair.split("_"))): place for place, pair in enumerate(PAIRS)}
    kinds = ("plain", *MARKS.values())
    return [[places.get(tuple(sorted((one, other))), -1) for other in kinds] for one in kinds]

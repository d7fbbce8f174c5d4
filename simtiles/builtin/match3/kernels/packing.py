"""Rules as the fixed-size tables and planes that kernels read. No rule changes a compiled type."""

from collections import defaultdict
from functools import lru_cache
from itertools import product
from typing import get_args

import numpy as np

from simtiles.builtin.match3.kernels import records
from simtiles.builtin.match3.kernels.numbering import (
    PLANE_OF_MARK,
    Numbering,
    occupies,
    stored_number,
)
from simtiles.builtin.match3.kernels.routes import pack_routes
from simtiles.builtin.match3.level.elements import Element, Slot
from simtiles.builtin.match3.level.layout import Layout, SpawnRule
from simtiles.builtin.match3.level.near_misses import near_miss_work, work_of_one
from simtiles.builtin.match3.level.reach import ways_out
from simtiles.builtin.match3.level.tokens import Token
from simtiles.builtin.match3.level.triggers import OCCASIONS, Shape, Trigger, Where
from simtiles.builtin.match3.level.vocabulary import LETTERS, MARKS, SPECIALS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array, Record, aligned_zeros, fill
from simtiles.core.cells import pack_cells
from simtiles.core.plane import SIDE
from simtiles.core.text import Cell

_NO_LIMIT, _ALL_ROWS = 2**62, 0xFFFF
_SLOTS = get_args(Slot)


def pack_rules(rules: Match3Rules, numbering: Numbering) -> Array:
    """Times become whole milliseconds, so that no sum depends on its order."""
    box = aligned_zeros(1, records.RULES)
    record, swapping = box[0], rules.input == "swap"
    fill(
        record,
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
        bomb_radius=rules.bomb_radius,
        lines="line" in rules.specials,
        bombs="bomb" in rules.specials,
        rainbows="rainbow" in rules.specials,
        along=rules.line_direction == "along",
        square=rules.bomb_shape == "square",
        pairs=("off", "classic", "modern").index(rules.pairs if swapping else "modern"),
        clean=rules.opening == "clean" and swapping,
        dead_board=("end", "redeal", "shuffle").index(rules.dead_board),
        colors=rules.colors,
        weighted=len(set(rules.weights)) > 1,
        queue_length=len(rules.refill_queue),
        leftover_score=rules.leftover_score,
        plane_count=records.TILE_PLANES if rules.is_plain else numbering.count,
        cells=pack_cells(rules.layout.cells),
    )
    record["color_draws"] = _color_draws(tuple(rules.weights))
    spots = SIDE * np.arange(rules.columns) + np.arange(rules.rows)[:, None]
    record["spots"][: spots.size] = spots.ravel()
    record["queue"][: len(rules.refill_queue)] = [LETTERS.index(c) for c in rules.refill_queue]

    cells_of: dict[Token, list[Cell]] = defaultdict(list)
    for grid in rules.layout.grids.values():
        for cell, token in grid.items():
            cells_of[token].append(cell)
    for token, cells in cells_of.items():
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


def pack_level(rules: Match3Rules, numbering: Numbering) -> Array:
    box = aligned_zeros(1, records.LEVEL)
    layout, chosen = rules.layout, numbering.chosen
    record, paths = box[0], layout.paths
    walls = [sorted(wall) for wall in paths.walls]
    fill(
        record,
        element_count=len(layout.elements),
        spawn_rule_count=len(layout.spawn_rules),
        traveling_planes=numbering.traveling,
        flows=layout.flows,
        slide={"right": records.FROM_RIGHT, "random": records.FROM_EITHER}.get(
            rules.slide, records.FROM_LEFT
        ),
        swap_into_empty=rules.swap_into_empty,
        pieces=chosen(lambda element: element.slot == "piece"),
        riders=chosen(lambda element: element.slot == "rider"),
        covers=chosen(lambda element: element.slot == "cover"),
        hiding=chosen(lambda element: element.hides),
        shielding=chosen(lambda element: element.shields),
        pinned=chosen(lambda element: not element.falls),
        unswappable=chosen(lambda element: not element.swaps),
        stopping=chosen(lambda element: element.stops_lines),
        exiting=chosen(lambda element: element.exits),
        floors=chosen(lambda element: element.slot == "floor"),
        fuses=chosen(lambda element: element.fuse),
        painting=chosen(lambda element: element.paints),
        belted_planes=numbering.belted,
        spawners=pack_cells(paths.spawners),
        exits=pack_cells(paths.exits),
        walls_across=pack_cells(one for one, other in walls if one[0] == other[0]),
        walls_down=pack_cells(one for one, other in walls if one[1] == other[1]),
    )
    cleared = {goal.subject for goal in rules.named_goals.values() if goal.kind == "clear_all"}
    for index, element in enumerate(layout.elements.values()):
        _pack_element(record["elements"][index], element, layout, numbering)
        record["elements"][index]["clear_all"] = element.name in cleared
        record["cleared"] |= (element.name in cleared) << index
        record["with_hit_triggers"] |= bool(element.on_hit or element.on_break) << index
        record["with_move_triggers"] |= bool(element.on_move or element.on_calm) << index
    paint = Token(element=layout.paint, layers=layout.paint.layers if layout.paint else 1)
    _pack_token(record["paint"], paint, numbering)
    _pack_specials(record, rules)
    _pack_ways(record, layout)
    for place, rule in zip(record["spawn_rules"], layout.spawn_rules, strict=False):
        _pack_spawn_rule(place, rule, numbering)
    if layout.flows:
        pack_routes(record, paths)
    return box


def _pack_specials(record: Record, rules: Match3Rules) -> None:
    tapping, least = rules.input == "tap", rules.tap_specials.model_dump()
    first_planes = {kind: PLANE_OF_MARK[mark] for mark, kind in reversed(MARKS.items())}
    fill(
        record,
        propellers="propeller" in rules.specials and not tapping,
        propeller_targets=rules.propeller_targets,
        bomb_twice=rules.bomb_twice,
        colorless=not rules.colored_specials,
        tapping=tapping,
        group_size=rules.group_size,
        tap_specials=[least[kind] if kind in rules.specials else 0 for kind in SPECIALS],
        booster_count=len(rules.start_with),
    )
    record["boosters"][: len(rules.start_with)] = [first_planes[kind] for kind in rules.start_with]
    dealt = [LETTERS.index(letter) for letter in rules.dealt]
    record["next_color"] = [min((n for n in dealt if n > c), default=dealt[0]) for c in range(8)]


def _pack_ways(record: Record, layout: Layout) -> None:
    if any(element.exits for element in layout.elements.values()):
        ways = ways_out(layout)
        record["longest_way"] = max(length for length, _ in ways.values()) + 1
        for (row, column), (length, cells) in ways.items():
            record["way_length"][SIDE * column + row] = length
            record["ways"][SIDE * column + row]["cells"] = pack_cells(cells)


def _pack_element(record: Record, element: Element, layout: Layout, numbering: Numbering) -> None:
    height, layers = _SLOTS.index(element.slot), numbering.layers[element.name]
    takes_room = element.slot == "piece" or element.hides or not (element.falls and element.swaps)
    fill(
        record,
        plane=numbering.plane[element.name],
        layers_plane=layers.start,
        layers_bits=len(layers),
        shielded_by=numbering.chosen(lambda e: e.shields and _SLOTS.index(e.slot) > height),
        color=LETTERS.find(element.color),
        score=element.score,
        match_cells=_ALL_ROWS if "match" in element.hit_by else 0,
        blast_cells=_ALL_ROWS if "blast" in element.hit_by else 0,
        by_neighbor="neighbor" in element.hit_by,
        by_blast="blast" in element.hit_by,
        is_piece=element.slot == "piece",
        is_rider=element.slot == "rider",
        exits=element.exits,
        fuse=element.fuse,
        endless=element.endless,
        large=element.is_large,
        top_lefts=pack_cells(layout.top_lefts[element.name]) if element.is_large else _ALL_ROWS,
        shape=pack_cells(product(range(element.size[0]), range(element.size[1]))),
        shields=element.shields,
        in_the_way=takes_room and not (element.exits or element.endless),
        spreads=bool(element.on_calm and element.on_calm.place),
        one_hit=element.goes_in_one_hit,
        work_unseen=work_of_one(layout, element),
        hit_goes_on=_goes_on(element.on_hit, layout),
        break_goes_on=_goes_on(element.on_break, layout),
        has_worth=element.worth is not None,
        worth=element.worth or 0,
    )
    record["triggers"]["damaged_element"] = -1
    for when, trigger in element.triggers.items():
        tokens = layout.placements[element.name, when]
        _pack_trigger(record["triggers"][OCCASIONS.index(when)], trigger, tokens, numbering)


def _goes_on(trigger: Trigger | None, layout: Layout) -> bool:
    return bool(trigger and (trigger.blast or trigger.damage or (trigger.place and layout.paint)))


def _pack_trigger(
    record: Record, trigger: Trigger, tokens: list[Token], numbering: Numbering
) -> None:
    victim = numbering.elements.get(trigger.damage)
    fill(
        record,
        active=True,
        every=trigger.every,
        damaged_element=numbering.index[victim.name] if victim and not victim.fuse else -1,
        token_count=len(tokens),
        where=get_args(Where).index(trigger.where),
        count=trigger.count,
        blast=(None, *get_args(Shape)).index(trigger.blast),
        recolor=trigger.recolor,
        add_milliseconds=round(trigger.add_seconds * 1000),
    )
    for place, token in zip(record["tokens"], tokens, strict=False):
        _pack_token(place, token, numbering)


def _pack_token(record: Record, token: Token, numbering: Numbering) -> None:
    slot = token.element.slot if token.element else None
    fill(
        record,
        occupies=occupies(token),
        color=LETTERS.index(token.color) if token.color else -1,
        special=PLANE_OF_MARK.get(token.special, 0),
        element=numbering.index[token.element.name] if token.element else -1,
        number=stored_number(token),
        rivals=0 if occupies(token) else numbering.chosen(lambda element: element.slot == slot),
    )


def _pack_spawn_rule(record: Record, rule: SpawnRule, numbering: Numbering) -> None:
    given, element = rule.given, rule.token.element
    kind = MARKS.get(rule.token.special)
    specials = sum(1 << PLANE_OF_MARK[mark] for mark in MARKS if MARKS[mark] == kind)
    fill(
        record,
        counted=1 << numbering.plane[element.name] if element else specials,
        least=given.least,
        most=_NO_LIMIT if given.most is None else given.most,
        total=_NO_LIMIT if given.total is None else given.total,
        every=given.every,
        count=given.count if given.chance else 0,
        # A piece could otherwise spawn, fall straight out and spawn again without end.
        most_at_once=max(given.least, given.count) if element and element.exits else _NO_LIMIT,
        chance=given.chance,
        spawners=pack_cells(rule.spawners),
    )
    _pack_token(record["token"], rule.token, numbering)

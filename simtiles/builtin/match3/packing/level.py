"""What only a board with elements needs: its flow, spawn rules, elements and modern specials."""

from typing import get_args

from simtiles.builtin.match3.level.keys import HOUSE_RULES
from simtiles.builtin.match3.level.layout import Layout, SpawnRule
from simtiles.builtin.match3.level.reach import ways_out
from simtiles.builtin.match3.level.tokens import Token, whole
from simtiles.builtin.match3.level.vocabulary import LETTERS, MARKS, PAIRS, SPECIALS
from simtiles.builtin.match3.packing import records
from simtiles.builtin.match3.packing.elements import pack_elements, pack_token
from simtiles.builtin.match3.packing.numbering import PLANE_OF_MARK, Numbering
from simtiles.builtin.match3.packing.routes import pack_routes
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array, Record, aligned_zeros, fill
from simtiles.core.cells import pack_cells
from simtiles.core.plane import SIDE

_NO_LIMIT = 2**62
_SLIDES = {"right": records.FROM_RIGHT, "random": records.FROM_EITHER}
_PAIR_SPECIALS = [
    sum(1 << place for place, kind in enumerate(SPECIALS) if kind in pair.split("_"))
    for pair in PAIRS
]


def pack_level(rules: Match3Rules, numbering: Numbering) -> Array:
    box, layout = aligned_zeros(1, records.LEVEL), rules.layout
    record, paths = box[0], layout.paths
    walls = [sorted(wall) for wall in paths.walls]
    slots = ("piece", "cover", "floor") if rules.belt_floors else ("piece", "cover")
    belted = sorted({*range(numbering.traveling), *numbering.planes_in(*slots)})
    fill(
        record,
        element_count=len(layout.elements),
        spawn_rule_count=len(layout.spawn_rules),
        traveling_planes=numbering.traveling,
        fired_plane=numbering.fired,
        flows=layout.flows,
        slide=_SLIDES.get(rules.slide, records.FROM_LEFT),
        swap_into_empty=rules.swap_into_empty,
        belted_count=len(belted),
        spawners=pack_cells(paths.spawners),
        exits=pack_cells(paths.exits),
        walls_across=pack_cells(one for one, other in walls if one[0] == other[0]),
        walls_down=pack_cells(one for one, other in walls if one[1] == other[1]),
        free_ground=pack_cells(layout.free_ground),
    )
    record["belted"][: len(belted)] = belted
    pack_elements(record, layout, numbering)
    for goal in rules.named_goals.values():
        if goal.kind == "clear_all":
            record["elements"][numbering.index[goal.subject]]["clear_all"] = True
            record["cleared"] |= 1 << numbering.index[goal.subject]
    pack_token(record["paint"], whole(layout.paint) if layout.paint else Token(), numbering)
    _pack_specials(record, rules)
    _pack_house_rules(record, rules)
    _pack_ways(record, layout)
    for place, rule in zip(record["spawn_rules"], layout.spawn_rules, strict=False):
        _pack_spawn_rule(place, rule, layout, numbering)
    if layout.flows:
        pack_routes(record, paths)
    return box


def _pack_specials(record: Record, rules: Match3Rules) -> None:
    tapping, least = rules.input == "tap", rules.tap_specials.model_dump()
    first_planes = {kind: PLANE_OF_MARK[mark] for mark, kind in reversed(MARKS.items())}
    fill(
        record,
        propellers="propeller" in rules.specials and not tapping,
        pair_specials=_PAIR_SPECIALS,
        dealt_colors=sum(1 << LETTERS.index(letter) for letter in rules.dealt),
        colorless=not rules.colored_specials,
        tapping=tapping,
        group_size=rules.group_size,
        tap_specials=[least[kind] if kind in rules.specials else 0 for kind in SPECIALS],
        booster_count=len(rules.start_with),
    )
    record["boosters"][: len(rules.start_with)] = [first_planes[kind] for kind in rules.start_with]


def _pack_ways(record: Record, layout: Layout) -> None:
    if any(element.exits for element in layout.elements.values()):
        ways = ways_out(layout)
        record["longest_way"] = max(length for length, _ in ways.values()) + 1
        for (row, column), (length, cells) in ways.items():
            record["way_length"][SIDE * column + row] = length
            record["ways"][SIDE * column + row]["cells"] = pack_cells(cells)
        for (row, column), target in layout.paths.nexts.items():
            record["ways"][SIDE * column + row]["next"] = pack_cells([target])


def _pack_spawn_rule(record: Record, rule: SpawnRule, layout: Layout, numbering: Numbering) -> None:
    given = rule.given
    elements = {token.element for token in rule.tokens if token.element}
    kinds = {MARKS.get(token.special) for token in rule.tokens if not token.element}
    planes = [PLANE_OF_MARK[mark] for mark in MARKS if MARKS[mark] in kinds]
    exits = any(element.exits for element in elements)
    fill(
        record,
        counted=numbering.chosen(elements.__contains__) | sum(1 << plane for plane in planes),
        least=given.least,
        most=_NO_LIMIT if given.most is None else given.most,
        total=_NO_LIMIT if given.total is None else given.total,
        every=given.every,
        count=given.count if given.chance else 0,
        # A piece could otherwise spawn, fall straight out and spawn again without end.
        most_at_once=max(given.least, given.count) if exits else _NO_LIMIT,
        chance=given.chance,
        due=given.due or 0,
        spawners=pack_cells(rule.spawners),
        token_count=len(rule.tokens),
    )
    if given.deal_chance:
        cells = {cell for cell, text in layout.typed.items() if text == "."}
        cells -= layout.paths.exits | layout.cover.keys() if exits else set()
        by_rows = given.deal_order == "rows"
        fill(
            record, deal_chance=given.deal_chance, deals_by_rows=by_rows, dealt_on=pack_cells(cells)
        )
    for place, token in zip(record["tokens"], rule.tokens, strict=False):
        pack_token(place, token, numbering)


def _pack_house_rules(record: Record, rules: Match3Rules) -> None:
    for key in HOUSE_RULES:
        value, choices = getattr(rules, key), get_args(Match3Rules.model_fields[key].annotation)
        if isinstance(value, list):
            value = sum(1 << plane for mark, plane in PLANE_OF_MARK.items() if MARKS[mark] in value)
        record[key] = choices.index(value) if isinstance(value, str) else value
    for way in ("across", "down"):
        record[f"joins_{way}"] = ~(record[f"walls_{way}"] * rules.walls_stop_runs)

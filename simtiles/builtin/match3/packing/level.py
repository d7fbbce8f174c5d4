"""What only a board with elements needs: its flow, spawn rules, elements and modern specials."""

from typing import get_args

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.constants import KIND_NAMED
from simtiles.builtin.match3.level.keys import HOUSE_RULES
from simtiles.builtin.match3.level.layout import Layout, SpawnRule
from simtiles.builtin.match3.level.specials import PAIRS, SPECIALS
from simtiles.builtin.match3.level.tokens import Token, whole
from simtiles.builtin.match3.packing.elements import pack_elements, pack_token
from simtiles.builtin.match3.packing.numbering import Numbering, marks_of
from simtiles.builtin.match3.packing.routes import pack_routes, pack_ways_out
from simtiles.builtin.match3.records import PackedLevel, PackedSpawnRule
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.cells import pack_cells
from simtiles.core.records import Records

_NO_LIMIT = 2**62
_SLIDES = {"right": constants.FROM_RIGHT, "random": constants.FROM_EITHER}
_CHOICES = {key: get_args(Match3Rules.model_fields[key].annotation) for key in HOUSE_RULES}
_PAIR_SPECIALS = [
    sum(1 << place for place, kind in enumerate(SPECIALS) if kind in pair.split("_"))
    for pair in PAIRS
]


def pack_level(rules: Match3Rules, numbering: Numbering) -> Records[PackedLevel]:
    box, layout = PackedLevel.boxed(rules), rules.layout
    record, paths = box[0], layout.paths
    slots = ("piece", "cover", "floor") if rules.belt_floors else ("piece", "cover")
    belted = sorted({*range(numbering.traveling), *numbering.planes_in(*slots)})
    record.element_count = len(layout.elements)
    record.spawn_rule_count = len(layout.spawn_rules)
    record.traveling_planes = numbering.traveling
    record.fired_plane = numbering.fired
    record.flows = layout.flows
    record.slide = _SLIDES.get(rules.slide, constants.FROM_LEFT)
    record.belted_count = len(belted)
    record.cells[:] = pack_cells(layout.cells)
    record.spawners[:] = pack_cells(paths.spawners)
    record.exits[:] = pack_cells(paths.exits)
    record.walls_across[:] = pack_cells(paths.walls_across)
    record.walls_down[:] = pack_cells(paths.walls_down)
    record.free_ground[:] = pack_cells(layout.free_ground)
    record.belted[: len(belted)] = belted
    pack_elements(record, layout, numbering)
    for goal in rules.named_goals.values():
        if goal.kind == "clear_all":
            record.elements[numbering.index[goal.subject]].clear_all = True
            record.cleared |= 1 << numbering.index[goal.subject]
    pack_token(record.paint, whole(layout.paint) if layout.paint else Token(), numbering)
    _pack_specials(record, rules)
    _pack_house_rules(record, rules)
    if any(element.exits for element in layout.elements.values()):
        pack_ways_out(record, layout)
    for place, rule in zip(record.spawn_rules, layout.spawn_rules, strict=False):
        _pack_spawn_rule(place, rule, layout, numbering)
    if layout.flows:
        pack_routes(record, paths)
    acts = record.with_move_triggers or record.having.fuse
    record.has_phases = bool(acts or record.belt_routes > record.slide_routes)
    return box


def _pack_specials(record: PackedLevel, rules: Match3Rules) -> None:
    tapping, least = rules.input == "tap", rules.tap_specials.model_dump()
    record.squares = bool(rules.made_by("square")) and not tapping
    record.pair_specials[:] = _PAIR_SPECIALS
    record.dealt_colors = sum(1 << LETTERS.index(letter) for letter in rules.dealt)
    record.colorless = not rules.colored_specials
    record.tapping = tapping
    record.tap_specials[:] = [least[kind] if kind in rules.specials else 0 for kind in SPECIALS]
    record.booster_count = len(rules.start_with)
    record.boosters[: len(rules.start_with)] = [KIND_NAMED[kind] for kind in rules.start_with]


def _pack_spawn_rule(
    record: PackedSpawnRule, rule: SpawnRule, layout: Layout, numbering: Numbering
) -> None:
    given = rule.given
    elements = {token.element for token in rule.tokens if token.element}
    exits = any(element.exits for element in elements)
    record.counted = numbering.chosen(elements.__contains__)
    record.counted_marks = marks_of([token.kind for token in rule.tokens if not token.element])
    record.take_numbers(given)
    record.most = _NO_LIMIT if given.most is None else given.most
    record.total = _NO_LIMIT if given.total is None else given.total
    record.count = given.count if given.chance else 0
    # A piece could otherwise spawn, fall straight out and spawn again without end.
    record.most_at_once = max(given.least, given.count) if exits else _NO_LIMIT
    record.due = given.due or 0
    record.spawners[:] = pack_cells(rule.spawners)
    record.token_count = len(rule.tokens)
    if given.deal_chance:
        cells = {cell for cell, text in layout.typed.items() if text == "."}
        cells -= layout.paths.exits | layout.cover.keys() if exits else set()
        record.deal_chance = given.deal_chance
        record.deals_by_rows = given.deal_order == "rows"
        record.dealt_on[:] = pack_cells(cells)
    for place, token in zip(record.tokens, rule.tokens, strict=False):
        pack_token(place, token, numbering)


def _pack_house_rules(record: PackedLevel, rules: Match3Rules) -> None:
    """Those that are numbers or switches are in the record from the start."""
    for key, choices in _CHOICES.items():
        if isinstance(value := getattr(rules, key), list):
            record[key] = marks_of(value)
        elif isinstance(value, str):
            record[key] = choices.index(value)
    for way in ("across", "down"):
        record[f"joins_{way}"] = ~(record[f"walls_{way}"] * rules.walls_stop_runs)

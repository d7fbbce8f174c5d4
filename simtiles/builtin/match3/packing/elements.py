"""A level's elements, with their triggers as rows of effects."""

from dataclasses import replace
from typing import Any, get_args

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.constants import MARK_NUMBERS
from simtiles.builtin.match3.level.areas import Area
from simtiles.builtin.match3.level.effects import EFFECTS, OCCASIONS, Effects, Trigger, Where
from simtiles.builtin.match3.level.elements import NUMBERS, SLOTS, SWITCHES, Element
from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.near_misses import work_of_one
from simtiles.builtin.match3.level.outline import block_at
from simtiles.builtin.match3.level.tokens import Token, whole
from simtiles.builtin.match3.packing.areas import pack_area
from simtiles.builtin.match3.packing.numbering import Numbering, stored_number
from simtiles.builtin.match3.records import PackedEffect, PackedElement, PackedLevel, PackedToken
from simtiles.core.cells import pack_cells

_ALL_ROWS = 0xFFFF
_USUAL_CAUSES = {"match", "neighbor", "blast"}


def pack_elements(level: PackedLevel, layout: Layout, numbering: Numbering) -> None:
    rows = 0
    for index, element in enumerate(layout.elements.values()):
        record = level.elements[index]
        _pack_properties(level, record, element, 1 << numbering.plane[element.name])
        _pack_element(record, element, layout, numbering)
        level.with_hit_triggers |= bool(element.on_hit or element.on_break) << index
        level.with_move_triggers |= bool(element.on_move or element.on_calm) << index
        level.buried |= (element.slot == "buried") << index
        level.always_damaged |= (len(layout.elements) <= 2 and record.loses_one_layer) << index
        level.bury[index] = layout.bury.get(element.name, 0)
        for when, trigger in element.triggers.items():
            packed = record.acts[OCCASIONS.index(when)]
            packed.active, packed.every, packed.start = True, trigger.every, rows
            for table in trigger:
                for name in table.done:
                    _pack_effect(level.effects[rows], name, table, element.size, numbering)
                    rows += 1
            packed.stop, packed.goes_on = rows, _goes_on(trigger, layout)
    every, having, lacking = numbering.chosen(bool), level.having, level.lacking
    for name in SWITCHES:
        lacking[name] = every & ~having[name]


def _pack_properties(level: PackedLevel, record: PackedElement, element: Element, bit: int) -> None:
    """All that follows from how a property is declared."""
    for name in NUMBERS:
        record[name] = getattr(element, name)
    for name in (name for name in SWITCHES if getattr(element, name)):
        record[name] = True
        level.having[name] |= bit
    record.in_slot[element.slot] = True
    level.in_slot[element.slot] |= bit
    for cause in element.hit_by:
        record.is_hit_by[cause], record.where_hit_by[cause] = True, _ALL_ROWS
        level.hit_by[cause] |= bit


def _pack_element(
    record: PackedElement, element: Element, layout: Layout, numbering: Numbering
) -> None:
    layers = numbering.layers[element.name]
    takes_room = element.slot == "piece" or element.hides or not (element.falls and element.swaps)
    # What is buried may lie anywhere, so its plane has only its top left.
    is_large = element.is_large and element.slot != "buried"
    # Through `become`, a large piece can stand wherever another of its size starts.
    alike = (n for n, e in layout.elements.items() if (e.slot, e.size) == ("piece", element.size))
    corners = (cell for name in alike for cell in layout.top_lefts[name])
    counts = "collect" in element.hit_by
    record.plane = numbering.plane[element.name]
    record.layers_plane = layers.start
    record.layers_bits = len(layers)
    record.shielded_by = numbering.chosen(lambda other: _shields(other, element))
    record.only_color = LETTERS.find(element.color)
    record.has_needs = bool(element.needs)
    record.full_number = stored_number(whole(element))
    record.large = is_large
    record.has_further_causes = bool(element.needs or set(element.hit_by) - _USUAL_CAUSES)
    record.loses_one_layer = not (
        is_large or element.needs or element.renews or counts or element.calm_after_blast
    )
    record.top_lefts[:] = pack_cells(corners) if is_large else _ALL_ROWS
    record.shape[:] = pack_cells(block_at((0, 0), element.size))
    record.in_the_way = takes_room and not (element.exits or element.endless or element.renews)
    record.spreads = any(table.place for table in element.on_calm or ())
    record.one_hit = element.goes_in_one_hit
    record.work_unseen = work_of_one(layout, element)
    record.has_worth = element.worth is not None
    record.given_worth = element.worth or 0


def _shields(upper: Element, lower: Element) -> bool:
    if upper.spares_floor and lower.slot == "floor":
        return True
    return upper.shields and SLOTS.index(upper.slot) > SLOTS.index(lower.slot)


def _goes_on(trigger: Trigger, layout: Layout) -> bool:
    return any(
        t.serves_goals or t.blast or t.damage or t.fire or (t.place and layout.paint)
        for t in trigger
    )


def _pack_effect(
    row: PackedEffect, name: str, table: Effects, size: tuple[int, ...], numbering: Numbering
) -> None:
    layout, about, value = numbering.layout, EFFECTS[name].metadata, getattr(table, name)
    row.kind = getattr(constants.EFFECT, name)
    row.amount = _amount(name, value, numbering)
    row.worth = about.get("worth", 0)
    row.on_floors = table.on_floors
    row.sideways = table.pick == "sideways"
    if name == "place":
        is_area = isinstance(table.where, Area)
        row.where = constants.IN_AREA if is_area else get_args(Where).index(table.where)
        row.count = constants.EVERY_CELL if table.count == "all" else table.count
        row.fire, row.token_count = table.fire, len(value)
        for place, text in zip(row.tokens, value, strict=False):
            pack_token(place, layout.brought[text], numbering)
        value = table.where
    if isinstance(value, Area):
        pack_area(row.area, value, size)
    elif name == "blast" and value == "board":
        pack_area(row.area, Area(board=True))
    elif name == "blast":
        blast = layout.blasts["bomb" if value == "bomb" else "line"]
        pack_area(row.area, replace(blast, twice=False), upright=value == "column")


def _amount(name: str, value: Any, numbering: Numbering) -> int:
    declared = EFFECTS[name]
    if "choices" in declared.metadata:
        return int(declared.metadata["choices"].index(value))
    if "names" in declared.metadata:
        return numbering.index.get(value, -1)  # the level may have none of them
    if declared.type is float:
        return round(float(value) * 1000)
    return int(value) if isinstance(value, int) else 0


def pack_token(record: PackedToken, token: Token, numbering: Numbering) -> None:
    slot = token.element.slot if token.element else None
    record.occupies = token.occupies
    record.wanted = token.wanted
    record.color = LETTERS.index(token.color) if token.color else -1
    record.mark = MARK_NUMBERS.get(token.special, -1)
    record.element = numbering.index[token.element.name] if token.element else -1
    record.number = stored_number(token)
    record.rivals = 0 if token.occupies else numbering.chosen(lambda element: element.slot == slot)

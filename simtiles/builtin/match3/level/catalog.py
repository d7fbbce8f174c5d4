"""Match-3's elements, by name: what its own properties add to declaring and inheriting them."""

import re
from collections.abc import Mapping
from typing import Any

from simtiles.builtin.common.catalog import BaseCatalog
from simtiles.builtin.match3.level.effects import OCCASIONS, read_trigger, tables_in, tokens_in
from simtiles.builtin.match3.level.elements import (
    DEFAULTS,
    Element,
    ElementTable,
    refuse_contradictions,
)
from simtiles.core.errors import RuleError


class Catalog(BaseCatalog[Element]):
    TABLE, DEFAULTS, TAKEN = ElementTable, DEFAULTS, "x|crates|paint|(fire|pair)_.*"

    def __init__(self, declared: Mapping[str, ElementTable], special_colors: bool) -> None:
        self.special_colors = special_colors
        super().__init__(declared)

    def properties(self, name: str) -> dict[str, Any]:
        values = super().properties(name)
        if values.get("needs"):
            del values["layers"], values["color"]
        return values

    def inherit(self, given: dict[str, Any], parent: str, heir: str) -> dict[str, Any]:
        triggers = {w: _placing_heir(given[w], parent, heir) for w in given.keys() & OCCASIONS}
        return super().inherit(given, parent, heir) | triggers

    def make(self, name: str, slot: Any, values: dict[str, Any], own: Mapping[str, Any]) -> Element:
        if values.get("fuse") or values.get("paints"):
            values["hit_by"] = ()
        if needs := tuple(sorted(set(values.get("needs", ())))):
            if "layers" in own or own.get("color", "any") != "any":
                problem = "this is in place of `layers` and `color`; remove those"
                raise RuleError(f"elements.{name}.needs", problem)
            values |= {"needs": needs, "layers": len(needs), "color": "any"}
        for when in values.keys() & OCCASIONS:
            values[when] = read_trigger(values[when], when, f"elements.{name}.{when}")
        element = Element(name, slot, **values)
        refuse_contradictions(element)
        return element


def _placing_heir(trigger: Any, parent: str, heir: str) -> Any:
    """What spreads itself has an heir that spreads itself."""
    tables = []
    for table in tables_in(trigger):
        tokens = [re.sub(rf"\b{parent}(?=([0-9]*|=.*)$)", heir, each) for each in tokens_in(table)]
        tables.append(table | {"place": tokens} if tokens else table)
    return tables[0] if isinstance(trigger, dict) else tables

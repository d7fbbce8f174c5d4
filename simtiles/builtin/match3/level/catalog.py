"""The elements that a level can name: built in, declared, and inherited with `like`."""

import json
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from simtiles.builtin.match3.level.effects import OCCASIONS, read_trigger, tables_in, tokens_in
from simtiles.builtin.match3.level.elements import (
    DEFAULTS,
    SLOTS,
    Element,
    ElementTable,
    refuse_contradictions,
)
from simtiles.builtin.match3.level.vocabulary import LETTERS
from simtiles.builtin.match3.level.words import frozen
from simtiles.core.errors import RuleError, suggest

MAX_DECLARED = 200
# A goal takes its element's name, so an element cannot have another goal's.
_TAKEN = re.compile(f"[{LETTERS}x_]|score|collect|crates|paint|(fire|pair|unmet|bottleneck)_.*")


@cache
def built_in() -> dict[str, ElementTable]:
    tables = tomllib.loads(files(__package__).joinpath("elements.toml").read_text("utf-8"))
    return {name: ElementTable(**table) for name, table in tables["elements"].items()}


class Catalog:
    """What the tokens of one set of rules can name."""

    def __init__(self, declared: Mapping[str, ElementTable], special_colors: bool) -> None:
        self.special_colors = special_colors
        if len(declared) > MAX_DECLARED:
            raise RuleError("elements", f"declare at most {MAX_DECLARED} elements")
        self._declared, self._resolved = declared, dict[str, Element]()
        self.names = [*built_in(), *(name for name in declared if name not in built_in())]
        for name in declared:
            _check_name(name)
            self.find(name, f"elements.{name}")

    def find(self, name: str, key: str, where: str = "") -> Element:
        """`key` and `where` say, for a message, what asked for it."""
        if name not in self._resolved:
            if name not in self.names:
                raise RuleError(
                    key,
                    f"{where}there is no element {name[:40]!r}; {suggest(name, self.names)} "
                    "(declare your own under `elements`)",
                )
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def properties(self, name: str) -> dict[str, Any]:
        """All that an element's slot has, as a scenario would write it."""
        given = self._given(name)
        values = {key: given.get(key, value) for key, value in DEFAULTS[given["slot"]].items()}
        if values.get("needs"):
            del values["layers"], values["color"]
        shown = {k: list(v) if isinstance(v, tuple) else v for k, v in values.items()}
        return {"slot": given["slot"]} | {k: v for k, v in shown.items() if v not in (None, "")}

    def _given(self, name: str, heirs: tuple[str, ...] = ()) -> dict[str, Any]:
        own = self._declared[name].model_dump() if name in self._declared else {}
        parent, key = own.pop("like", None), f"elements.{name}.like"
        if parent is None:
            return _overlay(built_in()[name].model_dump() if name in built_in() else {}, own)
        if parent not in self.names:
            raise RuleError(key, f"there is no element {parent!r}; {suggest(parent, self.names)}")
        if parent in (*heirs, name):
            chain = " -> ".join((*heirs, name, parent))
            raise RuleError(key, f"this goes in a circle ({chain}); give one of them a `slot`")
        # Without a tint of its own it gets a new one, so that the two can be told apart.
        inherited: dict[str, Any] = self._given(parent, (*heirs, name)) | {"tint": ""}
        for when in inherited.keys() & OCCASIONS:
            inherited[when] = _placing_heir(inherited[when], parent, name)
        return _overlay(inherited, own)

    def _resolve(self, name: str) -> Element:
        given = self._given(name)
        if (slot := given.pop("slot", None)) is None:
            raise RuleError(
                f"elements.{name}.slot",
                f"this key is required; give one of {', '.join(SLOTS)}, or name another "
                "element with `like`",
            )
        defaults = DEFAULTS[slot]
        own = self._declared[name].model_dump() if name in self._declared else {}
        for key in sorted(own.keys() - {"like", "slot", *defaults}):
            slots = " or ".join(other for other, keys in DEFAULTS.items() if key in keys)
            raise RuleError(
                f"elements.{name}.{key}", f"only a {slots} has this, not a {slot}; remove it"
            )
        values = frozen({key: given.get(key, default) for key, default in defaults.items()})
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


def catalog_of(declared: Mapping[str, ElementTable], special_colors: bool) -> Catalog:
    """The levels of a pack mostly declare the same elements, and so can share one."""
    key = json.dumps([(name, each.model_dump()) for name, each in declared.items()]), special_colors
    if key not in _catalogs:
        if len(_catalogs) >= _CATALOGS_HELD:
            _catalogs.clear()
        _catalogs[key] = Catalog(declared, special_colors)
    return _catalogs[key]


_CATALOGS_HELD = 256
_catalogs: dict[tuple[str, bool], Catalog] = {}


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """A trigger of one table changes key by key too."""
    triggers = {
        when: under[when] | over[when]
        for when in OCCASIONS
        if isinstance(under.get(when), dict) and isinstance(over.get(when), dict)
    }
    return under | over | triggers


def _placing_heir(trigger: Any, parent: str, heir: str) -> Any:
    """What spreads itself has an heir that spreads itself."""
    tables = []
    for table in tables_in(trigger):
        tokens = [re.sub(rf"\b{parent}(?=([0-9]*|=.*)$)", heir, each) for each in tokens_in(table)]
        tables.append(table | {"place": tokens} if tokens else table)
    return tables[0] if isinstance(trigger, dict) else tables


def _check_name(name: str) -> None:
    if not re.fullmatch("[a-z_]{1,32}", name):
        problem = "a name is up to 32 of the letters a to z and _, since digits give layers"
    elif _TAKEN.fullmatch(name):
        problem = "this name stands for a tile, a cell or a goal"
    else:
        return
    raise RuleError("elements", f"{name[:40]!r} will not do: {problem}; rename it")

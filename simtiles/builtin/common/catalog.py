"""The elements that a level can name: built in, declared, and inherited with `like`."""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar, Generic, Self, TypeVar

from simtiles.builtin.common.words import frozen
from simtiles.core.errors import RuleError, suggest
from simtiles.core.settings import Partial

E = TypeVar("E")
MAX_DECLARED = 200
_CATALOGS_HELD = 256
_catalogs: dict[Hashable, Any] = {}


class BaseCatalog(ABC, Generic[E]):
    """What the tokens of one set of rules can name."""

    TABLE: ClassVar[type[Partial]]  # of an element, as a scenario declares it
    DEFAULTS: ClassVar[Mapping[str, Mapping[str, Any]]]  # for each slot, its properties
    # A goal takes its element's name, so an element cannot have another goal's.
    TAKEN: ClassVar[str]

    def __init__(self, declared: Mapping[str, Partial]) -> None:
        if len(declared) > MAX_DECLARED:
            raise RuleError("elements", f"declare at most {MAX_DECLARED} elements")
        self._declared = {name: table.model_dump() for name, table in declared.items()}
        self._resolved: dict[str, E] = {}
        self.names = list(dict.fromkeys([*self.built_in(), *declared]))
        for name in declared:
            self._check_name(name)
            self.find(name, f"elements.{name}")

    @classmethod
    def shared(cls, declared: Mapping[str, Partial], *settings: Hashable) -> Self:
        """The levels of a pack mostly declare the same elements, and so can share one."""
        key = cls, json.dumps([(name, t.model_dump()) for name, t in declared.items()]), settings
        if key not in _catalogs:
            if len(_catalogs) >= _CATALOGS_HELD:
                _catalogs.clear()
            _catalogs[key] = cls(declared, *settings)
        catalog: Self = _catalogs[key]
        return catalog

    @classmethod
    @cache
    def built_in(cls) -> dict[str, dict[str, Any]]:
        """From the `elements.toml` beside the game's catalog."""
        file = files(cls.__module__.rpartition(".")[0]).joinpath("elements.toml")
        tables = tomllib.loads(file.read_text("utf-8"))["elements"]
        return {name: cls.TABLE(**table).model_dump() for name, table in tables.items()}

    @abstractmethod
    def make(self, name: str, slot: Any, values: dict[str, Any], own: Mapping[str, Any]) -> E:
        """From all its slot's properties, of which its own table gave `own`. It checks them."""

    def inherit(self, given: dict[str, Any], parent: str, heir: str) -> dict[str, Any]:
        # Without a tint of its own it gets a new one, so that the two can be told apart.
        return given | {"tint": ""}

    def find(self, name: str, key: str, where: str = "") -> E:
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
        values = {key: given.get(key, value) for key, value in self.DEFAULTS[given["slot"]].items()}
        shown = {k: list(v) if isinstance(v, tuple) else v for k, v in values.items()}
        return {"slot": given["slot"]} | {k: v for k, v in shown.items() if v not in (None, "")}

    def heirs(self, name: str, among: Iterable[str]) -> list[str]:
        """Those that are this element, or are `like` it by any number of steps."""
        return [each for each in among if name in self._lineage(each)]

    def _lineage(self, name: str) -> list[str]:
        parent = self._declared.get(name, {}).get("like")
        return [name, *(self._lineage(parent) if parent else ())]

    def value_of(self, name: str, path: Iterable[str]) -> Any:
        """What a dotted key within an element comes to, or None."""
        value: Any = self.find(name, "elements")
        for key in path:
            value = getattr(value, key, None)
        return value

    def knobs(self, names: Iterable[str]) -> dict[str, tuple[Any, Any]]:
        """The dotted keys that decide how these play, each with its type and its value."""
        return {
            f"elements.{name}.{key}": (self.TABLE.model_fields[key].annotation, value)
            for name in names
            for key, value in self.properties(name).items()
            if key not in ("slot", "layers", "size", "worth", "tint")
        }

    def _given(self, name: str, heirs: tuple[str, ...] = ()) -> dict[str, Any]:
        own = dict(self._declared.get(name, {}))
        parent, key = own.pop("like", None), f"elements.{name}.like"
        if parent is None:
            return _overlay(self.built_in().get(name, {}), own)
        if parent not in self.names:
            raise RuleError(key, f"there is no element {parent!r}; {suggest(parent, self.names)}")
        if parent in (*heirs, name):
            chain = " -> ".join((*heirs, name, parent))
            raise RuleError(key, f"this goes in a circle ({chain}); give one of them a `slot`")
        return _overlay(self.inherit(self._given(parent, (*heirs, name)), parent, name), own)

    def _resolve(self, name: str) -> E:
        given, own = self._given(name), self._declared.get(name, {})
        if (slot := given.pop("slot", None)) is None:
            raise RuleError(
                f"elements.{name}.slot",
                f"this key is required; give one of {', '.join(self.DEFAULTS)}, or name another "
                "element with `like`",
            )
        defaults = self.DEFAULTS[slot]
        for key in sorted(own.keys() - {"like", "slot", *defaults}):
            slots = " or ".join(other for other, keys in self.DEFAULTS.items() if key in keys)
            raise RuleError(
                f"elements.{name}.{key}", f"only a {slots} has this, not a {slot}; remove it"
            )
        values = frozen({key: given.get(key, default) for key, default in defaults.items()})
        return self.make(name, slot, values, own)

    def _check_name(self, name: str) -> None:
        if not re.fullmatch("[a-z_]{1,32}", name):
            problem = "a name is up to 32 of the letters a to z and _, since digits give layers"
        elif re.fullmatch(f"[a-h_]|score|collect|(unmet|bottleneck)_.*|{self.TAKEN}", name):
            problem = "this name stands for a tile, a cell or a goal"
        else:
            return
        raise RuleError("elements", f"{name[:40]!r} will not do: {problem}; rename it")


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """A trigger of one table changes key by key too."""
    tables = {
        key: under[key] | value
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(under.get(key), dict)
    }
    return under | over | tables

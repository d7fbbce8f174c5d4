"""Elements: as a scenario declares them, and with their defaults filled in."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from simtiles.builtin.match3.level.triggers import (
    OCCASIONS,
    Effects,
    Trigger,
    read_trigger,
    tokens_in,
)
from simtiles.builtin.match3.level.vocabulary import LETTERS, Letter
from simtiles.core.errors import RuleError, suggest
from simtiles.core.settings import Partial, setting

MAX_ELEMENTS, MAX_LAYERS, MAX_DECLARED = 16, 99, 200
Slot = Literal["floor", "piece", "rider", "cover"]  # from the bottom
Cause = Literal["match", "neighbor", "blast"]

# A goal takes its element's name, so an element cannot have another goal's.
_TAKEN = re.compile(f"[{LETTERS}x_]|score|collect|crates|paint|(fire|pair|unmet|bottleneck)_.*")
_SHARED = {"layers": 1, "hit_by": ["match", "blast"], "color": "any", "score": 0, "tint": ""}
_SHARED |= dict.fromkeys(("worth", *OCCASIONS))
_FIXED = _SHARED | {"shields": True, "falls": False, "swaps": False}
_PIECE = {"stops_lines": False, "exits": False, "endless": False, "size": [1, 1]}
# A slot has only the properties that it has a default for.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "floor": _SHARED | {"endless": False, "paints": False},
    "piece": _FIXED | {"hit_by": ["neighbor", "blast"]} | _PIECE,
    "rider": _SHARED
    | {"shields": False, "falls": True, "swaps": True, "hides": False, "fuse": False},
    "cover": _FIXED | {"hides": False},
}


class Declaration(Partial):
    """An element. What is left out comes from `like`, or from the built-in one, or its slot."""

    like: str | None = setting(None, "an element to start from", names="elements")
    slot: Slot | None = setting(None, "where in a cell it lies")
    layers: int | None = setting(None, "its layers, where a token gives none", 1, MAX_LAYERS)
    hit_by: list[Cause] | None = setting(None, "what takes a layer; [] is unbreakable")
    color: Literal[Letter, "any"] | None = setting(None, "only runs of this color count")
    shields: bool | None = setting(None, "nothing beneath it is hit")
    falls: bool | None = setting(None, "whether it, or the piece that it is on, falls")
    swaps: bool | None = setting(None, "whether it, or the piece that it is on, swaps")
    hides: bool | None = setting(None, "the tile beneath has no color")
    stops_lines: bool | None = setting(None, "a line's blast goes no further")
    exits: bool | None = setting(None, "it leaves the board at an exit")
    score: int | None = setting(None, "points for each layer taken", 0, 10**6)
    fuse: bool | None = setting(None, "its number is moves, and the game is lost at 0")
    endless: bool | None = setting(None, "it never runs out; each hit counts as one broken")
    size: list[Annotated[int, Field(ge=1, le=16)]] | None = setting(None, "its [rows, columns]")
    paints: bool | None = setting(None, "runs and specials on it spread it")
    on_hit: Effects | None = setting(None, "when it loses a layer")
    on_break: Effects | None = setting(None, "when it loses its last, or goes with its tile")
    on_move: Effects | None = setting(None, "after a move, for each that is not shielded")
    on_calm: Effects | None = setting(None, "once, after a move in which none lost a layer")
    worth: float | None = setting(None, "a layer's worth to bots; 1 is a goal's", -1000, 1000)
    tint: str | None = setting(None, 'its color in pictures, like "#c08a4a"')

    @field_validator("color", mode="before")
    @classmethod
    def _is_a_letter(cls, color: Any) -> Any:
        if isinstance(color, str) and color.strip().lower() not in (*LETTERS, "any"):
            raise ValueError('give a letter from a to h, or "any"; any letter may stand for it')
        return color

    @field_validator("tint")
    @classmethod
    def _is_a_color(cls, tint: str | None) -> str | None:
        if tint is not None and not re.fullmatch("#[0-9a-f]{6}", tint):
            raise ValueError('write it as in CSS, like "#c08a4a"')
        return tint


@dataclass(frozen=True)
class Element:
    name: str
    slot: Slot
    layers: int
    hit_by: tuple[Cause, ...]
    color: str
    score: int
    tint: str
    shields: bool = False
    falls: bool = True
    swaps: bool = True
    hides: bool = False
    stops_lines: bool = False
    exits: bool = False
    fuse: bool = False
    endless: bool = False
    size: tuple[int, ...] = (1, 1)
    paints: bool = False
    on_hit: Trigger | None = None
    on_break: Trigger | None = None
    on_move: Trigger | None = None
    on_calm: Trigger | None = None
    worth: float | None = None

    def __hash__(self) -> int:
        return hash(self.name)  # much quicker than that of every field

    @property
    def is_large(self) -> bool:
        return self.size != (1, 1)

    @property
    def goes_in_one_hit(self) -> bool:
        """Whether one hit counts it as broken, whatever its layers."""
        return self.endless or self.fuse or (self.slot == "rider" and not self.shields)

    @property
    def triggers(self) -> dict[str, Trigger]:
        return {when: trigger for when in OCCASIONS if (trigger := getattr(self, when))}


@cache
def built_in() -> dict[str, Declaration]:
    tables = tomllib.loads(files(__package__).joinpath("elements.toml").read_text("utf-8"))
    return {name: Declaration(**table) for name, table in tables["elements"].items()}


class Catalog:
    """What the tokens of one set of rules can name."""

    def __init__(self, declared: Mapping[str, Declaration], special_colors: bool) -> None:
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
        values = {key: given.get(key, value) for key, value in _DEFAULTS[given["slot"]].items()}
        return {"slot": given["slot"]} | {k: v for k, v in values.items() if v not in (None, "")}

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
            # What spreads itself has an heir that spreads itself.
            tokens = [
                re.sub(rf"\b{parent}(?=[0-9]*$)", name, t) for t in tokens_in(inherited[when])
            ]
            inherited[when] = inherited[when] | ({"place": tokens} if tokens else {})
        return _overlay(inherited, own)

    def _resolve(self, name: str) -> Element:
        given = self._given(name)
        if (slot := given.pop("slot", None)) is None:
            raise RuleError(
                f"elements.{name}.slot",
                "this key is required; give floor, piece, rider or cover, or name another "
                "element with `like`",
            )
        defaults = _DEFAULTS[slot]
        for key in self._declared[name].model_dump() if name in self._declared else ():
            if key not in ("like", "slot", *defaults):
                slots = " or ".join(other for other, keys in _DEFAULTS.items() if key in keys)
                raise RuleError(
                    f"elements.{name}.{key}", f"only a {slots} has this, not a {slot}; remove it"
                )
        values = {key: given.get(key, default) for key, default in defaults.items()}
        values |= {key: tuple(values[key]) for key in ("hit_by", "size") if key in values}
        if values.get("fuse") or values.get("paints"):
            values["hit_by"] = ()
        for when in OCCASIONS:
            values[when] = read_trigger(values[when] or {}, when, f"elements.{name}.{when}")
        element = Element(name, slot, **values)
        _check_breaks_runs(element)
        _check_size(element)
        for when, trigger in element.triggers.items():
            if trigger.damage and trigger.damage not in self.names:
                self.find(trigger.damage, f"elements.{name}.{when}.damage")
        return element


def catalog_of(declared: Mapping[str, Declaration], special_colors: bool) -> Catalog:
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
    """A trigger changes key by key too."""
    triggers = {
        when: under[when] | over[when] for when in under.keys() & over.keys() & set(OCCASIONS)
    }
    return under | over | triggers


def _check_size(element: Element) -> None:
    key = f"elements.{element.name}.size"
    if len(element.size) != 2:
        raise RuleError(key, "give its rows and columns, like [2, 2]")
    if element.is_large and (element.falls or element.swaps or element.exits):
        raise RuleError(key, "a piece of several cells cannot fall, swap or exit; turn those off")


def _check_name(name: str) -> None:
    if not re.fullmatch("[a-z_]{1,32}", name):
        problem = "a name is up to 32 of the letters a to z and _, since digits give layers"
    elif _TAKEN.fullmatch(name):
        problem = "this name stands for a tile, a cell or a goal"
    else:
        return
    raise RuleError("elements", f"{name[:40]!r} will not do: {problem}; rename it")


def _check_breaks_runs(element: Element) -> None:
    any_match = "match" in element.hit_by and element.color == "any"
    if element.slot in ("rider", "cover") and element.shields and not (element.hides or any_match):
        raise RuleError(
            f"elements.{element.name}.shields",
            'a run beneath it could stand for ever; add "match" to hit_by with no `color`, '
            "or set hides = true or shields = false",
        )

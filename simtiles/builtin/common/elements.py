"""What every element has, in whichever game. A game's `Element` adds its own properties."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Protocol

from pydantic import AfterValidator

from simtiles.builtin.common.words import word, words_of
from simtiles.core.errors import RuleError
from simtiles.core.settings import Partial, setting

MAX_ELEMENTS, MAX_LAYERS = 16, 99


class Declared(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def tint(self) -> str: ...


class Inheriting(Partial):
    """The start of an element's table. A game adds `slot`, and then its properties."""

    like: str | None = setting(None, "an element to start from", names="elements")


def property_of(
    slots: Iterable[str] | Mapping[str, Any], default: Any, meaning: str, **about: Any
) -> Any:
    """Only `slots` have it. They may be a table, of each one's own default."""
    defaults = slots if isinstance(slots, dict) else dict.fromkeys(slots, default)
    return word(default, meaning, defaults=defaults, **about)


def layers_property(slots: Iterable[str]) -> Any:
    return property_of(slots, 1, "its layers, where a token gives none", least=1, most=MAX_LAYERS)


def score_property(slots: Iterable[str]) -> Any:
    return property_of(slots, 0, "points for each layer taken", least=0, most=10**6)


def worth_property(slots: Iterable[str]) -> Any:
    return property_of(
        slots, None, "a layer's worth to bots; 1 is a goal's", least=-1000, most=1000
    )


def tint_property(slots: Iterable[str]) -> Any:
    typed = Annotated[str, AfterValidator(_css_color)]
    return property_of(slots, "", 'its color in pictures, like "#c08a4a"', typed=typed)


def _css_color(tint: str) -> str:
    if not re.fullmatch("#[0-9a-f]{6}", tint):
        raise ValueError('write it as in CSS, like "#c08a4a"')
    return tint


def defaults_of(element: type, slots: Iterable[str]) -> dict[str, dict[str, Any]]:
    """For each slot, the properties that it has."""
    having = {each.name: each.metadata["defaults"] for each in words_of(element)}
    return {
        slot: {name: defaults[slot] for name, defaults in having.items() if slot in defaults}
        for slot in slots
    }


def read_layers(typed: str, default: int, text: str, key: str, where: str) -> int:
    """`typed` is the digits at the end of the token `text`."""
    layers = int(typed or default)
    if not 1 <= layers <= MAX_LAYERS:
        raise RuleError(key, f"{where}{text!r} has {layers} layers; give 1 to {MAX_LAYERS}")
    return layers

"""Triggers: what an element does when it is hit, breaks, or sees a move go by."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import field_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import Partial, setting

OCCASIONS = ("on_hit", "on_break", "on_move", "on_calm")
MAX_CHOICES = 16
Where = Literal["here", "beside", "anywhere"]
Shape = Literal["row", "column", "bomb", "board"]


class Effects(Partial):
    """What a trigger does, in this order."""

    every: int | None = setting(None, "for on_move: it acts every so many moves", 1, 10**6)
    damage: str | None = setting(None, "every such element loses a layer", names="elements")
    place: str | list[str] | None = setting(None, "a token to put down, or a list to draw one from")
    where: Where | None = setting(None, "where it is put; here, if unset")
    count: int | None = setting(None, "how many are put beside, or anywhere", 1, 256)
    blast: Shape | None = setting(None, "what joins the next round's blast")
    recolor: bool | None = setting(None, "its tile takes the next color")
    add_seconds: float | None = setting(None, "clock time earned", 0, 3600)

    @field_validator("place", mode="before")
    @classmethod
    def _tokens(cls, given: Any) -> Any:
        tokens = given if isinstance(given, list | tuple) else [given]
        if len(tokens) > MAX_CHOICES or not all(isinstance(token, str) for token in tokens):
            raise ValueError(f"write a token in quotes, or a list of up to {MAX_CHOICES}")
        return given


@dataclass(frozen=True)
class Trigger:
    every: int = 1
    damage: str = ""
    place: tuple[str, ...] = ()
    where: Where = "here"
    count: int = 1
    blast: Shape | None = None
    recolor: bool = False
    add_seconds: float = 0

    @property
    def acts_for_each(self) -> bool:
        """Whether an effect belongs to one element of its kind, and not to all of them together."""
        places_here = self.place and self.where == "here"
        return bool(places_here or self.blast or self.recolor or self.add_seconds)

    @property
    def has_effect(self) -> bool:
        return bool(self.acts_for_each or self.damage or self.place)


def read_trigger(table: dict[str, Any], occasion: str, key: str) -> Trigger | None:
    """None if it has no effect, which is how a scenario turns a built-in one off."""
    trigger = replace(Trigger(**table), place=tuple(tokens_in(table)))
    if "every" in table and occasion != "on_move":
        raise RuleError(f"{key}.every", "only on_move has this; remove it")
    if occasion == "on_calm" and trigger.acts_for_each:
        raise RuleError(
            key,
            "on_calm acts once for all elements of its kind, so it can only `damage`, or `place` "
            'with where = "beside" or "anywhere"',
        )
    return trigger if trigger.has_effect else None


def tokens_in(table: dict[str, Any]) -> list[str]:
    place = table.get("place", [])
    return [place] if isinstance(place, str) else list(place)

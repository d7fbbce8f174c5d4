"""Bases for a game's rules and its bots' settings."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_serializer,
)

from simtiles.core.errors import RuleError


def setting(
    default: Any,
    meaning: str,
    least: Any = None,
    most: Any = None,
    alias: str | None = None,
    **extra: Any,
) -> Any:
    """A rule or a bot's setting.

    `extra` takes `player=True`, `example=...`, `off=0` for a value that `add` leaves alone, and
    `names=` the game's catalog that its keys or its value come from.
    """
    return Field(
        default,
        alias=alias,
        description=meaning,
        ge=least,
        le=most,
        json_schema_extra=extra or None,
    )


def table_or(table: Any, other: Any) -> Any:
    """The type of a key that takes a table or something else. An error is about the one typed."""

    def typed(value: Any) -> str:
        return "[table]" if isinstance(value, dict | BaseModel) else "[other]"

    either = Annotated[table, Tag("[table]")] | Annotated[other, Tag("[other]")]
    return Annotated[either, Discriminator(typed)]


def note(model: type[BaseModel], key: str, name: str) -> Any:
    """What `setting` was given as the extra `name`, or None."""
    extra = model.model_fields[key].json_schema_extra
    return extra.get(name) if isinstance(extra, dict) else None


@cache
def player_rules(model: type[BaseModel]) -> tuple[str, ...]:
    """The rules that describe the player, and so can be set for each bot."""
    return tuple(key for key in model.model_fields if note(model, key, "player"))


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, defer_build=True, serialize_by_alias=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _tidied(cls, value: Any) -> Any:
        return cls.as_typed(value)

    @classmethod
    def as_typed(cls, value: Any) -> Any:
        return _fold(plain(value))

    def value_of(self, path: list[str]) -> Any:
        """What a dotted key comes to, defaults included. None if it has no value."""
        value: Any = self.model_dump()
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def __getstate__(self) -> dict[Any, Any]:
        """Without what cached properties hold: a worker works that out faster than it reads it."""
        fields = {key: self.__dict__[key] for key in type(self).model_fields}
        return super().__getstate__() | {"__dict__": fields}


class Partial(Settings):
    """A table within the rules. It is stored and shown without the keys that are unset."""

    @model_serializer(mode="wrap")
    def _without_unset(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}


class BaseRules(Settings):
    # Rules that a `board` sets. One given in an earlier layer than the board gives way to it.
    SET_BY_BOARD: ClassVar[tuple[str, ...]] = ("rows", "columns")

    # Dotted keys that are short for others. A later layer's spelling replaces an earlier one's.
    LONG_KEYS: ClassVar[Mapping[str, str]] = {}

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that depend on other rules. Variants keep those that base has."""
        return {}

    @property
    def kernels(self) -> str:
        """Rules that give the same name here are played by the same compiled code."""
        return ""

    def set_from_board(self, **found: int) -> None:
        for key, value in found.items():
            if key in self.model_fields_set and getattr(self, key) != value:
                raise RuleError(key, f"the board sets this to {value}; remove it or change `board`")
            setattr(self, key, value)


class Bot(Settings):
    """Each kind of bot subclasses this; its docstring says how it plays."""

    mistakes: float = setting(0.0, "the share of moves that the random bot plays instead", 0, 1)


def by_name(*bots: type[Bot]) -> dict[str, type[Bot]]:
    """A scenario names a kind of bot by its class, in lower case."""
    return {bot.__name__.lower(): bot for bot in bots}


def plain(value: Any) -> Any:
    """numpy's numbers and arrays, which notebooks are full of, as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _fold(value: Any) -> Any:
    """Letter case and stray spaces mean nothing in a rule's value."""
    if isinstance(value, str):
        return value.strip().lower()
    if isinstance(value, list | tuple):
        return [item.strip().lower() if isinstance(item, str) else plain(item) for item in value]
    return value

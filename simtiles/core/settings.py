"""Bases for a game's rules and its bots' settings."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

from simtiles.core.errors import RuleError


def setting(default: Any, meaning: str, least: Any = None, most: Any = None, **extra: Any) -> Any:
    """A rule or a bot's setting. `extra` takes `player=True` and `example=...`."""
    return Field(default, description=meaning, ge=least, le=most, json_schema_extra=extra or None)


def note(model: type[BaseModel], key: str, name: str) -> Any:
    """What `setting` was given as the extra `name`, or None."""
    extra = model.model_fields[key].json_schema_extra
    return extra.get(name) if isinstance(extra, dict) else None


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        return _fold(plain(value))


class Rules(Settings):
    # Rules that a `board` sets. One given in an earlier layer than the board gives way to it.
    SET_BY_BOARD: ClassVar[tuple[str, ...]] = ("rows", "columns")

    def set_from_board(self, **found: int) -> None:
        for key, value in found.items():
            if key in self.model_fields_set and getattr(self, key) != value:
                raise RuleError(key, f"the board sets this to {value}; remove it or change `board`")
            setattr(self, key, value)


class Bot(Settings):
    """Each kind of bot subclasses this; its docstring says how it plays."""

    mistakes: float = setting(0.0, "the share of moves that the random bot plays instead", 0, 1)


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

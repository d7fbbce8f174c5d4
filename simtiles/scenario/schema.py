"""The keys of a scenario file, and how a mistake in one is worded."""

import re
from collections.abc import Callable
from typing import Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic.fields import FieldInfo

from simtiles.core.errors import InputError, RuleError, suggest
from simtiles.core.settings import setting

BASE, MAIN = "base", "main"  # the variant of [rules], and the level of a scenario without any
MAX_GAMES = 100_000_000
MAX_TOTAL_GAMES = 2_000_000_000
MAX_SETUPS = 10_000
MAX_NAME = 200
STARS = (1.0, 0.5, 0.1)  # the shares of wins that reach one, two and three

M = TypeVar("M", bound=BaseModel)
_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

_NOT_KEYS = ("[key]", "[table]", "[other]")  # in the place of an error


class Check(BaseModel):
    """A bound that `simtiles check` judges."""

    model_config = _STRICT

    metric: str = Field(description="a metric, or median(x), p90(x), share(x > 5)")
    level: str = setting("*", "a glob of the levels that it holds for")
    variant: str = setting("*", "a glob of the variants that it holds for")
    bot: str = setting("*", "a glob of the bots that it holds for")
    min: float | None = setting(None, "the least value allowed")
    max: float | None = setting(None, "the greatest value allowed")
    against: Literal["base", "baseline"] | None = setting(None, "what a change is measured from")
    max_drop: float | str | None = setting(None, 'the drop allowed: a number, or "5%"')
    max_rise: float | str | None = setting(None, 'the rise allowed: a number, or "5%"')

    @field_validator("against", mode="before")
    @classmethod
    def _fold(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("max_drop", "max_rise", mode="before")
    @classmethod
    def _allowance(cls, value: Any) -> Any:
        if isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]{1,9}(\.[0-9]+)?\s*%\s*", value):
            return "".join(value.split())
        if value is None or (type(value) in (int, float) and abs(value) < 1e300):
            return value
        raise ValueError('write a number, or a percentage such as "5%"')

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        changes = self.max_drop is not None or self.max_rise is not None
        if changes and not self.against:
            raise RuleError("against", 'max_drop and max_rise need "base" or "baseline" here')
        if self.against and not changes:
            raise RuleError("against", "add max_drop, max_rise or both")
        if not changes and self.min is None and self.max is None:
            raise RuleError("metric", "nothing bounds it; add min, max, or against with max_drop")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise RuleError("min", "it is above max; exchange them")
        return self


class ScenarioFile(BaseModel):
    """A simtiles scenario."""

    model_config = _STRICT

    game: str = Field(description="which game to play")
    title: str = Field("", description="heads the report", max_length=500)
    games: int = setting(10_000, "games for each level, variant and bot", 1, MAX_GAMES)
    max_games: int | None = setting(
        None, "where an undecided check or target is given up; 20 times `games`", 1, MAX_GAMES
    )
    seed: int = setting(1, "the same seed gives the same games", 0, 2**63 - 1)
    max_moves: int = setting(10_000, "a game cut off here is capped: censored, not lost", 1, 10**6)
    levels: str | None = setting(None, "a level file or glob, relative to this file")
    level_format: str | dict[str, Any] | None = setting(
        None, "a kit's name, or a table that maps your own files; without it, they hold our keys"
    )
    heat: bool | None = setting(
        None, "measure heat maps and five extra moves; on if there are `levels` or `stars`"
    )
    stars: list[float] = setting(list(STARS), "the shares of wins that reach each of three stars")
    players: str | None = setting(None, "a model that `calibrate` saved, relative to this file")
    targets: str | None = setting(None, "a sheet of levels' targets, relative to this file")
    rules: dict[str, Any] = setting({}, "the variant named base")
    bots: dict[str, Any] = setting({}, "who plays; `kind` defaults to the name")
    variants: dict[str, Any] = setting({}, "overrides of [rules]")
    journey: dict[str, Any] | None = setting(None, "how players go through the levels, over days")
    checks: list[Any] = setting([], "bounds for `simtiles check`")

    @field_validator("stars")
    @classmethod
    def _falling_shares(cls, shares: list[float]) -> list[float]:
        if len(shares) != len(STARS) or not all(0 < share <= 1 for share in shares):
            raise ValueError("write three shares, above 0 and up to 1, such as [1.0, 0.6, 0.3]")
        if shares != sorted(shares, reverse=True):
            raise ValueError("fewer wins reach each further star, so put the largest share first")
        return shares


def validate(
    model: type[M], values: dict[str, Any], where: Callable[[str], str], also: tuple[str, ...] = ()
) -> M:
    """`where(key)` names the file and the place of a key. `also` lists other keys valid there."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        errors = failure.errors()
    # A misspelled key explains a missing one, so it comes first.
    error = min(errors, key=lambda error: error["type"] != "extra_forbidden")
    cause = error.get("ctx", {}).get("error")
    path = [part for part in error["loc"] if isinstance(part, str) and part not in _NOT_KEYS]
    path, fields = _follow(model, path)
    if isinstance(cause, RuleError):
        path, problem = [*path, *cause.key.split(".")], str(cause)
    elif error["type"] == "extra_forbidden" and path[1:] and path[-1] in model.model_fields:
        problem = (
            f"this is no key of {path[-2]}; move it above the [table] heading that it is under"
        )
    elif error["type"] == "extra_forbidden":
        problem = f"unknown key; {suggest(path[-1], [*fields, *(also if len(path) == 1 else ())])}"
    elif error["type"] == "missing":
        problem = f"this key is required; add it, to say {fields[path[-1]].description}"
    else:
        wanted = re.sub(r"^(Input|String) should", "it must", error["msg"])
        wanted = re.sub(r"dictionary( or instance of \w+)?", "table", wanted)
        if (
            error["type"] == "model_type"
            and path[-1] in fields
            and (inner := inner_model(fields[path[-1]].annotation))
        ):
            wanted = f"write a table with some of {', '.join(inner.model_fields)}"
        if error.get("ctx", {}).get("le") == 1 and 1 < error["input"] <= 100:
            wanted += f"; for {error['input']:g}% write {error['input'] / 100:g}"
        if error["type"] == "list_type":
            wanted += ", in brackets: [a, b]"
        problem = f"{_shown(error['input'])} will not do; {cause or wanted}"
    raise InputError(f"{'.'.join([where(path[0]), *path[1:]])}: {problem}")


def _shown(value: Any) -> str:
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) > 10**30:
        return "so large a number"
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def inner_model(annotation: Any) -> type[BaseModel] | None:
    """The model of a field that is a table, or a table of named tables."""
    if isinstance(annotation, type) and not get_args(annotation):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(inner_model, get_args(annotation))), None)


def _follow(model: type[BaseModel], path: list[str]) -> tuple[list[str], dict[str, FieldInfo]]:
    """The keys of pydantic's path, without its names for types; and the fields beside the last."""
    fields = {field.alias or key: field for key, field in model.model_fields.items()}
    if not path or path[0] not in fields:
        return path[:1], fields
    annotation = fields[path[0]].annotation
    depth = 2 if get_origin(annotation) is dict else 1
    inner = inner_model(annotation)
    if inner is None or len(path) <= depth:
        return path[:depth], fields
    rest, fields = _follow(inner, path[depth:])
    return path[:depth] + rest, fields

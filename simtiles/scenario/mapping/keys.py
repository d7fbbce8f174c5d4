"""The keys of the table `level_format`, as a scenario types them."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import setting
from simtiles.scenario.files import fold_keys
from simtiles.scenario.schema import validate

MAX_SIDE = 200
_FIRST_ROW = "the end of the board that the file's first row is at"
_KIND = 'a code that is made of fields, like "{type}:{color}"'


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)

    @field_validator("first_row", "by", "read_as", mode="before", check_fields=False)
    @classmethod
    def _fold(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("legend", mode="before", check_fields=False)
    @classmethod
    def _codes_as_text(cls, value: Any) -> Any:
        return {str(k): v for k, v in value.items()} if isinstance(value, dict) else value

    @field_validator("ignore", "clear_all", "header", mode="before", check_fields=False)
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("cells", "goals", mode="before", check_fields=False)
    @classmethod
    def _tables(cls, value: Any) -> Any:
        return [value] if isinstance(value, dict) else value


class GridKeys(_Keys):
    """One of the game's grids."""

    from_: str | None = setting(None, "a list of rows, a flat list, or text", alias="from")
    rows: str | int | None = setting(None, "the field that has its height, or a number")
    columns: str | int | None = setting(None, "the field that has its width, or a number")
    by: Literal["rows", "columns"] = setting("rows", "what the outer list holds")
    first_row: Literal["top", "bottom"] = setting("top", _FIRST_ROW)
    legend: dict[str, Any] | None = setting(None, "a token for each code, or a table of them")
    kind: str | None = setting(None, f"where cells have fields of their own, {_KIND}")
    hex: bool = setting(False, "whether it is a list of numbers that Unity saved as hex digits")
    fill: str = setting(".", "without `from`, the token of every cell")

    @field_validator("fill")
    @classmethod
    def _one_token(cls, token: str) -> str:
        if len(token.split()) != 1:
            raise ValueError("write one token")
        return token.strip().lower()


class CellsKeys(_Keys):
    """A list of cells, or a number of whole rows."""

    from_: str | None = setting(None, "the list", alias="from")
    rows: str | None = setting(None, "in place of `from`, the field with a number of whole rows")
    row: str | None = setting(None, "each cell's field with its row")
    column: str | None = setting(None, "each cell's field with its column")
    first_row: Literal["top", "bottom"] = setting("top", _FIRST_ROW)
    count_from: int = setting(0, "the number of the first row and column", 0, 1)
    put: dict[str, Any] | None = setting(None, "a token for each grid; {z} stands for a field")
    kind: str | None = setting(None, f"in place of `put`, {_KIND}")
    legend: dict[str, Any] | None = setting(None, "a token for each `kind`, or a table of them")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if (self.from_ is None) == (self.rows is None):
            raise RuleError("from", "give either the list of cells, or `rows` for whole rows")
        for key in ("row", "column"):
            if (getattr(self, key) is None) != (self.from_ is None):
                raise RuleError(key, f'with `from`, and only then, name each one\'s {key}: "x"')
        if bool(self.put) == (self.kind is not None) or (self.put and self.legend is not None):
            raise RuleError("put", "give either this, or else `kind` and `legend`")
        return self


class GoalKeys(_Keys):
    """A list of goals, or one goal."""

    from_: str | None = setting(None, "the list; without it, the level itself", alias="from")
    kind: str = setting("", f"{_KIND}; without a legend, one of our goals")
    count: str | int | None = setting(None, 'its field, or a number; without it, "all"')
    all: int | None = setting(None, 'the count that stands for "all" in your files, such as -1')
    legend: dict[str, Any] | None = setting(None, 'a goal for each code, like "collect.a"')
    alone: bool = setting(False, "whether it holds only in a level that has no other goal")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not (self.kind or self.legend is not None):
            raise RuleError("kind", 'say which goal it is, as in "score"')
        return self


class ColorsKeys(_Keys):
    """A list of the colors that a level deals."""

    from_: str = setting(..., "the list", alias="from")
    legend: dict[str, Any] | None = setting(None, "a letter for each code")


class MappingKeys(_Keys):
    """How a studio's own files map onto our keys. A field is a path, such as meta.size.0."""

    rules: dict[str, Any] = setting({}, "our key = their field")
    ignore: list[str] = setting([], "fields that do not change play; * matches any text")
    clear_all: list[str] = setting([], "elements to clear wholly, in the levels that hold them")
    header: list[str] = setting([], 'a pattern for each first line of text, like "MOVES {moves}"')
    read_as: Literal["json", "yaml", "csv"] | None = setting(None, "whatever the files' names say")
    each: str | None = setting(None, 'the field that lists many levels; "." is the whole file')
    name: str | None = setting(None, "the field that names each level")
    like: str | None = setting(None, "a named format, to which `ignore` and `renamed` then add")
    renamed: dict[str, str] = setting({}, "with `like`, your word = that format's")
    colors: dict[str, Any] | None = setting(None, "a list of the colors that a level deals")
    cells: list[Any] = setting([], "lists of cells")
    goals: list[Any] = setting([], "lists of goals")


K = TypeVar("K", bound=_Keys)


def read_keys(model: type[K], table: Any, where: str, also: tuple[str, ...] = ()) -> K:
    """Our keys may be in any letter case. The studio's fields and codes keep theirs."""
    folded: Mapping[str, Any] = fold_keys(table, where, deep=False)
    own = {key: value for key, value in folded.items() if key not in also}
    return validate(model, own, lambda key: f"{where}.{key}", also)

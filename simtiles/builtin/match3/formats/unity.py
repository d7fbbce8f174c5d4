"""What the kits' readers share: Unity's YAML and JSON as fields that know their lines."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from simtiles.core.errors import InputError
from simtiles.core.text import Grid

T = TypeVar("T")
_MAX_DEPTH = 40


@dataclass(frozen=True)
class Field:
    """One value of a kit's file. Reading it as what it is not raises an error with its line."""

    name: str
    line: int
    value: "str | list[Field] | dict[str, Field]"

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.line}: {self.name}: {message}")

    def get(self, key: str) -> "Field | None":
        if not isinstance(self.value, dict):
            raise self.error(f"it should hold fields, such as {key}")
        return self.value.get(key.lower())

    def __getitem__(self, key: str) -> "Field":
        if (found := self.get(key)) is None:
            raise self.error(f"it has no {key}; is this a level of the format that you named?")
        return found

    def items(self) -> "list[Field]":
        if not isinstance(self.value, list):
            raise self.error("it should be a list")
        return self.value

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error("it should be one value")
        return self.value.strip()

    def number(self, least: int = 0, most: int = 10**9) -> int:
        text = re.sub(r"(?<=[0-9])\.0+$", "", self.text())  # Unity writes a float field so
        if not (re.fullmatch("-?[0-9]{1,10}", text) and least <= int(text) <= most):
            raise self.error(f"{text[:20]!r} will not do; write a whole number, {least} to {most}")
        return int(text)

    def choice(self, meanings: Mapping[str, T]) -> T:
        for word, meaning in meanings.items():
            if word.lower() == self.text().lower():
                return meaning
        known = ", ".join(list(meanings)[:12])
        raise self.error(f"{self.text()[:60]!r} is unknown, and may change play; we know {known}")


def read_asset(text: str) -> Field:
    """The fields of a ScriptableObject."""
    # Unity's own tags say nothing that a level needs. Lines keep their numbers.
    asset = _read_fields(re.sub(r"(?m)^(%|---).*$", "", text))
    if not isinstance(asset.value, dict) or asset.get("MonoBehaviour") is None:
        raise InputError("line 1: this is no Unity asset; have Unity serialize assets as text")
    return asset["MonoBehaviour"]


def read_json(text: str) -> Field:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError("line 1: a value is too long or too deeply nested") from None
    return _read_fields(text.replace("\t", " "))  # JSON is YAML, whose parser gives lines


def _read_fields(text: str) -> Field:
    import yaml

    top: list[Field] = []
    nested: list[Any] = [top]  # the lists and tables that are still open
    names, key = ["the file"], None
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line, parent = event.start_mark.line + 1, nested[-1]
            if isinstance(event, yaml.CollectionEndEvent):
                del nested[-1], names[-1]
            elif isinstance(event, yaml.AliasEvent) or len(nested) > _MAX_DEPTH:
                raise InputError(f"line {line}: Unity does not write this; save it again there")
            elif isinstance(event, yaml.ScalarEvent) and isinstance(parent, dict) and key is None:
                key = event.value.strip()
            elif isinstance(event, yaml.NodeEvent):
                empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
                field = Field((key or names[-1])[:40], line, getattr(event, "value", empty))
                if isinstance(parent, list):
                    parent.append(field)
                elif parent.setdefault((key or "").lower(), field) is not field:
                    raise field.error("it is given twice; remove one")
                if not isinstance(event, yaml.ScalarEvent):
                    nested.append(field.value)
                    names.append(field.name)
                key = None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        raise InputError(f"line {line}: this is not valid YAML; save it again from Unity") from None
    return top[0] if top else Field("the file", 1, "")


@contextmanager
def inside(file: str) -> Iterator[None]:
    """Names a file beside the level in any error about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def in_rows(cells: list[str], columns: int) -> Grid:
    return [cells[start : start + columns] for start in range(0, len(cells), columns)]


def grid_rules(**grids: Grid) -> dict[str, str]:
    """The grids as rules, without those that hold nothing but the default."""
    return {
        key: "\n".join(map(" ".join, grid))
        for key, grid in grids.items()
        if key == "board" or any(text != "." for row in grid for text in row)
    }

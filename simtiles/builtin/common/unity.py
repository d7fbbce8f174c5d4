"""Unity's YAML and JSON as fields that know their lines."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from simtiles.core.errors import InputError

T = TypeVar("T")
_MAX_DEPTH = 40
# What Unity itself writes at the top of every asset.
_UNITY_FIELDS = (
    "m_ObjectHideFlags m_CorrespondingSourceObject m_PrefabInstance m_PrefabAsset m_GameObject "
    "m_PrefabParentObject m_PrefabInternal m_Enabled m_EditorHideFlags m_Script m_Name "
    "m_EditorClassIdentifier serializedVersion"
)
_MAIN_OBJECT = "11400000"
_NO_ASSET = "line 1: this is no Unity asset; have Unity serialize assets as text"
_UNSET = re.compile(r"-?[0.]*|false|null")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*"?)|,(?=\s*[]}])')


# While a level is read: each field that we do not play, with its first place; and any file beside.
_unknown = ContextVar[dict[str, str]]("unknown")
_file = ContextVar("file", default="")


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

    def share(self) -> float:
        text = self.text()
        if not (re.fullmatch(r"[0-9]+(\.[0-9]+)?([eE]-[0-9]+)?", text) and float(text) <= 1):
            raise self.error(f"{text[:20]!r} will not do; write a number from 0 to 1")
        return float(text)

    def flag(self, key: str) -> bool:
        """A switch that older versions may lack."""
        found = self.get(key)
        return bool(found and found.number(0, 1))

    def is_set(self) -> bool:
        """Whether it holds anything but the zeros and blanks that Unity gives a new field."""
        if isinstance(self.value, str):
            return not _UNSET.fullmatch(self.text().lower())
        parts = self.value.values() if isinstance(self.value, dict) else self.value
        return any(part.is_set() for part in parts)

    def allow(self, read: str, idle: str = "") -> None:
        """Note each field that is set, but for those that we read or that do not affect play."""
        if not isinstance(self.value, dict):
            raise self.error(f"it should hold fields, such as {read.split()[0]}")
        for key, field in self.value.items():
            if key not in _names(read, idle) and field.is_set():
                place = f"{_file.get()}line {field.line}: {field.name}"
                _unknown.get().setdefault(field.name, place)

    def choice(self, meanings: Mapping[str, T]) -> T:
        for word, meaning in meanings.items():
            if word.lower() == self.text().lower():
                return meaning
        known = ", ".join(list(meanings)[:12])
        raise self.error(f"{self.text()[:60]!r} is unknown, and may change play; we know {known}")


@cache
def _names(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).lower().split())


def read_asset(text: str, key: str, remedy: str = "save it again from the editor") -> Field:
    """The one field of a ScriptableObject that holds its data."""
    # Unity's own tags say nothing that a level needs. Lines keep their numbers.
    asset = _read_fields(re.sub(r"(?m)^(%|---).*$", "", text))
    if not isinstance(asset.value, dict) or asset.get("MonoBehaviour") is None:
        raise InputError(_NO_ASSET)
    if (data := asset["MonoBehaviour"].get(key)) is None:
        raise InputError(f"line 1: it has no {key}; {remedy}")
    asset["MonoBehaviour"].allow(key, _UNITY_FIELDS)
    return data


class AssetObjects:
    """An asset of many objects, which link to one another. Only those asked for are read."""

    def __init__(self, text: str) -> None:
        self._objects: dict[str, tuple[int, str]] = {}  # the first line and the text of each
        head, *parts = re.split(r"(?m)^--- !u![0-9]+ &(-?[0-9]+).*$", text)
        line = 1 + head.count("\n")
        for number, body in zip(parts[::2], parts[1::2], strict=True):
            self._objects[number] = line, body
            line += body.count("\n")

    def main(self, read: str = "", idle: str = "") -> Field:
        """Given the fields that are `read`, it notes any others, as `allow` does."""
        if _MAIN_OBJECT not in self._objects:
            raise InputError(_NO_ASSET)
        return self._read(_MAIN_OBJECT, read, idle)

    def text_of(self, link: Field) -> str:
        if (number := link["fileID"].text()) not in self._objects:
            raise link.error(f"the file has no object {number[:20]}; save it again from the editor")
        return self._objects[number][1]

    def linked(self, link: Field, read: str, idle: str = "") -> Field:
        self.text_of(link)  # to check it
        return self._read(link["fileID"].text(), read, idle)

    def _read(self, number: str, read: str, idle: str) -> Field:
        line, body = self._objects[number]
        found = _read_fields(body, line)["MonoBehaviour"]
        if read:
            found.allow(read, f"{idle} {_UNITY_FIELDS}")
        return found


def read_json(text: str) -> Field:
    # The kits' parser takes a comma before a closing bracket.
    text = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", text)
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError("line 1: a value is too long or too deeply nested") from None
    return _read_fields(text.replace("\t", " "))  # JSON is YAML, whose parser gives lines


def _read_fields(text: str, first_line: int = 1) -> Field:
    import yaml

    top: list[Field] = []
    nested: list[Any] = [top]  # the lists and tables that are still open
    names, key = ["the file"], None
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line, parent = event.start_mark.line + first_line, nested[-1]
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
        line = first_line + (mark.line if mark else 0)
        raise InputError(f"line {line}: this is not valid YAML; save it again from Unity") from None
    return top[0] if top else Field("the file", first_line, "")


@contextmanager
def inside(file: str) -> Iterator[None]:
    """Names a file beside the level in any error about it."""
    before = _file.set(f"{file}: ")
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    finally:
        _file.reset(before)


@contextmanager
def naming_unknown_fields() -> Iterator[None]:
    """Around a reader. They are refused all at once, and before any error that they may explain."""
    _unknown.set(unknown := dict[str, str]())
    try:
        yield
    except InputError:
        if not unknown:
            raise
    if unknown:
        listed = "; ".join(unknown.values())
        raise InputError(
            f"{listed}: we do not play {'these fields' if len(unknown) > 1 else 'this field'}, "
            "and play may change; if it does not, take that out of a copy of the file"
        )

"""YAML and JSON as fields that know their places, for the readers of kits."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self, TypeVar

from simtiles.core.errors import InputError
from simtiles.documents.json_text import parse_json, without_extras
from simtiles.documents.unmapped import Ignored, UnmappedError, is_unset, the_field

T = TypeVar("T")
MAX_DEPTH = 40


@dataclass(frozen=True)
class _Reading:
    ignored: Ignored = field(default_factory=Ignored)
    renamed: Mapping[str, str] = field(default_factory=dict)  # in lower case, theirs to the kit's
    unmapped: dict[str, str] = field(default_factory=dict)
    file: str = ""  # one that lies beside the level


_reading = ContextVar[_Reading]("reading")


class PlacedNumber(int):
    """It knows where it stands in its file. A rule that is one of these can be written back."""

    file: str  # from the level's folder, or "" for the level's own
    span: tuple[int, int]

    def at(self, start: int, end: int) -> Self:
        self.file, self.span = _reading.get().file, (start, end)
        return self


@dataclass(slots=True)
class Field:
    """One value of a file. Reading it as what it is not raises an error with its line."""

    name: str
    line: int
    value: "str | list[Field] | dict[str, Field]"
    end: int = 0  # of a single value, in the file's text
    above: tuple[str, ...] = ()  # the names of the fields that hold it

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.line}: {self.name[:40]}: {message}")

    def get(self, key: str) -> "Field | None":
        if not isinstance(self.value, dict):
            raise self.error(f"it should hold fields, such as {key}")
        return self.value.get(key.lower())

    def __getitem__(self, key: str) -> "Field":
        if (found := self.get(key)) is None:
            raise self.error(
                f"it has no {key}; is this a level of the format that you named? "
                "If your copy calls it something else, say so in level_format's `renamed`"
            )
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

    def amount(self, least: int = 0, most: int = 10**9) -> int:
        """A number that may be a rule's whole value."""
        number, start = self.number(least, most), self.end - len(str(self.value).lstrip())
        return PlacedNumber(number).at(start, start + len(self.text().partition(".")[0]))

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
        if isinstance(self.value, str):
            return not is_unset(self.value)
        parts = self.value.values() if isinstance(self.value, dict) else self.value
        return any(part.is_set() for part in parts)

    def allow(self, read: str, idle: str = "") -> None:
        """Note each field that is set, but for those that we read or that do not affect play."""
        if not isinstance(self.value, dict):
            raise self.error(f"it should hold fields, such as {read.split()[0]}")
        for key, each in self.value.items():
            if key not in _names(read, idle) and each.is_set():
                reading = _reading.get()
                if not reading.ignored.covers_any_end((*each.above, each.name)):
                    place = f"{reading.file}{': ' * bool(reading.file)}line {each.line}"
                    reading.unmapped.setdefault(the_field(each.name), place)

    def choice(self, meanings: Mapping[str, T]) -> T:
        text = _in_the_kits_words(self.text())
        for word, meaning in meanings.items():
            if word.lower() == text:
                return meaning
        known = ", ".join(list(meanings)[:12])
        raise self.error(f"{self.text()[:60]!r} is unknown, and may change play; we know {known}")

    def plain(self) -> Any:
        """As dicts, lists and text."""
        if isinstance(self.value, dict):
            return {each.name: each.plain() for each in self.value.values()}
        return self.value if isinstance(self.value, str) else [e.plain() for e in self.value]


@cache
def _names(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).lower().split())


def _in_the_kits_words(word: str) -> str:
    return _reading.get().renamed.get(word := word.lower(), word)


def read_json(text: str) -> Field:
    parse_json(text)  # for its better messages
    return read_fields(without_extras(text).replace("\t", " "))  # JSON is YAML


def read_fields(
    text: str, first_line: int = 1, offset: int = 0, key_of: Callable[[str], str] | None = None
) -> Field:
    """Only the parser's events are read, so no tag can run code and no alias is expanded."""
    import yaml

    key_of = key_of or (_in_the_kits_words if _reading.get().renamed else str.lower)
    top: list[Field] = []
    nested: list[Any] = [top]  # the lists and tables that are still open
    names: list[tuple[str, ...]] = [("the file",)]  # for each, the names down to it
    key = None
    try:
        for event in yaml.parse(text, yaml_loader()):
            line, parent = event.start_mark.line + first_line, nested[-1]
            if isinstance(event, yaml.CollectionEndEvent):
                del nested[-1], names[-1]
            elif isinstance(event, yaml.ScalarEvent) and isinstance(parent, dict) and key is None:
                key = event.value.strip()
            elif isinstance(event, yaml.NodeEvent):
                if isinstance(event, yaml.AliasEvent):
                    raise InputError(f"line {line}: aliases are not read; write the value out")
                new = Field(names[-1][-1] if key is None else key, line, "", 0, names[-1])
                if isinstance(parent, list):
                    parent.append(new)
                elif parent.setdefault(key_of(key or ""), new) is not new:
                    raise new.error("it is given twice; remove one")
                if isinstance(event, yaml.ScalarEvent):
                    new.value = event.value
                    new.end = offset + event.end_mark.index - bool(event.style)  # less its quote
                elif len(nested) > MAX_DEPTH:
                    raise InputError(f"line {line}: it is nested over {MAX_DEPTH} deep; flatten it")
                else:
                    new.value = {} if isinstance(event, yaml.MappingStartEvent) else []
                    nested.append(new.value)
                    names.append(names[-1] if key is None else (*names[-1], key))
                key = None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise InputError(
            f"line {line}: this is not valid YAML ({problem}); save it again"
        ) from None
    if second := [each for each in top[1:] if each.value]:
        raise InputError(f"line {second[0].line}: a second document starts here; keep one")
    return top[0] if top else Field("the file", first_line, "")


def yaml_loader() -> Any:
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@contextmanager
def inside(file: str) -> Iterator[None]:
    """Names a file beside the level in any error about it."""
    before = _reading.set(replace(_reading.get(), file=file))
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    finally:
        _reading.reset(before)


@contextmanager
def reading_a_kit(ignored: Ignored, renamed: Mapping[str, str]) -> Iterator[None]:
    """Unknown fields are refused all at once, and before any error that they may explain."""
    before = _reading.set(reading := _Reading(ignored, renamed))
    try:
        yield
    except InputError:
        if not reading.unmapped:
            raise
    finally:
        _reading.reset(before)
    if reading.unmapped:
        raise UnmappedError(reading.unmapped)

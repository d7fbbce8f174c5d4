"""A level's file as plain fields, whatever its kind, and its text once some of them change."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from simtiles.core.errors import InputError
from simtiles.documents.fields import read_fields
from simtiles.documents.json_text import parse_json, without_extras
from simtiles.documents.patches import Dialect, Patcher
from simtiles.documents.pattern import STAR, Pattern
from simtiles.documents.unity import LINE_START, NO_ASSET, OBJECT, without_tags

GRID, ASSET = "grid", ".asset"
NESTED = (".json", ".yaml", ".yml", ASSET)  # the others are lines of text
MAX_YAML, MAX_YAML_VALUES = 5_000_000, 1_000_000  # it takes twenty times as long to read as JSON
_LINE = re.compile(r"\s*+([^\r\n]*)")
_SHEETS_LINE = re.compile(r"(?:[\s,;]*[\r\n])?+\s*+([^\r\n]*)")
_WITH_COMMAS = str.maketrans({";": ",", "\t": ",", '"': " "})


class SheetText(str):
    """The grid of a spreadsheet's file, whose cells may be parted by semicolons or tabs."""


class Document(ABC):
    text: str
    fields: Any  # dicts, lists and single values. Only JSON has any that are not text

    @abstractmethod
    def with_fields(self, fields: Any) -> str:
        """Its text, in which only what differs is written anew."""


def read_document(text: str, suffix: str, header: Sequence[Pattern] = ()) -> Document:
    if suffix == ".json":
        return _Json(text)
    if suffix in NESTED:
        return _Asset(text) if suffix == ASSET else _Yaml(text)
    return _Lines(text, header, SheetText if suffix in (".csv", ".tsv") else str)


class _Json(Document):
    def __init__(self, text: str) -> None:
        self.text, self.fields = text, parse_json(text)

    def with_fields(self, fields: Any) -> str:
        # With plain text in its strings, JSON is YAML, whose parser gives positions.
        as_yaml = re.sub(r"\\.", "__", without_extras(self.text)).replace("\t", " ")
        as_yaml = re.sub(r'(?<=")\s++(?=:)', lambda found: " " * len(found[0]), as_yaml)
        return Patcher(self.text, as_yaml, "json").whole(self.fields, fields)


class _Yaml(Document):
    DIALECT: Dialect = "yaml"

    def __init__(self, text: str) -> None:
        if len(text) > MAX_YAML:
            raise InputError(f"it is over the limit of {MAX_YAML / 1e6:g} MB for YAML; split it")
        if text.count(",") + text.count("\n") > MAX_YAML_VALUES:
            raise InputError(f"it is over the limit of {MAX_YAML_VALUES:,} values; split it")
        self.text = text
        self._plain = re.sub(
            rf"{LINE_START} *\t[ \t]*", lambda f: " " * len(f[0]), without_tags(text)
        )
        self.fields = self._whole = read_fields(self._plain, key_of=str).plain()

    def with_fields(self, fields: Any) -> str:
        return Patcher(self.text, self._plain, self.DIALECT).whole(self._whole, fields)


class _Asset(_Yaml):
    DIALECT = "unity"

    def __init__(self, text: str) -> None:
        if (objects := len(re.findall(rf"{LINE_START}{OBJECT}:", text))) > 1:
            raise InputError(f"it has {objects} {OBJECT}s, and a mapping reads an asset of one")
        if not objects:
            raise InputError(NO_ASSET)
        super().__init__(text)
        self.fields = self._whole.get(OBJECT) if isinstance(self._whole, dict) else None

    def with_fields(self, fields: Any) -> str:
        return super().with_fields(self._whole | {OBJECT: fields})


class _Lines(Document):
    """A line for each pattern of a header, and then a grid."""

    def __init__(self, text: str, header: Sequence[Pattern], grid: type[str]) -> None:
        self.text, self._spans, end = text, dict[str, tuple[int, int]](), 0
        if grid is SheetText and (for_excel := re.match(r"sep=.(?=[\r\n])", text)):
            end = for_excel.end()
        for number, pattern in enumerate(header, 1):
            line = (_SHEETS_LINE if grid is SheetText else _LINE).match(text, end)
            assert line
            start, end = line.span(1)
            spellings = [line[1].rstrip()]
            if grid is SheetText:  # which pads each line to the grid's width
                spellings = [e.rstrip(",; \t") for e in (line[1].translate(_WITH_COMMAS), line[1])]
            if not (found := next(filter(None, map(pattern.match, spellings)), None)):
                wanted = pattern.filled(n if n == STAR else f"{{{n}}}" for n in pattern.names)
                raise InputError(
                    f"line {text.count(chr(10), 0, start) + 1}: {line[1][:40]!r} does not fit "
                    f"line {number} of level_format's header, {wanted!r}"
                )
            for group, name in enumerate(pattern.names, 1):
                first = start + found.start(group)
                self._spans[name] = first, first + len(found[group].rstrip())
        self._spans.pop(STAR, None)
        self._spans[GRID] = end, len(text)
        self.fields = {name: text[start:end] for name, (start, end) in self._spans.items()}
        self.fields[GRID] = grid(self.fields[GRID])

    def with_fields(self, fields: Any) -> str:
        text = self.text
        for name, (start, end) in sorted(self._spans.items(), key=lambda e: e[1], reverse=True):
            text = text[:start] + fields[name] + text[end:]
        return text

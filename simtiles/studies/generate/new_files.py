"""The files of new levels, in the format of the pack that they follow."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.notation import PLAIN
from simtiles.core.text import fold_name
from simtiles.documents.document import ASSET
from simtiles.edits.level_files import level_writers
from simtiles.scenario.files import encode
from simtiles.scenario.layers import dotted, nest, overlay
from simtiles.scenario.level_reader import JSON, TOML, MappedFields, OwnKeys
from simtiles.scenario.mapping.paths import (
    FieldPath,
    as_text,
    find,
    path_of,
    with_field,
    with_value,
)
from simtiles.scenario.mapping.writer import LevelWriter
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.values import write_level
from simtiles.store.files import is_safe_stem

_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")


@dataclass(frozen=True)
class NewFile:
    """A draft, as its file would have it."""

    table: dict[str, Any]  # the rules that it gives
    writer: LevelWriter | None = None  # at the studio's fields for them
    model: str = ""  # the level whose file it is a copy of

    def edited(self, values: Mapping[str, Any], rules: Any) -> "NewFile":
        if not self.writer:
            return NewFile(overlay(self.table, nest(values)))
        fields = self.writer.with_values(values, rules)
        return NewFile(
            nest(self.writer.mapping.rules_of(fields)), self.writer.at(fields), self.model
        )


class OwnFiles:
    def __init__(self, suffix: str) -> None:
        self.suffix, self.note = suffix, ""
        self.limits = "; ask for fewer, or add levels with more kinds of obstacle to follow"

    def names(self) -> Iterator[str]:
        return (f"new-{number:02}" for number in count(1))

    def can_write(self, token: str) -> bool:
        return True

    def holding(self, table: dict[str, Any], rules: Any) -> NewFile | None:
        """As near to these rules as a file can come; None if it cannot have their board."""
        return NewFile(table)

    def content(self, name: str, file: NewFile) -> bytes:
        if self.suffix == TOML:
            return write_level(file.table).encode()
        rows = {k: v.split("\n") for k, v in file.table.items() if type(v) is str and "\n" in v}
        return (json.dumps(file.table | rows, indent=2, ensure_ascii=False) + "\n").encode()


class MappedFiles(OwnFiles):
    """Each is a copy of one of the pack's, with all that the mapping reads written anew."""

    def __init__(self, scenario: Scenario, writers: Mapping[str, LevelWriter]) -> None:
        self._source, self._writers = source_of(scenario), writers
        self._rules = {s.level: s.rules for s in scenario.setups if s.level in writers}
        self._first, self._last = next(iter(self._rules)), next(reversed(self._rules))
        self._mapping, self._models = writers[self._last].mapping, dict[Any, str]()
        self.suffix = self._file_of(self._last).suffix
        self.note = "Fields that level_format ignores were copied from other levels; look them over"
        self.limits = ", and that level_format can hold; it must be able to put obstacles anywhere"
        if not self.can_write(PLAIN):
            lack = "no code for a tile of any color" if self._mapping.board else "no board"
            raise InputError(f"{scenario.where}: level_format has {lack}, which drafts need")

    def names(self) -> Iterator[str]:
        """They go on from the pack's last, if that has a number."""
        last = self._stem_of(list(self._source.levels)[-1])
        if not (is_safe_stem(last) and (found := _NUMBERED.fullmatch(last))):
            return super().names()
        return (f"{found[1]}{n:0{len(found[2])}}" for n in count(int(found[2]) + 1))

    def _stem_of(self, level: str) -> str:
        """What its file would be called, if it had one to itself."""
        return self._file_of(level).stem if self._mapping.keys.each is None else level

    def can_write(self, token: str) -> bool:
        return self._writers[self._last].can_write(token, self._rules[self._last])

    def holding(self, table: dict[str, Any], rules: Any) -> NewFile | None:
        notation, model = self._mapping.notation, self._model_for(rules)
        wanted = {k: v for k, v in dotted(rules.model_dump()).items() if v is not None}
        try:
            fields = self._writers[model].nearest(wanted, rules)
            found = self._mapping.rules_of(fields)
        except InputError:
            return None
        ours, theirs = (notation.meaning(rules, values) for values in (wanted, found))
        if any(ours.get(grid) != theirs.get(grid) for grid in notation.GRIDS):
            return None
        return NewFile(nest(found), self._writers[model].at(fields), model)

    def content(self, name: str, file: NewFile) -> bytes:
        path, origin = self._file_of(file.model), self._source.levels[file.model].origin
        assert file.writer and isinstance(origin, MappedFields)
        document = self._mapping.document(origin.content, path)
        whole = level = self._named(name, file.writer.level, file.model)
        if origin.path:
            listed = find(document.fields, origin.path[:-1])
            alone = [level] if isinstance(listed, list) else {name: level}
            whole = with_field(document.fields, origin.path[:-1], alone)
        if self.suffix.lower() == ASSET and "m_Name" in whole:
            whole = whole | {"m_Name": name}
        content = encode(document.with_fields(whole), origin.content, name)
        ((_, read),) = self._source.level_reader().read(path, {path: content})
        if read.problem or dotted(read.layer.rules) != dotted(file.table):
            raise InputError(f"{name} cannot be written as {path} is. Nothing was written")
        return content

    def _file_of(self, level: str) -> Path:
        return self._source.levels[level].file or Path()

    def _model_for(self, rules: Any) -> str:
        """The shortest level of its size, since that brings least along, such as a tutorial."""

        def rank(level: str) -> tuple[bool, bool, int]:
            own, suffix = self._rules[level], self._file_of(level).suffix
            length = len(as_text(self._writers[level].level))
            return suffix != self.suffix, (own.rows, own.columns) != size, length  # type: ignore[attr-defined]

        if (size := (rules.rows, rules.columns)) not in self._models:
            self._models[size] = min(self._rules, key=rank)
        return self._models[size]

    def _named(self, name: str, fields: Any, model: str) -> Any:
        """A field that has its level's number, in two levels, gets the new level's."""
        mapping, other = self._mapping, self._first if model == self._last else self._last
        stems = (name, self._stem_of(model), self._stem_of(other))
        numbers = [int(found[2]) for found in map(_NUMBERED.fullmatch, stems) if found]
        levels, rules = (
            [self._writers[each].level for each in (model, other)],
            mapping.rules_of(fields),
        )
        for path, value in _renumbered(levels[0], levels[1], numbers) if numbers[2:] else ():
            with suppress(InputError):
                if mapping.rules_of(new := with_value(fields, path, value)) == rules:
                    fields = new
        taken = set(map(fold_name, self._source.levels))
        if mapping.keys.name and fold_name(mapping.name_of(fields) or "") in taken:
            return with_value(fields, path_of(mapping.keys.name), name)
        return fields


def _renumbered(
    model: Any, other: Any, numbers: list[int], path: FieldPath = ()
) -> Iterator[tuple[FieldPath, str]]:
    """`numbers` are those of the new level, the model and the other."""

    def with_number(number: int) -> str:
        own = rf"(?<![0-9])0*{numbers[1]}(?![0-9])"
        return re.sub(own, lambda n: f"{number:0{len(n[0]) * (n[0][0] == '0')}}", as_text(model))

    if isinstance(model, dict) and isinstance(other, dict):
        for key, value in model.items():
            yield from _renumbered(value, other.get(key), numbers, (*path, key))
    elif type(model) in (str, int) and model != other:
        follows = _unpadded(with_number(numbers[2])) == _unpadded(as_text(other))
        yield from [(path, with_number(numbers[0]))] if follows else ()


def _unpadded(text: str) -> str:
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", text)


def new_files_of(scenario: Scenario) -> OwnFiles:
    writers, levels = level_writers(scenario), source_of(scenario).levels.values()
    if writers.keys() & scenario.names("level"):
        return MappedFiles(scenario, writers)
    own = {
        level.file.suffix.lower() for level in levels if level.origin == OwnKeys() and level.file
    }
    return OwnFiles(JSON if own == {JSON} else TOML)

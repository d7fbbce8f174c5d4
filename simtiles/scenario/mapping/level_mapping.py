"""A mapping, checked against its game, and the rules that it reads from a level's fields."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Declaration
from simtiles.core.notation import BOARD
from simtiles.core.text import Memo
from simtiles.documents.document import ASSET, GRID, Document, read_document
from simtiles.documents.pattern import STAR, Pattern
from simtiles.documents.unmapped import Ignored, UnmappedError, the_field
from simtiles.scenario.files import decode, fold_keys
from simtiles.scenario.layers import dotted
from simtiles.scenario.mapping.board import Board
from simtiles.scenario.mapping.cell_lists import CellList
from simtiles.scenario.mapping.colors import ColorList
from simtiles.scenario.mapping.goals import ALL, GOALS, GoalList, goal_key, goals_in
from simtiles.scenario.mapping.grids import MappedGrid
from simtiles.scenario.mapping.keys import (
    CellsKeys,
    ColorsKeys,
    GoalKeys,
    GridKeys,
    MappingKeys,
    read_keys,
)
from simtiles.scenario.mapping.paths import FieldPath, as_text, path_of, required
from simtiles.scenario.mapping.unused import UnusedFields
from simtiles.scenario.schema import MAX_SETUPS, inner_model
from simtiles.scenario.values import NUMBER, read_number

CLEAR = f"{GOALS}clear."


class LevelMapping:
    def __init__(
        self, table: Mapping[str, Any], game: Declaration, shared: Mapping[str, Any], where: str
    ) -> None:
        """`shared` is the scenario's [rules]."""
        self.table, self.notation, self._shared = table, game.notation, shared
        grids = grids_of(game)
        self.keys = keys = read_keys(MappingKeys, table, where, grids)
        self.header = [Pattern(line, is_loose=True) for line in keys.header]
        names = Counter(name for line in self.header for name in line.names if name != STAR)
        for name in (name for name, count in names.items() if count + (name == GRID) > 1):
            raise InputError(f"{where}.header: {{{name}}} would name two fields; rename one")
        self.rules: dict[str, str] = dotted(fold_keys(keys.rules, f"{where}.rules"))
        self._kinds = {key: _kind_of(key, game.rules, f"{where}.rules") for key in self.rules}
        for key in (key for key, field in self.rules.items() if not isinstance(field, str)):
            raise InputError(f"{where}.rules.{key}: name a field; a fixed value goes in [rules]")
        self.clear_all = [name.strip().lower() for name in keys.clear_all]
        self.goals = [self._goal_list(*e, game) for e in _numbered(keys.goals, f"{where}.goals")]
        self.board = self._board(fold_keys(table, where, deep=False), game, grids, where)
        self.colors = None
        if keys.colors is not None:
            listed = read_keys(ColorsKeys, keys.colors, f"{where}.colors")
            self.colors = ColorList(listed, self.notation, f"{where}.colors")
        if self.clear_all:
            self._check_clear_all(game, f"{where}.clear_all")
        self.parts = self.board.parts if self.board else []
        self.names, self._elements = self._names(), Memo(self.notation.element_in)
        self._ignored = Ignored([*keys.ignore, "serializedVersion"])
        self._unused: dict[tuple[FieldPath, ...], UnusedFields] = {}

    def _check_clear_all(self, game: Declaration, where: str) -> None:
        own = self._shared.get("elements")
        known = [*game.catalog([]).get("elements", ()), *(own if isinstance(own, dict) else ())]
        for name in self.clear_all:
            if name not in known:
                remedy = suggest(name, known) if known else "remove it"
                raise InputError(f"{where}: there is no element {name[:40]!r}; {remedy}")
        if not self.board:
            raise InputError(f"{where}: it looks at the mapping's grids; add a table `board`")

    def _goal_list(self, where: str, table: Any, game: Declaration) -> GoalList:
        goals = GoalList(keys := read_keys(GoalKeys, table, where), where)
        given = [keys.kind]
        if keys.legend is not None:
            given = [each["goal"] for each in goals.legend.meanings if each]
        for key in map(goal_key, given):
            if "{" not in key:
                self._kinds[key] = _kind_of(key, game.rules, where)
        return goals

    def _board(
        self, table: Mapping[str, Any], game: Declaration, grids: tuple[str, ...], where: str
    ) -> Board | None:
        given = {key: table[key] for key in grids if key in table}
        lists = [
            CellList(read_keys(CellsKeys, each, place), grids, place)
            for place, each in _numbered(self.keys.cells, f"{where}.cells")
        ]
        if not (given or lists):
            return None
        if BOARD not in given and (BOARD in self._shared or BOARD not in grids):
            raise InputError(f"{where}: add a table `board`, for what the others lie on")
        given = {BOARD: {}, **given}
        keys = {key: read_keys(GridKeys, each, f"{where}.{key}") for key, each in given.items()}
        if not any(each.from_ is not None for each in keys.values()):
            for side in (s for s in ("rows", "columns") if getattr(keys[BOARD], s) is None):
                usual = self._shared.get(side, game.rules.model_fields[side].default)
                setattr(keys[BOARD], side, self.rules.get(side, usual))
        mapped = [MappedGrid(key, each, grids, f"{where}.{key}") for key, each in keys.items()]
        return Board(mapped, lists, self.notation)

    def _names(self) -> dict[str, str]:
        """The studio's names for what gives each of our keys."""
        names = {"goals": [each.name for each in self.goals if each.keys.from_]}
        for part in self.parts:
            for grid in {grid for tokens in part.legend.meanings for grid in tokens}:
                names.setdefault(grid, []).append(part.name)
        if self.colors:
            names["colors"] = names["color_weights"] = [self.colors.name]
        return {key: " or ".join(dict.fromkeys(each)) for key, each in names.items()} | self.rules

    def unused_in(self, level: Any, is_asset: bool) -> list[str]:
        lists = self.board.lists if self.board else []
        shared = tuple(path for each in lists for path in each.fields_of_the_level(level))
        if shared not in self._unused:
            named = (*self.rules.values(), self.keys.name, self.colors and self.colors.name)
            read = [*(path_of(field) for field in named if field), *shared]
            read += [path for part in (*self.parts, *self.goals) for path in part.fields()]
            self._unused[shared] = UnusedFields(read, self._ignored)
        return self._unused[shared].among(level, is_asset)

    def document(self, content: bytes, path: Path) -> Document:
        suffix = f".{self.keys.read_as}" if self.keys.read_as else path.suffix.lower()
        return read_document(decode(content, str(path))[0], suffix, self.header)

    def levels_in(self, fields: Any) -> dict[FieldPath, Any]:
        """Each level's fields, by its place in the file."""
        if (each := self.keys.each) is None:
            return {(): fields}
        listed, path = required(fields, each), path_of(each)
        if not (isinstance(listed, list | dict) and 0 < len(listed) <= MAX_SETUPS):
            raise InputError(f"{each}: it should list 1 to {MAX_SETUPS:,} levels")
        levels = listed.items() if isinstance(listed, dict) else enumerate(listed)
        return {(*path, str(key)): level for key, level in levels}

    def unused_beside(self, fields: Any, suffix: str) -> list[str]:
        """In a file of many levels, beside their list."""
        if self.keys.each is None:
            return []
        unused = UnusedFields([path_of(self.keys.each)], self._ignored)
        return unused.among(fields, suffix == ASSET)

    def name_of(self, level: Any) -> str | None:
        return None if self.keys.name is None else as_text(required(level, self.keys.name)).strip()

    def read(self, level: Any, suffix: str, unused_beside: list[str]) -> dict[str, Any]:
        """Its rules, if the mapping covers all its fields."""
        if not isinstance(level, dict | list):
            raise InputError("it has no fields, so it is no level")
        unused = self.unused_in(level, suffix == ASSET and self.keys.each is None)
        return self.rules_of(level, {the_field(name): "" for name in unused_beside + unused})

    def rules_of(self, level: Any, unused: Mapping[str, str] = {}) -> dict[str, Any]:
        """By dotted key."""
        rules = {k: _typed(required(level, f), self._kinds[k]) for k, f in self.rules.items()}
        rules, unmapped = dotted(rules), dict(unused)
        if self.colors:
            rules |= self.colors.rules(level, unmapped)
        grids, tokens = dict[str, str](), set[str]()
        if self.board:
            grids, tokens = self.board.read(level, self.has_short_rows(rules), unmapped)
        goals = self._goals(level, tokens, rules, unmapped)
        if unmapped:
            raise UnmappedError(unmapped)
        return rules | goals | grids

    def has_short_rows(self, rules: Mapping[str, Any]) -> bool:
        return self.notation.has_short_rows({**self._shared, **rules})

    def _goals(
        self,
        level: Any,
        tokens: set[str],
        rules: Mapping[str, Any],
        unmapped: dict[str, str],
    ) -> dict[str, Any]:
        held = set(map(self._elements.__getitem__, tokens))
        goals: dict[str, Any] = {CLEAR + name: ALL for name in self.clear_all if name in held}
        goals |= goals_in((each for each in self.goals if not each.keys.alone), level, unmapped)
        if not (goals or any(value for key, value in rules.items() if key.startswith(GOALS))):
            goals = goals_in((each for each in self.goals if each.keys.alone), level, unmapped)
        return {key: True if self._kinds.get(key) is bool else n for key, n in goals.items()}


def grids_of(game: Declaration) -> tuple[str, ...]:
    """A user's own game may have no board."""
    return tuple(key for key in game.notation.GRIDS if key in game.rules.model_fields)


def _numbered(tables: list[Any], where: str) -> Iterator[tuple[str, Any]]:
    return ((f"{where}[{number}]", table) for number, table in enumerate(tables, 1))


def _kind_of(key: str, rules: type[BaseModel], where: str) -> Any:
    """The type of one of our keys."""
    parts, kind = key.split("."), None
    model: type[BaseModel] | None = rules
    while model and parts:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if (part := parts.pop(0)) not in fields:
            problem = f"{key[:40]!r} is not one of our keys; {suggest(part, fields)}"
            raise InputError(f"{where}: {problem}")
        kind = fields[part].annotation
        model, parts = inner_model(kind), parts[get_origin(kind) is dict :]
    return kind


def _typed(value: Any, kind: Any) -> Any:
    """Most files have only text, and many write 1 for true."""
    if isinstance(value, list) and kind != str | None:
        return [_typed(item, None) for item in value]
    if isinstance(value, dict):
        return {key.strip().lower(): _typed(item, None) for key, item in value.items()}
    if isinstance(value, str) and kind != str | None:
        if re.fullmatch(NUMBER, text := value.strip().lower()):
            value = read_number(re.sub(r"\.0+$", "", text))
        value = {"true": True, "false": False}.get(text, value)
    return bool(value) if kind is bool and value in (0, 1) else value

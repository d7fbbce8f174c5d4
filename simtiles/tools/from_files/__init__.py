"""What `init --from` prints: a scenario for a studio's files, with a draft of their mapping."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.game import Declaration
from simtiles.core.notation import BOARD
from simtiles.documents.document import ASSET
from simtiles.documents.pattern import escaped
from simtiles.documents.unity import UNITY_FIELDS
from simtiles.scenario.files import read_text
from simtiles.scenario.layers import Layer
from simtiles.scenario.level_reader import MAX_FORMAT_BYTES, TOML, Level, LevelReader
from simtiles.scenario.levels import pack_files
from simtiles.scenario.mapping.board import Part
from simtiles.scenario.mapping.colors import ColorList
from simtiles.scenario.mapping.goals import GoalList
from simtiles.scenario.mapping.legend import Usage
from simtiles.scenario.mapping.level_mapping import LevelMapping
from simtiles.scenario.mapping.paths import as_text, find, path_of
from simtiles.scenario.values import write_value
from simtiles.tools.from_files.guesses import Guesses

_MOST_LISTED, _SAMPLE = 300, 20
_AS_A_COMMENT: dict[str, Any] = {"initial_indent": "# ", "subsequent_indent": "# "}
_TO_FILL_IN = (
    "# To finish this draft, take the # off each line that you fill in. Until all fields and codes",
    "# are covered, `simtiles run` names the rest. Then compare `simtiles show --png` of a level",
    "# with your editor. `simtiles describe {game}` lists our rules, goals and elements.",
)


def scenario_for(game: Declaration, pattern: str, out: Path | None) -> str:
    paths = pack_files(pattern, Path(), "--from")
    if out and not os.path.isabs(pattern):
        with suppress(ValueError):  # on another drive
            pattern = os.path.relpath(pattern.replace("\\", "/"), out.parent)
    lines = [
        f'game = "{game.name}"',
        f"levels = {write_value(pattern.replace(os.sep, '/'))}",
        "games = 2_000",
        *_level_format(game, paths),
        "",
        f"[rules]  # what all levels share; `simtiles init {game.name}` shows the defaults",
        "",
        f"[bots.{game.usual_bot}]",
    ]
    return "\n".join(lines) + "\n"


def _level_format(game: Declaration, paths: Sequence[Path]) -> Iterable[str]:
    others = [path for path in paths if path.suffix.lower() != TOML]
    sample = _read(game, None, others[:_SAMPLE])
    if not others or 2 * sum(not (each.problem or each.advice) for each in sample) > len(sample):
        return []
    texts = {}
    for path in others:
        with suppress(InputError):
            texts[path] = read_text(path, MAX_FORMAT_BYTES)
    for name, known in game.level_formats.items():
        if known.marks and any(all(map(text.__contains__, known.marks)) for text in texts.values()):
            return _like(name, _read(game, name, others))
    guesses = Guesses(game, texts)
    if not guesses.levels:
        path = others[0]
        read_text(path, MAX_FORMAT_BYTES)  # which says why, if it is no text at all
        raise InputError(f"--from: no file can be read. {path}: {guesses.unread[path]}")
    return _Draft(game, guesses).lines()


def _read(game: Declaration, name: str | None, paths: Sequence[Path]) -> list[Level]:
    reader = LevelReader(name, game, {}, Layer(""), "--from", "")
    return [level for path in paths for _, level in reader.read(path)]


def _like(name: str, levels: Sequence[Level]) -> Iterator[str]:
    counts = Counter(thing.removeprefix("the field ") for each in levels for thing in each.unmapped)
    if not counts:
        yield f'level_format = "{name}"'
        return
    yield from ("", "[level_format]", f'like = "{name}"')
    yield from _to_ignore({field: f"in {_of(n, 'level')}" for field, n in counts.items()})


def _to_ignore(fields: Mapping[str, str]) -> Iterator[str]:
    yield "ignore = [  # only those on which play does not depend"
    for field, about in list(fields.items())[:_MOST_LISTED]:
        yield f"  # {write_value(escaped(field)) + ',':<28}  # {about}"
    yield "]"


def _of(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"


class _Draft:
    def __init__(self, game: Declaration, guesses: Guesses) -> None:
        self._game, self._guesses, self._table = game, guesses, guesses.table
        self._mapping = LevelMapping(self._table, game, {}, "--from")

    def lines(self) -> Iterator[str]:
        table, mapping = self._table, self._mapping
        yield from ("", *(line.format(game=self._game.name) for line in _TO_FILL_IN))
        for path, problem in list(self._guesses.unread.items())[:_SAMPLE]:
            yield f"# Not read: {write_value(f'{path.as_posix()}: {problem}')}"
        yield "[level_format]"
        yield from _values(table, ("read_as", "header", "each", "name"))
        yield from _to_ignore(self._unused())
        if "elements" in self._game.rules.model_fields:
            yield "# clear_all = []  # elements that must all go, in the levels that hold them"
        yield from ("", "[level_format.rules]  # our key = their field", *_values(table["rules"]))
        if "move_limit" in self._game.rules.model_fields.keys() - table["rules"].keys():
            yield '# move_limit = ""'
        if mapping.colors:
            yield from self._section("colors", table["colors"], mapping.colors, "time")
        if not mapping.board and BOARD in self._game.rules.model_fields:
            yield from ("", "# No grid was found.", "# [level_format.board]", '# from = ""')
        for grid in mapping.board.grids if mapping.board else ():
            yield from self._section(grid.grid, table[grid.grid], grid, "cell")
        lists = mapping.board.lists if mapping.board else []
        for own, part in zip(table["cells"], lists, strict=True):
            yield from self._section("cells", own, part, "cell")
        for own in self._guesses.plain_cells:
            yield from ("", "# [[level_format.cells]]", *(f"# {line}" for line in _values(own)))
            yield '# first_row = "top"  # or "bottom"'
            yield '# put = { board = "" }  # a token; {z} in it stands for the field z'
        for own, goals in zip(table["goals"], mapping.goals, strict=True):
            yield from self._section("goals", own, goals, "goal")
        if not table["goals"] and "goals" in self._game.rules.model_fields:
            yield from ("", "# [[level_format.goals]]", '# kind = "score"', '# count = ""')

    def _section(
        self, name: str, table: Mapping[str, Any], part: Part | GoalList | ColorList, unit: str
    ) -> Iterator[str]:
        heading = f"[level_format.{name}]"
        yield from ("", f"[{heading}]" if name in ("cells", "goals") else heading)
        yield from _values(table, [key for key in table if key != "legend"])
        if "from" in table and name not in ("goals", "colors"):
            yield '# first_row = "bottom"  # if the file starts at the foot of the board'
        if name == BOARD and "from" not in table:
            yield '# from = ""  # No grid was found. If your levels have one, name it and its size.'
        if name == BOARD and "from" not in table and (holes := self._game.notation.HOLES):
            yield f'# fill = "{holes[0]}"  # if each cell that no list has is a hole'
        if "legend" not in table:
            if name == "goals":
                yield "# alone = true  # if it holds only in levels that have no other goal"
            return
        yield f"[level_format.{name}.legend]  # their code = ours"
        if name == "goals":
            yield '# Ours are the keys of `goals`, such as "score", "collect.a" or "clear.NAME".'
        elif name == "colors":
            yield "# Ours are the letters a to h."
        elif rule := self._game.rules.model_fields.get(BOARD if name == "cells" else name):
            yield from textwrap.wrap(f"Ours make {rule.description}.", 100, **_AS_A_COMMENT)
        total, levels = Counter[str](), Counter[str]()
        for level in self._guesses.levels:
            with suppress(InputError):
                usage = Usage()
                part.learn(level, usage)
                total += usage.counts
                levels.update(usage.counts.keys())
        for code, count in total.most_common(_MOST_LISTED):
            entry = write_value(escaped(code)) + ' = ""'
            yield f"# {entry:<30}  # {_of(count, unit)} in {_of(levels[code], 'level')}"

    def _unused(self) -> dict[str, str]:
        """Of the fields that start as Unity's own do, a studio's are listed: they may count."""
        values: dict[str, list[Any]] = {name: [] for name in self._guesses.outer_fields}
        for level in self._guesses.levels:
            with suppress(InputError):
                for name in self._mapping.unused_in(level, is_asset=False):
                    values.setdefault(name, []).append(find(level, path_of(name)))
        if self._guesses.suffix == ASSET:
            values = {name: own for name, own in values.items() if name not in UNITY_FIELDS.split()}
        return {name: _about(own) for name, own in values.items()}


def _about(values: Sequence[Any]) -> str:
    if not values:
        return "beside the levels"
    single = Counter(as_text(v) for v in values if v is not None)
    most = 1 if isinstance(values[0], dict | list) else 3
    shown = [_printable(text[: 72 // most]) for text, _ in single.most_common(most)]
    more = " ..." if len(single) > most else ""
    return f"in {_of(len(values), 'level')}" + (f": {', '.join(shown)}{more}" if shown else "")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _values(table: Mapping[str, Any], keys: Iterable[str] | None = None) -> Iterator[str]:
    return (f"{key} = {write_value(table[key])}" for key in keys or table if key in table)

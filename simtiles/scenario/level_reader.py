"""Reading one level file: of our own keys, of a format that the game declares, or by a mapping."""

import os
import traceback
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simtiles.core.errors import InputError, RunError, suggest
from simtiles.core.game import Declaration, LevelFile, LevelFormat
from simtiles.core.shell import command
from simtiles.core.text import tidy_name
from simtiles.documents.fields import PlacedNumber, reading_a_kit
from simtiles.documents.json_text import parse_json
from simtiles.documents.unmapped import Ignored, UnmappedError
from simtiles.scenario.files import (
    MAX_FILE_BYTES,
    fold_keys,
    parse_toml,
    read_bytes,
    to_text,
)
from simtiles.scenario.layers import Layer, dotted, nest
from simtiles.scenario.plugins import Plugin, running

if TYPE_CHECKING:
    from simtiles.scenario.mapping.level_mapping import LevelMapping

MAX_FORMAT_BYTES = 20_000_000  # an editor may keep every tile that a level ever had
TOML, JSON = ".toml", ".json"
_MOST_NAMED = 20  # in the message about one level


@dataclass(frozen=True)
class OwnKeys:
    """The file is TOML or JSON that holds this level alone."""


@dataclass(frozen=True)
class KitNumbers:
    places: Mapping[str, tuple[str, tuple[int, int]]]  # by dotted key, as a PlacedNumber has them


@dataclass(frozen=True)
class MappedFields:
    content: bytes  # of its file, which takes far less memory than its fields
    path: tuple[str, ...]  # within that
    names: Mapping[str, str]  # the studio's, for our keys


@dataclass(frozen=True)
class Level:
    layer: Layer
    origin: OwnKeys | KitNumbers | MappedFields | None = None  # None if it cannot be written back
    defaults: Layer | None = None  # the rules that a format's own game plays with
    file: Path | None = None
    beside: tuple[Path, ...] = ()  # other files that its format looked for
    checksum: int = 0  # of all that was read, unless it is TOML
    problem: str = ""  # why it cannot be read
    unmapped: Mapping[str, str] = field(default_factory=dict)  # as an UnmappedError has them
    advice: str = ""  # ends a message about it


class LevelReader:
    def __init__(
        self,
        given: str | Mapping[str, Any] | None,
        game: Declaration,
        plugins: Mapping[str, Plugin],
        shared: Layer,
        where: str,
        pattern: str,
    ) -> None:
        """`given` is a scenario's `level_format`, `shared` its [rules] and `pattern` its files."""
        self._game, self._pattern, where = game, pattern, f"{where}: level_format"
        self.mapping: LevelMapping | None = None
        self._ignored, self._renamed, self._name = Ignored(), dict[str, str](), given
        if isinstance(given, Mapping):
            self._take_table(dict(given), shared, where)
        self._format = None
        if isinstance(self._name, str):
            self._format = _find_format(self._name, game, plugins, where)
        self._is_a_kit = self._format in game.level_formats.values()

    def _take_table(self, table: dict[str, Any], shared: Layer, where: str) -> None:
        from simtiles.scenario.mapping.level_mapping import LevelMapping

        mapping = LevelMapping(table, self._game, shared.rules, where)
        keys, self._name = mapping.keys, mapping.keys.like
        others = fold_keys(table, where, deep=False).keys() - {"like", "ignore", "renamed"}
        if keys.like is None:
            self.mapping = mapping
        elif others:
            raise InputError(f"{where}.{min(others)}: `like` takes only `ignore` and `renamed`")
        if keys.renamed and keys.like is None:
            raise InputError(f"{where}.renamed: this is only for `like`; remove it")
        self._ignored = Ignored(keys.ignore)
        self._renamed = {k.strip().lower(): v.strip().lower() for k, v in keys.renamed.items()}

    def read(self, path: Path, drafts: Mapping[Path, bytes] = {}) -> list[tuple[str, Level]]:
        """Its levels by name; a bad one has a `problem`. `drafts` stand in for files' contents."""
        suffix, prefix = path.suffix.lower(), f"{path}: "
        is_foreign = suffix != TOML and bool(self.mapping or self._format)
        assumed = (each for each in self._game.level_formats.values() if each.assumed)
        chosen = None if suffix == TOML else self._format
        if not (is_foreign or suffix in (TOML, JSON)):
            chosen = next(assumed, None)
        try:
            limit = MAX_FORMAT_BYTES if is_foreign else MAX_FILE_BYTES
            content = drafts[path] if drafts and path in drafts else read_bytes(path, limit)
            if is_foreign and self.mapping:
                found = list(self._mapped(path, suffix, content, self.mapping))
            elif chosen:
                found = list(self._of_a_format(path, content, chosen, drafts))
            else:
                found = [(path.stem, self._of_our_keys(path, content))]
        except UnmappedError as error:
            found = [(path.stem, self._with_unmapped(error, path, prefix))]
        except InputError as error:
            problem = str(error) if str(error).startswith(prefix) else f"{prefix}{error}"
            advice = "" if is_foreign or suffix == TOML else self._how_to_map()
            found = [(path.stem, Level(Layer(prefix), file=path, problem=problem + advice))]
        return [(tidy_name(name) or name, level) for name, level in found]

    def _of_our_keys(self, path: Path, content: bytes) -> Level:
        text, prefix = to_text(content, str(path)), f"{path}: "
        if path.suffix.lower() != JSON:
            return Level(_own_layer(parse_toml(text, str(path)), prefix), OwnKeys(), file=path)
        layer = _own_layer(self._joined(parse_json(text)), prefix)
        is_ours = layer.rules.keys() <= self._game.rules.model_fields.keys()
        advice = "" if is_ours else self._how_to_map()
        return Level(layer, OwnKeys(), file=path, checksum=zlib.crc32(content), advice=advice)

    def _how_to_map(self) -> str:
        line = command("init", self._game.name, [("from", self._pattern)])
        return f". If your own editor saved it, draft a level_format with: {line}"

    def _mapped(
        self, path: Path, suffix: str, content: bytes, mapping: "LevelMapping"
    ) -> Iterator[tuple[str, Level]]:
        checksum = zlib.crc32(content)
        whole = mapping.document(content, path).fields
        listed, unused = mapping.levels_in(whole), mapping.unused_beside(whole, suffix)
        for number, (place, fields) in enumerate(listed.items(), 1):
            name, prefix = path.stem, f"{path}: "
            if place:
                name = f"{name}-{number}" if place[-1] == str(number - 1) else place[-1]
                prefix += f"{'.'.join(place)[:100]}: "
            try:
                name = mapping.name_of(fields) or name
                if place and name.isprintable():
                    prefix = f"{path}: level {name[:100]}: "
                layer = Layer(prefix, nest(self._joined(mapping.read(fields, suffix, unused))))
                _refuse_if_empty(layer)
                origin = MappedFields(content, place, mapping.names)
                yield name, Level(layer, origin, file=path, checksum=checksum)
            except UnmappedError as error:
                yield name, self._with_unmapped(error, path, prefix)
            except InputError as error:
                problem = prefix + str(error).removeprefix(prefix)
                yield name, Level(Layer(prefix), file=path, problem=problem)

    def _with_unmapped(self, error: UnmappedError, path: Path, prefix: str) -> Level:
        advice = "Add each code to its legend. Map each field, or if play does not depend on it, "
        advice += "add it to `ignore`"
        if not self.mapping:
            table = f'level_format = {{ like = "{self._name}", ignore = [...] }}'
            advice = f"If play does not depend on a field, name it in {table}"
        things = (f"{thing} ({place})" if place else thing for thing, place in error.places.items())
        listed = ", ".join(islice(things, _MOST_NAMED))
        problem = f"{prefix}level_format does not cover {listed}. {advice}"
        return Level(
            Layer(prefix), file=path, problem=problem, unmapped=error.places, advice=advice
        )

    def _of_a_format(
        self, path: Path, content: bytes, chosen: LevelFormat, drafts: Mapping[Path, bytes]
    ) -> Iterator[tuple[str, Level]]:
        beside: dict[Path, bytes] = {}

        def read_beside(name: str) -> str | None:
            beside[other := path.parent / name] = b""
            if not os.path.isfile(other):
                return None
            beside[other] = drafts[other] if other in drafts else read_bytes(other)
            return to_text(beside[other], str(other))

        file, prefix = LevelFile(path.stem, to_text(content, str(path)), read_beside), f"{path}: "
        with reading_a_kit(self._ignored, self._renamed):
            found, further = chosen.read(file), chosen.read_defaults(file)
        defaults = Layer(prefix, chosen.defaults).under(Layer(prefix, further))
        level = Level(Layer(prefix), None, defaults, path, tuple(beside))
        if isinstance(found, list):
            for number, (line, rules) in enumerate(found, 1):
                layer = Layer(f"{prefix}level {number}, line {line}: ", rules)
                yield f"{path.stem}-{number}", replace(level, layer=layer)
            return
        if self._is_a_kit:
            placed = {k: v for k, v in dotted(found).items() if isinstance(v, PlacedNumber)}
            origin = KitNumbers({key: (n.file, n.span) for key, n in placed.items()})
            checksum = zlib.crc32(b"".join([content, *beside.values()]))
            level, found = replace(level, origin=origin, checksum=checksum), _unplaced(found)
        yield path.stem, replace(level, layer=_own_layer(self._joined(found), prefix))

    def _joined(self, table: Any) -> Any:
        """JSON has no multi-line text, so a grid may be a list of rows, as in a trace."""
        for key, value in table.items() if isinstance(table, dict) else ():
            if not isinstance(value, list):
                continue
            rule = self._game.rules.model_fields.get(str(key).strip().lower())
            if rule and rule.annotation == str | None:
                rows = (" ".join(map(str, r)) if isinstance(r, list) else str(r) for r in value)
                table[key] = "\n".join(rows)
        return table


def _unplaced(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unplaced(item) for key, item in value.items()}
    return int(value) if isinstance(value, PlacedNumber) else value


def _own_layer(table: Any, prefix: str) -> Layer:
    _refuse_if_empty(layer := Layer.of(table, prefix))
    return layer


def _refuse_if_empty(layer: Layer) -> None:
    """A file that was emptied by accident would play the scenario's own rules, unnoticed."""
    if not (layer.changes_rules or layer.bots or layer.journey):
        raise InputError(f"{layer.prefix}this level is empty; give it a rule, or remove the file")


def _find_format(
    name: str, game: Declaration, plugins: Mapping[str, Plugin], where: str
) -> LevelFormat:
    if (folded := name.strip().lower()) in game.level_formats:
        return game.level_formats[folded]
    if plugin := plugins.get(folded) or plugins.get(folded.replace("-", "_")):
        return LevelFormat(partial(_read_with, plugin), {})
    known = [*game.level_formats, *plugins]
    raise InputError(
        f"{where}: {game.name} has no format {name!r}; "
        f"{suggest(folded, known) if known else 'remove it'} (load your own with --plugin)"
    )


def _read_with(plugin: Plugin, file: LevelFile) -> dict[str, Any]:
    try:
        with running([plugin]):
            rules = plugin.load()(file.text)
    except RunError:
        raise
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == plugin.file]
        place = f" at {plugin.file}, line {frames[-1].lineno}" if frames else ""
        raise InputError(f"{error} ({plugin.name} raised {type(error).__name__}{place})") from error
    if not isinstance(rules, dict):
        raise InputError(f"{plugin.name} returned {type(rules).__name__}; return a dict of rules")
    return rules

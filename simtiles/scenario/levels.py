"""Level packs: a file or glob of our own keys, or of a format that the game declares."""

import glob
import re
import traceback
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError, RunError, suggest
from simtiles.core.game import Declaration, LevelFile, LevelFormat
from simtiles.core.text import fold_name, tidy_name
from simtiles.scenario.files import MAX_FILE_BYTES, is_litter, parse_json, parse_toml, read_text
from simtiles.scenario.layers import Layer
from simtiles.scenario.plugins import Plugin, running
from simtiles.scenario.schema import MAX_SETUPS

_MAX_FORMAT_BYTES = 20_000_000  # an editor may keep every tile that a level ever had


@dataclass(frozen=True)
class Level:
    layer: Layer
    toml: Path | None = None  # the file that holds this level alone, if one does
    defaults: Layer | None = None  # the rules that a format's own game plays with
    problem: str = ""  # why it cannot be read
    file: Path | None = None
    beside: tuple[Path, ...] = ()  # other files that its format looked for


def find_format(
    name: str | None, game: Declaration, plugins: Mapping[str, Plugin], where: str
) -> LevelFormat | None:
    if name is None:
        return None
    if (folded := name.strip().lower()) in game.level_formats:
        return game.level_formats[folded]
    if plugin := plugins.get(folded) or plugins.get(folded.replace("-", "_")):
        return LevelFormat(partial(_read_with, plugin), {})
    known = [*game.level_formats, *plugins]
    raise InputError(
        f"{where}: level_format: {game.name} has no format {name!r}; "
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


def read_levels(
    pattern: str, folder: Path, game: Declaration, named: LevelFormat | None, where: str
) -> dict[str, Level]:
    if "\0" in pattern:
        raise InputError(f"{where}: levels: it holds a NUL character; remove that")
    paths = sorted(level_paths(pattern, folder), key=_natural)
    if not paths:
        raise InputError(
            f"{where}: levels: no file matches {pattern!r} in {str(folder)!r}; "
            'give a file or a glob such as "levels/*.toml"'
        )
    if len(paths) > MAX_SETUPS:
        raise InputError(f"{where}: levels: {len(paths):,} files is over {MAX_SETUPS:,}; narrow it")
    levels: dict[str, Level] = {}
    taken: set[str] = set()
    for path in paths:
        try:
            found = _read_file(path, game, named)
        except InputError as error:
            found = {path.stem: Level(Layer(f"{path}: "), problem=str(error))}
        for name, level in found.items():
            if fold_name(name) in taken:
                raise InputError(f"{path}: another level is also named {name!r}; rename one")
            taken.add(fold_name(name))
            levels[tidy_name(name) or name] = replace(level, file=path)
    return levels


def level_paths(pattern: str, folder: Path) -> list[Path]:
    pattern = pattern.strip().replace("\\", "/")
    exact = folder / pattern
    spellings = {unicodedata.normalize(form, pattern) for form in ("NFC", "NFD")} | {pattern}
    found_as = (
        glob.glob(spelled, root_dir=folder, recursive=True) for spelled in sorted(spellings)
    )
    names = {
        tidy_name(n): n for each in found_as for n in each if not is_litter(Path(n).name)
    }.values()
    paths = [exact] if pattern and _is_file(exact) else [folder / name for name in names]
    return list(filter(_is_file, paths))


def read_level_file(path: Path, game: Declaration) -> dict[str, Level]:
    """One of our own TOML files."""
    levels = _read_file(path, game, None).items()
    return {tidy_name(name) or name: replace(level, file=path) for name, level in levels}


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name too long to exist
        return False


def _read_file(path: Path, game: Declaration, named: LevelFormat | None) -> dict[str, Level]:
    suffix, prefix = path.suffix.lower(), f"{path}: "
    text = read_text(path, _MAX_FORMAT_BYTES if named and suffix != ".toml" else MAX_FILE_BYTES)
    if named is None and suffix == ".json":
        return {path.stem: Level(_own_layer(_joined(parse_json(text, str(path)), game), prefix))}
    chosen = named or next((each for each in game.level_formats.values() if each.assumed), None)
    if chosen is None or suffix == ".toml":
        try:
            return {path.stem: Level(_own_layer(parse_toml(text, str(path)), prefix), path)}
        except InputError as error:
            if suffix == ".toml" or not game.level_formats:
                raise
            formats = ", ".join(game.level_formats)
            raise InputError(f"{error}. For a kit's files, set level_format: {formats}") from None

    beside: list[Path] = []

    def read_beside(name: str) -> str | None:
        beside.append(path.parent / name)
        return read_text(path.parent / name) if _is_file(path.parent / name) else None

    file = LevelFile(path.stem, text, read_beside)
    try:
        found, further = chosen.read(file), chosen.read_defaults(file)
    except InputError as error:
        others = ", ".join(name for name, each in game.level_formats.items() if each is not chosen)
        hint = f". For a kit's files, set level_format: {others}" if others and not named else ""
        raise InputError(f"{prefix}{error}{hint}") from None
    defaults = Layer(prefix, chosen.defaults).under(Layer(prefix, further))
    if isinstance(found, dict):
        layer = _own_layer(_joined(found, game), prefix)
        return {path.stem: Level(layer, defaults=defaults, beside=tuple(beside))}
    return {
        f"{path.stem}-{number}": Level(
            Layer(f"{prefix}level {number}, line {line}: ", rules), defaults=defaults
        )
        for number, (line, rules) in enumerate(found, 1)
    }


def _own_layer(table: Any, prefix: str) -> Layer:
    """A file that was emptied by accident would play the scenario's own rules, unnoticed."""
    layer = Layer.of(table, prefix)
    if not (layer.changes_rules or layer.bots or layer.journey):
        raise InputError(f"{prefix}this level is empty; give it a rule, or remove the file")
    return layer


def _joined(table: Any, game: Declaration) -> Any:
    """JSON has no multi-line text, so a grid may be a list of rows, as in a trace."""
    for key, value in table.items() if isinstance(table, dict) else ():
        field = game.rules.model_fields.get(str(key).strip().lower())
        if field and field.annotation == str | None and isinstance(value, list):
            rows = (" ".join(map(str, row)) if isinstance(row, list) else str(row) for row in value)
            table[key] = "\n".join(rows)
    return table


def _natural(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", path.with_suffix("").as_posix().lower())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)] + [-1, path.name]

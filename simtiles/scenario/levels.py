"""Level packs: a file or glob of TOML files, or of a format that the game declares."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from simtiles.core.errors import InputError
from simtiles.core.game import Game
from simtiles.scenario.files import parse_toml, read_text
from simtiles.scenario.layers import Layer
from simtiles.scenario.schema import MAX_SETUPS


@dataclass(frozen=True)
class Level:
    layer: Layer
    toml: Path | None = None  # the file that holds this level alone, if one does
    defaults: Layer | None = None  # the rules that a format's own game plays with


def read_levels(pattern: str, folder: Path, game: Game, where: str) -> dict[str, Level]:
    pattern = pattern.strip().replace("\\", "/")
    if "\0" in pattern:
        raise InputError(f"{where}: levels: it holds a NUL character; remove that")
    exact = folder / pattern
    names = glob.glob(pattern, root_dir=folder, recursive=True)
    paths = [exact] if pattern and _is_file(exact) else [folder / name for name in names]
    paths = sorted(filter(_is_file, paths), key=_natural)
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
        for name, level in _read_file(path, game).items():
            if name.lower() in taken:
                raise InputError(f"{path}: another level is also named {name!r}; rename one")
            taken.add(name.lower())
            levels[name] = level
    return levels


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name too long to exist
        return False


def _read_file(path: Path, game: Game) -> dict[str, Level]:
    text = read_text(path)
    if path.suffix.lower() == ".toml" or game.level_format is None:
        return {path.stem: Level(Layer.of(parse_toml(text, str(path)), f"{path}: "), path)}
    try:
        found = game.level_format.read(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    defaults = Layer(f"{path}: ", game.level_format.defaults)
    return {
        f"{path.stem}-{number}": Level(
            Layer(f"{path}: level {number}, line {line}: ", rules), defaults=defaults
        )
        for number, (line, rules) in enumerate(found, 1)
    }


def _natural(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", path.with_suffix("").as_posix().lower())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)] + [-1, path.name]

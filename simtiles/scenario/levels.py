"""Level packs: the files that a scenario's `levels` matches, and the levels in them."""

import glob
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name, tidy_name
from simtiles.scenario.files import is_litter
from simtiles.scenario.level_reader import Level, LevelReader, MappedFields
from simtiles.scenario.schema import MAX_SETUPS

_MOST_LISTED = 200


def read_levels(pattern: str, folder: Path, reader: LevelReader, where: str) -> dict[str, Level]:
    levels: dict[str, Level] = {}
    taken: dict[str, Path] = {}
    for path in pack_files(pattern, folder, f"{where}: levels"):
        for name, level in reader.read(path):
            if fold_name(name) in taken:
                other = f"another level is also named {name!r}, in {taken[fold_name(name)]}"
                raise InputError(f"{path}: {other}; rename one")
            taken[fold_name(name)] = path
            levels[name] = level
        if len(levels) > MAX_SETUPS:
            raise InputError(f"{where}: levels: there are over {MAX_SETUPS:,}; narrow it")
    return levels


def pack_files(pattern: str, folder: Path, where: str) -> list[Path]:
    """In order. There is at least one."""
    if "\0" in pattern:
        raise InputError(f"{where}: it holds a NUL character; remove that")
    paths = sorted(level_paths(pattern, folder), key=_natural)
    if not paths:
        raise InputError(
            f"{where}: no file matches {pattern!r} in {str(folder)!r}; "
            'give a file or a glob such as "levels/*.toml"'
        )
    if len(paths) > MAX_SETUPS:
        raise InputError(f"{where}: {len(paths):,} files is over {MAX_SETUPS:,}; narrow it")
    return paths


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
    paths = [exact] if pattern and os.path.isfile(exact) else [folder / name for name in names]
    return list(filter(os.path.isfile, paths))


def _natural(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", path.with_suffix("").as_posix().lower())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)] + [-1, path.name]


def all_unmapped(levels: Iterable[Level], where: str) -> str | None:
    """One message for all that a format lacks, if it lacks anything in several of these levels."""
    lacking = [level for level in levels if level.unmapped]
    if len(lacking) < 2:
        return None
    counts = Counter(thing for level in lacking for thing in level.unmapped)
    firsts: Mapping[str, Level] = {t: level for level in lacking[::-1] for t in level.unmapped}
    lines = [f"{where}: level_format does not cover all that {len(lacking):,} levels hold:"]
    for thing in sorted(counts, key=lambda thing: thing.startswith("the code"))[:_MOST_LISTED]:
        place = (firsts[thing].layer.prefix + firsts[thing].unmapped[thing]).removesuffix(": ")
        which = f"in {counts[thing]:,} levels, first in" if counts[thing] > 1 else "in"
        lines.append(f"  {thing}, {which} {place}")
    if len(counts) > _MOST_LISTED:
        lines.append(f"  and {len(counts) - _MOST_LISTED:,} more")
    return "\n".join([*lines, lacking[0].advice])


def in_its_files_words(message: str, level: Level) -> str:
    """A message about one of our keys in a level's file, with the studio's name for that key."""
    if not (level.file and message.startswith(prefix := level.layer.prefix)):
        return message
    key, _, problem = message.removeprefix(prefix).partition(": ")
    names = level.origin.names if isinstance(level.origin, MappedFields) else {}
    name = names.get(key) or names.get(key.partition(".")[0]) or key
    return (f"{prefix}{name} (our {key}): {problem}" if name != key else message) + level.advice

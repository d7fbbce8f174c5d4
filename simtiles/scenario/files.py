"""Reading users' files."""

import json
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError

MAX_FILE_BYTES = 1_000_000
_MAX_DEPTH, _MAX_KEY_PARTS = 10, 20
# tomllib takes time and memory by the square of a key's parts.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
LONG_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{_MAX_KEY_PARTS}}}")


def is_litter(name: str) -> bool:
    """Whether it is a file that an operating system, git or Unity leaves in a folder."""
    usual = (".ds_store", "thumbs.db", "desktop.ini", ".gitkeep", ".gitignore")
    return name.lower() in usual or name.startswith("._") or name.endswith(".meta")


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise InputError(
            f"{path}: this is not UTF-8 text; save it as UTF-8. PowerShell's > writes UTF-16, "
            "so use `simtiles init GAME --out FILE`"
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read it ({reason}); check the path") from None
    if len(text) > limit:
        raise InputError(f"{path}: it is over the limit of {limit / 1e6:g} MB; split it")
    return text


def parse_toml(text: str, file: str) -> dict[str, Any]:
    if found := LONG_KEY.search(text):
        number = text.count("\n", 0, found.start()) + 1
        raise InputError(
            f"{file}: line {number}: a key is over the limit of {_MAX_KEY_PARTS} parts; shorten it"
        )
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        raise InputError(f"{file}: not valid TOML: {error}{_hint(line)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{file}: a value is too long or too deeply nested; shorten it") from None


def parse_json(text: str, file: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise InputError(f"{file}: {key[:40]!r} is given twice; remove one")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file}: line {error.lineno}: not valid JSON at column {error.colno}: {error.msg}"
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{file}: a value is too long or too deeply nested; shorten it") from None


def _hint(line: str) -> str:
    if not line.strip():
        return ""
    if set(line) & set("“”‘’"):
        remedy = "use straight quotes"
    elif "\xa0" in line:
        remedy = "replace the no-break space with a plain one"
    elif "\\" in line:
        remedy = "write / in paths, not \\"
    else:
        remedy = "write key = value, with text in quotes and numbers like 1_000 or 0.5"
    return f" in {line.strip()[:60]!r}; {remedy}"


def fold_keys(table: Any, where: str, deep: bool = True, depth: int = 0) -> dict[str, Any]:
    """The table with its keys in lower case. `where` starts any message about it."""
    if not isinstance(table, dict):
        raise InputError(f"{where}: write this as a table of key = value lines")
    if depth > _MAX_DEPTH:
        raise InputError(f"{where[:200]}: tables are nested too deeply; flatten them")
    folded: dict[str, Any] = {}
    for key, value in table.items():
        name = str(key).strip().lower()
        if name in folded:
            raise InputError(f"{where}: {name!r} is given twice, in different case; remove one")
        nested = deep and isinstance(value, dict)
        folded[name] = fold_keys(value, f"{where}.{name}", deep, depth + 1) if nested else value
    return folded

"""Reading users' files."""

import codecs
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError

MAX_FILE_BYTES = 1_000_000
# The first that fits is taken. UTF-16 and UTF-32 fit only after their byte order marks.
_CODECS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
_MAX_DEPTH, _MAX_KEY_PARTS = 10, 20
# tomllib takes time and memory by the square of a key's parts.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
LONG_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{_MAX_KEY_PARTS}}}")
_asked_for = ContextVar[set[Path]]("asked_for")


def is_litter(name: str) -> bool:
    """Whether it is a file that an operating system, git or Unity leaves in a folder."""
    usual = (".ds_store", "thumbs.db", "desktop.ini", ".gitkeep", ".gitignore")
    return name.lower() in usual or name.startswith("._") or name.endswith(".meta")


@contextmanager
def noting_reads() -> Iterator[set[Path]]:
    """Gives the files that are asked for in this block, even if it fails on one."""
    before = _asked_for.set(paths := set[Path]())
    try:
        yield paths
    finally:
        _asked_for.reset(before)


def ask_for(path: Path) -> bool:
    """Whether there is such a file."""
    _asked_for.get(set()).add(path)
    return os.path.isfile(path)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    _asked_for.get(set()).add(path)
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > limit else file.read(size or limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read it ({reason}); check the path") from None
    if max(size, len(content)) > limit:
        raise InputError(f"{path}: it is over the limit of {limit / 1e6:g} MB; split it")
    return content


def decode(content: bytes, where: str) -> tuple[str, str]:
    """The text, with its own line endings and no byte order mark, and the codec that writes it."""
    from charset_normalizer import from_bytes

    # Boards and tables look like noise to a judge of prose, so it only sees which codecs fit.
    fitting = from_bytes(
        content,
        cp_isolation=_CODECS,
        steps=1,
        chunk_size=1,
        threshold=inf,
        preemptive_behaviour=False,
    )
    match = min(fitting, key=lambda each: _CODECS.index(each.encoding), default=None)
    # UTF-16 without its mark fits the others too, with a NUL beside each letter.
    if match is None or "\0" in str(match)[:2]:
        raise InputError(f"{where}: this is not text that can be read; save it as UTF-8")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def encode(text: str, like: bytes, where: str) -> bytes:
    """In the encoding of the file `like`, and with its byte order mark."""
    mark = next((mark for mark in _MARKS if like.startswith(mark)), b"")
    try:
        return mark + text.encode(_MARKS.get(mark) or decode(like, where)[1])
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise InputError(f"{where}: its encoding has no {letter!r}; save it as UTF-8") from None


def to_text(content: bytes, where: str) -> str:
    """The text, with \\n at the end of each line."""
    text, _ = decode(content, where)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return to_text(read_bytes(path, limit), str(path))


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

"""Compiled kernels on disk: a file for each, named after all that decides its code.

numba's own cache does not notice an edit to a callee in another file, would run a damaged file, and
has an index that two processes can write at once. These files stand alone, and are written whole.
"""

import hashlib
import os
import pickle
import re
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from filelock import FileLock
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from platformdirs import user_cache_path

_UNUSED_SECONDS = 30 * 86_400
_CHECKSUM_BYTES = 4
_IMPORT = re.compile(r"^ *from ([\w.]+) import (\([^)]*\)|.*)|^ *import ([\w.]+)", re.MULTILINE)
_PACKAGES = Path(__file__).parents[2]


class KernelCache(NullCache):  # type: ignore[misc]
    """One function's compiled forms. numba calls `load_overload` and `save_overload`."""

    def __init__(self, function: Callable[..., Any], codegen: Any) -> None:
        # The sources are read now, while they are still those that were imported.
        sources = sources_hash(Path(function.__code__.co_filename))
        compiler = (sys.version, numba.__version__, llvmlite.__version__, numba.config.BOUNDSCHECK)
        self._name = function.__name__
        self._origin = (function.__module__, self._name, sources, compiler, codegen.magic_tuple())

    def _path(self, types: tuple[Any, ...]) -> Path | None:
        key = hashlib.sha256(repr((self._origin, types)).encode()).hexdigest()[:32]
        return (root := _root()) and root / f"{self._name}-{key}.kernel"

    @contextmanager
    def turn(self, types: tuple[Any, ...]) -> Iterator[None]:
        """Wait for any process that is compiling this very kernel, to take its work."""
        path = self._path(types)
        if path is None or path.exists():
            yield
        else:
            with FileLock(f"{path}.lock"):
                yield

    def load_overload(self, types: tuple[Any, ...], context: Any) -> Any:
        if not (path := self._path(types)) or not (code := _read(path)):
            return None
        context.refresh()
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, types: tuple[Any, ...], compiled: Any) -> None:
        if path := self._path(types):
            code, draft = serialize.dumps(compiled._reduce()), Path(f"{path}.{os.getpid()}")
            with suppress(OSError):  # the cache is only a convenience
                draft.write_bytes(_checksum(path, code) + code)
                draft.replace(path)
                remove_unused(path.parent)


def _checksum(path: Path, code: bytes) -> bytes:
    """It takes in the name, so that one kernel's file cannot pass for another's."""
    return zlib.crc32(code, zlib.crc32(path.name.encode())).to_bytes(_CHECKSUM_BYTES)


def _read(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    code = content[_CHECKSUM_BYTES:]
    return code if content.startswith(_checksum(path, code)) else None


def remove_unused(folder: Path) -> None:
    for path in folder.glob(f"*-{'[0-9a-f]' * 32}.kernel*"):
        if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
            path.unlink()


@cache
def sources_hash(source: Path) -> str:
    """Of this file, and of all that it imports from simtiles or from its own folder."""
    found, waiting = set(), {source}
    while waiting:
        found.add(path := waiting.pop())
        waiting |= _read_source(path)[1] - found
    return hashlib.sha256(b"".join(sorted(_read_source(path)[0] for path in found))).hexdigest()


@cache
def _read_source(path: Path) -> tuple[bytes, set[Path]]:
    """Its hash, and the files that it imports."""
    text, imported = path.read_bytes(), set()
    for source, names, module in _IMPORT.findall(text.decode()):
        parts = (source or module).split(".")
        if parts[0] != "simtiles" and path.is_relative_to(_PACKAGES / "simtiles"):
            continue
        place = (_PACKAGES if parts[0] == "simtiles" else path.parent).joinpath(*parts)
        if not place.is_dir():
            imported.add(place.with_suffix(".py"))
            continue
        for name in re.findall(r"\w+", names) or ["__init__"]:
            inner = place / f"{name}.py"
            imported.add(inner if inner.is_file() else place / "__init__.py")
    return hashlib.sha256(text).digest(), set(filter(Path.is_file, imported))


@cache
def _root() -> Path | None:
    """None where nothing can be written: compiling each time is slow, but still right."""
    root = Path(os.environ.get("SIMTILES_CACHE") or user_cache_path("simtiles"))
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return root if os.access(root, os.W_OK) else None

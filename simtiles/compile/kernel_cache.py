"""Compiled code on disk: a file for each unit, named after all that decides it.

Each file stands alone, has a checksum and is written whole, so a reader needs no lock.
"""

import hashlib
import os
import pickle
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

_UNUSED_SECONDS = 30 * 86_400
_CHECKSUM_BYTES = 4
_COMPILER = ("compiler.py", "compiler_types.py", "native.py", "plane.py", "weighted.py")


class CacheFile:
    def __init__(self, name: str, origin: str) -> None:
        key, root = hashlib.sha256((origin + _toolchain()).encode()).hexdigest()[:32], _root()
        self._path = root / f"{name}-{key}.kernel"

    def get(self, make: Callable[[], Any]) -> Any:
        """What is stored, or else what `make` gives. One process makes it, and others wait."""
        if (found := self.read()) is not None:
            return found
        from filelock import FileLock

        with ExitStack() as stack:
            with suppress(OSError):  # the lock may be another user's, and only saves work
                stack.enter_context(FileLock(f"{self._path}.lock"))
            if (found := self.read()) is None:
                _write(self._path, pickle.dumps(found := make()))
        return found

    def read(self) -> Any:
        """None if it is missing or damaged."""
        try:
            content = self._path.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self._path)
        code = content[_CHECKSUM_BYTES:]
        return pickle.loads(code) if content.startswith(_checksum(self._path, code)) else None


def _write(path: Path, code: bytes) -> None:
    with suppress(OSError):  # the cache is only a convenience
        draft = Path(f"{path}.{os.getpid()}")
        draft.write_bytes(_checksum(path, code) + code)
        draft.replace(path)
        remove_unused(path.parent)


def _checksum(path: Path, code: bytes) -> bytes:
    """It takes in the name, so that one kernel's file cannot pass for another's."""
    return zlib.crc32(code, zlib.crc32(path.name.encode())).to_bytes(_CHECKSUM_BYTES)


def remove_unused(folder: Path) -> None:
    for path in folder.glob(f"*-{'[0-9a-f]' * 32}.kernel*"):
        if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
            path.unlink()


def is_writable() -> bool:
    """If not, what it lacks is compiled each time, which is slow, but still right."""
    return os.access(_root(), os.W_OK)


@cache
def _toolchain() -> str:
    import llvmlite
    import numpy

    from simtiles.compile.machine import processor

    numba = find_spec("numba")
    assert numba and numba.origin
    sources = [Path(numba.origin).with_name("_version.py")]
    sources += [Path(__file__).with_name(name) for name in _COMPILER]
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = (sys.version, llvmlite.__version__, numpy.__version__)
    return repr((versions, settings, processor(), [zlib.crc32(s.read_bytes()) for s in sources]))


@cache
def _root() -> Path:
    root = Path(os.environ.get("SIMTILES_CACHE") or user_cache_path("simtiles")).absolute()
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    return root

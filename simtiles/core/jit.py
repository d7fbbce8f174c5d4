"""The one place that calls numba's compiler, and where its cache lives.

numba does not notice an edit to a callee in another file, so the cache folder is named after a
hash of every source that a kernel can reach: all of its game's package, and this one.
"""

import hashlib
import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they can do without reference counts, which cost more than a move.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HASH_LENGTH, _UNUSED_SECONDS = 16, 30 * 86_400
_folders: dict[str, Path | None] = {}  # each package's cache, once one of its kernels is defined


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    owner = _owner(Path(function.__code__.co_filename))
    folder = _folders[owner.name] = _cache_folder(owner)
    users_own = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return cast(F, numba.njit(cache=folder is not None, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_own


def routine(function: F) -> F:
    """Compile a function that only kernels call."""
    return _callee(function, forceinline=False)


def inline(function: F) -> F:
    """As `routine`, for one that is small or hot enough to be copied into each caller."""
    return _callee(function, forceinline=True)


def unboxed(box: Any) -> Any:
    """A boxed record, or None for None.

    numba compiles a function apart for an argument that is None, and leaves out all that stands
    under `if argument is not None`. So a feature can cost nothing to those who do not use it.
    """
    return None if box is None else box[0]


@overload(unboxed, jit_options=_OPTIONS | {"forceinline": True})  # type: ignore[untyped-decorator]
def _unboxed(box: Any) -> Any:
    return _nothing if box == numba.types.none else _first


def _nothing(box: Any) -> None:
    return None


def _first(box: Any) -> Any:
    return box[0]


@contextmanager
def compiling(package: str) -> Iterator[None]:
    """Enter this to compile a package's kernels, or to load them.

    numba's cache has no lock, and would run a damaged file. So what is compiled here is listed with
    its checksum, and any file that does not match the list is thrown away first.
    """
    if not (folder := _folders.get(package)):
        yield
        return
    with FileLock(folder.with_name(f"{package}.lock")):
        _remove_unused(folder, package)
        listing = folder / "checksums"
        sound = listing.read_bytes().splitlines() if listing.is_file() else []
        for line, path in _checksums(folder).items():
            if line not in sound:
                path.unlink()
        yield
        if (found := sorted(_checksums(folder))) != sound:
            with suppress(OSError):  # the cache is only a convenience
                listing.write_bytes(b"\n".join(found))


def _remove_unused(folder: Path, package: str) -> None:
    """Mark this cache as used, and delete those of other versions that have long not been."""
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        os.utime(folder)
        for other in folder.parent.glob(f"{package}-{'[0-9a-f]' * _HASH_LENGTH}"):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other)


def _checksums(folder: Path) -> dict[bytes, Path]:
    statuses = {path: path.stat() for path in folder.rglob("*.nb[ic]")}
    return {
        _checksum(folder, path, status.st_size, status.st_mtime_ns): path
        for path, status in statuses.items()
    }


@cache
def _checksum(folder: Path, path: Path, size: int, modified: int) -> bytes:
    """Read again only when its size or time changes: `verify` asks for every rule that it tries."""
    return f"{zlib.crc32(path.read_bytes()):08x} {path.relative_to(folder)}".encode()


class _LinkOnly(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that only kernels call.

    numba would optimize it and turn it into machine code, and then do both again in each caller, at
    every level. This leaves both to the kernel.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def _callee(function: F, forceinline: bool) -> F:
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    dispatcher = numba.njit(pipeline_class=_CalleeCompiler, **options)(function)
    # numba would otherwise compile the function again for each constant that it is called with.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(
        tuple(numba.types.unliteral(arg) for arg in args), kws
    )
    return cast(F, dispatcher)


def _owner(source: Path) -> Path:
    """The game's package that a source lies in, however deep; or else its own folder."""
    games = Path(__file__).parents[1] / "games"
    return next((folder for folder in source.parents if folder.parent == games), source.parent)


@cache
def _cache_root() -> Path | None:
    """None where nothing can be written: compiling each time is slow, but still right."""
    root = Path(os.environ.get("SIMTILES_CACHE") or user_cache_path("simtiles"))
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return root if os.access(root, os.W_OK) else None


@cache
def _cache_folder(package: Path) -> Path | None:
    root = _cache_root()
    if root is None:
        return None
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted({*package.rglob("*.py"), *Path(__file__).parent.rglob("*.py")}):
        digest.update(source.read_bytes())
    return root / f"{package.name}-{digest.hexdigest()[:_HASH_LENGTH]}"

"""Kernels: functions that run as machine code.

numba compiles them, but is imported only if the cache lacks one, since that takes a second.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from simtiles.compile import kernel_cache
from simtiles.compile.code_hash import Compiled, code_hash
from simtiles.compile.signature import NOT_CONTIGUOUS, OUT_OF_BOUNDS, Signature

F = TypeVar("F", bound=Callable[..., Any])

_SCALARS = {
    np.dtype(np.bool_): ctypes.c_bool,
    np.dtype(np.int64): ctypes.c_int64,
    np.dtype(np.float64): ctypes.c_double,
}
_addresses: dict[str, int] = {}  # of what this process has loaded, by symbol
_listed: list["Unit"] = []
_stand_ins: tuple[object, ...] = ()


class Unit(Signature):
    """The code for one signature. It has a file in the cache."""

    @cached_property
    def file(self) -> kernel_cache.CacheFile:
        return kernel_cache.CacheFile(self.name, self.symbol + code_hash(self.compiled))

    def code(self) -> tuple[bytes, list["Unit"]]:
        """Its object file and the shared routines that it calls, from the cache if it is there."""
        return cast(tuple[bytes, list[Unit]], self.file.get(self._compile))

    def _compile(self) -> tuple[bytes, list["Unit"]]:
        from simtiles.compile.compiler import compile_unit

        code, callees = compile_unit(self)
        return code, [Unit(each.module, each.name, each.kinds) for each in callees]

    def address(self) -> int:
        if self.symbol not in _addresses:
            from simtiles.compile.machine import load_code

            code, callees = self.code()
            for callee in callees:
                callee.address()
            _addresses[self.symbol] = load_code(code, self.symbol)
        return _addresses[self.symbol]

    def uncompiled(self) -> list["Unit"]:
        """This if the cache lacks it, and otherwise what it lacks of the routines that it calls."""
        if self.symbol in _addresses:
            return []
        if (found := self.file.read()) is None:
            return [self]
        return [unit for callee in found[1] for unit in callee.uncompiled()]


class Kernel(Compiled):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, "kernel")
        self.loaded: dict[tuple[Any, ...], Callable[..., int]] = {}

    def __call__(self, *arguments: Any) -> int:
        array = np.ndarray  # this runs three times a move, so each look-up counts
        key = tuple([(a.dtype, a.ndim) if type(a) is array else type(a) for a in arguments])
        if (call := self.loaded.get(key)) is None:
            unit = Unit(self.function.__module__, self.function.__name__, tuple(map(_kind, key)))
            if any(argument is stand_in for argument in arguments for stand_in in _stand_ins):
                _listed.append(unit)
                return 0
            passed: list[Any] = [_SCALARS.get(kind, ctypes.py_object) for kind in unit.kinds]
            call = self.loaded[key] = ctypes.CFUNCTYPE(ctypes.c_int64, *passed)(unit.address())
        result = call(*arguments)
        if result == OUT_OF_BOUNDS:
            raise IndexError(f"{self.function.__name__} went out of bounds")
        if result == NOT_CONTIGUOUS:
            raise TypeError(f"{self.function.__name__} takes only contiguous arrays")
        return result


def _kind(key: Any) -> Any:
    if isinstance(key, tuple):
        return _layout(key[0]), key[1]
    if key is type(None):
        return None
    return np.dtype(np.int64 if np.dtype(key).kind in "iu" else key)


def _layout(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Without the classes of its records, which decide no code, and might not pickle."""
    if dtype.subdtype:
        return np.dtype((_layout(dtype.base), dtype.shape))
    if not dtype.fields:
        return dtype
    layout: Any = {
        "names": list(dtype.fields),
        "formats": [_layout(field[0]) for field in dtype.fields.values()],
        "offsets": [field[1] for field in dtype.fields.values()],
        "itemsize": dtype.itemsize,
    }
    plain: np.dtype[Any] = np.dtype(layout, align=dtype.isalignedstruct)
    return plain


@contextmanager
def listing(*stand_ins: object) -> Iterator[list[Unit]]:
    """Within this, a kernel that is given one of these, and is not loaded yet, is only listed."""
    global _listed, _stand_ins
    _listed, _stand_ins = [], stand_ins
    try:
        yield _listed
    finally:
        _stand_ins = ()


def kernel(function: F) -> F:
    """For a function that Python calls, with arrays, numbers and None. It may return an int."""
    return cast(F, Kernel(function))


def routine(function: F) -> F:
    """For a function that only kernels call."""
    return cast(F, Compiled(function, "routine"))


def inline(function: F) -> F:
    """As `routine`, for one that is small or hot enough to be copied into each caller."""
    return cast(F, Compiled(function, "inline"))


def shared(function: F) -> F:
    """As `routine`, for a large one. It is compiled by itself, once for all its callers.

    That takes its return annotation on trust. Where an argument is None, it is a plain routine.
    """
    return cast(F, Compiled(function, "shared"))

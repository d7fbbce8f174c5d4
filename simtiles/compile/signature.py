"""What the loader asks of the compiler: a function, and the kinds of its arguments."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np

from simtiles.compile.code_hash import Compiled

# What a kernel returns in place of its result.
OUT_OF_BOUNDS, NOT_CONTIGUOUS = -(2**63), 1 - 2**63


@dataclass(frozen=True)
class Signature:
    """A kernel or a shared routine, for arguments of these kinds.

    A kind is None, a dtype, (dtype, dimensions) for an array, or a class such as `Plane`.
    """

    module: str
    name: str
    kinds: tuple[Any, ...]

    @property
    def compiled(self) -> Compiled:
        found: Compiled = getattr(import_module(self.module), self.name)
        return found

    @cached_property
    def symbol(self) -> str:
        """It spells out the records' layouts, so no other code can ever pass for this."""
        spelled = repr((self.module, self.name, _spelled(self.kinds)))
        return f"{self.name}_{hashlib.sha256(spelled.encode()).hexdigest()[:16]}"


def _spelled(kind: Any) -> str:
    if isinstance(kind, tuple):
        return f"({','.join(map(_spelled, kind))})"
    return _spelled_dtype(kind) if isinstance(kind, np.dtype) else repr(kind)


@cache
def _spelled_dtype(dtype: np.dtype[Any]) -> str:
    """numpy's own `repr` takes milliseconds for a game's record, and each command has a hundred."""
    if dtype.subdtype:
        return _spelled(dtype.subdtype)
    fields = (dtype.fields or {}).items()
    return dtype.str + _spelled(tuple((name, *own[:2]) for name, own in fields))

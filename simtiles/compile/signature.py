"""What the loader asks of the compiler: a function, and the kinds of its arguments."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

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
        spelled = repr((self.module, self.name, self.kinds))
        return f"{self.name}_{hashlib.sha256(spelled.encode()).hexdigest()[:16]}"

"""Tiles as numbers, at `16 * (row + 1) + column`, with 0 for off the board or unknown."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir

from simtiles.compile.jit import inline
from simtiles.compile.native import I16, I32, native
from simtiles.core.batch import Array
from simtiles.core.plane import SIDE, Plane
from simtiles.core.records import dtype_of

Numbers: TypeAlias = Annotated[Array, np.int32, 12 * SIDE]
_ROW = ir.VectorType(I32, SIDE)


@inline
def place_of(spot: int) -> int:
    return SIDE * ((spot & 15) + 1) + (spot >> 4)


def _equal_lanes(b: Any, numbers: Any, one: Any, other: Any, plus: Any) -> Any:
    data = b.extract_value(numbers, 4)  # after meminfo, parent, nitems and itemsize
    left, right = (
        b.load(b.bitcast(b.gep(data, [at]), _ROW.as_pointer()), align=4, typ=_ROW)
        for at in (one, other)
    )
    zeros = _ROW([0] * SIDE)
    pluses = b.shuffle_vector(b.insert_element(zeros, b.trunc(plus, I32), I32(0)), zeros, zeros)
    equal = b.icmp_signed("==", b.add(left, pluses), right)
    return b.sext(b.and_(b.icmp_signed(">", left, zeros), equal), ir.VectorType(I16, SIDE))


# equal_lanes(numbers, a, b, plus) fills column c if numbers[a + c] is above 0, and `plus` short of
# numbers[b + c].
equal_lanes: Callable[[Array, int, int, int], Plane] = native(
    Plane, (dtype_of(Numbers), int, int, int), _equal_lanes
)

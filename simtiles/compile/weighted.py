"""Weighted draws in vector instructions.

A ticket is the upper half of a random word. It draws the number of eight rising bounds, of up to
2**32, that it reaches.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from simtiles.compile.native import I1, I8, I32, I64, data_of, native, repeated

_WORDS, _HALVES, _FLAGS = (ir.VectorType(kind, 8) for kind in (I64, I32, I1))
_KINDS = (int, (np.dtype(np.int64), 1))
Draw = Callable[[int, NDArray[Any]], int]


def _load(b: Any, bounds: Any) -> Any:
    return b.load(b.bitcast(data_of(b, bounds), _WORDS.as_pointer()), align=8, typ=_WORDS)


def _reached(b: Any, ticket: Any, bounds: Any) -> Any:
    missed = b.icmp_signed("<", repeated(b, ticket, _WORDS), _load(b, bounds))
    return b.sub(I64(8), b.ctpop(b.zext(b.bitcast(missed, I8), I64)))


bounds_reached: Draw = native(int, _KINDS, _reached)


def _each_reached(b: Any, tickets: Any, bounds: Any) -> Any:
    # In 32 bits, nothing exceeds a bound less one if that was 2**32, or 0. Those of 0 are added.
    limits = b.trunc(b.sub(_load(b, bounds), _WORDS([1] * 8)), _HALVES)
    counts = repeated(b, b.trunc(_reached(b, I64(0), bounds), I32), _HALVES)
    for place in range(7):
        limit = b.shuffle_vector(limits, limits, _HALVES([place] * 8))
        counts = b.sub(counts, b.sext(b.icmp_unsigned(">", tickets, limit), _HALVES))
    found = I64(0)
    for bit in range(3):
        flags = b.trunc(b.lshr(counts, _HALVES([bit] * 8)), _FLAGS)
        found = b.or_(found, b.shl(b.zext(b.bitcast(flags, I8), I64), I64(8 * bit)))
    return found


def eight_draws(step: int, mixing: tuple[tuple[int, int], ...]) -> Draw:
    """Makes `draw(state, bounds)`, for the eight SplitMix words that follow a state.

    `mixing` has each shift and factor. Byte k of the result has bit k of each, the last lowest.
    """

    def emit(b: Any, state: Any, bounds: Any) -> Any:
        steps = [((8 - lane) * step + 2**63) % 2**64 - 2**63 for lane in range(8)]
        words = b.add(repeated(b, state, _WORDS), _WORDS(steps))
        for by, factor in mixing:
            words = b.mul(b.xor(words, b.lshr(words, _WORDS([by] * 8))), _WORDS([factor] * 8))
        return _each_reached(b, b.trunc(b.lshr(words, _WORDS([32] * 8)), _HALVES), bounds)

    draw: Draw = native(int, _KINDS, emit)
    return draw

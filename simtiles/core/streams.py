"""Random streams: SplitMix64 (Steele, Lea and Flood, 2014), one word of state each.

A stream starts at a hash of (seed, game index, purpose). Game i so gets the same streams under
every variant and bot, and different seeds share no games.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from simtiles.compile.jit import inline
from simtiles.compile.native import (
    I1,
    I8,
    I32,
    I64,
    data_of,
    native,
    repeated,
    shift_right,
    wrapping_add,
    wrapping_times,
)
from simtiles.core.batch import Array

TILES, EFFECTS, BOT, MISTAKES = range(4)

_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_MIX_1 = 0xBF58476D1CE4E5B9 - 2**64
_MIX_2 = 0x94D049BB133111EB - 2**64


@inline
def mix(word: int) -> int:
    word = wrapping_times(word ^ shift_right(word, 30), _MIX_1)
    word = wrapping_times(word ^ shift_right(word, 27), _MIX_2)
    return word ^ shift_right(word, 31)


@inline
def absorb(state: int, word: int) -> int:
    """Fold one more word into a hash."""
    return mix(wrapping_add(state, _GAMMA) ^ word)


@inline
def start_streams(streams: Array, seed: int, index: int) -> None:
    game = absorb(absorb(0, seed), index)
    for purpose in range(4):
        streams[purpose] = absorb(game, purpose)


@inline
def draw(streams: Array, purpose: int) -> int:
    """64 random bits."""
    state = wrapping_add(streams[purpose], _GAMMA)
    streams[purpose] = state
    return mix(state)


@inline
def below(streams: Array, purpose: int, limit: int) -> int:
    """A whole number from 0 to `limit` - 1, for limits under 2**31."""
    return (shift_right(draw(streams, purpose), 32) * limit) >> 32


# A weighted draw is the number of eight rising bounds that the upper half of a draw reaches.
_EIGHT, _HALVES = ir.VectorType(I64, 8), ir.VectorType(I32, 8)
_BOUNDS = (np.dtype(np.int64), 1)


def _load_bounds(b: Any, bounds: Any) -> Any:
    return b.load(b.bitcast(data_of(b, bounds), _EIGHT.as_pointer()), align=8, typ=_EIGHT)


def _bounds_reached(b: Any, ticket: Any, bounds: Any) -> Any:
    each = _load_bounds(b, bounds)
    missed = b.bitcast(b.icmp_signed("<", repeated(b, ticket, _EIGHT), each), I8)
    return b.sub(I64(8), b.ctpop(b.zext(missed, I64)))


def _eight_weighted(b: Any, state: Any, bounds: Any) -> Any:
    steps = [((8 - lane) * _GAMMA + 2**63) % 2**64 - 2**63 for lane in range(8)]
    words = b.add(repeated(b, state, _EIGHT), _EIGHT(steps))
    for by, factor in ((30, _MIX_1), (27, _MIX_2)):
        words = b.mul(b.xor(words, b.lshr(words, _EIGHT([by] * 8))), _EIGHT([factor] * 8))
    tickets = b.trunc(
        b.lshr(b.xor(words, b.lshr(words, _EIGHT([31] * 8))), _EIGHT([32] * 8)), _HALVES
    )
    # In 32 bits, nothing exceeds a bound less one if that was 2**32, or 0. Those of 0 are added.
    limits = b.trunc(b.sub(_load_bounds(b, bounds), _EIGHT([1] * 8)), _HALVES)
    counts = repeated(b, b.trunc(_bounds_reached(b, I64(0), bounds), I32), _HALVES)
    for place in range(7):
        limit = b.shuffle_vector(limits, limits, _HALVES([place] * 8))
        counts = b.sub(counts, b.sext(b.icmp_unsigned(">", tickets, limit), _HALVES))
    found = I64(0)
    for k in range(3):
        bits = b.trunc(b.lshr(counts, _HALVES([k] * 8)), ir.VectorType(I1, 8))
        found = b.or_(found, b.shl(b.zext(b.bitcast(bits, I8), I64), I64(8 * k)))
    return found


_count_reached = native(int, (int, _BOUNDS), _bounds_reached)
_peek_eight = native(int, (int, _BOUNDS), _eight_weighted)


@inline
def weighted(streams: Array, purpose: int, bounds: Array) -> int:
    found: int = _count_reached(shift_right(draw(streams, purpose), 32), bounds)
    return found


@inline
def peek_eight(streams: Array, purpose: int, ahead: int, bounds: Array) -> int:
    """Eight results of `weighted`, `ahead` draws on. Byte k has bit k of each, the last lowest."""
    state = wrapping_add(streams[purpose], wrapping_times(ahead, _GAMMA))
    found: int = _peek_eight(state, bounds)
    return found


@inline
def skip(streams: Array, purpose: int, draws: int) -> None:
    streams[purpose] = wrapping_add(streams[purpose], wrapping_times(draws, _GAMMA))


@inline
def uniform(streams: Array, purpose: int) -> float:
    """A number in [0, 1)."""
    return shift_right(draw(streams, purpose), 11) * 2.0**-53


def mixed_words(words: Array) -> Array:
    """For numpy: the draw that follows each of these states, as uint64."""
    words = words + np.uint64(_GAMMA % 2**64)
    for shift, factor in ((30, _MIX_1), (27, _MIX_2)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor % 2**64)
    words ^= words >> np.uint64(31)
    return words


def coming_draws(state: int, count: int) -> Array:
    """The upper 32 bits of a stream's next draws, which are what `below` scales."""
    steps = np.arange(count, dtype=np.uint64) * np.uint64(_GAMMA % 2**64)
    return (mixed_words(steps + np.uint64(int(state) % 2**64)) >> np.uint64(32)).astype(np.int64)


def draw_for_each(streams: Array, games: Array, purpose: int) -> Array:
    """For numpy: the next draw of each of these games. `streams` has a row of four for each."""
    states = streams[games, purpose]
    streams[games, purpose] = states + _GAMMA
    return mixed_words(states.view(np.uint64))

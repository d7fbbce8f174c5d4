"""Random streams: SplitMix64 (Steele, Lea and Flood, 2014), one word of state each.

A stream starts at a hash of (seed, game index, purpose). Game i so gets the same streams under
every variant and bot, and different seeds share no games.
"""

import numpy as np

from simtiles.compile.jit import inline
from simtiles.compile.native import shift_right, wrapping_add, wrapping_times
from simtiles.compile.weighted import bounds_reached, eight_draws
from simtiles.core.batch import Array

TILES, EFFECTS, BOT, MISTAKES = range(4)

_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_MIX_1 = 0xBF58476D1CE4E5B9 - 2**64
_MIX_2 = 0x94D049BB133111EB - 2**64
_eight_draws = eight_draws(_GAMMA, ((30, _MIX_1), (27, _MIX_2), (31, 1)))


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


@inline
def weighted(streams: Array, purpose: int, bounds: Array) -> int:
    """How many of eight rising bounds, of up to 2**32, the upper half of a draw reaches."""
    return bounds_reached(shift_right(draw(streams, purpose), 32), bounds)


@inline
def peek_eight(streams: Array, purpose: int, ahead: int, bounds: Array) -> int:
    """Eight results of `weighted`, `ahead` draws on. Byte k has bit k of each, the last lowest."""
    return _eight_draws(wrapping_add(streams[purpose], wrapping_times(ahead, _GAMMA)), bounds)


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

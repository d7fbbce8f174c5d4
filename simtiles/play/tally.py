"""The loop's own kernels. They see a record as plain words, so they serve every game."""

from simtiles.compile.jit import inline, kernel
from simtiles.compile.native import highest_bit, wrapping_add
from simtiles.core.batch import CAPPED, COMBO, END, GAME_NUMBER, GAUGE, LONGEST_COMBO, MOVES, Array
from simtiles.core.bins import EXACT, LARGEST
from simtiles.core.diagnosis import GOAL_PARTS
from simtiles.core.streams import BOT, MISTAKES, absorb, start_streams, uniform

_MOST_LEFT = 10 * GOAL_PARTS  # keeps the sum of squares within a word


@inline
def _bin(value: int) -> int:
    lost_bits = max(highest_bit(value) - highest_bit(EXACT - 1), 0)
    return (value >> lost_bits) + lost_bits * (EXACT // 2)


@kernel
def start_games(words: Array, count: int, seed: int, first: int) -> None:
    for index in range(count):
        words[index, GAME_NUMBER] = first + index
        start_streams(words[index], seed, first + index)


@kernel
def tally_moves(words: Array, live: Array, max_moves: int, combos: Array, gauges: Array) -> int:
    """Count the move or opening just played, and move the games that go on to the front of `live`.

    `gauges[a, b]` counts games with a gauge in bin b, after the first move of bin a.
    """
    going, move, row, sampled = 0, -1, 0, False
    for index in live:
        game = words[index]
        if game[MOVES] != move:
            move = game[MOVES]
            row = _bin(move)
            sampled = move == 0 or row != _bin(move - 1)
        if move:
            combos[min(game[COMBO], len(combos) - 1)] += 1
            game[LONGEST_COMBO] = max(game[LONGEST_COMBO], game[COMBO])
        if sampled:
            gauges[row, _bin(min(max(game[GAUGE], 0), LARGEST))] += 1
        if move >= max_moves and not game[END]:
            game[END] = CAPPED
        live[going] = index
        going += not game[END]
    return going


@kernel
def tally_goals(words: Array, live: Array, max_moves: int, goals: Array, sums: Array) -> None:
    """Add what is left of each goal after the move just played. `goals` has their words."""
    for index in live:
        game = words[index]
        if game[MOVES] < len(sums):
            ended = int(game[END] != 0 or game[MOVES] >= max_moves)
            for goal in range(len(goals)):
                left = min(game[goals[goal]], _MOST_LEFT)  # more can spawn than there were
                sums[game[MOVES], goal, ended, 0] += left
                sums[game[MOVES], goal, ended, 1] += left * left


@kernel
def draw_mistakes(words: Array, live: Array, share: float, mistaken: Array) -> None:
    for place in range(len(live)):
        mistaken[place] = uniform(words[live[place]], MISTAKES) < share


@kernel
def draw_for_bot(words: Array, live: Array, numbers: Array) -> None:
    for place in range(len(live)):
        for column in range(numbers.shape[1]):
            numbers[place, column] = uniform(words[live[place]], BOT)


@kernel
def collect_rows(
    words: Array, count: int, places: Array, columns: Array, at: int, hashes: Array
) -> None:
    """Copy finished games into columns, and add their hashes to two sums, which ignore order.

    `places` gives each column's word, and the salt of its hash.
    """
    for index in range(count):
        row = 0
        for column in range(len(columns)):
            value = words[index, places[column, 0]]
            columns[column, at + index] = value
            # Zeros add nothing, so a counter that cannot come into play changes no digest.
            salt = places[column, 1]
            row = wrapping_add(row, absorb(salt, value) & -((value != 0) & (salt != 0)))
        hashes[0] = wrapping_add(hashes[0], absorb(1, row))
        hashes[1] = wrapping_add(hashes[1], absorb(2, row))

import numpy as np

from simtiles.compile.jit import kernel
from simtiles.compile.plane import SIDE, load
from simtiles.core.cells import count, first, lowest, nth, pack, unpack
from simtiles.core.streams import draw
from simtiles.play.tally import start_games
from tests.reference.chance import Stream


@kernel
def _draw(streams, words):
    for place in range(len(words)):
        words[place] = draw(streams, 0)


def test_splitmix64_gives_its_published_first_outputs():
    words = np.zeros(3, np.uint64)
    _draw(np.array([1234567]), words.view(np.int64))
    assert words.tolist() == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_streams_start_at_a_hash_of_seed_game_and_purpose():
    words = np.zeros((1, 12), np.int64)
    start_games(words, 1, 2**63 - 1, 7)
    assert [word % 2**64 for word in words[0, :4].tolist()] == [
        Stream(2**63 - 1, 7, purpose).state for purpose in range(4)
    ]


@kernel
def _find(records, spots):
    plane = load(records[0].plane)
    spots[0], spots[1] = first(plane), lowest(plane)
    for n in range(count(plane)):
        spots[2 + n] = nth(plane, n)
    return 2 + count(plane)


def _spots(record):
    spots = np.zeros(258, np.int64)
    one, other, *rest = spots[: _find(np.array([record]), spots)].tolist()
    return one, other, rest


def test_planes_agree_with_numpy():
    record, rng = np.zeros(1, [("plane", np.uint16, SIDE)])[0], np.random.default_rng(1)
    for density in (0.03, 0.5, 1.0) * 20:
        grid = rng.random((16, 16)) < density
        record["plane"] = pack(grid)
        cells = np.argwhere(grid).tolist()
        by_column, by_row = min((c, -r) for r, c in cells), min((-r, c) for r, c in cells)
        assert (unpack(record["plane"], 16, 16) == grid).all()
        assert _spots(record) == (
            16 * by_column[0] - by_column[1],
            16 * by_row[1] - by_row[0],
            sorted(16 * c + r for r, c in cells),
        )

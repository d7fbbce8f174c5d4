import numba
import numpy as np

from simtiles.core.cells import count, first, lowest, nth, pack, unpack
from simtiles.core.plane import STORED, load
from simtiles.core.streams import draw, start_streams
from tests.reference.chance import Stream


@numba.njit
def _draws(streams, purpose):
    return [draw(streams, purpose) for _ in range(3)]


def test_splitmix64_gives_its_published_first_outputs():
    words = [word % 2**64 for word in _draws(np.array([1234567]), 0)]
    assert words == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_streams_start_at_a_hash_of_seed_game_and_purpose():
    streams = np.zeros(4, np.int64)
    numba.njit(lambda streams, seed: start_streams(streams, seed, 7))(streams, 2**63 - 1)
    assert [word % 2**64 for word in streams.tolist()] == [
        Stream(2**63 - 1, 7, purpose).state for purpose in range(4)
    ]


@numba.njit
def _spots(record):
    plane = load(record.plane)
    return first(plane), lowest(plane), [nth(plane, n) for n in range(count(plane))]


def test_planes_agree_with_numpy():
    record, rng = np.zeros(1, [("plane", *STORED)])[0], np.random.default_rng(1)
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

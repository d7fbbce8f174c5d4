"""Other engines from PyPI, timed where they are installed."""

import random
import time


def _per_cpu_second(play):
    play()  # compiles, where the peer does
    start, count = time.process_time(), 0
    while time.process_time() - start < 3:
        count += play()
    return count / (time.process_time() - start)


def tile_match_gym():
    from tile_match_gym.tile_match_env import TileMatchEnv

    specials = ["vertical_laser", "horizontal_laser", "bomb"]
    game, rng = TileMatchEnv(8, 8, 6, 30, ["cookie"], specials, seed=1), random.Random(1)

    def play():
        _, info = game.reset()
        for _ in range(30):
            *_, info = game.step(rng.choice(info["effective_actions"]))
        return 30

    return _per_cpu_second(play)


def ms_toollib():
    """Lays an expert board and plays it until a guess is needed, so less than a whole game."""
    import ms_toollib

    def play():
        ms_toollib.is_solvable(ms_toollib.laymine(16, 30, 99, 0, 0), 0, 0)
        return 1

    return _per_cpu_second(play)


PEERS = [
    ("match3", "tile-match-gym, random", "tile_match_gym", "moves", tile_match_gym),
    ("minesweeper", "ms-toollib, to the first guess", "ms_toollib", "games", ms_toollib),
]

"""What we add to a game in Python, and the speed of the gym: `python -m tests.bench.own`."""

import importlib.util
import random
import statistics
import sys
import tempfile
import time

import numpy as np

import simtiles
from simtiles.scenario.plugins import gather
from tests.bench import peers
from tests.bench.sides import ROOT, report

BLOCKS, GAMES = ROOT / "scenarios/blocks/blocks.py", 6000


def bare_loop():
    blocks, chooser, moves = gather(BLOCKS).games["blocks"].load(), random.Random(1), 0
    rules, began = blocks.Rules(), time.process_time()
    for seed in range(GAMES):
        game = blocks(rules, np.random.default_rng(seed))
        game.deal()
        while legal := game.legal():
            game.play(chooser.choice(legal))
            moves += 1
    return (time.process_time() - began) / moves


def whole_run():
    with tempfile.TemporaryDirectory() as out:
        began, options = time.process_time(), {"workers": 1, "report": False, "out": out}
        run = simtiles.run({"game": "blocks", "games": GAMES}, plugins=BLOCKS, **options)
        return (
            (time.process_time() - began)
            / GAMES
            / run.summary.filter(metric="moves")["mean"].item()
        )


def gym_steps():
    env, draws = simtiles.gym.make({"game": "match3"}), np.random.default_rng(1)
    info, began = env.reset(seed=1)[1], time.process_time()
    for _ in range(300):
        mask = info["action_mask"]
        info = env.step((mask * draws.integers(1, 256, mask.shape, np.uint8)).argmax(axis=1))[-1]
    return 300 * env.num_envs / (time.process_time() - began)


def main():
    whole_run()
    turns = [(bare_loop(), whole_run()) for _ in range(5)]
    ratio = statistics.median(ours / bare for bare, ours in turns)
    figures = f"{1e6 * turns[0][0]:.0f} to {1e6 * turns[0][1]:.0f} us a move, {ratio:.2f}x"
    yield report("a whole run against a bare loop", figures, 1.2, ratio <= 1.2)
    steps = gym_steps()
    if importlib.util.find_spec("tile_match_gym"):
        ratio = steps / peers.tile_match_gym()
        yield report(
            "gym", f"{steps:,.0f} steps/s, {ratio:,.0f}x tile-match-gym", 100, ratio >= 100
        )
    else:
        print(f"gym: {steps:,.0f} steps/s; tile-match-gym is not installed")


if __name__ == "__main__":
    sys.exit(int(not all(list(main()))))

"""How strong match-3's bots are: `python -m tests.bench.bots [SCENARIO...]`.

Each level is played at the move limit under which greedy wins about 10%. Exits 1 on a miss.
"""

import sys
import time
from itertools import pairwise

import numpy as np

import simtiles
from simtiles.core.batch import WON
from simtiles.play.chunk import Chunk, play_chunk
from simtiles.play.compiling import compile_kernels
from simtiles.play.pool import Pool
from tests.bench.sides import ROOT, report
from tests.training.fit import at_a_hard_limit

GAMES = {"greedy": 500, "trained": 500, "lookahead": 60}
SKILLS = (0, 0.25, 0.5, 0.75)


def played(setup, games):
    """The win rate, the moves and the CPU seconds."""
    compile_kernels([setup])
    began = time.process_time()
    columns = play_chunk(Chunk(setup, 2, 1000, 0, games), float("inf")).columns
    return (
        np.mean(columns["end"] == WON),
        columns["moves"].sum(dtype=int),
        time.process_time() - began,
    )


def with_bot(setup, kind, **settings):
    table = {"game": "match3", "rules": setup.written_rules, "bots": {kind: settings}}
    return simtiles.load(table).setups[0]


def is_surely_below(one, other, games):
    return other - one > 3 * np.sqrt((one * (1 - one) + other * (1 - other)) / games)


def strength(path):
    loaded = simtiles.load(path, skip_bad_levels=True, variants=["base"])
    rules = {s.level: s.written_rules for s in loaded.setups if s.limit_to_win}
    with Pool() as pool:
        hard = {name: list(at_a_hard_limit([own], pool, "greedy")) for name, own in rules.items()}
    levels = {name: found[0] for name, found in hard.items() if found}
    figures = np.array(
        [[played(with_bot(s, kind), GAMES[kind]) for kind in GAMES] for s in levels.values()]
    )
    rates, costs = figures[..., 0], figures[..., 2].sum(axis=0) / figures[..., 1].sum(axis=0)
    print(f"{path}: {len(levels)} of {len(rules)} levels")
    for kind, rate, cost in zip(GAMES, rates.mean(axis=0), costs / costs[0], strict=True):
        met = kind != "trained" or (rate >= 0.22 and cost <= 4)
        yield report(f"  {kind}", f"{rate:.1%} at {cost:.1f} times greedy's cost", "", met)
    worse = [
        name
        for name, row in zip(levels, rates, strict=True)
        if is_surely_below(row[1], row[0], 500)
    ]
    yield report("  trained is surely below greedy on", " ".join(worse) or "none", "", not worse)
    ladder = np.array(
        [[played(with_bot(s, "trained", skill=k), 500)[0] for k in SKILLS] for s in levels.values()]
    )
    ladder = np.hstack([ladder, rates[:, 1:2]])
    falls = sum(is_surely_below(high, low, 500).sum() for low, high in pairwise(ladder.T))
    steps = " ".join(f"{rate:.1%}" for rate in ladder.mean(axis=0))
    yield report("  by skill", f"{steps}; {falls} sure falls", "", not falls)


if __name__ == "__main__":
    paths = sys.argv[1:] or [ROOT / "scenarios/episode.toml"]
    results = [met for path in paths for met in strength(path)]
    sys.exit(int(not all(results)))

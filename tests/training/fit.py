"""Fits the shipped weights: `python -m tests.training.fit [ROUNDS]`.

It starts from those that are shipped, and takes about a quarter of an hour on two cores. Other
weights play other games, so raise the rules version afterwards.
"""

import sys
from dataclasses import replace

import numpy as np

from simtiles.core.batch import WON
from simtiles.play.chunk import Chunk
from simtiles.play.in_memory import play_chunks
from simtiles.play.pool import Pool
from simtiles.scenario.weights import weights_text
from simtiles.studies.train.fit import Effort, fit_weights
from tests.support import ROOT, scenario_of
from tests.training.family import level

LEVELS, SEED, LIMITS = 500, 1, range(8, 46)


def at_a_hard_limit(all_rules, pool, bot, share=0.1):
    """Each level at the move limit under which greedy wins this share, if one is in `LIMITS`."""
    tried = [
        scenario_of("match3", rules | {"move_limit": LIMITS.stop}, "greedy") for rules in all_rules
    ]
    chunks = [Chunk(scenario.setups[0], SEED, 1000, 0, 200) for scenario in tried]
    for rules, played in zip(all_rules, play_chunks(pool, chunks, "Finding limits"), strict=True):
        moves = np.where(played.columns["end"] == WON, played.columns["moves"], 99)
        if (limit := int(np.quantile(moves, share))) in LIMITS:
            yield scenario_of("match3", rules | {"move_limit": limit}, bot).setups[0]


if __name__ == "__main__":
    with Pool() as pool:
        setups = list(at_a_hard_limit([level(number) for number in range(LEVELS)], pool, "trained"))
        effort = Effort(int(sys.argv[1]) if sys.argv[1:] else 150, 1200)
        pack = replace(scenario_of("match3", seed=SEED, max_moves=1000), setups=tuple(setups))
        weights = fit_weights(pack, pack.game.training, pool, effort)
    (ROOT / "simtiles/builtin/match3/bots/weights.json").write_text(weights_text("match3", weights))
    print(f"Fitted on {len(setups)} levels")

"""Compiled for a processor without pdep or wide vectors, match-3 plays the same games."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import quick_run

PROGRAM = """
import json, sys, simtiles
from simtiles.compile.native import QUICK_DEPOSIT
assert not QUICK_DEPOSIT
print(simtiles.run(json.loads(sys.argv[1]), report=False, out="portable", workers=1).digest)
"""
AVOIDING = ("mirrored", "near_spawners", "runs_from_left")


@pytest.mark.slow
def test_the_portable_path_deals_and_refills_alike():
    variants = {rule: {"refill_avoids": rule} for rule in AVOIDING}
    variants["weighted"] = {"colors": 7, "color_weights": [0, 1, 2, 0, 3, 1, 0]}
    variants["large"] = {"rows": 16, "columns": 16}
    rules = {"start_with": ["rainbow", "bomb"], "move_limit": 20, "time_limit": 0}
    scenario = {"game": "match3", "games": 200, "rules": rules, "variants": variants}
    scenario["bots"] = {"random": {}}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, json.dumps(scenario)],
        capture_output=True,
        text=True,
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
    )
    assert done.stdout.strip() == quick_run(scenario).digest, done.stderr

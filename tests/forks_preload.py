"""What a fork server does once, on behalf of all its workers. It runs no plugin and no game."""

import gc
import os
from importlib import import_module

import pytest  # noqa: F401  (for a bot in a test's own module)

import simtiles
import simtiles.own.batch
import simtiles.own.declaration
import simtiles.own.description
import simtiles.own.engines
import simtiles.play.repeats
import tests.forks  # noqa: F401
from simtiles.builtin import NAMES
from simtiles.play.compiling import uncompiled
from simtiles.play.workers import HASH_SEED

# The repeat test's own process, with another seed, must see for itself that a plugin imports
# polars. A fork is safe so long as polars has done no work.
if os.environ["PYTHONHASHSEED"] == str(HASH_SEED):
    import_module("scipy.special")
    for name in ("run", "tune", "suggest", "journey", "verify"):
        getattr(simtiles, name)

for name in NAMES:  # which hashes the kernels' code
    uncompiled(simtiles.load({"game": name, "bots": {"greedy": {}}}).setups)
gc.freeze()

"""Digests of released scenarios under released bots. No later commit may change one.

`released.json` was written by commit 2b22597, with `python -m tests.golden.released`. Unlike the
golden games it is never written again, short of raising a game's rules version.
"""

import hashlib
import json
import tempfile
import tomllib
from pathlib import Path

import numpy as np

import simtiles

HERE = Path(__file__).parent
SCENARIOS = HERE.parents[1] / "scenarios"
KINDS = ("random", "scripted", "greedy", "lookahead")
SHIPPED = (
    "match3",
    "match3-levels",
    "ci",
    "tapmerge",
    "minesweeper",
    "bubble",
    "bubble-levels",
)
_BOARD = """
.  .  a* .  .  #  .
.  X1 .  .  b- .  .
.  .  X3 #  .  .  @
#  .  .  .  X2 .  .
.  c| .  .  .  .  .
.  .  .  X1 .  .  #
"""
_JELLY = "0 0 1 0 0 0 0\n0 2 0 1 0 0 0\n1 0 1 0 2 0 0\n0 0 0 0 1 1 0\n2 0 0 0 0 0 1\n0 1 0 2 0 0 0"
# What the shipped levels leave out: every goal at once, clocks, pairs, presets and dead boards.
CORNERS = {
    "game": "match3",
    "max_moves": 40,
    "rules": {"board": _BOARD, "jelly": _JELLY, "colors": 5},
    "bots": {kind: {"mistakes": 0.1} for kind in KINDS},
    "variants": {
        "all_goals": {
            "goals": {"score": 4000, "collect": {"a": 15, "c": 9}, "jelly": True, "crates": True}
        },
        "modern": {"pairs": "modern", "bomb_shape": "square", "goals": {"jelly": True}},
        "timed": {"time_limit": 50, "opening": "cascade", "goals": {"crates": True}},
        "redeal": {"colors": 8, "dead_board": "redeal", "pairs": "off", "combo_bonus": 5},
        "weighted": {"color_weights": [3, 1, 1, 2, 1], "refill_queue": list("abcabcaab")},
    },
}


def _watcher(seen):
    """A plugin bot whose moves depend on all that a released bot was shown."""
    names = ("colors", "specials", "holes", "crates", "jelly", "goals_left", "to_collect")
    shown = [seen[name] for name in (*names, "seconds_left", "legal", "moves", "score")]
    moves = []
    for place, legal in enumerate(seen["legal"]):
        text = repr([(values.dtype.kind, values[place].tolist()) for values in shown])
        choices = np.flatnonzero(legal)
        moves.append(choices[hashlib.sha256(text.encode()).digest()[0] % len(choices)])
    return np.array(moves)


def _scenario(name):
    if name == "corners":
        return simtiles.load(CORNERS, games=60)
    if name == "plugin":
        return simtiles.load(
            CORNERS | {"bots": {"watcher": {}}}, games=10, plugins={"watcher": _watcher}
        )
    table = tomllib.loads((SCENARIOS / f"{name}.toml").read_text())
    table["bots"] = {kind: {} for kind in KINDS} | table["bots"]
    table["max_moves"] = min(table.get("max_moves", 400), 400)
    if "levels" in table:
        table["levels"] = str(SCENARIOS / table["levels"])
    return simtiles.load(table, games=30)


def digests(name):
    with tempfile.TemporaryDirectory() as folder:
        run = simtiles.run(_scenario(name), out=folder, workers=1, report=False)
        return {" / ".join(setup.key): run.digest_of(setup) for setup in run.scenario.setups}


NAMES = (*SHIPPED, "corners", "plugin")

if __name__ == "__main__":
    found = {name: digests(name) for name in NAMES}
    (HERE / "released.json").write_text(json.dumps(found, indent=1) + "\n")

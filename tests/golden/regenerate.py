"""Golden games: `python -m tests.golden.regenerate` writes them again.

They pin results, not rightness. Unless a shipped level was edited, a difference means that
stored runs no longer replay.
"""

import tempfile
from pathlib import Path

import simtiles
from simtiles.builtin import NAMES, find_game
from tests.support import ROOT

PACKS = {
    "match3": ["match3-levels", "saga", "blast", "episode"],
    "bubble": ["bubble-levels", "bubble-episode"],
    "tapmerge": ["tapmerge-levels"],
}


def path_of(name):
    return Path(__file__).with_name(f"{name}.txt")


def golden(name):
    game = find_game(name)
    bots = {kind: {"mistakes": 0.05} for kind in game.bots}
    scenario = {"game": name, "games": 200, "max_moves": 100, "bots": bots}
    with tempfile.TemporaryDirectory() as folder:
        run = simtiles.run(scenario, out=folder, workers=1, report=False)
        lines = [f"rules version {game.rules_version}"]
        lines += [f"{setup.bot} {run.digest_of(setup)}" for setup in run.scenario.setups]
    for pack in PACKS.get(name, ()):
        with tempfile.TemporaryDirectory() as folder:
            options = {"games": 20, "variants": ["base"], "workers": 1, "report": False}
            run = simtiles.run(ROOT / f"scenarios/{pack}.toml", out=folder, **options)
        lines += [f"{s.level} {s.bot} {run.digest_of(s)[:16]}" for s in run.scenario.setups]
    trace = simtiles.replay(scenario, bot="greedy")
    lines += ["", *trace["board"]]
    for move in trace["moves"][:5]:
        lines += ["", f"{move['move']}, score {move['score']}", *move["board"]]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name in NAMES:
        path_of(name).write_text(golden(name))

"""Speed targets: `python -m tests.bench.speed [GAME...]`. Exits 1 if one is missed.

Each case is a whole run without its report: games, counters, Parquet and tables. It plays in this
process, so that its CPU time is all counted and start-up is not. Cases take turns with the
baseline, and each figure is the median of three rounds.
"""

import importlib.util
import os
import statistics
import sys
import tempfile
import time
import tomllib
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import simtiles
from tests.bench import baseline, peers

LEVEL = tomllib.loads(
    (Path(__file__).parents[2] / "scenarios/match3-levels/10-vault.toml").read_text()
)
RICH = tomllib.loads(Path(__file__).with_name("rich-level.toml").read_text())["rules"]
BUBBLE = (
    simtiles.load(
        Path(__file__).parents[2] / "scenarios/bubble-episode.toml", levels=["11-beanstalk"]
    )
    .setups[0]
    .rules.model_dump()
)
EXPERT = {"rows": 16, "columns": 30, "mines": 99, "first_click": "safe"}
# game, label, rules, bot, games, what is counted, target in multiples of the baseline
CASES = [
    ("match3", "8x8", {}, "random", 500_000, "moves", 15),
    ("match3", "9x9", {"rows": 9, "columns": 9}, "random", 300_000, "moves", None),
    ("match3", "8x8", {}, "greedy", 120_000, "moves", 5),
    ("match3", "9x9 level", LEVEL, "random", 250_000, "moves", 6),
    ("match3", "9x9 level", LEVEL, "greedy", 60_000, "moves", None),
    ("match3", "rich level", RICH, "random", 100_000, "moves", 5),
    ("match3", "rich level", RICH, "greedy", 30_000, "moves", 1.5),
    ("tapmerge", "5x5", {}, "random", 1_000_000, "moves", 20),
    ("tapmerge", "5x5", {}, "scripted", 300_000, "moves", 12),
    ("tapmerge", "5x5", {}, "greedy", 40_000, "moves", None),
    ("tapmerge", "5x5", {}, "lookahead", 1_200, "moves", None),
    ("minesweeper", "expert", EXPERT, "scripted", 60_000, "games", 0.15),
    ("minesweeper", "expert", EXPERT, "greedy", 12_000, "games", 0.012),
    ("minesweeper", "expert", EXPERT, "lookahead", 2_500, "games", None),
    ("bubble", "11x11", {}, "random", 200_000, "moves", 10),
    ("bubble", "11x11", {}, "greedy", 16_000, "moves", 0.6),
    ("bubble", "11x11", {}, "lookahead", 1_200, "moves", None),
]
# The last release cannot play these, so they are not timed against it.
NEW_CASES = [
    ("bubble", "level", BUBBLE, "random", 60_000, "moves", None),
    ("bubble", "level", BUBBLE, "greedy", 12_000, "moves", 1),
    ("bubble", "level", BUBBLE, "lookahead", 1_200, "moves", None),
]


def rate(game, rules, bot, games, counted):
    scenario = {"game": game, "rules": rules, "bots": {bot: {}}, "games": games}
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        run = simtiles.run(scenario, workers=1, report=False, out=folder)
        seconds = time.process_time() - start
        moves = run.summary.filter(metric="moves")["mean"].item()
    return games * (moves if counted == "moves" else 1) / seconds


def main(games):
    cases = [case for case in CASES + NEW_CASES if not games or case[0] in games]
    for game, _, rules, bot, *_ in cases:
        rate(game, rules, bot, 10, "games")
    yardstick, rounds = [], []
    for _ in range(3):
        yardstick.append(baseline.moves_per_second())
        rounds.append(
            [rate(game, rules, bot, n, counted) for game, _, rules, bot, n, counted, _ in cases]
        )
    unit, missed, rates = statistics.median(yardstick), False, {}

    def show(name, speed, counted, note=""):
        print(f"{name:<42}{speed:>12,.0f} {counted}/s {speed / unit:>9.3g}x  {note}")

    show("baseline", unit, "moves")
    for (game, label, _, bot, _, counted, target), speeds in zip(
        cases, zip(*rounds, strict=True), strict=True
    ):
        speed = rates[game, label, bot] = statistics.median(speeds)
        short = target is not None and speed < target * unit
        missed |= short
        show(
            f"{game} {label} {bot}",
            speed,
            counted,
            f"target {target}x{' MISSED' * short}" * bool(target),
        )
    for game, name, module, counted, measure in peers.PEERS:
        if not games or game in games:
            if importlib.util.find_spec(module):
                show(f"peer: {name}", measure(), counted)
            else:
                print(f"peer: {name} is not installed")
    if ("match3", "9x9", "random") in rates:
        ratio = rates["match3", "9x9", "random"] / rates["match3", "8x8", "random"]
        missed |= ratio < 0.75
        print(f"match3 9x9 runs at {ratio:.0%} of 8x8; target 75%")
    if lookahead := rates.get(("minesweeper", "expert", "lookahead")):
        missed |= lookahead < 100
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

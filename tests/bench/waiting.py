"""Where users wait, beside the last release: `python -m tests.bench.waiting [PACK.toml] [PART...]`.

The pack, by default the saga, must load in both, and have a bot named greedy. Exits 1 on a miss.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import polars as pl

import simtiles
from simtiles.play.chunk import Chunk, play_chunk
from simtiles.scenario.layers import with_values
from simtiles.stats.summary import Summarizer
from tests.bench import baseline
from tests.bench.release import ROOT, in_turns, main, report

PACK = Path(next((a for a in sys.argv if a.endswith(".toml")), ROOT / "scenarios/saga.toml"))
RUN = ("run", PACK.absolute(), "--bot", "greedy", "--variant", "base")


def levels():
    return simtiles.load(PACK, bots="greedy", variants="base", players=False)


def at_most(name, figures, most):
    before, after, ratio = figures
    return report(name, f"{before:.2f} to {after:.2f} s, {ratio:.2f}x", most, ratio <= most)


def moves(old, new):
    """Whole runs in one process, less a run of one game, so that start-up does not count."""
    unit, count = baseline.moves_per_second(), len(levels().setups)
    for kind, games in (("random", 240_000 // count), ("greedy", 120_000 // count)):

        def rate(side, kind=kind, games=games):
            costs, counts = [], []
            for number in (1, games):
                with tempfile.TemporaryDirectory() as out:
                    flags = ("--set", f"bots.greedy.kind={kind}", "--workers", 1, "--no-report")
                    costs.append(side.command(*RUN, *flags, "--games", number, "--out", out).parent)
                    summary = pl.read_csv(Path(out, "summary.csv")).filter(metric="moves")
                    counts.append(summary["mean"].sum() * number)
            return (counts[1] - counts[0]) / (costs[1] - costs[0])

        for side in (old, new):
            side.anew(*RUN, "--set", f"bots.greedy.kind={kind}", "--games", 1)
        before, after, ratio = in_turns(old, new, rate, 3)
        figures = f"{before:,.0f} to {after:,.0f} moves/s, {ratio:.2f}x; "
        figures += f"{after / unit:.1f} times the baseline of {unit:,.0f}"
        yield report(kind, figures, 1.5, ratio >= 1.5)


def commands(old, new):
    one = (*RUN, "--level", levels().setups[-1].level, "--games", 100)
    for side in (old, new):
        side.anew(*RUN, "--games", 1)
    yield at_most("one level", in_turns(old, new, lambda side: side.anew(*one).seconds, 7), 0.6)

    def with_report(side):
        with tempfile.TemporaryDirectory() as out:
            return side.command(*RUN, "--games", 10, "--out", out).seconds

    yield at_most("all levels and their report", in_turns(old, new, with_report, 3), 0.4)


def first_run(old, new):
    flags = (*RUN[1:], "--level", levels().setups[-1].level)
    yield at_most("a first run", in_turns(old, new, lambda side: side.first_run(*flags), 3), 0.6)


def candidate(*_):
    """From a level's rules to its summary, less the games, which two counts tell apart."""
    unit, summarizer, costs = baseline.moves_per_second(), Summarizer([], 10_000), []

    def seconds(setup, games):
        began = time.process_time()
        edited = replace(setup, rules=with_values(setup.rules, {}))
        summarizer.of_figures(edited, play_chunk(Chunk(edited, 1, 10_000, 0, games)))
        return time.process_time() - began

    for setup in levels().setups:
        few, more = (min(seconds(setup, games) for _ in range(3)) for games in (32, 64))
        costs.append(2 * few - more)
    cost = statistics.median(costs)
    figures = f"{1000 * cost:.1f} ms, or {cost * unit:.0f} baseline moves"
    yield report("a candidate, beyond its games", figures, 500, cost * unit <= 500)


def logs(_, new):
    out, log = new.scratch / "played", new.scratch / "games.jsonl"
    level = ("--level", levels().setups[-1].level)
    new.command(*RUN, *level, "--games", 3000, "--out", out, "--no-report")
    for name, *line in (
        ("games", out, "--limit", 3000, "--export", log),
        ("verify", PACK.absolute(), log),
    ):
        turns = [
            [new.command(name, *line, "--workers", n).seconds for n in (1, 2)] for _ in range(3)
        ]
        ratio = statistics.median(one / two for one, two in turns)
        figures = f"{turns[0][0]:.1f} to {turns[0][1]:.1f} s, {ratio:.2f}x"
        yield report(f"{name}: two workers against one", figures, 1.7, ratio >= 1.7)


PARTS = {each.__name__: each for each in (moves, commands, first_run, candidate, logs)}

if __name__ == "__main__":
    sys.exit(main([word for word in sys.argv[1:] if not word.endswith(".toml")], PARTS))

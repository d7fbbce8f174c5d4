"""This checkout beside the last release: `python -m tests.bench.release [PART...]`.

The release is taken from git, or the commit in `AGAINST`. Each side plays in a process of its own,
the two take turns, and each figure is the median of their ratios. Exits 1 if a target is missed.
"""

import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

from tests.bench.speed import CASES, rate

RELEASE, ROOT, TURNS = "1573c1b", Path(__file__).parents[2], 5
SERVER = f"""
import json, sys, tempfile, time
import simtiles
{inspect.getsource(rate)}
for line in sys.stdin:
    print(rate(*json.loads(line)), flush=True)
"""
# The least speed, as a multiple of the release's. Every other case must be no slower.
SPEEDS, NOISE = {}, 0.97
SCENARIOS = ROOT / "scenarios"
COMMANDS = [
    "run {}/match3.toml --games 1000 --no-report",
    "run {}/episode.toml --games 1000",
    "check {}/ci.toml --save-baseline baseline.json --no-report",
    "check {}/ci.toml --baseline baseline.json --no-report",
    "compare {}/match3.toml --games 5000 --no-report",
    "sweep {}/tapmerge.toml --vary energy=3..6 --games 200 --bot casual",
    "tune {0}/match3-levels.toml --vary move_limit=5..60 --target win_rate=0.4..0.6 --no-report",
    "journey {}/episode-week.toml --games 300 --no-report",
    "deals {}/episode.toml --deals 40 --tries 10 --no-report",
]
# Runs a command, and then says what it took.
METER = """
import resource, sys
from simtiles.cli import main
try:
    main()
finally:
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu = [each.ru_utime + each.ru_stime for each in (own, workers)]
    print(*cpu, max(own.ru_maxrss, workers.ru_maxrss) / 1024, file=sys.stderr)
"""
Cost = namedtuple("Cost", "seconds parent workers megabytes")  # the last is the largest process's


class Side:
    def __init__(self, source, scratch):
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.environment = os.environ | {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
        self._server = None

    def rate(self, *case):
        self._server = self._server or subprocess.Popen(
            [sys.executable, "-c", SERVER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.scratch,
            env=self.environment,
        )
        print(json.dumps(case), file=self._server.stdin, flush=True)
        return float(self._server.stdout.readline())

    def command(self, *arguments, **environment):
        began = time.monotonic()
        finished = subprocess.run(
            [sys.executable, "-c", METER, *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=self.scratch,
            env=self.environment | environment,
        )
        assert finished.returncode in (0, 1, 3) and "Traceback" not in finished.stderr, finished
        return Cost(time.monotonic() - began, *map(float, finished.stderr.split()[-3:]))

    def anew(self, *arguments):
        """In an empty folder, without a report."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as out:
            return self.command(*arguments, "--out", out, "--no-report")

    def first_run(self, scenario, *more):
        cache = tempfile.mkdtemp(dir=self.scratch)
        flags = ("--games", 100, "--no-report", "--out", f"{cache}/out", *more)
        return self.command("run", scenario, *flags, SIMTILES_CACHE=cache).seconds


def in_turns(old, new, measure, turns=TURNS):
    """The medians of the release, of this checkout, and of their ratio."""
    pairs = []
    for turn in range(turns):
        order = 1 if turn % 2 else -1
        pairs.append([measure(side) for side in (old, new)[::order]][::order])
    columns = (*zip(*pairs, strict=True), [after / before for before, after in pairs])
    return map(statistics.median, columns)


def report(name, figures, target="", met=True):
    print(
        f"{name:<44}{figures}  {target and f'target {target}'}{'' if met else ' MISSED'}",
        flush=True,
    )
    return met


def speed(old, new):
    for game, label, rules, bot, games, counted, _ in CASES:
        case, least = (game, rules, bot, games // 2, counted), SPEEDS.get((game, label, bot), NOISE)
        for side in (old, new):
            side.rate(game, rules, bot, 10, "games")
        before, after, ratio = in_turns(old, new, lambda side, case=case: side.rate(*case))
        figures = f"{before:>12,.0f} to {after:>12,.0f} {counted}/s {ratio:6.2f}x"
        yield report(f"{game} {label} {bot}", figures, least, ratio >= least)


def commands(old, new):
    def timed(name, measure, turns=TURNS):
        before, after, ratio = in_turns(old, new, measure, turns)
        figures = f"{before:>12.2f} to {after:>12.2f} s {1 / ratio:6.2f}x"
        return report(name, figures, NOISE, 1 / ratio >= NOISE)

    yield timed("--help", lambda side: side.command("--help").seconds, 4 * TURNS)
    for line in COMMANDS:
        words = [word.format(SCENARIOS) for word in line.split()]

        def anew(side, words=words):
            with tempfile.TemporaryDirectory(dir=side.scratch) as out:
                return side.command(*words, "--out", out).seconds

        anew(old), anew(new)  # which compiles
        yield timed(f"{words[0]} {Path(words[1]).name}", anew)
    for name in ("match3", "saga"):
        path = SCENARIOS / f"{name}.toml"
        yield timed(f"a first run of {path.name}", lambda side, path=path: side.first_run(path), 3)


PARTS = {"speed": speed, "commands": commands}


def main(parts, offered=PARTS):
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(
            ["git", "archive", os.environ.get("AGAINST", RELEASE), "simtiles"],
            check=True,
            capture_output=True,
            cwd=ROOT,
        )
        subprocess.run(["tar", "x", "-C", scratch], check=True, input=archive.stdout)
        old, new = Side(scratch, scratch), Side(ROOT, scratch)
        results = [met for part in parts or offered for met in offered[part](old, new)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

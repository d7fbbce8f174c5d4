"""This checkout and another commit, each in processes of its own, to be timed in turns."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

RELEASE, ROOT, TURNS = "1573c1b", Path(__file__).parents[2], 5
AGAINST = os.environ.get("AGAINST", RELEASE)
# Times whole runs without their report, in a process whose start-up is over.
SERVER = """
import json, sys, tempfile, time
import simtiles
for line in sys.stdin:
    scenario, options = json.loads(line)
    with tempfile.TemporaryDirectory() as out:
        began = time.process_time()
        run = simtiles.run(scenario, workers=1, report=False, out=out, **options)
        seconds = time.process_time() - began
        moves = run.summary.filter(metric="moves")["mean"].sum() * options["games"]
    print(json.dumps([seconds, moves, run.digest, run.manifest["versions"]["rules"]]), flush=True)
"""
# Runs a command, and then says what it took.
METERED = """
import resource, sys
try:
    {}
finally:
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu = [each.ru_utime + each.ru_stime for each in (own, workers)]
    print(*cpu, max(own.ru_maxrss, workers.ru_maxrss) / 1024, file=sys.stderr)
"""
METER = METERED.format("from simtiles.cli import main; main()")
Played = namedtuple("Played", "seconds moves digest rules")  # CPU seconds
Cost = namedtuple("Cost", "seconds parent workers megabytes")  # the last is the largest process's


class Side:
    def __init__(self, source, scratch):
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.environment = os.environ | {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
        self._server = None

    def play(self, scenario, **options):
        self._server = self._server or subprocess.Popen(
            [sys.executable, "-c", SERVER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.scratch,
            env=self.environment,
        )
        print(json.dumps([scenario, options]), file=self._server.stdin, flush=True)
        return Played(*json.loads(self._server.stdout.readline()))

    def command(self, *arguments, **environment):
        return self.program(METER, *arguments, **environment)

    def program(self, code, *arguments, **environment):
        began = time.monotonic()
        finished = subprocess.run(
            [sys.executable, "-c", code, *map(str, arguments)],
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


def is_in_the_other(path):
    return bool(subprocess.check_output(["git", "ls-tree", AGAINST, path], cwd=ROOT))


def in_turns(old, new, measure, turns=TURNS):
    """The medians of the other commit, of this checkout, and of their ratio."""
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


def main(parts, offered):
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(
            ["git", "archive", AGAINST, "simtiles"],
            check=True,
            capture_output=True,
            cwd=ROOT,
        )
        subprocess.run(["tar", "x", "-C", scratch], check=True, input=archive.stdout)
        old, new = Side(scratch, scratch), Side(ROOT, scratch)
        results = [met for part in parts or offered for met in offered[part](old, new)]
    return int(not all(results))

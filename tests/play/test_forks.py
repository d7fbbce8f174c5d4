"""Copies of the command line's process give what that process would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import simtiles
from simtiles.play.forks import Shared, may_fork_workers, spare_copies
from tests.support import write
from tests.synthetic import write_pack

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="no other system makes copies")
STARTS = """
import sys
from multiprocess import context
from simtiles.cli import main
for kind in (context.ForkProcess, context.SpawnProcess):
    def start(process, start=kind.start):
        print(type(process).__name__, process._target.__qualname__, file=sys.stderr)
        start(process)
    kind.start = start
main()
"""


def started_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", STARTS, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return {line for line in done.stderr.splitlines() if "Process " in line}


def test_a_users_program_is_never_copied():
    assert not may_fork_workers() and not spare_copies(8)


def test_calls_come_back_in_order_from_whichever_process_took_them():
    shared = Shared([lambda n=n: (n, os.getpid()) for n in range(50)], 2)
    for process, _ in shared._copies:
        process.join()
    numbers, processes = zip(*shared.result(), strict=True)
    assert numbers == tuple(range(50)) and os.getpid() not in processes


def test_a_call_that_kills_its_copy_is_made_again_and_one_that_raises_raises():
    parent = os.getpid()
    dying = Shared([lambda: "here" if os.getpid() == parent else os._exit(9), lambda: 2], 1)
    dying._copies[0][0].join()
    assert dying.result() == ["here", 2]
    raising = Shared([lambda: 1 / 0], 1)
    raising._copies[0][0].join()
    with pytest.raises(ZeroDivisionError):
        raising.result()


@pytest.mark.slow
def test_copies_write_the_tables_and_the_report_that_one_process_does(tmp_path):
    pack = write_pack(tmp_path, 4, "games = 30\n[bots.greedy]\n")
    simtiles.run(pack, workers=1, out="alone")
    started = started_by("run", pack, "--workers", 2, "--out", "copied")
    assert "ForkProcess _serve" in started and not any("Spawn" in line for line in started)
    names = [path.relative_to("alone") for path in Path("alone").rglob("*.[cphm]*")]
    names = [name for name in names if name.suffix in (".csv", ".png", ".html", ".md")]
    assert len(names) > 15
    for name in names:
        assert Path("copied", name).read_bytes() == Path("alone", name).read_bytes(), name


@pytest.mark.slow
def test_workers_are_new_processes_for_a_plugin_and_once_polars_has_worked(tmp_path):
    pack, flags = (
        write_pack(tmp_path, 2, "games = 9\n[bots.random]\n"),
        ("--no-report", "--workers", 2),
    )
    assert started_by("run", pack, *flags, "--targets", "targets.csv") == {"SpawnProcess _serve"}
    write("p.py", "def first(seen):\n    return seen['moves'] * 0")
    own = write("own.toml", 'game = "tapmerge"\ngames = 9\n[bots.first]')
    assert started_by("run", own, *flags, "--plugin", "p.py") == {"SpawnProcess _serve"}

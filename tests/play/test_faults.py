"""Real processes, really killed. The digest must be that of an undisturbed run."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil
import pytest

import simtiles
from tests.support import ROOT, cli, quick_run, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# While the file `hold` exists, a process that has played a little waits, so no test races a run.
# It asks in a way that is no evidence, and waits only once the run has begun to store games.
PLUGIN = """
import os, time
_calls = 0
def _has(name):
    return os.access(name, os.F_OK)
def held(seen):
    global _calls
    _calls += _has("out/.next/games") or (_has("out/games") and not _has("out/summary.csv"))
    while _calls > 200 and _has("hold"):
        open(f"waiting-{os.getpid()}", "w").close()
        time.sleep(0.02)
    return (seen["random"][:, 0] * 25).astype(int)
"""
SCENARIO = "game = 'tapmerge'\ngames = 4000\n[bots.held]"
RUN = ("run", "s.toml", "--plugin", "p.py", "--chunk", "50", "--no-report", "--out", "out")


@pytest.fixture
def digest():
    write("p.py", PLUGIN)
    undisturbed = quick_run(write("s.toml", SCENARIO), plugins=["p.py"], out="undisturbed").digest
    write("hold", "")
    return undisturbed


@pytest.fixture
def launch():
    started = []

    def start(*arguments, module="simtiles", **options):
        command = [sys.executable, "-m", module, *arguments]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        started.append(subprocess.Popen(command, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def until(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def waiting(count=1):
    def pids():
        found = [int(path.name.split("-")[1]) for path in Path().glob("waiting-*")]
        return len(found) >= count and list(Path("out").glob("**/*.parquet")) and found

    return until(pids)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.slow
def test_a_killed_workers_chunk_is_played_again(digest, launch):
    run = launch(*RUN, "--workers", "2")
    os.kill(waiting()[0], signal.SIGKILL)
    os.remove("hold")
    assert "A worker died" in run.communicate()[1] and run.returncode == 0
    assert simtiles.open_run("out").digest == digest


@pytest.mark.slow
@pytest.mark.parametrize("how", ["SIGKILL", "Ctrl-C"])
def test_an_interrupted_run_leaves_no_worker_and_resumes(how, digest, launch):
    run = launch(*RUN, "--workers", "2")
    waiting(2)
    children = psutil.Process(run.pid).children(recursive=True)
    assert "another simtiles is writing" in cli(*RUN).err
    if how == "SIGKILL":
        run.kill()
    else:
        os.killpg(run.pid, signal.SIGINT)
    err = run.communicate()[1]
    assert (run.returncode, "Traceback" in err) == (-9 if how == "SIGKILL" else 130, False)
    until(lambda: all(map(is_gone, children)))
    assert not json.loads(Path("out/run.json").read_text())["complete"]
    assert "unfinished" in cli("report", "out").err

    os.remove("hold")
    damaged = min(Path("out/games").glob("*.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:-1])
    code, _, err = cli(*RUN, "--workers", 1)
    assert code == 0 and "Resuming" in err and f"{damaged} is damaged" in err
    assert simtiles.open_run("out").digest == digest


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT] if os.name == "posix" else [])
def test_an_interruption_while_games_are_kept_loses_nothing(how, digest, launch):
    before = quick_run(write("s.toml", "game = 'tapmerge'\ngames = 900"), out="out", chunk=300)
    write("s.toml", f"{SCENARIO}\n[bots.random]")
    run = launch(*RUN, "--workers", "2")
    waiting(2)
    os.killpg(run.pid, how)
    assert "Kept 900 of 8,000 games" in run.communicate()[1]
    assert simtiles.open_run("out").games.collect().equals(before.games.collect())

    os.remove("hold")
    assert "Resuming" in cli(*RUN, "--workers", 1).err
    fresh = quick_run("s.toml", plugins=["p.py"], out="fresh")
    assert simtiles.open_run("out").games.collect().equals(fresh.games.collect())


@pytest.mark.slow
@pytest.mark.spawns
def test_a_chunk_that_keeps_killing_workers_stops_the_run_with_its_range(digest):
    write("p.py", PLUGIN.replace("_calls > 200 and", "_calls and os._exit(1) and"))
    code, _, err = cli(*RUN, "--games", 50)
    assert code == 4 and "games 0 to 49 of variant base, bot held killed 3 workers" in err


CLOSE_CHECK = "[[checks]]\nmetric = 'moves'\nmin = 7.15\n"


def checked(folder):
    manifest = simtiles.open_run(folder).manifest
    return manifest["checks"], manifest["digest"], manifest["timing"]["played_games"]


@pytest.fixture
def verdict():
    write("p.py", PLUGIN)
    write("s.toml", f"{SCENARIO}\n{CLOSE_CHECK}")
    cli("check", *RUN[1:-1], "undisturbed", "--workers", 1)
    write("hold", "")
    found = checked("undisturbed")
    assert found[2] > 2000  # so that it is held between its first look and its last
    return found


@pytest.mark.slow
def test_a_killed_check_resumes_to_the_same_verdict_and_games(verdict, launch):
    run = launch("check", *RUN[1:], "--workers", "2")
    waiting(2)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    os.remove("hold")
    assert "Resuming" in cli("check", *RUN[1:], "--workers", 1).err
    assert checked("out") == verdict


@pytest.fixture
def cluster(launch):
    quiet = {"module": "dask", "stderr": subprocess.DEVNULL}
    local = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    launch("scheduler", *local, "--port", "0", "--scheduler-file", "scheduler.json", **quiet)
    until(
        lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}")
    )
    address = json.loads(Path("scheduler.json").read_text())["address"]

    def add_worker(**options):
        launch("worker", address, *local, "--nthreads", "1", "--no-nanny", **quiet | options)

    return address, add_worker


@pytest.mark.slow
def test_a_dask_run_that_loses_a_worker(digest, launch, cluster):
    address, add_worker = cluster
    add_worker()
    add_worker()
    run = launch(*RUN, "--scheduler", address)
    os.kill(waiting()[0], signal.SIGKILL)
    os.remove("hold")
    assert (run.communicate()[1], run.returncode) == ("", 0)
    assert simtiles.open_run("out").digest == digest


@pytest.mark.slow
def test_dask_workers_summarize_with_no_files_shared_and_another_python_is_named(cluster):
    address, add_worker = cluster
    Path("elsewhere").mkdir()
    add_worker(cwd="elsewhere")
    scenario = {"game": "tapmerge", "games": 200, "variants": {"v": {"energy": 6}}}
    here = quick_run(scenario, out="here")
    with mock.patch("simtiles.store.stored_games.StoredGames.sample", side_effect=AssertionError):
        there = simtiles.run(scenario, out="there", chunk=70, scheduler=address, report=False)
    assert there.summary.equals(here.summary)
    assert there.table("compare").equals(here.table("compare"))
    scenario["checks"] = [{"metric": "score", "against": "baseline", "max_drop": "20%"}]
    options = {"baseline": "b.json", "overrides": {"energy": 5}, "report": False}
    simtiles.check(scenario, save_baseline="b.json", out="here", workers=1, report=False)
    here = simtiles.check(scenario, out="here", workers=1, **options)
    there = simtiles.check(scenario, out="there", scheduler=address, **options)
    assert repr(there.results) == repr(here.results) and here.results[1].games > 200
    with mock.patch("simtiles.play.cluster.sys", version_info=(3, 99)):
        code, _, err = cli("run", ROOT / "scenarios/ci.toml", "--scheduler", address)
    assert code == 2 and f"has Python 3.{sys.version_info.minor}, and this is 3.99" in err


@pytest.mark.slow
def test_a_dask_worker_with_another_simtiles_is_refused(digest, launch, cluster, tmp_path):
    address, add_worker = cluster
    shutil.copytree(ROOT / "simtiles", "elsewhere/simtiles")
    write("elsewhere/simtiles/builtin/patch.py", "CHANGED = True")
    add_worker(cwd=tmp_path / "elsewhere")
    run = launch(*RUN, "--scheduler", address)
    assert "install the same there" in run.communicate()[1] and run.returncode == 2
    assert not Path("out").exists()

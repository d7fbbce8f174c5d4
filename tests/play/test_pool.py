import threading
from types import SimpleNamespace

import pytest

import simtiles
from simtiles.play import cores, pool, workers
from simtiles.play.watcher import Watcher
from tests.support import quick_run, write
from tests.synthetic import write_pack


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"jobs/cpu.max": "50000 100000", "jobs/ours/cpu.max": "max 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_the_default_workers_respect_a_containers_quota(files, expected, monkeypatch, tmp_path):
    for name, text in files.items():
        write(f"groups/{name}", text)
    monkeypatch.setattr(cores, "CGROUPS", tmp_path / "groups")
    monkeypatch.setattr(cores, "MEMBERSHIP", tmp_path / write("own", "0::/jobs/ours\n"))
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert cores.usable_cores() == expected


def test_no_wait_takes_more_handles_than_windows_allows(monkeypatch):
    busy = [workers._Worker(SimpleNamespace(sentinel=-n), n, None) for n in range(1, 129)]

    def wait(handles, timeout):
        assert len(handles) <= 63 and timeout is not None
        return [handle for handle in handles if handle == -100]

    monkeypatch.setattr(workers, "wait", wait)
    assert workers._first_ready(busy) is busy[99]


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.spawns
def test_a_plugin_that_hangs_is_named(count, monkeypatch):
    class Freeing(Watcher):
        heard = threading.Event()

        def say(self, news):
            if "The plugin stuck in p.py" in news and "the first games of variant base" in news:
                self.heard.set()
            write("free", "")

    monkeypatch.setattr(pool, "_STALL_SECONDS", 0.2)
    waits = "    while not os.path.exists('free'):\n        time.sleep(0.01)\n"
    write("p.py", f"import os, time\ndef stuck(seen):\n{waits}    return seen['moves'] * 0")
    scenario = {"game": "tapmerge", "games": 5, "bots": {"stuck": {}}}
    quick_run(scenario, plugins=["p.py"], workers=count, watcher=Freeing())
    assert Freeing.heard.is_set()


@pytest.mark.slow
@pytest.mark.spawns
def test_workers_give_the_tables_and_the_tuning_that_one_process_does(tmp_path):
    pack, found = write_pack(tmp_path, 10, "games = 60\n[bots.greedy]\n[bots.random]\n"), []
    for count, chunk in ((1, None), (2, 25)):
        options = {"workers": count, "chunk": chunk, "out": f"out{count}", "report": False}
        tuned = simtiles.tune(pack, ["move_limit=10..40"], targets="targets.csv", **options)
        tables = {path.name: path.read_bytes() for path in tuned.run.path.glob("*.csv")}
        found.append((tuned.values, tuned.outcomes, tables))
    assert found[0] == found[1] and {"compare.csv", "heat.csv", "tune.csv"} <= found[0][2].keys()

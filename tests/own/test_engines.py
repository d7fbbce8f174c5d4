"""An engine on Node is killed, stalled, and made to talk nonsense."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import simtiles
from tests.support import ROOT, cli, command, quick_run, write

ANSWER = "console.log(JSON.stringify(play(rules, bot, seed)))"
LINE = "run client.toml --plugin client.py --games 40 --bot greedy --variant base"


@pytest.fixture(autouse=True)
def example():
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("node is not on the PATH")
    shutil.copytree(ROOT / "scenarios/node", ".", dirs_exist_ok=True)
    noting = (
        'require("fs").appendFileSync("pids", `${process.pid} `);\nsetInterval(() => {}, 999);\n'
    )
    write("engine.js", noting + Path("engine.js").read_text())  # so it lives until it is closed
    write("client.py", Path("client.py").read_text().replace("timeout = 30", "timeout = 1.5"))


def running():
    pids = Path("pids").read_text().split()
    return [
        pid
        for pid in pids
        if subprocess.run(["kill", "-0", pid], capture_output=True).returncode == 0
    ]


def failing(when, how):
    write(
        "engine.js",
        Path("engine.js").read_text().replace(ANSWER, f"if ({when}) {{ {how} }} else {ANSWER}"),
    )


@pytest.mark.slow
def test_it_starts_once_in_each_worker_is_closed_and_gets_what_needs_no_moves():
    options = {"plugins": "client.py", "games": 120}
    one, two = (
        quick_run("client.toml", **options, workers=n, chunk=50 * n, out=str(n)) for n in (1, 2)
    )
    started = len(Path("pids").read_text().split())  # each run starts one more, for its test
    assert one.digest == two.digest and started == 5 and not running()
    for line in (
        "sweep client.toml --vary colors=3,4",
        "tune client.toml --vary move_limit=10..30:10 --target win_rate=0.01..0.6 --bot greedy",
        "journey client.toml --set journey.players=100",
    ):
        assert command(line, "--plugin", "client.py", "--games", 120).code == 0, line
    assert (
        cli("report", "1").code == 0 and "simtiles replay" not in Path("1/report.html").read_text()
    )
    assert "plays whole games" in cli("replay", "client.toml", "--plugin", "client.py").err
    assert simtiles.check_game("client.py") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "code", "words"),
    [
        ("process.exit(9)", 4, "node ended with status 9"),
        ("", 4, "no answer within its `timeout`"),
        ("console.log('<html>')", 4, "raised JSONDecodeError"),
        ("console.log('[]')", 2, "its row is []"),
        ("console.log(JSON.stringify({won: true, moves: 1, score: -5}))", 2, "its score is -5"),
        ("console.log(JSON.stringify({won: true, moves: 1, score: 5}))", 2, "has no big_groups"),
        ("console.log(JSON.stringify(play(rules, bot, seed + 1)))", 2, "its row is for seed"),
    ],
)
def test_a_seed_that_always_fails_is_named_and_no_row_is_stored(how, code, words):
    failing("seed % 7 === 0", how)
    found = command(LINE)
    assert found.code == code and words in found.err and "Traceback" not in found.err
    assert int(re.search(r"failed on seed (\d+)", found.err)[1]) % 7 == 0
    assert not list(Path("reports").rglob("*.parquet")) and not running()


def test_too_few_rows_are_refused():
    write(
        "client.py", Path("client.py").read_text().replace("for _ in seeds:", "for _ in seeds[1:]:")
    )
    assert "it gave 0 rows for 1" in command(LINE).err


@pytest.mark.slow
@pytest.mark.parametrize("how", ["process.kill(process.pid, 9)", "", "console.log('null')"])
def test_after_one_failure_the_run_goes_on_to_the_same_games(how, capfd):
    assert command(LINE, "--out", "sound").code == 0
    failing(
        "seed % 7 === 0 && !require('fs').existsSync('once')",
        f"require('fs').writeFileSync('once', ''); {how}",
    )
    found = command(LINE, "--out", "shaken")
    assert found.code == 0 and "was started again" in found.err + capfd.readouterr().err
    assert simtiles.open_run("shaken").digest == simtiles.open_run("sound").digest


def interrupt(workers, is_time):
    more = ["--games", "9000000", "--workers", workers]
    run = subprocess.Popen(
        [sys.executable, "-m", "simtiles", *LINE.split(), *more], stderr=subprocess.DEVNULL
    )
    while not is_time():
        assert run.poll() is None
        time.sleep(0.05)
    run.send_signal(signal.SIGINT)  # to it alone, so that Node does not hear
    assert run.wait() == 130
    for _ in range(200):
        time.sleep(0.05 * bool(running()))


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_closes_it(workers):
    interrupt(workers, lambda: list(Path("reports").rglob("*.parquet")))
    assert not running()


@pytest.mark.slow
def test_ctrl_c_closes_one_that_is_still_starting():
    slow = """node = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        __import__("time").sleep(1)
        self.node = node  #"""
    write("client.py", Path("client.py").read_text().replace("self.node = subprocess", slow))
    interrupt("1", Path("pids").exists)
    assert not running()

import re
import subprocess
import sys

import pytest

import simtiles
from simtiles import InputError
from simtiles.builtin import NAMES
from tests.support import ROOT, cli, quick_run, write


def anything(seen):
    ranks = seen["legal"].cumsum(axis=1)
    return (ranks > seen["random"][:, :1] * ranks[:, -1:]).argmax(axis=1)


@pytest.mark.slow
def test_the_documented_example_plays_and_replays():
    page = (ROOT / "docs/own-bots.md").read_text()
    write("my_bots.py", re.search(r"```python\n(.*?)```", page, re.S)[1])
    write("s.toml", re.search(r"```toml\n(.*?)```", page, re.S)[1])
    flags = ("--plugin", "my_bots.py")
    assert cli("run", "s.toml", *flags, "--games", 300, "--no-report").code == 0
    moves = dict(
        simtiles.open_run("reports/s").summary.filter(metric="moves").select("bot", "mean").rows()
    )
    assert moves["patient"] > moves["random"]
    assert "Verified" in cli("replay", "reports/s", "--bot", "patient", "--game", 7, *flags).out
    assert "--plugin" in cli("replay", "reports/s", "--bot", "patient").err
    assert "--plugin" in cli("run", "s.toml").err


@pytest.mark.parametrize("game", NAMES)
def test_a_plugin_is_as_reproducible_as_a_built_in_bot(game):
    scenario = {"game": game, "games": 90, "bots": {"mine": {"mistakes": 0.1}}}
    local = {"mine": lambda seen, choose=anything: choose(seen)}
    one = quick_run(scenario, plugins=local)
    assert quick_run(scenario, plugins=local, chunk=11, out="other").digest == one.digest
    assert simtiles.replay(one, game=89, plugins=local)["end"]


@pytest.mark.slow
def test_a_script_without_a_main_guard_can_send_its_own_function_to_workers():
    script = """
import numpy as np, simtiles
print("started")
CELL = 3
def mine(seen):
    return np.where(seen["random"][:, 0] < 0.5, CELL, 4)
scenario = {"game": "tapmerge", "games": 200, "bots": {"mine": {}}}
runs = (simtiles.run(scenario, plugins=[mine], workers=n, chunk=30, report=False) for n in (1, 2))
print(len({run.digest for run in runs}))
"""
    done = subprocess.run(
        [sys.executable, write("script.py", script)], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("started\n1\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "return 0 * seen['moves'] + 25 * (seen['moves'] == 2)",
            r"bot mine, game \d+, move 3: action 25 is illegal",
        ),
        ("return [-1] * len(seen['moves'])", "game 0, move 1: action -1 is illegal"),
        ("return seen['random']", "return one integer for each"),
        (
            "return 1 // int(seen['moves'][0] - 1) * 0 * seen['moves']",
            r"game 0, move 2: it raised ZeroDivisionError at p.py, line 2",
        ),
    ],
)
def test_a_fault_is_reported_with_the_bot_the_game_and_the_move(body, message):
    write("p.py", f"def mine(seen):\n    {body}")
    with pytest.raises(InputError, match=message):
        quick_run(
            {"game": "tapmerge", "games": 20, "bots": {"mine": {}}}, plugins=["p.py"], workers=2
        )


def test_an_exception_names_the_game_that_raises_it():
    def picky(seen):
        assert not (seen["tiles"][:, 0, :2] == [5, 4]).all(axis=1).any()
        return 0 * seen["moves"] + 24

    scenario = {"game": "tapmerge", "games": 200, "max_moves": 1, "bots": {"picky": {}}}
    with pytest.raises(InputError, match="AssertionError") as caught:
        quick_run(scenario, plugins=[picky])
    game = int(re.search(r"game (\d+)", str(caught.value))[1])
    assert simtiles.replay({"game": "tapmerge"}, game=game)["board"][0].startswith("5 4")

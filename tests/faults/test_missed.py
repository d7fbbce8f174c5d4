"""What a user saved, typed or copied is not passed over."""

import copy
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import simtiles
from simtiles.builtin import NAMES
from tests.support import command, quick_run, write

LEVEL = "move_limit = {}\ngoals.score = 900"
WEIGHTS = '{{"format": 1, "game": "match3", "weights": {{"rainbows": {}}}}}'


def replace_by_a_copy(folder):
    shutil.copytree(folder, "copy", symlinks=True)
    shutil.rmtree(folder)
    os.rename("copy", folder)


@pytest.mark.slow
def test_watch_hears_every_file_that_the_scenario_read():
    write("art/levels/a.toml", LEVEL.format(3))
    os.symlink(os.path.abspath(write("far/b.toml", LEVEL.format(3))), "art/levels/b.toml")
    write("bots/w.json", WEIGHTS.format(1))
    bot = "[bots.trained]\nweights = 'bots/w.json'"
    write("s.toml", f"game = 'match3'\ngames = 9\nlevels = 'art/levels/*'\n{bot}")
    stop = threading.Event()
    timer = threading.Timer(60, stop.set)  # only so that a failure cannot hang
    with closing(simtiles.watch("s.toml", stop=stop, workers=1, report=False)) as news:
        next(news)
        timer.start()

        def heard(count=1):
            return {next(n for n in news if n.kind == "change").change.level for _ in range(count)}

        for limit, folder in enumerate(("art/levels", "art"), 4):
            replace_by_a_copy(folder)
            next(each for each in news if each.kind == "report")
            write("art/levels/a.toml", LEVEL.format(limit))
            assert heard() == {"a"}
        write("far/b.toml", LEVEL.format(9))
        assert heard() == {"b"}
        write("bots/w.json", WEIGHTS.format(2))
        assert heard(2) == {"a", "b"}
        write("s.toml", Path("s.toml").read_text().replace("bots/w", "later/w"))
        next(each for each in news if each.kind == "error")
        write("later/w.json", WEIGHTS.format(3))
        assert heard(2) == {"a", "b"}
    timer.cancel()


@pytest.mark.slow
def test_watch_hears_what_a_plugin_read():
    shutil.copytree("own", ".", dirs_exist_ok=True)
    stop = threading.Event()
    timer = threading.Timer(60, stop.set)
    options = {"plugins": "lazy_import.py", "games": 200, "report": False}
    with closing(simtiles.watch("s.toml", stop=stop, **options)) as news:
        next(news)
        timer.start()
        write("odds.py", "WIN = 0")
        assert next(each for each in news if each.kind == "change").change.after.mean == 0
    timer.cancel()


@pytest.mark.parametrize("typed", ["75", "075", "level 75", "Level_75.toml"])
def test_a_flag_and_a_check_find_a_level_as_a_sheet_does(typed):
    for number in (7, 75, 175):
        write(f"kit/Level_{number}.toml", LEVEL.format(3))
    checks = [{"metric": "moves", "level": typed, "max": 9}]
    scenario = {"game": "match3", "games": 9, "levels": "kit/*", "checks": checks}
    assert simtiles.load(scenario, levels=[typed]).names("level") == ["Level_75"]
    results = simtiles.check(scenario, workers=1, report=False).results
    assert [result.level for result in results] == ["Level_75"]


@pytest.mark.parametrize(("line", "levels"), [("run", 3), ("run", 20), ("journey", 3)])
def test_a_metric_that_was_asked_for_leads_a_pack_s_output(line, levels):
    for number in range(levels):
        write(f"many/{number}.toml", LEVEL.format(5))
    write("s.toml", "game = 'match3'\ngames = 20\nlevels = 'many/*'\n[journey]\nplayers = 9")
    lines = command(f"{line} s.toml --metric p90(score)").out.splitlines()
    assert "p90(score)" in lines[3] and lines[5].split()[0] == "0"


def test_a_rule_that_every_level_overrides_is_named():
    for name, radius in (("a", 1), ("b", 2)):
        write(f"two/{name}.toml", f"bomb_radius = {radius}\ngoals.score = 900")
    rules = "[rules]\nbomb_radius = 3\nmove_limit = 2\ngoals.collect.a = 3"
    write("s.toml", f"game = 'match3'\ngames = 2\nlevels = 'two/*'\n{rules}")
    said = command("run s.toml").err
    assert said == "[rules] bomb_radius has no effect, since every level sets its own.\n"
    write("two/c.toml", "colors = 5")
    assert "no effect" not in command("run s.toml").err


@pytest.mark.parametrize("game", NAMES)
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_an_environment_plays_as_the_original(game, twin):
    env = simtiles.gym.make({"game": game}, num_envs=8, reward="score")
    info = env.reset(seed=1)[1]
    env.action_space.seed(1)
    info = env.step(env.action_space.sample(mask=info["action_mask"]))[-1]
    other, paid = twin(env), 0
    for _ in range(40):
        assert info["action_mask"][0, env.single_action_space.sample(info["action_mask"][0])]
        actions = env.action_space.sample(mask=info["action_mask"])
        *ours, info = env.step(actions)
        np.testing.assert_equal(other.step(actions), (*ours, info))
        paid += ours[1].sum()
    assert paid


def test_a_sample_is_even_among_the_legal_actions():
    space = simtiles.gym.make({"game": "tapmerge"}, num_envs=3000).action_space
    space.seed(1)
    counts = np.bincount(space.sample(mask=np.tile(np.arange(25) % 12 == 0, (3000, 1))))
    assert counts.nonzero()[0].tolist() == [0, 12, 24] and counts[::12].min() > 900


def test_reset_takes_its_one_option_and_only_a_seed_repeats_games():
    one, other, *seeded = (
        simtiles.gym.make({"game": "tapmerge"}, num_envs=2, **seed)
        for seed in ({}, {}, {"seed": 5}, {"seed": 5})
    )
    before = one.reset()[0]["tiles"]
    assert not np.array_equal(before, other.reset()[0]["tiles"])
    np.testing.assert_equal(*(env.reset()[0] for env in seeded))
    after = one.reset(options={"reset_mask": np.array([False, True])})[0]["tiles"]
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [True, False]
    with pytest.raises(ValueError, match="no 'level'"):
        one.reset(options={"level": "b"})


def python(script, *arguments, **environment):
    line = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_or_locked_is_still_used():
    """The tests may run as root, to whom no permission is refused."""
    play = "from simtiles.play import tally; import numpy as np, sys\n"
    play += "tally.start_games(np.zeros((1, 16), np.int64), 0, 0, 0); print('numba' in sys.modules)"
    refusing = "import filelock, os\ndef refuse(*_, **__): raise PermissionError\n"
    unlocked = f"{refusing}filelock.BaseFileLock.acquire = refuse\n"
    assert python(unlocked + play, SIMTILES_CACHE="cache") == "True\n"
    read_only = f"{unlocked}os.access = lambda *_: False; os.utime = refuse\n"
    assert python(read_only + play, SIMTILES_CACHE="cache") == "False\n"


ANOTHER_LIBRARY = """
import ctypes, json, math, sys
from llvmlite import binding
import simtiles
def rounded_otherwise(function):
    def otherwise(*values):
        found = function(*values)
        way = hash(found) % 3 - 1
        return math.nextafter(found, way * math.inf) if way and found % 1 else found
    return otherwise
held = []
for name, count in {"exp": 1, "log": 1, "cos": 1, "pow": 2, "hypot": 2}.items():
    kind = ctypes.CFUNCTYPE(*[ctypes.c_double] * (count + 1))
    held.append(kind(rounded_otherwise(getattr(math, name))))
    binding.add_symbol(name, ctypes.cast(held[-1], ctypes.c_void_p).value)
from simtiles.builtin.bubble.engine import flight
from simtiles.builtin.minesweeper import workspace
for module, name in ((flight, "sin"), (flight, "cos"), (workspace, "lgamma")):
    setattr(module, name, rounded_otherwise(getattr(math, name)))
print(simtiles.run(json.loads(sys.argv[1]), workers=1, report=False, out="other").digest)
"""
FUSES = "\n".join(
    [". . . . . . ."] * 3 + ["a+fuse7 . . b+fuse9 . . c+fuse11"] + [". . . . . . ."] * 3
)
EXPERT = {"rows": 16, "columns": 30, "mines": 99}


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [
        {"game": "minesweeper", "games": 300, "rules": EXPERT, "bots": {"lookahead": {}}},
        {"game": "bubble", "games": 50, "rules": {"aim_error": 2}, "bots": {"greedy": {}}},
        {
            "game": "match3",
            "games": 20,
            "rules": {"move_limit": 12, "goals": {"score": 9000}, "board": FUSES},
            "bots": {"trained": {"skill": 0.5}},
        },
    ],
    ids=lambda scenario: scenario["game"],
)
def test_games_do_not_depend_on_the_last_bit_of_the_c_library_s_functions(scenario):
    assert quick_run(scenario).digest == python(ANOTHER_LIBRARY, json.dumps(scenario)).strip()


def test_json_s_whole_numbers_may_have_a_point():
    write("a.json", '{"move_limit": 20.0, "think_seconds": 2.0}')
    rules = simtiles.load({"game": "match3", "levels": "a.json"}).setups[0].rules
    assert (rules.move_limit, rules.think_seconds) == (20, 2)

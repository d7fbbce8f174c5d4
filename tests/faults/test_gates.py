"""A gate must not fail open, give wrong advice, or exit 1 by accident."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, cli, command, write


def entries(path="b.json"):
    return {entry["level"]: entry for entry in json.loads(Path(path).read_text())["entries"]}


@pytest.fixture
def saved():
    assert command("check pack.toml --save-baseline b.json").code == 0
    return entries()


def test_saving_one_level_keeps_the_others(saved):
    write("levels/a.toml", "move_limit = 25\ngoals.score = 3000")
    code, _, err = command("check pack.toml --save-baseline b.json --level a")
    assert code == 0 and "keeps 1 entries" in err
    assert entries()["b"] == saved["b"] and entries()["a"] != saved["a"]
    partial = Path("b.json").read_text()
    command("check pack.toml --save-baseline b.json")
    assert Path("b.json").read_text() == partial

    command("check pack.toml --baseline b.json --save-baseline new.json --level b")
    assert entries("new.json") == entries()
    write("levels/b.toml", "torn =")
    command("check pack.toml --save-baseline b.json --skip-bad-levels")
    assert entries()["b"] == saved["b"]


@pytest.mark.parametrize("with_checks", [True, False])
def test_a_level_that_the_baseline_lacks_warns_or_fails(saved, with_checks):
    write("levels/c.toml", "move_limit = 5\ngoals.score = 900000")
    if not with_checks:
        write("pack.toml", Path("pack.toml").read_text().partition("[[checks]]")[0])
    code, out, _ = command("check pack.toml --baseline b.json --markdown s.md --missing warn")
    assert code == 0 and "WARNING: some checks were not made on c / base / random" in out
    assert "**WARNING" in Path("s.md").read_text()
    code, out, _ = command("check pack.toml --baseline b.json")
    assert code == 1 and "--level c" in out and "--missing warn" in out


def test_a_level_that_does_not_load_fails_the_gate(saved):
    write("levels/b.toml", "torn =")
    assert command("check pack.toml --baseline b.json --skip-bad-levels").code == 1
    assert command("check pack.toml --baseline b.json --skip-bad-levels --missing warn").code == 0


def test_the_advice_names_the_baseline_when_that_is_the_limit():
    shutil.copytree(ROOT / "tests/formats/3", "old")  # its baseline holds no rules to play
    line = "check old/scenario.toml --baseline old/baseline.json --level vase --variant base"
    code, out, _ = command(line, "--set", "colors=5", "--set", "move_limit=5")
    assert code == 3 and "the baseline's own 10 games are the limit" in out
    assert "should decide it" not in out


@pytest.mark.parametrize(
    "flags",
    [
        "--junit b.json --save-baseline b.json",
        "--junit x --markdown ./X",
        "--out o --junit o/run.json",
        "--out o --save-baseline o/games/b.json",
        "--out o/p --markdown o",
        "--junit levels/c.json",
    ],
)
def test_outputs_that_would_overwrite_each_other_are_refused_before_playing(flags):
    write("levels/c.json", '{"move_limit": 3, "goals": {"score": 5}}')
    write(
        "pack.toml",
        'game = "match3"\ngames = 9\nlevels = "levels/*"\n[[checks]]\nmetric = "moves"\nmin = 0',
    )
    code, _, err = command(f"check pack.toml {flags}")
    assert code == 2 and "choose another name" in err
    assert not Path("reports").exists() and not Path("o").exists()


def test_a_replay_cannot_overwrite_its_run():
    command("run capped.toml --out o")
    assert cli("replay", "o", "--gif", "o/run.json").code == 2


def test_a_closed_pipe_is_not_a_failed_check():
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "simtiles", "describe", "match3"]
    assert subprocess.run(line, stdout=writer, stderr=subprocess.DEVNULL).returncode not in (0, 1)


@pytest.mark.parametrize("accident", [EOFError(), SystemExit(1), BaseException()])
def test_no_accident_exits_1(accident, monkeypatch):
    def fail(*_, **__):
        raise accident

    monkeypatch.setattr("simtiles.studies.check.check", fail)
    assert command("check constant.toml").code == 4


GOAL = "move_limit = 17\ngoals.collect = { a = 25, b = 25 }"
AGAINST = '[[checks]]\nmetric = "win_rate"\nagainst = "baseline"\nmax_drop = 0.05\n'


def guarded(checks):
    for name in "ab":
        write(f"g/{name}.toml", GOAL)
    top = 'game = "match3"\ngames = 300\nlevels = "g/*"\n[rules]\ncolors = 5\n[bots.greedy]\n'
    write("g.toml", top + checks)
    assert command("check g.toml --save-baseline g.json").code == 0


def assert_reproduced(line, status):
    """Each printed command ends as the first did."""
    code, out, _ = command(line)
    printed = re.findall("Reproduce: simtiles (.*)", out)
    assert code == status and printed
    assert [command(each).code for each in printed] == [status] * len(printed)
    return out


@pytest.mark.parametrize(
    "checks", [AGAINST, '[[checks]]\nmetric = "win_rate"\nmin = 0.5\n' + AGAINST + 'level = "a"']
)
def test_a_level_that_loses_a_checked_metric_fails(checks):
    guarded(checks)
    write("g/b.toml", "move_limit = 17")
    assert "b / base / greedy" in assert_reproduced("check g.toml --baseline g.json", 1)
    assert command("check g.toml --baseline g.json --missing warn").code == 0


def test_a_variant_that_loses_a_checked_metric_fails():
    guarded("")
    check = '[[checks]]\nmetric = "bottleneck_collect"\nagainst = "base"\nmax_rise = 1\n'
    variants = (
        "[variants.same]\n[variants.other]\ngoals = { collect = { a = 0, b = 0 }, score = 9 }\n"
    )
    write("g.toml", Path("g.toml").read_text() + variants + check)
    assert "a / other / greedy" in assert_reproduced("check g.toml", 1)


@pytest.mark.parametrize("glob", ["*", "[ab]"])
def test_a_level_that_is_renamed_and_broken_fails(glob):
    guarded(f'{AGAINST}level = "{glob}"')
    Path("g/b.toml").unlink()
    write("g/c.toml", GOAL.replace("17", "1"))
    assert "the baseline lacks it" in command("check g.toml --baseline g.json").out
    assert_reproduced("check g.toml --baseline g.json", 1)


def test_changed_setups_that_no_check_covers_are_listed():
    guarded(AGAINST + 'level = "a"')
    assert "no check covers" not in command("check g.toml --baseline g.json").out
    write("g/b.toml", GOAL.replace("17", "1"))
    assert "no check covers it: level b" in command("check g.toml --baseline g.json").out


@pytest.mark.parametrize(
    "flags",
    ["--skip-bad-levels", "--skip-bad-levels --save-baseline new.json --set move_limit-=2 --out o"],
)
def test_every_printed_command_does_what_it_says(flags):
    guarded("")
    write("g/draft.toml", "colors = 99")
    checks = '[[checks]]\nmetric = "win_rate"\nmin = 0.999\n' + AGAINST * ("save" in flags)
    write("g.toml", Path("g.toml").read_text() + checks)
    assert_reproduced(f"check g.toml {flags}", 1)


def tutorial_with(checks):
    shutil.rmtree("levels")
    shutil.copytree(ROOT / "scenarios/tutorial", ".", dirs_exist_ok=True)
    text = Path("pack.toml").read_text().replace("games = 2000", "games = 400")
    write("pack.toml", f"{text}\n[[checks]]\n{checks}")


@pytest.mark.parametrize(("text", "code"), [("", 2), ("# move_limit = 9", 2), ("colors = 5", 1)])
def test_a_level_that_was_emptied_never_passes(text, code):
    tutorial_with("metric = 'win_rate'\nmin = 0.01")
    assert command("check pack.toml").code == 0
    write("levels/2-pond.toml", text)
    assert command("check pack.toml").code == code


def test_a_level_that_was_deleted_fails_until_the_baseline_is_saved():
    tutorial_with("metric = 'win_rate'\nagainst = 'baseline'\nmax_drop = 0.05")
    first = command("check pack.toml --save-baseline b.json --json")
    assert (first.code, json.loads(first.out)["status"]) == (0, "saved")
    Path("levels/2-pond.toml").unlink()
    code, out, _ = command("check pack.toml --baseline b.json")
    assert code == 1 and "no longer in the scenario" in out
    assert command(out.split("Reproduce: simtiles ")[1].split("\n")[0]).code == 1
    assert command("check pack.toml --baseline b.json --level 1").code == 0
    assert command("check pack.toml --baseline b.json --missing warn").code == 0
    assert "saved" in command("check pack.toml --save-baseline b.json").out
    assert command("check pack.toml --baseline b.json").code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--bot casual", "journey:finished"),
        ("--variant base", "journey:finished"),
        ("--level 1 --undecided pass --missing warn", "no check could be judged"),
    ],
)
def test_a_journey_is_judged_where_it_can_be_and_nothing_judged_is_no_pass(flags, words):
    tutorial_with("metric = 'journey:finished'\nmax = 0.01\n[journey]\nplayers = 1000")
    code, out, _ = command(f"check pack.toml {flags}")
    assert code == 1 and words in out

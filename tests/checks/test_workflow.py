"""Pull requests go through the commands of docs/ci.md, in a real git repository."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import ROOT, cli, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("git"), reason="needs git")]
PAGE = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
CHECK = '[[checks]]\nmetric = "win_rate"\nagainst = "baseline"\nmax_drop = 0.05\n'
QUICK = ("--workers", 1, "--no-report")


def git(line):
    who = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=no")
    subprocess.run(["git", *who, *shlex.split(line)], check=True, capture_output=True)


def edit(file, old, new):
    text = Path("balance", file).read_text()
    assert old in text
    write(f"balance/{file}", text.replace(old, new))


def as_documented(words, *flags):
    """The page's command that has these words, on the workflow's files."""
    assert f"simtiles check pack.toml {words}\n" in PAGE
    words = words.replace("baseline.json", "balance/baseline.json")
    return cli("check", "balance/game.toml", *words.split(), *flags, *QUICK)


def save(*flags):
    as_documented("--baseline baseline.json --save-baseline baseline.json", *flags)


@pytest.fixture(autouse=True)
def repository(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path_factory.mktemp("runner")))
    shutil.copytree(ROOT / "scenarios/tutorial/levels", "balance/levels")
    pack = (ROOT / "scenarios/tutorial/pack.toml").read_text().replace("2_000", "400")
    write("balance/game.toml", pack + CHECK)
    write(".gitignore", "report*\njunit.xml\nsummary.md\n")
    assert as_documented("--save-baseline baseline.json").code == 0
    git("init -b main")
    commit()
    git("checkout -b change")


def commit():
    git("add -A")
    git("commit -m change")


def pull_request():
    """Its exit status, and the lines of its summary. The target moves on after the merge."""
    commit()
    git("checkout --detach main")
    git("merge --no-ff change -m merge")
    git("branch -f main change")
    show, check = re.search(r"(git show .*)\n((?:.*\\\n)*.*)", PAGE).groups()
    subprocess.run(show, shell=True, check=True)
    arguments = shlex.split(os.path.expandvars(check.replace("\\\n", " ")))
    code = cli(*arguments[1:], *QUICK).code
    lines = Path("summary.md").read_text(encoding="utf-8").replace("\\", "").splitlines()
    assert len(lines) <= 24
    return code, "\n".join(lines)


def test_a_harmless_edit_passes():
    edit("levels/1-meadow.toml", "17", "18")
    code, summary = pull_request()
    assert code == 0 and summary.startswith("## ✅ Passed")
    assert "✅ 1-meadow: move_limit 17 → 18. Win rate" in summary
    assert "4 other levels are unchanged" in summary


@pytest.mark.parametrize("is_meant", [False, True])
def test_a_harder_level_fails_unless_it_was_saved(is_meant):
    edit("levels/1-meadow.toml", "17", "12")
    if is_meant:
        save()
    code, summary = pull_request()
    line = r"1-meadow: move_limit 17 → 12. Win rate \d+% → \d+% \(-.*\), more than the 5 allowed"
    assert code == (not is_meant) and re.search(f"{'❌📝'[is_meant]} {line}", summary)


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_new_level_must_be_saved(is_saved):
    write("balance/levels/6-new.toml", "move_limit = 15\ngoals.score = 4000")
    if is_saved:
        save()
    code, summary = pull_request()
    assert code == (not is_saved) and "6-new: new. Win rate" in summary


def test_a_shared_rule_is_named_on_every_level():
    edit("game.toml", "colors = 5", "colors = 6")
    code, summary = pull_request()
    assert code == 1 and summary.count(": colors 5 → 6. Win rate") == 5


def test_branches_that_save_neighboring_levels_merge_to_what_one_save_gives():
    edit("levels/1-meadow.toml", "17", "16")
    save()
    commit()
    git("checkout -b other main")
    edit("levels/2-pond.toml", "= 12", "= 13")
    save()
    commit()
    git("merge change -m merge")
    merged = Path("balance/baseline.json").read_text()
    save("--fresh")
    assert Path("balance/baseline.json").read_text() == merged

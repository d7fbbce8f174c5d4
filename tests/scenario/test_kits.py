"""A plugin's own level format, and tuning files that are not ours."""

import json
import re
from pathlib import Path

import pytest

from simtiles import InputError
from tests.scenario.kit_samples import rules_of
from tests.support import ROOT, command, quick_run, write


def test_the_reader_in_the_docs_works_and_a_scenario_alone_runs_no_code():
    page = (ROOT / "docs" / "level-formats.md").read_text()
    code, sample = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("python", "text"))
    assert len(code.splitlines()) < 40
    write("reader.py", code)
    write("1.lvl", sample)
    rules = rules_of("1.lvl", "our_format", plugins=["reader.py"])
    assert (rules.move_limit, rules.grid[2][1], rules.goals.clear) == (
        20,
        "crate1",
        {"crate": "all"},
    )
    with pytest.raises(InputError, match="load your own with --plugin"):
        rules_of("1.lvl", "our_format")
    write("1.lvl", sample.replace("B", "Q", 1))
    with pytest.raises(InputError, match=r"1.lvl: line 6: .*reader.py, line \d+"):
        rules_of("1.lvl", "our_format", plugins=["reader.py"])


def test_tune_lists_the_changes_for_files_that_it_cannot_rewrite():
    level = json.dumps({"move_limit": 2, "goals": {"score": 3000}})
    write("levels/a.json", level)
    write("s.toml", 'game = "match3"\nlevels = "levels/*"\ngames = 300')
    write("t.csv", "level,win_rate\na,0.3..0.8\n")
    code, out, _ = command("tune s.toml --vary move_limit=2..30 --targets t.csv --write --out run")
    header, row = Path("run/changes.csv").read_text().splitlines()
    assert code == 0 and "changes.csv" in out and header == "level,rule,old,new"
    assert row.startswith("a,move_limit,2,") and Path("levels/a.json").read_text() == level
    run = quick_run(
        {
            "game": "match3",
            "rules": {"move_limit": int(row.split(",")[3]), "goals": {"score": 3000}},
        }
    )
    assert 0.3 < run.summary.filter(metric="win_rate")["mean"][0] < 0.8

"""Ordinary input is read as it was meant, and enormous input is refused before it costs much."""

import json
import unicodedata
from pathlib import Path

import pytest

import simtiles
from simtiles import InputError
from tests.support import cli, command, quick_run, write


def test_headings_as_people_write_them():
    code, out, err = command("tune pack.toml --vary move_limit=5..40 --targets headers.csv --json")
    assert code == 0 and json.loads(out)["targets"][0]["target"] == "0.8" and "Notes" in err


def test_a_level_by_its_number_where_only_one_fits():
    for name in ("Level_1", "Level_11", "Bonus_11"):
        write(f"named/{name}.toml", "goals.score = 900")
    write("p.toml", 'game = "match3"\ngames = 200\nlevels = "named/*"')
    line = "tune p.toml --vary move_limit=1..20 --json --targets"
    assert list(
        json.loads(command(line, write("t.csv", "Level #,win_rate\n1,0.5")).out)["values"]
    ) == ["Level_1"]
    assert (
        "could be Bonus_11 or Level_11"
        in command(line, write("t.csv", "level,win_rate\n11,0.5")).err
    )
    assert "line 1: unknown" in command(line, write("t.csv", "level,p90(mvoes)\n1,5")).err


@pytest.mark.parametrize(
    "values", ["{collect={a=5},score=100}", "{collect={a=5}, score=100},{score=200}"]
)
def test_a_table_to_vary_is_one_value(values):
    assert command("sweep one.toml --games 10 --vary", f"goals={values}").code == 0
    setups = simtiles.open_run("reports/one-sweep").scenario.setups
    assert (setups[0].rules.goals.collect, setups[0].rules.goals.score) == ({"a": 5}, 100)
    assert len(setups) == values.count("score")


def test_words_in_a_table_need_no_quotes():
    assert command("run cut-off-jelly.toml --games 5 --set goals={clear={jelly=all}}").code == 0


@pytest.mark.parametrize("line", ["run one.toml --set", "sweep one.toml --vary"])
def test_a_plus_sign_after_the_equals_sign_is_pointed_out(line):
    code, _, err = command(f"{line} move_limit=+5 --games 10")
    assert code == 0 and "sets move_limit to 5" in err and "move_limit+=5" in err


def test_an_empty_level_is_refused():
    write("levels/c.toml", "# to do\n")
    assert "c.toml: this level is empty" in command("run pack.toml --games 5").err


def test_init_writes_a_new_file_only():
    write("s.toml", 'game = "match3"')
    assert cli("init", "match3", "--out", "s.toml").code == 2  # it would be lost
    assert cli("init", "match3", "--out", "new.toml").code == 0
    assert Path("new.toml").read_text() == cli("init", "match3").out


def test_what_a_file_manager_leaves_behind_is_passed_over():
    for name in ("out/.DS_Store", "out/Thumbs.db", "levels/desktop.ini", "levels/._a.toml"):
        write(name, b"\0\1")
    run = quick_run({"game": "match3", "games": 5, "levels": "levels/*"}, out="out")
    assert run.scenario.names("level") == ["a", "b"]


def test_decomposed_accents_are_the_same_name():
    write(unicodedata.normalize("NFD", "forêts/forêt.toml"), "move_limit = 3")
    check = {"metric": "moves", "max": 3, "level": "for?t"}
    scenario = {"game": "match3", "games": 5, "levels": "forêts/*", "checks": [check]}
    found = simtiles.check(scenario, levels=["forêt"], workers=1, report=False)
    assert [(result.level, result.status) for result in found.results] == [("forêt", "pass")]


@pytest.mark.parametrize("study", [simtiles.sweep, simtiles.tune])
def test_a_stored_scenario_cannot_be_varied(study):
    with pytest.raises(InputError, match="load the scenario file"):
        study(quick_run("capped.toml").scenario, ["colors=4,5"])


def test_sizes_beyond_a_limit_are_refused():
    key = ".".join("a" * 20_000)
    assert "limit of 20 parts" in command("run", write("s.toml", f"{key} = 1")).err
    assert command("run one.toml --set", f"goals={{{key}=1}}").code == 2
    write("t.csv", ",".join(["level", *(f"c{n}" for n in range(60_000))]))
    assert "limit of 1,000 columns" in command("tune pack.toml --vary colors=5 --targets t.csv").err
    ranges = ",".join(["1..100000"] * 30)
    assert "limit of 100,000 values" in command("sweep one.toml --vary", f"move_limit={ranges}").err
    with pytest.raises(InputError, match="limit of 100,000 values"):
        simtiles.sweep("one.toml", {"move_limit": range(10**12)})


@pytest.mark.slow
def test_report_names_a_missing_key_and_rebuilds_an_emptied_table():
    summary = quick_run("capped.toml", out="o").summary
    write("o/summary.csv", Path("o/summary.csv").read_text().partition("\n")[0] + "\n")
    assert cli("report", "o").code == 0 and simtiles.open_run("o").summary.equals(summary)
    manifest = json.loads(Path("o/run.json").read_text())
    del manifest["asked"]
    write("o/run.json", json.dumps(manifest))
    code, _, err = cli("report", "o")
    assert code == 4 and "run.json is damaged (asked is missing)" in err

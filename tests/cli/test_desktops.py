"""What designers' own machines and CI services need."""

import codecs
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

import simtiles
from simtiles.builtin import NAMES, find_game
from simtiles.core import shell
from simtiles.play.watcher import Watcher
from simtiles.studies.check.summary import job_summary
from tests.support import cli, command, quick_run, validate, write

SCENARIO = "game = 'tapmerge'\ngames = 50\n[[checks]]\nmetric = 'moves'\nmin = 1\n"


@pytest.fixture
def excel(monkeypatch):
    """The paths in this set cannot be renamed, as on Windows while Excel has them open."""
    held, rename = set(), os.rename

    def refusing(source, target):
        if Path(source) in held:
            raise PermissionError(13, "The file is being used by another process")
        rename(source, target)

    monkeypatch.setattr(os, "rename", refusing)
    return held


def test_a_table_that_is_open_in_excel_is_named_before_any_game(excel, monkeypatch):
    digest = quick_run(write("s.toml", SCENARIO), out="out").digest
    excel.add(Path("out/summary.csv"))
    monkeypatch.setattr("simtiles.play.pool.Pool.play", None)
    code, _, err = command("run s.toml --seed 2 --out out")
    assert code == 2 and f"{Path('out/summary.csv')} is open in another program" in err
    assert simtiles.open_run("out").digest == digest


def test_one_that_is_opened_during_the_run_costs_no_game(excel):
    class Opening(Watcher):
        def played(self, games):
            excel.add(Path("out/curves.csv"))

    quick_run(write("s.toml", SCENARIO), out="out")
    before = sorted(Path("out/games").iterdir())
    with pytest.raises(simtiles.RunError, match=r"curves\.csv is open in another program"):
        quick_run("s.toml", out="out", seed=2, watcher=Opening())
    assert sorted(Path("out/games").iterdir()) == before
    excel.clear()
    assert "Kept 50 of 50" in command("run s.toml --seed 2 --out out").err


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"reports\my", r"reports\my"),
        ("my run\\", r'"my run\\"'),
        ('a "b" & c', '"a ""b"" & c"'),
        ("%PATH%", '^%"PATH"^%'),
        ("5,5-6,5", '"5,5-6,5"'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_cmd_on_windows(word, quoted, monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(shell.sys, "platform", "win32")
        joined = shell.join_command(["simtiles", word])
    assert joined == f"simtiles {quoted}"


def test_tables_with_accents_start_with_the_mark_that_excel_needs():
    plain = quick_run({"game": "tapmerge", "games": 20}, out="plain")
    run = quick_run({"game": "tapmerge", "games": 20, "variants": {"forêt": {}}}, out="out")
    for each, marked in ((plain, False), (run, True)):
        assert {p.read_bytes().startswith(codecs.BOM_UTF8) for p in each.path.glob("*.csv")} == {
            marked
        }
    assert set(simtiles.open_run("out").curves["variant"]) == {"base", "forêt"}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("alone", [True, False])
def test_an_editor_finds_every_key_in_plain_properties(name, alone):
    schema, game = json.loads(cli("schema", *([name] if alone else [])).out), find_game(name)
    assert "allOf" not in schema and ("if" not in schema) == alone
    top = schema["properties"]
    assert game.rules.model_fields.keys() <= top["rules"]["properties"].keys()
    assert {"kind", "mistakes"} <= top["bots"]["additionalProperties"]["properties"].keys()
    validate({"game": name, "rules": game.rules().model_dump(exclude_none=True)}, schema)
    with pytest.raises(jsonschema.ValidationError):
        validate({"game": name, "variants": {"v": {"rows": 999}}}, schema)


def test_junit_has_times():
    command(f"check {write('s.toml', SCENARIO)} --junit j.xml")
    timed = [e for e in ElementTree.parse("j.xml").iter() if e.tag.startswith("test")]
    assert len(timed) == 3 and all(float(element.get("time")) > 0 for element in timed)


def test_a_job_summary_stays_short_and_within_githubs_limit():
    found = simtiles.check(write("s.toml", SCENARIO), workers=1, report=False)
    failure = found.results[0].stored() | {"status": "fail", "command": "é" * 900}
    results = [failure | {"level": f"{n}{'é' * 200}"} for n in range(3000)]
    notes = ["Only in the baseline: " + "é" * 600] * 9000
    text = job_summary(results, found.scenario, {}, notes, None)
    assert len(text.encode()) < 2**20 and len(text.splitlines()) < 40
    assert "failed 3000" in text and "more; --json lists them all" in text


@pytest.mark.parametrize(
    ("text", "flags", "remedy"),
    [
        ("[rules]\nmoves = 24", "", "did you mean 'move_limit'?"),
        ("[rules.elements.wax]\nleftover_score = 1", "", "move it above the [table] heading"),
        ("[rules.elements.wax]\ncolor = 'yellow'", "", "give a letter from a to h"),
        ("[bots.casual]", "", 'kind = "greedy" with mistakes = 0.3'),
        ("", "--vary colors=4..6", "use `simtiles sweep`"),
    ],
)
def test_a_newcomers_slips_get_their_remedy(text, flags, remedy):
    write("s.toml", f"game = 'match3'\n{text}")
    code, _, err = command(f"run s.toml {flags}")
    assert code == 2 and remedy in err

"""Level files: JSON, a kit's own, bad ones, `show`, and changes relative to each level."""

import json
import tomllib

import pytest

import simtiles
from simtiles import InputError
from tests.games.element_strategies import invented
from tests.support import cli, quick_run, rows, write

GARDEN = """MODE 3
SIZE 4/4
LIMIT 0/12
COLOR LIMIT 5
STARS 300/500/900
COLLECT COUNT 2/3
COLLECT ITEMS 1/2
00 10 10 10
10 13 14 10
20 53 16 10
10 10 10 00"""
TARGETS = """%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!114 &11400000
MonoBehaviour:
  targets:
    array:
    - {type: 0, icon: {fileID: 1}, color: 0, targetCount: 700}
    - {type: 1, icon: {fileID: 2}, color: 3, count: 9}
    - {type: 2, icon: {fileID: 3}, color: 0, count: 2}
    - {type: 3, icon: {fileID: 4}, color: 0, count: 3}
"""
KIT = {"game": "match3", "games": 20, "levels": "Levels/*", "level_format": "Jelly-Garden"}
PACK = 'game = "match3"\ngames = 20\nlevels = "levels/*"\n'


def rules_of(scenario, **options):
    return simtiles.load(scenario, **options).setups[0].rules


def test_a_jelly_garden_level():
    write("Levels/1.txt", "\ufeff" + GARDEN.lower().replace("\n", " \r\n\r\n"))
    write("Levels/1.txt.meta", "guid: 1")
    rules = rules_of(KIT | {"rules": {"tile_score": 20}})
    assert rows(rules.board) == ["~ . . .", ". . crate .", ". . steel .", ". . . ~"]
    assert rows(rules.cover) == [". . . .", ". lock . .", ". lock . .", ". . . ."]
    assert rows(rules.floor)[2] == "jelly jelly2 . ."
    assert (rules.colors, rules.move_limit, rules.time_limit, rules.tile_score) == (5, 12, 0, 20)
    assert rules.goals.model_dump(exclude_defaults=True) == {
        "score": 300,
        "clear": {"jelly": "all"},
    }


@pytest.mark.parametrize(
    ("mode", "goals"),
    [(0, {}), (1, {"collect": {"a": 2, "b": 3}}), (2, {"clear": {"fruit": 2, "nut": 3}})],
)
def test_its_modes(mode, goals):
    write("Levels/1.txt", GARDEN.replace("MODE 3", f"MODE {mode}").replace("0/12", "1/60"))
    rules = rules_of(KIT)
    assert rules.goals.model_dump(exclude_defaults=True) == {"score": 300, **goals}
    assert (rules.time_limit, rules.move_limit) == (60, 0)
    assert set(rules.spawn) == {"time", *goals.get("clear", ())}


def test_its_targets_file_replaces_the_header_goals():
    write("Levels/7.txt", GARDEN)
    write("Targets/Level7.asset", TARGETS)
    goals = rules_of(KIT).goals
    assert (goals.score, goals.collect, goals.clear) == (
        700,
        {"d": 9},
        {"fruit": 2, "jelly": "all"},
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("53", "59", "line 10: cell 2,1 is '59'"),
        ("10 13 14 10", "10 13", "line 9: SIZE gives 4 cells"),
        ("SIZE 4/4", "SIZE 4/3", "line 11: SIZE gives 3 rows"),
        ("SIZE 4/4", "SIZE 4", "line 2: write SIZE N/N"),
        ("MODE 3", "CAGE 3", "line 1: 'CAGE 3' is not a line of this format"),
        ("MODE 3", "", "there is no MODE line"),
    ],
)
def test_a_malformed_one_names_its_line(old, new, message):
    write("Levels/1.txt", GARDEN.replace(old, new))
    with pytest.raises(InputError, match=f"^Levels/1.txt: .*{message}"):
        simtiles.load(KIT)


def test_a_kits_files_without_their_format_say_what_to_set():
    write("Levels/1.txt", GARDEN)
    with pytest.raises(InputError, match=r"simtiles init match3 --from .Levels/"):
        simtiles.load({"game": "match3", "levels": "Levels/*"})
    assert 'level_format = "jelly-garden"' in cli("init", "match3", "--from", "Levels/*").out
    with pytest.raises(InputError, match="did you mean 'jelly-garden'"):
        simtiles.load(KIT | {"level_format": "jellygarden"})


def test_json_holds_our_own_keys_with_grids_as_text_or_rows():
    write("levels/a.toml", 'move_limit = 4\nboard = """\n# . .\n. X2 .\n. . .\n"""')
    write("levels/b.json", '{"Move_Limit": 4, "board": "# . .\\n. X2 .\\n. . ."}')
    write("levels/c.JSON", '\ufeff{"move_limit": 4, "board": ["# . .", [".", "X2", "."], ". . ."]}')
    assert len(set(quick_run(write("pack.toml", PACK)).manifest["digests"])) == 1
    for text, message in (('{\n"a" 1}', "line 2: not valid JSON"), ('{"a": 1, "a": 2}', "twice")):
        write("levels/d.json", text)
        with pytest.raises(InputError, match=f"d.json: .*{message}"):
            simtiles.load("pack.toml")


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_bad_levels_are_listed_only_when_asked():
    write("levels/good.toml", "move_limit = 3")
    write("levels/typo.toml", "colours = 3")
    write("levels/torn.toml", "move_limit =")
    write("pack.toml", PACK)
    assert cli("run", "pack.toml").code == 2
    code, out, _ = cli("run", "pack.toml", "--skip-bad-levels")
    assert code == 0 and "2 of 3 levels did not load" in out
    run = simtiles.open_run("reports/pack")
    assert (run.scenario.names("level"), list(run.scenario.skipped)) == (["good"], ["torn", "typo"])
    for text in (out, (run.path / "report.html").read_text(), (run.path / "report.md").read_text()):
        assert "not valid TOML" in text and "did you mean" in text
    assert cli("run", "pack.toml", "--skip-bad-levels", "--set", "colors=2").code == 2


@pytest.mark.parametrize("seed", range(8))
def test_what_show_prints_plays_the_same_games(seed):
    scenario = {"game": "match3", "games": 10, "max_moves": 10, "rules": invented(seed)}
    write("levels/main.toml", simtiles.show(scenario))
    again = scenario | {"rules": {}, "levels": "levels/*"}
    assert quick_run(again).digest == quick_run(scenario).digest


def test_show_carries_a_kits_rules_along():
    write("Levels/1.txt", GARDEN)
    write("Levels/2.txt", "torn")
    write("kit.toml", "\n".join(f"{key} = {json.dumps(value)}" for key, value in KIT.items()))
    code, out, _ = cli("show", "kit.toml", "--level", "1", "--png", "1.png")
    assert code == 0 and tomllib.loads(out)["elements"]["jelly"]["score"] == 100
    write("levels/1.toml", out)
    assert quick_run(write("own.toml", PACK)).digest == quick_run(KIT, levels=["1"]).digest
    assert "choose one: --level 1" in cli("show", "kit.toml").err


def limits(*arguments, extra=""):
    write("levels/a.toml", "move_limit = 10")
    write("levels/b.toml", "move_limit = 20\ngoals.score = 500")
    write("levels/timed.toml", "time_limit = 30")
    folder = "reports/pack" + "-sweep" * (arguments[0] == "sweep")
    code, _, err = cli(
        *arguments[:1], write("pack.toml", PACK + extra), "--no-report", *arguments[1:]
    )
    return err if code else [s.rules.move_limit for s in simtiles.open_run(folder).scenario.setups]


def test_a_change_is_relative_to_each_level_and_leaves_what_is_off():
    assert limits("run", "--set", "move_limit+=5") == [15, 25, 0]
    assert limits("run", "--set", "move_limit -= 3") == [7, 17, 0]
    variant = "[variants.more]\nadd = { move_limit = 5 }"
    assert limits("run", extra=variant) == [10, 15, 20, 25, 0, 0]
    swept = limits("sweep", "--variant", "more", "--vary", "move_limit+=0,2", extra=variant)
    assert swept == [15, 17, 25, 27, 0, 0]
    assert "turns it off" in limits("run", "--set", "move_limit-=10")
    assert "did you mean 'move_limit'" in limits("run", "--set", "move_limt+=1")
    assert "no number here" in limits("run", "--set", "pairs+=1")
    assert "only a number" in limits("run", "--set", "colors+=many")


def test_a_change_starts_from_defaults_too():
    rules = rules_of({"game": "match3"}, overrides={"colors+": 1, "elements.rock.layers+": 2})
    assert (rules.colors, rules.elements["rock"].layers) == (7, 3)


def test_tuning_a_relative_change_writes_the_sum():
    write("levels/a.toml", "move_limit = 10\n")
    write("t.csv", "level,moves\na,13\n")
    found = simtiles.tune(
        write("p.toml", PACK),
        ["move_limit+=0..5"],
        targets="t.csv",
        write=True,
        workers=1,
        report=False,
    )
    assert found.written[0].name == "a.toml" and rules_of("p.toml").move_limit == 13

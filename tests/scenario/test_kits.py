"""Unity kits' level files, and a plugin's own format. The samples are synthetic."""

import json
import re
from pathlib import Path

import pytest

import simtiles
from simtiles import InputError
from tests.support import ROOT, cli, command, quick_run, write


def rules_of(pattern, level_format, **options):
    scenario = {"game": "match3", "levels": pattern, "level_format": level_format}
    return simtiles.load(scenario, **options).setups[0].rules


def typed(kind, **fields):
    return {**fields, "$type": f"Kit.Game.{kind}"}


def candy_level(**changes):
    def tile(kind, name, element="None"):
        return typed(kind, type=name, elementType=element)

    tiles = [tile("CandyTile", "RandomCandy")] * 16
    tiles[0], tiles[1], tiles[2] = None, typed("HoleTile"), tile("CollectableTile", "Cherry")
    tiles[5] = tile("SpecialCandyTile", "RedCandyVerticalStriped", "Ice")
    tiles[14:] = tile("CandyTile", "BlueCandy", "Syrup2"), tile("SpecialBlockTile", "Marshmallow")
    goals = [
        typed("CollectCandyGoal", candyType="Green", amount=4),
        typed("CollectElementGoal", elementType="Syrup1", amount=1),
        typed("CollectCollectableGoal", collectableType="Cherry", amount=3),
    ]
    level = {"width": 4, "height": 4, "tiles": tiles, "limitType": "Moves", "limit": 9}
    level |= {"goals": goals, "availableColors": ["Blue", "Green", "Red"], "collectableChance": 9}
    return json.dumps(level | changes, indent="\t")


def test_candy_match3_kit():
    write("1.json", "\ufeff" + candy_level().replace("\n", "\r\n"))
    rules = rules_of("1.json", "candy-match3-kit")
    assert rules.board == "_ ~ cherry .\n. e| . .\n. . . .\n. . a marshmallow"
    assert (rules.cover.split()[5], rules.floor.split()[14]) == ("ice", "syrup2")
    assert (rules.move_limit, rules.color_weights) == (9, [1, 1, 0, 0, 1, 0])
    assert (rules.goals.collect, rules.goals.clear) == ({"b": 4}, {"syrup": 1, "cherry": 3})
    assert (rules.spawn["cherry"].total, rules.spawn["cherry"].chance) == (2, 0.1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Syrup2"', '"Lava"', "elementType: 'Lava' is unknown"),
        ("CollectCandyGoal", "FeedPetGoal", "'FeedPetGoal' is unknown"),
        ('"limit": 9', '"limit": "many"', "limit: 'many' will not do"),
        ('"limit": 9', '"limit" 9', "not valid JSON"),
    ],
)
def test_a_malformed_kit_level_names_its_line(old, new, cause):
    line = candy_level().partition(old)[0].count("\n") + 1
    write("1.json", candy_level().replace(old, new))
    write("s.toml", 'game = "match3"\nlevels = "1.json"\nlevel_format = "candy-match3-kit"')
    code, _, err = cli("show", "s.toml")
    assert code == 2 and f"1.json: line {line}: " in err and cause in err


def asset(name, fields):
    """JSON is YAML too."""
    lines = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in fields.items())
    return write(name, f"%YAML 1.1\n--- !u!114 &11400000\nMonoBehaviour:\n{lines}")


def sugar_level(boards=1):
    def square(block=1, obstacle=0, layers=1, way=(0, -1), enters=0, far=(-1, -1), item=0, **more):
        return {
            "block": block,
            "blockLayer": 1,
            "obstacle": obstacle,
            "obstacleLayer": layers,
            "direction": dict(zip("xy", way, strict=True)),
            "enterSquare": enters,
            "teleportCoordinatesLinked": dict(zip("xy", far, strict=True)),
            "item": {"ItemType": item, "Color": 2, "Texture": {"fileID": 0}},
            **more,
        }

    def pictures(*guids):
        return {"sprites": {"array": [{"icon": {"guid": guid}} for guid in guids]}}

    over_big = [{"squareType": kind} for kind in (1, 9, 4)]
    squares = [square(enters=1), square(enters=1, item=8), square(0)]
    squares += [square(2, 3), square(far=(2, 1)), square(item=3)]
    squares += [
        square(way=(1, 0), obstacle=7),
        square(obstacle=4, layers=2),
        square(blocks=over_big),
    ]
    board = {"maxRows": 3, "maxCols": 3, "bombTimer": 12, "levelSquares": squares}
    level = {"fields": [board] * boards, "limitType": 0, "limit": 30, "colorLimit": 4}
    asset("Level_7.asset", {"levelData": level | {"star2": 800, "enableMarmalade": 1}})
    names = ("Stars", "CollectItems", "Ingredients", "SugarSquare", "Marshmello")
    offered = {"array": [pictures("x"), pictures("y", "z")]}
    kinds = [{"name": name, "defaultSprites": offered} for name in names]
    asset("TargetEditorScriptable.asset", {"targets": kinds})
    targets = [
        {"targetType": {"type": kind}, "CountDrawer": {"count": 2}, **pictures("y", "z")}
        for kind in range(len(names))
    ]
    asset("Targets/TargetLevel7.asset", {"targets": {"array": targets}})


def test_sweet_sugar():
    sugar_level()
    rules = rules_of("Level_*.asset", "sweet-sugar")
    assert rules.board == ". c+fuse12 #\n. . c*\nspiral crate2 crate_over_big"
    assert (rules.cover.split()[3], rules.floor.split()[3]) == ("lock", "jelly")
    assert (rules.spawners, rules.exits) == (["0,0", "0,1"], ["2,1", "2,2"])
    assert (rules.portals, rules.directions.split()[6]) == (["1,1-1,2"], ">")
    assert (rules.goals.score, rules.goals.collect) == (800, {"b": 2})
    assert rules.goals.clear == {"nut": 2, "jelly": "all", "crate_over_big": "all"}
    assert rules.spawn["nut"].chance == 0.1 and "propeller" in rules.specials


def test_sweet_sugar_refuses_by_name():
    sugar_level(boards=2)
    with pytest.raises(InputError, match=r"Level_7.asset: line 4: fields: it has 2 boards"):
        rules_of("Level_7.asset", "sweet-sugar")
    sugar_level()
    Path("Targets/TargetLevel7.asset").unlink()
    with pytest.raises(InputError, match=r"its goals need Targets/TargetLevel7.asset"):
        rules_of("Level_7.asset", "sweet-sugar")
    for text in ("MonoBehaviour: " + "[" * 100_000, "MonoBehaviour: [&a [], *a]"):
        with pytest.raises(InputError, match=r"line 1: .*save it again"):
            rules_of(write("Level_7.asset", text), "sweet-sugar")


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

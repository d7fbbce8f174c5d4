"""Sweet Sugar's levels, in its older and newer versions."""

from pathlib import Path

import pytest

from simtiles import InputError
from tests.scenario.kit_samples import asset, element, means_of, rules_of
from tests.support import rows, write

SUGAR = "Level_7.asset", "sweet-sugar"
KINDS = ("Stars", "CollectItems", "Ingredients", "SugarSquare", "Marshmello", "JellyBlock")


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


def plain(changes=None, side=4):
    """`changes` has the fields of some squares, by cell."""
    cells = [divmod(index, side) for index in range(side * side)]
    return [square(enters=int(cell[0] == 0), **(changes or {}).get(cell, {})) for cell in cells]


def pictures(*guids):
    return {"sprites": {"array": [{"icon": {"guid": guid}} for guid in guids]}}


def target(kind, count=1, guids=("y", "z"), **more):
    fields = {"targetType": {"type": KINDS.index(kind)}, "CountDrawer": {"count": count}}
    return fields | pictures(*guids) | more


def level(squares=None, targets=(), boards=1, board=None, kind=None, **changes):
    """Without `targets` it wants a star, and with None there are no files of targets."""
    squares = squares or plain()
    side = round(len(squares) ** 0.5)
    fields = {"maxRows": side, "maxCols": side, "bombTimer": 12, "levelSquares": squares}
    data = {"fields": [fields | (board or {})] * boards, "limitType": 0, "limit": 30}
    data |= {"colorLimit": 4, "star1": 400, "star2": 800, "star3": 90_000}
    asset(SUGAR[0], {"levelData": data | changes})
    if targets is not None:
        offered = {"array": [pictures("w", "x"), pictures("y", "z")]}
        kinds = [{"name": name, "defaultSprites": offered} | (kind or {}) for name in KINDS]
        asset("TargetEditorScriptable.asset", {"targets": kinds})
        asset("Targets/TargetLevel7.asset", {"targets": {"array": targets or [target("Stars")]}})


def dispenser(first, chance=0, second=0, second_chance=0, **more):
    fields = {"SpawnersType": first, "SpawnPersentage": chance, "SpawnId": "any"}
    return {
        "spawners": [fields | {"SpawnersType_2": second, "SpawnPersentage_2": second_chance} | more]
    }


def test_a_level():
    squares = [square(enters=1), square(enters=1, item=8), square(0)]
    squares += [square(2, 3), square(far=(2, 1)), square(item=3)]
    squares += [square(way=(1, 0), obstacle=7), square(obstacle=4, layers=2)]
    squares += [square(blocks=[{"squareType": kind} for kind in (1, 9, 4)])]
    level(squares, [target(kind, 2) for kind in KINDS[:5]])
    rules = rules_of("Level_*.asset", "sweet-sugar")
    assert rules.board == ". c+fuse12 #\n. . c*\nspiral crate2 crate_over_big"
    assert (rules.cover.split()[3], rules.floor.split()[3]) == ("lock", "jelly")
    assert (rules.spawners, rules.exits) == (["0,0", "0,1"], ["2,1", "2,2"])
    assert (rules.portals, rules.directions.split()[6]) == (["1,1-1,2"], ">")
    assert (rules.goals.score, rules.goals.collect) == (800, {"b": 2})
    assert rules.goals.clear == {"nut": 2, "jelly": "all", "crate_over_big": "all"}
    assert (rules.spawn["nut"].total, rules.spawn["nut"].most) == (2, 10)
    assert not any(element(rules, name).score for name in ("jelly", "lock", "crate", "chocolate"))


def test_squares_always_make_propellers_and_the_switch_gives_two_at_the_start():
    level(plain(side=6), [target("Stars", 3)], enableMarmalade=0)
    assert rules_of(*SUGAR).start_with == []
    assert means_of(*SUGAR)["made_propeller"] > 0
    level(enableMarmalade=1)
    assert rules_of(*SUGAR).start_with == ["propeller", "propeller"]


@pytest.mark.parametrize(
    ("sides", "wall"),
    [
        ("01000000", "1,0-1,1"),
        ("00010000", "1,1-1,2"),
        ("00000100", "0,1-1,1"),
        ("00000001", "1,1-2,1"),
    ],
)
def test_a_separator_is_a_wall(sides, wall):
    edge = {"separatorIndexes": "01000000"}
    level(plain({(1, 1): {"separatorIndexes": sides}, (2, 0): edge}))
    assert rules_of(*SUGAR).walls == [wall]


def test_cells_that_flow_opposite_ways_have_a_wall_between_them():
    level(plain({(3, 3): {"way": (0, 1)}}))
    rules = rules_of(*SUGAR)
    assert rules.walls == ["2,3-3,3", "3,2-3,3"] and "2,3" in rules.exits
    assert rules.walls_stop_runs


@pytest.mark.parametrize(
    ("kind", "piece"), [(1, "spiral"), (2, ".+fuse12"), (4, ".-"), (5, ".|"), (6, ".^"), (7, "@")]
)
def test_a_dispenser(kind, piece):
    level(plain(dict.fromkeys([(0, 1), (0, 3), (2, 2)], dispenser(kind, 0.5))))
    (rule,) = rules_of(*SUGAR).spawn.values()
    assert (rule.piece, rule.from_, rule.chance, rule.count) == (piece, ["0,1", "0,3"], 0.5, 256)


def test_a_dispenser_of_two_pieces_never_repeats_a_draw():
    level(plain({(0, 1): dispenser(1, 0.5, 7, 0.2)}))
    spiral, rainbow = rules_of(*SUGAR).spawn.values()
    assert spiral.chance == 0.5 * 0.5
    assert (1 - spiral.chance) * rainbow.chance == pytest.approx(0.2 * 0.8, abs=1e-4)


def test_a_dispenser_of_ingredients_keeps_one_on_the_board():
    kinds = {"Ingredient_01": 0, "Ingredient_02": 1}
    squares = plain({(0, 2): dispenser(3, IngredentSpawner_01=kinds)})
    only = {"SpawnerExits": 1, "generateIngredientOnlyFromSpawner": 1}
    level(squares, [target("Ingredients", 3)], **only)
    (rule,) = rules_of(*SUGAR).spawn.values()
    assert (rule.piece, rule.from_, rule.chance, rule.most, rule.total) == ("nut", ["0,2"], 1, 1, 3)


def test_a_timed_level_has_up_to_three_tiles_that_add_seconds():
    level(limitType=1)
    rule = rules_of(*SUGAR).spawn["time"]
    assert (rule.piece, rule.most, rule.chance) == (".+clock", 3, pytest.approx(1 / 30, abs=1e-4))


def test_no_jam_is_wanted_under_an_undestroyable_block():
    level(plain({(0, 0): {"block": 6}, (0, 3): {"obstacle": 8}}), [target("JellyBlock")])
    assert rows(rules_of(*SUGAR).floor)[0] == "jam . . jam"


@pytest.mark.parametrize(
    ("name", "counts", "goals"),
    [
        ("SugarSquare", [2], {"score": 400, "clear": {"jelly": "all"}}),
        ("CollectItems", [0, 6, 0, 9], {"score": 400, "collect": {"b": 6, "d": 9}}),
        ("Ingredients", [5], {"score": 400, "clear": {"fruit": 5}}),
        ("Stars", [0], {"score": 90_000}),
    ],
)
def test_an_older_level_holds_its_own_goals(name, counts, goals):
    parts = [{"count": count, "preCount": count, "color": 0} for count in counts]
    level(plain({(2, 1): {"block": 2}}), None, target={"name": name}, subTargetsContainers=parts)
    assert rules_of(*SUGAR).goals.model_dump(exclude_defaults=True) == goals


def test_a_repainted_target_is_known_by_its_other_pictures():
    level(targets=[target("CollectItems", 10, ("new", "x"))])
    assert rules_of(*SUGAR).goals.collect == {"a": 10}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"boards": 2}, "line 4: fields: it has 2 boards"),
        ({"targets": [target("Stars", NotFinishUntilMoveOut=1)]}, "field NotFinishUntilMoveOut"),
        ({"wind": 1}, "not cover the field wind"),
        ({"wind": 1, "fog": 2, "board": {"tide": 1}}, "field wind .* field fog .* field tide"),
        ({"board": {"scrollLevel": 1}}, "not cover the field scrollLevel"),
        ({"squares": plain({(1, 1): {"belt": {"x": 0, "y": -1}}})}, "not cover the field belt"),
        ({"squares": plain({(1, 1): {"obstacle": 11}})}, "obstacle: '11' is unknown"),
        ({"squares": plain({(1, 1): {"separatorIndexes": "01"}})}, "separatorIndexes: it should"),
        ({"squares": plain({(0, 1): dispenser(1, 50)})}, "SpawnPersentage: '50' will not do"),
        ({"kind": {"setCount": 1}}, "Scriptable.asset: line 4: setCount: we cannot count Stars"),
        ({"kind": {"setCount": 0}, "targets": [target("SugarSquare")]}, "setCount: we cannot"),
        ({"targets": [target("Stars", within=3)]}, "within .Targets/TargetLevel7.asset: line 4"),
        ({"targets": [target("CollectItems", 1, ("new",))]}, "its pictures are not those"),
        ({"targets": [target("CollectItems", 1, ("x", "y"))]}, "its pictures are not those"),
        (
            {"targets": None, "target": {"name": "Stars", "setCount": 0}},
            "need Targets/TargetLevel7",
        ),
    ],
)
def test_what_we_cannot_play_is_refused_by_name(changes, message):
    level(**changes)
    with pytest.raises(InputError, match=f"^Level_7.asset: .*{message}"):
        rules_of(*SUGAR)


def test_fields_that_are_idle_or_not_set_change_nothing():
    level()
    before = rules_of(*SUGAR)
    squares = plain({(1, 1): {"guiRect": {"x": 3}, "belt": {"x": 0}, "spawners": []}})
    level(squares, board={"scrollLevel": 0}, Name="Level 7", mask="00000000", skin={"fileID": 0})
    assert rules_of(*SUGAR) == before


def test_files_that_are_no_levels():
    level()
    Path("TargetEditorScriptable.asset").rename("Level_8.asset")
    with pytest.raises(InputError, match=r"its goals need TargetEditorScriptable.asset"):
        rules_of(*SUGAR)
    with pytest.raises(InputError, match="it has no levelData; name only levels"):
        rules_of("Level_8.asset", "sweet-sugar")
    for text in ("MonoBehaviour: " + "[" * 100_000, "MonoBehaviour: [&a [], *a]"):
        with pytest.raises(
            InputError, match=r"line 1: (this is not valid|it is nested|aliases are not)"
        ):
            rules_of(write("Level_7.asset", text), "sweet-sugar")


def test_ingredients_are_dealt_from_the_top_and_share_one_chance():
    level(targets=[target("Ingredients", 2, ("w",)), target("Ingredients", 4)], limit=31)
    fruit, nut = rules_of(*SUGAR).spawn.values()
    assert (fruit.total, nut.total, nut.deal_order, nut.due) == (2, 4, "rows", 30)
    assert fruit.deal_chance + nut.deal_chance == fruit.chance + nut.chance == 1 / (31 // 3)


def test_a_copy_of_the_kit_with_added_and_renamed_fields():
    level()
    before = rules_of(*SUGAR)
    level(skin=3, board={"music": {"track": 2}})
    write(SUGAR[0], Path(SUGAR[0]).read_text().replace("colorLimit", "numColors"))
    like = {"like": "sweet-sugar", "ignore": ["SKIN", "fields.mus*"]}
    with pytest.raises(InputError, match="the field numColors"):
        rules_of(SUGAR[0], like)
    assert rules_of(SUGAR[0], like | {"renamed": {"numColors": "colorLimit"}}) == before
